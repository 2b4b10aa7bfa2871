"""Attaching reference video and sound, a character and a set. The motion is not touched."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from mocap_studio.errors import FileError, MocapError
from mocap_studio.media.containers import clock_span
from mocap_studio.model.media import LENSES, VIEWPORT_LENS, Kind, Reference, SavedCamera
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress

DAY = 86_400


def _with_media(take: Take, **changed: Any) -> Take:
    media = replace(take.media, **changed)
    return take if media == take.media else replace(take, media=media)


@dataclass(frozen=True)
class _OnMedia(Operation):
    group = "Reference"
    scope = Scope.NONE
    by_hand = True
    keeps_capture = True


@dataclass(frozen=True)
class _Attach(_OnMedia):
    kind: ClassVar[Kind]

    file: str = parameter("", "The file. Leave it out to move the one that is attached.")
    offset: float | None = parameter(
        None, "How long after the take's first frame the file starts.", unit="s", low=-DAY, high=DAY, unset="timecode"
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        attached, first = take.media.of(self.kind), float(take.timebase.start)
        if self.file:
            attached = Reference(str(Path(self.file).absolute()), first, take.fps)
        elif attached is None:
            raise MocapError(f"{take.name} has no {self.kind} yet. Name one with file=.")
        path, offset, warnings = Path(attached.path), self.offset, []
        span = clock_span(path, self.kind) if self.file or offset is None else None
        if offset is not None:
            how = f"{abs(offset):g} s {'before' if offset < 0 else 'after'} the take's first frame"
        elif span and span[0] <= first + take.duration and span[1] >= first:
            offset, how = span[0] - first, "by its timecode"
        else:
            offset, how = 0.0, "with the take's first frame"
            warnings = [f"The timecode of {path.name} does not overlap the take's. Set an offset."] if span else []
        placed = self._completed(replace(attached, start=first + offset))
        return Result(_with_media(take, **{self.kind: placed}), f"{path.name} starts {how}.", tuple(warnings))

    def _completed(self, reference: Reference) -> Reference:
        return reference


@dataclass(frozen=True)
class AttachVideo(_Attach):
    """Play a video or an image sequence in sync with the take.

    For a sequence, name any one of its images. A file without timecode starts with the take.
    """

    name, label, kind = "attach-video", "Attach video", "video"

    fps: float | None = parameter(None, "An image sequence's rate; by default the take's.", low=0.1, high=10_000)

    def _completed(self, reference: Reference) -> Reference:
        return replace(reference, fps=self.fps or reference.fps)


@dataclass(frozen=True)
class AttachSound(_Attach):
    """Play a sound, or the sound of a video, in sync with the take, and put it in rendered previews.

    A file without timecode starts with the take.
    """

    name, label, kind = "attach-sound", "Attach sound", "sound"


@dataclass(frozen=True)
class _AttachMeshes(_OnMedia):
    suffixes: ClassVar[tuple[str, ...]]

    file: str = parameter("", "The file.")

    def _path(self) -> Path:
        path = Path(self.file).absolute()
        if not self.file:
            raise MocapError(f"Name a file for {self.name} with file=.")
        if path.suffix.lower() not in self.suffixes:
            raise FileError(path, f"{self.name} needs one of {', '.join(self.suffixes)}.")
        if not os.path.isfile(path):  # noqa: PTH113  (never raises)
            raise FileError(path, "there is no such file.")
        return path


@dataclass(frozen=True)
class AttachCharacter(_AttachMeshes):
    """Show the skinned mesh of an FBX or glTF file on the take's skeleton.

    The take must have the character's joints. Retarget any other take to it instead.
    """

    name, label, suffixes = "attach-character", "Attach character", (".fbx", ".glb", ".gltf")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not len(take.skeleton):
            raise MocapError(f"{take.name} has no skeleton to wear a character.")
        path = self._path()
        return Result(_with_media(take, character=str(path)), f"{path.name} is the character.")


@dataclass(frozen=True)
class AttachSet(_AttachMeshes):
    """Show the meshes of an FBX, glTF or OBJ file round the take, standing still. A take can have several."""

    name, label, suffixes = "attach-set", "Attach set", (*AttachCharacter.suffixes, ".obj")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        path = self._path()
        scenery = tuple(dict.fromkeys((*take.media.scenery, str(path))))
        return Result(_with_media(take, scenery=scenery), f"{path.name} is in the set.")


@dataclass(frozen=True)
class DetachMedia(_OnMedia):
    """Take the reference video, the sound, the character or the whole set off the take. The file stays where it is."""

    name, label = "detach-media", "Detach file"

    what: Literal["video", "sound", "character", "set"] = parameter("video", "Which of them.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if self.what == "character" or self.what == "set":
            bare = _with_media(take, scenery=()) if self.what == "set" else _with_media(take, character="")
            return Result(bare, f"{take.name} has no {self.what}." if bare is take else f"The {self.what} is detached.")
        if (attached := take.media.of(self.what)) is None:
            return Result(take, f"{take.name} has no {self.what}.")
        return Result(_with_media(take, **{self.what: None}), f"{Path(attached.path).name} is detached.")


@dataclass(frozen=True)
class SaveCamera(_OnMedia):
    """Keep the view in which the figure lines up with the reference video."""

    name, label = "save-camera", "Save camera"

    target: tuple[float, ...] = parameter((0.0, 80.0, 0.0), "The point looked at: x, y, z, with Y up.", unit="cm")
    yaw: float = parameter(0.0, "Round the target, from +Z towards +X.", unit="°")
    pitch: float = parameter(0.0, "Above the target.", unit="°", low=-90, high=90)
    distance: float = parameter(450.0, "From the target.", unit="cm", low=0.01)
    lens: float = parameter(VIEWPORT_LENS, "The video's vertical angle.", unit="°", low=LENSES[0], high=LENSES[1])
    orthographic: bool = parameter(False, "Without perspective.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if len(self.target) != 3:
            raise MocapError("target must be three numbers: x,y,z.")
        return Result(_with_media(take, camera=SavedCamera(**vars(self))), "The camera is saved with the take.")


OPERATIONS: list[type[Operation]] = [AttachVideo, AttachSound, AttachCharacter, AttachSet, DetachMedia, SaveCamera]
