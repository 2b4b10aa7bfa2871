"""Takes with all that a joint can have, for the writers of skeleton formats."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy.spatial.transform import Rotation

from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.model.space import Space
from tests.builders import swaying_take

LENGTHS_AND_RATES = [(n, rate) for n in (1, 2, 7, 200) for rate in (Fraction(30000, 1001), 30, 120)]


def awkward_take(roots=1, scale=(1.0, 1.0, 1.0)):
    """Z up in inches, with fixed rotations, a sliding joint, a scaled one, and names that few formats allow."""
    take = swaying_take(12, 50, joints=9)
    take = take.with_curves({Channel("Joint2", "ty"): np.linspace(3, 9, 12)})
    turns = iter(map(tuple, Rotation.random(18, 1).as_quat(scalar_first=True).tolist()))
    joints = [replace(j, pre_rotation=next(turns), post_rotation=next(turns)) for j in take.skeleton.joints]
    joints[1] = replace(joints[1], scale=scale, tips=((1.0, 2.0, 3.0),))
    joints[4] = replace(joints[4], parent=-1 if roots == 2 else 0)
    names = dict(zip(take.skeleton.names, ["Hips", "Zoé:Arm.L", "zoe arm l", "1st", "root", "end", "手", 'a"b', "a#b"]))
    skeleton = Skeleton(tuple(replace(joint, name=names[joint.name]) for joint in joints))
    curves = {Channel(names[channel.target], channel.kind): row for channel, row in take.curves.items()}
    return replace(take, skeleton=skeleton, curves=curves, space=Space("z", 2.54))


def stage_points(take):
    """(3, points, frames) in centimetres with Y up."""
    return take.space.to_stage(world_pose(take).points)


def assert_same_places(back, take, within=1e-3):
    """Joints by name, and the end sites as a whole."""
    assert (back.frames, back.timebase.rate) == (take.frames, take.timebase.rate)
    ours, theirs, count = stage_points(back), stage_points(take), len(take.skeleton)
    assert ours.shape == theirs.shape
    rows = [back.skeleton.index(name) for name in take.skeleton.names]
    np.testing.assert_allclose(ours[:, rows], theirs[:, :count], atol=within)
    np.testing.assert_allclose(np.sort(ours[:, count:], axis=1), np.sort(theirs[:, count:], axis=1), atol=within)
