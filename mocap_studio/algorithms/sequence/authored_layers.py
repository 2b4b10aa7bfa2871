"""The layers of a sequence on its new render, from their keys as authored. Keys that are away wait for their frames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from weakref import WeakKeyDictionary

import numpy as np

from mocap_studio.algorithms.sequence.layer_carrying import Carry, headings_of
from mocap_studio.algorithms.sequence.moments import FAMILY, moments, of_present_clips
from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.layer_evaluation import FIT_TOLERANCE
from mocap_studio.model.layers import WEIGHT, Layer
from mocap_studio.model.offset_transfer import OFFSET_TOLERANCE, or_fitted
from mocap_studio.model.offsets import OFFSETS
from mocap_studio.model.sequence import AuthoredKeys
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take, sequence_of
from mocap_studio.wording import listed

_SHAPE_SHARE = 0.02
"""Of an offset's size. Its few keys matter more than its exact shape, where a transition retimes it."""
_NONE = 1e-9

_Curves = Mapping[Channel, Keys]
_found: WeakKeyDictionary[Take, list[AuthoredKeys]] = WeakKeyDictionary()
"""A drag renders from the same take over and over."""


def with_carried_layers(old: Take, new: Take, now: Array) -> tuple[Take, list[str]]:
    """The new render, whose moments these are, with the old one's layers; and warnings of keys that have just left."""
    if old not in _found:
        _found[old] = list(_authored(old))
    sequence, carries, rig = sequence_of(new), _Carries(new, now), _rig(new)
    layers, kept, left = list[Layer](), list[AuthoredKeys](), list[AuthoredKeys]()
    for layer in old.layers:
        own, curves = [one for one in _found[old] if one.layer == layer.name], dict[Channel, Keys]()
        for channel in dict.fromkeys(one.channel for one in own):
            versions, carried = list[AuthoredKeys](), dict[Channel, Keys]()
            for one in (one for one in own if one.channel == channel):
                then, fits = of_present_clips(one.moments, sequence), one.rig == rig or channel == WEIGHT
                carry = carries.of(then if fits else np.zeros_like(then))
                if carry.covered.any():
                    carried = _on_top(carried, one, carry, new)
                lost = np.zeros(0, int) if channel == WEIGHT else carry.lost_peaks(list(one.curves.values()))
                left += [one] if one.moments[FAMILY, lost].any() and not one.away else []
                versions.append(replace(one, moments=then, away=bool(then[FAMILY, lost].any())))
            if channel == WEIGHT:
                carried = carried or {WEIGHT: layer.weight}
            elif layer.mode != "override" and all(np.abs(keys.values).max() <= _NONE for keys in carried.values()):
                carried = {}
            curves |= carried
            kept += [replace(one, shown=_digest(carried)) for one in versions if one.moments[FAMILY].any()]
        weight, chains = curves.pop(WEIGHT), {one.chain.end: one.chain for one in own if one.chain and one.rig == rig}
        layers.append(replace(layer, curves=curves, weight=weight, chains=tuple(chains.values())))
    why = "their frames have left the sequence" if rig == _rig(old) else "the sequence has another skeleton"
    warnings = [f"{keys} no longer apply: {why}." for keys in named_keys(left)]
    return replace(new, layers=tuple(layers), sequence=replace(sequence, authored=tuple(kept))), warnings


def named_keys(authored: Sequence[AuthoredKeys]) -> Iterator[str]:
    for layer in dict.fromkeys(one.layer for one in authored):
        joints = dict.fromkeys(one.channel.target for one in authored if one.layer == layer)
        yield f"Keys of {listed(joints)} on {layer}"


class _Carries:
    """To one render. Most curves were authored on the same moments, and share theirs."""

    def __init__(self, render: Take, now: Array) -> None:
        self._render, self._now, self._made = render, now, list[tuple[Array, Carry]]()

    def of(self, then: Array) -> Carry:
        for table, carry in self._made:
            if table is then or np.array_equal(table, then):
                return carry
        self._made.append((then, Carry(then, self._now, self._render)))
        return self._made[-1][1]


