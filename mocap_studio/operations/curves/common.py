"""What the hand edits share: units, wording, and treating three rotation curves as one rotation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.spans import Span
from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.base import Result
from mocap_studio.progress import Progress, counted

Rewrite = Callable[[Array, Span], Array]


def unit_size(take: Take, channel: Channel) -> float:
    """What the user reads for one unit of a curve: centimetres on a translation, and otherwise the number itself."""
    return take.space.cm_per_unit if channel.kind in TRANSLATIONS else 1.0


def chosen_channels(take: Take, selection: Selection) -> list[Channel]:
    channels = selection.channel_list(take)
    if not channels:
        raise MocapError("The selected joints have no such curves.")
    return channels


def whole_rotations(channels: Iterable[Channel]) -> list[str]:
    """The joints that have all three rotation curves among these."""
    chosen = dict.fromkeys(channels)
    return [c.target for c in chosen if c.kind == "rx" and all(Channel(c.target, k) in chosen for k in ROTATIONS)]


class Rewrites(NamedTuple):
    """Each makes a span's new samples from (components, frames) of the span and its context, and its place in those."""

    values: Rewrite
    angles: Rewrite
    """For a rotation curve that is edited without the other two."""
    rotations: Rewrite
    """For quaternions."""


def rewritten(
    take: Take, channels: Sequence[Channel], span: Span, context: int, rewrites: Rewrites, progress: Progress
) -> Take:
    window = slice(max(span[0] - context, 0), span[1] + context + 1)
    inside = (span[0] - window.start, span[1] - window.start)
    whole, curves = set(whole_rotations(channels)), dict[Channel, Array]()
    for channel in counted(channels, progress):
        joint, turns = take.skeleton.index(channel.target), channel.kind in ROTATIONS
        if not (turns and channel.target in whole):
            piece = (rewrites.angles if turns else rewrites.values)(take.curves[channel][None, window], inside)
            curves |= tracks.track_curves(take, joint, [channel.kind], piece, span[0])
        elif channel.kind == "rx":
            piece = rewrites.rotations(quaternions.continuous(tracks.rotations(take, joint, window)), inside)
            curves |= tracks.rotation_curves(take, joint, piece, span[0])
    return take.with_curves(curves)


def reported(before: Take, after: Take, verb: str, span: Span, warnings: tuple[str, ...] = ()) -> Result:
    changed = [channel for channel, samples in after.curves.items() if samples is not before.curves.get(channel)]
    if not changed:
        return Result(before, "No curve changed.", warnings)
    what = str(changed[0]) if len(changed) == 1 else f"{len(changed)} curves"
    where = f"frame {span[0]}" if span[0] == span[1] else f"frames {span[0]}–{span[1]}"
    return Result(after, f"{verb} {what} on {where}.", warnings)
