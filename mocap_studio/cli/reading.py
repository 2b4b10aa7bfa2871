"""The input of a command."""

from __future__ import annotations

from argparse import Namespace

from mocap_studio.cli import console
from mocap_studio.errors import MocapError
from mocap_studio.formats.base import MissingSkeleton, Reading, ReadOptions
from mocap_studio.workspace.inputs import chosen, unit_size
from mocap_studio.workspace.storage import read_takes


def read_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(
        unit_size(arguments.in_units), arguments.in_up, arguments.in_fps, arguments.add_offsets, arguments.skeleton
    )


def read_input(arguments: Namespace) -> Reading:
    """The takes asked for. Warnings have been shown."""
    with console.progress_line(f"Reading {arguments.input.name}") as progress:
        try:
            reading = read_takes(arguments.input, read_options(arguments), progress)
        except MissingSkeleton as error:
            raise MocapError(f"{error} Name it with --skeleton.") from error
    console.warn(reading.warnings)
    return Reading(chosen(reading.takes, arguments.take, arguments.input), reading.warnings)
