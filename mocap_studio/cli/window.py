"""No command: the window."""

from __future__ import annotations

import os
from argparse import Namespace

from mocap_studio.cli.arguments import COMMANDS
from mocap_studio.cli.reading import read_options
from mocap_studio.errors import FileError, MocapError, did_you_mean
from mocap_studio.operations.core.registry import operations
from mocap_studio.system_libraries import library_advice, x11_plugin_fails


def run(arguments: Namespace) -> int:
    for path in arguments.paths:
        if os.path.exists(path):  # noqa: PTH110  (never raises)
            continue
        if path.suffix or len(path.parts) > 1:
            raise FileError(path, "there is no such file or folder.")
        raise MocapError(f"{path} is not a command, a file or a folder.{_hint(str(path))}")
    options = read_options(arguments)
    try:
        from mocap_studio.gui.shell.application import launch
    except ImportError as error:
        raise MocapError(f"The window cannot start. {library_advice() or f'Qt cannot be loaded: {error}.'}") from error
    if x11_plugin_fails() and (advice := library_advice()):
        raise MocapError(f"The window cannot start. {advice}")
    return launch(arguments.paths, options)


def _hint(word: str) -> str:
    if word in COMMANDS:
        return " A command must come first."
    if word in operations():
        return f" It is an operation: mocap-studio apply IN -o OUT --do {word}"
    return did_you_mean(word, COMMANDS) or f" The commands are {', '.join(COMMANDS)}."
