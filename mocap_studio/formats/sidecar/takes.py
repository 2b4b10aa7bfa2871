"""From takes to a sidecar's entries, and back."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.base import Format, Reading
from mocap_studio.formats.rigs import clip_names
from mocap_studio.formats.sidecar import document
from mocap_studio.formats.sidecar.document import ClipEntry, Curve, SyncMarker, TimedEvent
from mocap_studio.maths import Array
from mocap_studio.model.annotations import Event
from mocap_studio.model.channels import VALUE
from mocap_studio.model.game_clip import FOOTSTEP, AdditiveReference, GameClip
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take

_DECIMALS = 6


def is_wanted(take: Take, format: Format, for_engine: bool = False) -> bool:
    """Whether the take is a game's clip. A gait lab's events alone do not make it one."""
    if "hierarchy" not in format.holds or not len(take.skeleton):
        return False
    has_footsteps = any(event.sync or event.label == FOOTSTEP for event in take.events)
    return take.game != GameClip() or has_footsteps or (for_engine and bool(take.loop or take.events))


def uncarried(take: Take) -> Take:
    """Without what a sidecar holds."""
    curves = {c: samples for c, samples in take.curves.items() if c.kind != VALUE or c.target not in take.game.curves}
    return replace(take, events=(), curves=curves)


def entries(takes: Sequence[Take], staying: Sequence[ClipEntry] = ()) -> list[ClipEntry]:
    """takes: without layers. staying: of the file's other clips; a take replaces the one of its name."""
    names = clip_names(takes)
    return [*(clip for clip in staying if clip.name not in names), *map(_entry, takes, names)]


def entries_of(file: Path, names: Collection[str] | None = None) -> tuple[list[ClipEntry], tuple[str, ...]]:
    """Those of the sidecar beside a file, or just those of these names; and a warning, if it cannot be used."""
    try:
        return [clip for clip in document.clips_of(file) if names is None or clip.name in names], ()
    except FileError as error:
        return [], (f"{error} Its events, curves and clip settings are left out.",)


def with_sidecar(reading: Reading, file: Path) -> Reading:
    """A lone clip is that of a lone take, whatever a format has made of its name."""
    clips, warnings = entries_of(file)
    by_name = {clip.name: clip for clip in clips}
    if len(clips) == len(reading.takes) == 1:
        by_name = {reading.takes[0].name: clips[0]}
    takes = tuple(_described(take, by_name[take.name]) if take.name in by_name else take for take in reading.takes)
    return replace(reading, takes=takes, warnings=(*reading.warnings, *warnings))


def _entry(take: Take, name: str) -> ClipEntry:
    from mocap_studio.algorithms.root_motion import root_joints  # late: few takes have a sidecar

    root, game = root_joints.root_bone(take, root_joints.hips_joints(take)[0]), take.game
    last = take.frames - (take.loop != "open")
    events = [
        TimedEvent(one.label, one.context, round(float(np.clip(one.frame, 0, last)) / take.fps, _DECIMALS), one.sync)
        for one in sorted(take.events, key=lambda event: event.frame)
    ]
    reference = game.additive or AdditiveReference()
    return ClipEntry(
        name=name,
        named=bool(game.name),
        rate=take.fps,
        frames=take.frames,
        length=round(take.duration, _DECIMALS),
        loop=take.loop,
        root_bone="" if root is None else take.skeleton.names[root],
        root_motion=root is not None and not root_joints.is_still(take, root),
        additive=game.additive is not None,
        reference_clip=reference.clip,
        reference_frame=reference.frame,
        bones=list(game.bones),
        events=events,
        sync_markers=[SyncMarker("_".join(filter(None, [e.name, e.context])), e.time) for e in events if e.sync],
        curves=[Curve(own, _values(take.curves[Channel(own, VALUE)])) for own in game.curves if own in take.scalars],
    )


def _values(samples: Array) -> list[float]:
    """JSON has no NaN, and an engine no gaps."""
    seen = np.flatnonzero(np.isfinite(samples))
    bridged = np.interp(np.arange(len(samples)), seen, samples[seen]) if len(seen) else np.zeros(len(samples))
    return [float(value) for value in bridged.round(_DECIMALS)]


def _described(take: Take, clip: ClipEntry) -> Take:
    """glTF states no rate, so the take may have been read with other frames than were written."""
    stretch = (take.frames - 1) / (clip.frames - 1) if clip.frames > 1 else 0.0
    written = np.linspace(0, clip.frames - 1, take.frames)
    numbered = {name.rpartition("#")[0]: name for name in take.game.curves}  # where a format keeps a name for itself
    curves = {
        Channel(numbered.get(curve.name, curve.name), VALUE): np.interp(written, np.arange(clip.frames), curve.values)
        for curve in clip.curves
    }
    events = (Event(e.name, round(e.time * clip.rate * stretch, 3), e.context, e.sync) for e in clip.events)
    frame = clip.reference_frame
    frame = frame if clip.reference_clip else min(round(frame * stretch), take.frames - 1)
    game = GameClip(
        clip.name if clip.named else "",
        AdditiveReference(clip.reference_clip, frame) if clip.additive else None,
        tuple(name for name in clip.bones if name in take.skeleton.indices),
        tuple(channel.target for channel in curves),
    )
    return replace(
        take,
        curves={**take.curves, **{channel: own for channel, own in curves.items() if channel not in take.curves}},
        events=tuple(events),
        loop=clip.loop,
        root_bone=clip.root_bone if clip.root_bone in take.skeleton.indices else take.root_bone,
        game=game,
    )
