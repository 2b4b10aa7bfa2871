"""A C3D file's timecode: Vicon's TIMECODE group, and our own parameters, which are exact."""

from __future__ import annotations

import re
from dataclasses import replace
from fractions import Fraction
from math import ceil

import numpy as np

from mocap_studio.formats.base import RATE_LIMITS
from mocap_studio.formats.c3d.layout import FULL, Layout, long_number
from mocap_studio.formats.c3d.parameters import BYTE, INTEGER, Parameters
from mocap_studio.model.timebase import NTSC_RATES, Timebase, exact_rate, timecode_fields

_CLOCK, _DROP_FRAME = "MOCAP_STUDIO:FIRST_FIELD_TIME", "MOCAP_STUDIO:DROP_FRAME"
"""The timecode of the capture's frame 1 as a fraction of seconds, so it stays true when another program crops."""
_RATE = "MOCAP_STUDIO:TIMECODE_RATE"
_FRACTION = re.compile(r"-?[0-9]{1,40}(/[1-9][0-9]{0,40})?")


def timebase_of(layout: Layout) -> Timebase:
    parameters = layout.parameters
    timebase = _with_vicon_timecode(Timebase(exact_rate(layout.fps)), parameters)
    if _FRACTION.fullmatch(clock := parameters.text(_CLOCK)):
        timebase = replace(timebase, start=Fraction(clock), drop_frame=bool(parameters.count(_DROP_FRAME)))
    if _FRACTION.fullmatch(rate := parameters.text(_RATE)) and RATE_LIMITS[0] <= Fraction(rate) <= RATE_LIMITS[1]:
        timebase = timebase.with_timecode_rate(Fraction(rate))
    return timebase.from_frame(layout.first_frame)


def _states_timecode(parameters: Parameters) -> bool:
    """Without a generator, Vicon writes the group with zeros."""
    return bool(parameters.count("TIMECODE:USED") and parameters.numbers("TIMECODE:TIMECODES", 4).any())


def _with_vicon_timecode(timebase: Timebase, parameters: Parameters) -> Timebase:
    stated = parameters.number("TIMECODE:RATE")
    if not (_states_timecode(parameters) and 1 <= stated <= RATE_LIMITS[1]):
        return timebase
    hours, minutes, seconds, frames = map(int, parameters.numbers("TIMECODE:TIMECODES", 4))
    nominal, minutes = round(stated), minutes + 60 * hours
    drops = bool(parameters.count("TIMECODE:DROP_FRAMES")) and nominal % 30 == 0
    count = (60 * minutes + seconds) * nominal + frames - drops * (nominal // 15) * (minutes - minutes // 10)
    slowed = Fraction(nominal * 1000, 1001)
    rate = slowed if drops or (timebase.rate in NTSC_RATES and slowed in NTSC_RATES) else exact_rate(stated)
    field = max(long_number(parameters, "TIMECODE:FIELD_NUMBERS"), 1)
    start = count / rate - (field - 1) / timebase.rate
    return replace(timebase, start=start, drop_frame=drops).with_timecode_rate(rate) if count > 0 else timebase


def put_timecode(timebase: Timebase, first_frame: int, parameters: Parameters) -> None:
    parameters.put_text(_CLOCK, str(timebase.start - first_frame / timebase.rate))
    parameters.put_numbers(_DROP_FRAME, INTEGER, timebase.drop_frame)
    parameters.put_text(_RATE, str(timebase.timecode_rate))
    if timebase.has_timecode or _states_timecode(parameters):
        parameters.remove_group("TIMECODE")
    if timebase.has_timecode:
        _put_vicon_timecode(timebase, first_frame, parameters)


def _put_vicon_timecode(timebase: Timebase, first_frame: int, parameters: Parameters) -> None:
    """The group has no subframes, so it names the first frame on which a timecode frame begins."""
    frame = min(range(ceil(timebase.rate)), key=lambda frame: timebase.timecode_count(frame) % 1)
    label = timebase.timecode(frame)
    parameters.put_numbers("TIMECODE:USED", INTEGER, 1)
    parameters.put_numbers("TIMECODE:RATE", INTEGER, round(timebase.timecode_rate))
    parameters.put_numbers("TIMECODE:DROP_FRAMES", BYTE, ";" in label)
    parameters.put_numbers("TIMECODE:TIMECODES", INTEGER, np.array([timecode_fields(label)[:4]]))
    field = divmod(first_frame + frame + 1, FULL + 1)[::-1]
    parameters.put_numbers("TIMECODE:FIELD_NUMBERS", INTEGER, np.array([field]))
