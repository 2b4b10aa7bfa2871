"""`render`: a film or a contact sheet of each take."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from mocap_studio.cli import console
from mocap_studio.cli.outputs import planned, protection
from mocap_studio.cli.reading import read_input
from mocap_studio.errors import FileError, MocapError
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.core.running import attempt
from mocap_studio.operations.media import AttachCharacter, AttachSet, AttachSound
from mocap_studio.system_libraries import library_advice


def run(arguments: Namespace) -> int:
    try:
        from mocap_studio.gui.render.preview import Preview, start_without_window
    except ImportError as error:
        raise MocapError(
            f"Qt, which draws the preview, cannot be loaded: {error}. {library_advice()}".strip()
        ) from error
    settings = _size(arguments.size), arguments.fps, arguments.view
    if Preview(Path(arguments.output), *settings).kind != ".mp4" and arguments.sound:
        raise MocapError("Only an .mp4 can hold sound.")
    files = planned(arguments.output, read_input(arguments).takes, arguments.input, None)
    if crowded := next((path for path, takes in files.items() if len(takes) > 1), None):
        raise FileError(crowded, "can show one take. Put {take} or {index} in the name, or choose one with --take.")
    console.warn(start_without_window())
    named: list[tuple[Callable[[str], Operation], str | None]] = [(AttachSound, arguments.sound)]
    named += [(AttachCharacter, arguments.character), *((AttachSet, file) for file in arguments.set)]
    for path, (take,) in files.items():
        for operation in [kind(file) for kind, file in named if file]:
            attached = attempt(operation, take, Selection())
            console.warn(attached.warnings)
            take = attached.take
        media = take.media
        shown = [media.character, *media.scenery, *(one.path for one in (media.video, media.sound) if one)]
        protection(arguments, shown).check_document(path)
        with console.progress_line(f"Rendering {path.name}") as progress:
            written = Preview(path, *settings).write(take, progress)
        print(written)
    return 0


def _size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    width, _, height = text.lower().partition("x")
    if not (width.isdecimal() and height.isdecimal()):
        raise MocapError(f"--size must be a width and a height, such as 1280x720, not {text}.")
    return int(width), int(height)
