"""The curve editor's commands, and the menus that list them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import get_args

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from mocap_studio.gui.core.commands import DELETE_KEYS, Command, choices
from mocap_studio.gui.curves.editing.buffers import Buffers
from mocap_studio.gui.curves.editing.edits import Edits
from mocap_studio.gui.curves.plot import Plot
from mocap_studio.gui.curves.sliders import LiveSlider
from mocap_studio.gui.curves.tools import Switch
from mocap_studio.gui.curves.traces.path_mode import PathMode
from mocap_studio.gui.widgets.basic import menu
from mocap_studio.operations.keys.editing import TangentName

MenuEntries = list[QAction | QMenu | None]
_TOOLS = {
    "select": ("Select and drag", "Q", "cursor-default-outline"),
    "pencil": ("Pencil", "Alt+D", "pencil-outline"),
    "brush": ("Smoothing brush", "Shift+B", "brush"),
    "restore": ("Restoring brush", "Alt+B", "eraser"),
}
_LAYOUTS = {
    "overlaid": ("Overlaid", "Alt+1", "chart-multiple"),
    "stacked": ("Stacked", "Alt+2", "view-agenda-outline"),
    "normalised": ("Normalised", "Alt+3", "arrow-expand-vertical"),
}
_DERIVATIVES = {
    0: ("Value", "Alt+4", "sine-wave"),
    1: ("Speed", "Alt+5", "speedometer"),
    2: ("Acceleration", "Alt+6", "pulse"),
}
_SNAPS: dict[Switch, str] = {"snap_frames": "frames", "snap_values": "round values", "snap_turns": "whole turns"}


class CurveCommands(QObject):
    def __init__(self, panel: QWidget, plot: Plot, edits: Edits, start_typing: Callable[[], None]) -> None:
        super().__init__(panel)
        self.content, self.tools, navigator = plot.content, plot.tools, plot.navigator
        self.paths, self.slider = PathMode(self.content, self), LiveSlider(plot.stage)
        self.tool_commands = choices(self, _TOOLS, "select", self.tools.use)
        self.layout_commands = choices(self, _LAYOUTS, "overlaid", navigator.set_layout)
        self.derivative_commands = choices(self, _DERIVATIVES, 0, self.content.set_derivative)
        self.framing = [
            Command(self, "Frame the selection", navigator.frame_selection, icon="image-filter-center-focus"),
            Command(self, "Frame all", navigator.frame_all, icon="fit-to-screen-outline"),
        ]
        tip = "Give the range, or the flipped stretch at the playhead, its other Euler solution"
        self.other_euler = Command(self, "Other Euler solution", edits.other_euler, "Alt+E", "flip-vertical", tip=tip)
        tip = "Hold the hand or foot in place while its arm, thigh, spine or hips are edited"
        hold = partial(self.tools.switch, "hold")
        self.hold = Command(self, "Hold hands and feet", hold, "Alt+H", "anchor", checked=False, tip=tip)
        snaps = [
            Command(self, f"Snap to {what}", partial(self.tools.switch, name), checked=getattr(self.tools, name))
            for name, what in _SNAPS.items()
        ]
        self.snap_menu, self.buffer_menu = menu(panel, "Snap", snaps), menu(panel, "Buffer curves", self._buffers(plot))
        editing = [
            Command(self, "Type a value", start_typing, "V", "form-textbox"),
            Command(self, "Copy samples or keys", edits.copy, "Ctrl+C", "content-copy"),
            Command(self, "Paste at the playhead", partial(edits.paste, False), "Ctrl+V", "content-paste"),
            Command(self, "Paste and join the edges", partial(edits.paste, True), "Ctrl+Shift+V"),
        ]
        cut = Command(self, "Delete keys, or bridge samples", edits.delete, DELETE_KEYS, "bridge")
        cut.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        plot.addAction(cut)
        tangents = [
            Command(self, f"{mode.capitalize()} tangents", partial(edits.set_tangents, mode), f"Ctrl+Alt+{number}")
            for number, mode in enumerate(get_args(TangentName), 1)
        ]
        self.tangent_menu = menu(panel, "Tangents", tangents)
        insert = Command(self, "Insert a key at the playhead", edits.insert_keys, ("Ins", "Shift+I"), "key-plus")
        self.key_entries: MenuEntries = [insert, self.tangent_menu]
        show_all = Command(self, "Show all curves", lambda: self.content.hide(set()), icon="eye-outline")
        isolate = Command(self, "Show only the selected curves", self._isolate)
        views: MenuEntries = [*self.layout_commands.values(), None, *self.derivative_commands.values(), None]
        views += [self.paths.command, None, isolate, show_all]
        shaping: MenuEntries = [self.other_euler, menu(panel, "Sliders", self.slider.commands), self.buffer_menu]
        self.menu_entries: MenuEntries = [menu(panel, "Curve tool", self.tool_commands.values()), *shaping]
        self.menu_entries += [self.snap_menu, self.hold, None, *editing, None, menu(panel, "Curve view", views)]
        self.context_entries: MenuEntries = [*shaping, None, cut, *editing, menu(panel, "Keys", self.key_entries), None]
        self.context_entries += [menu(panel, "View", [*self.framing, None, *views])]

    def _buffers(self, plot: Plot) -> MenuEntries:
        buffers = Buffers(self.content, plot.stage.editor)
        show = Command(self, "Show buffer curves", buffers.show, checked=True)
        buffers.taken.connect(lambda: show.setChecked(True))
        snapshot = Command(self, "Snapshot the curves", buffers.snapshot, "Alt+S")
        return [snapshot, Command(self, "Swap with the buffer", buffers.swap, "Alt+X"), show]

    def _isolate(self) -> None:
        if self.content.picked:
            self.content.isolate(self.content.picked)
        else:
            self.content.session.say("Select curves first: click one, or drag a box round some.", "warning")
