"""Clips that a program such as Unreal refuses for their length."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from mocap_studio.formats.base import Format
from mocap_studio.formats.rigs import clip_names
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import rate_text

_WHOLE = 1e-3
"""Of a frame."""


def length_warnings(takes: Sequence[Take], path: Path, format: Format) -> Iterator[str]:
    """takes: as written. The file's rate may be another take's, or that of a client's own clips."""
    return (f"{path}: {fault}" for fault in length_faults(takes, path, format))


def length_faults(takes: Sequence[Take], path: Path, format: Format) -> Iterator[str]:
    if not format.joint_axes:
        return
    stated = format.stated_rate(path) if format.stated_rate else None
    for name, take in zip(clip_names(takes), takes):
        rate = stated or take.timebase.rate
        length = float((take.frames - 1) * rate / take.timebase.rate)
        if take.frames < 2:
            yield f"{name} has one frame and so no length, which Unreal refuses. Hold the pose for two."
        elif abs(length - round(length)) > _WHOLE:
            fps = rate_text(rate)
            yield (
                f"{name} lasts {length:.2f} frames at the file's {fps} fps, and Unreal takes only whole ones. "
                f"Write it at {fps} fps."
            )
