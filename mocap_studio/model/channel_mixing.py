"""Markers, scalar channels and analog data of several takes as one, where a take may lack a channel or have gaps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.building import unique_names
from mocap_studio.model.channels import CONFIDENCE, FILLED, MASKS, NON_JOINT_KINDS, Analog
from mocap_studio.model.skeleton import Channel


def mix_samples(rows: Sequence[Array], weights: Array) -> Array:
    """The weighted mean of rows (frames, ...), of those that are not NaN. weights: (rows, frames)."""
    table = np.array(rows, float)
    weights = np.where(np.isnan(table), 0, weights.reshape(weights.shape + (1,) * (table.ndim - 2)))
    total = weights.sum(axis=0)
    return (np.nan_to_num(table) * (weights / np.where(total > 0, total, np.nan))).sum(axis=0)


def join_samples(first: Array, second: Array, shares: Array) -> Array:
    """One after the other, overlapping by the frames for which the second has a share."""
    start, overlap = len(first) - len(shares), len(shares)
    middle = mix_samples([first[start:], second[:overlap]], np.array([1 - shares, shares]))
    return np.concatenate([first[:start], middle, second[overlap:]])


def _mix_present(rows: Sequence[Array | None], weights: Array) -> Array:
    """A channel that only some takes have goes on where those have no weight."""
    own = weights[[row is not None for row in rows]]
    return mix_samples([row for row in rows if row is not None], np.where(own.sum(axis=0) > 0, own, 1))


def mix_curves(curves: Sequence[Mapping[Channel, Array]], weights: Array) -> dict[Channel, Array]:
    """Those that pose no joint, of equally long takes."""
    mixed = {}
    for channel in dict.fromkeys(c for own in curves for c in own if c.kind in NON_JOINT_KINDS):
        if channel.kind in MASKS:
            absent = np.full(weights.shape[1], 0.0 if channel.kind == FILLED else 1.0)
            samples = mix_samples([own.get(channel, absent) for own in curves], weights)
            mixed[channel] = samples if channel.kind == CONFIDENCE else samples.round()
        else:
            mixed[channel] = _mix_present([own.get(channel) for own in curves], weights)
    return mixed


def _resample(values: Array, each: int) -> Array:
    channels, frames, own = values.shape
    if own == each:
        return values
    times = np.arange(frames * each) * own / each
    rows = [np.interp(times, np.arange(frames * own), row) for row in values.reshape(channels, -1)]
    return np.reshape(rows, (channels, frames, each))


def _by_channel(analogs: Sequence[Analog | None]) -> dict[tuple[str, str], list[Array | None]]:
    """For each name and unit, each take's samples at the highest of their rates."""
    each = max((analog.values.shape[2] for analog in analogs if analog), default=1)
    tables = [dict(zip(zip(a.names, a.units), _resample(a.values, each))) if a else {} for a in analogs]
    return {key: [own.get(key) for own in tables] for table in tables for key in table}


def _analog_of(rows: Mapping[tuple[str, str], Array]) -> Analog | None:
    if not rows:
        return None
    names, units = zip(*rows)
    return Analog(tuple(unique_names(names)), units, np.nan_to_num(np.array(list(rows.values())), copy=False))


def join_analog(analogs: Sequence[Analog | None], frames: Sequence[int], shares: Array) -> Analog | None:
    """Of two takes that have so many frames."""
    joined = {}
    for key, rows in _by_channel(analogs).items():
        each = next(row.shape[1] for row in rows if row is not None)
        first, second = (np.full((n, each), np.nan) if row is None else row for row, n in zip(rows, frames))
        joined[key] = join_samples(first, second, shares)
    return _analog_of(joined)


def mix_analog(analogs: Sequence[Analog | None], weights: Array) -> Analog | None:
    return _analog_of({key: _mix_present(rows, weights) for key, rows in _by_channel(analogs).items()})


def merge_analog(a: Analog, b: Analog) -> Analog:
    """Side by side, at the higher of the two rates. What both got from one recording is kept once."""
    if a.names == b.names and np.array_equal(a.values, b.values):
        return a
    each = max(a.values.shape[2], b.values.shape[2])
    values = np.concatenate([_resample(analog.values, each) for analog in (a, b)])
    return Analog(tuple(unique_names(a.names + b.names)), a.units + b.units, values)
