"""A time view that pyqtgraph draws, for plots of a few hundred points."""

from __future__ import annotations

import pyqtgraph as pg
from PySide6.QtCore import QMargins, QRectF, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGraphicsItem

from mocap_studio.gui.core.session import Session
from mocap_studio.gui.timeview.time_axis import TimeAxis
from mocap_studio.gui.timeview.view import TimeView
from mocap_studio.gui.widgets.theme import colour, theme


class SmallPlot(TimeView):
    """The mouse stays with the time view. A subclass gives `frames` and `plot`, and adds its items to `box`."""

    playhead_opacity = 1.0

    def __init__(self, session: Session, margins: QMargins) -> None:
        super().__init__(session)
        self._margins = margins
        self.canvas = pg.GraphicsView(self)
        self.canvas.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setStyleSheet("border: none")
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.box.disableAutoRange()
        self.box.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, False)  # for marks on the edge
        self.canvas.addItem(self.box)
        self._playhead = pg.InfiniteLine()
        self.box.addItem(self._playhead)
        for signal in (session.current_changed, session.time_style_changed, theme.changed):
            signal.connect(self.redraw)
        session.playhead_changed.connect(self._follow_playhead)

    @property
    def frames(self) -> tuple[float, float]:
        """At the left and right edges."""
        raise NotImplementedError

    def plot(self) -> tuple[float, float]:
        """Brings the items up to date. Returns the values at the bottom and the top."""
        raise NotImplementedError

    @property
    def area(self) -> QRectF:
        return QRectF(self.rect().marginsRemoved(self._margins))

    @property
    def axis(self) -> TimeAxis:
        return TimeAxis(*self.frames, self.area.left(), max(self.area.width(), 1))

    def redraw(self) -> None:
        if self.isVisible():
            self.canvas.setGeometry(self.rect())
            self.canvas.setBackground(colour("canvas"))
            self.box.setGeometry(self.area)
            self.box.setRange(xRange=self.frames, yRange=self.plot(), padding=0)
            self._playhead.setPen(colour("playhead", self.playhead_opacity))
            self.move_playhead()
        self.update()

    def move_playhead(self) -> None:
        self._playhead.setVisible(self.axis.shows(self.session.playhead))
        self._playhead.setValue(self.session.playhead)

    def _follow_playhead(self) -> None:
        if self.isVisible():
            self.move_playhead()

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()
