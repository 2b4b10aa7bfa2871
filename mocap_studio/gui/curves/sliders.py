"""The live slider: it reshapes the selection while it is dragged, and then springs back."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QCursor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Request
from mocap_studio.gui.curves.gestures import Stage
from mocap_studio.gui.curves.traces.traces import ChannelTrace
from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.theme import colour, theme
from mocap_studio.operations.curves.sliders import BlendToNeighbour, Ease, PushPull, Relax, Slider
from mocap_studio.operations.history.restore import Restore

Kind = type[Slider] | type[Restore]
_KINDS: dict[Kind, tuple[str, str, str]] = {
    BlendToNeighbour: ("Blend to neighbour", "Alt+Shift+N", "Left: to the value before. Right: to the value after."),
    Ease: ("Ease", "Alt+Shift+E", "Left: start slowly. Right: end slowly."),
    PushPull: ("Push and pull", "Alt+Shift+P", "Left: onto the line between the neighbours. Right: away from it."),
    Relax: ("Smooth or sharpen", "Alt+Shift+S", "Right: smoother. Left: sharper."),
    Restore: ("Blend to the capture", "Alt+Shift+C", "Right: back to the motion as it was captured."),
}
TRAVEL = 120
"""Pixels from nothing to all."""


class LiveSlider(QWidget):
    """Drag it. Or start it by a command, move the mouse anywhere, and click."""

    done = Signal()
    """It has no more use for the keyboard."""

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.stage, self.content, self.session = stage, stage.view.content, stage.view.session
        self.kind: Kind = Relax
        self.amount = 0.0
        self._origin: float | None = None
        """The pointer's x on the screen at the start, while it slides."""
        self._resting: Request | None = None
        self._shown = False
        self.commands = [
            Command(self, f"Slider: {text.lower()}", partial(self.start, kind), keys, tip=tip)
            for kind, (text, keys, tip) in _KINDS.items()
        ]
        self.choices = [Command(self, text, partial(self.choose, kind)) for kind, (text, _, _) in _KINDS.items()]
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.choose(self.kind)
        self.session.current_changed.connect(self.cancel)
        self.session.shown_changed.connect(self._notice_cancelling)
        theme.changed.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(max(metrics.horizontalAdvance(text) for text, _, _ in _KINDS.values()) + 14, metrics.height() + 8)

    def choose(self, kind: Kind) -> None:
        self.kind, (text, _, tip) = kind, _KINDS[kind]
        self.setAccessibleName(text)
        self.setToolTip(plain_tip(f"Drag to reshape the selected samples or keys.\n{tip}"))
        self.update()

    def start(self, kind: Kind) -> None:
        """The mouse then slides it, with no button held."""
        self.cancel()
        self.choose(kind)
        if self._begin(QCursor.pos().x()):
            self.grabMouse(Qt.CursorShape.SizeHorCursor)
            self.session.say(f"{_KINDS[kind][2]} A click applies it, and Esc cancels.")

    def cancel(self) -> None:
        if self._origin is not None:
            self._end()
            self.stage.editor.cancel_drag()

    def _begin(self, x: float) -> bool:
        try:
            self._resting = self._request()
            if not self.isVisible():
                raise MocapError("The sliders work in the curve editor. Bring its tab to the front first.")
        except MocapError as error:
            self.session.say(str(error), "warning")
            return False
        self._origin = x
        self.setFocus()
        self.update()
        return True

    def _end(self) -> None:
        self._origin, self.amount, self._shown = None, 0.0, False
        self.releaseMouse()
        if self.hasFocus():
            self.done.emit()
        self.update()

    def _finish(self) -> None:
        moved = bool(self.amount)
        self._end()
        (self.stage.editor.finish_drag if moved else self.stage.editor.cancel_drag)()

    def _notice_cancelling(self) -> None:
        if self._shown and not self.stage.editor.dragging:
            self._end()

    def _request(self) -> Request:
        content, tools = self.content, self.stage.tools
        traces = content.picked or content.visible
        if not traces or not (content.span or content.picked or self.kind in (Relax, Restore)):
            raise MocapError("Select samples or keys first: drag a box round them, or Shift+drag a range.")
        if issubclass(self.kind, Restore):
            if (captured := content.captured(traces, content.span, tools.falloff)) is None:
                raise MocapError("A layer's weight has no capture to go back to.")
            return Request(Restore(strength=0), captured)
        if not all(isinstance(trace, ChannelTrace) for trace in traces):
            raise MocapError("This slider works on a joint's or marker's own curves, not on paths or analog channels.")
        return Request(tools.held(self.kind(0, tools.falloff)), content.key_selection(traces, content.span))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            self.cancel()
        elif self._origin is None:
            self._begin(event.globalPosition().x())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._origin is None or self._resting is None:
            return
        amount = round(min(max((event.globalPosition().x() - self._origin) / TRAVEL, self._least), 1), 2)
        if amount != self.amount:
            self.amount = amount
            setting: dict[str, Any] = {"strength" if self.kind is Restore else "amount": amount}
            self.stage.editor.drag(replace(self._resting.operation, **setting), self._resting.selection)
            self._shown = self.stage.editor.dragging
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._origin is not None and event.button() == Qt.MouseButton.LeftButton:
            self._finish()

    def event(self, event: QEvent) -> bool:
        """While it slides, no other command may change the selection under it."""
        if isinstance(event, QKeyEvent) and self._origin is not None:
            event.accept()
            if event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
                self.cancel()
            elif event.type() == QEvent.Type.KeyPress and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self._finish()
            return True
        if event.type() in (QEvent.Type.Hide, QEvent.Type.WindowDeactivate):
            self.cancel()
        return super().event(event)

    @property
    def _least(self) -> float:
        return 0.0 if self.kind is Restore else -1.0

    def paintEvent(self, event: QPaintEvent) -> None:
        bar, sliding = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), self._origin is not None
        zero, now = (bar.left() + bar.width() * (at - self._least) / (1 - self._least) for at in (0, self.amount))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour("accent" if sliding else "border"))
            painter.setBrush(colour("canvas"))
            painter.drawRoundedRect(bar, 3, 3)
            painter.fillRect(QRectF(zero, 1, now - zero, bar.height() - 1).normalized(), colour("accent", 0.4))
            painter.fillRect(QRectF(min(max(now - 4, 1), bar.right() - 8), bar.bottom() - 3, 8, 3), colour("accent"))
            painter.setPen(colour("text"))
            text = f"{self.amount:+.0%}" if sliding else _KINDS[self.kind][0]
            painter.drawText(bar, Qt.AlignmentFlag.AlignCenter, text)
