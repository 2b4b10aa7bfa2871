"""A spec judges what a game needs, from the delivered files."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.space.space_change import with_axes
from mocap_studio.demo.walk import clean_walk
from mocap_studio.formats import registry
from mocap_studio.model.annotations import Event
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from mocap_studio.pipeline.delivery.delivering import Delivery
from mocap_studio.project.entry import Entry
from mocap_studio.review.spec import Spec, parse_spec
from tests.builders import do
from tests.game_rigs import FOLLOWED, mannequin

SUBJECTS = {"Root bone", "Loop seam", "IK bones", "Joint axes", "Events"}


@pytest.fixture(scope="module")
def loop():
    hero = do(clean_walk(seconds=3, fps=100), "retarget onto=rig", rig=mannequin()).take
    return replace(do(hero, "cycle travel=straight closing-frame=yes").take, events=(Event("Footstep", 10, "Left"),))


def rooted(take):
    return do(take, "root-motion path=straight").take


def on_the_group(take):
    return replace(do(take, "root-motion path=straight root=SK_Hero").take, root_bone="")


def left_behind(take):
    take = rooted(take)
    return take.with_curves({c: np.full(take.frames, v[0]) for c, v in take.curves.items() if c.target in FOLLOWED})


def opened(take):
    take, channel = rooted(take), Channel("neck_01", "rx")
    return take.with_curves({channel: take.curves[channel] + np.linspace(0, 8, take.frames)})


def in_other_axes(take):
    return replace(with_axes(rooted(take), take.space.stage_axes), space=Space("y"))


@pytest.mark.parametrize(
    ("made", "failing"),
    [
        (rooted, set()),
        (lambda take: take, {"Root bone"}),
        (on_the_group, {"Root bone"}),
        (left_behind, {"IK bones"}),
        (opened, {"Loop seam"}),
        (in_other_axes, {"Joint axes"}),
        (lambda take: replace(rooted(take), events=()), {"Events"}),
    ],
)
def test_each_fault_fails_its_own_check(loop, tmp_path, made, failing):
    registry.write(mannequin(), rig := tmp_path / "hero.fbx")
    take = made(loop)
    spec = Spec(preset="unreal", skeleton=str(rig), root_bone="root")
    delivery = Delivery(replace(spec, events=("Footstep",)), [Entry.holding(take)], tmp_path / "out")
    delivery.run()
    checks = {check.subject: check.passed for check in delivery.verdicts[0].checks if check.subject in SUBJECTS}
    assert checks == {subject: subject not in failing for subject in SUBJECTS}


def test_the_settings_survive_saving():
    spec = Spec(root_bone="root", loop_seam=0.2, ik_bones=1, joint_axes=2, events=("Footstep",))
    assert parse_spec(spec.as_toml()) == spec
