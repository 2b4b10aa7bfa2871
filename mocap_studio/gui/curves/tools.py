"""The settings that the toolbar and the gestures share."""

from __future__ import annotations

from typing import Literal

from PySide6.QtCore import QObject, Signal

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.curves.holding import with_hold

Tool = Literal["select", "brush", "restore", "pencil"]
Switch = Literal["snap_frames", "snap_values", "snap_turns", "hold"]
BRUSHES = ("brush", "restore")
LIMITS = {"falloff": (0.0, 60.0), "radius": (6.0, 300.0), "strength": (0.05, 1.0), "recovery": (0.05, 1.0)}


class Tools(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.tool: Tool = "select"
        self.falloff = 0.1
        """Seconds."""
        self.radius = 30.0
        """Of the brushes, in pixels."""
        self.strength = 0.5
        self.recovery = 1.0
        """The strength of the restoring brush."""
        self.snap_frames, self.snap_values, self.snap_turns = True, False, True
        self.hold = False

    def use(self, tool: Tool) -> None:
        self.tool = tool
        self.changed.emit()

    def adjust(self, setting: str, value: float) -> None:
        low, high = LIMITS[setting]
        setattr(self, setting, round(min(max(value, low), high), 3))
        self.changed.emit()

    def switch(self, name: Switch, on: bool) -> None:
        setattr(self, name, on)
        self.changed.emit()

    def held(self, operation: Operation) -> Operation:
        """Holding hands and feet, if that is switched on."""
        return with_hold(operation) if self.hold else operation
