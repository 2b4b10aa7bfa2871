"""A C3D file's events."""

from __future__ import annotations

import numpy as np

from mocap_studio.formats.c3d.layout import Layout
from mocap_studio.formats.c3d.parameters import FLOAT, INTEGER, TEXT, Parameters, text_of
from mocap_studio.model.annotations import Event
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase

_HEADER_EVENTS = 18
_EVENT_DETAILS = ("EVENT:DESCRIPTIONS", "EVENT:SUBJECTS", "EVENT:ICON_IDS", "EVENT:GENERIC_FLAGS")


def events_of(layout: Layout, timebase: Timebase) -> tuple[Event, ...]:
    listed = _listed_events(layout.parameters)
    known = {(label, round(time, 3)) for label, _, time in listed}
    events = []
    for label, context, time in listed + [e for e in _header_events(layout) if (e[0], round(e[2], 3)) not in known]:
        frame = time * timebase.fps - timebase.first_frame
        events.append(Event(label, float(round(frame)) if abs(frame - round(frame)) < 2e-3 else frame, context))
    return tuple(events)


def _listed_events(parameters: Parameters) -> list[tuple[str, str, float]]:
    times = parameters.numbers("EVENT:TIMES")
    count = min(parameters.count("EVENT:USED", len(times)), len(times) // 2)
    seconds = (times[: 2 * count].reshape(-1, 2) @ [60, 1]).tolist()
    return list(zip(parameters.texts("EVENT:LABELS", count), parameters.texts("EVENT:CONTEXTS", count), seconds))


def _header_events(layout: Layout) -> list[tuple[str, str, float]]:
    header = layout.header
    count = int(layout.processor.integers(header[300:302])[0])
    times = layout.processor.floats(header[304 : 304 + 4 * count]).tolist() if 0 < count <= _HEADER_EVENTS else []
    return [(text_of(header[396 + 4 * n : 400 + 4 * n]), "", time) for n, time in enumerate(times) if np.isfinite(time)]


def put_events(take: Take, first_frame: int, parameters: Parameters) -> None:
    """An event gets the icon, subject and description of the nearest one like it in the file that was read."""
    if not take.events and "EVENT:USED" not in parameters:
        return
    earlier = _listed_events(parameters)
    times = [(event.frame + first_frame) / take.fps for event in take.events]
    alike: dict[tuple[str, str], list[int]] = {}
    for row, (label, context, _) in enumerate(earlier):
        alike.setdefault((label, context), []).append(row)
    rows = [
        min(alike.get((event.label, event.context), []), key=lambda row: abs(earlier[row][2] - time), default=-1)
        for event, time in zip(take.events, times)
    ]
    for key in filter(parameters.__contains__, _EVENT_DETAILS):
        if (kind := parameters.values[key].kind) == TEXT:
            texts = [*parameters.texts(key, len(earlier)), ""]
            parameters.put_texts(key, [texts[row] for row in rows])
        else:
            parameters.put_numbers(key, kind, np.r_[parameters.numbers(key, len(earlier)), 0][np.array(rows, int)])
    parameters.put_numbers("EVENT:USED", INTEGER, len(times))
    parameters.put_texts("EVENT:LABELS", [event.label for event in take.events])
    parameters.put_texts("EVENT:CONTEXTS", [event.context for event in take.events])
    parameters.put_numbers("EVENT:TIMES", FLOAT, np.array([divmod(time, 60) for time in times]).reshape(-1, 2))
