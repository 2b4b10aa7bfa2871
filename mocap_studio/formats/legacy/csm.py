"""Character Studio markers, for 3ds Max: keywords, then a row of positions for each frame."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from mocap_studio.algorithms.space.marker_guess import guess_marker_space
from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.formats.base import Format, Output, Reading, ReadOptions
from mocap_studio.formats.marker_export import exported_names
from mocap_studio.formats.text.decoding import TextSource, decoded, open_text
from mocap_studio.formats.text.marker_rows import header_number, marker_names, marker_rows, row_texts, stated_rate
from mocap_studio.formats.text.table import read_table
from mocap_studio.model.markers import marker_curves, points_for_export
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase, exact_rate
from mocap_studio.progress import Progress

_SPACE = Space("z", CM_PER_UNIT["mm"])
_SPACE_COMMENT = "Millimetres, Z up."
_USUAL_FPS = 60.0
_KEYWORD = re.compile(r"(?<!\S)\$(filename|firstframe|order|points)\b", re.IGNORECASE)
_DROPOUT = re.compile("DROPOUT", re.IGNORECASE)


def sniff(start: bytes) -> bool:
    text = decoded(start)
    return text.lstrip().startswith("$") and len({word.lower() for word in _KEYWORD.findall(text)}) > 1


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with open_text(path) as source:
        words = _keywords(source)
        names = marker_names(source, words.get("$order", []))
        rate = "".join(words.get("$rate", [])[:1])
        fps = options.fps or (stated_rate(source, rate) if rate else _USUAL_FPS)
        table = read_table(source, 1 + 3 * len(names), progress, lambda block: _DROPOUT.sub("nan nan nan", block))
    first, last = (header_number("".join(words.get(key, []))) for key in ("$firstframe", "$lastframe"))
    rows = marker_rows(source, table, 1, None if first is None or last is None else last - first + 1)
    is_stated = _SPACE_COMMENT in " ".join(words.get("$comments", []))
    space = _SPACE if is_stated else guess_marker_space(rows.positions, _SPACE.cm_per_unit, _SPACE.up)
    timebase = Timebase(exact_rate(fps)).from_frame(rows.first_frame)
    take = Take(path.stem, rows.positions.shape[2], timebase, Skeleton(()), marker_curves(names, rows.positions), space)
    unstated = () if rate or options.fps else (f"{path}: has no $Rate, so {_USUAL_FPS:g} fps is assumed (--in-fps).",)
    return Reading((take,), rows.warnings + unstated)


def _keywords(source: TextSource) -> dict[str, list[str]]:
    """The words after each keyword, up to $Points."""
    found: dict[str, list[str]] = {}
    following: list[str] = []
    while line := source.next_line():
        words = line.split()
        if words and words[0].startswith("$"):
            keyword = words.pop(0).lower()
            if keyword == "$points":
                if "$order" not in found:
                    raise source.error("$Order, which names the markers, must come before $Points.")
                return found
            following = found[keyword] = []
        following += words
    raise source.error("the file ends before $Points. It may have been cut off.")


def write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    take = in_space(takes[0], _SPACE)
    names, positions = points_for_export(take)
    frame = max(take.timebase.first_frame, 0) + 1
    header = (
        f"$Filename {'_'.join(output.path.name.split())}\n$Comments\n{_SPACE_COMMENT}\n\n"
        f"$FirstFrame {frame}\n$LastFrame {frame + take.frames - 1}\n$Rate {take.fps:.10g}\n\n"
        "$Order\n" + " ".join(exported_names(names, r"[\s$\x00-\x1f]", output)) + "\n\n$Points\n"
    )
    stream = output.open()
    stream.write(header.encode(errors="replace"))
    for rows in row_texts(positions, 6, b"DROPOUT", progress):
        stream.write(b"".join(b"%d %b\n" % numbered for numbered in enumerate(rows, frame)))
        frame += len(rows)


FORMAT = Format("CSM", (".csm",), sniff, holds=frozenset({"markers"}), read=read, write=write)
