"""The keys of LWMO 1 and LWMO 3 files, as an envelope for each channel."""

from __future__ import annotations

from array import array
from collections.abc import Iterator

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.lightwave.envelopes import BEHAVIOURS, HOLD, LINEAR, SHAPES, TCB, Envelope
from mocap_studio.formats.text.sections import Sections
from mocap_studio.maths import Array

_CLOSEST_KEYS = 1e-9


def read_version_1(source: Sections) -> dict[int, Envelope]:
    """Times are frames, and angles degrees."""
    if source.numbers(source.next_line(), 1) != [9]:
        raise source.error("a motion has 9 channels.")
    stated, found = source.numbers(source.next_line(), 1)[0], array("d")
    while source.peek() and (len(found) < 14 * stated or not source.peek()[0].isalpha()):
        try:
            found.extend(source.numbers(source.next_line(), 9) + source.numbers(source.next_line(), 5))
        except FileError:
            if source.peek() or not found:
                raise
    table = np.array(found).reshape(-1, 14).T
    _check_keys(source, table[9], stated, "the motion")
    shapes, parameters = np.where(table[10], LINEAR, TCB), np.pad(table[11:], ((0, 2), (0, 0)))
    return {channel: Envelope(table[9], table[channel], shapes, parameters) for channel in range(9)}


def read_version_3(source: Sections) -> dict[int, Envelope]:
    """Times are seconds, and angles radians."""
    envelopes, stated, channel = {}, 9.0, None
    while line := source.next_line():
        word, rest = _keyword(line)
        if word == "numchannels":
            stated = source.numbers(rest, 1)[0]
        elif word == "channel" and source.peek():
            channel = int(source.numbers(rest, 1)[0])
        elif word == "{" and rest.lower() == "envelope" and channel is not None and source.peek():
            if envelope := _envelope(source, f"channel {channel}"):
                envelopes[channel] = envelope
            channel = None
        elif word == "key":
            raise source.error("a key is outside any channel's envelope.")
    envelopes = {channel: envelope for channel, envelope in envelopes.items() if 0 <= channel < 9}
    if not envelopes:
        raise FileError(source.path, "has no keys. It may have been cut off.")
    if len(envelopes) < min(stated, 9):
        source.warn(f"only {len(envelopes)} of its {stated:g} channels have keys. It may have been cut off.")
    return envelopes


def _keyword(line: str) -> tuple[str, str]:
    word, rest, *_ = [*line.replace("{", "{ ", 1).split(None, 1), ""]
    return word.lower(), rest


def _own_lines(source: Sections, what: str) -> Iterator[tuple[str, str]]:
    """Up to the closing brace, without the blocks inside, which are modifiers."""
    depth = 1
    while line := source.next_line():
        depth += line.startswith("{") - line.startswith("}")
        if not depth:
            return
        if depth > 1 and line.startswith("{"):
            source.warn(f"a modifier of {what} was not applied.")
        elif depth == 1 and source.peek():
            yield _keyword(line)
    source.warn(f"ends in the middle of {what}. It may have been cut off.")


def _envelope(source: Sections, what: str) -> Envelope | None:
    stated, found, behaviours = source.numbers(source.next_line(), 1)[0], array("d"), [float(HOLD)] * 2
    for word, rest in _own_lines(source, what):
        if word == "key":
            found.extend([*source.numbers(rest, 3, more=True), *[0.0] * 5][:8])
            if found[-6] not in SHAPES:
                raise source.error(f"a key's shape is 0 to 5, not {found[-6]:g}.")
        elif word == "behaviors":
            behaviours = source.numbers(rest, 2)
            if not set(behaviours) <= set(BEHAVIOURS):
                raise source.error(f"behaviors are 0 to 5, not {rest[:40]}.")
    if not found:
        return None
    table = np.array(found).reshape(-1, 8).T
    _check_keys(source, table[1], stated, what)
    return Envelope(table[1], table[0], table[2].astype(int), table[3:], (int(behaviours[0]), int(behaviours[1])))


def _check_keys(source: Sections, times: Array, stated: float, what: str) -> None:
    if not len(times):
        raise source.error(f"{what} has no keys. The file may have been cut off.")
    if (early := np.diff(times) < _CLOSEST_KEYS).any():
        raise FileError(source.path, f"key {early.argmax() + 2} of {what} is not later than the one before.")
    if stated != len(times):
        source.warn(f"{what} says it has {stated:.0f} keys, but {len(times)} follow; all were read.")
