"""Playing a built set as a game would: from join to join, towards the pace and the turn that are asked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.blend.mixing import with_mixed_joints
from mocap_studio.algorithms.locomotion.clips import CYCLES, BuiltClip, Join
from mocap_studio.algorithms.locomotion.root_track import RootTrack, carried, root_of
from mocap_studio.maths import Array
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
                if self.clip.kind == clip.kind == "loop":
                    clip = _in_step(self.clip, clip)
                elif not (due and clip.leaves):
                    clip = _faded(self.clip, self.frame, clip)
                self._play(clip, 0)
                return

    def _ways_on(self) -> list[BuiltClip]:
        """Transitions where there are any; otherwise the next pace, by a blend."""
        names = [clip.name for clip in self.paces]
        if self.clip.name == self.wanted.name:
            return self._turns(self.clip, self.turn)
        if self.clip.name not in names:
            return [self.wanted]
        now = names.index(self.clip.name)
        way = 1 if self.pace > now else -1
        for pace in range(self.pace, now, -way):
            goal = names[pace]
            if found := [
                c for c in self._leaving(self.clip) if c.kind != "turn" and c.enters and c.enters.clip == goal
            ]:
                return found
        return [self.paces[now + way]]

    def _leaving(self, cycle: BuiltClip) -> list[BuiltClip]:
        return [clip for clip in self.clips.values() if clip.leaves and clip.leaves.clip == cycle.name]

    def _turns(self, cycle: BuiltClip, side: int) -> list[BuiltClip]:
        return [clip for clip in self._leaving(cycle) if clip.kind == "turn" and clip.track.yaws[-1] * side > 0]

    def _play(self, clip: BuiltClip, frame: int) -> None:
        self.track = clip.track.laid_on(frame, self.track[[self.frame]])
        self.clip, self.frame = clip, frame
        self.take = replace(carried(clip.take, clip.track, self.track, [root_of(clip.take)]), loop="")


def _faded(old: BuiltClip, frame: int, new: BuiltClip) -> BuiltClip:
    """The new clip, with the old lap going on from this frame and fading in it."""
    frames = np.arange(new.take.frames)
    shares = ease(frames / min(_BLEND_SECONDS * new.take.fps, new.last))
    take = _mixed(retime(old.take, (frame + frames) % old.last), new.take, shares)
    steps = np.diff(new.track.places) * shares[1:] + old.track.places[1] * (1 - shares[1:])
    return _on_track(replace(new, take=take), RootTrack(np.r_[0, steps.cumsum()], new.track.yaws))


def _in_step(old: BuiltClip, new: BuiltClip) -> BuiltClip:
    """One lap in which a loop becomes another, as in a blend space: pose, stride and tempo change together."""
    shares = ease(np.linspace(0, 1, round(2 / (1 / old.last + 1 / new.last)) + 1))
    between = (shares[1:] + shares[:-1]) / 2
    laps = np.r_[0, np.cumsum((1 - between) / old.last + between / new.last)]
    laps /= laps[-1]
    take = _mixed(retime(old.take, laps * old.last), retime(new.take, laps * new.last), shares)
    steps = np.diff(laps) * ((1 - between) * old.track.places[-1] + between * new.track.places[-1])
    level = np.zeros(len(laps))
    clip = BuiltClip(new.name, "start", take, RootTrack(laps * new.track.places[-1], level), enters=Join(new.name, 0))
    return _on_track(clip, RootTrack(np.r_[0, steps.cumsum()], level))


def _mixed(old: Take, new: Take, shares: Array) -> Take:
    """With the new one's root."""
    joints = [joint for joint in range(len(new.skeleton)) if joint != root_of(new)]
    return with_mixed_joints(new, [new, old], np.array([shares, 1 - shares]), joints)


def _on_track(clip: BuiltClip, track: RootTrack) -> BuiltClip:
    return replace(clip, take=carried(clip.take, clip.track, track, [root_of(clip.take)]), track=track)
