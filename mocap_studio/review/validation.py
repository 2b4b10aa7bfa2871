"""A spec's verdict on a take. It holds no curves, so those of a whole day fit in memory."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from mocap_studio import wording
from mocap_studio.algorithms.body import bodies
from mocap_studio.model.annotations import AcceptedFinding, Note, Place
from mocap_studio.model.take import Take, acceptance_of
from mocap_studio.model.time_map import aligned, retime
from mocap_studio.model.timebase import rate_text
from mocap_studio.progress import Progress, part, silent
from mocap_studio.review.checking import findings_of
from mocap_studio.review.conformance import Check, starts_in_t_pose
from mocap_studio.review.findings import Finding
from mocap_studio.review.pictures import Picture, pictures, telling_frames
from mocap_studio.review.read_back import distances, stage_points
from mocap_studio.review.spec import Spec

_PICTURES, _OF_FAULTS, _PLOT_POINTS = 6, 3, 200
_OF_EULER_CURVES = ("flip", "gimbal")
"""Faults of the angles rather than of the motion, so that only the file's own count."""
_FRAMES = re.compile(r"frames (\d+)–(\d+)")
_COUNT, _SUMMED_UP = re.compile(r"\b(\d+) frames?\b"), re.compile(r" It is the worst of .*")
_CONVERSION = "the delivery's rotation order, axes or rate"


@dataclass(frozen=True)
class FindingResult:
    finding: Finding
    outcome: Literal["fails", "accepted", "allowed"]
    note: str = ""
    """Why it was accepted."""
    converted: bool = False
    """The edited take is free of it."""
    at: Place | None = None
    """Its joint and frames in the edited take, where the finding has those of the file."""

    @property
    def is_minor(self) -> bool:
        return self.outcome == "allowed" and self.finding.severity == "note"

    def as_json(self) -> dict[str, Any]:
        facts = {key: value for key, value in vars(self.finding).items() if key != "repair"}
        return facts | {
            "start": int(self.finding.start),
            "end": int(self.finding.end),
            "size": float(self.finding.size),
        }


@dataclass(frozen=True)
class Before:
    """The capture, beside the edited take."""

    frames: int
    findings: tuple[Finding, ...]
    moved: tuple[float, ...] = ()
    """The furthest that any point moved, in centimetres, in each of some equal stretches of the take."""
    pictures: tuple[Picture, ...] = ()


@dataclass(frozen=True)
class ValidationResult:
    name: str
    files: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    rulings: tuple[FindingResult, ...] = ()
    frames: int = 0
    """0 if the take could not be read or written; a check then says why."""
    facts: str = ""
    warnings: tuple[str, ...] = ()
    pictures: tuple[Picture, ...] = ()
    notes: tuple[Note, ...] = ()
    history: tuple[tuple[str, str], ...] = ()
    before: Before | None = None
    source: Path | None = None
    """The file that the take came from."""
    take: str = ""
    """The name of the take that was delivered, of which this may be a clip."""

    @classmethod
    def of_problem(cls, name: str, problem: str, files: tuple[str, ...] = ()) -> ValidationResult:
        return cls(name, files, (Check("File", False, problem),))

    @property
    def reasons(self) -> list[str]:
        """Why it fails."""
        return [text for text, _ in self.located_reasons]

    @property
    def located_reasons(self) -> list[tuple[str, Place | None]]:
        """Each with its place in the edited take, if it has one."""
        failing = ((one.finding, one.converted, one.at) for one in self.rulings if one.outcome == "fails")
        return [(f"{check.subject}: {check.text}", check.at) for check in self.checks if check.passed is False] + [
            (f"{fault.kind} on {fault.target}, {frames_text(fault)}" + f", from {_CONVERSION}" * converted, at)
            for fault, converted, at in failing
        ]

    @property
    def passed(self) -> bool:
        return not self.reasons

    @property
    def remark(self) -> str:
        """In one line: why it fails, or what its pass leaves out."""
        if reasons := self.reasons:
            return reasons[0] + (f" (and {len(reasons) - 1} more)" if reasons[1:] else "")
        accepted = sum(ruling.outcome == "accepted" for ruling in self.rulings)
        unchecked = [f"{check.subject}: not checked" for check in self.checks if check.passed is None]
        return "; ".join(([f"{accepted} accepted"] if accepted else []) + unchecked)

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "passed": self.passed,
            "checks": [check.as_json() for check in self.checks],
            "findings": [
                r.as_json() | {"fails": r.outcome == "fails"} for r in self.rulings if r.outcome != "accepted"
            ],
            "accepted": [r.as_json() | {"note": r.note} for r in self.rulings if r.outcome == "accepted"],
        }


def frames_text(span: Finding | Note) -> str:
    return wording.frames_text(span.start, span.end)


def validate(
    take: Take, spec: Spec, illustrated: bool = True, progress: Progress = silent, edited: Take | None = None
) -> ValidationResult:
    """By its faults alone: the caller adds the checks of its files. edited: what the take was made from."""
    rulings = tuple(_ruling(take, finding, spec) for finding in _findings(take, spec, part(progress, 0, 0.5)))
    if edited is not None and ((resampled := edited.fps != take.fps) or any(map(_is_of_euler_curves, rulings))):
        own = _carried_over(take, edited, spec, part(progress, 0.5, 1))
        rulings = tuple(_with_cause(ruling, own) for ruling in (_with_blurred(rulings, own) if resampled else rulings))
    counts = [f"{len(names)} {what}" for what, names in (("joints", take.skeleton), ("markers", take.markers)) if names]
    length = f"{take.frames} frames at {rate_text(take.timebase.rate)} fps ({take.duration:.2f} s)"
    return ValidationResult(
        take.name,
        rulings=rulings,
        frames=take.frames,
        facts=" · ".join([length, *counts, str(take.space), *[take.status] * (take.status != "raw")]),
        pictures=_illustrations(take, rulings) if illustrated else (),
        notes=take.notes,
        history=tuple((step.label, step.report) for step in take.history if step.in_effect),
    )


