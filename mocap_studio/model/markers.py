"""A take's markers as arrays, and the way back."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model import restructure
from mocap_studio.model.channels import CONFIDENCE, FILLED, POSITIONS, SEEN
from mocap_studio.model.pose import frame_numbers, world_pose
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.model.tracks import ALL, Frames


def marker_positions(take: Take, frames: Frames = ALL, names: Sequence[str] | None = None) -> Array:
    """(3, markers, frames) in the take's units, NaN where unseen; by default of `take.markers`."""
    names = take.markers if names is None else names
    positions = np.empty((3, len(names), len(frame_numbers(take, frames))))
    for row, name in enumerate(names):
        for axis, kind in enumerate(POSITIONS):
            positions[axis, row] = take.curves[Channel(name, kind)][frames]
    return positions


def marker_curves(names: Iterable[str], positions: Array) -> dict[Channel, Array]:
    """Curves for positions (3, markers, frames). A marker that lacks one coordinate on a frame is unseen there."""
    table = np.array(positions, float, order="C")
    table[:, ~np.isfinite(table).all(axis=0)] = np.nan
    return {Channel(name, kind): table[a, row] for row, name in enumerate(names) for a, kind in enumerate(POSITIONS)}


def marker_filled(take: Take, frames: Frames = ALL, names: Sequence[str] | None = None) -> Array:
    """A mask (markers, frames) of the samples that were computed, not measured."""
    names = take.markers if names is None else names
    filled = np.zeros((len(names), len(frame_numbers(take, frames))), bool)
    for row, name in enumerate(names):
        if (mask := take.curves.get(Channel(name, FILLED))) is not None:
            filled[row] = (mask[frames] > 0.5) & ~np.isnan(take.curves[Channel(name, POSITIONS[0])][frames])
    return filled


def marker_confidences(take: Take, names: Sequence[str]) -> Array:
    """(markers, frames), from 0 to 1; 1 for a marker that has none."""
    rows = [take.curves.get(Channel(name, CONFIDENCE), np.ones(take.frames)) for name in names]
    return np.nan_to_num(np.reshape(rows, (len(names), take.frames))).clip(0, 1)


def with_confidences(take: Take, names: Sequence[str], confidences: Array) -> Take:
    """The take itself if none differs."""
    rows = zip(names, confidences, marker_confidences(take, names))
    changed = {Channel(name, CONFIDENCE): new.copy() for name, new, old in rows if not np.array_equal(new, old)}
    return replace(take, curves={**take.curves, **changed}) if changed else take


def first_frame_in_view(take: Take) -> int:
    """0, unless no marker is seen there: then the first frame with most of those that are ever seen at once."""
    rows = [take.curves[Channel(name, POSITIONS[0])] for name in take.markers]
    if not rows or any(np.isfinite(row[0]) for row in rows):
        return 0
    seen = np.sum([np.isfinite(row) for row in rows], axis=0)
    return int(np.argmax(seen >= 0.8 * seen.max()))


def with_markers(take: Take, names: Sequence[str], positions: Array, filled: Array | None = None) -> Take:
    """With these markers replaced or added; the take itself if none differs. filled: by default, as it was."""
    filled = (marker_filled(take, names=names) if filled is None else filled) & np.isfinite(positions).all(axis=0)
    given = marker_curves(names, positions) | {Channel(n, FILLED): row * 1.0 for n, row in zip(names, filled)}
    unmarked = {Channel(name, FILLED) for name, row in zip(names, filled) if not row.any()}
    changed = {
        channel: samples.copy()
        for channel, samples in given.items()
        if channel not in unmarked and not np.array_equal(samples, take.curves.get(channel, ()), equal_nan=True)
    }
    if not changed and unmarked.isdisjoint(take.curves):
        return take
    curves = {channel: samples for channel, samples in {**take.curves, **changed}.items() if channel not in unmarked}
    keys, faces = {c: keys for c, keys in take.keys.items() if c not in changed}, take.stabilized
    if len(faces) == 1 and take.stabilized_markers.issuperset(take.markers):
        # A new marker can only have been made from stabilized ones.
        faces = {head: tuple(dict.fromkeys((*markers, *names))) for head, markers in faces.items()}
    return replace(take, curves=curves, keys=keys, stabilized=faces)


def without_markers(take: Take, names: Iterable[str]) -> Take:
    return restructure.remove(take, markers=names)


def joint_seen(take: Take, name: str, frames: Frames = ALL) -> Array:
    """A mask of the frames on which a joint or rigid body was measured."""
    seen = take.curves.get(Channel(name, SEEN))
    return np.ones(len(frame_numbers(take, frames)), bool) if seen is None else seen[frames] > 0.5


def points_for_export(take: Take) -> tuple[tuple[str, ...], Array]:
    """Names and positions (3, points, frames) for a marker format: the markers, or with none the joints."""
    if take.markers or not len(take.skeleton):
        return take.markers, marker_positions(take)
    seen = np.array([joint_seen(take, name) for name in take.skeleton.names])
    return take.skeleton.names, np.where(seen, world_pose(take).positions, np.nan)
