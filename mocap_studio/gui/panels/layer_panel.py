"""The stack of layers: which is current, what plays, and how much."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QSlider, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.widgets.basic import box, label, plain_tip, toolbar
from mocap_studio.gui.widgets.theme import colour, icon, theme
from mocap_studio.model.layers import Layer
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.layers.keying import LayerWeight
from mocap_studio.operations.layers.stack import AddLayer, EditLayer, MergeLayer, RemoveLayer
from mocap_studio.wording import plural

NAME, FACTS, MUTE, SOLO = range(4)


def _facts(layer: Layer) -> str:
    frames = len({time for keys in layer.curves.values() for time in keys.times.tolist()})
    parts = {"additive": [], "override": ["override"], "offset": ["offsets"]}[layer.mode]
    if layer.mask is not None:
        parts.append("masked")
    return ", ".join([*parts, plural(frames, "key")])


class LayerPanel(QWidget):
    layer_chosen = Signal()
    """Another layer has become current."""

    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self.session, self.editor = session, editor
        self._listed: tuple[Layer, ...] | None = None
        self._showing = False
        self.list = QTreeWidget(columnCount=4)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.list.header().setStretchLastSection(False)
        self.list.header().setMinimumSectionSize(24)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.weight, self.percent = QSlider(Qt.Orientation.Horizontal), label()
        self.weight.setMaximum(100)
        self.weight.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.percent.setFixedWidth(self.fontMetrics().horizontalAdvance("100% "))
        tip = "Key the weight: the slider then sets a key at the playhead"
        self.keyed = Command(
            self, "Key the layer's weight", self._key_weight, icon="key-variant", checked=False, tip=tip
        )
        self._make_commands()
        weight_row = box(QHBoxLayout(), label("Weight", "muted"), self.weight, self.percent, toolbar([self.keyed]))
        weight_row.setStretchFactor(self.weight, 1)
        weight_row.setContentsMargins(8, 0, 0, 0)
        self._bars = (toolbar(self._buttons), QWidget())
        self._bars[1].setLayout(weight_row)
        box(QVBoxLayout(self), self._bars[0], self.list, self._bars[1], spacing=0)

        self.list.itemClicked.connect(self._clicked)
        self.list.itemDoubleClicked.connect(lambda item, column: self._rename() if column == NAME else None)
        self.list.itemChanged.connect(lambda item: self._edit(EditLayer(name_=item.text(NAME)), relist=True))
        self.weight.valueChanged.connect(self._weight_moved)
        self.weight.sliderReleased.connect(editor.finish_drag)
        session.selection_changed.connect(self._follow)
        session.playhead_changed.connect(self._show_weight)
        theme.changed.connect(self._relist)
        self._follow()

    @property
    def layer(self) -> Layer | None:
        take, name = self.session.take, self.session.selection.layer
        return take.layer(name) if take and name else None

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Folded under an open operation, it has room for the list alone."""
        needed = sum(bar.sizeHint().height() for bar in self._bars) + self.fontMetrics().height()
        for bar in self._bars:
            bar.setVisible(self.height() >= needed)
        super().resizeEvent(event)

    def _make_commands(self) -> None:
        def command(text: str, make: Callable[[], Operation], icon: str = "", keys: str = "") -> Command:
            return Command(self, text, lambda: self._edit(make()), keys, icon)

        self.adding = [
            command("Add additive layer", AddLayer, "layers-plus", "Ctrl+L"),
            command("Add override layer", lambda: AddLayer(mode="override"), "layers-edit", "Ctrl+Shift+L"),
        ]
        order = [
            command("Move layer up", lambda: EditLayer(position=self._position() + 1), "arrow-up"),
            command("Move layer down", lambda: EditLayer(position=max(self._position() - 1, 1)), "arrow-down"),
        ]
        mask = Command(self, "Mask layer to the selected joints", self._mask, icon="human-edit")
        remove = command("Remove layer", RemoveLayer, "trash-can-outline")
        merge = command("Merge down", MergeLayer, "arrow-collapse-down")
        self._of_a_layer = [
            Command(self, "Rename layer", self._rename),
            command("Mute or unmute layer", lambda: EditLayer(mute=not (self.layer and self.layer.muted))),
            command("Solo or unsolo layer", lambda: EditLayer(solo=not (self.layer and self.layer.solo))),
            *(mask, command("Clear the layer's mask", lambda: EditLayer(mask=("*",)))),
            *(*order, self.keyed, remove, merge),
        ]
        self._buttons = [*self.adding, None, *order, mask, merge, remove]
        self.menu_entries = [*self.adding, *self._of_a_layer[:-1]]
        self.list.addActions(self._of_a_layer)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    # Showing

    def _follow(self) -> None:
        take, layer = self.session.take, self.layer
        if (take.layers if take else None) != self._listed:
            self._relist()
        if take is not None:
            row = len(take.layers) - self._position()
            self.list.setCurrentIndex(self.list.model().index(row, NAME))
        for command in self.adding:
            command.setEnabled(take is not None)
        for command in self._of_a_layer:
            command.setEnabled(layer is not None)
        self.weight.setEnabled(layer is not None)
        if layer is not None and self.keyed.data() != layer.name:
            self.layer_chosen.emit()
        if layer is None or len(layer.weight) > 1 or self.keyed.data() != layer.name:
            self._show_keyed(layer is not None and len(layer.weight) > 1)
        self._show_weight()

    def _show_keyed(self, keyed: bool) -> None:
        self.keyed.setData(self.layer.name if self.layer else None)
        self._showing = True
        self.keyed.setChecked(keyed)
        self._showing = False

    def _relist(self) -> None:
        take = self.session.take
        self._listed = take.layers if take else None
        with QSignalBlocker(self.list):
            self.list.clear()
            for layer in reversed(take.layers) if take else ():
                item = QTreeWidgetItem(self.list, [layer.name, _facts(layer)])
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setForeground(NAME, colour("text" if take and layer in take.playing else "ghost"))
                item.setForeground(FACTS, colour("muted"))
                item.setToolTip(FACTS, plain_tip(f"Changes {', '.join(sorted(layer.joints)) or 'nothing yet'}."))
                item.setIcon(MUTE, icon("eye-off-outline", "warning") if layer.muted else icon("eye-outline", "muted"))
                item.setIcon(SOLO, icon("alpha-s-box", "warning") if layer.solo else icon("alpha-s", "muted"))
                item.setToolTip(MUTE, "Mute")
                item.setToolTip(SOLO, "Solo")
            if take is not None:
                QTreeWidgetItem(self.list, ["Capture"])

    def _show_weight(self) -> None:
        layer = self.layer
        if not self.weight.isSliderDown():
            with QSignalBlocker(self.weight):
                self.weight.setValue(round(100 * layer.weights(np.array([self.session.playhead]))[0]) if layer else 100)
        self.percent.setText(f"{self.weight.value()}%")

    # Changing

    def _position(self) -> int:
        """From 1 at the bottom; 0 is the capture."""
        return self.session.take.layers.index(self.layer) + 1 if self.session.take and self.layer else 0

    def _edit(self, operation: Operation, relist: bool = False) -> None:
        if relist:
            self._listed = None  # a refused name must not stay in the list
        self.editor.perform(operation, Selection(layer=self.session.selection.layer))
        if relist:
            self.session.after_jobs(self._follow)

    def _clicked(self, item: QTreeWidgetItem, column: int) -> None:
        layers, row = (self._listed or ())[::-1], self.list.indexOfTopLevelItem(item)
        layer = layers[row] if row < len(layers) else None
        if layer is not None and column in (MUTE, SOLO):
            change = EditLayer(mute=not layer.muted) if column == MUTE else EditLayer(solo=not layer.solo)
            self.editor.perform(change, Selection(layer=layer.name))
        else:
            self.session.select_layer(layer.name if layer else None)

    def _rename(self) -> None:
        if self.layer is not None and (item := self.list.currentItem()):
            self.list.editItem(item, NAME)

    def _mask(self) -> None:
        if joints := self.session.selection.joints:
            self._edit(EditLayer(mask=joints))
        else:
            self.session.say("Select the joints that the layer may change first.", "warning")

    def _weight_operation(self) -> LayerWeight:
        return LayerWeight(self.weight.value() / 100, self.session.playhead if self.keyed.isChecked() else None)

    def _key_weight(self, keyed: bool) -> None:
        if not self._showing:
            self._edit(self._weight_operation())

    def _weight_moved(self) -> None:
        self.percent.setText(f"{self.weight.value()}%")
        if self.weight.isSliderDown():
            self.editor.drag(self._weight_operation(), Selection(layer=self.session.selection.layer))
        else:
            self._edit(self._weight_operation())


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    panel = LayerPanel(session, editor)
    panel.layer_chosen.connect(lambda: shell.raise_panel(LAYERS.id))
    return PanelContents(panel, {"Layers": [None, *panel.menu_entries]})


LAYERS = Panel("Layers", "Layers", Area.BOTTOM_RIGHT, _create)
