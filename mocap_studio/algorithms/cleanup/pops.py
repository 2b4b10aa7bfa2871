"""Pops and steps. Each joint's curves suggest them, and the world decides.

Going down the hierarchy, a joint either rides on its mended parent, takes its own mend, or keeps its captured rotation
in the world, whichever leaves the least jerk there. So a joint that only made up for its parent is put right with it,
and is never mended alone.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, degrees, radians
from typing import TypeVar

import numpy as np

from mocap_studio.algorithms.cleanup.faults import OUTSIDE, Fault, Left, Repair
from mocap_studio.algorithms.cleanup.pop_search import faults
from mocap_studio.algorithms.cleanup.pop_search.geometry import POSITIONS, ROTATIONS, Geometry
from mocap_studio.algorithms.cleanup.pop_search.search import USUAL_SECONDS, Criteria
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.signals.windows import Windows
from mocap_studio.maths.spans import Span

Item = TypeVar("Item")
_THRESHOLD = 7.0
_CHUNK_SAMPLES = 120_000
_LONGEST_FRAMES = 60
"""The search grows with the cube of a pop's length. Longer faults are still found by their two jumps."""
_OWN_SHARE, _HOLD_SHARE, _HOLD_LEAD = 0.25, 0.1, 0.9


@dataclass(frozen=True)
class PopLimits:
    sensitivity: float = 1.0
    degrees: float = 2.0
    centimetres: float = 0.5
    seconds: float = 0.05
    steps: bool = True

    def criteria(self, fps: float, least: float) -> Criteria:
        longest = min(max(1, ceil(self.seconds * fps - 0.05)), _LONGEST_FRAMES)
        return Criteria(fps, least, longest, _THRESHOLD / self.sensitivity, self.steps)


