"""The table of a set's joins, measured on its files as they are read back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from mocap_studio.algorithms.locomotion.clips import CYCLES, BuiltClip, Join
from mocap_studio.algorithms.locomotion.root_track import root_of
from mocap_studio.algorithms.measure.joins import Moment, PlayedClip, opening_gap, phase_gap, pose_gap, speed_gap
from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.model.space import Space
from mocap_studio.progress import Progress, counted, silent
from mocap_studio.wording import plural

LIMITS = {"pose_cm": 0.1, "speed_cm_s": 1.0, "phase": 0.05}
JOIN_HEADINGS = ("From", "To", "Pose, cm", "Speed, cm/s", "Phase, %", "Result")
CLIP_HEADINGS = ("Clip", "Kind", "Frames", "Speed, cm/s", "Turn, °", "Foot slide, cm")


class ClipFiles(NamedTuple):
    clip: BuiltClip
    root_motion: Path
    in_place: Path
    space: Space
    """Of the written numbers, which not every format states."""


@dataclass(frozen=True)
class JoinRow:
    """What does not apply is None: an idle has no phase, and two loops share nothing else."""

    from_clip: str
    from_frame: int
    to_clip: str
    to_frame: int
    pose_cm: float | None
    speed_cm_s: float | None
    phase: float | None
    """In strides."""

    @property
    def faults(self) -> list[str]:
        values = vars(self)
        return [key.split("_")[0] for key, most in LIMITS.items() if not (values[key] is None or values[key] <= most)]

    @property
    def cells(self) -> tuple[str, ...]:
        sizes = ((self.pose_cm, ".3f"), (self.speed_cm_s, ".2f"), (self.phase and 100 * self.phase, ".1f"))
        return (
            f"{self.from_clip} {self.from_frame}",
            f"{self.to_clip} {self.to_frame}",
            *("–" if size is None else format(size, style) for size, style in sizes),
            f"FAILS: {', '.join(self.faults)}" if self.faults else "passes",
        )


@dataclass(frozen=True)
class ClipRow:
    name: str
    kind: str
    frames: int
    speed_cm_s: float
    turn_degrees: float
    slide_cm: float
    root_motion: str
    in_place: str

    @property
    def cells(self) -> tuple[str, ...]:
        sizes = f"{self.speed_cm_s:.1f}", str(round(self.turn_degrees)), f"{self.slide_cm:.2f}"
        return self.name, self.kind, str(self.frames), *sizes


@dataclass(frozen=True)
class Proof:
    clips: tuple[ClipRow, ...]
    joins: tuple[JoinRow, ...]

    @property
    def passed(self) -> bool:
        return not any(join.faults for join in self.joins)

    @property
    def verdict(self) -> str:
        failed, joins = sum(bool(join.faults) for join in self.joins), plural(len(self.joins), "join")
        return f"{failed} of {joins} failed" if failed else f"{joins} passed"

    @property
    def summary(self) -> str:
        return f"Wrote {plural(len(self.clips), 'clip')}, with root motion and in place; {self.verdict}."

    def as_json(self) -> dict[str, Any]:
        joins = [asdict(join) | {"passed": not join.faults, "faults": join.faults} for join in self.joins]
        return {"passed": self.passed, "limits": LIMITS, "clips": list(map(asdict, self.clips)), "joins": joins}


class _Versions(NamedTuple):
    root_motion: PlayedClip
    in_place: PlayedClip


def prove(files: Sequence[ClipFiles], progress: Progress = silent) -> Proof:
    """Of what was built it uses only the names, the kinds, and the frames at which clips claim to meet."""
    read = {f.clip.name: _Versions(_read(f.root_motion, f), _read(f.in_place, f)) for f in counted(files, progress)}
    rows = []
    for clip, root_motion, in_place, _ in files:
        own = read[clip.name].root_motion
        sizes = own.last + 1, own.speed, own.turn, own.slide(clip.kind in CYCLES)
        rows.append(ClipRow(clip.name, clip.kind, *sizes, str(root_motion), str(in_place)))
    return Proof(tuple(rows), tuple(_joins([file.clip for file in files], read)))


def _read(path: Path, file: ClipFiles) -> PlayedClip:
    takes = registry.read(path, ReadOptions()).takes
    take = next((take for take in takes if take.name == path.stem), takes[-1])
    if take.space.guessed:
        take = replace(take, space=file.space)
    root = file.clip.take.skeleton.names[root_of(file.clip.take)]
    return PlayedClip(take, take.skeleton.indices[root] if root in take.skeleton.indices else root_of(take))


def _joins(clips: Sequence[BuiltClip], read: dict[str, _Versions]) -> Iterator[JoinRow]:
    loops = [clip.name for clip in clips if clip.kind == "loop"]

    def row(own: Join, side: int, cycle: Join, steps: tuple[int, ...]) -> JoinRow:
        """side: from the clip's end into the clip. steps: the frames from that end that must be the cycle's."""
        pose = max(
            pose_gap(Moment(ours, own.frame + step), Moment(theirs, (cycle.frame + step) % theirs.last))
            for ours, theirs in zip(read[own.clip], read[cycle.clip])
            for step in steps
        )
        ours, theirs = (Moment(read[name].root_motion, frame) for name, frame in (own, cycle))
        phase = phase_gap(ours, side, theirs) if cycle.clip in loops else None
        if side > 0:
            return JoinRow(*cycle, *own, pose, speed_gap(theirs, ours), phase)
        return JoinRow(*own, *cycle, pose, speed_gap(ours, theirs), phase)

    for clip in clips:
        end = Join(clip.name, read[clip.name].root_motion.last)
        if clip.kind in CYCLES:
            yield row(end, -1, Join(clip.name, 0), (0,))
        if clip.leaves and clip.enters:
            yield row(Join(clip.name, 0), 1, clip.leaves, (0, 1))
            yield row(end, -1, clip.enters, (0, -1))
    for name in loops[1:]:
        yield JoinRow(loops[0], 0, name, 0, None, None, opening_gap(read[loops[0]].root_motion, read[name].root_motion))
