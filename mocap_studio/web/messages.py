"""Messages name files by their paths, and a client is not to learn those."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

_FOLDERS = re.compile(r"""(?<![^\s"'(=])(?:[A-Za-z]:|~)?[/\\](?!\s)(?:[^/\\:\n]*[/\\])+""")
"""From the root to the last separator. Names may have spaces, so it rather takes too much than too little."""


def without_paths(message: str, files: Iterable[Path] = ()) -> str:
    """Only the files' names are left. files: those that the message is known to be about."""
    folders = {folder for file in files for folder in (file.parent, Path(os.path.realpath(file)).parent) if folder.name}
    for folder in sorted(map(str, folders), key=len, reverse=True):
        message = message.replace(folder + os.sep, "")
    return _FOLDERS.sub("", message)
