"""The input of a command."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from mocap_studio.cli import console
from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats.base import MissingSkeleton, Reading, ReadOptions
from mocap_studio.pipeline.recipes.inputs import unit_size
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import ProjectFile, is_project
from mocap_studio.project.opening import list_takes
from mocap_studio.project.shot_list.shots import ShotList
from mocap_studio.project.storage import read_takes


def read_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(
        unit_size(arguments.in_units),
        arguments.in_up,
        arguments.in_fps,
        arguments.add_offsets,
        arguments.skeleton,
        arguments.in_layout,
    )


def read_entries(files: Sequence[Path], arguments: Namespace) -> tuple[list[Entry], list[str], ShotList]:
    """The takes of files and projects, still unread; what was wrong; and the first shot list among the projects."""
    entries, problems, shots = list[Entry](), list[str](), ShotList()
    for file in files:
        if is_project(file):
            document = ProjectFile(file).open()
            entries += document.entries
            shots = shots if shots.shots else document.shots
        else:
            listing = list_takes([file], read_options(arguments))
            entries += listing.entries
            problems += listing.problems
    return entries, problems, shots


def read_shot_list(path: Path) -> ShotList:
    """From a spreadsheet or a project. Warnings have been shown."""
    from mocap_studio.shots.reading import read_shots

    if is_project(path):
        if not (shots := ProjectFile(path).open().shots).shots:
            raise FileError(path, "has no shot list.")
        return shots
    imported = read_shots(path)
    console.warn(imported.warnings)
    return ShotList(imported.shots)


def read_input(arguments: Namespace) -> Reading:
    """The takes asked for. Warnings have been shown."""
    with console.progress_line(f"Reading {arguments.input.name}") as progress:
        try:
            reading = read_takes(arguments.input, read_options(arguments), progress, arguments.take)
        except MissingSkeleton as error:
            raise MocapError(f"{error} Name it with --skeleton.") from error
    console.warn(warnings := reading.remarks)
    return Reading(reading.takes, warnings, reading.unread)
