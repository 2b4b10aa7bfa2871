"""Putting one take after another: `conform`, then `matched`, then `cross_fade` or `inertialize`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from mocap_studio.algorithms.blend.conforming import misfits, needs_retargeting
from mocap_studio.algorithms.blend.mixing import mean_rotations, mean_values, mixed_contacts, sliced, with_mixed_joints
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.contacts import Point, contact_points, contacts_of
from mocap_studio.algorithms.measure import point_clouds
from mocap_studio.algorithms.measure.pose_distance import joint_weights, pose_clouds
from mocap_studio.algorithms.root_motion.root_joints import moved_on_floor, travellers, with_world_pose
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.maths.spans import ease
from mocap_studio.model import restructure, tracks
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.skeleton import Channel, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.model.timebase import Timebase

__all__ = [
    "CURVES",
    "Anchor",
    "Curve",
    "check_joinable",
    "cross_fade",
    "fade",
    "gap_warnings",
    "inertialize",
    "left_out",
    "matched",
    "misfits",
    "played",
]

Anchor = Literal["root", "foot"]
Curve = Literal["smooth", "linear", "ease-in", "ease-out"]
CURVES: dict[Curve, Callable[[Array], Array]] = {
    "smooth": ease,
    "linear": lambda share: share,
    "ease-in": lambda share: ease(share**1.6),
    "ease-out": lambda share: 1 - ease((1 - share) ** 1.6),
}
"""The second take's share, from the share of the overlap that has passed."""
_MOST_ASKEW = np.radians(15)
_SPLINE_REACH = 8
_MATCH_SECONDS = 0.6
"""About a step, so that the way the body travels counts for more than the sway of its hips."""


def fade(frames: int, curve: Curve | Callable[[Array], Array] = "smooth") -> Array:
    """The second take's share on each frame of an overlap."""
    return (curve if callable(curve) else CURVES[curve])(np.arange(1, frames + 1) / (frames + 1))


def played(take: Take, times: Array, timebase: Timebase | None = None) -> Take:
    """As `retime` for times that rise, but only the frames that fall between others are interpolated."""
    nearest = retime(take, np.round(times), timebase)
    between = np.flatnonzero(np.abs(times - np.round(times)) > 1e-9)
    if not len(between):
        return nearest
    start = max(int(times[between[0]]) - _SPLINE_REACH, 0)
    stop = min(int(times[between[-1]]) + _SPLINE_REACH, take.frames)
    piece = retime(sliced(take, start, stop), times[between] - start)
    curves = {channel: np.array(samples) for channel, samples in nearest.curves.items()}
    for channel, samples in curves.items():
        samples[between] = piece.curves[channel]
    return nearest.with_skeleton(nearest.skeleton, curves)


def matched(second: Take, frame: int, first: Take, first_frame: int, on: Anchor = "root") -> Take:
    """A conform take, turned and shifted on the floor so that its frame lies on a frame of the first.

    on: "root" matches the bodies as wholes; "foot" then makes a foot coincide, if one is planted in both.
    """
    room = min(frame, first_frame, second.frames - 1 - frame, first.frames - 1 - first_frame)
    yaws, shift = _laid_on(second, frame, first, first_frame, min(_MATCH_SECONDS, 2 * room / first.fps))
    if on == "foot":
        gaps = [
            first.space.to_stage(contact_points(first, point, np.array([first_frame])))
            - point_clouds.yawed(second.space.to_stage(contact_points(second, point, np.array([frame]))), yaws)
            for point in _shared_foot(first, first_frame, second, frame)
        ]
        shift = np.mean(gaps, axis=0) * [[1], [0], [1]] if gaps else shift
    return moved_on_floor(flatten(second), float(yaws[0]), shift[:, 0])


def _shared_foot(first: Take, first_frame: int, second: Take, frame: int) -> list[Point]:
    """The points that rest in both, of the foot that is down for longest. Between two feet, neither would coincide."""
    before = {c.point: first_frame - c.start for c in contacts_of(first) if c.start <= first_frame <= c.end}
    after = {c.point: c.end - frame for c in contacts_of(second) if c.start <= frame <= c.end}
    shared, most = sorted(before.keys() & after.keys()), _MATCH_SECONDS * first.fps
    longest = max(shared, key=lambda point: min(before[point], most) + min(after[point], most), default=None)
    return [point for point in shared if longest and point[0] == longest[0]]


