"""What an unfinished delivery has done, kept in its folder so that a rerun can go on. It goes when all is done."""

from __future__ import annotations

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

import mocap_studio
from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.pipeline.delivery.proving import Job, Proof
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.store import Stored
from mocap_studio.project.slot import Slot
from mocap_studio.project.source import file_checksum
from mocap_studio.user.lock import Lock

OWN_FOLDER = ".mocap-delivery"
_LEAVING_SECONDS = 2
"""The workers of a killed run share its lock, until they have noticed."""


class Journal:
    def __init__(self, delivery: Path) -> None:
        self._folder = delivery / OWN_FOLDER
        self.scratch = self._folder / "work" / uuid4().hex[:8]
        self.owned = defaultdict[str, set[str]](set)
        """By path within the delivery, the checksum of each version that a delivery put there, or was about to."""
        self._records: dict[str, Mapping[str, Any]] = {}
        self._finished = False

    @contextmanager
    def opened(self) -> Iterator[None]:
        lock = Lock(self._folder / "lock")
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if not lock.acquire(_LEAVING_SECONDS):
                raise FileError(self._folder.parent, "another delivery is being written to it.")
            self.scratch.mkdir(parents=True)
        except OSError as error:
            lock.release()
            raise FileError.failed(self._folder.parent, "written", error) from error
        try:
            for path in self._folder.glob("*.json"):
                with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                    self._note(json.loads(path.read_bytes()))
            yield
        finally:
            shutil.rmtree(self.scratch.parent, ignore_errors=True)
            for path in self._folder.iterdir() if self._finished else ():
                if path != lock.path:
                    path.unlink(missing_ok=True)
            lock.release()
            with suppress(OSError):
                self._folder.rmdir()

    def finish(self) -> None:
        self._finished = True

    def add(self, files: Mapping[str, str], key: str = "", proof: Proof | None = None) -> None:
        """Before the files are placed, so that each is always known to be a delivery's."""
        record: dict[str, Any] = {"files": files}
        if key and proof:
            record |= {"key": key, "clients": proof.clients, "verdicts": list(map(asdict, proof.verdicts))}
        with atomic_write(self._folder / f"{uuid4().hex}.json") as stream:
            stream.write(json.dumps(record, default=_plain).encode())
        self._note({"files": files})

    def earlier_proof(self, key: str) -> Proof | None:
        """If that job was done, and its files are still as they were judged."""
        if (record := self._records.get(key)) is None:
            return None
        files = {self._folder.parent / name: known for name, known in record["files"].items()}
        files |= {Path(name): known for name, known in record["clients"].items()}
        return _structured(record) if all(file_checksum(file) == known for file, known in files.items()) else None

    def _note(self, record: Mapping[str, Any]) -> None:
        for name, checksum in record["files"].items():
            self.owned[name].add(checksum)
        if "key" in record:
            self._records[record["key"]] = record


def key_of(job: Job) -> str:
    """Equal for jobs that give the same files and verdicts. Empty for a take that is only in memory."""
    states = [_state(job.entry, slot) for slot in job.entry.slots]
    rig = file_checksum(Path(job.spec.skeleton)) if job.spec.skeleton else ""
    facts = (mocap_studio.__version__, job.terms.spec, job.terms.conversion, rig, job.pattern, job.number)
    return sha256(ascii((facts, job.entry.name, states)).encode()).hexdigest() if all(states) else ""


def _state(entry: Entry, slot: Slot) -> object:
    source = entry.source
    if isinstance(slot.fetch, Stored):
        return slot.fetch.name
    if source and slot.fetch == source.read:
        files = registry.files_read(source.path, source.options)
        return list(map(file_checksum, files)), source.options, source.index
    return None


def _plain(value: Any) -> object:
    return str(value) if isinstance(value, Path) else value.item()


def _structured(record: Mapping[str, Any]) -> Proof | None:
    import cattrs

    from mocap_studio.operations.core.base import Operation

    converter = cattrs.Converter()
    converter.register_structure_hook(Operation, lambda value, kind: None)  # verdicts hold no repairs
    try:
        return converter.structure(record, Proof)
    except cattrs.BaseValidationError:  # that take is done again
        return None
