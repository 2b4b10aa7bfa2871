"""The schedule as one HTML page, plain enough for Qt to print as a browser would."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from mocap_studio.errors import MocapError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.installation import RESOURCES
from mocap_studio.project.shot_list import patterns, quantities
from mocap_studio.shots.board import Board, Row
from mocap_studio.shots.schedule import schedule_shots

_TINTS = ("#d6e6fb", "#d9f0dc", "#fbeccb", "#eadcf7", "#d3f0f0", "#f9dcdc")


def clock(minutes: float) -> str:
    return "{}:{:02}".format(*divmod(round(minutes), 60))


def schedule_html(board: Board, rows: Sequence[Row], title: str) -> str:
    from jinja2 import Environment, StrictUndefined

    if not rows:
        raise MocapError("There are no shots to schedule.")
    days = schedule_shots(rows, board.shots)
    blocks = [block for day in days for block in day]
    setups = list(dict.fromkeys(patterns.key(block.strips[0].row.shot.stage_setup) for block in blocks))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string((RESOURCES / "schedule.html").read_text("utf-8"))
    return template.render(
        title=f"Capture schedule: {title}" if title else "Capture schedule",
        made=date.today().isoformat(),
        days=days,
        rows=rows,
        listed=len(board.rows),
        settings=board.shots,
        stage=quantities.volume(board.shots.stage),
        total=sum(day[-1].end for day in days),
        changeovers=sum(block.changeover for block in blocks),
        clock=clock,
        tint=lambda shot: _TINTS[setups.index(patterns.key(shot.stage_setup)) % len(_TINTS)],
    )


def write_schedule(html: str, path: Path) -> None:
    with atomic_write(path) as stream:
        stream.write(html.encode("utf-8", "replace"))
