"""A loop arrives in an engine as one that plays without a hitch."""

from dataclasses import replace

import numpy as np
import pytest

import mocap_studio as ms
from mocap_studio.demo.walk import clean_walk
from mocap_studio.model.skeleton import Channel
from mocap_studio.pipeline.delivery.delivering import Delivery
from mocap_studio.project.entry import Entry
from mocap_studio.review.spec import Spec
from tests.builders import do, oracle_points

WALK = replace(clean_walk(seconds=4, fps=100), name="walk")


def loop(closing):
    take = WALK
    for step in (f"cycle travel=straight closing-frame={closing}", "root-motion", "footsteps", "game-curves"):
        take = do(take, step).take
    return take


@pytest.mark.parametrize(("preset", "name"), [("unreal", "a.fbx"), ("unity", "a.fbx"), ("godot", "a.glb")])
def test_an_open_loop_is_written_with_its_closing_frame(preset, name, tmp_path):
    for closing in ("yes", "no"):
        ms.save(loop(closing), tmp_path / f"{closing}_{name}", preset=preset)
    meant, written = (ms.load(tmp_path / f"{closing}_{name}") for closing in ("yes", "no"))
    assert (written.loop, written.frames, len(written.events)) == ("closed", meant.frames, len(meant.events))
    assert np.abs(oracle_points(written) - oracle_points(meant)).max() * meant.space.cm_per_unit < 0.1
    distance = Channel("Distance", "value")
    assert written.curves[distance] == pytest.approx(meant.curves[distance], abs=0.1)


def test_other_programs_get_the_loop_as_it_is(tmp_path):
    ms.save(take := loop("no"), tmp_path / "a.fbx")
    assert (ms.load(tmp_path / "a.fbx").loop, ms.load(tmp_path / "a.fbx").frames) == ("open", take.frames)


def test_a_keyed_loop_stays_open_and_says_so(tmp_path):
    with pytest.warns(ms.MocapWarning, match="skips a frame each lap"):
        ms.save(do(loop("no"), "reduce").take, tmp_path / "a.fbx", preset="unreal")
    assert ms.load(tmp_path / "a.fbx").loop == "open"


@pytest.mark.parametrize(
    ("travel", "heading", "jumps"), [("keep", "no", True), ("keep", "yes", False), ("straight", "no", False)]
)
def test_a_turn_that_the_root_does_not_carry_is_told_and_fails_a_delivery(travel, heading, jumps, tmp_path):
    yaw = Channel("Hips", "ry")
    veering = WALK.with_curves({yaw: WALK.curves[yaw] + np.linspace(0, 12, WALK.frames)})
    result = do(do(veering, f"cycle travel={travel} closing-frame=yes").take, f"root-motion heading={heading}")
    assert any("the body jumps" in warning for warning in result.warnings) == jumps
    delivery = Delivery(Spec(preset="unreal"), [Entry.holding(result.take)], tmp_path)
    delivery.run()
    (seam,) = (check for check in delivery.verdicts[0].checks if check.subject == "Loop seam")
    assert (seam.passed, "about Root" in seam.text) == (not jumps, jumps)


def test_no_closing_frame_hides_a_bad_seam(tmp_path):
    take, neck = loop("no"), Channel("Neck", "rx")
    take = take.with_curves({neck: take.curves[neck] + np.linspace(0, 25, take.frames)})
    delivery = Delivery(Spec(preset="unreal"), [Entry.holding(take)], tmp_path)
    delivery.run()
    assert [check.passed for check in delivery.verdicts[0].checks if check.subject == "Loop seam"] == [False]


def test_a_delivery_closes_an_open_loop_and_leaves_its_original_alone(tmp_path):
    ms.save(take := loop("no"), tmp_path / "walk.fbx")
    spec = Spec(preset="unreal", stages=("cleaned", "original"))
    delivery = Delivery(spec, [Entry.holding(ms.load(tmp_path / "walk.fbx"))], tmp_path / "out")
    delivery.run()
    assert [check for check in delivery.verdicts[0].checks if check.passed is False] == []
    cleaned, original = (ms.load(tmp_path / "out" / stage / "walk.fbx") for stage in spec.stages)
    assert (cleaned.loop, original.loop, original.frames) == ("closed", "open", take.frames)
