"""Messages name files by their paths, and a client is not to learn those."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

_FOLDERS = re.compile(r"""(?<![^\s"'(=])(?:[A-Za-z]:|~)?[/\\](?!\s)(?:[^/\\:\n]*[/\\])+""")
"""From the root to the last separator. Names may have spaces, so it rather takes too much than too little."""
_OPENING_FOLDERS = re.compile(r"^[^:\n]*[/\\](?=[^:/\\]+: )")
"""Of a relative path, which can only be known by its place before a message's first colon."""


def without_paths(message: str, files: Iterable[Path] = ()) -> str:
    """Only the files' names are left. files: those that the message is known to be about."""
    folders = {folder for file in files for folder in (file.parent, Path(os.path.realpath(file)).parent) if folder.name}
    for folder in sorted(map(str, folders), key=len, reverse=True):
        message = message.replace(folder + os.sep, "")
    return _FOLDERS.sub("", message)


def without_opening_path(problem: str) -> str:
    """For a message that may start with a path, as the user typed it."""
    return _OPENING_FOLDERS.sub("", without_paths(problem))


def telling_ends(paths: Iterable[Path]) -> dict[Path, str]:
    """For each path, as little of its end as tells it from the others."""
    parts = {path: Path(os.path.abspath(path)).parts[1:] for path in paths}  # noqa: PTH100  (keeps links)
    distinct, length = set(parts.values()), 1
    while len({one[-length:] for one in distinct}) < len(distinct):
        length += 1
    return {path: "/".join(one[-length:]) for path, one in parts.items()}
