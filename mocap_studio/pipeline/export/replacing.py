"""The rule for a file in the way: it stays if the command read it, or if it holds more than is about to be written."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.base import Format
from mocap_studio.formats.sidecar import document as sidecar
from mocap_studio.model.take import Take
from mocap_studio.pipeline.export import contents
from mocap_studio.project.file.archive import is_project
from mocap_studio.project.origins import KeptOrigin
from mocap_studio.project.shot_list.shots import ShotList
from mocap_studio.project.source import same_file
from mocap_studio.project.storage import read_from, read_with
from mocap_studio.wording import listed


def would_lose(things: Sequence[str]) -> str:
    return f"holds {listed(things)}, which would be lost."


@dataclass(frozen=True)
class Protection:
    overwrite: bool = False
    """The user allows what the rule forbids."""
    read: Sequence[Path] = ()
    """Rigs, partners, specs and the like."""
    edited: Path | None = None
    """The input, which may be edited in place."""
    confirmed: Collection[Path] | None = None
    """Where the user was shown the files beside the output that it replaces: those, and no other may go."""
    advice: str = "Choose another name, or give --overwrite."
    in_place: bool = False

    def for_output(self, path: Path, takes: Sequence[Take], clients: Sequence[Path]) -> Protection:
        """clients: the files that it is a copy of, which it never edits in place."""
        own = (self.edited and same_file(self.edited, path)) or any(read_from(take, path) for take in takes)
        in_place = bool(own) and not any(same_file(client, path) for client in clients)
        origins = (take.origin for take in takes if isinstance(take.origin, KeptOrigin))
        inputs = [origin.read_from for origin in origins if origin.read_from]
        others = [Path(file) for take in takes for step in take.history for file, _ in step.files.values()]
        return replace(self, read=(*dict.fromkeys((*self.read, *clients, *inputs, *others)),), in_place=in_place)

    def refuse(self, path: Path, cause: str) -> None:
        if not self.overwrite:
            raise FileError(path, f"{cause} {self.advice}")

    def check_unread(self, path: Path) -> None:
        if not self.in_place and self._was_read(path):
            self.refuse(path, "is an input of this command, or the source of one, and would be replaced.")

    def check_takes(
        self, path: Path, takes: Sequence[Take], format: Format, clients: Sequence[Path], beside: bool = False
    ) -> None:
        """beside: the clips of the clients' files are written too."""
        if self._is_in_the_way(path):
            kept = {thing for client in set(clients) for thing in contents.other_contents(client)}
            lost = [thing for thing in contents.other_contents(path) if thing not in kept]
            if lost := lost or contents.lost_motion(path, takes, format, self.in_place, beside):
                self.refuse(path, would_lose(lost))

    def check_project(self, path: Path, takes: Sequence[Take], shots: ShotList | None, unread: Sequence[str]) -> None:
        if self._is_in_the_way(path) and (lost := contents.lost_work(path, takes, shots, unread)):
            self.refuse(path, would_lose(lost))

    def check_document(self, path: Path, is_alike: Callable[[Path], bool] | None = None) -> None:
        """For an output that is no take. is_alike: tells that a file is an earlier such output."""
        self.check_unread(path)
        if not self._is_in_the_way(path) or not path.stat().st_size or (is_alike and is_alike(path)):
            return
        if is_project(path) or contents.takes_in(path):
            self.refuse(path, would_lose(["a take"]))
        elif is_alike:
            self.refuse(path, would_lose(["something else"]))

    def check_page(self, path: Path, title: str) -> None:
        """For an HTML page whose title begins so."""
        self.check_document(path, lambda page: contents.has_title(page, title))

    def check_beside(self, path: Path) -> Callable[[Sequence[Path]], None]:
        """For `registry.write`."""
        return partial(self._check_beside, path)

    def _check_beside(self, path: Path, files: Sequence[Path]) -> None:
        if self.confirmed is not None:
            foreign = [file for file in files if file not in self.confirmed]
        else:
            foreign = [f for f in files if not _belongs_to(f, path) or (self._was_read(f) and not self.in_place)]
        if foreign:
            self.refuse(path, f"was not written, because that would also replace {listed(f.name for f in foreign)}.")

    def _is_in_the_way(self, path: Path) -> bool:
        return not self.overwrite and os.path.isfile(path)  # noqa: PTH113  (never raises)

    def _was_read(self, path: Path) -> bool:
        inputs = (*self.read, *filter(None, [self.edited])) if self._is_in_the_way(path) else ()
        return any(_is_read_with(path, other) for other in inputs)


def _is_read_with(file: Path, other: Path) -> bool:
    return any(same_file(file, one) for one in read_with(other))


def _belongs_to(file: Path, path: Path) -> bool:
    """Whether it came with an earlier output at this path, and serves no other take, as one ASF serves many AMCs."""
    if file == sidecar.path_of(path):
        return sidecar.is_sidecar(file)
    if not path.is_file():
        return False
    if not any(known.reads_beside for known in registry.formats() if path.suffix.lower() in known.extensions):
        return True
    alike = (other for other in path.parent.iterdir() if other.suffix.lower() == path.suffix.lower())
    return _is_read_with(file, path) and not any(_is_read_with(file, o) for o in alike if not same_file(o, path))
