"""`deliver`: files written to a spec, with the proof."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from mocap_studio.cli import console
from mocap_studio.cli.reading import read_entries, read_shot_list
from mocap_studio.errors import MocapError
from mocap_studio.pipeline.delivery.delivering import Delivery
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import is_project
from mocap_studio.project.opening import take_files
from mocap_studio.project.shot_list.shots import ShotList
from mocap_studio.project.source import identity
from mocap_studio.review.report import named_apart
from mocap_studio.review.spec import load_spec


def run(arguments: Namespace) -> int:
    spec = load_spec(arguments.spec)
    entries, problems, shots = _entries(arguments)
    shots = read_shot_list(arguments.shots) if arguments.shots else shots
    shots = replace(shots, pattern=arguments.pattern) if arguments.pattern else shots
    if not entries:
        raise MocapError(" ".join(problems) or "There is nothing to deliver.")
    read = [arguments.spec, *([arguments.shots] if arguments.shots else [])]
    delivery = Delivery(spec, entries, arguments.output, read, shots, arguments.overwrite)
    delivery.problems += problems
    with console.progress_line("Delivering") as progress:
        delivery.run(progress, all_cores=True)
    if arguments.json:
        console.print_json(delivery.as_json() | {"report": str(delivery.report)})
    else:
        for verdict in named_apart(delivery.verdicts):
            print(f"{'passes' if verdict.passed else 'FAILS':6}  {verdict.name}  {verdict.remark}".rstrip())
        print(f"{delivery.summary()} The report is {delivery.report}")
    return int(not delivery.passed)


def _entries(arguments: Namespace) -> tuple[list[Entry], list[str], ShotList]:
    """An output folder within an input folder is no input."""
    files, problems = take_files(arguments.inputs)
    output: Path = arguments.output.resolve()
    if not any(path.resolve().is_relative_to(output) for path in arguments.inputs):
        files = [file for file in files if not file.resolve().is_relative_to(output)]
    listed = arguments.shots and not is_project(arguments.shots) and identity(arguments.shots)
    entries, unread, shots = read_entries([file for file in files if identity(file) != listed], arguments)
    return entries, problems + unread, shots
