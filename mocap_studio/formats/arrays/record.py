"""One dictionary of a file, whose fields are checked as they are asked for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.arrays.loading.raw_arrays import shown
from mocap_studio.formats.base import LARGEST_VALUE, RATE_LIMITS, ReadOptions
from mocap_studio.maths import Array
from mocap_studio.model import limits
from mocap_studio.model.timebase import Timebase, exact_rate

MOST_TAKES = 1_000
_RATE_KEYS = ("mocap_framerate", "mocap_frame_rate", "fps", "frame_rate", "framerate")


def is_table(value: object) -> bool:
    """An array, or lists that make one: of numbers, or of one array for each frame."""
    if isinstance(value, list) and value:
        first = value[0]
        if isinstance(first, np.ndarray):
            return first.ndim < 2 or (first.ndim == 2 and first.shape[1] <= 4)
        return isinstance(first, int | float) or (isinstance(first, list) and is_table(first))
    return isinstance(value, np.ndarray)


@dataclass(frozen=True)
class Record:
    path: Path
    options: ReadOptions
    name: str
    fields: Mapping[str, object]
    warnings: list[str]
    above: Record | None = None

    def error(self, key: str, cause: str) -> FileError:
        return FileError(self.path, f"{shown(key)} {cause}")

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    def first(self, keys: Iterable[str]) -> str:
        """The first of these that it has as a table, or nothing."""
        return next((key for key in keys if is_table(self.fields.get(key))), "")

    def numbers(self, key: str) -> Array:
        """As float64, with NaN for what is no measurement."""
        value = self.fields[key]
        try:
            table = value if isinstance(value, np.ndarray) else np.array(value, float)
        except (ValueError, TypeError):
            raise self.error(key, "has rows of different lengths, or something other than numbers.") from None
        if table.dtype.kind not in "biuf" or not table.size:
            raise self.error(key, "holds no numbers.")
        if max(table.shape, default=0) > limits.MAX_FRAMES:
            raise self.error(key, f"has more than {limits.MAX_FRAMES:,} frames, which is the limit.")
        table = table.astype(float)
        table[~(np.abs(table) < LARGEST_VALUE)] = np.nan
        return table

    def number(self, key: str) -> float | None:
        value = self.fields.get(key)
        if isinstance(value, np.ndarray) and value.size == 1:
            value = value.item()
        return float(value) if isinstance(value, int | float) and abs(value) < LARGEST_VALUE else None

    def texts(self, key: str) -> list[str]:
        value = self.fields.get(key)
        if isinstance(value, np.ndarray):
            value = value.ravel()[: limits.MAX_JOINTS].tolist()
        items = (item.item() if isinstance(item, np.ndarray) and item.size == 1 else item for item in _listed(value))
        return [shown(i.decode("latin-1") if isinstance(i, bytes) else i) for i in items if isinstance(i, str | bytes)]

    def timebase(self, usual: int, whose: str = "") -> Timebase:
        """whose: the tool whose habit the usual rate is."""
        if fps := self.options.fps or self._stated_rate():
            return Timebase(exact_rate(fps))
        habit = f", as {whose} has it" if whose else ""
        self.warn(f"states no frame rate; {usual} fps was assumed{habit} (--in-fps sets it).")
        return Timebase(exact_rate(usual))

    def _stated_rate(self) -> float | None:
        usable = (fps for fps in map(self.number, _RATE_KEYS) if fps and RATE_LIMITS[0] <= fps <= RATE_LIMITS[1])
        return next(usable, None) or (self.above._stated_rate() if self.above else None)


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
