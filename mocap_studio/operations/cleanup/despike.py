"""Mends pops and steps."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.maths.pops.faults import mend
from mocap_studio.maths.pops.geometry import POSITIONS, ROTATIONS
from mocap_studio.maths.spans import Span
from mocap_studio.model import tracks
from mocap_studio.model.movement import centimetres
from mocap_studio.model.recordings import VALUE
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import TRANSLATIONS, Channel
from mocap_studio.model.stretches import census
from mocap_studio.model.take import Take
from mocap_studio.operations.base import Alternative, Operation, Place, Result, Scope
from mocap_studio.operations.cleanup.marker_pops import find_marker_pops, mended_markers, scalar_size
from mocap_studio.operations.cleanup.pop_finding import Finding, PopLimits, chosen_axes, find_pops, kinds_of
from mocap_studio.operations.parameters import parameter
from mocap_studio.progress import Progress, counted, part
from mocap_studio.wording import listed, plural

_MOST_SENSITIVE, _LEAST_SIZE = 4.0, 0.01
_LISTED = 5


@dataclass(frozen=True)
class Despike(Operation):
    """Mend pops of a few frames, and steps. Only the faulty frames change, and real impacts stay.

    A stretch that jumps away and back is put back with its detail. A jump that never returns is spread over up to
    half a second. Where the whole body jumps, as after a leading T-pose, nothing is changed.
    Markers, rigid bodies and scalar channels are searched between their gaps, which stay.
    """

    name = "despike"
    label = "Despike"
    group = "Clean"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.CHANNELS | Scope.RANGE
    shortcut = "D"
    icon = "pulse"

    sensitivity: float = parameter(
        PopLimits.sensitivity,
        "Higher finds faults that stand out less from the motion around them.",
        low=0.1,
        high=_MOST_SENSITIVE,
        slider=(0.25, 3),
    )
    least_angle: float = parameter(
        PopLimits.degrees, "Smaller faults of rotation stay.", unit="°", low=_LEAST_SIZE, high=180, slider=(0.2, 20)
    )
    least_distance: float = parameter(
        PopLimits.centimetres, "Smaller faults of position stay.", unit="cm", low=_LEAST_SIZE, slider=(0.05, 10)
    )
    longest: float = parameter(
        PopLimits.seconds, "The longest pop to redraw.", unit="s", low=0, high=0.25, label="Longest pop"
    )
    steps: bool = parameter(PopLimits.steps, "Also mend jumps that last longer than a pop.", label="Mend steps")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        limits = PopLimits(self.sensitivity, self.least_angle, self.least_distance, self.longest, self.steps)
        findings = find_pops(take, selection, limits, part(progress, 0, 0.5))
        findings += find_marker_pops(take, selection, limits, part(progress, 0.5, 0.8))
        span, chosen = selection.span(take), {*selection.channel_list(take), *selection.loose_channels(take)}
        by_track = defaultdict(list)
        for finding in findings:
            if not finding.cut and _within(finding, span):
                by_track[finding.joint, finding.turns, finding.loose].append(finding)
        curves: dict[Channel, Array] = {}
        mended: list[Finding] = []
        for (joint, turns, _), members in counted(list(by_track.items()), part(progress, 0.8, 1)):
            if turns and not (axes := chosen_axes(take, joint, turns, chosen)).all():
                members = _helped(take, members, axes, self.least_angle)
            curves |= {channel: curve for channel, curve in _mended(take, members).items() if channel in chosen}
            mended += members
        warnings = _warnings(take, findings, span)
        if not mended:
            summary = "Mended nothing." if warnings else f"Found no pops{' or steps' * self.steps}."
            return Result(take, summary, warnings, alternatives=self._keener())
        places = tuple(_place(take, finding) for finding in sorted(mended, key=lambda finding: -finding.size))
        return Result(take.with_curves(curves), _summary(take, mended), warnings, places)

    def _keener(self) -> tuple[Alternative, ...]:
        if self.sensitivity >= _MOST_SENSITIVE:
            return ()
        keener = replace(
            self,
            sensitivity=min(1.5 * self.sensitivity, _MOST_SENSITIVE),
            least_angle=max(self.least_angle / 2, _LEAST_SIZE),
            least_distance=max(self.least_distance / 2, _LEAST_SIZE),
        )
        return (Alternative("Look for fainter pops", keener),)


def _within(finding: Finding, span: Span) -> bool:
    return span[0] <= finding.fault.frames.start and finding.fault.frames.stop - 1 <= span[1]


def _mended(take: Take, members: list[Finding]) -> dict[Channel, Array]:
    """The curves of one track without these faults."""
    if not members:
        return {}
    if members[0].loose:
        return mended_markers(take, members)
    joint, faults = members[0].joint, [finding.fault for finding in members]
    if not members[0].turns:
        return tracks.track_curves(take, joint, TRANSLATIONS, mend(tracks.translations(take, joint), faults, POSITIONS))
    start, stop = min(fault.start for fault in faults), max(fault.frames.stop for fault in faults)
    wanted = mend(tracks.rotations(take, joint), faults, ROTATIONS)
    return tracks.rotation_curves(take, joint, wanted[:, start:stop], start)


def _helped(take: Take, members: list[Finding], axes: Array, least: float) -> list[Finding]:
    """The faults of a rotation that are lessened by writing only some of its curves."""
    joint, whole = members[0].joint, _mended(take, members)
    name, order = take.skeleton[joint].name, take.skeleton[joint].order
    before = tracks.angles(take, joint)
    after = np.array([whole.get(Channel(name, kind), row) for kind, row in zip(kinds_of(take, joint, True), before)])
    old, new, partly = (
        euler.to_quaternions(angles, order) for angles in (before, after, np.where(axes, after, before))
    )
    closer = quaternions.angle(partly, new) <= quaternions.angle(old, new) + np.radians(least) / 10
    moved = np.degrees(quaternions.angle(old, partly))
    return [f for f in members if closer[f.fault.frames].all() and moved[f.fault.frames].max() > least / 2]


def _place(take: Take, finding: Finding) -> Place:
    size = f"{finding.size:.1f}°" if finding.turns else centimetres(finding.size)
    if finding.loose and finding.loose[0].kind == VALUE:
        size = f"{scalar_size(take, finding):.2f}"
    fault = finding.fault
    return Place(finding.name(take), fault.first, fault.last, f"{fault.kind} of {size}")


def _summary(take: Take, mended: list[Finding]) -> str:
    counts = Counter(finding.fault.kind for finding in mended)
    *others, last = (plural(count, kind) for kind, count in sorted(counts.items()))
    listing = f"{', '.join(others)} and {last}" if others else last
    return f"Mended {listing} on {census(take, {finding.name(take) for finding in mended})}."


def _warnings(take: Take, findings: list[Finding], span: Span) -> tuple[str, ...]:
    warnings = []
    if cuts := sorted({finding.cut for finding in findings if finding.cut}):
        frames = listed(map(str, cuts), _LISTED)
        warnings.append(
            f"The whole body jumps on reaching frame{'s' * (len(cuts) > 1)} {frames}, as at a cut or next to a T-pose. "
            "That was left: trim or split the take there."
        )
    if beyond := [finding for finding in findings if not finding.cut and not _within(finding, span)]:
        largest = _place(take, max(beyond, key=lambda finding: finding.size))
        warnings.append(f"Left {plural(len(beyond), 'fault')} that the range holds only part of ({largest}).")
    return tuple(warnings)
