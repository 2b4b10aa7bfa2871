"""How something that the user can switch on in the viewport declares itself."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QPainter

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.scene.scene import Scene


@dataclass(frozen=True)
class ViewportOverlay:
    """It gets a command in the View menu and a setting. If it is on by default, rendered previews show it."""

    id: str
    """Preferences store it, so it never changes."""
    label: str
    draw: Callable[[QPainter, Scene, Camera], None] | None = None
    """Flat, over the figure, on any thread. None if it is solids, which the composer adds to the scene."""
    default: bool = False
    shortcut: str = ""
    icon: str = ""
    """One that has an icon is on the viewport's toolbar."""
    tip: str = ""
    z: int = 0
    """Higher ones are drawn later. Below 0 is under the marks that are always drawn."""

    @property
    def setting(self) -> str:
        return f"show {self.id.replace('_', ' ')}"
