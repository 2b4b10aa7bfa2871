"""The curve editor's tool strip. It shows the settings of the tool in use, and folds choices into menus."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.curves.commands import CurveCommands
from mocap_studio.gui.curves.fields import SettingField, ValueField
from mocap_studio.gui.curves.tools import BRUSHES
from mocap_studio.gui.widgets.basic import box, fill, label, menu


class CurveToolbar(QToolBar):
    def __init__(self, commands: CurveCommands, value_field: ValueField) -> None:
        super().__init__()
        self.content, self.tools = commands.content, commands.tools
        self.setIconSize(QSize(18, 18))
        falloff = "How far an edit reaches beyond the selected samples.\nThe wheel changes it during a drag."
        self.settings = {
            "falloff": SettingField(self.tools, "falloff", " s", 0.05, falloff),
            "radius": SettingField(self.tools, "radius", " px", 5, "Half the width of the brush."),
            "strength": SettingField(self.tools, "strength", " %", 5, "How much one pass smooths.", scale=100),
            "recovery": SettingField(self.tools, "recovery", " %", 5, "How much one pass brings back.", scale=100),
        }
        fill(self, [*commands.tool_commands.values(), None])
        self._falloff = self._titled("Falloff", self.settings["falloff"])
        self._tangents = self._folded("Tangents ▾", commands.tangent_menu)
        self._for_tools = {
            self._titled("Value", value_field): ("select",),
            self._titled("Radius", self.settings["radius"]): BRUSHES,
            self._titled("Strength", self.settings["strength"]): ("brush",),
            self._titled("Strength", self.settings["recovery"]): ("restore",),
        }
        self.addWidget(commands.slider)
        self._folded("▾", menu(self, "Choose the slider", commands.slider.choices))
        self._folded("", commands.snap_menu, "magnet")
        self._folded("", commands.buffer_menu, "camera-outline")
        fill(self, [commands.other_euler, commands.hold])
        stretch = QWidget()
        stretch.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(stretch)
        fill(self, [commands.paths.command])
        self._choice("Value, speed or acceleration", commands.derivative_commands.values())
        self._choice("Overlaid, stacked or normalised", commands.layout_commands.values())
        fill(self, commands.framing)
        for button in self.findChildren(QToolButton):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for signal in (self.tools.changed, self.content.changed, self.content.replaced):
            signal.connect(self._show_tool_settings)
        self._show_tool_settings()

    def _titled(self, title: str, field: QWidget) -> QAction:
        holder = QWidget()
        holder.setLayout(row := box(QHBoxLayout(), label(title, "muted"), field, spacing=4))
        row.setContentsMargins(3, 0, 3, 0)
        holder.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        return self.addWidget(holder)

    def _folded(self, text: str, entries: QMenu, icon: str = "") -> QAction:
        button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setDefaultAction(
            Command(button, text or entries.title(), button.showMenu, icon=icon, tip=entries.title())
        )
        button.setMenu(entries)
        return self.addWidget(button)

    def _choice(self, title: str, options: Iterable[Command]) -> None:
        """A button that shows the checked one."""
        button, commands = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup), list(options)
        button.setMenu(menu(self, title, commands))
        button.setToolTip(title)

        def follow() -> None:
            for command in filter(Command.isChecked, commands):
                button.setText(command.text())
                button.setIcon(command.icon())

        for command in commands:
            command.changed.connect(follow)
        follow()
        self.addWidget(button)

    def _show_tool_settings(self) -> None:
        """Keys have tangents where samples have a falloff."""
        content, tool = self.content, self.tools.tool
        keyed = any(trace.key in content.keys for trace in content.picked or content.visible)
        self._falloff.setVisible(tool not in BRUSHES and not keyed)
        self._tangents.setVisible(tool == "select" and keyed)
        for action, tools in self._for_tools.items():
            action.setVisible(tool in tools)
