"""Keeping a sequence's clips in step with the takes that they came from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from mocap_studio.algorithms.sequence.lining_up import start_within
from mocap_studio.model.sequence import Clip, Sequence
from mocap_studio.model.take import Take, as_source


def same_source(a: Take, b: Take) -> bool:
    """By content, since a project that is opened again holds other objects."""
    return _equal(a, b)


def _equal(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if is_dataclass(a):
        names = (field.name for field in fields(a) if field.compare)
        return type(a) is type(b) and all(_equal(getattr(a, name), getattr(b, name)) for name in names)
    if isinstance(a, np.ndarray):
        return np.array_equal(a, b, equal_nan=True)
    if isinstance(a, Mapping):
        return isinstance(b, Mapping) and a.keys() == b.keys() and all(_equal(a[key], b[key]) for key in a)
    if isinstance(a, tuple):
        return isinstance(b, tuple) and len(a) == len(b) and all(map(_equal, a, b))
    return bool(a == b)


def following(sequence: Sequence, present: Mapping[Take, Take]) -> Sequence:
    """With each source replaced by its present state, where that differs."""
    fresh = {old: as_source(new) for old, new in present.items()}
    changed = {old: new for old, new in fresh.items() if not same_source(old, new)}
    starts = {old: start_within(old, new) for old, new in changed.items()}
    clips = (clip for clip in sequence.clips if clip.take in changed)
    return sequence.with_clips(*(_on(clip, changed[clip.take], starts[clip.take]) for clip in clips))


def _on(clip: Clip, take: Take, start: float) -> Clip:
    """On the same moments of the performance. start: the seconds into the clip's take at which this one starts."""
    slip = start - float(take.timebase.start - clip.take.timebase.start)
    return replace(clip, take=take, offset=clip.offset - start, clock_shift=clip.clock_shift + slip)
