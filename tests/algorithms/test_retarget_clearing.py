"""Fingers and toes stay out of the floor on another character."""

import numpy as np
import pytest

from mocap_studio.algorithms.body import bodies, body_of
from mocap_studio.algorithms.retarget import retarget
from mocap_studio.algorithms.retarget.floor_clearance import with_hand_on_floor
from mocap_studio.algorithms.retarget.skin_binding import fit
from mocap_studio.demo.walk import clean_walk
from mocap_studio.formats.meshes.reading import read_model
from mocap_studio.formats.registry import read
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from tests.builders import CORPUS, do, needs_corpus
from tests.rigs import character


def hand_points(take, arm):
    return take.space.to_stage(world_pose(take, joints=[arm.end, *arm.digits]).points)


@pytest.mark.parametrize("bend", [-40, -90])
def test_fingers_come_up_to_the_floor_and_the_wrist_stays(bend):
    take = character("mixamo")[0].with_curves({Channel("mixamorig:LeftHand", "rz"): np.array([float(bend)])})
    body = body_of(take)
    before = hand_points(take, body.arms[0])
    floor = before[1, 0, 0] - 4
    after = hand_points(with_hand_on_floor(take, body, body.arms[0], floor, np.ones(1)), body.arms[0])
    assert before[1].min() < floor - 3
    assert after[1].min() == pytest.approx(floor, abs=0.01)
    np.testing.assert_allclose(after[:, 0], before[:, 0], atol=1e-9)
    assert after[0, -1, 0] > after[0, 0, 0]  # outwards, not folded under the arm


@needs_corpus
def test_a_cartwheel_stands_on_its_hands():
    source, rig = (
        read(CORPUS / name).takes[0] for name in ("bvh/cmu_49_06_cartwheel.bvh", "fbx/mixamo_walk_binary.fbx")
    )
    take = do(source, "retarget onto=rig", rig=rig).take
    for arm in body_of(take).arms:
        assert hand_points(take, arm)[1].min() == pytest.approx(0, abs=1)


@needs_corpus
@pytest.mark.parametrize("name", ["blender_lowpoly_soldier.glb", "cesium_man_walk.glb"])
def test_a_mesh_longer_than_its_foot_joints_walks_on_the_floor(name):
    path = CORPUS / "gltf" / name
    take, model = retarget(clean_walk(2, 30), read(path).takes[0]), read_model(path)
    worn = fit(model, take)
    feet = [n for n, name in enumerate(take.skeleton.names) if "foot" in name.lower() or "leg" in name.lower()]
    lowest = min(
        mesh.skinned(worn.matrices(take, n))[0][np.isin(worn.joints[mesh.slots[:, 0]], feet), 1].min(initial=np.inf)
        for mesh in model.worn
        for n in range(0, 60, 2)
    )
    assert -2.5 < lowest < 0.5


@needs_corpus
def test_a_fox_is_no_humanoid_at_any_gait_and_retargeting_says_so():
    clips = read(CORPUS / "gltf" / "fox_three_clips.glb").takes
    assert all(bodies(clip)[0].is_quadruped for clip in clips)
    result = do(clips[2], "retarget onto=rig", rig=clips[0])
    assert "does not look like a humanoid" in result.warnings[0]
