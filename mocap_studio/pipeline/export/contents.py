"""What a file that is in the way holds, in words."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.base import Format
from mocap_studio.formats.rigs import clip_names
from mocap_studio.formats.sidecar import document as sidecar
from mocap_studio.model.building import unique_names
from mocap_studio.model.take import Step, Take
from mocap_studio.project.file.archive import ProjectFile
from mocap_studio.project.shot_list.shots import ShotList

_PARTS: Mapping[str, tuple[str, Callable[[Take], object]]] = {
    "skeleton": ("a skeleton", lambda take: len(take.skeleton)),
    "markers": ("markers", lambda take: take.markers),
    "scalars": ("scalar channels", lambda take: take.scalars),
    "analog": ("analog channels", lambda take: take.analog),
    "events": ("events", lambda take: take.events),
}
"""By the feature of a format that holds it."""
_HEAD_BYTES = 2048
_OF_ANY_PROGRAM = (".csv", ".tsv", ".txt", ".xml")


def other_contents(path: Path) -> Sequence[str]:
    """What no take holds, such as meshes. Nothing for a damaged file."""
    with suppress(MocapError, OSError):
        named = (known for known in registry.formats() if path.suffix.lower() in known.extensions)
        format = next((known for known in named if not known.read), None) or registry.format_of(path)
        return format.other_contents(path) if format.other_contents else ()
    return ()


def has_title(page: Path, title: str) -> bool:
    with suppress(OSError), page.open("rb") as stream:
        return f"<title>{title}".encode() in stream.read(_HEAD_BYTES)
    return False


def takes_in(path: Path) -> Sequence[Take]:
    """None where it cannot be read."""
    try:
        return registry.read(path).takes
    except MocapError:
        return ()


def lost_motion(path: Path, takes: Sequence[Take], format: Format, in_place: bool, beside: bool = False) -> list[str]:
    """The takes, and parts of takes, that the file has and these would not give it. An edit may remove parts.

    beside: the format also writes the clips of a client's file.
    """
    table, kept = path.suffix.lower() in _OF_ANY_PROGRAM, _parts(takes) & format.holds
    with suppress(MocapError):
        held = registry.format_of(path).holds
        if not table and not sidecar.exists(path) and "takes" not in held and held & _PARTS.keys() <= kept:
            return []
    if not (old := takes_in(path)):
        return ["something that is no take"] if table and path.stat().st_size else []

    @cache
    def drafted() -> Sequence[Take]:
        with TemporaryDirectory() as folder:
            registry.write(takes, draft := Path(folder, path.name), format=format, for_engine=sidecar.exists(path))
            return takes_in(draft)

    names = [take.name for take in drafted()] if beside and len(old) > 1 else clip_names(takes)
    lost = [f"the take {take.name}" for take in old if len(old) > 1 and take.name not in names and not in_place]
    missing = (_parts(old) & _parts(takes) if in_place else _parts(old)) - kept
    if missing:  # an earlier output of the same input may have what this edit removes
        missing -= _parts([take.origin.load() for take in takes if take.origin]) - _parts(takes)
    if missing:  # formats turn one part into another, as joints into markers
        missing -= _parts(drafted())
    return lost + [words for feature, (words, _) in _PARTS.items() if feature in missing]


def _parts(takes: Sequence[Take]) -> set[str]:
    return {feature for feature, (_, has) in _PARTS.items() if any(map(has, takes))}


def _repeats(step: Step, old: Step) -> bool:
    """A later version may have added parameters."""
    same_values = all(step.parameters.get(key) == value for key, value in old.parameters.items())
    return step.operation == old.operation and same_values


def lost_work(path: Path, takes: Sequence[Take], shots: ShotList | None, unread: Sequence[str]) -> list[str]:
    """What a project has and one of these takes would not. Steps that one command made do not count."""
    project = ProjectFile(path)
    try:
        document = project.open()
        new = dict(zip(unique_names((take.name for take in takes), "Take"), takes))
        lost = [f"the take {entry.name}" for entry in document.entries if entry.name not in (*new, *unread)]
        for entry in document.entries:
            if entry.edited and entry.name in new and not project.scripted:
                steps = iter(new[entry.name].history)
                kept = all(any(_repeats(step, old) for step in steps) for old in entry.peek().history)
                lost += [] if kept else [f"edits of {entry.name}"]
        return lost + (["a shot list"] if document.shots.shots and not (shots and shots.shots) else [])
    except MocapError:
        return ["something that this version cannot read"] if path.stat().st_size else []
    finally:
        project.let_go()
