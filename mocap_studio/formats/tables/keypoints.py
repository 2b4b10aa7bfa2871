"""What the tables of video trackers have besides X, Y and Z: confidences, numbers for names, or no depth."""

from __future__ import annotations

import re
from collections.abc import Collection

import numpy as np

from mocap_studio.algorithms.keypoints.layouts import layouts
from mocap_studio.algorithms.keypoints.recognition import keypoint_sets_among
from mocap_studio.formats.arrays.layout_guess import names_of
from mocap_studio.formats.tables.sheet import Sheet
from mocap_studio.maths import Array

_WORDS = "visibility|confidence|likelihood|score|conf|vis|v|c"
_CONFIDENCE = re.compile(rf"(.+?)(?:[ ._:-]+|(?-i:(?=[A-Z])))(?:{_WORDS})", re.IGNORECASE)
_NUMBERED_CONFIDENCE = re.compile(rf"(?:{_WORDS})_?(\d+)", re.IGNORECASE)
_NUMBERED = re.compile(r"(\D*)(\d+)")


def are_keypoints(names: Collection[str]) -> bool:
    return bool(keypoint_sets_among(tuple(names), {}))


def with_keypoints(
    sheet: Sheet, points: dict[str, Array], columns: dict[str, Array], layout: str | None
) -> tuple[dict[str, Array], dict[str, Array]]:
    """The points (3, frames) and their confidences, by name. Those of keypoints are taken out of `columns`.

    layout: as the user states it.
    """
    captions = {}
    for caption in columns:
        numbered, named = _NUMBERED_CONFIDENCE.fullmatch(caption), _CONFIDENCE.fullmatch(caption)
        if (name := f"Marker{numbered[1]}" if numbered else named[1] if named else "") in points:
            captions[name] = caption
    names = _stated_names(sheet, points, layout) if layout else _mediapipe_names(points, bool(captions))
    names = names or {name: name for name in points}
    if not are_keypoints(names.values()):
        return points, {}
    scores = {name: columns.pop(caption).clip(0) for name, caption in captions.items()}
    best = max(
        [1.0, *(np.nan_to_num(row).max() for row in scores.values())]
    )  # some give percent, or scores without a bound
    # OpenPose puts what it did not find at the origin.
    lost = {name: (scores.get(name, 1) == 0) & ~track.any(axis=0) for name, track in points.items()}
    tracks = {names[name]: np.where(lost[name], np.nan, track) for name, track in points.items()}
    return tracks, {names[name]: np.nan_to_num(row / best, nan=1) for name, row in scores.items()}


def _stated_names(sheet: Sheet, points: dict[str, Array], stated: str) -> dict[str, str]:
    """In the order of their numbers, or else of their columns. Names that say what the points are stay."""
    if not points or (layout := layouts().get(stated)) is None:
        return {}
    if known := keypoint_sets_among(tuple(points), {}):
        if known[0].layout is not layout:
            sheet.warn(f"names its points as {known[0].layout.title} does, so they were not read as {layout.title}.")
        return {}
    if len(points) < len(layout.names):
        raise sheet.error(f"has {len(points)} points, and the layout {layout.id} has {len(layout.names)}.", 0)
    numbers = {name: int(found[2]) for name in points if (found := _NUMBERED.fullmatch(name))}
    order = sorted(points, key=numbers.__getitem__) if len(numbers) == len(points) else list(points)
    names = names_of(np.stack([points[name] for name in order], axis=1), layout)
    return {name: name for name in points} | dict(zip(order, names))


def _mediapipe_names(points: Collection[str], scored: bool) -> dict[str, str]:
    """For 33 numbered points that are called landmarks, or have visibilities."""
    names, numbered = (
        layouts()["mediapipe_33"].names,
        [found for name in points if (found := _NUMBERED.fullmatch(name))],
    )
    numbered.sort(key=lambda found: int(found[2]))
    if len(numbered) == len(points) == len(names) and (scored or "landmark" in numbered[0][1].lower()):
        return {found[0]: name for found, name in zip(numbered, names)}
    return {}
