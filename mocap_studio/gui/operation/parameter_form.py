"""A form made from an operation's declaration."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout, QGridLayout, QLabel, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.curve_field import CurveField
from mocap_studio.gui.operation.fields import Field, Switch, field_for
from mocap_studio.gui.operation.joint_field import JointField
from mocap_studio.gui.operation.mesh_field import MeshField
from mocap_studio.gui.operation.pairs_field import PairsField
from mocap_studio.gui.operation.step_field import StepField
from mocap_studio.gui.operation.take_field import TakeField
from mocap_studio.gui.operation.turns_field import TurnsField
from mocap_studio.gui.widgets.basic import label
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.pairs import Pairing, PairTable
from mocap_studio.operations.core.parameters import Parameter, parameters_of
from mocap_studio.project.entry import Entry

LABEL_WIDTH = 66
_MOST_IN_A_COLUMN = 6


def form_layout(widget: QWidget) -> QFormLayout:
    layout = QFormLayout(widget)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def row_title(text: str) -> QLabel:
    title = label(text, "muted", wrap=True)
    title.setFixedWidth(LABEL_WIDTH)
    return title


def _field(parameter: Parameter, session: Session) -> Field:
    if parameter.kind is OtherTake:
        return TakeField(parameter, session)
    if parameter.turns:
        return TurnsField(parameter, session)
    if parameter.meshes:
        return MeshField(parameter, session)
    if parameter.step:
        return StepField(parameter, session)
    if parameter.joint or parameter.marker:
        return JointField(parameter, session)
    return CurveField(parameter, session) if parameter.curve else field_for(parameter)


class ParameterForm(QWidget):
    changed = Signal()

    def __init__(self, operation: Operation, session: Session, of_a_step: bool = False) -> None:
        """of_a_step: it is in the history, so a gesture's samples and a table of the take as it was are left out."""
        super().__init__()
        self.declaration, self._session = type(operation), session
        self.fields = {
            p.name: PairsField(p, session, self._pair_table)
            if p.pairs and isinstance(operation, Pairing)
            else _field(p, session)
            for p in parameters_of(self.declaration)
            if not p.hidden and not (of_a_step and (p.pairs or (p.many and operation.by_hand)))
        }
        self._rows = form_layout(self)
        self._unseen: dict[str, Any] = {}
        self._others: list[Entry] = []
        self._grid: QGridLayout | None = None
        if len(self.fields) > _MOST_IN_A_COLUMN and all(isinstance(one, Switch) for one in self.fields.values()):
            self._grid = QGridLayout()
            self._rows.addRow(self._grid)
        # A long table comes last, so that it pushes no other field out of sight.
        for field in sorted(self.fields.values(), key=lambda one: isinstance(one, PairsField)):
            if self._grid is not None:
                self._grid.addWidget(field)
            elif isinstance(field, PairsField):
                field.pose = next((one for one in self.fields.values() if isinstance(one, TurnsField)), None)
                self._rows.addRow(field)
                if any(isinstance(other, TakeField) for other in self.fields.values()):
                    self._rows.insertRow(1, field.figures)
            else:
                self._rows.addRow(row_title("" if isinstance(field, Switch) else field.parameter.title), field)
            field.changed.connect(self._changed)
        session.current_changed.connect(self._show_rows)
        session.chosen_changed.connect(self._show_rows)
        self.show_operation(operation)

    def operation(self) -> Operation:
        """Raises `MocapError` for a value that is not allowed."""
        return self.declaration(**self._unseen, **{name: field.value() for name, field in self.fields.items()})

    def show_operation(self, operation: Operation) -> None:
        unseen = (p.name for p in parameters_of(self.declaration) if p.name not in self.fields)
        self._unseen = {name: getattr(operation, name) for name in unseen}
        self.set_values({name: getattr(operation, name) for name in self.fields})

    def set_values(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            with QSignalBlocker(self.fields[name]):
                self.fields[name].set_value(value)
        self._others = self._chosen_takes()
        self._changed()

    def _pair_table(self, take: Take) -> PairTable:
        operation = self.operation()
        assert isinstance(operation, Pairing)
        if self._unread():
            raise MocapError("The other take is still being read.")
        return operation.pair_table(take)

    def _chosen_takes(self) -> list[Entry]:
        return [entry for field in self.fields.values() if isinstance(field, TakeField) for entry in field.chosen()]

    def _unread(self) -> list[Entry]:
        return [entry for entry in self._chosen_takes() if entry.take is None]

    def _refresh_once_read(self, field: PairsField) -> None:
        """A table may need the other takes, and the window must not wait for their files."""
        field.refresh()
        for entry in self._unread():
            # The preview reads it too, and reports a failure.
            job = self._session.queue.submit(
                f"Loading {entry.name}", entry.load, lambda _: field.refresh(), lambda _: None
            )
            self.destroyed.connect(lambda _=None, job=job: job.cancel())

    def _changed(self) -> None:
        before, self._others = self._others, self._chosen_takes()
        for field in self.fields.values():
            if isinstance(field, PairsField):
                if before and before != self._others:  # the pairs name the joints of the rig that was chosen then
                    field.set_value(())
                    if field.pose:
                        field.pose.set_value(())
                self._refresh_once_read(field)
        self._show_rows()
        self.changed.emit()

    def _show_rows(self) -> None:
        """With several takes chosen, any parameter may matter to one of them."""
        take = self._session.take
        unsuited = self.declaration.unsuited(take) if take and len(self._session.chosen) <= 1 else set()
        shown = []
        for name, field in self.fields.items():
            matters = name not in unsuited
            if matters and (when := field.parameter.when) is not None:
                deciding = self.fields[when[0]]
                matters = deciding.parameter.checked(deciding.value()) in when[1]
            if matters:
                shown.append(field)
            if self._grid is None:
                self._rows.setRowVisible(field, matters)
            else:
                self._grid.removeWidget(field)
                field.setVisible(matters)
        if self._grid is not None:
            self._fill_grid(self._grid, shown)

    def _fill_grid(self, grid: QGridLayout, shown: list[Field]) -> None:
        """A switch that depends on another stands beside it, and the rest follow in pairs. So none moves at a click."""
        names = {field.parameter.name for field in shown}
        beside = {when[0]: name for name, field in self.fields.items() if (when := field.parameter.when)}
        pairs = [(name, other) for name, other in beside.items() if name in names]
        rest = [name for name in self.fields if name in names - {*beside, *beside.values()}]
        for cell, name in enumerate([*(name for pair in pairs for name in pair), *rest]):
            grid.addWidget(self.fields[name], *divmod(cell, 2))
