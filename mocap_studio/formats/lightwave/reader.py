"""A LightWave motion file, in any of its three layouts, as one free segment."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats import segments
from mocap_studio.formats.base import LARGEST_VALUE, RATE_LIMITS, Reading, ReadOptions
from mocap_studio.formats.lightwave.envelopes import LINEAR, Envelope
from mocap_studio.formats.lightwave.handedness import ORDER, SPACE, other_handed
from mocap_studio.formats.lightwave.keys import read_version_1, read_version_3
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.formats.text.numbers import number
from mocap_studio.formats.text.sections import USUAL_RATE, Sections, chosen_rate, open_sections
from mocap_studio.maths import Array
from mocap_studio.model.timebase import NTSC_RATES, Timebase, exact_rate, rate_text
from mocap_studio.progress import Progress, part

_LIKELY_RATES = (USUAL_RATE, *map(Fraction, (24, 25, 60, 50, 48, 120, 100)), *NTSC_RATES)
_ON_FRAME = 0.01
"""Frames by which a printed key time may miss its frame."""
_OPENSIM = re.compile(rb"^\s*endheader\b", re.IGNORECASE | re.MULTILINE)


def sniff_keys(version: int, start: bytes) -> bool:
    return decoded(start).upper().split()[:2] == ["LWMO", str(version)]


def sniff_dump(start: bytes) -> bool:
    rows = [words for line in decoded(start).splitlines()[:10] if (words := line.split())]
    return bool(rows) and all(len(row) == 9 and None not in map(number, row) for row in rows)


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with open_sections(path, part(progress, 0, 0.9)) as source:
        version = _version(source)
        rate, assumed = chosen_rate(path, None, options.fps)
        if version is None:
            table, first = source.table(9), 0
            segments.frame_count(path, [(path.stem, table.shape[1])], None)
        elif version == 1:
            table, first = _sampled(path, read_version_1(source), 1.0)
        else:
            envelopes, assumed = read_version_3(source), ()
            rate = rate if options.fps else _rate_of_keys(source, envelopes.values())
            table, first = _sampled(path, envelopes, float(rate))
            table[3:6] = np.degrees(table[3:6])
    timebase = Timebase(rate).from_frame(max(first, 0))
    take = segments.free_take([path.stem], [other_handed(table)], ORDER, timebase, SPACE, part(progress, 0.9, 1))
    return Reading((take,), tuple(dict.fromkeys((*source.warnings, *assumed))))


def _version(source: Sections) -> float | None:
    """None for a dump."""
    first = source.peek()
    if first.upper() == "LWMO":
        source.next_line()
        if (version := source.numbers(source.next_line(), 1)[0]) not in (1, 3):
            raise source.error(f"LWMO versions 1 and 3 can be read, not {version:g}.")
        return version
    with source.path.open("rb") as raw:
        if _OPENSIM.search(raw.read(1 << 14)):
            raise FileError(
                source.path,
                "is an OpenSim table of joint angles or forces, not a LightWave motion. It means nothing without "
                "its OpenSim model; open the trial's markers (.trc or .c3d) instead.",
            )
    if first[:1].isalpha() and number(first.split()[0]) is None:
        raise FileError(source.path, "is not a LightWave motion: it starts with neither LWMO nor nine numbers.")
    return None


def _rate_of_keys(source: Sections, envelopes: Iterable[Envelope]) -> Fraction:
    """That of a key on every frame; or else a usual one on whose frames the keys lie, with a warning."""
    moving = sorted((envelope for envelope in envelopes if len(envelope.times) > 1), key=lambda e: -len(e.times))
    times = np.concatenate([np.empty(0), *(envelope.times for envelope in moving)])

    def fits(rate: Fraction) -> bool:
        frames = times * float(rate)
        return bool((np.abs(frames - frames.round()) < _ON_FRAME).all())

    if moving:
        densest = moving[0]
        fps = (len(densest.times) - 1) / float(np.ptp(densest.times))
        slowest = 5 if (densest.shapes[1:] == LINEAR).all() else 23
        if slowest <= fps <= RATE_LIMITS[1] and fits(exact_rate(fps)):
            return exact_rate(fps)
    rate = next(filter(fits, _LIKELY_RATES), USUAL_RATE)
    source.warn(f"states no frame rate; its keys were sampled at {rate_text(rate)} fps (--in-fps sets it).")
    return rate


def _sampled(path: Path, envelopes: dict[int, Envelope], frames_per_time: float) -> tuple[Array, int]:
    """(9, frames) from the first key to the last, and the first frame's number."""
    keyed = [envelope.times * frames_per_time for envelope in envelopes.values() if len(envelope.times) > 1]
    first = int(np.floor(min((frames[0] for frames in keyed), default=0) + _ON_FRAME))
    last = int(np.ceil(max((frames[-1] for frames in keyed), default=0) - _ON_FRAME))
    segments.check_room(path, 4, last - first + 1, sum(map(len, keyed)))
    times = np.arange(first, max(first, last) + 1) / frames_per_time
    table = np.repeat([[0.0]] * 6 + [[1.0]] * 3, len(times), axis=1)
    for channel, envelope in envelopes.items():
        table[channel] = _on_frames(envelope, frames_per_time).at(times)
    return np.where(np.abs(table) < LARGEST_VALUE, table, np.nan), first


def _on_frames(envelope: Envelope, frames_per_time: float) -> Envelope:
    """Without the rounding of printed times, which would make a step or a repeat a frame late."""
    frames = envelope.times * frames_per_time
    snapped = np.where(np.abs(frames - frames.round()) < _ON_FRAME, frames.round(), frames) / frames_per_time
    return replace(envelope, times=snapped) if (np.diff(snapped) > 0).all() else envelope
