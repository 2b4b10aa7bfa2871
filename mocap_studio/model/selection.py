"""The part of a take that an operation works on."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, ease
from mocap_studio.model.channels import MASKS, NON_JOINT_KINDS
from mocap_studio.model.skeleton import KINDS, Channel
from mocap_studio.model.take import Take


@dataclass(frozen=True)
class Selection:
    """What is left empty means all."""

    joints: tuple[str, ...] = ()
    """Names, or patterns such as `Left*`."""
    channels: tuple[str, ...] = ()
    """Kinds such as `rx`, for each selected joint, or single curves such as `Hips.ty`."""
    start: int | None = None
    end: int | None = None
    """Included."""
    feather: float = 0.1
    """Seconds over which an edit eases in and out, inside the range."""
    layer: str | None = None
    """The current layer, for operations that pose or edit keys."""
    markers: tuple[str, ...] = ()
    """Names or patterns of markers and scalar channels. The window puts their exact names in `joints` instead."""

    @property
    def has_range(self) -> bool:
        return self.start is not None or self.end is not None

    def span(self, take: Take) -> Span:
        last = take.frames - 1
        start, end = self.start or 0, last if self.end is None else self.end
        take.check_frame(start, "start")
        take.check_frame(end, "end")
        if start > end:
            raise MocapError(f"The range starts at frame {start}, after its end at {end}.")
        return start, end

    def frames(self, take: Take) -> slice:
        start, end = self.span(take)
        return slice(start, end + 1)

    def weights(self, take: Take) -> Array:
        """For every frame of the take, how much of an edit it gets. The take's own ends are not feathered."""
        start, end = self.span(take)
        reach = min(self.feather * take.fps, (end - start) / 3) + 1
        inside = np.arange(start, end + 1)
        weights = np.zeros(take.frames)
        weights[inside] = ease((inside - start + 1) / reach) if start > 0 else 1
        if end < take.frames - 1:
            weights[inside] *= ease((end - inside + 1) / reach)
        return weights

    def joint_indices(self, take: Take) -> list[int]:
        """In the skeleton's order. With channels listed, only joints that have one of them."""
        named = self._named_joints(take)
        if not self.channels:
            return named
        targets = {channel.target for channel in self.channel_list(take)}
        return [index for index, name in enumerate(take.skeleton.names) if name in targets]

    def channel_list(self, take: Take) -> list[Channel]:
        """Of joints, in the skeleton's order."""
        kinds = {text for text in self.channels if text in KINDS} if self.channels else set(KINDS)
        single = {Channel.parse(text) for text in self.channels if text not in KINDS + NON_JOINT_KINDS}
        for channel in single - set(take.curves):
            if channel.target:
                take.skeleton.index(channel.target)
            raise MocapError(f"{take.name} has no channel {channel}. Channels are written like rx or Hips.ty.")
        names = {take.skeleton.names[index] for index in self._named_joints(take)}
        return [c for c in take.skeleton.channels if c in single or (c.kind in kinds and c.target in names)]

    def non_joint_channels(self, take: Take) -> list[Channel]:
        """The chosen curves of markers and scalar channels: all of them, if nothing at all is named."""
        names = (*take.markers, *take.scalars)
        chosen = set(names) if not (self.joints or self.markers) else set(self.joints).intersection(names)
        for pattern in self.markers:
            if not (matches := [pattern] if pattern in names else [n for n in names if fnmatchcase(n, pattern)]):
                raise MocapError(f"{take.name} has no marker or channel named {pattern}.{did_you_mean(pattern, names)}")
            chosen.update(matches)
        listed = set(self.channels)
        loose = (channel for channel in take.non_joint_curves if channel.kind not in MASKS)
        return [c for c in loose if str(c) in listed or (c.target in chosen and (not listed or c.kind in listed))]

    loose_channels = non_joint_channels
    """Its released name."""

    def _named_joints(self, take: Take) -> list[int]:
        skeleton = take.skeleton
        if not self.joints:
            return [] if self.markers else list(range(len(skeleton)))
        found: set[int] = set()
        loose = take.non_joint_names - skeleton.indices.keys()
        for pattern in (pattern for pattern in self.joints if pattern not in loose):
            literal = pattern in skeleton.indices
            matches = [] if literal else [i for i, name in enumerate(skeleton.names) if fnmatchcase(name, pattern)]
            found.update(matches or [skeleton.index(pattern)])
        return sorted(found)
