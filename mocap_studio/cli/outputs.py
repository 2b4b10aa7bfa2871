"""Which take goes to which file."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from mocap_studio.cli import console
from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats import naming
from mocap_studio.formats.base import Format
from mocap_studio.model.take import Take
from mocap_studio.pipeline.export.output import format_wanted
from mocap_studio.pipeline.export.replacing import Protection, would_lose
from mocap_studio.project.document import Document
from mocap_studio.project.file.archive import ProjectFile, is_project
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.source import same_file, stamp_of


def checked_format(pattern: str, name: str | None) -> Format | None:
    """None for a project. Refuses what is bound to fail, before any work is done."""
    example = Path(naming.filled(pattern, "take", 1))
    if os.path.isdir(pattern):  # noqa: PTH112  (never raises)
        raise FileError(pattern, f"is a folder. Name a file in it, such as {Path(pattern) / '{take}.bvh'}")
    format = format_wanted(example, None if is_project(example) else name)
    if format is None and not is_project(example):
        raise FileError(pattern, "a project's name must end in .mocap.")
    return format


def planned(pattern: str, takes: Sequence[Take], source: Path, format: Format | None) -> dict[Path, list[Take]]:
    """Only some formats take more than one, and the input is replaced only if the pattern is its very name."""
    files: dict[Path, list[Take]] = {}
    spellings: dict[str, Path] = {}
    for index, take in enumerate(takes, 1):
        path = Path(naming.expand(pattern, take, index))
        path = spellings.setdefault(str(path).casefold(), path)  # many disks ignore case
        if path in files and format is not None and "takes" not in format.holds:
            example = Path(pattern).with_stem(Path(pattern).stem + "_{index}")
            raise MocapError(
                f"{files[path][0].name} and {take.name} would both be written to {path}. "
                f"Put {{take}} or {{index}} in the name, as in {example}"
            )
        if path != Path(pattern) and same_file(path, source):
            raise FileError(path, f"is the input, and {pattern} would overwrite it. Name it in full if you mean that.")
        files.setdefault(path, []).append(take)
    return files


def protection(arguments: Namespace, read: Iterable[Path | str | None] = ()) -> Protection:
    """read: what the command reads besides its input."""
    files = [Path(file) for file in (*read, vars(arguments).get("skeleton")) if file]
    return Protection(arguments.overwrite, files, vars(arguments).get("input"))


def check_table_or_project(arguments: Namespace, inputs: Sequence[Path]) -> None:
    """A project is replaced only by itself with more in it, and a production's spreadsheet only on request."""
    if (output := arguments.output) is None:
        return
    if output.suffix.lower() not in (".csv", ".xlsx", ".mocap"):
        raise FileError(output, "must end in .csv, .xlsx or .mocap.")
    if not is_project(output):
        protection(arguments, inputs).check_document(output)
    elif stamp_of(output) and not arguments.overwrite and not any(same_file(output, path) for path in inputs):
        raise FileError(output, "already exists. To put the list into it, name it among the takes too.")


def save_table(arguments: Namespace, table: list[list[str]], title: str) -> None:
    from mocap_studio.shots.writing import lost_rows, write_table  # late: few commands need it

    if stamp_of(path := arguments.output) and (lost := lost_rows(table, path)):
        protection(arguments).refuse(path, would_lose(lost))
    write_table(table, path, title)


def save_project(document: Document, path: Path) -> None:
    project = ProjectFile(path, stamp_of(path))
    try:
        console.warn(project.save(Snapshot.of(document)))
    finally:
        project.close()
