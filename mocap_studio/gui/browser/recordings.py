"""What the joint tree lists after the joints: markers, scalar channels and analog channels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from mocap_studio.gui.theme import colour
from mocap_studio.gui.widgets import plain_tip
from mocap_studio.maths import Array
from mocap_studio.model.names import marker_sides
from mocap_studio.model.recordings import POSITIONS, SEEN, VALUE
from mocap_studio.model.take import Take

Groups = dict[str, tuple[str, ...]]


def groups_of(take: Take | None) -> Groups:
    if take is None:
        return {}
    groups = {"Markers": take.markers, "Channels": take.scalars, "Analog": take.analog.names if take.analog else ()}
    return {title: names for title, names in groups.items() if names}


def add_group(tree: QTreeWidget, title: str, names: tuple[str, ...]) -> tuple[QTreeWidgetItem, list[QTreeWidgetItem]]:
    heading, items = QTreeWidgetItem(tree, [f"{title} ({len(names)})"]), [QTreeWidgetItem([name]) for name in names]
    font = heading.font(0)
    font.setBold(True)
    heading.setFont(0, font)
    for item, side in zip(items, marker_sides(names)):
        if side:
            item.setForeground(0, colour(side))
    heading.addChildren(items)
    return heading, items


@dataclass
class GapNotes:
    """Writes each row's gaps into the second column, counting only curves that have changed."""

    items: dict[str, QTreeWidgetItem]

    def __post_init__(self) -> None:
        self._take: Take | None = None
        self._noted: set[str] = set()

    def update(self, take: Take) -> bool:
        """Whether any row has gaps."""
        before, self._take = self._take.curves if self._take else {}, take
        for channel, samples in take.curves.items() if take.curves is not before else ():
            if channel.kind in (POSITIONS[0], VALUE, SEEN) and samples is not before.get(channel):
                self._note(channel.target, samples <= 0.5 if channel.kind == SEEN else np.isnan(samples))
        return bool(self._noted)

    def _note(self, name: str, lost: Array) -> None:
        frames, item = np.count_nonzero(lost), self.items[name]
        if frames:
            count = int(np.count_nonzero(lost[1:] > lost[:-1]) + lost[0])
            item.setText(1, "unseen" if frames == len(lost) else f"{count} gap{'s' * (count > 1)}")
            item.setToolTip(1, plain_tip(f"Unseen on {frames} of {len(lost)} frames"))
            item.setForeground(1, colour("warning"))
            self._noted.add(name)
        elif name in self._noted:
            item.setText(1, "")
            item.setToolTip(1, "")
            self._noted.remove(name)