def _authored(take: Take) -> Iterator[AuthoredKeys]:
    """Those that its sequence keeps, brought up to date with the edits of its layers since it was rendered."""
    sequence = sequence_of(take)
    now, rig, headings = moments(sequence), _rig(take), None
    carries, roots = _Carries(take, now), {take.skeleton.names[root] for root in take.skeleton.roots}
    for layer in take.layers:
        earlier, present = _kept_for(layer, take), _groups(layer)
        for channel in dict.fromkeys((*(one.channel for one in earlier), *present)):
            versions, curves = [one for one in earlier if one.channel == channel], present.get(channel, {})
            if versions and versions[-1].shown == _digest(curves):
                yield from versions
                continue
            if not curves and layer.mode == "override":
                continue
            for one in versions:
                absent = carries.of(one.moments).leaves_out(list(one.curves.values()))
                if one.rig != rig or one.moments[FAMILY, absent].any():
                    yield one
            curves = curves or dict.fromkeys(versions[-1].curves, Keys.constant(0.0))
            travels = channel.kind == "tx" and channel.target in roots and layer.mode == "additive"
            if (in_world := travels or channel.kind in OFFSETS) and headings is None:
                headings = headings_of(take, np.arange(take.frames))
            chain = layer.chain(channel.target)
            yield AuthoredKeys(layer.name, layer.mode, curves, chain, rig, now, headings if in_world else None)


def _kept_for(layer: Layer, take: Take) -> list[AuthoredKeys]:
    """By its name; or, if it was renamed, by what it holds."""
    kept = [one for one in sequence_of(take).authored if one.mode == layer.mode]
    if own := [one for one in kept if one.layer == layer.name]:
        return own
    names, groups = {other.name for other in take.layers}, _groups(layer)
    for name in dict.fromkeys(one.layer for one in kept if one.layer not in names):
        own = [one for one in kept if one.layer == name]
        if all(one.shown == _digest(groups.get(one.channel, {})) for one in own):
            return [replace(one, layer=layer.name) for one in own]
    return []


def _groups(layer: Layer) -> dict[Channel, _Curves]:
    """The curves that are carried together, by the first of their channels."""
    groups: dict[Channel, _Curves] = {WEIGHT: {WEIGHT: layer.weight}}
    for joint, family in dict.fromkeys((channel.target, channel.kind[0]) for channel in layer.curves):
        channels = [Channel(joint, family + axis) for axis in "xyz"]
        groups[channels[0]] = {channel: layer.curves[channel] for channel in channels}
    return groups


def _on_top(earlier: _Curves, one: AuthoredKeys, carry: Carry, render: Take) -> dict[Channel, Keys]:
    """Its curves on the render. The earlier ones stay on the frames that were away when it was authored."""
    turns, tolerance = None if one.headings is None else carry.turns(one.headings), _tolerance(one, render)
    curves = carry.curves(list(one.curves.values()), tolerance, turns)
    if earlier and not carry.covered.all():
        pairs = list(zip(curves, earlier.values()))
        wanted = [np.where(carry.covered, *(keys.sampled(render.frames) for keys in pair)) for pair in pairs]
        curves = or_fitted([_spliced(*pair, carry.covered) for pair in pairs], np.array(wanted), tolerance)
    return dict(zip(one.curves, curves))


def _spliced(inside: Keys, outside: Keys, covered: Array) -> Keys:
    parts = []
    for keys, wanted in ((inside, True), (outside, False)):
        own = covered[keys.times.round().astype(int).clip(0, len(covered) - 1)] == wanted
        parts.append([column[own] for column in (keys.times, keys.values, keys.modes, keys.arriving, keys.leaving)])
    table = [np.concatenate(column) for column in zip(*parts)]
    return Keys.of(*table) if len(table[0]) else inside


def _tolerance(one: AuthoredKeys, render: Take) -> float:
    if one.channel == WEIGHT:
        return FIT_TOLERANCE / 10
    if one.channel.kind in OFFSETS:
        size = max(np.abs(keys.values).max() for keys in one.curves.values())
        return max(OFFSET_TOLERANCE / render.space.cm_per_unit, _SHAPE_SHARE * size)
    return FIT_TOLERANCE / (1 if one.channel.kind == "rx" else render.space.cm_per_unit)


def _rig(take: Take) -> str:
    return _hashed([repr((list(take.skeleton.names), take.space.up, float(take.space.cm_per_unit))).encode()])


def _digest(curves: _Curves) -> str:
    columns = (column for keys in curves.values() for column in keys.columns)
    return _hashed(column.astype("<f8").tobytes() for column in columns)


def _hashed(parts: Iterable[bytes]) -> str:
    return sha256(b"".join(parts)).hexdigest()[:16]
