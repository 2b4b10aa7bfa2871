"""`deliver`: files written to a spec, with the proof."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from mocap_studio.cli import console
from mocap_studio.cli.reading import read_options
from mocap_studio.errors import MocapError
from mocap_studio.review.spec import load_spec
from mocap_studio.workspace.delivering import Delivery
from mocap_studio.workspace.entry import Entry
from mocap_studio.workspace.opening import list_takes, take_files
from mocap_studio.workspace.project.file import ProjectFile, is_project


def run(arguments: Namespace) -> int:
    spec = load_spec(arguments.spec)
    entries, problems = _entries(arguments)
    if not entries:
        raise MocapError(" ".join(problems) or "There is nothing to deliver.")
    delivery = Delivery(spec, entries, arguments.output)
    delivery.problems += problems
    with console.progress_line("Delivering") as progress:
        delivery.run(progress)
    if arguments.json:
        console.print_json(delivery.as_json() | {"report": str(delivery.report)})
    else:
        for verdict in delivery.verdicts:
            print(f"{'passes' if verdict.passed else 'FAILS':6}  {verdict.name}  {verdict.remark}".rstrip())
        print(f"{delivery.summary()} The report is {delivery.report}")
    return int(not delivery.passed)


def _entries(arguments: Namespace) -> tuple[list[Entry], list[str]]:
    """An output folder within an input folder is no input."""
    files, problems = take_files(arguments.inputs)
    output: Path = arguments.output.resolve()
    if not any(path.resolve().is_relative_to(output) for path in arguments.inputs):
        files = [file for file in files if not file.resolve().is_relative_to(output)]
    entries: list[Entry] = []
    for file in files:
        if is_project(file):
            entries += ProjectFile(file).open().entries
        else:
            listing = list_takes([file], read_options(arguments))
            entries += listing.entries
            problems += listing.problems
    return entries, problems
