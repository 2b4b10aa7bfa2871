"""Finding the paths through a library that move as a sketch does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.synthesis import fragments
from mocap_studio.algorithms.synthesis.fragment_paths import Path, joined, paths
from mocap_studio.algorithms.synthesis.fragments import Matches
from mocap_studio.algorithms.synthesis.library import Library
from mocap_studio.algorithms.synthesis.signals import Signals, above_hips, moves
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.signals import bands
from mocap_studio.maths.spans import Span
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, Channel
from mocap_studio.progress import Progress

_MOST_JOINTS = 8
_SLOWER_WEIGHT = 0.5
"""Of the bands below the matching one, which tell a crouch from a walk of the same rhythm."""
_REMAINDER_WEIGHT = 0.1
"""Of its energy when the band is chosen: a drift is no rhythm."""
_VIGOUR_SECONDS, _VIGOUR_LIMITS = 1.0, (0.6, 1.4)
_END_COST = 0.1
_WRONG_STANCE = 0.35
"""The share of a fragment in which a match's feet may be planted otherwise than the sketch's."""


def usual_angles(sketch: Signals, unknown: Sequence[int]) -> tuple[str, ...]:
    """The hips, knees, shoulders and elbows that move, outside limbs with unknown joints; or else what moves most."""
    take = sketch.take
    barred = {*unknown, *above_hips(take)}
    moving = [joint for joint in range(len(take.skeleton)) if joint not in barred and moves(take, joint, sketch.first)]
    limbs = [limb for body in bodies(take) for limb in body.limbs]
    sound = [(limb.upper, limb.lower) for limb in limbs if barred.isdisjoint((limb.upper, limb.lower))]
    chosen = [joint for pair in sound for joint in pair if joint in moving]
    chosen = chosen or sorted(moving, key=lambda joint: -sketch.changes([joint]).var(axis=1).sum())[:_MOST_JOINTS]
    if not chosen:
        raise MocapError(f"No joint of {take.name} is left that moves, so there is nothing to match. Key some first.")
    return tuple(take.skeleton.names[joint] for joint in sorted(chosen))


@dataclass(frozen=True, eq=False)
class Angles:
    """The matching angles in bands: (bands, angles, frames)."""

    sketch: Array
    library: Array

    @classmethod
    def of(cls, names: Sequence[str], sketch: Signals, library: Library) -> Angles:
        """names: joints, patterns, or single angles such as `LeftLeg.rx`."""
        take = sketch.take
        single = [name for name in names if name not in take.skeleton.indices and name.rpartition(".")[2] in ROTATIONS]
        whole = tuple(name for name in names if name not in single)
        joints = Selection(whole).joint_indices(take) if whole else []
        channels = [Channel.parse(name) for name in single]
        centres = library.centres(joints)

        def angles(signals: Signals) -> Array:
            rows = [np.unwrap(signals.take.samples(channel)[signals.first :], period=360) for channel in channels]
            return np.vstack([*rows, signals.poses(centres)] if joints else rows)

        own = angles(sketch)
        if not (keyed := np.ptp(own, axis=1) > 1e-3).any():
            raise MocapError(f"The matching angles, {', '.join(names)}, do not move in {take.name}.")
        theirs = library.read(angles)[keyed]
        split = np.zeros((len(bands.EDGES_HZ) + 1, *theirs.shape))
        for first, last in library.spans:
            split[..., first : last + 1] = fragments.in_bands(theirs[:, first : last + 1], take.fps)
        return cls(fragments.in_bands(own[keyed], take.fps), split)

    def liveliest_band(self, span: Span) -> int:
        energies = self.sketch[..., span[0] : span[1] + 1].var(axis=2).sum(axis=1)
        energies[-1] *= _REMAINDER_WEIGHT
        return int(energies[1:].argmax()) + 1

    def rhythm(self, band: int, fps: float) -> float:
        """The sketch's mean frequency in this band, in Hz."""
        swing = self.sketch[band]
        return float(np.sqrt(np.diff(swing).var(axis=1).sum() / (swing.var(axis=1).sum() + 1e-12)) * fps / (2 * np.pi))

    def vigour(self, band: int, path: Path, fps: float) -> Array:
        """For each frame of the path, how fast the sketch swings, as a share of how fast the capture did."""
        first, last = path.runs[0].cuts[0], path.runs[-1].cuts[-1]
        ours, theirs = ((np.gradient(split[band], axis=1) ** 2).sum(axis=0) for split in (self.sketch, self.library))
        speeds = np.array([ours[first : last + 1], np.abs(joined(theirs[None], path, fps)[0])])
        ours, theirs = np.abs(fragments.local_mean(speeds, _VIGOUR_SECONDS * fps)) + 1e-9
        return np.clip(np.sqrt(ours / theirs), *_VIGOUR_LIMITS)


@dataclass(frozen=True, eq=False)
class Demands:
    """What a path must meet besides the matching angles."""

    poses: Array
    """(rows, library frames) of what is borrowed, which should not jump at a join."""
    ends: tuple[Array | None, Array | None] = (None, None)
    """The poses that it should start and end on."""
    stances: tuple[Array, Array] | None = None
    """(legs, frames) of the sketch and of the library: whether each foot is planted."""


def good_paths(
    angles: Angles, band: int, span: Span, library: Library, demands: Demands, kept: int, fps: float, progress: Progress
) -> Iterator[Path]:
    lead = fragments.leading_angle(angles.sketch[band][:, span[0] : span[1] + 1])
    cuts = fragments.cuts(lead @ angles.sketch[band], span, fps)
    their_lead = lead @ angles.library[band]
    their_cuts = [fragments.cuts(their_lead, own, fps) for own in library.spans]
    ours, theirs = (
        np.vstack([split[band], _SLOWER_WEIGHT * split[band + 1 :].sum(axis=0)])
        for split in (angles.sketch, angles.library)
    )
    spread = max(float(np.sqrt(demands.poses[:, library.usable].var(axis=1).sum())), 1.0)
    options = []
    for number, found in enumerate(fragments.matches(ours, cuts, theirs, their_cuts)):
        progress(number / len(cuts))
        if not len(found.costs):
            raise MocapError("The source is too short to match. Give a longer one, or match a higher band.")
        if demands.stances:
            found = _in_step(found, cuts[number : number + 2], *demands.stances)
        for place, pose, frames in zip((0, len(cuts) - 2), demands.ends, (found.starts, found.ends)):
            if number == place and pose is not None:
                gaps = ((demands.poses[:, frames] - pose[:, None]) ** 2).sum(axis=0) / spread**2
                found = replace(found, costs=found.costs + _END_COST * (gaps - gaps.min()))
        options.append(found.best(kept))
    return paths(options, cuts, demands.poses / spread, fps)


def _in_step(found: Matches, ends: Array, ours: Array, theirs: Array) -> Matches:
    """The good ones whose feet are planted when the sketch's are; all of them, if there is no such match."""
    good = found.best(len(found.costs))
    own = fragments.sampled(ours, ends[:1], ends[1:])
    fit = np.abs(fragments.sampled(theirs, good.starts, good.ends) - own).mean(axis=(0, 2)) <= _WRONG_STANCE
    return good.only(fit) if fit.any() else found
