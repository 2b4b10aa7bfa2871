"""Fills the gaps in markers, and says how far to trust each fill."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.algorithms.markers.gap_fill.filler import Fill, Filler
from mocap_studio.algorithms.markers.gap_fill.methods import Method
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.channels import POSITIONS
from mocap_studio.model.markers import marker_filled, marker_positions, with_markers
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.operations.core.base import Alternative, Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.markers.naming import existing
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import plural

DOUBTFUL_CM = 2.0
_NEEDS = {
    "auto": "no marker that moves with it was seen throughout",
    "spline": "a spline needs samples on both sides",
    "rigid": "a rigid fill needs three donors that are seen throughout and not in line",
    "pattern": "a pattern needs a donor that is seen throughout",
    "model": "a model needs donors that are seen throughout, and more frames to learn from",
}


@dataclass(frozen=True)
class FillGaps(Operation):
    """Fill the gaps in markers, and say how far to trust each fill.

    Measured stretches near each gap are hidden and filled by every method. The gap gets a blend of those that did
    best, and their miss gives its expected error. Measured samples never change, and only they are learnt from.
    What cannot be known stays a gap.
    """

    name = "fill-gaps"
    label = "Fill gaps"
    group = "Markers"
    scope = Scope.MARKERS | Scope.RANGE
    menu_section = (1, 4)
    marker_toolbar = (4, "dots-horizontal")

    method: Method = parameter(
        "auto",
        "spline: from the marker's own path. rigid: carried by three donors. pattern: along one donor's path. "
        "model: from its neighbours' pose, as learnt from the take. auto: whichever test best.",
    )
    donors: tuple[str, ...] = parameter(
        (),
        "The markers to fill from. Default: those that move most like the marker.",
        when=("method", ("auto", "rigid", "pattern", "model")),
    )
    longest: float | None = parameter(
        None, "Longer gaps stay. Default: any length is filled.", unit="s", low=0, slider=(0, 5), unset="any"
    )
    max_error: float | None = parameter(
        5.0, "A gap stays if its fill is expected to miss by more.", unit="cm", low=0, slider=(0, 10), unset="any"
    )
    filled: Literal["keep", "refill", "clear"] = parameter(
        "keep", "What happens to earlier fills. clear makes them gaps again, and fills nothing.", label="Earlier fills"
    )
    ends: Literal["keep", "trim"] = parameter(
        "keep",
        "Where a gap stays at the take's start or end: keep those frames, or trim them off.",
        label="Unfilled ends",
    )

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return False

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        result = self._filled(take, selection, progress)
        return _without_lost_ends(take, result, selection) if self.ends == "trim" else result

    def _filled(self, take: Take, selection: Selection, progress: Progress) -> Result:
        names, rows = take.markers, chosen_rows(take, selection)
        positions, filled = marker_positions(take), marker_filled(take)
        chosen = np.zeros_like(filled)
        chosen[rows, selection.frames(take)] = True
        if self.filled == "clear":
            if not (cleared := filled & chosen).any():
                return Result(take, "There is no fill to clear.")
            count = sum(len(runs(row)) for row in cleared)
            edited = with_markers(take, names, np.where(cleared, np.nan, positions))
            return Result(edited, f"Cleared {plural(count, 'fill')}.")
        donors, scale = self._donor_rows(take), take.space.cm_per_unit
        filler = Filler(np.where(filled, np.nan, positions * scale), take.fps, take.space.up_vector)
        wanted = chosen & ~filler.seen & (~filled | (self.filled == "refill"))
        jobs = [(row, gap) for row in rows for gap in filler.gaps(row) if wanted[row, gap[0] : gap[1] + 1].any()]
        done, left, risky = list[tuple[Place, float]](), list[Place](), False
        for row, gap in counted(jobs, progress):
            whole = None if self._too_long(gap, take) else filler.fill(row, gap, self.method, donors)
            fills = [(gap, whole)]
            if not (self._trusts(whole) or self._too_long(gap, take)):
                parts = filler.followed(row, gap, donors)
                fills = [(part, filler.fill(row, part, self.method, donors)) for part in parts]
            for span, fill in fills:
                if fill and self._trusts(fill) and len(frames := _frames(wanted[row], span)):
                    positions[:, row, frames] = fill.positions[:, frames - span[0]] / scale
                    filled[row, frames], wanted[row, frames] = True, False
                    done.append((_place(names[row], frames, _described(fill, names)), fill.error))
            if len(frames := _frames(wanted[row], gap)):
                stays = "stays as it was filled" if filled[row, frames].all() else "stays a gap"
                if whole is None and not self._too_long(gap, take) and not filler.seen[:, frames].any():
                    left.append(_place("", frames, f"{stays}: no marker at all was seen"))
                else:
                    left.append(_place(names[row], frames, f"{stays}: {self._reason(take, gap, whole)}"))
                risky |= whole is not None
        left = list(dict.fromkeys(left))
        done.sort(key=lambda pair: -pair[1])
        errors = [error for _, error in done]
        return Result(
            with_markers(take, names, positions, filled) if done else take,
            _summary(errors) if done else "No gap was filled." if left else "There is no gap to fill.",
            _warnings(left, errors),
            (*left, *(place for place, _ in done)),
            (Alternative("Fill whatever the error", replace(self, max_error=None)),) if risky else (),
        )

    def _donor_rows(self, take: Take) -> list[int]:
        for name in self.donors:
            existing(take, name)
        if self.method == "rigid" and 0 < len(set(self.donors)) < 3:
            raise MocapError("A rigid fill needs three donors or more. With fewer, use method=pattern.")
        return [take.markers.index(name) for name in self.donors]

    def _trusts(self, fill: Fill | None) -> bool:
        return fill is not None and (self.max_error is None or fill.error <= self.max_error)

    def _too_long(self, gap: Span, take: Take) -> bool:
        return self.longest is not None and gap[1] - gap[0] + 1 > self.longest * take.fps + 1e-6

    def _reason(self, take: Take, gap: Span, fill: Fill | None) -> str:
        if gap == (0, take.frames - 1):
            return "the marker is never seen"
        if self._too_long(gap, take):
            return f"it is longer than {self.longest:g} s"
        if fill is None:
            return _NEEDS[self.method]
        return (
            f"a fill would miss by about {fill.error:.1f} cm"
            if fill.error < np.inf
            else "too little was seen to test a fill"
        )


def chosen_rows(take: Take, selection: Selection) -> list[int]:
    if not take.markers:
        raise MocapError(f"{take.name} has no markers.")
    chosen = {channel.target for channel in selection.non_joint_channels(take) if channel.kind in POSITIONS}
    if not chosen:
        raise MocapError("No marker is selected. Select some, or nothing for all of them.")
    return [row for row, name in enumerate(take.markers) if name in chosen]


def _without_lost_ends(before: Take, result: Result, selection: Selection) -> Result:
    """Trimmed to where all the selected markers have begun and none has ended, but only within the range."""
    take, (start, end) = result.take, selection.span(result.take)
    seen = np.isfinite(marker_positions(take)[0, chosen_rows(take, selection)])
    seen, final = seen[seen.any(axis=1)], take.frames - 1
    first = min(int(seen.argmax(axis=1).max(initial=0)), end + 1) if start == 0 else 0
    last = max(final - int(seen[:, ::-1].argmax(axis=1).max(initial=0)), start - 1) if end == final else final
    if (first, last) == (0, final):
        return result
    if first > last:
        raise MocapError("No frame would be left: some of these markers end before others begin. Select fewer.")
    sources = np.arange(first, last + 1)
    trimmed = f"Trimmed off {plural(take.frames - len(sources), 'frame')} that could not be filled."
    return Result(
        retime(take, sources),
        trimmed if take is before else f"{result.summary} {trimmed}",
        result.warnings,
        alternatives=result.alternatives,
        source_frames=sources,
        kept=((first, last),) if take is before else (),
    )


def _frames(mask: Array, span: Span) -> Array:
    return span[0] + np.flatnonzero(mask[span[0] : span[1] + 1])


def _place(marker: str, frames: Array, text: str) -> Place:
    return Place(marker, int(frames[0]), int(frames[-1]), text)


def _described(fill: Fill, names: tuple[str, ...]) -> str:
    donors = f" from {', '.join(names[row] for row in fill.donors)}" if fill.donors else ""
    return f"{trust_text(fill.error)}, by {' + '.join(fill.methods)}{donors}"


def trust_text(error: float) -> str:
    return f"±{max(error, 0.01):.{1 if error >= 1 else 2}f} cm" if error < np.inf else "untested"


def _summary(errors: list[float]) -> str:
    if len(errors) == 1:
        return f"Filled 1 gap. Expected error: {trust_text(errors[0])}."
    typical, worst = trust_text(errors[len(errors) // 2]), trust_text(errors[0])
    return f"Filled {len(errors)} gaps. Expected error: typically {typical}, the worst {worst}."


def _warnings(left: list[Place], errors: list[float]) -> tuple[str, ...]:
    warnings = [(f"{len(left)} gaps were not filled. " if len(left) > 1 else "") + f"{place}." for place in left[:1]]
    if doubtful := sum(error > DOUBTFUL_CM for error in errors):
        warnings.append(f"{plural(doubtful, 'fill')} may miss by more than {DOUBTFUL_CM:g} cm.")
    return tuple(warnings)
