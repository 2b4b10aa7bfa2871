"""The errors that users are meant to read."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class MocapError(Exception):
    """Bad input or an impossible request. The message is complete, and is shown without a traceback."""


class FileError(MocapError):
    """A file cannot be read or written."""

    def __init__(self, path: Path | str, cause: str, line: int | None = None) -> None:
        super().__init__(f"{path}, line {line}: {cause}" if line else f"{path}: {cause}")
        self.path, self.cause, self.line = Path(path), cause, line

    @classmethod
    def failed(cls, path: Path | str, deed: str, error: OSError) -> FileError:
        """In the system's words. deed: such as "read" or "written"."""
        return cls(path, f"cannot be {deed}: {system_cause(error)}.")


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def is_in_use(error: OSError) -> bool:
    """Windows' sharing and lock violations, which Python reports as a lack of permission."""
    return getattr(error, "winerror", None) in (32, 33)


def system_cause(error: OSError) -> str:
    """To stand after a colon, without the number and path that the error prints."""
    if is_in_use(error):
        return "it is open in another program"
    cause = error.strerror or str(error)
    return cause[:1].lower() + cause[1:]


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to an error about an unknown word; empty when nothing is like it."""
    by_lower_case = {name.lower(): name for name in known}
    near = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[near[0]]}?" if near else ""
