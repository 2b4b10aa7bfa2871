"""A spec judges what a game needs, from the delivered files."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.space.space_change import with_axes
from mocap_studio.demo.walk import clean_walk
from mocap_studio.formats import registry
from mocap_studio.maths import quaternions, vectors
from mocap_studio.model.annotations import Event
from mocap_studio.model.skeleton import Channel, Skeleton, as_quaternion
from mocap_studio.model.space import Space
from mocap_studio.pipeline.delivery.delivering import Delivery
from mocap_studio.project.entry import Entry
from mocap_studio.review.joint_axes import joint_axes_check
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


def twisted(take, name="lowerarm_l"):
    """The same motion and bone directions, with one joint's axes rolled by 90° about its bone."""
    take = rooted(take)
    joints, index = list(take.skeleton.joints), take.skeleton.index(name)
    children = take.skeleton.children[index]
    roll = quaternions.exp(vectors.unit(np.array(joints[children[0]].offset)) * np.pi / 2)
    post = np.array(joints[index].post_rotation)
    joints[index] = replace(joints[index], post_rotation=as_quaternion(quaternions.multiply(post, roll)))
    for child in children:
        pre = quaternions.multiply(quaternions.inverse(roll), np.array(joints[child].pre_rotation))
        joints[child] = replace(joints[child], pre_rotation=as_quaternion(pre))
    return replace(take, skeleton=Skeleton(tuple(joints)))


@pytest.mark.parametrize(
    ("made", "failing"),
    [
        (rooted, set()),
        (lambda take: take, {"Root bone"}),
        (on_the_group, {"Root bone"}),
        (left_behind, {"IK bones"}),
        (opened, {"Loop seam"}),
        (in_other_axes, {"Joint axes"}),
        (twisted, {"Joint axes"}),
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


def test_a_twist_is_named_and_another_rest_pose_is_no_twist(loop):
    rig = mannequin().skeleton
    assert joint_axes_check(twisted(loop).skeleton, rig, 1).text == "up to 90° from the rig's, at lowerarm_l"
    bend = as_quaternion(quaternions.exp(np.array([0.3, 0.4, 0.5])))
    posed = Skeleton(tuple(replace(j, rest_rotation=bend) if j.name == "upperarm_l" else j for j in rig.joints))
    check = joint_axes_check(posed, rig, 1)
    assert check.passed and "not judged" in check.text


@pytest.mark.parametrize(("preset", "passes"), [("unreal", False), ("maya", True)])
def test_a_clip_of_no_length_fails_where_it_would_be_refused(preset, passes, tmp_path):
    delivery = Delivery(Spec(preset=preset), [Entry.holding(mannequin())], tmp_path)
    delivery.run()
    failing = [check.subject for check in delivery.verdicts[0].checks if check.passed is False]
    assert failing == ([] if passes else ["Length"])
