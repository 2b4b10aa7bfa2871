"""From a set to its clips."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from mocap_studio.algorithms.locomotion.clips import CYCLES, BuiltClip, Join, Kind
from mocap_studio.algorithms.locomotion.laps import Lap, gait_lap, idle_lap
from mocap_studio.algorithms.locomotion.root_track import RootTrack, with_root_on
from mocap_studio.algorithms.measure.pose_distance import FAR_APART
from mocap_studio.errors import MocapError
from mocap_studio.formats.base import ReadOptions
from mocap_studio.model.take import Take, new_id
from mocap_studio.model.timebase import Timebase, exact_rate
from mocap_studio.operations.core.steps import from_values
from mocap_studio.pipeline.locomotion import transitions
from mocap_studio.pipeline.locomotion.set_file import ENDS, LocomotionSet, SetClip
from mocap_studio.pipeline.locomotion.sources import OpenTakes, Sources, applied
from mocap_studio.progress import Progress, counted, silent

_ODD_RATE = 0.25
_SIDEWAYS = 0.2
"""Of a loop's speed."""


@dataclass(frozen=True)
class BuiltSet:
    clips: tuple[BuiltClip, ...]
    """In the set's order, each followed by its mirror."""
    read: tuple[Path, ...]
    warnings: tuple[str, ...]


def build(
    locomotion: LocomotionSet,
    fps: float | None,
    open_takes: OpenTakes,
    options: ReadOptions,
    progress: Progress = silent,
) -> BuiltSet:
    """fps: the delivery's, at which the joins are made; by default the first idle's or loop's."""
    locomotion.check()
    if locomotion.hands:
        from_values("hand-pose", {"pose": locomotion.hands})
    builder = _Builder(locomotion, Sources(locomotion, open_takes, options), exact_rate(fps) if fps else None)
    cycles_first = sorted(locomotion.clips, key=lambda clip: clip.kind not in CYCLES)
    for clip, name in counted([(own, name) for own in cycles_first for name in own.names], progress):
        with _named(name):
            builder.add(clip, name)
    clips = tuple(builder.built[name] for clip in locomotion.clips for name in clip.names)
    warnings = (*builder.sources.warnings, *(f"{c.name}: {warning}" for c in clips for warning in c.warnings))
    return BuiltSet(clips, tuple(builder.sources.files), tuple(dict.fromkeys(warnings)))


@contextmanager
def _named(name: str) -> Iterator[None]:
    try:
        yield
    except MocapError as error:
        raise MocapError(f"{name}: {error}") from error


class _Builder:
    def __init__(self, locomotion: LocomotionSet, sources: Sources, rate: Fraction | None) -> None:
        self.set, self.sources, self.rate = locomotion, sources, rate
        self.laps, self.built = dict[str, Lap](), dict[str, BuiltClip]()

    def add(self, clip: SetClip, name: str) -> None:
        source = self.sources.take_of(clip, mirrored=name != clip.name)
        self.rate = self.rate or source.timebase.rate
        if clip.kind in CYCLES:
            built = self._cycle(clip, name, source, self.rate)
        else:
            built = self._transition(clip, name, source)
        self.built[name] = replace(built, mirror_of=clip.name if name != clip.name else "")

    def _cycle(self, clip: SetClip, name: str, source: Take, rate: Fraction) -> BuiltClip:
        lap = self.laps[name] = idle_lap(source, rate) if clip.kind == "idle" else gait_lap(source, rate, clip.speed)
        warnings = _far_apart(lap.gap, "its ends")
        if abs(lap.rate_gain - 1) > _ODD_RATE:
            warnings += (f"it plays at {lap.rate_gain:.0%} of its own rate to reach that speed, which may show.",)
        track = lap.track(0, lap.period)
        take = self._finished(lap.played(0, lap.period), track, name, clip.kind)
        return BuiltClip(name, clip.kind, take, track, warnings=warnings)

    def _transition(self, clip: SetClip, name: str, source: Take) -> BuiltClip:
        if name == clip.name:
            ends = zip((clip.leaves, clip.enters), ENDS[clip.kind], transitions.end_velocities(source))
            before, after = (given or self._nearest(kinds, velocity) for given, kinds, velocity in ends)
        else:
            own = self.built[clip.name]
            before, after = (self._opposite(join.clip) for join in (own.leaves, own.enters) if join)
        made = transitions.between(source, self.laps[before], self.laps[after])
        take = self._finished(made.take, made.track, name, clip.kind)
        joins = Join(before, made.leaves), Join(after, made.enters)
        warnings = _far_apart(made.gap, "its capture and what it joins")
        return BuiltClip(name, clip.kind, take, made.track, *joins, warnings=warnings)

    @property
    def _twins(self) -> Mapping[str, str]:
        """Of the loops that go sideways. The mirror of any other clip joins what the clip itself does."""
        pairs = [clip.names for clip in self.set.clips if clip.kind == "loop" and clip.mirror]
        velocities = {name: lap.captured for name, lap in self.laps.items()}
        sideways = [(a, b) for a, b in pairs if abs(velocities[a].imag) > _SIDEWAYS * abs(velocities[a])]
        return dict(sideways) | {b: a for a, b in sideways}

    def _opposite(self, name: str) -> str:
        return self._twins.get(name, name)

    def _nearest(self, kinds: tuple[Kind, ...], velocity: complex) -> str:
        names = [name for name in self.set.cycles(kinds) if name in self._twins or not self.built[name].mirror_of]
        return min(names, key=lambda name: abs(self.laps[name].captured - velocity))

    def _finished(self, body: Take, track: RootTrack, name: str, kind: Kind) -> Take:
        take = self.sources.followed(with_root_on(body, track))
        take = replace(take, name=name, id=new_id(), timebase=Timebase(body.timebase.rate))
        take = replace(take, loop="closed" if kind in CYCLES else "", capture_frames=None)
        if self.set.hands:
            take = applied(take, "hand-pose", pose=self.set.hands)
        take = applied(applied(take, "footsteps"), "game-curves")
        return replace(take, history=(), origin=None)


def _far_apart(gap: float, what: str) -> tuple[str, ...]:
    return (f"{what} were {gap:.0f} cm apart, so the blend may show. Try another range.",) if gap > FAR_APART else ()
