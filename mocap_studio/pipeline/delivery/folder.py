"""The folder of a delivery, and its manifest. Only files of an earlier delivery, unchanged, are ever replaced."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mocap_studio.errors import FileError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.model.take import Take
from mocap_studio.pipeline.export.output import OutputSettings, Written, write_output
from mocap_studio.progress import Progress
from mocap_studio.project.source import identity, stamp_of

MANIFEST, REPORT = "manifest.json", "report.html"
_NOT_OURS = "is there already, and is not as an earlier delivery left it. Move it, or choose another folder."


class DeliveryFolder:
    def __init__(self, path: Path, sources: Iterable[Path]) -> None:
        self.path = path
        self.checksums: dict[str, str] = {}
        """Of what has been written, by its path within the folder."""
        self._sources = {identity(source).casefold() for source in sources}
        self._earlier = self._read_manifest()
        with _writing(path):
            path.mkdir(parents=True, exist_ok=True)

    @property
    def left_over(self) -> dict[str, str]:
        """Files of earlier deliveries that are still there."""
        unused = (name for name in self._earlier if name not in self.checksums)
        return {name: self._earlier[name] for name in unused if stamp_of(self.path / name)}

    def protect(self, source: Path) -> None:
        self._sources.add(identity(source).casefold())

    def write(self, take: Take, path: Path, settings: OutputSettings, progress: Progress) -> tuple[list[str], Written]:
        """Returns the names of the files, of which some formats write several, and what went into them."""
        with _writing(path), TemporaryDirectory(prefix=".", dir=self.path) as staging:
            draft = Path(staging, path.name)
            try:
                takes, warnings = write_output([take], draft, settings, progress)
            except FileError as error:
                raise FileError(path.name if error.path.parent == draft.parent else error.path, error.cause) from error
            drafts = {self._claimed(path.with_name(made.name)): made for made in sorted(draft.parent.iterdir())}
            path.parent.mkdir(exist_ok=True)
            for name, made in drafts.items():
                self.checksums[name] = _checksum(made.replace(self.path / name))
        return list(drafts), Written(takes, tuple(text.removeprefix(f"{draft}: ") for text in warnings))

    def write_manifest(self, facts: Mapping[str, Any]) -> None:
        listings = {"files": self.checksums, "left_over": self.left_over}
        listed = {key: [{"path": n, "sha256": total} for n, total in files.items()] for key, files in listings.items()}
        with atomic_write(self.path / MANIFEST) as stream:
            stream.write(json.dumps({**facts, **listed}, indent=2).encode())

    def _claimed(self, path: Path) -> str:
        name = path.relative_to(self.path).as_posix()
        if identity(path).casefold() in self._sources:
            raise FileError(name, "is the source of a take. Choose another folder or name.")
        if name.casefold() in map(str.casefold, self.checksums):
            raise FileError(name, "would be written more than once. Add {take} or {index} to the naming.")
        if stamp_of(path) and not (path.is_file() and _checksum(path) == self._earlier.get(name)):
            raise FileError(name, _NOT_OURS)
        return name

    def _read_manifest(self) -> dict[str, str]:
        path = self.path / MANIFEST
        if not stamp_of(path):
            if stamp_of(self.path / REPORT):
                raise FileError(self.path / REPORT, _NOT_OURS)
            return {}
        try:
            manifest = json.loads(path.read_bytes())
            return {str(file["path"]): file["sha256"] for file in manifest["files"] + manifest["left_over"]}
        except (OSError, ValueError, LookupError, TypeError):
            raise FileError(path, _NOT_OURS) from None


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError.failed(path, "written", error) from error
