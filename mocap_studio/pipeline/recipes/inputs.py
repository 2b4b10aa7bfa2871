"""What the command line and the Python API ask of a file that they read."""

from __future__ import annotations

from mocap_studio.algorithms.space.space_guess import NAMED_UNITS
from mocap_studio.errors import MocapError


def unit_size(units: str | float | None) -> float | None:
    """Centimetres per unit, from a unit's name or from that number itself."""
    if units is None:
        return None
    try:
        return NAMED_UNITS.get(str(units).lower()) or float(units)
    except ValueError:
        names = ", ".join(NAMED_UNITS)
        raise MocapError(f"The units must be {names} or a length in centimetres, not {units}.") from None
