"""A take that is a loop stays one, or says that it is none."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.demo.walk import clean_walk
from mocap_studio.model.annotations import Event
from mocap_studio.model.skeleton import Channel
from tests.builders import do, oracle_points
from tests.game_rigs import mannequin, paths

LOOP = "cycle travel=straight centre=yes"
EDITS = [
    "resample fps=30",
    "resample fps=25 anti-alias=no",
    "resample fps=144",
    "smooth cutoff=2",
    "smooth cutoff=3 method=gaussian",
    "retime speed=1.37",
    "root-motion",
    "mirror",
    "reverse",
]


@pytest.fixture(scope="module")
def walk():
    """Its body is not quite square to its way."""
    return do(clean_walk(seconds=4, fps=100), "offset joints=Hips channels=ry amount=4").take


def about_the_hips(take):
    hips = take.skeleton.index("Hips")
    points = oracle_points(take)[:, hips:]
    return points - points[:, :1] * [1, 0, 1]


def jolts(lap):
    """At the seam, and the most anywhere else. lap: without a closing frame."""
    sizes = np.linalg.norm(np.diff(np.concatenate([lap, lap]), 3, axis=0), axis=2).max(axis=1)
    return sizes[len(lap) - 3 : len(lap)].max(), sizes[: len(lap) - 3].max()


@pytest.mark.parametrize("edit", [*EDITS, "reduce tolerance=1", "foot-lock", "equalize stride=1.2"])
def test_a_closed_loop_ends_as_it_starts(walk, edit):
    result = do(do(walk, f"{LOOP} closing-frame=yes").take, edit)
    points = about_the_hips(result.take)
    assert result.take.loop == "closed" and not [text for text in result.warnings if "loop" in text]
    np.testing.assert_allclose(points[-1], points[0], atol=2e-3)


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("closing", [False, True])
def test_the_seam_is_as_smooth_as_the_rest(walk, edit, closing):
    edited = do(do(walk, f"{LOOP} closing-frame={closing}").take, edit).take
    seam, elsewhere = jolts(about_the_hips(edited)[: edited.frames - closing])
    assert edited.loop and seam <= 1.2 * elsewhere


def test_a_turning_loop_is_filtered_as_the_middle_of_many_laps(walk):
    bend = walk.with_curves(
        {Channel("Hips", "ry"): walk.curves[Channel("Hips", "ry")] + np.linspace(0, 150, walk.frames)}
    )
    one, many = (do(bend, f"cycle first=100 last=209 repeats={laps} lock-feet=no").take for laps in (1, 9))
    ours, theirs = (oracle_points(do(take, "smooth cutoff=2").take) for take in (one, replace(many, loop="")))
    middle = theirs[440:550]
    np.testing.assert_allclose(*(np.linalg.norm(p - p[:1, :1], axis=2) for p in (ours, middle)), atol=0.15)


def test_events_keep_their_place_in_the_lap(walk):
    loop = do(walk, LOOP).take
    loop = replace(loop, events=(Event("a", 0), Event("b", loop.frames - 0.5)))
    for rate in (30, 240):
        edited = do(loop, f"resample fps={rate}").take
        shares = [event.frame / edited.frames for event in edited.events]
        assert shares == pytest.approx([0, 1 - 0.5 / loop.frames])


@pytest.mark.parametrize("closing", ["yes", "no"])
def test_a_mirrored_loop_keeps_its_line(walk, closing):
    loop = do(do(walk, f"{LOOP} closing-frame={closing}").take, "root-motion path=straight").take
    root = paths(do(loop, "mirror").take)["Root"]
    assert np.abs(root[:, 0]).max() < 0.05 and root[-1, 2] > 100


def test_a_loop_is_retargeted_closed(walk):
    hero = do(do(walk, f"{LOOP} closing-frame=yes").take, "retarget onto=rig", rig=mannequin()).take
    at = paths(hero)
    for name in ("foot_l", "ik_foot_r", "head"):
        np.testing.assert_allclose(*(at[name] - at["pelvis"])[[0, -1]], atol=2e-3)


def test_what_breaks_a_loop_says_so(walk):
    loop = do(walk, f"{LOOP} closing-frame=yes").take
    opened = do(loop, "offset joints=LeftArm amount=20 start=0 end=30")
    assert opened.take.loop and "opens the loop" in opened.warnings[0]
    for step in ("delete-frames start=0 end=20", "add-t-pose"):
        result = do(loop, step)
        assert not result.take.loop and any("no longer a loop" in text for text in result.warnings)
    assert not do(loop, "trim start=5 end=50").take.loop


def test_a_loop_from_elsewhere_is_marked_as_what_it_is(walk):
    for closing, kind in (("yes", "closed"), ("no", "open")):
        result = do(replace(do(walk, f"{LOOP} closing-frame={closing}").take, loop=""), "mark-loop")
        assert (result.take.loop, result.warnings) == (kind, ())
    assert "apart" in do(do(walk, "trim start=0 end=150").take, "mark-loop").warnings[0]
