"""The root and the feet through joins of takes that move differently, measured on paths in the world."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from mocap_studio.api import load
from mocap_studio.demo.walk import clean_walk
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.time_map import retime
from tests.builders import CORPUS, do, needs_corpus, oracle_points


def standing(walk):
    """Feet side by side and knees a little bent, while the trunk and arms move as in the walk."""
    bends = {"UpLeg": -10.0, "Leg": 20.0, "Foot": -10.0, "ToeBase": 0.0}
    pitches = {side + part: bend for side in ("Left", "Right") for part, bend in bends.items()} | {"Hips": 0.0}
    values = {Channel(name, kind): pitches[name] * (kind == "rx") for name, kind in walk.curves if name in pitches}
    values[Channel("Hips", "ty")] = 13 + 87 * np.cos(np.radians(10))
    return walk.with_curves({channel: np.full(walk.frames, value) for channel, value in values.items()})


@cache
def takes(fps=60):
    walk = clean_walk(4, fps)
    hurry = retime(clean_walk(6, fps), np.arange(0, 5.9 * fps, 1.6))
    elsewhere = do(hurry, "transform turn=70 x=300").take
    return {"idle": standing(walk), "walk": walk, "hurry": replace(elsewhere, history=())}


def joined(first, second, *steps, fps=60):
    take = takes(fps)[first]
    for step in steps:
        take = do(take, step, b=takes(fps)[second]).take
    return take


def path(take, name):
    return oracle_points(take)[:, take.skeleton.index(name)] * take.space.cm_per_unit


def speeds(take):
    """Of the hips along the ground, over a fifteenth of a second."""
    hips, frames = path(take, "Hips")[:, ::2], round(take.fps / 15)
    return np.linalg.norm(hips[frames:] - hips[:-frames], axis=1) * take.fps / frames


def slide(take):
    """Centimetres that the balls of the feet travel while they are on the floor, where they are 2 cm high."""
    total = 0
    for toe in (path(take, side + "ToeBase") for side in ("Left", "Right")):
        down = toe[:, 1] < 2.3
        total += np.linalg.norm(np.diff(toe[:, ::2], axis=0), axis=1)[down[1:] & down[:-1]].sum()
    return total


def skate(take):
    """The speed of whichever point of the feet moves least, over the worst third of a second."""
    points = np.array([path(take, side + part) for side in ("Left", "Right") for part in ("Foot", "ToeBase")])
    least, frames = np.linalg.norm(np.diff(points[..., ::2], axis=1), axis=2).min(axis=0), round(take.fps / 3)
    return np.convolve(least, np.ones(frames) / frames, "valid").max() * take.fps


def jolt(take):
    return np.linalg.norm(np.diff(oracle_points(take), 2, axis=0), axis=2).max()


@pytest.mark.parametrize("fps", [30, 120])
@pytest.mark.parametrize("step", ["transition to=b", "transition to=b method=inertialize", "add-clip take=b"])
@pytest.mark.parametrize("pair", ["idle walk", "walk idle", "walk hurry", "hurry idle"])
def test_planted_feet_stay_planted_without_a_pop(pair, step, fps):
    take, sources = joined(*pair.split(), step, fps=fps), [takes(fps)[name] for name in pair.split()]
    assert slide(take) < sum(map(slide, sources)) + 3
    assert skate(take) < max(map(skate, sources)) + 4
    assert jolt(take) < 1.3 * max(map(jolt, sources))


@pytest.mark.parametrize("overlap", [0, 10, 24, 35, 45, 60, 80])
@pytest.mark.parametrize("pair", ["walk hurry", "hurry walk"])
def test_any_overlap_keeps_the_speed_between_the_takes_and_a_foot_down(pair, overlap):
    first, second = (takes()[name] for name in pair.split())
    take, own = (
        joined(*pair.split(), f"add-clip take=b at={first.frames - overlap}"),
        np.r_[speeds(first), speeds(second)],
    )
    assert take.frames == first.frames + second.frames - overlap
    assert 0.93 * own.min() < speeds(take).min() and speeds(take).max() < 1.07 * own.max()
    assert skate(take) < max(skate(first), skate(second)) + 4


@pytest.mark.parametrize("entry", [0, 15, 30, 45])
def test_a_cut_to_another_part_of_the_stride_neither_hops_nor_slides(entry):
    take, walk = joined("walk", "walk", f"add-clip take=b at=240 in={entry}"), takes()["walk"]
    assert skate(take) < skate(walk) + 4
    assert slide(take) < 2 * slide(walk) + 3


def test_a_walk_slows_into_a_gap_and_holds_its_last_pose():
    take, walk = joined("walk", "walk", "add-clip take=b at=400"), takes()["walk"]
    points = oracle_points(take)
    assert np.linalg.norm(np.diff(points[:300, 0], 2, axis=0), axis=1).max() * 60**2 < 600
    np.testing.assert_allclose(points[300], oracle_points(walk)[-1], atol=1e-6)


def test_each_step_of_a_drag_gives_what_that_edit_gives_alone():
    take = joined("idle", "walk", *["add-clip take=b"] * 3)
    moves = ((4, 5), (4, 9), (2, 7), (3, 4), (4, 2))
    steps = [f"move-clip clip={clip} at={take.sequence.clip(clip).start - frames}" for clip, frames in moves]
    for step, dragged in [(step, do(take, step).take) for step in steps]:
        np.testing.assert_array_equal(oracle_points(dragged), oracle_points(do(replace(take), step).take))


@needs_corpus
def test_a_captured_walk_does_not_brake_into_a_run():
    walk, run = (load(CORPUS / "bvh" / f"cmu_16_{name}.bvh") for name in ("15_walk", "35_run"))
    take = do(do(walk, "trim start=45 end=386").take, "add-clip take=run in=11 out=152", run=run).take
    for more in (0, 20, 40):
        longer = do(take, f"trim-clip clip=1 out={take.sequence.clip(1).lap - 1 + more}").take
        assert speeds(longer).min() > 0.95 * speeds(walk)[45:380].min()


@needs_corpus
@pytest.mark.parametrize("name", ["16_15", "02_01"])
def test_a_captured_idle_steps_into_a_walk(name):
    idle = do(load(CORPUS / "bvh" / "cmu_16_01_jump.bvh"), "trim start=1 end=80").take
    walk = do(load(CORPUS / "bvh" / f"cmu_{name}_walk.bvh"), "trim start=5").take
    result = do(idle, "transition to=walk", walk=walk)
    for side in ("Left", "Right"):
        toe = path(result.take, side + "ToeBase")[: result.places[0].end]
        down = toe[1:, 1] < toe[0, 1] + 0.5
        assert np.linalg.norm(np.diff(toe[:, ::2], axis=0), axis=1)[down].sum() < 5
