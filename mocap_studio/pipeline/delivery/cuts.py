"""A take as a spec wants it: cut, named, resampled and with its T-pose, but still in its own units and axes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.operations.core.running import attempt
from mocap_studio.operations.skeleton.renaming import renamed
from mocap_studio.operations.skeleton.t_pose_frame import AddTPose, RemoveTPose
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.progress import Progress
from mocap_studio.review.conformance import Check
from mocap_studio.review.spec import Spec


@dataclass(frozen=True)
class Cut:
    take: Take
    clip: str = ""
    checks: tuple[Check, ...] = ()
    first: int = 0
    """The frame of the whole take that it starts on."""


def cuts(take: Take, spec: Spec) -> Iterator[Cut]:
    """The whole take or, where the spec has handles, each named range."""
    length = take.frames
    if spec.t_pose != "keep":
        take = attempt(RemoveTPose(), take, Selection()).take
    dropped = length - take.frames
    if spec.handles is None or not take.ranges:
        unmarked = Check("Handles", None, "no named range marks the action, so the whole take is delivered")
        yield Cut(take, checks=(unmarked,) if spec.handles else (), first=dropped)
        return
    frames = ceil(spec.handles * take.fps - 1e-6)
    for named in take.ranges:
        head, tail = min(frames, named.start), min(frames, take.frames - 1 - named.end)
        text = f"{head / take.fps:.2f} s before the action and {tail / take.fps:.2f} s after"
        enough = min(head, tail) == frames
        short = dropped + (named.start if head < frames else named.end)
        check = Check("Handles", True, text)
        if not enough:
            check = Check("Handles", False, f"{text}, not {spec.handles:g} s", Place("", short, short, ""))
        clip = retime(take, np.arange(named.start - head, named.end + tail + 1, dtype=float))
        yield Cut(
            replace(clip, name=f"{take.name}_{named.name}", ranges=()),
            named.name,
            (check,),
            dropped + named.start - head,
        )


def finish_cut(take: Take, spec: Spec, progress: Progress) -> Take:
    """The T-pose comes last, or resampling would smear it."""
    names = {old: new for old, new in spec.rename.items() if old in take.skeleton.indices}
    if len({names.get(name, name) for name in take.skeleton.names}) < len(take.skeleton):
        raise MocapError("The spec's new names would give two joints the same one.")
    take = Conversion(spec.fps).applied(renamed(take, names) if names else take, progress)
    return attempt(AddTPose(), take, Selection()).take if spec.t_pose == "add" and len(take.skeleton) else take
