"""A take's undo history, in which a step stores only the frames that it changed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take


@dataclass(frozen=True, eq=False)
class Patch:
    """What turns one take into another."""

    shell: Take
    """The other take, without its curves."""
    channels: tuple[Channel, ...]
    pieces: Mapping[Channel, tuple[int, Array]]
    """For each curve that differs: a first frame, and the samples from there."""
    key_bytes: int
    """Of the keyed curves that only the shell holds."""

    @classmethod
    def between(cls, present: Take, other: Take) -> Patch:
        pieces = {}
        for channel, samples in other.curves.items():
            have = present.curves.get(channel)
            if have is samples:
                continue
            if have is None or present.frames != other.frames or (have[0] != samples[0] and have[-1] != samples[-1]):
                pieces[channel] = (0, samples)
            elif (differs := have.view(np.int64) != samples.view(np.int64)).any():
                start, stop = int(differs.argmax()), len(differs) - int(differs[::-1].argmax())
                pieces[channel] = (start, samples if stop - start == other.frames else samples[start:stop].copy())
        keys = _all_keys(other).items() - _all_keys(present).items()
        return cls(replace(other, curves={}), tuple(other.curves), pieces, sum(size for _, size in keys))

    def applied(self, present: Take) -> Take:
        curves = {channel: present.curves[channel] for channel in self.channels if channel not in self.pieces}
        for channel, (start, samples) in self.pieces.items():
            if len(samples) == self.shell.frames:
                curves[channel] = samples
            else:
                curves[channel] = present.curves[channel].copy()
                curves[channel][start : start + len(samples)] = samples
        return replace(self.shell, curves={channel: curves[channel] for channel in self.channels})

    @property
    def size(self) -> int:
        """In bytes."""
        return self.key_bytes + sum(samples.nbytes for _, samples in self.pieces.values())

    @property
    def span(self) -> Span | None:
        ends = [(start, start + len(samples) - 1) for start, samples in self.pieces.values()]
        return (min(start for start, _ in ends), max(end for _, end in ends)) if ends else None


def _all_keys(take: Take) -> dict[int, int]:
    layered = (keys for layer in take.layers for keys in (layer.weight, *layer.curves.values()))
    return {id(keys): keys.size for keys in (*take.keys.values(), *layered)}


@dataclass(frozen=True, eq=False)
class UndoStep:
    label: str
    patch: Patch
    revision: int
    """The entry's revision once the patch is applied."""
    action: int
    """Rises with each thing that the user does; an edit of several takes gives them all the same."""


@dataclass
class UndoHistory:
    done: list[UndoStep] = field(default_factory=list)
    undone: list[UndoStep] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(step.patch.size for step in self.done + self.undone)
