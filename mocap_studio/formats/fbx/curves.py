"""An FBX animation curve: its keys' flags and tangents, its values on frames, and its nodes."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from mocap_studio.formats.base import LARGEST_VALUE
from mocap_studio.formats.fbx.extrapolation import CONSTANT, Extrapolation, extrapolations_of
from mocap_studio.formats.fbx.nodes import Node, Packed, leaf
from mocap_studio.maths import Array
from mocap_studio.maths.interpolation import bezier
from mocap_studio.maths.keys.hermite import Keys, Tangent, shaped

STEPPED, LINEAR, CUBIC = 0x2, 0x4, 0x8
AUTO, TCB, USER, BROKEN = 0x100, 0x200, 0x400, 0x800
HOLDS_NEXT = 0x100
CLAMPED, TIME_INDEPENDENT, NO_OVERSHOOT = 0x1000, 0x2000, 0x4000
WEIGHTED_LEAVING, WEIGHTED_ARRIVING = 0x1000000, 0x2000000
_THIRDS = 0x0D050D05
"""Two weights of a third, packed into a float's bits."""
_ON_FRAME = 1e-3
_BISECTIONS = 40
_STEEP_BIAS, _STEEPENING = 5, 40
"""Beyond a bias of 500%, MotionBuilder adds this many units a second, times the square of the excess."""


@dataclass
class Grid:
    """The frames of a take, in a file's ticks."""

    start: int
    ticks_per_frame: float
    frames: int
    fps: float
    _last: tuple[Array, Array] | None = None

    def frames_of(self, ticks: Array) -> Array:
        """Baked curves share one array of ticks, so the last answer is kept."""
        if not self._last or self._last[0] is not ticks:
            times = (ticks - float(self.start)) / self.ticks_per_frame
            whole = np.round(times)
            self._last = ticks, np.where(np.abs(times - whole) < _ON_FRAME, whole, times)
        return self._last[1]


@dataclass(frozen=True, eq=False)
class Curve:
    """Flags, slopes and weights come in runs, and describe the span that leaves a key."""

    default: float
    ticks: Array = field(default_factory=lambda: np.zeros(0))
    values: Array = field(default_factory=lambda: np.zeros(0))
    runs: Array = field(default_factory=lambda: np.zeros(0, int))
    flags: Array = field(default_factory=lambda: np.zeros(0, int))
    slopes: Array = field(default_factory=lambda: np.zeros((3, 0)))
    """(3, runs): leaving a key and arriving at the next, per second; or else tension, continuity and bias.

    For automatic tangents the two are a bias in percent. A velocity is already worked into that and the weights.
    """
    weights: Array = field(default_factory=lambda: np.zeros((2, 0)))
    extrapolations: tuple[Extrapolation, Extrapolation] = (Extrapolation(), Extrapolation())

    @cached_property
    def moves(self) -> bool:
        """Tangents alone can move a curve whose keys are level."""
        if len(self.values) < 2:
            return False
        least = np.select([self.flags & TCB > 0, self.flags & USER > 0], [np.inf, 1e-3], 100 * _STEEP_BIAS)
        return bool(np.ptp(self.values) > 1e-5 or (np.abs(self.slopes[:2]) > least).any())

    def checked(self, node: Node) -> Curve:
        counts = len(self.ticks), len(self.values), self.runs.sum()
        if len(set(counts)) > 1 or (self.runs < 0).any() or not len(self.runs) == len(self.flags) == len(self.slopes.T):
            raise node.damaged("has unequal numbers of times, values and tangents")
        if not all((np.abs(part) < LARGEST_VALUE).all() for part in (self.values, self.slopes[:2], self.weights)):
            raise node.damaged("has a key whose value or tangent is not a usable number")
        if not (self.ticks[1:] >= self.ticks[:-1]).all() or not (np.abs(self.ticks[[0, -1]]) < 1e19).all():
            raise node.damaged("has keys that are out of order")
        return self

    def on(self, grid: Grid) -> Keys | Array:
        """Keys where they are fewer than the frames and give exactly this curve; else a sample for each frame."""
        if not len(self.ticks):
            return np.broadcast_to(float(self.default), grid.frames)
        times, frames = grid.frames_of(self.ticks), np.arange(grid.frames)
        first = times.searchsorted(0)
        if np.array_equal(times[first : first + grid.frames], frames):
            return self.values[first : first + grid.frames].astype(float)
        kept = np.diff(times, append=np.inf) > _ON_FRAME / 10
        flags, slopes, weights = (
            np.repeat(a, self.runs, -1)[..., kept] for a in (self.flags, self.slopes, self.weights)
        )
        if np.ptp(self.values) == 0 and not (flags & CUBIC).any():
            return np.full(grid.frames, float(self.values[0]))
        keys = _keys(times[kept], self.values[kept].astype(float), flags, slopes, weights, grid.fps)
        weighted = (np.abs(weights - 1 / 3) > 1e-4).any(axis=0) & (flags & CUBIC > 0)
        early = flags & (STEPPED | HOLDS_NEXT) == STEPPED | HOLDS_NEXT
        evaluate = partial(_evaluated, keys, weights, weighted, early)
        sides = zip((-1, 1), self.extrapolations, (frames < times[0], frames > times[-1]))
        going_on = [(side, how, out) for side, how, out in sides if how.kind != CONSTANT and out.any()]
        if (weighted | early)[:-1].any() or (going_on and len(keys) > 1 and self.moves):
            samples = evaluate(frames)
            for side, how, out in going_on:
                samples[out] = how.beyond(keys, side, frames[out], evaluate)
            return samples
        inside = keys if times[0] >= 0 and times[-1] <= frames[-1] else keys.remapped(frames.astype(float))
        return inside if inside and len(inside) < grid.frames else keys.sampled(grid.frames)


