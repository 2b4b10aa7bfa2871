"""The settings that the toolbar and the gestures share."""

from __future__ import annotations

from typing import Literal

from PySide6.QtCore import QObject, Signal

Tool = Literal["select", "brush"]
LIMITS = {"falloff": (0.0, 60.0), "radius": (6.0, 300.0), "strength": (0.05, 1.0)}


class Tools(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.tool: Tool = "select"
        self.falloff = 0.1
        """Seconds."""
        self.radius = 30.0
        """Of the brush, in pixels."""
        self.strength = 0.5

    def use(self, tool: Tool) -> None:
        self.tool = tool
        self.changed.emit()

    def adjust(self, setting: str, value: float) -> None:
        low, high = LIMITS[setting]
        setattr(self, setting, round(min(max(value, low), high), 3))
        self.changed.emit()
