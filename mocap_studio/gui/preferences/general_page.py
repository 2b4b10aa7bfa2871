"""A field for each setting."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.gui.preferences.settings import SECTIONS, Setting, Settings
from mocap_studio.gui.widgets.basic import box, label, scrolling

_IN_FIRST_COLUMN = 3


class GeneralPage(QWidget):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.fields: dict[str, QWidget] = {}
        columns = QFormLayout(), QFormLayout()
        for number, (title, section) in enumerate(SECTIONS.items()):
            form, heading = columns[number >= _IN_FIRST_COLUMN], label(title, "title")
            heading.setContentsMargins(0, 12 if form.rowCount() else 0, 0, 0)
            form.setVerticalSpacing(7)
            form.addRow(heading)
            for setting in section:
                field = self.fields[setting.key] = self._field(setting)
                field.setToolTip(setting.tip)
                if isinstance(field, QCheckBox):
                    form.addRow(field)
                else:
                    form.addRow(setting.label, field)
        self.reset_button = QPushButton("Restore defaults", autoDefault=False)
        self.reset_button.clicked.connect(settings.reset)
        foot = box(QHBoxLayout(), label("Changes take effect at once.", "muted"), None, self.reset_button)
        box(QVBoxLayout(self), scrolling(box(QHBoxLayout(), *columns, margin=6, spacing=36)), foot, margin=10)

    def _field(self, setting: Setting) -> QWidget:
        store, follow = partial(self.settings.set, setting.key), partial(self.settings.follow, setting.key)
        if isinstance(setting.default, bool):
            switch = QCheckBox(setting.label)
            follow(switch.setChecked)
            switch.toggled.connect(lambda on: store(on))
            return switch
        if setting.options:
            choice, values = QComboBox(), list(setting.options)
            choice.addItems(list(setting.options.values()))
            follow(lambda value: choice.setCurrentIndex(values.index(value)))
            choice.currentIndexChanged.connect(lambda index: store(values[index]))
            return choice
        number = QDoubleSpinBox(suffix=f" {setting.unit}", singleStep=setting.step, decimals=int(setting.step < 1))
        number.setRange(*setting.limits)
        number.setKeyboardTracking(False)
        follow(number.setValue)
        number.valueChanged.connect(lambda value: store(value))
        return number
