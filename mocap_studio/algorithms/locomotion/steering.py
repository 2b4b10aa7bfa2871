"""Playing a built set as a game would: from clip to clip at their joins, towards the pace and the turn that are asked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.blend.mixing import with_mixed_joints
from mocap_studio.algorithms.locomotion.clips import CYCLES, BuiltClip, Join
from mocap_studio.algorithms.locomotion.root_track import RootTrack, carried, root_of
from mocap_studio.maths.spans import ease
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime

_BLEND_SECONDS = 0.25
_AHEAD = np.radians(20)


class Steering:
    """`take` is the present clip in its place on the floor, and `frame` the frame of it."""

    def __init__(self, clips: Sequence[BuiltClip]) -> None:
        self.clips = {clip.name: clip for clip in clips}
        cycles = [clip for clip in clips if clip.kind in CYCLES and not clip.mirror_of]
        loops = sorted((clip for clip in cycles if clip.kind == "loop"), key=lambda clip: clip.speed)
        ahead = [clip for clip in loops if abs(np.angle(clip.track.places[-1])) < _AHEAD]
        self.paces = [*[clip for clip in cycles if clip.kind == "idle"][:1], *(ahead or loops)]
        """The idle, then the loops that go forward, slowest first."""
        self.pace, self.turn = 0, 0
        """What is asked: an index of `paces`, and 1 for a turn to the left or -1 for one to the right."""
        self.clip, self.frame = self.paces[0], 0
        self.track, self.take = self.clip.track, self.clip.take

    @property
    def wanted(self) -> BuiltClip:
        return self.paces[self.pace]

    def change_pace(self, by: int) -> None:
        self.pace, self.turn = min(max(self.pace + by, 0), len(self.paces) - 1), 0

    def ask_turn(self, side: int) -> bool:
        """False where the set has no such turn at the pace that is asked."""
        self.turn = side if self._turns(self.wanted, side) else 0
        return bool(self.turn)

    def advance(self) -> None:
        """By one frame."""
        if self.clip.kind in CYCLES:
            self._leave_if_due()
        self.frame += 1
        if self.frame == self.clip.last:
            name, frame = self.clip.enters or Join(self.clip.name, 0)
            self._play(self.clips[name], frame)

    def _leave_if_due(self) -> None:
        """A loop is left on the frame that the next clip was made for. An idle cannot keep the player waiting."""
        for clip in self._ways_on():
            due = self.frame == (clip.leaves.frame if clip.leaves else 0)
            if due or self.clip.kind == "idle":
                self.turn = 0 if clip.kind == "turn" else self.turn
                self._play(clip, 0, blend=not (due and clip.leaves))
                return

    def _ways_on(self) -> list[BuiltClip]:
        """Transitions where there are any; otherwise the next pace, by a blend."""
        if self.clip is self.wanted:
            return self._turns(self.clip, self.turn)
        if self.clip not in self.paces:
            return [self.wanted]
        now = self.paces.index(self.clip)
        way = 1 if self.pace > now else -1
        for pace in range(self.pace, now, -way):
            goal = self.paces[pace].name
            if found := [
                c for c in self._leaving(self.clip) if c.kind != "turn" and c.enters and c.enters.clip == goal
            ]:
                return found
        return [self.paces[now + way]]

    def _leaving(self, cycle: BuiltClip) -> list[BuiltClip]:
        return [clip for clip in self.clips.values() if clip.leaves and clip.leaves.clip == cycle.name]

    def _turns(self, cycle: BuiltClip, side: int) -> list[BuiltClip]:
        return [clip for clip in self._leaving(cycle) if clip.kind == "turn" and clip.track.yaws[-1] * side > 0]

    def _play(self, clip: BuiltClip, frame: int, blend: bool = False) -> None:
        take, track = self._blended_into(clip) if blend else (clip.take, clip.track)
        self.track = track.laid_on(frame, self.track[[self.frame]])
        self.clip, self.frame = clip, frame
        self.take = replace(carried(take, clip.track, self.track, [root_of(take)]), loop="")

    def _blended_into(self, clip: BuiltClip) -> tuple[Take, RootTrack]:
        """The present lap goes on and fades, in step where both are loops. So does the root's speed."""
        frames, old = np.arange(clip.take.frames), self.clip
        tempo = old.last / clip.last if old.kind == clip.kind == "loop" else 1
        going_on = retime(old.take, (self.frame + frames * tempo) % old.last)
        shares = ease(frames / min(_BLEND_SECONDS * clip.take.fps, clip.last))
        joints = [joint for joint in range(len(clip.take.skeleton)) if joint != root_of(clip.take)]
        take = with_mixed_joints(clip.take, [clip.take, going_on], np.array([shares, 1 - shares]), joints)
        steps = np.diff(clip.track.places) * shares[1:] + old.track.places[1] * tempo * (1 - shares[1:])
        return take, RootTrack(np.r_[0, steps.cumsum()], clip.track.yaws)
