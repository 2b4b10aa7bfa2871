"""What an operation will act on: the one selection, shown and edited in the panel."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSizePolicy, QToolButton, QWidget

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.fields import NumberBox
from mocap_studio.gui.operation.parameter_form import form_layout, row_title
from mocap_studio.gui.widgets.basic import box, label
from mocap_studio.model.segments import census
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.operations.core.base import Scope


def _listing(names: tuple[str, ...], noun: str) -> str:
    return ", ".join(names) if len(names) <= 2 else f"{len(names)} {noun}s"


def selection_for(scope: Scope, session: Session) -> Selection:
    """For work on the capture, the curves picked on a layer stand for their joints, and its weight for nothing."""
    selection = session.selection
    if selection.layer is None or (Scope.LAYER in scope and Scope.CHANNELS in scope):
        return selection
    picked = dict.fromkeys(filter(None, (Channel.parse(text).target for text in selection.channels)))
    return replace(selection, joints=selection.joints or tuple(picked), channels=())


class ScopeForm(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.scope = session, Scope.NONE
        self._chosen = Selection()
        """Its joints and channels stay while the user steps through a preview's places."""
        self.joints = QComboBox()
        self.joints.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.joints.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.start, self.end, self.feather = NumberBox(whole=True), NumberBox(whole=True), NumberBox("s")
        self.feather.setRange(0, 10)
        self.feather.setSingleStep(0.05)
        self.feather.setValue(Selection.feather)
        self.feather.setToolTip("How long the edit takes to ease in and out")
        self.layer = label()
        self.whole = QToolButton()
        self.whole.setDefaultAction(Command(self, "Whole take", lambda: session.select_range(None), icon="close"))
        self._range = box(QHBoxLayout(), self.start, self.end, self.whole, None, spacing=3)
        self._rows = form_layout(self)
        self._rows.addRow(row_title("Layer"), self.layer)
        self._title = row_title("Joints")
        self._rows.addRow(self._title, self.joints)
        self._rows.addRow(row_title("Frames"), self._range)
        self._rows.addRow(row_title("Feather"), self.feather)
        for spin in (self.start, self.end):
            spin.setFixedWidth(76)
            spin.setKeyboardTracking(False)
        self.start.valueChanged.connect(self._start_typed)
        self.end.valueChanged.connect(self._end_typed)
        self.joints.activated.connect(self.changed)
        self.feather.valueChanged.connect(self.changed)
        session.selection_changed.connect(self._follow)

    def selection(self) -> Selection:
        chosen, selection = self._chosen if self.joints.currentIndex() == 0 else Selection(), self.session.selection
        chosen = replace(chosen, start=selection.start, end=selection.end, feather=self.feather.value())
        return replace(chosen, layer=selection.layer)

    def set_scope(self, scope: Scope) -> None:
        self.scope, self._chosen = scope, selection_for(scope, self.session)
        self.joints.clear()
        self._follow()

    def _start_typed(self, start: float) -> None:
        """What was typed stays in its box: an end that it passes gives way."""
        end = self.end.value() if start <= self.end.value() else self.end.maximum()
        self.session.select_range((round(start), round(end)))

    def _end_typed(self, end: float) -> None:
        start = self.start.value() if self.start.value() <= end else 0
        self.session.select_range((round(start), round(end)))

    def _follow(self) -> None:
        take, selection = self.session.take, self.session.selection
        if not self.session.visiting:
            self._chosen = selection_for(self.scope, self.session)
        chosen = _listing(self._chosen.joints, "joint")
        everything, title = "All joints", "Joints"
        if take and take.non_joint_names:
            chosen = census(take, self._chosen.joints) if len(self._chosen.joints) > 2 else chosen
            if Scope.MARKERS in self.scope and (take.markers or take.scalars):
                everything, title = (
                    f"All: {census(take, (*take.skeleton.names, *take.markers, *take.scalars))}",
                    "Apply to",
                )
        self._title.setText(title)
        if self._chosen.channels and Scope.CHANNELS in self.scope:
            chosen = _listing(self._chosen.channels, "curve")
        options = [chosen, everything] if chosen else [everything]
        if options != [self.joints.itemText(row) for row in range(self.joints.count())]:
            self.joints.clear()
            self.joints.addItems(options)
        for spin, frame in zip((self.start, self.end), selection.span(take) if take else (0, 0)):
            with QSignalBlocker(spin):
                spin.setRange(0, take.frames - 1 if take else 0)
                spin.setValue(frame)
        self.whole.setVisible(selection.has_range and Scope.RANGE in self.scope)
        self._rows.setRowVisible(self.joints, bool(self.scope & (Scope.JOINTS | Scope.CHANNELS)))
        self.layer.setText(selection.layer or "" if Scope.LAYER in self.scope else "Capture")
        self._rows.setRowVisible(
            self.layer, selection.layer is not None and bool(self.scope & (Scope.LAYER | Scope.CHANNELS))
        )
        self._rows.setRowVisible(self.feather, Scope.FEATHER in self.scope and selection.has_range)
        for widget in (self.start, self.end, self._rows.labelForField(self._range)):
            widget.setVisible(Scope.RANGE in self.scope)
        self.changed.emit()
