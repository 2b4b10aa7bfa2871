"""The settings that the Preferences window offers, and their present values."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject

from mocap_studio.gui.viewport.overlays.registry import OVERLAYS
from mocap_studio.user.preferences import Preferences


@dataclass(frozen=True)
class Setting:
    """A switch, a choice or a number, by the kind of its default."""

    key: str
    label: str
    default: bool | str | float
    tip: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    limits: tuple[float, float] = (0, 0)
    step: float = 10
    unit: str = "%"

    def checked(self, value: Any) -> Any:
        """The file may have been edited by hand."""
        if isinstance(self.default, bool):
            return value if isinstance(value, bool) else self.default
        if self.options:
            return value if isinstance(value, str) and value in self.options else self.default
        fits = type(value) in (int, float) and self.limits[0] <= value <= self.limits[1]
        return value if fits else self.default


# fmt: off
SECTIONS = {
    "Appearance": (
        Setting("theme", "Theme", "dark", options={"dark": "Dark", "light": "Light"}),
        Setting("text size", "Text size", 100, limits=(80, 150)),
        Setting("time", "Show time as", "frames",
                options={"frames": "Frames", "seconds": "Seconds", "timecode": "Timecode"}),
    ),
    "Working": (
        Setting("demo at start", "Open the demo take at the start", True, "When no file is given"),
        Setting("check in background", "Check all takes in the background", True,
                "Otherwise a take is checked for faults when you go to it"),
        Setting("worst first", "List the worst takes first", False),
        Setting("loop", "Loop playback", True),
    ),
    "Safety and memory": (
        Setting("recovery delay", "Write recovery within", 1.5, "A crash can lose the edits of this long",
                limits=(0.5, 60), step=0.5, unit="s"),
        Setting("undo memory", "Memory for undo", 2.0, "Past this, the next edit drops the oldest steps",
                limits=(0.1, 256), step=0.5, unit="GB"),
        Setting("take memory", "Memory for idle takes", 1.0, "Past this, takes are read again when you go to them",
                limits=(0.1, 256), step=0.5, unit="GB"),
    ),
    "Camera": (
        Setting("orbit speed", "Orbit speed", 100, limits=(20, 400)),
        Setting("zoom speed", "Zoom speed", 100, limits=(20, 400)),
        Setting("invert orbit", "Invert orbiting up and down", False),
        Setting("invert zoom", "Invert the wheel's zoom", False),
        Setting("follow", "Follow the body", True),
    ),
    "Show in the viewport": tuple(Setting(overlay.setting, overlay.label, overlay.default) for overlay in OVERLAYS),
}
# fmt: on
SETTINGS = {setting.key: setting for section in SECTIONS.values() for setting in section}


def stored(preferences: Preferences, key: str) -> Any:
    return SETTINGS[key].checked(preferences.get(key))


class Settings(QObject):
    def __init__(self, parent: QObject, preferences: Preferences) -> None:
        super().__init__(parent)
        self.preferences = preferences
        self._values = {key: stored(preferences, key) for key in SETTINGS}
        self._followers: dict[str, list[Callable[[Any], object]]] = {key: [] for key in SETTINGS}

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def set(self, key: str, value: Any) -> None:
        if value != self._values[key]:
            self._values[key] = value
            self.preferences.set(key, value)
            for follower in self._followers[key]:
                follower(value)

    def follow(self, key: str, follower: Callable[[Any], object]) -> None:
        """It is given the value now, and after each change."""
        self._followers[key].append(follower)
        follower(self[key])

    def reset(self) -> None:
        for key, setting in SETTINGS.items():
            self.set(key, setting.default)
