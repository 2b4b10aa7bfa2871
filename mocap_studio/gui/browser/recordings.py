"""What the joint tree lists after the joints: markers, scalar channels and analog channels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array
from mocap_studio.model.channels import FILLED, POSITIONS, SEEN, VALUE
from mocap_studio.model.markers import marker_filled
from mocap_studio.model.names import marker_sides
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.wording import plural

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
    """Writes each row's gaps and fills into the second column, counting only curves that have changed."""

    items: dict[str, QTreeWidgetItem]

    def __post_init__(self) -> None:
        self._take: Take | None = None
        self._noted: set[str] = set()

    def update(self, take: Take) -> bool:
        """Whether any row has gaps or fills."""
        before, self._take = self._take.curves if self._take else {}, take
        for channel, samples in take.curves.items() if take.curves is not before else ():
            if channel.kind not in (POSITIONS[0], VALUE, SEEN):
                continue
            name, mask = channel.target, Channel(channel.target, FILLED)
            if samples is not before.get(channel) or take.curves.get(mask) is not before.get(mask):
                lost = samples <= 0.5 if channel.kind == SEEN else np.isnan(samples)
                self._note(name, lost, marker_filled(take, names=[name])[0] if mask in take.curves else lost[:0])
        return bool(self._noted)

    def _note(self, name: str, lost: Array, filled: Array) -> None:
        """Gaps come first, as they are still to do."""
        unseen, computed, item = np.count_nonzero(lost), np.count_nonzero(filled), self.items[name]
        if unseen or computed:
            gaps, fills = _count(lost), _count(filled)
            text = "unseen" if unseen == len(lost) else plural(gaps, "gap") if gaps else f"{fills} filled"
            tips = [f"Unseen on {unseen} of {len(lost)} frames"] if unseen else []
            if computed:
                tips.append(f"Filled on {computed} of {len(lost)} frames")
            item.setText(1, text)
            item.setToolTip(1, plain_tip("\n".join(tips)))
            item.setForeground(1, colour("warning" if unseen else "filled"))
            self._noted.add(name)
        elif name in self._noted:
            item.setText(1, "")
            item.setToolTip(1, "")
            self._noted.remove(name)


def _count(mask: Array) -> int:
    """Of its stretches."""
    return int(np.count_nonzero(mask[1:] > mask[:-1]) + mask[:1].sum())
