"""Where a limb is inside the trunk, the head, another limb, another actor or the set."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.volume.capsules import TRUNK, Capsule, nearest
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span, around, closed, runs

FLESH_CM = 1.0
"""What flesh gives, and so what counts as touching."""
FITTED_CM, GUESSED_CM = 4.0, 7.0
"""The depth from which it is a fault: in capsules that fit a skin, and in an adult's, which may be too wide."""
_LOOKS_PER_SECOND, _SAME_FAULT_SECONDS = 30.0, 0.3
_MOVERS = ("forearm", "hand", "shin", "foot")
SHARES = np.linspace(0, 1, 3)
"""Along a capsule: the points that are held against the set."""
Distances = Callable[[Array], tuple[Array, Array]]
"""From points (3, n) in the world to how far they are outside the set, and its normals there."""


@dataclass(frozen=True, eq=False)
class Pair:
    limb: Limb
    mover: Capsule
    obstacle: Capsule | None
    """None for the set."""
    owner: Motion | None = None
    """Another actor's motion on the same frames, if the obstacle is theirs."""
    allowed: float = 0.0
    """By how much they overlap in the rest pose."""

    @property
    def against(self) -> str:
        if self.obstacle is None:
            return "the set"
        part = "trunk" if self.obstacle.segment in TRUNK else self.obstacle.segment.replace("-", " ")
        return f"the {part}" + (f" of {self.owner.actor.names[0]}" if self.owner else "")


@dataclass(frozen=True, eq=False)
class Collider:
    """All that an actor's limbs can run into."""

    pairs: tuple[Pair, ...]
    size: float
    """Its girth over an adult's. Limits grow with it."""
    least: float
    """Centimetres from which an overlap is a fault."""
    scenery: Distances | None = None


class Penetration(NamedTuple):
    pair: Pair
    """The deepest."""
    span: Span
    depth: float


def collider_of(
    motion: Motion,
    capsules: Sequence[Capsule],
    rest: Motion | None = None,
    others: Sequence[tuple[Motion, Sequence[Capsule]]] = (),
    scenery: Distances | None = None,
) -> Collider:
    """rest: the pose in which the capsules were fitted to a skin, if they were."""
    actor, pairs = motion.actor, []
    for mover in (one for one in capsules if one.part in _MOVERS):
        limb = actor.limb_of(mover.joint)
        assert limb
        for obstacle in (one for one in capsules if _can_meet(limb, mover, actor.limb_of(one.joint), one)):
            pair = Pair(limb, mover, obstacle)
            pairs.append(
                pair if rest is None else Pair(limb, mover, obstacle, None, max(overlaps(rest, [pair]).max(), 0))
            )
        for owner, theirs in others:
            # Of two limbs, the first actor's gives way. Hands that are joined overlap.
            met = (one for one in theirs if one.part not in _MOVERS or actor.joints[0] < owner.actor.joints[0])
            pairs += [Pair(limb, mover, one, owner) for one in met if (one.part, mover.part) != ("hand", "hand")]
        pairs += [Pair(limb, mover, None)] * (scenery is not None)
    girths = [one.radii.mean() / 3.25 for one in capsules if one.part == "forearm"]
    size = actor.stature if rest is None or not girths else float(np.sqrt(np.mean(girths) * actor.stature))
    return Collider(tuple(pairs), size, (GUESSED_CM if rest is None else FITTED_CM) * size, scenery)


def _can_meet(limb: Limb, mover: Capsule, other: Limb | None, obstacle: Capsule) -> bool:
    """Each pair once. A leg meets only the other leg: the thigh is in the way of all else."""
    if other is limb or obstacle.part == "neck" or (obstacle.part, mover.part) == ("hand", "hand"):
        return False
    if other is None or other.kind != limb.kind:
        return limb.kind == "arm" and obstacle.part not in ("shin", "foot")
    return obstacle.part not in _MOVERS or mover.joint < obstacle.joint


def overlaps(
    motion: Motion, pairs: Sequence[Pair], frames: Array | slice = slice(None), scenery: Distances | None = None
) -> Array:
    """(pairs, frames) in centimetres, beyond what is allowed; negative where they are apart."""
    owners = {one: pair.owner or motion for pair in pairs if (one := pair.obstacle)} | {p.mover: motion for p in pairs}
    ends = {capsule: capsule.posed(owner, frames).astype(np.float32) for capsule, owner in owners.items()}
    depths = np.empty((len(pairs), ends[pairs[0].mover].shape[2]), np.float32)
    if rows := [row for row, pair in enumerate(pairs) if pair.obstacle]:
        sides = [[pairs[row].mover for row in rows], [one for row in rows if (one := pairs[row].obstacle)]]
        found = nearest(*(np.stack([ends[one] for one in side], axis=2) for side in sides))
        (a, b), (c, d) = (np.array([one.radii for one in side], np.float32).T[..., None] for side in sides)
        depths[rows] = a + (b - a) * found.first + c + (d - c) * found.second - vectors.length(found.way)
    for row, pair in enumerate(pairs):
        if pair.obstacle is None and scenery:
            points = ends[pair.mover][:, :1] + np.diff(ends[pair.mover], axis=1) * SHARES[:, None]
            outside = scenery(points.reshape(3, -1))[0].reshape(len(SHARES), -1)
            depths[row] = (pair.mover.radius(SHARES)[:, None] - outside).max(axis=0)
    return depths - np.array([[pair.allowed] for pair in pairs], np.float32)


def looked_at(motion: Motion) -> Array:
    """Frames enough to see any limb go through another."""
    return np.arange(0, motion.frames, max(int(motion.fps / _LOOKS_PER_SECOND), 1))


def penetrations(motion: Motion, collider: Collider, least: float | None = None) -> Iterator[Penetration]:
    """One for each limb and each time. least: centimetres, in place of the collider's."""
    if not collider.pairs:
        return
    frames, least = looked_at(motion), collider.least if least is None else least
    depths = overlaps(motion, collider.pairs, frames, collider.scenery)
    for limb in motion.actor.limbs:
        own = np.where([[pair.limb is limb] for pair in collider.pairs], depths, -np.inf)
        for span in runs(
            closed(own.max(axis=0) > least, _SAME_FAULT_SECONDS * len(frames) * motion.fps / motion.frames)
        ):
            deepest = own[:, around(span)].max(axis=1)
            yield Penetration(
                collider.pairs[deepest.argmax()], (int(frames[span[0]]), int(frames[span[1]])), float(deepest.max())
            )
