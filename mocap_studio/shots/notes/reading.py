"""The rows of a sheet of notes, as they were typed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mocap_studio.errors import FileError
from mocap_studio.formats.tables.dialect import HEAD_ROWS
from mocap_studio.shots.columns import heading_key, spellings_of
from mocap_studio.shots.sheets import Sheet, read_sheets

_WORDS = {
    "text": "note, comment, feedback, remark, note text, comment text, supervisor note, text, notiz, kommentar, "
    "anmerkung, description",
    "take": "take name, clip name, file name, take, clip, file, source file, source name, shot, shot name, name, datei",
    "start": "start frame, frame start, first frame, frame in, in frame, from frame, frame, frame number, frame no, "
    "frame range, start, from, in, range, bild",
    "end": "end frame, frame end, last frame, frame out, out frame, to frame, end, to, out",
    "timecode": "timecode in, start timecode, timecode start, tc in, start tc, source in, timecode, tc",
    "timecode_out": "timecode out, end timecode, timecode end, tc out, end tc, source out",
    "time": "time, second, start time, time in, zeit",
    "time_out": "end time, time out",
    "joint": "joint, bone, body part",
    "author": "author, by, commenter, reviewer, supervisor",
}
"""The headings that each field goes by, the likeliest first."""
_KEYS = {field: [heading_key(words) for words in known.split(",")] for field, known in _WORDS.items()}
_IN_SECONDS = re.compile(r"\b(s|secs?|seconds?)\b", re.IGNORECASE)


@dataclass(frozen=True)
class NoteRow:
    where: str
    """Such as "row 7"."""
    take: str
    text: str
    times: tuple[tuple[str, str], ...]
    """Each start and end that it gives: by frame, by timecode, by seconds."""


def read_notes(path: Path) -> list[NoteRow]:
    """From every sheet that has a column of notes."""
    tables = [(sheet, *header) for sheet in read_sheets(path, _header) if (header := _header(sheet))[1]]
    if not tables:
        raise FileError(path, "has no column of notes. Head its columns Take, Frame or Timecode, and Note.")
    return [row for table in tables for row in _rows(*table, named=len(tables) > 1)]


def _header(sheet: Sheet) -> tuple[int, dict[str, int]]:
    found = [(row, _recognised(sheet.rows[row])) for row in list(sheet.rows)[:HEAD_ROWS]]
    usable = (one for one in found if "text" in one[1] and len(one[1]) > 1)  # "Notes" alone is a title
    return max(usable, key=lambda one: len(one[1]), default=(0, {}))


def _recognised(headings: Sequence[str]) -> dict[str, int]:
    spellings, found = [spellings_of(text) if len(text) < 80 else [] for text in headings], dict[str, int]()
    for exact in (True, False):  # "Start frame" is not "Start" with a unit, while another column has that name
        for field, keys in _KEYS.items():
            free = [(n, own[:1] if exact else own) for n, own in enumerate(spellings) if n not in found.values()]
            if field not in found and (fitting := [n for key in keys for n, own in free if key in own]):
                found[field] = fitting[0]
    return found


def _rows(sheet: Sheet, top: int, fields: dict[str, int], named: bool) -> Iterator[NoteRow]:
    headings = sheet.rows[top]
    timed: set[str] = {
        field for field in ("start", "end") if field in fields and _IN_SECONDS.search(headings[fields[field]])
    }
    timed |= {"time", "time_out"}
    for number, cells in sheet.rows.items():
        if number <= top or cells == headings or not re.search(r"\w", "".join(cells)):
            continue
        if fields["text"] == len(headings) - 1:  # typed by hand, with commas and no quotes
            cells = [*cells[: fields["text"]], f"{sheet.separator} ".join(cells[fields["text"] :])]
        own = dict.fromkeys(_WORDS, "") | {field: "".join(cells[at : at + 1]) for field, at in fields.items()}
        for field in timed:
            own[field] += " s" if re.fullmatch(r"[\d.,]+|\d+(:\d\d){1,2}([.,]\d+)?", own[field]) else ""
        text = own["text"].replace("\r\n", "\n").strip()
        text = text and ": ".join(filter(None, [own["joint"], text])) + (f" ({own['author']})" * bool(own["author"]))
        pairs = ("start", "end"), ("timecode", "timecode_out"), ("time", "time_out")
        times = tuple((own[start], own[end]) for start, end in pairs if own[start] or own[end])
        yield NoteRow(f'row {number} of "{sheet.name}"' if named else f"row {number}", own["take"], text, times)
