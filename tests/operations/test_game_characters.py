"""Characters as game artists send them: several clips in one file, and feet that hang from IK controls."""

from dataclasses import replace

import numpy as np
import pytest

import mocap_studio
from mocap_studio.algorithms.retarget import retarget
from mocap_studio.cli import main
from mocap_studio.demo.walk import clean_walk
from mocap_studio.maths import quaternions
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import TRANSLATIONS, Joint, Skeleton
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.retargeting.retarget import Retarget
from tests.builders import do, oracle_points
from tests.rigs import character

WALK = clean_walk(2, 30)
RIG, ROLES = character("vrm")


def with_turned_controls(rig):
    """The feet lie as before, beneath controls with other axes than the shins'."""
    places, joints = oracle_points(rig)[0], []
    turn = quaternions.exp(np.array([1.5, 0, 0]))
    for index, joint in enumerate(rig.skeleton.joints):
        parent = {one.name: n for n, one in enumerate(joints)}.get(rig.skeleton.names[joint.parent], -1)
        if joint.name.endswith("Foot"):
            control = Joint(
                f"{joint.name}Control", -1, tuple(places[index]), TRANSLATIONS + joint.channels, joint.order
            )
            joints.append(replace(control, pre_rotation=tuple(turn)))
            joint = replace(joint, offset=(0.0, 0.0, 0.0), pre_rotation=tuple(quaternions.inverse(turn)))
            parent = len(joints) - 1
        joints.append(replace(joint, parent=parent))
    skeleton = Skeleton(tuple(joints))
    rest = {c: np.array([skeleton[skeleton.index(c.target)].rest_value(c.kind)]) for c in skeleton.channels}
    return rig.with_skeleton(skeleton, rest)


def test_the_axes_of_a_foot_control_do_not_tip_the_foot():
    results = [retarget(WALK, rig) for rig in (with_turned_controls(RIG), RIG)]
    loose, whole = (world_pose(one, joints=[one.skeleton.index(ROLES["left-foot"])]) for one in results)
    assert np.degrees(quaternions.angle(loose.rotations, whole.rotations)).max() < 0.5


def test_the_map_lists_feet_that_hang_from_controls():
    table = Retarget(OtherTake.of(with_turned_controls(RIG))).pair_table(WALK)
    assert {row.name: row.partner for row in table.rows}[ROLES["left-foot"]] == "LeftFoot"


@pytest.mark.parametrize(
    ("step", "one_size", "works"),
    [("retarget onto", True, True), ("new-take skeleton", True, True), ("retarget onto", False, False),
     ("transition to", True, False)],
)  # fmt: skip
def test_any_clip_of_a_character_serves_as_its_rig(tmp_path, capsys, step, one_size, works):
    other = (
        RIG
        if one_size
        else replace(RIG, skeleton=RIG.skeleton.with_joint(2, replace(RIG.skeleton[2], offset=(0, 9, 0))))
    )
    hero, walk, out = (str(tmp_path / name) for name in ("hero.mocap", "walk.bvh", "out.mocap"))
    mocap_studio.save([replace(RIG, name="idle", id="a"), replace(other, name="run", id="b")], hero)
    mocap_studio.save(WALK, walk)
    assert (main(["apply", walk, "--do", f"{step}={hero}", "-o", out]) == 0) == works
    if works:
        assert mocap_studio.load_all(out)[-1].skeleton.names == RIG.skeleton.names
    else:
        assert "Name one" in capsys.readouterr().err


@pytest.mark.parametrize("loose_first", [True, False])
def test_a_transition_joins_a_rig_with_foot_controls_and_a_capture(loose_first):
    walk = clean_walk(4, 30)
    loose = retarget(walk, with_turned_controls(RIG))
    first, second = (loose, walk) if loose_first else (walk, loose)
    joined = do(first, "transition to=other", other=second).take
    assert joined.skeleton.names == first.skeleton.names
    knee, foot = (ROLES["left-shin"], ROLES["left-foot"]) if loose_first else ("LeftLeg", "LeftFoot")
    points = world_pose(joined, joints=[joined.skeleton.index(knee), joined.skeleton.index(foot)]).positions
    shin = np.linalg.norm(points[:, 0] - points[:, 1], axis=0)
    assert np.ptp(shin) < 0.03 * shin.mean()
