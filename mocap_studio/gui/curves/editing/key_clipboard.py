"""Copied keys, with their tangents."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.gui.curves.editing.clipboard import MOST_SAMPLES, CopiedSamples
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.curves.common import unit_size
from mocap_studio.operations.keys.adding import PasteKeys
from mocap_studio.operations.keys.addressing import chosen_keys


@dataclass(frozen=True)
class KeyClip:
    clip: CopiedSamples
    """Its rows are tables of keys, as `PasteKeys` lists them."""

    @classmethod
    def of(cls, take: Take, selection: Selection) -> KeyClip:
        tables = {c: np.column_stack(keys.columns)[mask] for c, (keys, mask) in chosen_keys(take, selection).items()}
        if sum(table.size for table in tables.values()) > MOST_SAMPLES:
            raise MocapError(f"A copy holds {MOST_SAMPLES // 5:,} keys. Select a shorter range.")
        first = min(table[0, 0] for table in tables.values())
        for channel, table in tables.items():
            table[:, 0] -= round(first)
            table[:, 1:4] *= unit_size(take, channel)
        return cls(CopiedSamples(tables, {channel.target: "" for channel in tables}, take.fps, 1.0))

    def __len__(self) -> int:
        return sum(map(len, self.clip.rows.values()))

    def paste(
        self, shown: Sequence[Channel], picked: Sequence[Channel], frame: int, join: bool, fps: float
    ) -> PasteKeys:
        sources, slower = self.clip.sources(shown, picked), fps / self.clip.rate
        tables = [self.clip.rows[source] * [slower, 1, 1 / slower, 1 / slower, 1] for source in sources.values()]
        numbers = tuple(np.concatenate(tables).ravel().tolist())
        return PasteKeys(tuple(map(str, sources)), tuple(map(len, tables)), numbers, frame, join)
