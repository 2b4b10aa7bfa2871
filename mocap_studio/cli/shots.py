"""`shots`: where a production's shots stand, and the schedule for capturing them."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from typing import Any

from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.cli import console
from mocap_studio.cli.outputs import check_table_or_project, protection, save_project, save_table
from mocap_studio.cli.reading import read_entries, read_shot_list
from mocap_studio.errors import FileError
from mocap_studio.project.document import Document
from mocap_studio.project.file.archive import is_project
from mocap_studio.project.opening import take_files
from mocap_studio.project.shot_list.shots import FIELDS
from mocap_studio.project.source import same_file
from mocap_studio.shots.board import Board, Link, Row
from mocap_studio.shots.printing import schedule_html, write_schedule
from mocap_studio.shots.schedule import estimate, schedule_shots
from mocap_studio.shots.writing import shot_table

_SETTINGS = ("pattern", "naming", "stage", "fps", "tolerance", "day_hours")


def run(arguments: Namespace) -> int:
    _check_outputs(arguments)
    given = {key: value for key in _SETTINGS if (value := getattr(arguments, key)) is not None}
    shots = replace(read_shot_list(arguments.list), **given)
    if shots.relies_on_fps and arguments.fps is None and not is_project(arguments.list):
        console.tell(f"note: lengths in frames were read at {shots.fps:g} fps; --fps overrules that.")
    files, problems = take_files(([arguments.list] if is_project(arguments.list) else []) + arguments.inputs)
    files = [file for file in files if is_project(file) or not same_file(file, arguments.list)]
    entries, unread, _ = read_entries(files, arguments)
    console.warn(problems + unread)
    with console.progress_line("Measuring") as progress:
        board = Board.measured(shots, entries, progress)
    rows = [row for row in board.rows if row.to_capture or not arguments.remaining]
    if arguments.schedule:
        write_schedule(schedule_html(board, rows, arguments.list.stem), arguments.schedule)
    if arguments.output and is_project(arguments.output):
        document = Document(shots=shots)
        document.add(entries)
        save_project(document, arguments.output)
    elif arguments.output:
        save_table(arguments, shot_table(board), "Shots")
    if arguments.json:
        console.print_json(_as_json(board, rows) | {"problems": problems + unread})
    else:
        _print(board, rows)
    return int(bool(problems or unread) or any(row.problems for row in board.rows))


def _check_outputs(arguments: Namespace) -> None:
    inputs = [arguments.list, *take_files(arguments.inputs)[0]]
    if arguments.schedule and arguments.schedule.suffix.lower() not in (".html", ".htm"):
        raise FileError(arguments.schedule, "must end in .html. A browser or the window prints it as PDF.")
    if arguments.schedule:
        protection(arguments, inputs).check_page(arguments.schedule, "Capture schedule")
    check_table_or_project(arguments, inputs)


def _print(board: Board, rows: list[Row]) -> None:
    table = [("shot", "status", "take", "file")]
    for row in rows:
        takes = "".join(take.name for take in row.takes[:1]) + (f" +{len(row.takes) - 1}" if row.takes[1:] else "")
        table.append((" ".join(row.shot.name.split()), row.state, takes, row.file))
    widths = [max(map(len, column)) for column in zip(*table)]
    for cells, messages in zip(table, [[], *(row.messages for row in rows)]):
        print("  ".join(map(str.ljust, cells, widths)).rstrip(), *(f"  ! {text}" for text in messages), sep="\n")
    for link in board.links:
        if link.gap and link.meets:
            print(f"{link.first.shot.name} → {link.second.shot.name} meet within {centimetres(link.gap.centimetres)}.")
    if board.strays:
        print(f"No shot by {board.shots.pattern}: {', '.join(entry.name for entry in board.strays)}")
    print(board.summary())


def _as_json(board: Board, rows: list[Row]) -> dict[str, Any]:
    days = [
        {"minutes": day[-1].end, "shots": [strip.row.shot.name for block in day for strip in block.strips]}
        for day in schedule_shots(rows, board.shots)
    ]
    return {
        "counts": board.counts,
        "shots": [_row_json(board, row) for row in rows],
        "links": [_link_json(link) for link in board.links],
        "unmatched": [entry.name for entry in board.strays],
        "days": days,
    }


def _row_json(board: Board, row: Row) -> dict[str, Any]:
    takes = [
        {"name": take.name, "status": board.status_of(take), "short_by": board.shortfall(row, take)}
        for take in row.takes
    ]
    return {field: getattr(row.shot, field) for field in FIELDS} | {
        "others": dict(row.shot.others),
        "status": row.state,
        "takes": takes,
        "file": row.file,
        "seconds": row.seconds,
        "estimated_minutes": estimate(row),
        "planned_cm": row.planned,
        "captured_cm": row.captured,
        "flags": [{"kind": problem.kind, "text": problem.text} for problem in row.problems],
    }


def _link_json(link: Link) -> dict[str, Any]:
    gap = link.gap
    measured = {"cm": gap and gap.centimetres, "joint": gap and gap.joint, "frames": gap and [gap.leaves, gap.enters]}
    return {"from": link.first.shot.name, "to": link.second.shot.name, "meets": link.meets} | measured
