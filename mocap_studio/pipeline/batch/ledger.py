"""What batches have written to a folder: a line of JSON for each finished input, only ever added to."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from mocap_studio.errors import FileError

VERSION = 1


@dataclass(frozen=True)
class Record:
    input: str
    source: str
    """The input's checksum."""
    order: str
    """The checksum of the recipe and all settings."""
    files: dict[str, str]
    """Checksums, by path below the output folder."""
    moved: float
    warnings: list[str]


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.latest: dict[str, Record] = {}
        """By input."""
        self.makers: dict[str, dict[str, str]] = {}
        """By output, the input that each of its versions came from, by checksum."""
        with suppress(OSError):
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, TypeError, KeyError, AttributeError):  # cut short: that file is done again
                    values = json.loads(line)
                    if values.pop("version") == VERSION:
                        self._note(Record(**values))

    def add(self, record: Record) -> None:
        try:
            with self.path.open("a", encoding="ascii") as stream:
                stream.write("\n" + json.dumps({"version": VERSION, **asdict(record)}))
        except OSError as error:
            raise FileError.failed(self.path, "written", error) from error
        self._note(record)

    def _note(self, record: Record) -> None:
        for name, checksum in record.files.items():
            self.makers.setdefault(name, {})[checksum] = record.input
        self.latest[record.input] = record
