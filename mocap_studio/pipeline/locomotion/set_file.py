"""A locomotion set, and the TOML file that holds it."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomli_w

from mocap_studio.algorithms.locomotion.clips import CYCLES, KINDS, Kind
from mocap_studio.errors import FileError, MocapError, did_you_mean
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.formats.client_file.copies import CHARACTER
from mocap_studio.formats.naming import safe_name
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.formats.text.quoted import unquoted

VERSION = 1
IN_PLACE = "_InPlace"
"""Ends the name of a clip's second file."""
ENDS: dict[Kind, tuple[tuple[Kind, ...], tuple[Kind, ...]]] = {
    "start": (("idle",), ("loop",)),
    "stop": (("loop",), ("idle",)),
    "turn": (CYCLES, CYCLES),
}
"""The kinds that a transition may come from, and go to."""
_CLIP_KEYS = {key: key for key in ("name", "kind", "take", "first", "last", "mirror", "speed")}
_CLIP_KEYS |= {"from": "leaves", "to": "enters"}
_SET_KEYS = ("character", "preset", "format", "fps", "into", "hands")
_NUMBERS = ("version", "fps", "first", "last", "speed")
_MOST_BYTES = 1 << 20


@dataclass(frozen=True)
class SetClip:
    name: str
    kind: Kind
    take: str
    """A file, as walk.bvh or shoot.mocap#walk; in the window also the name of an open take."""
    first: int | None = None
    last: int | None = None
    mirror: str = ""
    """The name of its mirror image, which is then built too."""
    speed: float | None = None
    """A loop's, in cm/s."""
    leaves: str = ""
    enters: str = ""
    """The idle or loop at each end of a transition; without a name, the one that is nearest in velocity."""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, self.mirror) if self.mirror else (self.name,)


@dataclass(frozen=True)
class LocomotionSet:
    """It may be unfinished while it is edited: see `check`."""

    clips: tuple[SetClip, ...] = ()
    character: str = ""
    """A file to retarget onto; without one, the first clip's skeleton serves."""
    preset: str = ""
    format: str = ""
    fps: float | None = None
    into: str = ""
    hands: str = ""
    """A stock hand pose."""
    folder: Path = Path()
    """Where its paths start."""

    def cycles(self, kinds: Collection[Kind] = CYCLES) -> list[str]:
        return [name for clip in self.clips if clip.kind in kinds for name in clip.names]

    def check(self) -> None:
        """Refuses what cannot be built, as far as that shows without the takes."""
        if not self.clips:
            raise MocapError("The set has no clips.")
        taken = set[str]()
        for clip in self.clips:
            for name in (own + ending for own in clip.names for ending in ("", IN_PLACE)):
                if safe_name(name) != name or not name.isprintable():
                    raise MocapError(f'"{name}" cannot be the name of a clip, which also names its file.')
                if name.casefold() in taken:
                    raise MocapError(f"Two clips would be called {name}.")
                taken.add(name.casefold())
        for clip in self.clips:
            self._check_clip(clip)

    def _check_clip(self, clip: SetClip) -> None:
        if clip.first is not None and clip.last is not None and clip.last <= clip.first:
            raise MocapError(f"{clip.name}: its last frame, {clip.last}, is not after its first, {clip.first}.")
        if clip.speed is not None and clip.kind != "loop":
            raise MocapError(f"{clip.name}: only a loop has a speed. A transition takes that of its loop.")
        if clip.kind in CYCLES and (clip.leaves or clip.enters):
            raise MocapError(f"{clip.name}: only a start, a stop or a turn has a from and a to.")
        for key, name, kinds in zip(("from", "to"), (clip.leaves, clip.enters), ENDS.get(clip.kind, ())):
            if not (known := self.cycles(kinds)):
                raise MocapError(f"{clip.name}: the set has no {' or '.join(kinds)} for this {clip.kind} to join.")
            if name and name not in known:
                raise MocapError(f"{clip.name}: {key} must be one of {', '.join(known)}, not {name}.")

    def moved_to(self, folder: Path | None, open_takes: Collection[str] = ()) -> LocomotionSet:
        """With its paths starting at another folder, or absolute. open_takes: names that are no paths."""

        def moved(text: str) -> str:
            if not text or text in open_takes or text.startswith("~"):
                return text
            path = os.path.normpath((self.folder / text).absolute())
            try:
                return Path(os.path.relpath(path, folder)).as_posix() if folder else path
            except ValueError:  # another drive
                return path

        return replace(
            self,
            clips=tuple(replace(clip, take=moved(clip.take)) for clip in self.clips),
            character=moved(self.character),
            preset=moved(self.preset) if self.preset.endswith(".toml") else self.preset,
            into=self.into if self.into == CHARACTER else moved(self.into),
            folder=folder or Path(),
        )