def _laid_on(second: Take, frame: int, first: Take, first_frame: int, window: float) -> tuple[Array, Array]:
    """The yaw and shift. Out of step, the limbs fit best with the body turned round; then hips and shoulders decide."""

    def fitted(weights: dict[int, float]) -> tuple[Array, Array]:
        moments = ((first, first_frame), (second, frame))
        return point_clouds.alignment(*(pose_clouds(take, np.array([at]), weights, window) for take, at in moments))[1:]

    whole = fitted(joint_weights(first))
    if not (trunk := {limb.upper: 1.0 for body in bodies(first) for limb in body.limbs}):
        return whole
    facing = fitted(trunk)
    return whole if np.cos(whole[0] - facing[0])[0] > np.cos(_MOST_ASKEW) else facing


def cross_fade(first: Take, second: Take, overlap: int, curve: Curve | Callable[[Array], Array] = "smooth") -> Take:
    """One take, in which the last `overlap` frames of the first fade into as many of a conform second; 0 cuts.

    It has no layers or keys, and all other parts of both. Markers must be parented. Other frames keep their poses.
    """
    if not 0 <= overlap <= min(first.frames, second.frames):
        raise MocapError(f"{first.name} and {second.name} are too short to overlap by {overlap} frames.")
    check_joinable([first, second])
    contacts = [contacts_of(first), contacts_of(second)]
    first, second, start = flatten(first), flatten(second), first.frames - overlap
    shares, middle = fade(overlap, curve), sliced(first, start, first.frames)
    if overlap:
        parts, weights = [middle, sliced(second, 0, overlap)], np.array([1 - shares, shares])
        joints = travellers([first, second])
        poses = [world_pose(part, joints=joints) for part in parts]
        turns = [mean_rotations([pose.rotations[:, row] for pose in poses], weights) for row in range(len(joints))]
        pose = Pose(mean_values([pose.positions for pose in poses], weights), np.stack(turns, axis=1))
        middle = with_world_pose(with_mixed_joints(middle, parts, weights, range(len(first.skeleton))), joints, pose)
    joined = restructure.concatenate(first, second, middle, shares)
    frames = np.arange(joined.frames)
    shares = np.concatenate([np.zeros(start), shares, np.ones(second.frames - overlap)])
    sources, lengths = np.array([frames, frames - start]), [first.frames, second.frames]
    carried = mixed_contacts(contacts, sources, np.array([1 - shares, shares]), lengths, first.fps)
    return replace(_respelt(joined, start, first.frames), contacts=carried)