def batches(tracks: Sequence[Item], frames: int) -> list[Sequence[Item]]:
    """A few tracks of this length at a time."""
    size = max(1, _CHUNK_SAMPLES // frames)
    return [tracks[first : first + size] for first in range(0, len(tracks), size)]


def searched_frames(span: Span, fps: float, frames: int) -> slice:
    margin = ceil((faults.RETURN_SECONDS + USUAL_SECONDS) * fps)
    return slice(max(span[0] - margin, 0), min(span[1] + margin + 1, frames))


def mend_pops(motion: Motion, region: Region, limits: PopLimits, joints: Array) -> Repair:
    """Of the joints in this mask."""
    moved = _moved(motion, region, limits, joints)
    criteria = limits.criteria(motion.fps, radians(limits.degrees))
    turning = np.flatnonzero(joints & region.turns).tolist()
    found = dict(_found(motion.rotations, turning, ROTATIONS, criteria, region))
    return moved.then(_turned(moved.motion, region, found))


def _found(
    values: Array, joints: list[int], geometry: Geometry, criteria: Criteria, region: Region
) -> Iterator[tuple[int, list[faults.Fault]]]:
    frames = searched_frames(region.span, criteria.fps, values.shape[2])
    span = region.span[0] - frames.start, region.span[1] - frames.start
    for batch in batches(joints, frames.stop - frames.start):
        for joint, own in zip(batch, faults.find(values[..., frames][:, batch], geometry, criteria, span)):
            shifted = (fault.shifted(frames.start) for fault in own)
            if near := [fault for fault in shifted if region.touches((fault.first, fault.last))]:
                yield joint, near


def _described(joint: int, fault: faults.Fault, turns: bool) -> Fault:
    span, size = (fault.first, fault.last), degrees(fault.size) if turns else fault.size
    return Fault(fault.kind, joint, span, _changed(fault), size, "°" if turns else "cm")


def _changed(fault: faults.Fault) -> Span:
    return fault.start, fault.frames.stop - 1


def _moved(motion: Motion, region: Region, limits: PopLimits, joints: Array) -> Repair:
    moving = np.flatnonzero(joints & region.moves.any(axis=0)).tolist()
    if not moving:
        return Repair(motion)
    translations, mended, left = motion.translations.copy(), [], []
    criteria = limits.criteria(motion.fps, limits.centimetres)
    for joint, own in _found(motion.translations * region.moves[..., None], moving, POSITIONS, criteria, region):
        within = [fault for fault in own if region.holds(_changed(fault))]
        translations[:, joint] = faults.mend(translations[:, joint], within, POSITIONS)
        mended += [_described(joint, fault, False) for fault in within]
        left += [Left(_described(joint, fault, False), OUTSIDE) for fault in own if fault not in within]
    return Repair(motion.posed(translations=translations), mended, left)


def _turned(motion: Motion, region: Region, found: dict[int, list[faults.Fault]]) -> Repair:
    if not found:
        return Repair(motion)
    rotations, world = motion.rotations.copy(), motion.orientations.copy()
    turned, mended, left = np.zeros(world.shape[1:], bool), [], []
    for joint, parent in enumerate(motion.actor.parents):
        own = [fault for fault in found.get(joint, ()) if region.holds(_changed(fault))]
        left += [Left(_described(joint, f, True), OUTSIDE) for f in found.get(joint, ()) if f not in own]
        carried, faulty = turned[parent] & (parent >= 0), np.zeros(motion.frames, bool)
        for fault in own:
            faulty[fault.frames] = True
        if not (windows := Windows(carried | faulty, 3)):
            continue
        frames = windows.frames
        above = world[:, parent, frames] if parent >= 0 else motion.above(joint, frames)
        captured = rotations[:, joint, frames]
        if region.turns[joint]:
            held = quaternions.between(above, motion.orientations[:, joint, frames])
            redrawn = faults.mend(rotations[:, joint], own, ROTATIONS)[:, frames]
            held, redrawn = (
                np.where(mask[frames], region.confined(motion, joint, turns, frames), captured)
                for mask, turns in ((carried, held), (faulty, redrawn))
            )
            holds, redraws = _choice(windows, motion.above(joint, frames), above, captured, held, redrawn)
            chosen = np.where(holds[windows.index], held, np.where(redraws[windows.index], redrawn, captured))
            rotations[:, joint, frames] = chosen
            mended += [_described(joint, fault, True) for fault in own if redraws[windows.holding(fault.start)]]
        world[:, joint, frames] = quaternions.multiply(above, rotations[:, joint, frames])
        turned[joint, frames] = quaternions.angle(world[:, joint, frames], motion.orientations[:, joint, frames]) > 1e-9
    return Repair(motion.posed(rotations), mended, left)


def _choice(
    windows: Windows, was_above: Array, above: Array, captured: Array, held: Array, redrawn: Array
) -> tuple[Array, Array]:
    """For each window, whether to hold the joint in the world, and whether to take its own mend."""

    def jerk(outer: Array | None, inner: Array) -> Array:
        return windows.jerk(quaternions.continuous(inner if outer is None else quaternions.multiply(outer, inner)))

    ridden = jerk(above, captured)
    by_holding, by_redrawing = ridden - jerk(above, held), ridden - jerk(above, redrawn)
    of_parent = jerk(quaternions.inverse(was_above), above)
    holds = (by_holding > np.maximum(_HOLD_SHARE * of_parent, _HOLD_LEAD * by_redrawing)) & (of_parent > 1e-16)
    in_curves = jerk(None, captured) - jerk(None, redrawn)
    return holds, ~holds & (by_redrawing > _OWN_SHARE * in_curves) & (in_curves > 1e-12)


def faults_in(
    values: Array, geometry: Geometry, criteria: Criteria, shift: int, span: Span
) -> Iterator[tuple[int, faults.Fault]]:
    """Those that touch a span, each with its row in tracks (components, tracks, frames) that start on frame `shift`."""
    start, end = max(span[0] - shift, 0), min(span[1] - shift, values.shape[2] - 1)
    for row, found in enumerate(faults.find(values, geometry, criteria, (start, end)) if start <= end else ()):
        for fault in (f for f in found if f.first <= end and f.last >= start):
            yield row, fault.shifted(shift)


def jumps_of(fault: faults.Fault, frames: int) -> tuple[int, ...]:
    """The frames that a fault jumps to, unless it is a pop with good frames on both sides."""
    if fault.kind == "step":
        return (fault.last,)
    edges = tuple(frame for frame in (fault.first, fault.last + 1) if 0 < frame < frames)
    return () if fault.kind == "pop" and len(edges) == 2 else edges
