"""What a body stands on, and whether a still pose could stand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.measure.anatomy import heights
from mocap_studio.algorithms.measure.mass import centre_of_mass
from mocap_studio.algorithms.motion.actor import Actor
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span, running_max, runs, widened
from mocap_studio.model.contact import Contact

_LOW_CM, _ANKLE_CM, _PAD_CM = 7.0, 13.0, 5.0
"""Above the lowest joint, up to which a joint or an ankle is down; and how far flesh and shoes reach round it."""
_STILL_SPEED, _STILL_SECONDS, _BESIDE_CM = 8.0, 1.0, 6.0


class Unbalanced(NamedTuple):
    span: Span
    beside: float
    """Centimetres from the support to beneath the centre of mass."""


def resting(actor: Actor, contacts: Sequence[Contact], frame: int) -> Array:
    """A mask of the joints that have a contact on this frame of the take. A foot rests with its toes."""
    found = np.zeros(len(actor), bool)
    for contact in (one for one in contacts if one.start <= frame <= one.end and one.joint in actor.names):
        row = actor.names.index(contact.joint)
        found[row if contact.part == "joint" else actor.carries[row]] = True
    return found


def support(motion: Motion, frame: int, rests: Array) -> Array:
    """The corners (3, n), in their order, of the area that the body stands on, at the height of its lowest joint.

    rests: a mask of the joints that bear it however high they are, as on a step.
    """
    from scipy.spatial import ConvexHull

    pose, actor = motion.part(slice(frame, frame + 1)), motion.actor
    above = heights(pose)[:, 0]
    low = np.full(len(above), _LOW_CM)
    low[[limb.end for limb in actor.limbs if limb.kind == "leg"]] = _ANKLE_CM
    low[: len(rests)][rests] = np.inf
    floor = np.linalg.svd(actor.up[None])[2][1:]
    down = floor @ pose.skin[:, : len(above), 0][:, above < above.min() + low * actor.stature]
    angles = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    padded = (down[..., None] + _PAD_CM * actor.stature * np.array([np.cos(angles), np.sin(angles)])[:, None]).reshape(
        2, -1
    )
    return floor.T @ padded[:, ConvexHull(padded.T).vertices] + actor.up[:, None] * above.min()


def beside(corners: Array, point: Array, up: Array) -> float:
    """How far a point is outside an area, seen from above; zero within it."""
    edges, ways = np.roll(corners, -1, axis=1) - corners, point[:, None] - corners
    ways -= np.outer(up, up @ ways)
    if len(set(np.sign(up @ vectors.cross(edges, ways)))) == 1:
        return 0.0
    shares = np.clip(vectors.dot(ways, edges) / vectors.dot(edges, edges), 0, 1)
    return float(vectors.length(ways - shares * edges).min())


def unbalanced(motion: Motion, contacts: Sequence[Contact]) -> Iterator[Unbalanced]:
    """Only in a still pose: a walk leaves its support at each step."""
    actor, reach = motion.actor, max(round(_STILL_SECONDS * motion.fps / 2), 1)
    if motion.frames <= 2 * reach:
        return
    centre, lag = centre_of_mass(motion), max(reach // 4, 1)
    speeds = np.pad(vectors.length(centre[:, lag:] - centre[:, :-lag]), (0, lag), "edge") * motion.fps / lag
    for first, last in runs(widened(running_max(speeds, reach) < _STILL_SPEED * actor.stature, reach)):
        frames = np.linspace(first, last, 5)[1:-1].astype(int)
        areas = (support(motion, frame, resting(actor, contacts, motion.start + frame)) for frame in frames)
        least = min(beside(area, centre[:, frame], actor.up) for area, frame in zip(areas, frames))
        if least > _BESIDE_CM * actor.stature:
            yield Unbalanced((first, last), least)
