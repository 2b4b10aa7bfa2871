"""Each point's fourth number, its residual and cameras, which is carried along for the writer."""

from __future__ import annotations

import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mocap_studio.formats.c3d.parameters import Parameters
from mocap_studio.maths import Array
from mocap_studio.model.channels import FILLED
from mocap_studio.model.markers import marker_filled
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take

_MOST_SAMPLES = 1 << 20
"""They are saved with every version of a take, so those of a very long one are let go."""
_FILLED_POINTS = "MOCAP_STUDIO:FILLED_POINTS"
"""In our own files, the labels whose 0 means filled. In the others it comes from resampling, or from no residuals."""


def packed(words: Array) -> str:
    """words: (points, frames), 0 in gaps."""
    if words.size > _MOST_SAMPLES or not words.any():
        return ""
    return b64encode(zlib.compress(words.astype("<u2").tobytes(), 1)).decode()


def carried(take: Take, names: Sequence[str], kept: Mapping[str, Any]) -> Array:
    """(points, frames). 0, which means computed, for a point or a frame that was not captured."""
    words = np.zeros((len(names), take.frames), np.uint16)
    if not kept.get("residuals"):
        return words
    raw = zlib.decompressobj().decompress(b64decode(kept["residuals"]), 2 * _MOST_SAMPLES)
    captured = dict(zip(kept["names"], np.frombuffer(raw, "<u2").reshape(len(kept["names"]), -1)))
    times = np.arange(take.frames) if take.capture_frames is None else take.capture_frames
    whole = (np.abs(times - np.round(times)) < 1e-6) & (times >= 0) & (times < len(raw) / 2 / len(captured) - 0.5)
    sources = np.round(times[whole]).astype(int)
    for row, name in enumerate(names):
        if name in captured:
            words[row, whole] = captured[name][sources]
    return words


def put_filled(take: Take, words: Array, parameters: Parameters) -> None:
    """Filled samples get 0, and the measured ones around them at least 1. The markers are the first of the points."""
    filled = marker_filled(take)
    if not (rows := np.flatnonzero(filled.any(axis=1))).size:
        return
    told = rows if words.any() else np.arange(len(filled))
    words[told] = np.where(filled[told], 0, np.maximum(words[told], 1))
    labels = parameters.texts("POINT:LABELS", len(words))
    parameters.put_texts(_FILLED_POINTS, [labels[row] for row in rows])


def filled_masks(markers: Mapping[int, str], seen: Array, words: Array, listed: Array | None) -> dict[Channel, Array]:
    """markers: by their row among the points. listed: see `listed_as_filled`.

    A point that never has a residual is virtual, or comes from a program that writes none: it is not filled.
    """
    filled = seen & (words == 0) & np.reshape(words.any(axis=1) if listed is None else listed, (-1, 1))
    return {Channel(name, FILLED): filled[row].astype(float) for row, name in markers.items() if filled[row].any()}


def listed_as_filled(parameters: Parameters, count: int) -> Array:
    """A mask of the points of one of our own files."""
    listed = set(parameters.texts(_FILLED_POINTS))
    return np.array([label in listed for label in parameters.texts("POINT:LABELS", count)], bool)
