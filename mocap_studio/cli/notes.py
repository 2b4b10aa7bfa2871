"""`notes`: lists the notes of takes, writes them as a spreadsheet, and brings a supervisor's in."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from mocap_studio.cli import console
from mocap_studio.cli.outputs import check_table_or_project, save_project, save_table
from mocap_studio.cli.reading import read_entries
from mocap_studio.errors import MocapError
from mocap_studio.project.document import Document
from mocap_studio.project.file.archive import is_project
from mocap_studio.project.opening import take_files
from mocap_studio.project.source import same_file
from mocap_studio.shots.notes.placing import Placed, place_notes, with_notes
from mocap_studio.shots.notes.reading import read_notes
from mocap_studio.shots.notes.writing import list_notes, table_of
from mocap_studio.wording import frames_text


def run(arguments: Namespace) -> int:
    output, sheet = arguments.output, arguments.add
    files, problems = take_files(arguments.inputs)
    files = [file for file in files if not (sheet and same_file(file, sheet))]
    check_table_or_project(arguments, [*files, *filter(None, [sheet])])
    entries, unread, shots = read_entries(files, arguments)
    if not entries:
        raise MocapError(" ".join(problems + unread) or "There is no take.")
    document = Document(shots=shots)
    document.add(entries)
    placed = _add(sheet, document) if sheet else Placed()
    notes, unlisted = list_notes(document.entries)
    console.warn(problems := [*problems, *unread, *unlisted, *(f"{sheet.name}, {text}" for text in placed.problems)])
    if output and is_project(output):
        save_project(document, output)
    elif output:
        save_table(arguments, table_of(notes), "Notes")
    elif placed.new:
        console.tell("note: nothing was saved. -o PROJECT.mocap keeps the notes.")
    if arguments.json:
        counts = {"added": sum(map(len, placed.new.values())), "already_there": placed.known}
        console.print_json({"notes": list(map(vars, notes)), **counts, "problems": problems})
    else:
        for note in () if output else notes:
            print(f"{note.take}, {frames_text(note.start, note.end)}: {' '.join(note.text.split())}")
        if sheet:
            print(placed.summary())
    return int(bool(problems))


def _add(sheet: Path, document: Document) -> Placed:
    with console.progress_line("Placing the notes") as progress:
        placed = place_notes(read_notes(sheet), document.entries, progress)
    for entry, notes in placed.new.items():
        document.commit(entry, with_notes(entry.load(), notes))
    return placed
