"""Where a hand that touches the body in the source belongs on a character's skin, and how far it is from there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.retarget.hand_contact_solver import Touch
from mocap_studio.algorithms.volume.adult import adult_capsules
from mocap_studio.algorithms.volume.capsules import TRUNK, Capsule, nearest
from mocap_studio.algorithms.volume.segments import owners
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.signals import corrections
from mocap_studio.maths.spans import ease

_EASE_SECONDS, _GAPS_PER_SECOND = 0.3, 4.0
_COLUMNS = 8
"""Across a hand: the strips in which its skin is held against the other."""


@dataclass(frozen=True, eq=False)
class Landing:
    touch: Touch
    hand: Capsule
    part: Capsule
    share: float
    """Along the part."""
    ways: Array
    """(3, frames): from the part's axis to the hand, as in the source."""
    frames: Array
    """Those on which its gap is measured."""

    def weights(self, fps: float) -> Array:
        """(frames): 1 while they touch."""
        frames = np.arange(self.ways.shape[1])
        touching = (frames >= self.touch.start) & (frames <= self.touch.end)
        return ease(1 - corrections.distance_to(touching) / (_EASE_SECONDS * fps)) ** 3

    def places(self, motion: Motion) -> Array:
        """(3, frames): of the middle of the hand."""
        ends, share = self.part.posed(motion), np.array(self.share)
        return (
            ends[:, 0]
            + share * (ends[:, 1] - ends[:, 0])
            + self.ways * (self.part.radius(share) + self.hand.radii.mean())
        )


def landings(
    source: Motion, to_ours: Array, motion: Motion, capsules: Sequence[Capsule], touches: Sequence[Touch]
) -> Iterator[Landing]:
    """For the touches of the body itself. to_ours (3, 3): from the source's axes."""
    ours, theirs = ({one.segment: one for one in each} for each in (capsules, adult_capsules(source)))
    for touch in touches:
        limb = motion.actor.limb_of(motion.actor.names.index(touch.joint))
        assert limb
        hand, other = f"{limb.side}-hand", "left" if limb.side == "right" else "right"
        named = {"the other hand": [f"{other}-hand"], "the head": ["head"], "the hips": list(TRUNK[:2])}
        named |= {f"the {side} {part}": [f"{side}-thigh"] for side in (limb.side, other) for part in ("thigh", "knee")}
        if not (parts := [part for part in named.get(touch.what, ()) if part in ours and part in theirs]):
            continue
        during, palm = slice(touch.start, touch.end + 1), theirs[hand].posed(source).mean(axis=1, keepdims=True)
        found = {part: nearest(palm.repeat(2, axis=1), theirs[part].posed(source)) for part in parts}
        part = min(parts, key=lambda one: vectors.length(found[one].way[:, during]).mean())
        share, ways = float(np.median(found[part].second[during])), to_ours @ vectors.unit(found[part].way)
        looks = 1 + int((touch.end - touch.start) / motion.fps * _GAPS_PER_SECOND)
        frames = np.unique(np.linspace(touch.start, touch.end, looks + 2)[1:-1].round().astype(int))
        yield Landing(touch, ours[hand], ours[part], share, ways, frames)


def skin_gaps(motion: Motion, samples: Flesh, landing: Landing) -> Array:
    """On the landing's frames: how far the hand's skin can come nearer before it meets the other; negative inside."""
    owner, frames = owners(motion.actor)[samples.joints[:, 0]], landing.frames
    whose = [owners(motion.actor)[one.joint] for one in (landing.hand, landing.part)]
    hand, part = (samples.posed(motion, frames, np.flatnonzero(owner == joint)) for joint in whose)
    found = nearest(landing.hand.posed(motion, frames), landing.part.posed(motion, frames))
    gaps = vectors.length(found.way) - landing.hand.radius(found.first) - landing.part.radius(found.second)
    for look, way in enumerate(found.way.T if hand.size and part.size else ()):
        axes = np.linalg.svd(way[None])[2]
        axes[0] *= np.sign(axes[0] @ way) or 1
        gap = _gap_along(axes @ hand[..., look], axes @ part[..., look])
        gaps[look] = gap if np.isfinite(gap) else gaps[look]
    return gaps


def _gap_along(upper: Array, lower: Array) -> float:
    """Of points (3, n), along the first axis: the least from the top of the lower to the bottom of the upper."""
    corner, side = upper[1:].min(axis=1, keepdims=True), np.ptp(upper[1:], axis=1, keepdims=True) / _COLUMNS + 1e-6
    tops = np.full((2, _COLUMNS, _COLUMNS), -np.inf)
    for top, points, sign in zip(tops, (upper, lower), (-1, 1)):
        cells = np.floor((points[1:] - corner) / side).astype(int)
        inside = ((cells >= 0) & (cells < _COLUMNS)).all(axis=0)
        np.maximum.at(top, tuple(cells[:, inside]), sign * points[0, inside])
    return float(-tops.sum(axis=0).max())
