"""A body on one frame, and the solids that draw it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mocap_studio.gui.viewport.scene.bone_shapes import Anatomy
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take


@dataclass(frozen=True, eq=False)
class Solids:
    """One row for each solid, ending in its RGBA colour."""

    bones: Array
    """(n, 16): the half axis across, the whole length, the other half axis, and the start."""
    heads: Array
    """(n, 16): the half axes across, up and forward, and the centre."""
    balls: Array
    """(n, 8): the centre and the radius."""
    boxes: Array = field(default_factory=lambda: np.empty((0, 16)))
    """(n, 16): three half axes, and the centre."""

    @classmethod
    def of_balls(cls, balls: Array) -> Solids:
        return replace(cls.joined([]), balls=balls)

    @classmethod
    def joined(cls, parts: Sequence[Solids]) -> Solids:
        return cls(
            np.concatenate([np.empty((0, 16)), *(part.bones for part in parts)]),
            np.concatenate([np.empty((0, 16)), *(part.heads for part in parts)]),
            np.concatenate([np.empty((0, 8)), *(part.balls for part in parts)]),
            np.concatenate([np.empty((0, 16)), *(part.boxes for part in parts)]),
        )

    def shown(self) -> Solids:
        """Without those that are quite clear, and only there for their shadows."""
        return Solids(*(rows[rows[:, -1] > 0] for rows in (self.bones, self.heads, self.balls, self.boxes)))

    def apart_from(self, other: Solids) -> Solids:
        """Without the bones that run where their counterparts do, and so would be hidden."""
        if self.bones.shape != other.bones.shape:
            return self
        # The length and start are equal, and the axes across parallel, whatever the girth.
        gaps = np.abs(self.bones - other.bones)[:, [3, 4, 5, 9, 10, 11]].sum(axis=1)
        twists = np.abs(vectors.dot(self.bones.T[:3], other.bones.T[6:9]))
        return replace(self, bones=self.bones[gaps + twists > 1e-6])


@dataclass(frozen=True, eq=False)
class Figure:
    """On the stage."""

    anatomy: Anatomy
    points: Array
    """(3, points)."""
    axes: Array
    """(3, 3, joints): each joint's own axes, as columns."""
    lost: Sequence[int] = ()
    """The joints that were not measured on this frame."""

    @property
    def joints(self) -> Array:
        return self.points[:, : self.axes.shape[2]]

    @property
    def body(self) -> Array:
        """The points to keep in view."""
        crowns = [head[:, 3] + head[:, 1] for head in self.heads()]
        return np.column_stack([self.points[:, self.anatomy.body], *crowns])

    def heads(self) -> Array:
        """(heads, 3, 4), laid out as `Head.shape`."""
        shapes = np.empty((len(self.anatomy.heads), 3, 4))
        for shape, head in zip(shapes, self.anatomy.heads):
            shape[:] = self.axes[..., head.joint] @ head.shape
            shape[:, 3] += self.points[:, head.joint]
        return shapes

    def solids(self, colours: Array, girth: float = 1.0, swell: Array | None = None) -> Solids:
        """colours: (joints, 4). swell: each joint's ball against its usual size; without it there are no balls."""
        anatomy = self.anatomy
        starts, radii = self.points[:, anatomy.starts], anatomy.bone_radii * girth
        along = self.points[:, anatomy.ends] - starts
        across = np.einsum("abn,bn->an", self.axes[..., anatomy.starts], anatomy.across)
        depth = vectors.unit(vectors.cross(across, along))
        across = vectors.unit(vectors.cross(along, depth))
        bones = np.vstack([across * radii, along, depth * radii, starts, colours[anatomy.starts].T]).T
        shapes = (self.heads() * (girth, girth, girth, 1)).transpose(0, 2, 1).reshape(-1, 12)
        heads = np.hstack([shapes, colours[[head.joint for head in anatomy.heads]]])
        seen = np.setdiff1d(anatomy.segments, self.lost) if self.lost else anatomy.segments
        half_axes = (self.axes[..., seen] * anatomy.joint_radii[seen] * girth).swapaxes(0, 1).reshape(9, len(seen))
        boxes = np.vstack([half_axes, self.points[:, seen], colours[seen].T]).T
        if swell is None:
            return Solids(bones, heads, np.empty((0, 8)), boxes)
        balls = np.vstack([self.joints, anatomy.joint_radii * swell, colours.T]).T
        return Solids(bones, heads, np.delete(balls, anatomy.segments, axis=0), boxes)


def figures(take: Take, anatomy: Anatomy, frames: Sequence[int]) -> list[Figure]:
    pose = world_pose(take, np.array(frames))
    points = take.space.to_stage(pose.points)
    axes = np.einsum("ab,b...->a...", take.space.stage_axes, quaternions.to_matrix(pose.rotations))
    seen = {int(j): joint_seen(take, take.skeleton.names[j], np.array(frames)) for j in anatomy.segments}
    return [
        Figure(anatomy, points[..., column], axes[..., column], [j for j, mask in seen.items() if not mask[column]])
        for column in range(len(frames))
    ]
