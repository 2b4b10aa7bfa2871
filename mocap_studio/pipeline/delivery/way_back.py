"""From a frame and a name of a delivered file, back to those of the take that the editor has."""

from __future__ import annotations

from dataclasses import replace

from mocap_studio.model.annotations import Place
from mocap_studio.model.take import Take
from mocap_studio.pipeline.delivery.cuts import Cut
from mocap_studio.review.conformance import Check
from mocap_studio.review.read_back import counterparts
from mocap_studio.review.spec import Spec
from mocap_studio.review.validation import FindingResult


class WayBack:
    def __init__(self, cut: Cut, meant: Take, read: Take, spec: Spec) -> None:
        """meant: the cut as it was to be written. read: as the file holds it."""
        self._cut, self._scale = cut, cut.take.fps / meant.fps
        self._lead = int(spec.t_pose == "add" and len(cut.take.skeleton) > 0)
        ours = {spec.rename.get(name, name): name for name in cut.take.skeleton.names}
        ours = {name: name for name in cut.take.non_joint_names} | ours
        in_file = counterparts(list(ours), [*read.skeleton.names, *read.non_joint_names])
        self._meant_names, self._file_names = ours, {theirs: ours[name] for name, theirs in in_file.items()}

    def ruling(self, ruling: FindingResult) -> FindingResult:
        if own := ruling.at:  # it was found in the cut itself, so no rounding need blur its frames
            return replace(ruling, at=replace(own, start=own.start + self._cut.first, end=own.end + self._cut.first))
        found = ruling.finding
        return replace(ruling, at=self._place(self._file_names.get(found.target, ""), found.start, found.end))

    def check(self, check: Check) -> Check:
        if (at := check.at) is None:
            return check
        return replace(check, at=self._place(self._meant_names.get(at.joint, ""), at.start, at.end))

    def _place(self, joint: str, start: int, end: int) -> Place:
        first, last = (
            self._cut.first + min(max(round((frame - self._lead) * self._scale), 0), self._cut.take.frames - 1)
            for frame in (start, end)
        )
        return Place(joint, first, last, "")
