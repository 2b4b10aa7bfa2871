"""What a clip says of itself beside its curves, as JSON: in a user property of an FBX stack, or in glTF's extras."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from math import isclose, isfinite
from typing import Any, TypeVar, get_args

from mocap_studio.formats.naming import own_letters
from mocap_studio.model.annotations import Event
from mocap_studio.model.game_clip import AdditiveReference, GameClip, Looping
from mocap_studio.model.take import Take

_Value = TypeVar("_Value")


def note_of(take: Take, curves: Iterable[str]) -> dict[str, Any]:
    """Empty if there is nothing to say. curves: the game's, under the names that they are written with."""
    game = take.game
    said = {
        "named": bool(game.name),
        "loop": take.loop,
        "events": [[event.label, float(event.frame), event.context, event.sync] for event in take.events],
        "additive": game.additive and [game.additive.clip, int(game.additive.frame)],
        "bones": list(game.bones),
        "curves": list(curves),
        "rootBone": take.root_bone,
        "follows": dict(take.follows),
    }
    note = {key: value for key, value in said.items() if value}
    return note and note | {"frames": take.frames, "fps": take.fps}


def game_curves(take: Take) -> list[str]:
    return [name for name in take.scalars if name in take.game.curves]


def shape_scalars(take: Take) -> list[str]:
    """The scalar channels that may be blend shapes."""
    return [name for name in take.scalars if name not in take.game.curves]


def is_written(take: Take, joint: int) -> bool:
    """Whether its motion is."""
    return not take.game.bones or take.skeleton.names[joint] in take.game.bones


def noted(take: Take, note: Any, warn: Callable[[str], None]) -> Take:
    """take: as read, under its clip's name."""
    try:
        return _timed(_named(take, _as(note, dict)), note, warn)
    except (TypeError, ValueError, KeyError, OverflowError):
        warn("has a damaged note of its events and clip settings; they are left out.")
        return take


def _named(take: Take, note: dict[str, Any]) -> Take:
    alike = {own_letters(name): name for name in reversed(take.skeleton.names)}

    def joint(name: Any) -> str:
        """A client's file may spell it otherwise, or lack it."""
        return name if _as(name, str) in take.skeleton.indices else alike.get(own_letters(name), "") if name else ""

    bones = tuple(filter(None, map(joint, _as(note.get("bones", []), list))))
    curves = tuple(name for name in _as(note.get("curves", []), list) if name in take.scalars)
    follows = {joint(name): joint(leader) for name, leader in _as(note.get("follows", {}), dict).items() if joint(name)}
    game = GameClip(take.name if note.get("named") else "", None, bones, curves)
    return replace(take, game=game, root_bone=joint(note.get("rootBone", "")), follows=follows)


def _timed(take: Take, note: dict[str, Any], warn: Callable[[str], None]) -> Take:
    """The take may have been read at another rate than it was written at, or cut by another program."""
    if not {"loop", "events", "additive"} & note.keys():
        return take
    frames, fps, loop = _as(note["frames"], int), _number(note["fps"]), note.get("loop", "")
    if fps <= 0 or loop not in get_args(Looping):
        raise ValueError
    pace = take.fps / fps
    off = abs((frames - 1) * pace - (take.frames - 1))
    if not off < 1:
        warn("has changed its length since its events and clip settings were noted; those with times are left out.")
        return take
    events = tuple(
        Event(_as(label, str), _number(_number(frame) * pace), _as(context, str), _as(sync, bool))
        for label, frame, context, sync in note.get("events", [])
    )
    additive = None
    if "additive" in note:
        clip, frame = note["additive"]
        own = min(max(round(_as(frame, int) * pace), 0), take.frames - 1)
        additive = AdditiveReference(clip, frame if _as(clip, str) else own)
    loops = off < 1e-3 and (loop == "closed" or isclose(pace, 1))
    return replace(take, events=events, loop=loop if loops else "", game=replace(take.game, additive=additive))


def _as(value: Any, kind: type[_Value]) -> _Value:
    if type(value) is not kind:
        raise TypeError
    if isinstance(value, str):
        value.encode()  # JSON can spell half characters, which no file could take
    return value


def _number(value: Any) -> float:
    if not isfinite(value):
        raise ValueError
    return float(value)
