"""A slim row of the timeline, between its scale and the range."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Protocol

from PySide6.QtGui import QPainter


class Axis(Protocol):
    @property
    def visible(self) -> tuple[float, float]: ...

    def x_of(self, frame: float) -> float: ...

    def frame_at(self, x: float) -> int: ...

    def redraw(self) -> None: ...


class Lane(ABC):
    @property
    @abstractmethod
    def height(self) -> int:
        """0 while it has nothing to show."""

    @abstractmethod
    def paint(self, painter: QPainter) -> None:
        """From y = 0 to `height`."""

    @abstractmethod
    def grabs(self, x: float) -> bool:
        """Whether there is something to drag here."""

    @abstractmethod
    def press(self, x: float) -> None:
        """Only where it `grabs`."""

    @abstractmethod
    def drag_to(self, frame: int) -> None: ...

    @abstractmethod
    def release(self) -> None: ...
