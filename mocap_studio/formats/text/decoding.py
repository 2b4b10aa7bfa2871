"""Text in whatever encoding and with whatever line ends it was saved."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mocap_studio.errors import FileError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "latin-1")
_BLOCK = 1 << 18
"""Characters parsed at once: a few milliseconds, so that other threads get their turn."""
_LONGEST_LINE = 1 << 22
_SAMPLE_BYTES = 1 << 16


def encoding_of(content: bytes) -> str:
    import chardet

    return chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"] or "latin-1"


def decoded(content: bytes) -> str:
    """A name, a small file or the start of one, with lines that end in LF."""
    return io.TextIOWrapper(io.BytesIO(content), encoding_of(content), "replace").read().rstrip("\x1a\0")


def _sample(raw: io.BufferedReader) -> bytes:
    """A large file's first block, and the first other that has more than numbers to judge by."""
    sample = raw.read(_SAMPLE_BYTES)
    if sample.isascii():
        sample += next((block for block in iter(lambda: raw.read(_SAMPLE_BYTES), b"") if not block.isascii()), b"")
    sample += raw.read(4)  # the rest of a character that the block cut in two
    raw.seek(0)
    return sample


class TextSource:
    """A file's lines, one by one or in blocks, all ending in LF."""

    def __init__(self, path: Path, raw: io.BufferedReader) -> None:
        self.path, self._raw, self._size = path, raw, path.stat().st_size
        self._text = io.TextIOWrapper(raw, encoding_of(_sample(raw)), "replace")
        self.line = 0
        """The number of the last line handed out singly."""

    @property
    def share_read(self) -> float:
        return min(1.0, self._raw.tell() / max(1, self._size))

    def next_line(self) -> str:
        """Empty at the end of the file."""
        text = self._rest_of_line()
        self.line += bool(text)
        return text

    def blocks(self) -> Iterator[str]:
        """All the rest, cut at line ends."""
        while block := self._text.read(_BLOCK):
            yield block + self._rest_of_line()

    def error(self, cause: str) -> FileError:
        return FileError(self.path, cause, self.line)

    def _rest_of_line(self) -> str:
        text = self._text.readline(_LONGEST_LINE)
        if len(text) == _LONGEST_LINE and not text.endswith("\0"):
            raise FileError(self.path, f"has a line of over {_LONGEST_LINE:,} characters.")
        return text


@contextmanager
def open_text(path: Path) -> Iterator[TextSource]:
    with path.open("rb") as raw:
        yield TextSource(path, raw)
