"""How a panel declares itself, and what it may ask of the window."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol, TypeVar, runtime_checkable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.widgets.basic import Entries
from mocap_studio.operations.core.base import Operation
from mocap_studio.user.preferences import Preferences

Part = TypeVar("Part", bound=QObject)


class Area(Enum):
    """The panels of an area are tabs, with the first in front."""

    LEFT = auto()
    BESIDE_LEFT = auto()
    """Between the left panels and the viewport. Closed until it is asked for."""
    BOTTOM_LEFT = auto()
    BOTTOM = auto()
    RIGHT = auto()
    BOTTOM_RIGHT = auto()


class Shell(Protocol):
    """Panels are named by their ids."""

    preferences: Preferences
    file_queue: JobQueue
    """Opening, saving and exporting. The status bar shows its progress, and closing waits for it."""

    def find(self, kind: type[Part], name: str = "") -> Part:
        """As Qt's `findChild`: the viewport, the transport, the findings, or a part of a panel listed earlier."""

    def show_panel(self, id: str) -> None:
        """Opens it, if it is closed."""

    def raise_panel(self, id: str) -> None:
        """Puts its tab in front. If the user has closed it, it stays closed."""

    def bring_up(self, id: str) -> None:
        """Shows and raises it."""

    def is_in_front(self, id: str) -> bool: ...

    def focus_viewport(self) -> None: ...

    def start_operation(self, operation: Operation) -> None:
        """Opens its form with these values, and previews it."""


@dataclass(frozen=True)
class PanelContents:
    widget: QWidget
    menu_entries: Mapping[str, Entries] = field(default_factory=dict)
    """By the title of a menu or of a group of operations. A new title makes a new menu."""
    set_in_front: Callable[[bool], object] | None = None
    """Told when it comes into sight or leaves it, so that it need not work while hidden."""
    close: Callable[[], object] | None = None
    """Called as the window closes."""


@dataclass(frozen=True)
class Panel:
    id: str
    """The dock's object name. Saved layouts and shortcuts hold it, so it never changes."""
    title: str
    area: Area
    create: Callable[[Session, Editor, Shell], PanelContents]


@runtime_checkable
class Framing(Protocol):
    """A widget that answers Frame selection and Frame all while the mouse is over it."""

    def frame_selection(self) -> None: ...

    def frame_all(self) -> None: ...