def _keys(times: Array, values: Array, flags: Array, given: Array, weights: Array, fps: float) -> Keys:
    if len(times) == 1:
        return Keys.constant(values[0])
    chords = np.diff(values) / np.diff(times)
    cubic, stepped = flags & CUBIC > 0, flags & STEPPED > 0
    arriving, leaving = np.r_[0, given[1, :-1]] / fps, given[0] / fps
    automatic, tcb = cubic & (flags & (USER | TCB) == 0), cubic & (flags & TCB > 0)
    biases = np.array([-np.r_[0, given[1, :-1]], given[0]]) / 100
    ruled = [_automatic_slopes(times, values, flags, weights, bias, fps) for bias in biases]
    arriving, leaving = np.where(automatic, ruled, [arriving, leaving])
    if tcb.any():
        arriving, leaving = np.where(tcb, _tcb_slopes(times, values, given), [arriving, leaving])
    straight = np.where(stepped[:-1], 0, chords)
    leaving[:-1], arriving[1:] = np.where(cubic[:-1], [leaving[:-1], arriving[1:]], straight)
    modes = np.select([stepped, ~cubic, automatic], [Tangent.STEPPED, Tangent.LINEAR, Tangent.AUTO], Tangent.SMOOTH)
    return shaped(times, values, arriving, leaving, modes)


def _automatic_slopes(times: Array, values: Array, flags: Array, weights: Array, bias: Array, fps: float) -> Array:
    """bias: 1 leans the tangent wholly to the next key, and -1 to the one before."""
    gaps, chords = np.diff(times), np.diff(values) / np.diff(times)
    before, after = np.r_[chords[0], chords], np.r_[chords, chords[-1]]
    share = np.r_[0, gaps] / (np.r_[0, gaps] + np.r_[gaps, 0])
    across = before * share + after * (1 - share)
    middle = (before + after) / 2
    lean = np.where(bias > 0, after, before) - middle
    steepening = _STEEPENING / fps * np.maximum(np.abs(bias) - _STEEP_BIAS, 0) ** 2
    biased = middle + np.abs(bias) * lean + steepening * np.sign(np.where(np.abs(lean) * fps > 1e-3, lean, bias))
    slopes = np.where(flags & TIME_INDEPENDENT, across, biased)
    reach = np.maximum([np.r_[1, weights[1, :-1]], weights[0]], 1e-9)
    limit = (np.abs([before, after]) / reach).min(axis=0) * (before * after > 0) * (slopes * after > 0)
    limit[[0, -1]] = 0
    slopes = np.where(flags & NO_OVERSHOOT, np.clip(slopes, -limit, limit), slopes)
    return np.where((flags & CLAMPED > 0) & (before * after == 0), 0, slopes)


def _tcb_slopes(times: Array, values: Array, given: Array) -> Array:
    """Kochanek and Bartels: arriving and leaving."""
    tension, continuity, bias = np.nan_to_num(given).clip(-100, 100)
    chords, neighbours = np.diff(values) / np.diff(times), np.r_[1, np.full(len(times) - 2, 2), 1]
    before, after = np.r_[0, chords] * (1 + bias), np.r_[chords, 0] * (1 - bias)
    sides = [before * (1 - side * continuity) + after * (1 + side * continuity) for side in (1, -1)]
    return np.array(sides) * (1 - tension) / neighbours


