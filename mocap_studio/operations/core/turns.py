"""A parameter that turns joints by name: `A=0:0:-10,B=5:0:0`, in degrees. A file of pairs can hold it too."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

from mocap_studio.errors import MocapError

Degrees = tuple[float, float, float]
MOST_DEGREES = 180


def as_degrees(values: Iterable[object]) -> Degrees | None:
    """None unless they are three angles."""
    try:
        x, y, z = (float(str(value)) for value in values)
    except ValueError:
        return None
    return (x, y, z) if all(math.isfinite(one) and abs(one) <= MOST_DEGREES for one in (x, y, z)) else None


def parse_turns(items: Iterable[str], key: str) -> dict[str, Degrees]:
    turns = {}
    for item in items:
        name, _, angles = item.rpartition("=")
        if not name.strip() or (degrees := as_degrees(angles.split(":"))) is None:
            raise MocapError(
                f"{key} needs a joint and three angles of up to {MOST_DEGREES}°, as in Head=-10:0:0, not {item}."
            )
        turns[name.strip()] = degrees
    return turns


def turn_items(turns: Mapping[str, Degrees]) -> tuple[str, ...]:
    return tuple(f"{name}={':'.join(f'{one:g}' for one in degrees)}" for name, degrees in turns.items())
