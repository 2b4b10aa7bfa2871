"""A C3D file's analog channels, and the force plates that some of them belong to."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.base import Output
from mocap_studio.formats.c3d.layout import FULL
from mocap_studio.formats.c3d.parameters import FLOAT, INTEGER, Parameters
from mocap_studio.formats.c3d.points import labels, safe_labels
from mocap_studio.maths import Array
from mocap_studio.model.channels import Analog
from mocap_studio.model.fixed_points import fixed_points
from mocap_studio.model.take import Take

_CORNERS, _ORIGIN = "FORCE_PLATFORM:CORNERS", "FORCE_PLATFORM:ORIGIN"


def analog_of(parameters: Parameters, raw: Array) -> Analog | None:
    """raw: (frames, values per frame) as stored. None if the parameters do not say how to part them."""
    count = parameters.count("ANALOG:USED")
    if not count or not raw.size or raw.shape[1] % count:
        return None
    offsets = _offsets(parameters, count)
    if _is_unsigned(parameters):
        raw, offsets = raw.view(np.uint16) if raw.dtype == np.int16 else raw, offsets % (FULL + 1)
    values = np.array(raw.reshape(len(raw), -1, count).transpose(2, 0, 1), float, order="C")
    values -= offsets[:, None, None]
    values *= _scales(parameters, count)[:, None, None]
    values[np.isinf(values)] = np.nan
    names = labels(parameters, "ANALOG", count, "Analog")
    return Analog(tuple(names), tuple(parameters.texts("ANALOG:UNITS", count)), values)


def _is_unsigned(parameters: Parameters) -> bool:
    return parameters.text("ANALOG:FORMAT").upper() == "UNSIGNED"


def _offsets(parameters: Parameters, count: int) -> Array:
    """Old Motion Analysis files have the plural."""
    return parameters.numbers("ANALOG:OFFSET" if "ANALOG:OFFSET" in parameters else "ANALOG:OFFSETS", count)


def _scales(parameters: Parameters, count: int) -> Array:
    return parameters.numbers("ANALOG:SCALE", count, 1.0) * parameters.number("ANALOG:GEN_SCALE", 1.0)


def plate_corners(parameters: Parameters) -> Array:
    """(3, corners)."""
    corners = parameters.numbers(_CORNERS)
    return corners[: len(corners) // 12 * 12].reshape(-1, 3).T


def put_analog(take: Take, parameters: Parameters, output: Output) -> Array:
    """The numbers to store (frames, values per frame), under the scales and offsets that they came with."""
    analog = take.analog or Analog((), (), np.empty((0, take.frames, 1)))
    count, _, each = analog.values.shape
    if count * each > FULL:
        raise FileError(output.path, f"C3D holds {FULL:,} analog values a frame, not {count * each:,}.")
    if not _describes(parameters, analog.names):
        parameters.remove_group("ANALOG")
        parameters.remove_group("FORCE_PLATFORM")
    if _is_unsigned(parameters):  # readers disagree on what that means for floats
        parameters.put_text("ANALOG:FORMAT", "SIGNED")
        parameters.put_numbers("ANALOG:OFFSET", INTEGER, np.zeros(count))
    offsets, scales = _offsets(parameters, count), parameters.numbers("ANALOG:SCALE", count, 1.0)
    parameters.put_numbers("ANALOG:USED", INTEGER, count)
    parameters.put_numbers("ANALOG:RATE", FLOAT, float(np.float32(take.fps)) * each)
    parameters.put_numbers("ANALOG:GEN_SCALE", FLOAT, parameters.number("ANALOG:GEN_SCALE") or 1.0)
    parameters.put_numbers("ANALOG:SCALE", FLOAT, np.where(scales == 0, 1, scales))
    parameters.put_numbers("ANALOG:OFFSET", INTEGER, offsets.clip(-FULL // 2, FULL // 2))
    parameters.put_texts("ANALOG:LABELS", safe_labels(analog.names, output))
    parameters.put_texts("ANALOG:DESCRIPTIONS", parameters.texts("ANALOG:DESCRIPTIONS", count))
    parameters.put_texts("ANALOG:UNITS", analog.units)
    _put_plates(take, parameters, output)
    stored = analog.values.transpose(1, 2, 0) / _scales(parameters, count) + parameters.numbers("ANALOG:OFFSET")
    return stored.reshape(take.frames, count * each)


def _describes(parameters: Parameters, names: Sequence[str]) -> bool:
    count = parameters.count("ANALOG:USED")
    return count == len(names) and labels(parameters, "ANALOG", count, "Analog") == list(names)


def _put_plates(take: Take, parameters: Parameters, output: Output) -> None:
    """A plate's corners are places in the world; its origin is a length along the plate's own axes."""
    parameters.put_numbers("FORCE_PLATFORM:USED", INTEGER, parameters.count("FORCE_PLATFORM:USED"))
    before, after = plate_corners(parameters), fixed_points(take)
    if before.shape != after.shape or np.array_equal(before, after):
        return
    parameters.put_numbers(_CORNERS, FLOAT, after.T.reshape(-1, 4, 3))
    old_size, new_size = (float(np.linalg.norm(np.diff(corners))) for corners in (before, after))
    if old_size and not np.isclose(old_size, new_size):
        origins = parameters.numbers(_ORIGIN, before.size // 4).reshape(-1, 3)
        parameters.put_numbers(_ORIGIN, FLOAT, origins * new_size / old_size)
        output.warn("The force plates' corners were rescaled, but their analog channels keep their own units.")
