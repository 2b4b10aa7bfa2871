"""`recipe`: a take's history as a recipe."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from mocap_studio.cli import console
from mocap_studio.cli.outputs import protection
from mocap_studio.errors import FileError
from mocap_studio.pipeline.recipes import recipe
from mocap_studio.project.file.archive import ProjectFile, is_project
from mocap_studio.wording import plural


def run(arguments: Namespace) -> int:
    path, output = arguments.project, arguments.output
    if not is_project(path):
        raise FileError(path, "is not a project. Only a .mocap file keeps a take's history.")
    if is_project(output):
        raise FileError(output, f"is the name of a project. Name the recipe like clean{recipe.EXTENSION}.")
    protection(arguments, [path]).check_document(output, _is_recipe)
    entries = ProjectFile(path).open().entries
    found = [entry for entry in entries if arguments.take in (None, entry.name)]
    if len(found) != 1:
        raise FileError(path, f"name one of its takes with --take: {', '.join(entry.name for entry in entries)}.")
    take = found[0].peek()
    console.warn(recipe.save(take, output, entries, path))
    print(f"Wrote {output}: {plural(len(take.history), 'step')}.")
    return 0


def _is_recipe(path: Path) -> bool:
    return path.suffix.lower() == recipe.EXTENSION or recipe.has_header(path)
