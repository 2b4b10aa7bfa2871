"""How well each marker was recorded: its gaps, its filled stretches, and how far it is from the skeleton."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.markers.residuals import has_residuals, marker_offsets
from mocap_studio.maths import Array
from mocap_studio.model.channels import POSITIONS
from mocap_studio.model.markers import marker_filled
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, silent

_CHUNK_SAMPLES = 100_000


@dataclass(frozen=True, eq=False)
class MarkerHealth:
    name: str
    frames: int
    gaps: Array
    """(n, 2): the first and last frame of each."""
    fills: Array
    joint: str | None = None
    """The one that it rides on."""
    residuals: Array | None = None
    """Centimetres on each frame, NaN in gaps. None if it rides on no joint."""
    rms: float | None = None

    @property
    def missing(self) -> int:
        return int(_lengths(self.gaps).sum())

    @property
    def filled(self) -> int:
        return int(_lengths(self.fills).sum())

    @property
    def longest_gap(self) -> int:
        return int(_lengths(self.gaps).max(initial=0))

    @property
    def seen(self) -> float:
        """The share of frames on which it was measured. Filling a gap does not raise it."""
        return (self.frames - self.missing - self.filled) / self.frames

    @property
    def seen_text(self) -> str:
        """Only a marker that was never lost has 100%."""
        return f"{int(self.seen * 100 + 1e-9)}%"


def marker_health(take: Take, progress: Progress = silent) -> tuple[MarkerHealth, ...]:
    """Of `take.markers`."""
    joints, table = _residuals(take, progress) if has_residuals(take) else (np.full(len(take.markers), -1), np.empty(0))
    found = []
    for row, (name, joint) in enumerate(zip(take.markers, joints.tolist())):
        gaps = _spans(np.isnan(take.curves[Channel(name, POSITIONS[0])]))
        fills = _spans(marker_filled(take, names=[name])[0])
        if joint < 0:
            found.append(MarkerHealth(name, take.frames, gaps, fills))
        else:
            rms = float(np.sqrt(np.nanmean(np.square(table[row], dtype=float))))
            found.append(MarkerHealth(name, take.frames, gaps, fills, take.skeleton.names[joint], table[row], rms))
    return tuple(found)


def _residuals(take: Take, progress: Progress) -> tuple[Array, Array]:
    ridden, table = marker_offsets(take), np.empty((len(take.markers), take.frames), np.float32)
    step = max(_CHUNK_SAMPLES // (len(take.markers) + len(take.skeleton)), 1)
    for start in range(0, take.frames, step):
        progress(start / take.frames)
        table[:, start : start + step] = ridden.residuals(take, slice(start, start + step))
    return ridden.joints, table


def _spans(mask: Array) -> Array:
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2) - (0, 1)


def _lengths(spans: Array) -> Array:
    return spans[:, 1] - spans[:, 0] + 1
