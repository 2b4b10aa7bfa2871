"""Takes the pops out of a motion: first what can be put back with its detail, then what can only be smoothed over."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from mocap_studio.algorithms.cleanup.faults import OUTSIDE, Left, Repair
from mocap_studio.algorithms.cleanup.pops import PopLimits, mend_pops
from mocap_studio.algorithms.cleanup.roughness import SPIKE_CM, Roughness, Spot
from mocap_studio.algorithms.cleanup.smoothing import smooth_in_world
from mocap_studio.algorithms.cleanup.sound_paths import hold_sound_paths
from mocap_studio.algorithms.cleanup.swivels import mend_swivels
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span

_ROUNDS, _FIRMER = 3, 0.75
_RINGING_SECONDS = 0.1
_USUAL = PopLimits()


def put_back(motion: Motion, region: Region, limits: PopLimits = _USUAL) -> Repair:
    """Swivels, pops, shifts and steps. One that hid another on its joint is followed by a second search there."""
    longest = motion.frames if limits.steps else limits.criteria(motion.fps, 0).longest
    repair = mend_swivels(motion, region, limits.degrees, longest)
    once = mend_pops(repair.motion, region, limits, region.chosen)
    hidden = motion.differs(once.motion).any(axis=1) & region.chosen
    again = mend_pops(once.motion, region, limits, hidden & _compensating(motion, repair.then(once)))
    return repair.then(once).then(Repair(again.motion, again.mended))


def spikes(roughness: Roughness, limits: PopLimits = _USUAL) -> list[Spot]:
    """What still visibly leaps, though no curve explains it. Limits that let faults stay leave these too."""
    if not limits.steps:
        return []
    laxer = max(limits.degrees / _USUAL.degrees, limits.centimetres / _USUAL.centimetres)
    return roughness.spikes(SPIKE_CM * laxer, limits.sensitivity)


def despike(motion: Motion, region: Region, limits: PopLimits = _USUAL) -> Repair:
    repair = put_back(motion, region, limits)
    mended, left = list(repair.mended), list(repair.left)
    motion = hold_sound_paths(motion, repair.motion, region)
    reach = round(_RINGING_SECONDS * motion.fps)
    for number in range(_ROUNDS):
        spots = spikes(Roughness(motion, region), limits)
        spots = [spot for spot in spots if not near(spot.fault.span, (one.fault.span for one in left), reach)]
        left += [Left(spot.fault, OUTSIDE) for spot in spots if not region.holds(spot.fault.span)]
        if not (spots := [spot for spot in spots if region.holds(spot.fault.span)]):
            break
        firmer = [spot.smoothing._replace(cutoff=spot.smoothing.cutoff * _FIRMER**number) for spot in spots]
        motion = hold_sound_paths(motion, smooth_in_world(motion, region, firmer), region)
        mended += [spot.fault for spot in spots if not near(spot.fault.span, (one.span for one in mended), 2)]
    return Repair(motion, mended, left)


def near(span: Span, others: Iterable[Span], reach: int) -> bool:
    return any(first - reach <= span[1] and span[0] <= last + reach for first, last in others)


def _compensating(motion: Motion, repair: Repair) -> Array:
    """A mask of the joints below a mended one."""
    tops = sorted({fault.joint for fault in repair.mended})
    return np.any((motion.actor.carries & ~np.eye(len(motion.actor), dtype=bool))[tops], axis=0)
