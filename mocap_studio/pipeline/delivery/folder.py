"""The folder of a delivery, and its manifest. Only files of an earlier delivery, unchanged, are ever replaced."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mocap_studio.errors import FileError
from mocap_studio.formats.atomic import atomic_write, move_into_place
from mocap_studio.pipeline.delivery.journal import Journal
from mocap_studio.pipeline.delivery.proving import TWICE, Proof
from mocap_studio.pipeline.export.contents import has_title
from mocap_studio.project.source import file_checksum, identity, stamp_of

MANIFEST, REPORT, TITLE = "manifest.json", "report.html", "Delivery"
_NOT_OURS = "is there already, and is not as an earlier delivery left it. Move it, or choose another folder."


class DeliveryFolder:
    def __init__(self, path: Path, sources: Iterable[Path], overwrite: bool = False) -> None:
        """overwrite: also replace files that no delivery wrote. Sources never are."""
        self.path, self.journal, self._overwrite = path, Journal(path), overwrite
        self.checksums: dict[str, str] = {}
        """Of what has been written, by its path within the folder."""
        self._names: set[str] = set()
        self._sources = {identity(source).casefold() for source in sources}
        report = path / REPORT
        if stamp_of(report) and not overwrite and not has_title(report, TITLE):
            raise FileError(report, _NOT_OURS)
        self.earlier = self._read_manifest()
        """The checksums that the last manifest lists."""

    def left_over(self) -> dict[str, str]:
        """Files of earlier deliveries that are still there, unchanged."""
        found = {name: file_checksum(self.path / name) for name in self.journal.owned if name not in self.checksums}
        return {name: checksum for name, checksum in sorted(found.items()) if checksum in self.journal.owned[name]}

    def begin(self, facts: Mapping[str, Any]) -> None:
        """From here on, neither manifest nor report vouches for a file that may be replaced."""
        self.journal.add(self.earlier)
        with _writing(self.path / REPORT):
            (self.path / REPORT).unlink(missing_ok=True)
        self.write_manifest(facts, {})

    def protect(self, sources: Iterable[str]) -> None:
        self._sources |= {identity(Path(source)).casefold() for source in sources}

    def place(self, names: Sequence[str], proof: Proof) -> None:
        """None of them, if any may not be. A file that is there as it should be is left alone."""
        present = {name: self._claimed(name, proof.files[name]) for name in names}
        for name in names:
            if present[name] != proof.files[name]:
                with _writing(Path(name)):
                    (self.path / name).parent.mkdir(exist_ok=True)
                    move_into_place(proof.drafts[name], self.path / name)
            self.checksums[name] = proof.files[name]
            self._names.add(name.casefold())

    def write_manifest(self, facts: Mapping[str, Any], left_over: Mapping[str, str]) -> None:
        listings = {"files": self.checksums, "left_over": left_over}
        listed = {key: [{"path": n, "sha256": total} for n, total in files.items()] for key, files in listings.items()}
        with self.drafted(MANIFEST) as draft, atomic_write(draft) as stream:
            stream.write(json.dumps({**facts, **listed}, indent=2).encode())

    @contextmanager
    def drafted(self, name: str) -> Iterator[Path]:
        """Where to write it, so that a kill leaves no temporary file among those of the client."""
        yield self.journal.scratch / name
        with _writing(self.path / name):
            move_into_place(self.journal.scratch / name, self.path / name)

    def _claimed(self, name: str, wanted: str) -> str:
        """Returns the checksum of what is there."""
        path = self.path / name
        if identity(path).casefold() in self._sources:
            raise FileError(name, "is the source of a take. Choose another folder or name.")
        if name.casefold() in self._names:
            raise FileError(name, TWICE)
        present = file_checksum(path)
        if stamp_of(path) and not self._overwrite and present not in {wanted, *self.journal.owned[name]}:
            raise FileError(name, _NOT_OURS)
        return present

    def _read_manifest(self) -> dict[str, str]:
        path = self.path / MANIFEST
        try:
            manifest = json.loads(path.read_bytes())
            return {str(file["path"]): str(file["sha256"]) for file in manifest["files"] + manifest["left_over"]}
        except (OSError, ValueError, LookupError, TypeError):
            foreign = next((file for file in (path, self.path / REPORT) if stamp_of(file)), None)
            if foreign and not self._overwrite:
                raise FileError(foreign, _NOT_OURS) from None
            return {}


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError.failed(path, "written", error) from error
