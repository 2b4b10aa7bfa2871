"""The one way in which a take's time changes, so that nothing attached to time is left behind."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, gaps, interpolation
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.keys.key_fitting import fit_keys
from mocap_studio.maths.spans import runs
from mocap_studio.model import tracks
from mocap_studio.model.annotations import AcceptedFinding, Event, NamedRange, Note
from mocap_studio.model.channels import MASKS, VALUE, Analog
from mocap_studio.model.contact import Contact
from mocap_studio.model.layer_evaluation import FIT_TOLERANCE
from mocap_studio.model.layers import Layer
from mocap_studio.model.limits import MAX_FRAMES
from mocap_studio.model.skeleton import ROTATIONS, Channel, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.progress import Progress, counted, silent

Spanning = TypeVar("Spanning", NamedRange, Note, AcceptedFinding)
_MAX_SAMPLES = 1 << 29
"""4 GiB of curves."""


def check_length(take: Take, frames: float) -> None:
    """Call before making arrays for a longer take."""
    most = min(MAX_FRAMES, _MAX_SAMPLES // max(1, len(take.curves)))
    if frames > most:
        raise MocapError(f"That would make {frames:,.0f} frames, and a take of this skeleton can have {most:,}.")


def retime(take: Take, sources: Array, timebase: Timebase | None = None, progress: Progress = silent) -> Take:
    """The take whose frame n is this one's at time `sources[n]`, in frames. Whole frames are copied exactly.

    timebase: by default the same rate, and the first frame keeps its timecode.
    """
    nearest = np.round(sources).astype(int)
    if np.abs(sources - nearest).max() < 1e-9:
        curves = {channel: samples[nearest] for channel, samples in take.curves.items()}
    else:
        curves = {}
        for joint in counted(range(len(take.skeleton)), progress):
            curves |= _interpolated(take, joint, sources)
        for channel, samples in take.non_joint_curves.items():
            curves[channel] = samples[nearest] if is_on_or_off(take, channel) else gaps.interpolated(samples, sources)
    captured = np.arange(take.frames) if take.capture_frames is None else take.capture_frames
    timebase = timebase or take.timebase.from_frame(int(nearest.min()))
    moved = replace(
        take,
        frames=len(sources),
        timebase=timebase,
        media=take.media.retime(take.timebase, sources, timebase),
        curves={channel: curves[channel] for channel in take.curves},
        ranges=tuple(filter(None, (_carried(named, sources) for named in take.ranges))),
        notes=tuple(filter(None, (_carried(note, sources) for note in take.notes))),
        accepted=tuple(filter(None, (_carried(fault, sources) for fault in take.accepted))),
        capture_frames=np.interp(sources, np.arange(take.frames), captured),
        keys={},
        events=tuple(moved for event in take.events for moved in _carried_event(event, sources)),
        analog=take.analog and _carried_analog(take.analog, sources),
        contacts=take.contacts and carried_contacts(take.contacts, sources),
        layers=tuple(_carried_layer(layer, sources) for layer in take.layers),
        loop=take.loop if _is_whole_lap(take, sources) else "",
        game=take.game.retime(sources),
    )
    keys = {channel: mapped for channel, own in take.keys.items() if (mapped := own.remapped(sources))}
    return moved.with_curves({channel: curves[channel] for channel in curves.keys() - take.curves.keys()}).with_keys(
        keys
    )


def is_on_or_off(take: Take, channel: Channel) -> bool:
    """A mask, or a game's curve of 0 and 1, such as a foot's contact. Neither may be interpolated or filtered."""
    if channel.kind == VALUE and channel.target in take.game.curves:
        return bool(np.isin(take.curves[channel], (0, 1)).all())
    return channel.kind in MASKS


def _is_whole_lap(take: Take, sources: Array) -> bool:
    """From end to end, forwards or backwards, with nothing cut out."""
    if len(sources) < 2 or not np.allclose(sorted(sources[[0, -1]]), [0, take.frames - 1], rtol=0, atol=1e-9):
        return False
    steps = np.abs(np.diff(sources))
    return bool(steps.max() <= 1.5 * max(float(np.median(steps)), 1) or np.abs(np.diff(steps)).max() < 1)


def with_timebase(take: Take, timebase: Timebase) -> Take:
    """The same frames on another clock, with the video and sound still in sync."""
    return replace(take, timebase=timebase, media=take.media.retime(take.timebase, np.arange(take.frames), timebase))


def carried_contacts(contacts: tuple[Contact, ...], sources: Array) -> tuple[Contact, ...]:
    """One that plays twice becomes two, and one is split where time jumps within it."""
    steps = np.pad(np.abs(np.diff(sources)), 1, mode="edge") if len(sources) > 1 else np.zeros(2)
    jumps = steps[1:-1] > 1.5 * np.maximum(np.maximum(steps[:-2], steps[2:]), 1)
    carried = []
    for contact in contacts:
        for first, last in runs((sources >= contact.start - 0.5) & (sources < contact.end + 0.5)):
            cuts = (first + 1 + np.flatnonzero(jumps[first:last])).tolist()
            carried += [replace(contact, start=a, end=b - 1) for a, b in zip([first, *cuts], [*cuts, last + 1])]
    return tuple(sorted(carried))


def _carried_event(event: Event, sources: Array) -> list[Event]:
    """Once for each time that it plays."""
    offsets = np.r_[sources, 2 * sources[-1] - sources[-2] if len(sources) > 1 else sources[0] + 1] - event.frame
    steps = np.diff(offsets)
    usual = np.abs(steps) <= 1.5 * max(float(np.median(np.abs(steps))), 1)
    passed = np.flatnonzero((offsets[:-1] * offsets[1:] < 0) & usual)
    frames = [first for first, _ in runs(offsets[:-1] == 0)] + (passed - offsets[passed] / steps[passed]).tolist()
    return [replace(event, frame=float(frame)) for frame in sorted(frames) if frame < len(sources) - 1e-9]


def _carried_analog(analog: Analog, sources: Array) -> Analog:
    """Whole frames are copied. At another steady rate, the samples per frame change so as to keep the analog rate."""
    count, frames, each = analog.values.shape
    steps = np.gradient(sources) if len(sources) > 1 else np.ones(1)
    steady = np.ptp(steps) < 1e-9 and steps[0] > 0
    if (sources == np.round(sources)).all() and not (steady and steps[0] > 1):
        return replace(analog, values=analog.values[:, sources.astype(int)])
    new_each = max(1, round(each * steps[0])) if steady else each
    times = (sources[:, None] + np.clip(steps, 0, None)[:, None] * np.arange(new_each) / new_each) * each
    rows = [np.interp(times, np.arange(frames * each), row) for row in analog.values.reshape(count, -1)]
    return replace(analog, values=np.array(rows).reshape(count, len(sources), new_each))


def _carried_layer(layer: Layer, sources: Array) -> Layer:
    def carried(keys: Keys, tolerance: float) -> Keys:
        return keys.remapped(sources) or fit_keys(keys.at(sources)[None], tolerance)[0].without_idle_ends()

    curves = {channel: carried(keys, FIT_TOLERANCE) for channel, keys in layer.curves.items()}
    return replace(layer, curves=curves, weight=carried(layer.weight, FIT_TOLERANCE / 100))


def _interpolated(take: Take, index: int, sources: Array) -> dict[Channel, Array]:
    joint = take.skeleton[index]
    curves = {}
    for channel in (Channel(joint.name, kind) for kind in joint.channels if kind not in ROTATIONS):
        curves[channel] = interpolation.cubic(take.curves[channel], sources)
    if joint.rotates:
        angles = interpolation.euler_angles(tracks.angles(take, index), joint.order, sources)
        curves |= {Channel(joint.name, kind): row.copy() for kind, row in zip(rotation_kinds(joint.order), angles)}
    return curves


def _carried(named: Spanning, sources: Array) -> Spanning | None:
    inside = np.flatnonzero((sources >= named.start - 0.5) & (sources < named.end + 0.5))
    if not len(inside):
        # A short range can fall between the frames of a lower rate; one that was cut away is gone.
        distances = np.abs(sources - named.start)
        step = np.median(np.abs(np.diff(sources))) if len(sources) > 1 else 1
        inside = np.flatnonzero(distances < step)[:1]
    return replace(named, start=int(inside[0]), end=int(inside[-1])) if len(inside) else None


def aligned(earlier: Take, sources: Array | None) -> Take:
    """An earlier stage of a take, frame for frame beside a later one, to look at: nearest frames, no interpolation."""
    if sources is None:
        return earlier
    known = np.flatnonzero(np.isfinite(sources))
    filled = np.interp(np.arange(len(sources)), known, sources[known]) if len(known) else np.zeros(len(sources))
    nearest = np.clip(np.round(filled), 0, earlier.frames - 1).astype(int)
    picked = slice(nearest[0], nearest[-1] + 1) if (np.diff(nearest) == 1).all() else nearest
    curves = {channel: samples[picked] for channel, samples in earlier.curves.items()}
    layers = tuple(_carried_layer(layer, filled) for layer in earlier.layers)
    return Take(earlier.name, len(nearest), earlier.timebase, earlier.skeleton, curves, earlier.space, layers=layers)
