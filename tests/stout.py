"""A skinned character of ellipsoids, and measures of its skin that use no capsule."""

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from mocap_studio.formats.registry import read
from mocap_studio.model.pose import world_pose
from tests.builders import do
from tests.characters import dressed_gltf
from tests.rigs import character

_BALL = np.array(
    [
        (np.cos(turn) * np.cos(rise), np.sin(rise), np.sin(turn) * np.cos(rise))
        for rise in np.radians(np.arange(-90, 91, 15))
        for turn in np.radians(np.arange(0, 360, 15))
    ]
)
_BALL = _BALL[ConvexHull(_BALL).simplices].reshape(-1, 3)


class Stout:
    """By default with a wide trunk, a huge head, short legs and long shoes."""

    def __init__(self, folder, trunk=(26, 20), head=24, legs=0.6):
        rig, roles = character("mixamo", legs=legs)
        self.parts = {"hips": ((0, 16, 0), (trunk[0], 34, trunk[1])), "head": ((0, head - 8, 0), (head,) * 3)}
        for side, sign in (("left", 1), ("right", -1)):
            self.parts |= {
                f"{side}-thigh": ((0, -22 * legs, 0), (6, 24 * legs, 6)),
                f"{side}-shin": ((0, -21 * legs, 0), (5, 22 * legs, 5)),
                f"{side}-foot": ((0, -4, 4), (5, 7, 15)),
                f"{side}-upper-arm": ((14 * sign, 0, 0), (16, 4, 4)),
                f"{side}-forearm": ((13 * sign, 0, 0), (15, 4, 4)),
                f"{side}-hand": ((7 * sign, 0, 0), (8, 5, 5)),
            }
        self.names = {part: roles[part] for part in self.parts}
        corners = np.concatenate([_BALL * radii + centre for centre, radii in self.parts.values()])
        joints = np.repeat([rig.skeleton.index(name) for name in self.names.values()], len(_BALL))
        self.rig = read(dressed_gltf(folder / "stout.gltf", rig, shapes=(corners, joints))).takes[0]

    def retarget(self, source, more=""):
        return do(source, f"retarget onto=stout {more}", stout=self.rig)

    def _pose(self, take, part):
        pose = world_pose(take, joints=[take.skeleton.index(self.names[part])])
        turns = Rotation.from_quat(np.roll(pose.rotations[:, 0].T, -1, axis=1)).as_matrix()
        return take.space.to_stage(pose.positions[:, 0]).T, turns

    def skin(self, take, part):
        """(frames, points, 3) in centimetres."""
        (places, turns), (centre, radii) = self._pose(take, part), self.parts[part]
        return places[:, None] + (np.unique(_BALL, axis=0) * radii + centre) @ turns.transpose(0, 2, 1)

    def lowest(self, take, parts=None):
        return np.min([self.skin(take, part)[..., 1].min(axis=1) for part in parts or self.parts], axis=0)

    def gap(self, take, part, other):
        """(frames): about the centimetres between two skins; negative inside."""
        (places, turns), (centre, radii) = self._pose(take, other), self.parts[other]
        own = ((self.skin(take, part) - places[:, None]) @ turns - centre) / radii
        size = np.linalg.norm(own, axis=2)
        return ((size - 1) * size / np.linalg.norm(own / radii, axis=2)).min(axis=1)
