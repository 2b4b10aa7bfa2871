"""Whether a file holds the take that was written to it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mocap_studio.formats.base import Format
from mocap_studio.formats.naming import letters, own_letters
from mocap_studio.maths import Array, vectors
from mocap_studio.model.annotations import Place
from mocap_studio.model.markers import marker_positions, points_for_export
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import rate_text
from mocap_studio.review.conformance import Check, compared, some


def fidelity(read: Take, meant: Take, format: Format, tolerance: float) -> Iterator[Check]:
    found, wanted = (f"{take.frames} at {rate_text(take.timebase.rate)} fps" for take in (read, meant))
    yield compared("Frames", found, wanted)
    if read.frames == meant.frames:
        yield _same_places(read, meant, format, tolerance)


def counterparts(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """A file's name for each of ours that it has. Formats replace signs, and a client's rig has its own namespace."""
    found = {name: name for name in set(ours) & set(theirs)}
    for key in (letters, own_letters):
        taken = set(found.values())
        spare = {key(name): name for name in theirs if name not in taken}
        found |= {name: spare.pop(key(name)) for name in ours if name not in found and key(name) in spare}
    return found


def stage_points(take: Take) -> dict[str, Array]:
    """The path (3, frames) in centimetres of each joint and marker, and of end sites, which show a last turn."""
    skeleton = take.skeleton
    tips = [f"{joint.name} (end {n + 1})" for joint in skeleton.joints for n in range(len(joint.tips))]
    points = np.concatenate([world_pose(take).points, marker_positions(take)], axis=1)
    return dict(zip((*skeleton.names, *tips, *take.markers), take.space.to_stage(points).swapaxes(0, 1)))


def distances(ours: Mapping[str, Array], theirs: Mapping[str, Array], pairs: Mapping[str, str]) -> Array:
    """(pairs, frames); NaN where either is unseen."""
    return np.array([vectors.length(ours[one] - theirs[other]) for one, other in pairs.items()])


def _same_places(read: Take, meant: Take, format: Format, tolerance: float) -> Check:
    ours, theirs = stage_points(meant), stage_points(read)
    if "skeleton" in format.holds:
        due = meant.skeleton.names + (meant.markers if "markers" in format.holds else ())
    else:
        due, positions = points_for_export(meant)
        ours = dict(zip(due, meant.space.to_stage(positions).swapaxes(0, 1)))
    pairs = counterparts(list(ours), list(theirs))
    if not pairs and len(ours) == len(theirs):  # a format that holds no names
        pairs = dict(zip(ours, theirs))
    if missing := [name for name in due if name not in pairs]:
        return Check("Positions", False, f"missing from the file: {some(missing)}")
    if not pairs:
        return Check("Positions", None, "there is no joint or marker to compare")
    pairs = dict(sorted(pairs.items()))
    if lost := [a for a, b in pairs.items() if (np.isnan(theirs[b][0]) & ~np.isnan(ours[a][0])).any()]:
        return Check("Positions", False, f"the file has new gaps in {some(lost)}")
    apart = np.nan_to_num(distances(ours, theirs, pairs))
    row, frame = np.unravel_index(apart.argmax(), apart.shape)
    if apart.max() <= tolerance:
        return Check("Positions", True, f"within {apart.max():.4f} cm of the take, on every frame")
    where = f"{list(pairs)[row]} is {apart.max():.3g} cm from the take on frame {frame}"
    place = Place(list(pairs)[row].partition(" (end")[0], int(frame), int(frame), "")
    return Check("Positions", False, f"{where}; {tolerance:g} cm is allowed", place)
