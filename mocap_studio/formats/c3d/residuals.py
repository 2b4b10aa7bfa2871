"""Each point's fourth number, its residual and cameras, which is carried along for the writer."""

from __future__ import annotations

import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.take import Take

_MOST_SAMPLES = 1 << 20
"""They are saved with every version of a take, so those of a very long one are let go."""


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