def before_and_after(original: Take, edited: Take, progress: Progress = silent) -> Before:
    before = Before(original.frames, tuple(replace(found, repair=None) for found in findings_of(original, progress)))
    earlier = aligned(original, edited.capture_frames)
    ours, theirs = stage_points(edited), stage_points(earlier)
    names = [name for name in ours if name in theirs]
    if earlier.frames != edited.frames or not names:
        return before
    apart = np.nan_to_num(distances(ours, theirs, {name: name for name in names}))
    row, frame = map(int, np.unravel_index(apart.argmax(), apart.shape))
    moved = tuple(float(piece.max()) for piece in np.array_split(apart.max(axis=0), min(_PLOT_POINTS, edited.frames)))
    shot = (frame, "The largest change", names[row].partition(" (end")[0])
    return replace(before, moved=moved, pictures=pictures(edited, [shot], earlier) if apart.max() > 0.01 else ())


def _findings(take: Take, spec: Spec, progress: Progress) -> list[Finding]:
    """A T-pose that was ordered is no fault, and nor is the leap out of it."""
    skipped = int(spec.t_pose == "add" and take.frames > 1 and (starts_in_t_pose(take) or not bodies(take)))
    motion = retime(take, np.arange(1, take.frames)) if skipped else take
    return [_renumbered(found, lambda frame: frame + skipped) for found in findings_of(motion, progress)]


def _renumbered(found: Finding, new: Callable[[int], int]) -> Finding:
    """Also where its message names frames."""
    message = _FRAMES.sub(lambda named: wording.frames_text(new(int(named[1])), new(int(named[2]))), found.message)
    return replace(found, start=new(found.start), end=new(found.end), message=message, repair=None)


def _carried_over(take: Take, edited: Take, spec: Spec, progress: Progress) -> list[FindingResult]:
    """On the faults of the edited take, but for minor ones, with the frames and names that they have in `take`."""
    lead = int(spec.t_pose == "add" and len(edited.skeleton) > 0)
    carried = []
    for found in findings_of(edited, progress, _OF_EULER_CURVES if edited.fps == take.fps else ()):
        ruling = _ruling(edited, found, spec)
        if not ruling.is_minor:
            moved = _renumbered(found, lambda frame: min(round(frame * take.fps / edited.fps) + lead, take.frames - 1))
            if edited.fps != take.fps:
                seconds = _COUNT.sub(lambda count: f"{int(count[1]) / edited.fps:.2f} s", moved.message)
                moved = replace(moved, message=seconds)
            target = spec.rename.get(found.target, found.target)
            own = Place(found.target, int(found.start), int(found.end), "")
            carried.append(replace(ruling, finding=replace(moved, target=target), at=own))
    return carried


def _with_blurred(rulings: tuple[FindingResult, ...], own: list[FindingResult]) -> tuple[FindingResult, ...]:
    """A change of rate blurs a pop until it is no longer found, but does not mend it."""

    def covers(ruling: FindingResult, other: FindingResult) -> bool:
        found = ruling.finding
        return AcceptedFinding(found.kind, found.target, found.start, found.end).covers(other.finding)

    def is_outranked(ruling: FindingResult) -> bool:
        return ruling.outcome == "allowed" and any(r.outcome != "allowed" and covers(ruling, r) for r in rulings)

    blurred = [ruling for ruling in own if ruling.finding.kind not in _OF_EULER_CURVES and not is_outranked(ruling)]
    counted = {(one.finding.kind, one.finding.target) for one in blurred if _SUMMED_UP.search(one.finding.message)}

    def counted_once(ruling: FindingResult) -> FindingResult:
        found = ruling.finding
        alone = replace(found, message=_SUMMED_UP.sub("", found.message))
        return replace(ruling, finding=alone) if (found.kind, found.target) in counted else ruling

    return (*blurred, *(counted_once(ruling) for ruling in rulings if not any(covers(one, ruling) for one in blurred)))


def _is_of_euler_curves(ruling: FindingResult) -> bool:
    return ruling.finding.kind in _OF_EULER_CURVES and not ruling.is_minor


def _with_cause(ruling: FindingResult, own: list[FindingResult]) -> FindingResult:
    """The editor would look in vain for a fault that only the file has. Formats change names, so frames decide."""
    found = ruling.finding
    near = (one.finding.kind for one in own if one.finding.start <= found.end and found.start <= one.finding.end)
    if not _is_of_euler_curves(ruling) or found.kind in near:
        return ruling
    message = f"{found.message} It comes from {_CONVERSION}, not from the take."
    return replace(ruling, finding=replace(found, message=message), converted=True)


def _ruling(take: Take, finding: Finding, spec: Spec) -> FindingResult:
    if accepted := acceptance_of(take, finding):
        return FindingResult(finding, "accepted", accepted.note)
    return FindingResult(finding, "allowed" if spec.allows(finding) else "fails")


def _illustrations(take: Take, rulings: tuple[FindingResult, ...]) -> tuple[Picture, ...]:
    faults = [ruling.finding for ruling in rulings if ruling.outcome == "fails"][:_OF_FAULTS]
    shots = [
        ((f.start + f.end) // 2, f"{f.target}: {f.kind}, frame {(f.start + f.end) // 2}", f.target) for f in faults
    ]
    shots += [(frame, f"frame {frame}", "") for frame in telling_frames(take, _PICTURES - len(shots))]
    return pictures(take, sorted(shots))
