from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.measure.movement import measure
from mocap_studio.errors import MocapError
from mocap_studio.maths import euler, quaternions
from mocap_studio.model import tracks
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel, rotation_kinds
from tests.builders import oracle_points, swaying_take


def test_world_positions_agree_with_the_oracle_across_chunks_and_with_pre_and_post_rotation():
    take = swaying_take(frames=3000, joints=30)
    tilted = replace(take.skeleton[2], pre_rotation=(0.6, 0.8, 0, 0), post_rotation=(0.8, 0, 0.6, 0))
    take = replace(take, skeleton=take.skeleton.with_joint(2, tilted))
    truth = oracle_points(take).T
    np.testing.assert_allclose(world_pose(take).points, truth, atol=1e-9)
    some = world_pose(take, np.array([9, 2, 700]), joints=[11, 5]).positions
    np.testing.assert_allclose(some, truth[:, [11, 5]][..., [9, 2, 700]], atol=1e-9)


def test_a_parents_scale_stretches_what_hangs_from_it():
    take = swaying_take(frames=5)
    doubled = replace(take, skeleton=take.skeleton.with_joint(0, replace(take.skeleton[0], scale=(2.0, 2.0, 2.0))))
    plain, scaled = world_pose(take).points, world_pose(doubled).points
    np.testing.assert_allclose(scaled - scaled[:, :1], 2 * (plain - plain[:, :1]), atol=1e-9)


def test_writing_rotations_back_keeps_other_frames_and_the_curves_own_spelling():
    take = swaying_take()
    spelt = euler.twin(tracks.angles(take, 1)) + 360
    take = take.with_curves(tracks.track_curves(take, 1, rotation_kinds(take.skeleton[1].order), spelt))
    wanted = quaternions.multiply(tracks.rotations(take, 1, slice(50, 60)), quaternions.exp(np.array([0.05, 0, 0])))
    edited = tracks.with_tracks(take, turned={1: wanted}, start=50)
    gaps = np.abs(tracks.angles(edited, 1) - spelt).max(axis=0)
    assert np.flatnonzero(gaps).tolist() == list(range(50, 60)) and gaps.max() < 5
    assert quaternions.angle(tracks.rotations(edited, 1, slice(50, 60)), wanted).max() < 1e-9
    assert edited.curves[Channel("Joint2", "rx")] is take.curves[Channel("Joint2", "rx")]


def test_movement_names_the_furthest_point_in_centimetres():
    take = swaying_take()
    take = replace(take, space=replace(take.space, cm_per_unit=2.54))
    bent = take.curves[Channel("Joint1", "rx")].copy()
    bent[77] += 20
    edited = take.with_curves({Channel("Joint1", "rx"): bent})
    movement = measure(take, edited)
    truth = np.linalg.norm(oracle_points(edited) - oracle_points(take), axis=2).max() * 2.54
    assert (movement.frame, movement.distance) == (77, pytest.approx(truth))


def test_a_selection_feathers_inside_its_range_but_not_at_the_takes_ends():
    take = swaying_take()
    weights = Selection(start=100).weights(take)
    assert not weights[:100].any() and 0 < weights[100] < 0.1 and (weights[112:] == 1).all()


def test_a_selection_resolves_patterns_and_names_what_is_missing():
    take = swaying_take()
    assert Selection(joints=("Joint[12]",)).joint_indices(take) == [1, 2]
    assert Selection(channels=("ty", "Joint3.rx")).channel_list(take) == [("Joint0", "ty"), ("Joint3", "rx")]
    with pytest.raises(MocapError, match="Did you mean Joint3"):
        Selection(joints=("joint3",)).joint_indices(take)
    with pytest.raises(MocapError, match="0 to 239"):
        Selection(end=240).span(take)
