"""`locomotion`: a set's clips, with the proof of their joins."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence

from mocap_studio.cli import console
from mocap_studio.cli.reading import read_options
from mocap_studio.errors import FileError, MocapError
from mocap_studio.pipeline.export.replacing import Protection
from mocap_studio.pipeline.locomotion.proof import CLIP_HEADINGS, JOIN_HEADINGS
from mocap_studio.pipeline.locomotion.running import run_set
from mocap_studio.pipeline.locomotion.set_file import load_set


def run(arguments: Namespace) -> int:
    locomotion, options = load_set(arguments.set), read_options(arguments)
    try:
        locomotion.check()
    except MocapError as error:
        raise FileError(arguments.set, str(error)) from error
    protection = Protection(arguments.overwrite, [arguments.set])
    with console.progress_line("Building") as progress:
        _, proof, warnings = run_set(locomotion, arguments.output, progress, options=options, protection=protection)
    console.warn(warnings)
    if arguments.json:
        console.print_json(proof.as_json() | {"warnings": warnings})
    else:
        _print_table([CLIP_HEADINGS, *(clip.cells for clip in proof.clips)])
        _print_table([JOIN_HEADINGS, *(join.cells for join in proof.joins)])
        print(proof.summary)
    return int(not proof.passed)


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    """Two columns of names, then figures."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        print(
            "  ".join(
                cell.rjust(width) if n > 1 else cell.ljust(width) for n, (cell, width) in enumerate(zip(row, widths))
            )
        )
    print()
