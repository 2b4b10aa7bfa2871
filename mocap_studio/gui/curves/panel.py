"""The curve editor: its toolbar, legend, plot and commands."""

from __future__ import annotations

from functools import partial
from typing import get_args

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSizePolicy, QToolBar, QToolButton, QVBoxLayout, QWidget

from mocap_studio.gui.core.commands import DELETE_KEYS, Command, choices
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.curves.drawing.legend import Legend
from mocap_studio.gui.curves.editing.edits import Edits
from mocap_studio.gui.curves.fields import SettingField, ValueField
from mocap_studio.gui.curves.plot import Plot
from mocap_studio.gui.curves.tools import Tools
from mocap_studio.gui.curves.traces.content import Content
from mocap_studio.gui.curves.traces.path_mode import PathMode
from mocap_studio.gui.widgets.basic import box, fill, label, menu, toolbar
from mocap_studio.operations.keys.editing import TangentName

_TOOLS = {
    "select": ("Select and drag", "Q", "cursor-default-outline"),
    "brush": ("Smoothing brush", "Shift+B", "brush"),
}
_LAYOUTS = {
    "overlaid": ("Overlaid", "Alt+1", "chart-multiple"),
    "stacked": ("Stacked", "Alt+2", "view-agenda-outline"),
    "normalised": ("Normalised", "Alt+3", "arrow-expand-vertical"),
}
_DERIVATIVES = {0: ("Value", "Alt+4", ""), 1: ("Speed", "Alt+5", ""), 2: ("Acceleration", "Alt+6", "")}


