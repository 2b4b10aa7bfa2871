"""Brings back the capture, or an earlier step, on chosen joints and frames."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.signals import curve_edits
from mocap_studio.model.channels import NON_JOINT_KINDS
from mocap_studio.model.segments import census
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.registry import declaration_of
from mocap_studio.operations.core.restoring import restored
from mocap_studio.operations.curves.brush import LARGEST_RADIUS
from mocap_studio.operations.history.frames import capture_times, frames_at
from mocap_studio.operations.history.replay import original_of, reframed, stage
from mocap_studio.progress import Progress, part
from mocap_studio.wording import frames_text, listed, plural

_QUICK_SAMPLES = 30_000
_earlier: deque[tuple[object, Take]] = deque(maxlen=2)
"""The latest that were worked out, so that a brush or a slider follows the mouse."""


@dataclass(frozen=True)
class _Restoring(Operation):
    group = "Clean"
    remembered = False

    to: int = parameter(0, "The step to go back to, by its number; 0 is the capture.", low=0, step=True)

    def is_quick(self, take: Take, selection: Selection) -> bool:
        few = 0 < len(selection.joints or selection.channels) <= 12
        return few and not take.playing and any(key == self._key(take, True) for key, _ in list(_earlier))

    def restoring(self, take: Take, selection: Selection, weights: Array, progress: Progress) -> Result:
        if self.to > len(take.history):
            raise MocapError(f"{take.name} has {plural(len(take.history), 'step')}, and no step {self.to}.")
        channels = [*selection.channel_list(take), *selection.non_joint_channels(take)]
        if not channels:
            raise MocapError("The selected joints have no such curves.")
        edited, lacking = take, list[str]()
        for of_joints in (True, False):
            if own := [channel for channel in channels if (channel.kind not in NON_JOINT_KINDS) == of_joints]:
                earlier = self._earlier(take, of_joints, part(progress, 0, 0.7))
                known = {*earlier.skeleton.names, *earlier.non_joint_names}
                lacking += [channel.target for channel in own if channel.target not in known]
                edited = restored(edited, earlier, own, weights, part(progress, 0.7, 1))
        then = f"as after step {self.to}, {take.history[self.to - 1].label}" if self.to else "as captured"
        warnings = (f"{listed(dict.fromkeys(lacking))} did not exist then.",) if lacking else ()
        if edited is take:
            return Result(take, f"That is already {then}.", warnings)
        names = {channel.target for channel in edited.changed_since(take)}
        names |= {c.target for new, old in zip(edited.layers, take.layers) for c in old.curves if new is not old} & {
            channel.target for channel in channels
        }
        what, touched = next(iter(names)) if len(names) == 1 else census(take, names), np.flatnonzero(weights)
        return Result(edited, f"Restored {what} on {frames_text(touched[0], touched[-1])}, {then}.", warnings)

    def _key(self, take: Take, of_joints: bool) -> object:
        later = [step for step in take.history[self.to :] if declaration_of(step).reframes]
        solved = (of_joints, take.history) if take.solves else None
        return take.origin and take.origin.load, take.history[: self.to], later, take.frames, solved

    def _earlier(self, take: Take, of_joints: bool, progress: Progress) -> Take:
        key = self._key(take, of_joints)
        if found := next((earlier for known, earlier in list(_earlier) if known == key), None):
            return found
        count, original = self.to, original_of(take)
        if count < len(original.history) and not any(declaration_of(step).makes_takes for step in original.history):
            raise MocapError(f"The project holds {take.name} only as it was after step {len(original.history)}.")
        while of_joints and not len(original.skeleton) and not len(stage(take, count).skeleton):
            count += 1  # joints are captured when they are solved
        earlier = reframed(take, count, progress)
        if not np.array_equal(times := capture_times(earlier), wanted := capture_times(take), equal_nan=True):
            sources = frames_at(times, wanted)
            known = np.flatnonzero(np.isfinite(sources))
            if not len(known):
                raise MocapError("None of the take's frames can be traced back to that step.")
            earlier = retime(earlier, np.interp(np.arange(take.frames), known, sources[known]))
        if take.origin:
            _earlier.append((key, earlier))
        return earlier


@dataclass(frozen=True)
class Restore(_Restoring):
    """Bring back the capture, or an earlier step, on these joints and frames.

    It takes back repairs and hand edits, on layers too. Trims, retimes, mirrors, retargets and other changes of the
    take's time, place or skeleton stay: switch those off in the history. Solved joints go back to their solve.
    """

    name = "restore"
    label = "Restore"
    scope = Scope.ALL | Scope.MARKERS
    shortcut = "Alt+R"

    strength: float = parameter(1.0, "How far to go back.", low=0, high=1, slider=(0, 1))

    def is_quick(self, take: Take, selection: Selection) -> bool:
        (start, end), curves = selection.span(take), len(selection.channels) or 3 * len(selection.joints)
        return curves * (end - start) <= _QUICK_SAMPLES and super().is_quick(take, selection)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        return self.restoring(take, selection, self.strength * selection.weights(take), progress)


@dataclass(frozen=True)
class RestoreBrush(_Restoring):
    """Bring back the capture, or an earlier step, under a stroke of the brush."""

    name = "restore-brush"
    label = "Restoring brush"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.CHANNELS
    by_hand = True

    dabs: tuple[float, ...] = parameter((), "The frames that the brush touched.", low=-1e8, high=1e8, frames=True)
    radius: float = parameter(0.1, "How far each dab reaches.", unit="s", low=1e-4, high=LARGEST_RADIUS)
    strength: float = parameter(1.0, "How much one pass brings back.", low=0, high=1)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        passes = curve_edits.stroke_passes(take.frames, np.array(self.dabs), self.radius * take.fps)
        return self.restoring(take, selection, np.minimum(self.strength * passes, 1), progress)
