"""The takes of a set, cut to their ranges and put on one skeleton, one floor and a root that stands at the origin."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mocap_studio.algorithms.blend.conforming import conform
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.followers import keep_following, leaders
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.contacts import contact_points, contacts_of, mask
from mocap_studio.algorithms.root_motion.root_joints import carriers
from mocap_studio.algorithms.root_motion.trajectory import GroundTransform
from mocap_studio.errors import MocapError
from mocap_studio.formats.base import ReadOptions
from mocap_studio.maths import quaternions
from mocap_studio.model import restructure
from mocap_studio.model.game_clip import GameClip
from mocap_studio.model.media import Media
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.operations.blending.inputs import flat_with_contacts
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.running import run
from mocap_studio.operations.core.steps import from_values
from mocap_studio.operations.retargeting.retarget import Retarget
from mocap_studio.pipeline.locomotion.set_file import LocomotionSet, SetClip
from mocap_studio.project.storage import located, read_one

OpenTakes = Mapping[str, Callable[[], Take]]
"""The window's takes as they are edited, by name. They go before files."""
_SHORTEST_SECONDS = 0.25


def applied(take: Take, operation: str, **values: Any) -> Take:
    step, selection = from_values(operation, values)
    return run(step, take, selection, measured=False).take


class Sources:
    def __init__(self, locomotion: LocomotionSet, open_takes: OpenTakes, options: ReadOptions) -> None:
        self.files = list[Path]()
        self.warnings = list[str]()
        self._set, self._open, self._options = locomotion, open_takes, options
        self._read = cache(self._reading)
        self._like: Take | None = None
        self._floor: float | None = None

    def take_of(self, clip: SetClip, mirrored: bool) -> Take:
        take = _cut(self._read(clip.take, False), clip)
        # The performer is symmetric where a character's rig may not be, and retargeting plants the feet again.
        take = applied(take, "mirror") if mirrored else take
        if self._set.character:
            onto = OtherTake.of(self._read(self._set.character, True))
            take = run(Retarget(onto), take, measured=False).take
        loop, self._like = take.loop, self._like or take
        take = replace(conform(take, self._like), root_bone=self._like.root_bone, follows=self._like.follows)
        take = applied(applied(flat_with_contacts(take), "root-motion", mode="extract"), "root-motion", mode="merge")
        # Stated, so that IK bones still count as followers while the feet are moved away from them.
        names = take.skeleton.names
        take = replace(take, follows={**take.follows, **{names[a]: names[b] for a, b in leaders(take).items()}})
        media = Media(character=self._like.media.character)
        return replace(self._levelled(take), loop=loop, media=media, history=(), origin=None, game=GameClip())

    def followed(self, take: Take) -> Take:
        """With its IK bones back on their limbs, in the same way in every clip."""
        like = self._like or take
        return keep_following(like, replace(take, follows=like.follows))

    def _reading(self, text: str, rig: bool) -> Take:
        if text in self._open:
            return self._open[text]()
        path, name = located(text, self._set.folder)
        reading = read_one(path, name, ReadOptions() if rig else self._options, rig)
        self.files.append(path)
        self.warnings += () if rig and reading.takes[0].frames == 1 else reading.remarks
        return reading.takes[0]

    def _levelled(self, take: Take) -> Take:
        """Captures of one session differ by a centimetre or two in their floors, which would show at each join."""
        toes = [contact_points(take, at)[:, on] for at, on in mask(take, contacts_of(take)).items() if at[1] == "toe"]
        if not toes:
            return take
        height = float(np.median(np.hstack(toes)[take.space.up_index]))
        self._floor = height if self._floor is None else self._floor
        rise = GroundTransform(quaternions.identity(1), take.space.up_vector[:, None] * (self._floor - height))
        return rise.of_take(take, sorted(carriers(take)))


def _cut(take: Take, clip: SetClip) -> Take:
    """The body alone: markers and channels would have gaps wherever another take is mixed in."""
    found = bodies(take)
    if len(found) != 1 or len(found[0].legs) != 2:
        advice = "Extract one actor first." if len(found) > 1 else "A set needs a skeleton with two legs."
        raise MocapError(f"{take.name} is not one humanoid. {advice}")
    first = int(opens_on_a_pose(take)) if clip.first is None else clip.first
    last = take.frames - 1 if clip.last is None else clip.last
    if max(first, last) >= take.frames:
        raise MocapError(f"its range lies outside {take.name}, whose frames are 0 to {take.frames - 1}.")
    if last - first < max(_SHORTEST_SECONDS * take.fps, 4):
        raise MocapError(f"frames {first} to {last} are too few for a clip.")
    body = restructure.remove(flat_with_contacts(take), markers=take.markers, scalars=take.scalars)
    bare = replace(body, sequence=None, analog=None, ranges=(), notes=(), accepted=(), extras={})
    return retime(bare, np.arange(first, last + 1.0))