def _evaluated(keys: Keys, weights: Array, weighted: Array, early: Array, times: Array) -> Array:
    """With the spans that Hermite keys cannot give: Béziers whose handles have lengths, and early steps."""
    samples = keys.at(times)
    inside = np.flatnonzero((times > keys.times[0]) & (times < keys.times[-1]) & ~np.isin(times, keys.times))
    spans = keys.times.searchsorted(times[inside]) - 1
    samples[inside[early[spans]]] = keys.values[spans[early[spans]] + 1]
    inside, spans = inside[weighted[spans]], spans[weighted[spans]]
    length, (out, into) = np.diff(keys.times)[spans], weights[:, spans]
    wanted, share = (times[inside] - keys.times[spans]) / length, np.full(len(spans), 0.5)
    for step in range(2, _BISECTIONS):
        share += np.sign(wanted - bezier(0.0, out, 1 - into, 1.0, share)) * 0.5**step
    start, end = keys.values[spans], keys.values[spans + 1]
    first, second = start + keys.leaving[spans] * out * length, end - keys.arriving[spans + 1] * into * length
    samples[inside] = bezier(start, first, second, end, share)
    return samples


def curve_of(node: Node, ticks: Array, spelt_as_bits: bool) -> Curve:
    """From an AnimationCurve and its KeyTime. spelt_as_bits: ASCII files give each tangent float as an integer."""
    default = node.child("Default").number()
    if not len(ticks):
        return Curve(default)
    data = node.child("KeyAttrDataFloat").array()
    data = data.astype("<i4").view("<f4") if spelt_as_bits and data.dtype.kind == "i" else data.astype("<f4")
    runs, flags = (node.child(name).array().astype(np.int64) for name in ("KeyAttrRefCount", "KeyAttrFlags"))
    if len(data) != 4 * len(flags):
        raise node.damaged("has unequal numbers of flags and tangents")
    packed = data.view("<u2").reshape(-1, 8)[:, 4:6].T / 10_000
    weights = np.where([flags & WEIGHTED_LEAVING, flags & WEIGHTED_ARRIVING], packed, 1 / 3)
    slopes = np.where(flags & CUBIC, data.reshape(-1, 4).T[:3].astype(float), 0)
    values = node.child("KeyValueFloat").array()
    return Curve(default, ticks, values, runs, flags, slopes, weights, extrapolations_of(node)).checked(node)


def sample_nodes(ticks: Packed, values: Array, flag: int = LINEAR | AUTO) -> list[Node]:
    """The children of an AnimationCurve whose keys are all alike."""
    return _nodes(ticks, values, np.array([len(values)]), np.array([flag]), np.zeros((2, 1)))


def key_nodes(ticks: Packed, keys: Keys, fps: float) -> list[Node]:
    """The same for keys, whose slopes are all spelt out so that no program works out its own."""
    slopes = np.array([keys.leaving, np.r_[keys.arriving[1:], 0]])
    chords = np.r_[np.diff(keys.values) / np.diff(keys.times), 0]
    straight = (keys.modes == Tangent.LINEAR) & np.isclose(slopes, chords, rtol=1e-9, atol=1e-12).all(axis=0)
    cubic = np.where(keys.arriving == keys.leaving, CUBIC | USER, CUBIC | USER | BROKEN)
    flags = np.select([keys.modes == Tangent.STEPPED, straight], [STEPPED, LINEAR | AUTO], cubic)
    return _nodes(ticks, keys.values, np.ones(len(keys)), flags, slopes * fps)


def _nodes(ticks: Packed, values: Array, runs: Array, flags: Array, slopes: Array) -> list[Node]:
    data = np.zeros((len(flags), 4), "<f4")
    data[:, :2], data.view("<u4")[:, 2] = slopes.T, _THIRDS
    return [
        leaf("Default", "D", float(values[0])),
        leaf("KeyVer", "I", 4008),
        leaf("KeyTime", "l", ticks),
        leaf("KeyValueFloat", "f", Packed.of("f", values)),
        leaf("KeyAttrFlags", "i", Packed.of("i", flags)),
        leaf("KeyAttrDataFloat", "f", Packed.of("f", data)),
        leaf("KeyAttrRefCount", "i", Packed.of("i", runs)),
    ]
