"""Copied samples or keys, and where a paste puts them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.curves.common import unit_size
from mocap_studio.operations.curves.paste import Paste
from mocap_studio.operations.keys.adding import PasteKeys
from mocap_studio.operations.keys.addressing import chosen_keys

MOST_SAMPLES = 250_000
"""A paste keeps its values in the take's history."""


@dataclass(frozen=True)
class CopiedSamples:
    rows: dict[Channel, Array]
    orders: dict[str, str]
    rate: float
    unit: float

    @classmethod
    def of(cls, take: Take, channels: Sequence[Channel], span: Span) -> CopiedSamples:
        count = len(channels) * (span[1] - span[0] + 1)
        if count > MOST_SAMPLES:
            raise MocapError(f"That is {count:,} samples, and a copy holds {MOST_SAMPLES:,}. Select a shorter range.")
        rows = {channel: take.curves[channel][span[0] : span[1] + 1].copy() for channel in channels}
        known = {joint.name: joint.order for joint in take.skeleton.joints}
        orders = {channel.target: known.get(channel.target, "XYZ") for channel in channels}
        return cls(rows, orders, take.fps, take.space.cm_per_unit)

    def paste(self, shown: Sequence[Channel], picked: Sequence[Channel], frame: int, join: bool) -> Paste:
        sources = self.sources(shown, picked)
        values = np.concatenate([self.rows[source] for source in sources.values()])
        return Paste(
            curves=tuple(map(str, sources)),
            values=tuple(np.nan_to_num(values).tolist()),
            unseen=tuple(np.flatnonzero(np.isnan(values)).tolist()),
            at=frame,
            rate=self.rate,
            unit=self.unit,
            orders=tuple(self.orders[source.target] for source in sources.values()),
            join=join,
        )

    def sources(self, shown: Sequence[Channel], picked: Sequence[Channel]) -> dict[Channel, Channel]:
        if sources := self._sources(shown, picked):
            return sources
        held = ", ".join(map(str, list(self.rows)[:3])) + ("…" if len(self.rows) > 3 else "")
        raise MocapError(f"None of the curves shown matches what was copied ({held}).")

    def _sources(self, shown: Sequence[Channel], picked: Sequence[Channel]) -> dict[Channel, Channel]:
        """For each curve to write, the copied one: its namesake, or that of its kind in the corresponding joint."""
        copied = list(self.rows)
        if len(copied) == len(picked) == 1 and copied[0].kind[0] == picked[0].kind[0]:
            return {picked[0]: copied[0]}
        if same := {channel: channel for channel in shown if channel in self.rows}:
            return same
        joints = list(dict.fromkeys(channel.target for channel in shown if channel.target))
        origins = list(self.orders) * (len(joints) if len(self.orders) == 1 else 1)
        origin = dict(zip(joints, origins)) if len(joints) == len(origins) else {}
        pairs = ((channel, Channel(origin.get(channel.target, ""), channel.kind)) for channel in shown)
        return {channel: source for channel, source in pairs if source in self.rows}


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