class CurvePanel(QWidget):
    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self.session = session
        self.content, self.tools = Content(session, self), Tools(self)
        self.edits = Edits(self.content, editor)
        self.plot, self.legend = Plot(self.content, editor, self.tools), Legend(self.content)
        self.value_field = ValueField(self.edits)
        self.value_field.done.connect(self.plot.setFocus)
        self.paths = PathMode(self.content, self)
        self._make_commands()
        self.toolbar = self._make_toolbar()
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setLayout(
            box(QVBoxLayout(), self.toolbar, box(QHBoxLayout(), self.legend, self.plot, spacing=0), spacing=0)
        )
        self.plot.menu_wanted.connect(self.context_menu.popup)
        for signal in (self.tools.changed, self.content.changed, self.content.replaced):
            signal.connect(self._show_tool_settings)
        self._show_tool_settings()

    def sizeHint(self) -> QSize:
        return QSize(1100, 260)

    def frame_selection(self) -> None:
        self.plot.navigator.frame_selection()

    def frame_all(self) -> None:
        self.plot.navigator.frame_all()

    def _make_commands(self) -> None:
        edits = self.edits
        self.tool_commands = choices(self, _TOOLS, "select", self.tools.use)
        self.layout_commands = choices(self, _LAYOUTS, "overlaid", self.plot.navigator.set_layout)
        self.derivative_commands = choices(self, _DERIVATIVES, 0, self.content.set_derivative)
        self._framing = [
            Command(self, "Frame the selection", self.frame_selection, icon="image-filter-center-focus"),
            Command(self, "Frame all", self.frame_all, icon="fit-to-screen-outline"),
        ]
        editing = [
            Command(self, "Type a value", self._start_typing, "V", "form-textbox"),
            Command(self, "Copy samples or keys", edits.copy, "Ctrl+C", "content-copy"),
            Command(self, "Paste at the playhead", partial(edits.paste, False), "Ctrl+V", "content-paste"),
            Command(self, "Paste and join the edges", partial(edits.paste, True), "Ctrl+Shift+V"),
        ]
        cut = Command(self, "Delete keys, or bridge samples", edits.delete, DELETE_KEYS, "bridge")
        cut.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.plot.addAction(cut)
        tangents = [
            Command(self, f"{mode.capitalize()} tangents", partial(edits.set_tangents, mode), f"Ctrl+Alt+{number}")
            for number, mode in enumerate(get_args(TangentName), 1)
        ]
        self.tangent_menu = menu(self, "Tangents", tangents)
        insert = Command(self, "Insert a key at the playhead", edits.insert_keys, ("Ins", "Shift+I"), "key-plus")
        self.key_entries: list[QAction | QMenu | None] = [insert, self.tangent_menu]
        show_all = Command(self, "Show all curves", lambda: self.content.hide(set()), icon="eye-outline")
        isolate = Command(self, "Show only the selected curves", self._isolate)
        views = [*self.layout_commands.values(), None, *self.derivative_commands.values(), None, self.paths.command]
        tools = list(self.tool_commands.values())
        self.menu_entries: list[QAction | QMenu | None] = [*tools, None, *editing, None]
        self.menu_entries += [menu(self, "Curve view", [*views, None, isolate, show_all])]
        entries = [
            cut,
            *editing,
            None,
            *self.key_entries,
            None,
            *self._framing,
            None,
            isolate,
            show_all,
            menu(self, "View", views),
        ]
        self.context_menu = menu(self, "", entries)

    def _make_toolbar(self) -> QToolBar:
        bar = toolbar([*self.tool_commands.values(), None])
        falloff = "How far a drag reaches beyond the selected samples.\nThe wheel changes it during a drag."
        self.settings = {
            "falloff": SettingField(self.tools, "falloff", " s", 0.05, falloff),
            "radius": SettingField(self.tools, "radius", " px", 5, "Half the width of the brush."),
            "strength": SettingField(self.tools, "strength", " %", 5, "How much one pass smooths.", scale=100),
        }
        self._tool_settings = {
            "select": [_titled(bar, "Falloff", self.settings["falloff"]), _titled(bar, "Value", self.value_field)],
            "brush": [_titled(bar, name.capitalize(), self.settings[name]) for name in ("radius", "strength")],
        }
        tangents = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        tangents.setText("Tangents ▾")
        tangents.setMenu(self.tangent_menu)
        self._tangents = bar.addWidget(tangents)
        for field in self.settings.values():
            field.done.connect(self.plot.setFocus)
        stretch = QWidget()
        stretch.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(stretch)
        fill(bar, [self.paths.command, None])
        fill(bar, [*self.derivative_commands.values(), None, *self.layout_commands.values(), None, *self._framing])
        for button in bar.findChildren(QToolButton):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return bar

    def _show_tool_settings(self) -> None:
        """Keys have tangents where samples have a falloff."""
        keyed = any(trace.key in self.content.keys for trace in self.content.picked or self.content.visible)
        falloff = self._tool_settings["select"][0]
        for tool, actions in self._tool_settings.items():
            for action in actions:
                action.setVisible(tool == self.tools.tool and not (keyed and action is falloff))
        self._tangents.setVisible(keyed and self.tools.tool == "select")

    def _isolate(self) -> None:
        if self.content.picked:
            self.content.isolate(self.content.picked)
        else:
            self.session.say("Select curves first: click one, or drag a box round some.", "warning")

    def _start_typing(self) -> None:
        if (hit := self.plot.hit) and not self.content.picked:
            self.content.pick([hit.trace], self.content.span or (hit.frame, hit.frame))
        if not self.edits.typing_targets:
            self.session.say("Select samples first: click one, or drag a box round some.", "warning")
            return
        self.tool_commands["select"].setChecked(True)
        self.value_field.setFocus()
        self.value_field.selectAll()


def _titled(bar: QToolBar, title: str, field: QWidget) -> QAction:
    holder = QWidget()
    holder.setLayout(row := box(QHBoxLayout(), label(title, "muted"), field))
    row.setContentsMargins(6, 0, 4, 0)
    holder.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return bar.addWidget(holder)


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    panel = CurvePanel(session, editor)
    return PanelContents(panel, {"Curves": [None, *panel.menu_entries], "Keys": [None, *panel.key_entries]})


CURVES = Panel("Curves", "Curves", Area.BOTTOM, _create)
