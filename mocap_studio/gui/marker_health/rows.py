"""What the chart lists: each marker's health and suspected swaps, in the chosen order."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mocap_studio.algorithms.markers.health import MarkerHealth
from mocap_studio.gui.core.session import Session
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model.channels import POSITIONS
from mocap_studio.model.marker_labels import shared_prefix
from mocap_studio.model.skeleton import Channel

Mode = Literal["gaps", "residuals"]
Kind = Literal["gap", "swap", "filled"]


@dataclass(frozen=True, eq=False)
class Row:
    health: MarkerHealth
    label: str
    swaps: Array
    """(n, 2): the first and last frame of each."""

    @property
    def name(self) -> str:
        return self.health.name

    @property
    def stretches(self) -> dict[Kind, Array]:
        return {"gap": self.health.gaps, "filled": self.health.fills, "swap": self.swaps}

    def figure(self, mode: Mode) -> str:
        if mode == "gaps":
            return self.health.seen_text
        return "–" if self.health.rms is None else f"{self.health.rms:.1f}"

    def badness(self, mode: Mode) -> tuple[float, ...]:
        if mode == "residuals":
            return (self.health.rms or 0,)
        return len(self.swaps) > 0, self.health.missing, self.health.filled

    def stretch_near(self, frame: float, reach: float) -> tuple[Kind, Span] | None:
        """reach: in frames, so that a stretch thinner than a pixel can be hit. Gaps and fills go before a swap."""
        for kind, spans in self.stretches.items():
            distances = np.maximum(spans[:, 0] - 0.5 - frame, frame - spans[:, 1] - 0.5)
            if len(spans) and distances.min() <= reach:
                first, last = spans[distances.argmin()].tolist()
                return kind, (first, last)
        return None


def rows_of(session: Session, health: tuple[MarkerHealth, ...]) -> list[Row]:
    swaps = _swaps(session)
    prefix = shared_prefix([marker.name for marker in health])
    return [Row(m, m.name.removeprefix(prefix), np.array(swaps[m.name], int).reshape(-1, 2)) for m in health]


def _swaps(session: Session) -> dict[str, list[Span]]:
    """On both markers of each, unless a preview changes them there."""
    found = defaultdict[str, list[Span]](list)
    for finding in session.marks:
        if finding.kind == "swap":
            for name in {finding.target, *(finding.repair[1].joints if finding.repair else ())}:
                if not _changed(session, name, slice(finding.start, finding.end + 1)):
                    found[name].append((finding.start, finding.end))
    return found


def _changed(session: Session, name: str, frames: slice) -> bool:
    if session.take is None or session.shown is None:
        return False
    old, new = (take.curves.get(Channel(name, POSITIONS[0])) for take in (session.take, session.shown))
    if old is None or new is None or old is new:
        return old is not new
    return bool((np.abs(old[frames] - new[frames]) > 0).any())
