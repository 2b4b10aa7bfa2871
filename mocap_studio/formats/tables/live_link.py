"""Live Link Face CSV: blend shape weights by timecode."""

from __future__ import annotations

from pathlib import Path

from mocap_studio.formats.base import Reading, ReadOptions
from mocap_studio.formats.tables.dialect import first_rows
from mocap_studio.formats.tables.sheet import open_sheet
from mocap_studio.formats.tables.timing import by_timecode
from mocap_studio.model.building import unique_names
from mocap_studio.model.channels import VALUE
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.progress import Progress

_CLOCK, _COUNT = "timecode", "blendshapecount"


def _key(caption: str) -> str:
    return caption.lower().replace(" ", "").replace("_", "")


def _is_header(row: list[str]) -> bool:
    return {_CLOCK, _COUNT} <= set(map(_key, row))


def sniff(start: bytes) -> bool:
    return any(map(_is_header, first_rows(start)))


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with open_sheet(path, progress) as sheet:
        header = sheet.find(_is_header, "row with Timecode and BlendShapeCount")
        captions = list(map(_key, header))
        clock = captions.index(_CLOCK)
        rows = sheet.numbers(len(header), sorted({clock, *sheet.text_columns(len(header))}))
    rate, drop_frame, first, values = by_timecode(sheet, rows, clock, options.fps)
    shapes = [
        column for column, caption in enumerate(captions) if caption not in (_COUNT, "") and column not in rows.texts
    ]
    if worded := [header[column] for column in rows.texts if column != clock]:
        sheet.warn(f"columns of text were left out: {', '.join(worded[:10])}.")
    names = unique_names(header[column] for column in shapes)
    curves = {Channel(name, VALUE): values[column].copy() for name, column in zip(names, shapes)}
    timebase = Timebase(rate, 0, first / rate, drop_frame).with_timecode_rate(rate)
    return sheet.reading(Take(path.stem, values.shape[1], timebase, Skeleton(), curves))
