"""What a step of the history acts on, while its settings are open in the operation panel."""

from __future__ import annotations

import shlex
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mocap_studio.gui.operation.fields import field_for
from mocap_studio.gui.operation.parameter_form import ParameterForm, form_layout, row_title
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.parameters import Parameter, parameters_of
from mocap_studio.operations.core.steps import selectors_of
from mocap_studio.operations.history.editing import EditStep


class StepForm(QWidget):
    """Its frames are those of the take as the step found it, so they are not the window's selection."""

    changed = Signal()

    def __init__(self, number: int, form: ParameterForm, selection: Selection) -> None:
        super().__init__()
        self.number, self._form, rows = number, form, form_layout(self)
        wanted = (one for one in selectors_of(form.declaration) if one.name in ("joints", "start", "end"))
        own = (one for one in selectors_of(form.declaration) if getattr(selection, one.name) != one.default)
        self.fields = {one.name: field_for(one) for one in (*wanted, *own)}
        for name, field in self.fields.items():
            field.set_value(getattr(selection, name))
            field.changed.connect(self.changed)
            rows.addRow(row_title(field.parameter.title), field)
        self._at_first = self._values()

    def operation(self) -> EditStep:
        """Only what the user changed: a field may round a value, or not know a take."""
        changed = ((one, value) for one, value in self._values().items() if value != self._at_first[one])
        return EditStep(self.number, set_=" ".join(f"{one.key}={shlex.quote(text)}" for one, text in changed))

    def _values(self) -> dict[Parameter, str]:
        operation = self._form.operation()
        values: dict[Parameter, Any] = {one: getattr(operation, one.name) for one in parameters_of(type(operation))}
        values |= {field.parameter: field.parameter.checked(field.value()) for field in self.fields.values()}
        return {one: one.text(value) for one, value in values.items()}
