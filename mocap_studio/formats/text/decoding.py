"""Text in whatever encoding and with whatever line ends it was saved."""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mocap_studio.errors import FileError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BLOCK = 1 << 18
"""Characters parsed at once: a few milliseconds, so that other threads get their turn."""
_LONGEST_LINE = 1 << 22


def encoding_of(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if len(start) >= 8 and any(start[:8]):
        if not any(start[1:8:2]):
            return "utf-16-le"
        if not any(start[0:8:2]):
            return "utf-16-be"
    return "utf-8-sig"


def decoded_start(start: bytes) -> str:
    """A file's first bytes as text, for a sniffer."""
    return start.decode(encoding_of(start), "replace")


def decoded(content: bytes) -> str:
    """All of a small file, with lines that end in LF."""
    encoding = encoding_of(content)
    text = _repaired(content.decode(encoding, _on_bad_bytes(encoding)))
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a\0")


def _on_bad_bytes(encoding: str) -> str:
    """UTF-8 keeps them, for `_repaired`."""
    return "surrogateescape" if encoding == "utf-8-sig" else "replace"


def _repaired(text: str) -> str:
    """Text that was not UTF-8 after all, read as Windows-1252, or else as Latin-1."""
    if text.isascii():
        return text
    raw = text.encode("utf-8", "surrogateescape")
    for encoding in ("utf-8", "cp1252"):
        try:
            return raw.decode(encoding)
        except UnicodeDecodeError:
            continue
    return raw.decode("latin-1")


class TextSource:
    """A file's lines, one by one or in blocks, all ending in LF."""

    def __init__(self, path: Path, raw: io.BufferedReader) -> None:
        self.path, self._raw, self._size = path, raw, path.stat().st_size
        encoding = encoding_of(raw.peek(8))
        self._text = io.TextIOWrapper(raw, encoding, _on_bad_bytes(encoding))
        self.line = 0
        """The number of the last line handed out singly."""

    @property
    def share_read(self) -> float:
        return min(1.0, self._raw.tell() / max(1, self._size))

    def next_line(self) -> str:
        """Empty at the end of the file."""
        text = self._rest_of_line()
        self.line += bool(text)
        return _repaired(text)

    def blocks(self) -> Iterator[str]:
        """All the rest, cut at line ends."""
        while block := self._text.read(_BLOCK):
            yield _repaired(block + self._rest_of_line())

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
