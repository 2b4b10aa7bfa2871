"""A figure made from a body's capsules, as meshes whose slots are the actor's joints."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.volume.capsules import TRUNK, Capsule
from mocap_studio.algorithms.volume.segments import Trunk
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.mesh import Mesh

_ROUND, _CAP_RINGS = 16, 5
_ANGLES = np.linspace(0, 2 * np.pi, _ROUND, endpoint=False)
_BELLIES = {"thigh": 0.05, "shin": 0.16, "upper-arm": 0.08, "forearm": 0.14}
"""By what share of its radius a muscle swells, a third of the way down."""
_JOINT_SHARE, _JOINT_SHADE, _VISOR_SHADE = 1.1, 0.7, 0.3
_WAIST = (1.0, 0.96, 0.93, 1.02, 1.06)
Colour = Sequence[float] | Array


def mannequin(pose: Motion, capsules: Sequence[Capsule], colours: Mapping[str, Colour]) -> list[Mesh]:
    """pose: any one frame. colours: sRGB for "left", "right" and "centre"."""
    by_segment = {one.segment: one for one in capsules}
    meshes = [_trunk(pose, [by_segment[segment] for segment in TRUNK], colours["centre"])]
    for one in (one for one in capsules if one.segment not in TRUNK):
        colour = np.array(colours.get(one.segment.partition("-")[0], colours["centre"]))
        meshes.append(_limb(one, colour))
        if one.part in _BELLIES:
            ball = Capsule("", one.joint, one.ends[:, [0, 0]], one.radii[[0, 0]] * _JOINT_SHARE)
            meshes.append(_limb(ball, colour * (_JOINT_SHADE if one.part in ("shin", "forearm") else 1)))
        if one.part in ("upper-arm", "neck"):
            meshes.append(_link(pose, by_segment[TRUNK[-1]], one, colours["centre"]))
        if one.part == "head":
            meshes.append(_limb(_visor(pose, one), colour * _VISOR_SHADE))
    return meshes


def _link(pose: Motion, chest: Capsule, limb: Capsule, colour: Colour) -> Mesh:
    """A shoulder or the base of the neck: it starts in the chest and ends on the limb, however that shrugs."""
    start, end = (
        pose.positions[:, one.joint] + quaternions.rotate(pose.orientations[:, one.joint], point)
        for one, point in ((chest, chest.ends.mean(axis=1, keepdims=True)), (limb, limb.ends[:, :1]))
    )
    radii = np.array([max(0.8 * chest.radii.mean(), limb.radii[0]), 0.97 * limb.radii[0]])
    points, normals, shares = _rings(Capsule("", limb.joint, np.hstack([start, end]), radii))
    joints = np.where(shares < 0.5, chest.joint, pose.actor.parents[limb.joint])
    back = quaternions.inverse(pose.orientations[:, joints])
    points = quaternions.rotate(back, points - pose.positions[:, joints])
    return _tube(points, quaternions.rotate(back, normals), joints, colour)


def _visor(pose: Motion, head: Capsule) -> Capsule:
    """It shows which way the head looks."""
    trunk, back = Trunk(pose), quaternions.inverse(pose.orientations[:, head.joint])
    left, up = (quaternions.rotate(back, way) for way in (trunk.at(1)[2], vectors.unit(trunk.high - trunk.low)))
    radius = head.radii.max()
    middle = head.ends.mean(axis=1, keepdims=True) + radius * (0.8 * vectors.cross(left, up) + 0.15 * up)
    return Capsule("", head.joint, middle + left * [-0.3 * radius, 0.3 * radius], np.full(2, 0.27 * radius))


def _limb(capsule: Capsule, colour: Colour) -> Mesh:
    points, normals, shares = _rings(capsule)
    return _tube(points, normals, np.full(len(shares), capsule.joint), colour)


def _rings(capsule: Capsule) -> tuple[Array, Array, Array]:
    """Points and normals (3, rings, round), and how far along the capsule each ring is."""
    way = np.diff(capsule.ends)[:, 0]
    along, *across = np.linalg.svd(way[None])[2]
    along = along if along @ way >= 0 else -along
    circle = np.outer(across[0], np.cos(_ANGLES)) + np.outer(np.cross(along, across[0]), np.sin(_ANGLES))
    tilts, shares = np.linspace(0, np.pi / 2, _CAP_RINGS), np.array([0.15, 0.33, 0.6, 0.85])
    tilts, shares = np.r_[-tilts[::-1], 0 * shares, tilts], np.r_[0 * tilts, shares, 1 + 0 * tilts]
    radii = capsule.radius(shares) * (1 + _BELLIES.get(capsule.part, 0) * 6.75 * shares * (1 - shares) ** 2)
    normals = circle[:, None] * np.cos(tilts)[:, None] + along[:, None, None] * np.sin(tilts)[:, None]
    points = capsule.point(shares)[..., None] + normals * radii[:, None]
    return points, normals, shares


def _trunk(pose: Motion, capsules: list[Capsule], colour: Colour) -> Mesh:
    """One skin over its capsules: a ring for each, on that one's joint, and a dome at each end."""
    trunk = Trunk(pose)
    up, tilts = vectors.unit(trunk.high - trunk.low), np.linspace(np.pi / 2, 0, _CAP_RINGS)[:-1]
    rings = [
        *((0, -tilt) for tilt in tilts),
        *((n, 0.0) for n in range(len(TRUNK))),
        *((len(TRUNK) - 1, t) for t in tilts[::-1]),
    ]
    points, normals = [], []
    for number, tilt in rings:
        one = capsules[number]
        back, depth = quaternions.inverse(pose.orientations[:, one.joint]), one.radii.mean()
        left, rise = (quaternions.rotate(back, way) for way in (trunk.at(number / (len(TRUNK) - 1))[2], up))
        ahead, width = (
            vectors.unit(vectors.cross(left, rise)),
            (depth + vectors.length(np.diff(one.ends))[0] / 2) * _WAIST[number],
        )
        # Shoulders are square, so the upper dome keeps its width for longer.
        girth = np.cos(tilt) ** (0.5 if tilt > 0 else 1)
        ring = (left * width * np.cos(_ANGLES) - ahead * depth * np.sin(_ANGLES)) * girth
        points.append(one.ends.mean(axis=1, keepdims=True) + ring + rise * depth * np.sin(tilt))
        outward = vectors.unit(left * depth * np.cos(_ANGLES) - ahead * width * np.sin(_ANGLES))
        normals.append(outward * np.cos(tilt) + rise * np.sin(tilt))
    joints = np.array([capsules[number].joint for number, _ in rings])
    return _tube(np.stack(points, axis=1), np.stack(normals, axis=1), joints, colour)


def _tube(points: Array, normals: Array, joints: Array, colour: Colour) -> Mesh:
    """points, normals: (3, rings, round), each ring in the axes of its joint."""
    grid = np.arange(points[0].size).reshape(points.shape[1:])
    a, b, c, d = grid[:-1], np.roll(grid, -1, axis=1)[:-1], np.roll(grid, -1, axis=1)[1:], grid[1:]
    triangles = np.concatenate([np.stack(corners, axis=-1).reshape(-1, 3) for corners in ((a, b, c), (a, c, d))])
    places, facings, count = points.reshape(3, -1).T, normals.reshape(3, -1).T, grid.size
    slots = joints.repeat(_ROUND)[:, None]
    return Mesh(
        places, facings, np.zeros((count, 2)), np.tile(colour, (count, 1)), slots, np.ones((count, 1)), triangles
    )
