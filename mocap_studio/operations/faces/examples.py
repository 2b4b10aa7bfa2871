"""The example poses of a face, one for each blend shape."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.face import blend_shapes
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, rigid
from mocap_studio.maths.spans import Span
from mocap_studio.model.take import Take
from mocap_studio.operations.faces import face
from mocap_studio.wording import listed

_LEAST_MOTION_CM = 0.1
_TWIN_COSINE = 0.95


@dataclass(frozen=True)
class Examples:
    names: list[str]
    markers: list[str]
    skull: list[int]
    neutral: Array
    """(3, markers, 1) centimetres."""
    shapes: Array
    """(3, markers, names): how far each pose is from the neutral."""
    warnings: list[str]


def examples_of(take: Take, markers: Sequence[str], listing: Sequence[str], neutral: str) -> Examples:
    """listing, neutral: as Solve shapes takes them."""
    spans, rest = _spans(take, listing, neutral)
    points = face.centimetres_of(take, markers)
    posed = np.unique(np.concatenate([np.arange(start, end + 1) for start, end in (rest, *spans.values())]))
    rows = face.skull_rows(take, markers, points[..., posed])
    motion = face.followed_head(take, points, rows, rest)
    offsets = rigid.held(motion.turns, motion.shifts, points) - motion.neutral
    poses = np.concatenate(
        [blend_shapes.held_pose(offsets[..., start : end + 1]) for start, end in spans.values()], axis=-1
    )
    names, warnings = list(spans), []
    if unseen := [name for name, column in zip(names, poses[0].T) if np.isfinite(column).sum() < 3]:
        raise MocapError(f"The face is hidden in the example of {listed(unseen, 8)}, in {take.name}.")
    usable = np.isfinite(poses[0]).all(axis=1) & np.isfinite(offsets[0, :, rest[0] : rest[1] + 1]).any(axis=1)
    kept = np.flatnonzero(usable).tolist()
    if left := [name for name, used in zip(markers, usable) if not used]:
        warnings.append(f"Left out, because an example does not show them: {listed(left, 8)}.")
    if len(kept) < 4:
        raise MocapError(f"Fewer than four markers are seen in all examples of {take.name}. Fill its gaps first.")
    basis = blend_shapes.deforming(poses[:, kept], motion.neutral[:, kept])
    moves = np.abs(basis).max(axis=0) >= _LEAST_MOTION_CM
    if not moves.any():
        raise MocapError(f"No example of {take.name} differs from the neutral face in these {len(kept)} markers.")
    if not moves.all():
        still = [name for name, moving in zip(names, moves) if not moving]
        warnings.append(f"Left out, because they do not differ from the neutral face: {listed(still, 8)}.")
    names = [name for name, moving in zip(names, moves) if moving]
    skull = [kept.index(row) for row in rows if row in kept]
    return Examples(
        names,
        [markers[row] for row in kept],
        skull if len(skull) >= 3 else list(range(len(kept))),
        motion.neutral[:, kept],
        poses[:, kept][..., moves],
        warnings + _ambiguities(names, basis[:, moves]),
    )


def _spans(take: Take, listing: Sequence[str], neutral: str) -> tuple[dict[str, Span], Span]:
    """Of each shape, and of the neutral face."""
    ranges = {named.name: (named.start, named.end) for named in take.ranges}
    key = neutral.strip().casefold() or face.NEUTRAL
    if not listing:
        found = list(ranges.items())
    elif any("@" in item or item in ranges for item in listing):
        parts = (item.rpartition("@") for item in listing)
        found = [(name.strip() or frames, face.span_of(take, frames)) for name, _, frames in parts]
    else:
        is_named = key in (name.casefold() for name in listing)
        skipped = range(0) if is_named else _frames(face.span_of(take, neutral.strip() or "0"))
        frames = [frame for frame in range(take.frames) if frame not in skipped]
        if len(frames) != len(listing):
            raise MocapError(
                f"{take.name} has {len(frames)} frames of poses, but {len(listing)} shapes are named."
                f" Name one for each frame, or say where each is, as in {listing[0]}@20-50."
            )
        found = [(name, (frame, frame)) for name, frame in zip(listing, frames)]
    spans = dict(found)
    if len(spans) < len(found):
        names = [name for name, _ in found]
        raise MocapError(f"The shape {max(names, key=names.count)} is named twice.")
    if own := next((name for name in spans if name.casefold() == key), None):
        rest = spans.pop(own)
    else:
        rest = face.span_of(take, neutral.strip() or (face.NEUTRAL if face.has_neutral(take) else "0"))
    if not spans:
        raise MocapError(
            f"{take.name} has no example poses. Name a range for each shape, list them under Shapes,"
            " or choose another take as the examples."
        )
    return spans, rest


def _frames(span: Span) -> range:
    return range(span[0], span[1] + 1)


def _ambiguities(names: Sequence[str], basis: Array) -> list[str]:
    """Of shapes whose weights can stand in for each other, and so flicker."""
    directions = basis / np.linalg.norm(basis, axis=0)
    cosines = directions.T @ directions
    twins = [
        f"{names[a]} and {names[b]} are nearly the same shape ({cosines[a, b]:.0%} alike); their weights may flicker."
        for a, b in np.argwhere(np.triu(cosines, 1) > _TWIN_COSINE)
    ]
    own_share = 1 / np.linalg.inv(cosines + 1e-9 * np.eye(len(names))).diagonal()
    paired = (np.abs(cosines) > _TWIN_COSINE).sum(axis=0) > 1
    if mixes := [name for name, share, told in zip(names, own_share, paired) if share < 0.01 and not told]:
        twins.append(f"Each of these is nearly a mix of other shapes, so its weight is uncertain: {listed(mixes, 8)}.")
    return twins