def inertialize(first: Take, second: Take, frames: int) -> Take:
    """A cut, where the first's last frame and the second's first are one moment, and become one frame.

    Each take makes up half of the jump in pose and velocity, fading over half of `frames` (after Bollo 2018).
    """
    check_joinable([first, second])
    contacts = [contacts_of(first), contacts_of(second)]
    first, second = flatten(first), flatten(second)
    before, after = min(frames // 2, first.frames - 1), min(frames // 2, second.frames - 1)
    if not (before and after):
        return cross_fade(first, second, 1)
    start, joints = first.frames - 1 - before, travellers([first, second])
    ending, opening = _motion(sliced(first, start, first.frames), joints), _motion(sliced(second, 0, after + 1), joints)
    ends = (
        (ending.points[..., -2:], ending.rotations[..., -2:]),
        (opening.points[..., :2], opening.rotations[..., :2]),
    )
    (places, turns), (next_places, next_turns) = ends
    gaps = np.concatenate(
        [
            next_places[..., :1] - places[..., 1:],
            quaternions.log(quaternions.multiply(next_turns[..., :1], quaternions.inverse(turns[..., 1:]))),
        ]
    )
    old, new = (
        np.concatenate([np.diff(p), quaternions.log(quaternions.multiply(q[..., 1:], quaternions.inverse(q[..., :1])))])
        for p, q in ends
    )
    first = _offset(first, joints, ending, _decay(gaps / 2, (old - new) / 2, before)[..., ::-1], start)
    second = _offset(second, joints, opening, _decay(-gaps / 2, (old - new) / 2, after), 0)
    return cross_fade(replace(first, contacts=contacts[0]), replace(second, contacts=contacts[1]), 1)


def _decay(offset: Array, slope: Array, frames: int) -> Array:
    """A cubic from an offset and its slope to rest, on `frames` + 1 frames."""
    share = np.linspace(0, 1, frames + 1)
    return offset * (1 - ease(share)) + slope * frames * share * (1 - share) ** 2


def _motion(take: Take, in_world: list[int]) -> Pose:
    """Of every joint: in the world for the listed ones, and otherwise in its parent's axes."""
    joints = range(len(take.skeleton))
    motion = Pose(
        *(np.stack([read(take, j) for j in joints], axis=1) for read in (tracks.translations, tracks.rotations))
    )
    world = world_pose(take, joints=in_world)
    motion.points[:, in_world], motion.rotations[:, in_world] = world.positions, world.rotations
    return motion


def _offset(take: Take, in_world: list[int], motion: Pose, offsets: Array, start: int) -> Take:
    """offsets: (6, joints, frames), shifts and then rotation vectors."""
    places, turns = motion.points + offsets[:3], quaternions.multiply(quaternions.exp(offsets[3:]), motion.rotations)
    local = [joint for joint in range(len(take.skeleton)) if joint not in in_world]
    take = tracks.with_tracks(take, {j: turns[:, j] for j in local}, {j: places[:, j] for j in local}, start)
    return with_world_pose(take, in_world, Pose(places[:, in_world], turns[:, in_world]), start)


def check_joinable(takes: Iterable[Take]) -> None:
    """Takes are matched and placed by their joints."""
    for take in takes:
        if not len(take.skeleton):
            raise MocapError(f"Takes are joined by their joints, and {take.name} has none. Solve its markers first.")


def left_out(takes: Iterable[Take], like: Take) -> tuple[str, ...]:
    """Warnings about the markers that `conform` drops."""
    lost = (take for take in takes if take.markers and needs_retargeting(take, like))
    return tuple(
        dict.fromkeys(f"The markers of {t.name} are left out, since they do not fit another body." for t in lost)
    )


def _carried_names(take: Take, like: Take) -> dict[str, set[str]]:
    return {
        "markers": set() if left_out([take], like) else set(take.markers),
        "scalar channels": set(take.scalars),
        "analog channels": set(take.analog.names if take.analog else ()),
    }


def gap_warnings(takes: Sequence[Take]) -> tuple[str, ...]:
    """For takes that are joined on the first one's skeleton: about what only some of them have."""
    contents = [_carried_names(take, takes[0]) for take in takes]
    warnings = list(left_out(takes[1:], takes[0]))
    for take, own in zip(takes, contents):
        for what, names in own.items():
            if lacking := set().union(*(other[what] for other in contents)) - names:
                outcome = "are zero" if what == "analog channels" else "have a gap"
                warnings.append(f"The {what} that {take.name} lacks ({len(lacking)}) {outcome} where it plays.")
    return tuple(dict.fromkeys(warnings))


def _respelt(take: Take, start: int, seam: int) -> Take:
    """Two takes may spell one pose with other Euler angles: from `start` on, the curves carry on as the first's."""
    curves, edge = dict[Channel, Array](), max(start - 1, 0)
    for index, joint in enumerate(take.skeleton.joints):
        if not joint.rotates:
            continue
        angles = tracks.angles(take, index)
        near = angles[:, edge : seam + 1]
        steady = euler.unwrap(near) if joint.is_hinge else euler.continuous(near, joint.order)
        steady = _spelt_as(steady, near[:, 0])
        if np.abs(steady - near).max() > 1e-6:
            if seam < take.frames:
                angles[:, seam:] = _spelt_as(angles[:, seam:], steady[:, -1])
            angles[:, edge : seam + 1] = steady
            curves |= {Channel(joint.name, kind): row for kind, row in zip(rotation_kinds(joint.order), angles)}
    return take.with_curves(curves)


def _spelt_as(angles: Array, wanted: Array) -> Array:
    """The same rotations, on the branch and the whole turns that bring the first frame nearest to the wanted angles."""
    spellings = (own + 360 * np.round((wanted - own[:, 0]) / 360)[:, None] for own in (angles, euler.twin(angles)))
    return min(spellings, key=lambda own: np.abs(own[:, 0] - wanted).sum())
