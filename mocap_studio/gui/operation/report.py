"""What an operation did or would do: its summary, how far the body moved, and where."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QListWidget, QListWidgetItem, QPushButton, QSizePolicy, QVBoxLayout

from mocap_studio.algorithms.measure.movement import UNSEEN_CM, centimetres
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.core.window_words import in_window_words
from mocap_studio.gui.widgets.basic import box, label, plain_menu_text, plain_tip, set_tone, tick
from mocap_studio.model.annotations import Place
from mocap_studio.operations.cleanup.rejecting import is_rejected
from mocap_studio.operations.core.base import Alternative, Result

MOST_PLACES = 300
VISIBLE_LINES = 8
LETTERS_IN_A_ROW = 26


class PlaceList(QListWidget):
    """A click on a row goes there. A repair that can be rejected has a tick."""

    toggled = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.places: Sequence[Place] = ()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrap(True)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setAlternatingRowColors(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.session = session
        self.rejectable = False
        self.itemClicked.connect(lambda: self.step(0))
        self.itemChanged.connect(lambda item: self.toggled.emit(self.places[self.row(item)]))

    def toggle_current(self) -> None:
        if self.rejectable and (item := self.currentItem()) is not None:
            item.setCheckState(tick(item.checkState() is Qt.CheckState.Unchecked))

    def show_places(self, places: Sequence[Place], rejectable: bool = False) -> None:
        if (places[:MOST_PLACES], rejectable) != (self.places, self.rejectable):
            row = self.currentRow() if len(places[:MOST_PLACES]) == self.count() else -1
            scrolled, self.places, self.rejectable = self.verticalScrollBar().value(), places[:MOST_PLACES], rejectable
            self.clear()
            for place in self.places:
                item = QListWidgetItem(self.session.briefly(str(place)))
                item.setToolTip(plain_tip(str(place)))
                if rejectable:
                    item.setCheckState(tick(not is_rejected(place)))
                self.addItem(item)
            self.setCurrentRow(row)
            self.verticalScrollBar().setValue(scrolled if row >= 0 else 0)
            self._fit_height()
        self.setVisible(bool(places))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def _fit_height(self) -> None:
        self.doItemsLayout()
        rows = sum(self.visualItemRect(self.item(row)).height() for row in range(min(self.count(), VISIBLE_LINES)))
        self.setFixedHeight(min(rows, VISIBLE_LINES * (self.fontMetrics().height() + 2)) + 4)

    def step(self, rows: int) -> None:
        if self.places:
            self.setCurrentRow((self.currentRow() + rows) % self.count() if self.currentRow() >= 0 else 0)
            self.session.go_to(self.places[self.currentRow()])


class Report(QFrame):
    alternative_chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("card", True)
        self.session = session
        self.headline, self.summary = label(tone="title", wrap=True), label(wrap=True)
        self.warnings = label(tone="warning", wrap=True)
        self._furthest = Place("", 0, 0, "")
        self.where = self._button("")
        self.where.setFlat(True)
        self.where.setProperty("link", True)
        self.where.clicked.connect(lambda: session.go_to(self._furthest))
        self.places = PlaceList(session)
        self._offers = box(QVBoxLayout(), spacing=4)
        parts = (self.headline, self.where, self.summary, self.warnings, self._offers, self.places)
        box(QVBoxLayout(self), *parts, margin=8, spacing=4)

    def show_text(self, text: str, tone: str = "") -> None:
        self._fill("", text, tone)

    def show_result(self, result: Result, applied: bool = False, rejectable: bool = False) -> None:
        movement = result.movement
        headline = str(movement or "").removesuffix(".")
        moved = movement is not None and movement.distance >= UNSEEN_CM
        summary, warnings = (self.session.briefly(text) for text in (result.summary, "\n".join(result.warnings)))
        if not result.tells_movement:
            headline, _, summary = summary.partition(". ")
            headline = headline.removesuffix(".")
        if not applied:
            headline = headline.replace("did not move", "does not move").replace("marker moved", "marker moves")
        if movement and moved:
            headline = f"{'Moved' if applied else 'Moves'} the body up to {centimetres(movement.distance)}"
            self._furthest = Place(movement.joint, movement.frame, movement.frame, "")
            self.where.setText(plain_menu_text(f"at {movement.joint}, frame {movement.frame}"))
        # In a preview, a follow-up would open in place of the edit that it follows.
        offers = (*result.follow_ups, *result.alternatives) if applied else result.alternatives
        self._fill(headline, summary, "", warnings, offers, result.places, rejectable)
        self.where.setVisible(moved)

    def _fill(
        self,
        headline: str,
        summary: str,
        tone: str,
        warnings: str = "",
        alternatives: Sequence[Alternative] = (),
        places: Sequence[Place] = (),
        rejectable: bool = False,
    ) -> None:
        for widget, text in ((self.headline, headline), (self.summary, summary), (self.warnings, warnings)):
            widget.setText(in_window_words(text))
            widget.setVisible(bool(text))
        set_tone(self.summary, tone)
        self.where.hide()
        self.places.show_places(places, rejectable)
        while (item := self._offers.takeAt(0)) and (offer := item.widget()):
            offer.hide()
            offer.deleteLater()
        short = sum(len(alternative.label) for alternative in alternatives) <= LETTERS_IN_A_ROW
        self._offers.setDirection(QBoxLayout.Direction.RightToLeft if short else QBoxLayout.Direction.TopToBottom)
        for alternative in alternatives:
            button = self._button(alternative.label)
            button.clicked.connect(partial(self._choose, alternative))
            self._offers.addWidget(button)

    def _choose(self, alternative: Alternative) -> None:
        self.alternative_chosen.emit(alternative.operation)

    @staticmethod
    def _button(text: str) -> QPushButton:
        button = QPushButton(plain_menu_text(text))
        button.setProperty("link", False)
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return button
