"""What the hand edits share: units, wording, and treating three rotation curves as one rotation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.keys.key_fitting import fit_keys
from mocap_studio.maths.spans import Span, extended
from mocap_studio.model import tracks
from mocap_studio.model.channels import FILLED, POSITIONS
from mocap_studio.model.layer_evaluation import FIT_TOLERANCE
from mocap_studio.model.offsets import OFFSETS
from mocap_studio.model.segments import measured, segments
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import frames_text

Rewrite = Callable[[Array, Span, int], Array]
Pieces = Callable[[Array], list[tuple[slice, Span]]]
"""From a curve's mask of measured frames: each span of it to rewrite, after the frames that may be read for that."""


def unit_size(take: Take, channel: Channel) -> float:
    """What the user reads for one unit of a curve: centimetres on a position, and otherwise the number itself."""
    return take.space.cm_per_unit if channel.kind in TRANSLATIONS + POSITIONS + OFFSETS else 1.0


def chosen_channels(take: Take, selection: Selection) -> list[Channel]:
    channels = selection.channel_list(take)
    if not channels:
        raise MocapError("The selected joints have no such curves.")
    return channels


def edited_channels(take: Take, selection: Selection) -> list[Channel]:
    """Those of markers and scalar channels too."""
    loose = selection.non_joint_channels(take)
    return selection.channel_list(take) + loose if loose else chosen_channels(take, selection)


def with_whole_markers(take: Take, curves: dict[Channel, Array]) -> Take:
    """As `Take.with_curves`. A gap in a marker stays, unless all three of its curves are filled there."""
    curves = dict(curves)
    for name in {channel.target for channel in curves if channel.kind in POSITIONS}:
        axes = [Channel(name, kind) for kind in POSITIONS]
        lacking = np.isnan([curves.get(axis, take.curves[axis]) for axis in axes]).any(axis=0)
        curves |= {axis: np.where(lacking, np.nan, curves[axis]) for axis in axes if axis in curves}
    return take.with_curves(curves)


def whole_rotations(channels: Iterable[Channel]) -> list[str]:
    """The joints that have all three rotation curves among these."""
    chosen = dict.fromkeys(channels)
    return [c.target for c in chosen if c.kind == "rx" and all(Channel(c.target, k) in chosen for k in ROTATIONS)]


class Rewrites(NamedTuple):
    """Each makes a span's new samples from (components, frames) around it, its place there, and their first frame."""

    values: Rewrite
    angles: Rewrite
    """For a rotation curve that is edited without the other two."""
    rotations: Rewrite
    """For quaternions."""


def between_gaps(span: Span, context: int, known: Array) -> list[tuple[slice, Span]]:
    """`Pieces` that leave the gaps alone."""
    found = segments(known, slice(max(span[0] - context, 0), span[1] + context + 1))
    pieces = ((window, (max(span[0], window.start), min(span[1], window.stop - 1))) for window in found)
    return [(window, (first, last)) for window, (first, last) in pieces if first <= last]


def rewritten(
    take: Take, channels: Sequence[Channel], pieces: Pieces, rewrites: Rewrites, progress: Progress
) -> dict[Channel, Array]:
    whole, curves = set(whole_rotations(channels)), dict[Channel, Array]()
    for channel in counted(channels, progress):
        as_rotation = channel.kind in ROTATIONS and channel.target in whole
        if as_rotation and channel.kind != "rx":
            continue
        for window, (first, last) in pieces(measured(take, channel)):
            place = (first - window.start, last - window.start), window.start
            if as_rotation:
                joint = take.skeleton.index(channel.target)
                wanted = rewrites.rotations(quaternions.continuous(tracks.rotations(take, joint, window)), *place)
                new = {c: v[first : last + 1] for c, v in tracks.rotation_curves(take, joint, wanted, first).items()}
            else:
                rewrite = rewrites.angles if channel.kind in ROTATIONS else rewrites.values
                new = {channel: rewrite(take.curves[channel][None, window], *place)[0]}
            for written, piece in new.items():
                curves.setdefault(written, take.curves[written].copy())[first : last + 1] = piece
    return curves


def refitted_keys(take: Take, channel: Channel, samples: Array) -> Keys:
    """A keyed curve's keys, with more where that takes it to these samples."""
    keys, changed = take.keys[channel], np.flatnonzero(samples != take.curves[channel])
    first, last = extended((changed[0], changed[-1]), 1, take.frames)
    piece = fit_keys(samples[None, first : last + 1], FIT_TOLERANCE / unit_size(take, channel), keys.times - first)[0]
    return keys.spliced(replace(piece, times=piece.times + first))


def reported(before: Take, after: Take, verb: str, span: Span, warnings: tuple[str, ...] = ()) -> Result:
    changed = after.changed_since(before)
    changed = [channel for channel in changed if channel.kind != FILLED]
    if not changed:
        return Result(before, "No curve changed.", warnings)
    what = str(changed[0]) if len(changed) == 1 else f"{len(changed)} curves"
    return Result(after, f"{verb} {what} on {frames_text(*span)}.", warnings)
