"""A parameter that changes over time, written as one number or as `frame:value,frame:value`."""

from __future__ import annotations

import math

from mocap_studio.errors import MocapError
from mocap_studio.maths.keys.hermite import Keys

LARGEST = 1e9


def parse_keys(text: str, name: str = "The curve") -> Keys:
    """The curve eases through its points without overshoot, and holds before the first and after the last."""
    points: dict[float, float] = {}
    for item in text.split(",") if ":" in text else [f"0:{text}"]:
        try:
            frame, value = map(float, item.split(":"))
        except ValueError:
            frame = value = math.nan
        if not (abs(frame) <= LARGEST and abs(value) <= LARGEST):
            raise MocapError(f"{name} must be a number, or frame:value pairs like 0:1,60:1.5, not {text or 'empty'}.")
        if frame in points:
            raise MocapError(f"{name} has two values on frame {frame:g}.")
        points[frame] = value
    return Keys.of(list(points), list(points.values()))


def keys_text(keys: Keys) -> str:
    if len(keys) == 1 and keys.times[0] == 0:
        return f"{keys.values[0]:g}"
    return ",".join(f"{frame:.10g}:{value:g}" for frame, value in zip(keys.times, keys.values))
