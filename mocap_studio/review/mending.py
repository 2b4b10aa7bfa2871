"""Mends many findings of a take at once, as ordinary steps of its history."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mocap_studio.errors import MocapError
from mocap_studio.model.annotations import AcceptedFinding
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take, is_accepted
from mocap_studio.operations.cleanup.auto_clean import AutoClean
from mocap_studio.operations.core.base import Operation, Result
from mocap_studio.operations.core.running import run
from mocap_studio.operations.history.frames import capture_times, frames_at
from mocap_studio.progress import Progress, part
from mocap_studio.review.checking import findings_of
from mocap_studio.review.detectors.registry import kinds
from mocap_studio.review.findings import Finding
from mocap_studio.wording import listed, plural


def open_faults(take: Take, progress: Progress) -> list[Finding]:
    """The errors and warnings that are not accepted."""
    return [one for one in findings_of(take, progress) if one.severity != "note" and not is_accepted(take, one)]


def in_turn(take: Take, steps: Iterable[tuple[Operation, Selection]]) -> Take:
    """For steps that move nothing."""
    for operation, selection in steps:
        take = run(operation, take, selection, measured=False).take
    return take


def combined(take: Take, results: Sequence[Result], warnings: Iterable[str] = ()) -> Result:
    """Several steps as one result."""
    edited = results[-1].take if results else take
    sources = None
    if any(result.source_frames is not None for result in results):
        sources = frames_at(capture_times(take), capture_times(edited))
    summary = " ".join(dict.fromkeys(result.summary for result in results if result.summary))
    told = dict.fromkeys([*warnings, *(warning for result in results for warning in result.warnings)])
    return Result(edited, summary or "Mended nothing.", tuple(told), source_frames=sources)


def mend_take(take: Take, progress: Progress) -> Result:
    """An auto clean, and then the own repair of each fault that it leaves. A take without faults stays as it is."""
    if not (faults := open_faults(take, part(progress, 0, 0.1))):
        return Result(take, "It has no faults to mend.")
    if take.accepted:  # an auto clean would not spare those
        return mend_findings(take, faults, part(progress, 0.1, 1))
    results = []
    if cuts := [one for one in faults if one.repair and one.repair[0].reframes]:  # or it would warn of a stray pose
        results.append(mend_findings(take, cuts, part(progress, 0.1, 0.2)))
    results.append(run(AutoClean(), results[-1].take if results else take, Selection(), part(progress, 0.2, 0.7)))
    if left := open_faults(results[-1].take, part(progress, 0.7, 0.8)):
        results.append(mend_findings(results[-1].take, left, part(progress, 0.8, 1)))
    return combined(take, results)


def mend_findings(take: Take, wanted: Sequence[Finding], progress: Progress) -> Result:
    """Kind by kind, causes first. The take is searched again in between, since one repair often mends several."""
    order = [kind for kind in kinds() if any(one.kind == kind for one in wanted)]
    marks = [AcceptedFinding(one.kind, one.target, one.start, one.end) for one in wanted]
    repairs, cuts = _Repairs(take), list[Finding]()
    for number, kind in enumerate(order):
        share = part(progress, number / len(order), (number + 1) / len(order))
        found = repairs.findings(part(share, 0, 0.3))
        due = [one for one in found if one.kind == kind and any(mark.covers(one) for mark in marks)]
        cuts += [one for one in due if one.repair and one.repair[0].reframes]
        repairs.make([one for one in due if one not in cuts], part(share, 0.3, 1))
    # Those that drop frames come last, and from the end, so that the others' frames stay true.
    repairs.make(sorted(cuts, key=lambda one: -one.start), part(progress, 1, 1))
    dropped = take.frames - repairs.take.frames
    shorter = [f"It is {plural(dropped, 'frame')} shorter, without its stray poses."] if dropped > 0 else []
    result = combined(take, repairs.results, shorter + repairs.warnings())
    return replace(result, summary=f"Made {plural(len(repairs.results), 'repair')}.") if repairs.results[3:] else result


class _Repairs:
    def __init__(self, take: Take) -> None:
        self.take, self.results = take, list[Result]()
        self._searched: tuple[Take, Sequence[Finding]] | None = None
        self._lacking, self._refusals = list[str](), list[str]()

    def findings(self, progress: Progress) -> Sequence[Finding]:
        if self._searched is None or self._searched[0] is not self.take:
            self._searched = self.take, findings_of(self.take, progress)
        return self._searched[1]

    def make(self, findings: Sequence[Finding], progress: Progress) -> None:
        self._lacking += [f"the {one.kind} of {one.target or 'the take'}" for one in findings if one.repair is None]
        repairs = list(dict.fromkeys(one.repair for one in findings if one.repair))
        for done, (operation, selection) in enumerate(repairs):
            share = part(progress, done / len(repairs), (done + 1) / len(repairs))
            try:
                result = run(operation, self.take, selection, share)
            except MocapError as error:
                self._refusals.append(str(error))
                continue
            if result.take is self.take:
                self._refusals += result.warnings
            else:
                self.take = result.take
                self.results.append(result)

    def warnings(self) -> list[str]:
        lacking = [f"There is no ready repair for {listed(dict.fromkeys(self._lacking))}."] if self._lacking else []
        return lacking + self._refusals
