"""The base of the edits that work alike on a stretch of samples and on a run of keys."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.keys.key_edits import within
from mocap_studio.maths.spans import Span
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.curves.common import edited_channels, unit_size
from mocap_studio.operations.curves.holding import holding, holds_quickly
from mocap_studio.operations.curves.values import falloff_parameter
from mocap_studio.operations.keys.addressing import Chosen, chosen_curves, written
from mocap_studio.progress import Progress
from mocap_studio.wording import frames_text

_QUICK_SAMPLES, _SAMPLES_A_CURVE = 40_000, 2000
"""What can be edited between two moves of the mouse, and what a curve costs however short the range."""


def seam_parameter() -> Any:
    return falloff_parameter(0.1, "Time outside the range over which a step that this makes in samples fades away.")


@dataclass(frozen=True)
class StretchEdit(Operation):
    group = "Curves"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.CHANNELS | Scope.RANGE | Scope.LAYER
    moves_pose_off_markers = True
    by_hand = True
    verb: ClassVar[str]

    @abstractmethod
    def edited_keys(self, chosen: Chosen) -> Keys:
        """The whole curve."""

    @abstractmethod
    def edited_samples(self, take: Take, channels: list[Channel], span: Span, progress: Progress) -> Take:
        """The take with these curves changed."""

    def is_quick(self, take: Take, selection: Selection) -> bool:
        (start, end), curves = selection.span(take), len(selection.channels) or len(take.curves)
        return curves * (end - start + _SAMPLES_A_CURVE) <= _QUICK_SAMPLES and holds_quickly(self, take, selection)

    @holding
    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        span = selection.span(take)
        if selection.layer is None:
            channels = edited_channels(take, selection)
            keyed = {c: take.keys[c] for c in channels if c in take.keys}
            sampled = [channel for channel in channels if channel not in keyed]
        else:
            keyed, sampled = chosen_curves(take, selection), []
        masks: dict[Channel, Array] = {c: within(keys, selection.start, selection.end) for c, keys in keyed.items()}
        chosen = {c: Chosen(keyed[c], m, unit_size(take, c), take.fps, span[0]) for c, m in masks.items() if m.any()}
        if not (chosen or sampled):
            raise MocapError(f"The selected curves have no key on {frames_text(*span)}.")
        after = self.edited_samples(take, sampled, span, progress) if sampled else take
        after = written(after, selection.layer, {channel: self.edited_keys(own) for channel, own in chosen.items()})
        if after is take:
            return Result(take, "No curve changed.")
        edited = [*sampled, *chosen]
        what = str(edited[0]) if len(edited) == 1 else f"{len(edited)} curves"
        return Result(after, f"{self.verb} {what} on {frames_text(*span)}.")