def load_set(path: Path) -> LocomotionSet:
    try:
        if not path.is_file() or path.stat().st_size > _MOST_BYTES:
            raise MocapError("is no locomotion set, a small TOML file." if path.exists() else "there is no such file.")
        return _parsed(tomllib.loads(decoded(path.read_bytes())), path.absolute().parent)
    except OSError as error:
        raise FileError.failed(path, "read", error) from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FileError(path, f"is not valid TOML: {error}.") from error
    except MocapError as error:
        raise FileError(path, str(error)) from error


def save_set(locomotion: LocomotionSet, path: Path) -> None:
    """Its paths are written as they are: see `moved_to`."""

    def stated(source: object, keys: Mapping[str, str]) -> dict[str, Any]:
        return {key: value for key, own in keys.items() if (value := getattr(source, own)) not in ("", None)}

    head = tomli_w.dumps({"version": VERSION} | stated(locomotion, {key: key for key in _SET_KEYS}))
    clips = ("\n[[clip]]\n" + tomli_w.dumps(stated(clip, _CLIP_KEYS)) for clip in locomotion.clips)
    with atomic_write(path) as stream:
        stream.write("".join([head, *clips]).encode("utf-8", "replace"))


def typed_value(key: str, text: str) -> Any:
    """What a form's text means for a setting, by the file's rules. No text unsets it."""
    if not text:
        return None if key in _NUMBERS else ""
    return _checked({key: text}, [key], "")[key]


def _parsed(values: dict[str, Any], folder: Path) -> LocomotionSet:
    version, clips = unquoted(values.pop("version", None)), values.pop("clip", [])
    if type(version) is not int or version < 1:
        raise MocapError(f"is no locomotion set, which begins with the line: version = {VERSION}")
    if version > VERSION:
        raise MocapError(f"is a set of version {version}, and this program reads up to {VERSION}. Update it.")
    if not (isinstance(clips, list) and all(isinstance(clip, dict) for clip in clips)):
        raise MocapError("each clip must be a table under a line [[clip]].")
    settings = _checked(values, (*_SET_KEYS, "clip"), "")
    return LocomotionSet(tuple(_clip(own, n) for n, own in enumerate(clips, 1)), folder=folder, **settings)


def _clip(values: Mapping[str, Any], number: int) -> SetClip:
    place = f"clip {number}: "
    values = _checked(values, _CLIP_KEYS, place)
    for key in ("name", "kind", "take"):
        if not values.get(key):
            raise MocapError(f"{place}it needs a {key}.")
    if (kind := values["kind"].lower()) not in KINDS:
        raise MocapError(f"{place}kind must be one of {', '.join(KINDS)}, not {values['kind']}.")
    return SetClip(**{_CLIP_KEYS[key]: value for key, value in values.items()} | {"kind": kind})


def _checked(values: Mapping[str, Any], keys: Collection[str], place: str) -> dict[str, Any]:
    checked: dict[str, Any] = {key: unquoted(value) if key in _NUMBERS else value for key, value in values.items()}
    for key, value in checked.items():
        if key not in keys:
            hint = did_you_mean(key, keys) or f" There are: {', '.join(keys)}."
            raise MocapError(f"{place}{key} is no setting here.{hint}")
        if key in ("first", "last"):
            if type(value) is not int or value < 0:
                raise MocapError(f"{place}{key} must be a frame, counted from 0, not {value}.")
        elif key in _NUMBERS:
            if type(value) not in (int, float) or not 0 < value <= 10_000:
                raise MocapError(f"{place}{key} must be a number above 0 and up to 10000, not {value}.")
        elif not isinstance(value, str) or "\0" in value:
            raise MocapError(f"{place}{key} must be text in quotes.")
    return checked
