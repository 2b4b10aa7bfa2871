"""Spreading twist and bend."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.body import bending
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.maths import quaternions
from mocap_studio.model import tracks
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import ROTATIONS, Channel, Joint, Skeleton
from mocap_studio.model.take import new_id
from tests.builders import do, keyed_and_layered, oracle_points

WALK = clean_walk(seconds=2)
TWIST = np.radians(np.linspace(-60, 250, WALK.frames))
SPINE = ("Spine", "Spine1", "Spine2")


def with_joint(take, name, before, at, chained):
    """With a joint at this share of the bone that leads to `before`."""
    joints, place = list(take.skeleton.joints), take.skeleton.index(before)
    child = joints[place]
    joints = [replace(joint, parent=joint.parent + (joint.parent >= place)) for joint in joints]
    if chained:
        joints[place] = replace(child, parent=place, offset=tuple(np.multiply(child.offset, 1 - at)))
    joints.insert(place, Joint(name, child.parent, tuple(np.multiply(child.offset, at)), ROTATIONS))
    curves = {**take.curves, **{Channel(name, kind): np.zeros(take.frames) for kind in ROTATIONS}}
    return replace(take.with_skeleton(Skeleton(tuple(joints)), curves), id=new_id())


def axis_to(name):
    offset = np.array(WALK.skeleton[WALK.skeleton.index(name)].offset)
    return offset / np.linalg.norm(offset)


def twisted(name, towards):
    return tracks.with_tracks(WALK, {WALK.skeleton.index(name): quaternions.exp(np.outer(axis_to(towards), TWIST))})


def twist_of(take, name, towards):
    return np.unwrap(quaternions.twist(tracks.rotations(take, take.skeleton.index(name)), axis_to(towards)))


def assert_held(before, after, names, cm=1e-6):
    was, now = (world_pose(take, joints=[take.skeleton.index(name) for name in names]) for take in (before, after))
    assert np.abs(was.positions - now.positions).max() < cm
    assert quaternions.angle(was.rotations, now.rotations).max() < cm


def spread(take, step="distribute-twist"):
    edited = do(take, step).take
    np.testing.assert_allclose(oracle_points(edited), oracle_points(take), atol=1e-6)
    assert_held(take, edited, ["LeftHand", "RightHand", "LeftFoot", "RightFoot"])
    assert do(edited, step).take is edited
    return edited


@pytest.mark.parametrize("chained", [False, True])
@pytest.mark.parametrize("name", ["lowerarm_twist_l", "Bone07"])
@pytest.mark.parametrize("end", ["LeftHand", "RightFoot"])
def test_a_twist_joint_takes_its_share_past_half_a_turn(chained, name, end):
    edited = spread(with_joint(twisted(end, end), name, end, 0.6, chained))
    np.testing.assert_allclose(twist_of(edited, name, end), 0.6 * TWIST, atol=1e-6)


def test_chained_twist_joints_take_the_differences():
    take = with_joint(twisted("LeftHand", "LeftHand"), "Roll1", "LeftHand", 1 / 3, True)
    edited = spread(with_joint(take, "Roll2", "LeftHand", 0.5, True))
    for name in ("Roll1", "Roll2", "LeftHand"):
        np.testing.assert_allclose(twist_of(edited, name, "LeftHand"), TWIST / 3, atol=1e-6)


@pytest.mark.parametrize(("top", "middle"), [("LeftArm", "LeftForeArm"), ("RightUpLeg", "RightLeg")])
def test_a_leaf_near_the_shoulder_or_hip_turns_back(top, middle):
    edited = spread(with_joint(twisted(top, middle), "Twist", middle, 0.25, False))
    np.testing.assert_allclose(twist_of(edited, "Twist", middle), -0.75 * TWIST, atol=1e-6)


def test_a_chained_joint_takes_the_upper_arms_twist_and_the_elbow_stays_a_hinge():
    take = with_joint(twisted("LeftArm", "LeftForeArm"), "LeftArmRoll", "LeftForeArm", 0.5, True)
    edited = spread(take, "distribute-twist joints=LeftArm")
    np.testing.assert_allclose(twist_of(edited, "LeftArmRoll", "LeftForeArm"), TWIST, atol=1e-6)
    np.testing.assert_allclose(twist_of(edited, "LeftArm", "LeftForeArm"), 0, atol=1e-6)
    for kind in ROTATIONS:
        np.testing.assert_allclose(*(own.samples(Channel("LeftForeArm", kind)) for own in (edited, take)), atol=1e-6)


def test_a_bare_forearm_takes_its_share_and_a_shin_only_if_selected():
    edited = spread(twisted("LeftHand", "LeftHand"), "distribute-twist share=0.3")
    own, hand = (twist_of(edited, name, "LeftHand") for name in ("LeftForeArm", "LeftHand"))
    np.testing.assert_allclose(own, 0.3 * (own + hand), atol=1e-6)
    take = twisted("LeftFoot", "LeftFoot")
    assert np.ptp(twist_of(spread(take), "LeftLeg", "LeftFoot")) < 0.01
    assert np.ptp(twist_of(spread(take, "distribute-twist joints=LeftFoot"), "LeftLeg", "LeftFoot")) > 2


def stooping(degrees=36):
    still = {Channel(name, kind): np.zeros(WALK.frames) for name in SPINE for kind in ROTATIONS}
    return WALK.with_curves(still | {Channel("Spine", "rx"): np.linspace(0, degrees, WALK.frames)})


@pytest.mark.parametrize(
    ("settings", "bends"),
    [
        ("", [12, 12, 12]),
        ("weights=3,2,1", [18, 12, 6]),
        ("weights=3,2,1 limits=15", [15, 14, 7]),
        ("method=pivot limits=15", [15, 15, 6]),
        ("limits=5,10,15", [7, 12, 17]),
    ],
)
def test_the_spine_shares_its_bend_while_the_chest_and_feet_stay(settings, bends):
    take = stooping()
    result = do(take, f"distribute-spine {settings}")
    np.testing.assert_allclose([result.take.curves[Channel(name, "rx")][-1] for name in SPINE], bends, atol=1e-6)
    assert_held(take, result.take, ["LeftFoot", "RightFoot"], 1e-4)
    was, now = (world_pose(own, joints=[take.skeleton.index("Spine2")]) for own in (take, result.take))
    assert quaternions.angle(was.rotations, now.rotations).max() < 1e-9
    left = np.linalg.norm(was.points - now.points, axis=0).max()
    assert left < 0.005 or (left < 1.5 and f"within {centimetres(left)}" in result.summary)
    assert any("passes the limits" in place.text for place in result.places) == (settings == "limits=5,10,15")


@pytest.mark.parametrize("in_turn", [False, True])
def test_portions_sum_to_the_bend_within_the_limits_and_never_jump(in_turn):
    bends, limits = np.linspace(0, 2, 401), np.array([0.2, 0.5, 0.3, 0.4])
    portions = bending.portions(bends, np.array([0.5, 0, 0.3, 0.2]), limits, in_turn)
    np.testing.assert_allclose(portions.sum(axis=0), bends, atol=1e-12)
    assert (portions[:, bends <= 0.9] <= limits[:, None] + 1e-12).all()
    assert not portions[1].any()
    assert np.abs(np.diff(portions)).max() < 0.0051


def test_a_selected_chain_is_aimed_and_the_hips_stay():
    take = stooping().with_curves({Channel("Neck", "rx"): np.full(WALK.frames, 20.0)})
    edited = do(take, "distribute-spine joints=Spine,Head hold=aim").take
    assert_held(take, edited, ["Hips", "LeftLeg"])
    assert_held(take, edited, ["Head"], cm=1)
    assert edited.curves[Channel("Spine1", "rx")][-1] > 5


def test_layers_are_kept_and_count():
    take = keyed_and_layered(stooping())
    for step in ("distribute-twist", "distribute-spine hold=orientation"):
        flat = do(do(take, "flatten").take, step).take
        edited = do(take, step).take
        assert edited.layers[: len(take.layers)] == take.layers
        assert_held(flat, edited, ["Spine1", "LeftForeArm", "Head"], cm=0.02)


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ("distribute-spine weights=1,2", "each of the 3 joints"),
        ("distribute-spine limits=1,2", "one number"),
        ("distribute-spine method=pivot", "needs limits"),
        ("distribute-spine joints=LeftHand,RightHand", "Select one chain"),
        ("distribute-spine joints=LeftUpLeg,LeftFoot hold=move-hips", "moves a leg"),
        ("distribute-twist joints=Head", "no twist joints"),
    ],
)
def test_refusals_say_why(step, reason):
    with pytest.raises(MocapError, match=reason):
        do(WALK, step)
