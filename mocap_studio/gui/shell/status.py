"""Messages, the progress of long work, and the facts of the current take."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QStatusBar, QToolButton, QWidget

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.widgets.basic import box, label, plain_tip, set_tone
from mocap_studio.gui.widgets.elided_label import ElidedLabel
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import rate_text
from mocap_studio.wording import plural

POLL_MS = 150
MOST_CHARACTERS = 700


class StatusBar(QStatusBar):
    def __init__(self, session: Session, queues: Sequence[JobQueue], change_space: QAction) -> None:
        super().__init__()
        self.session, self.queues = session, queues
        self.setSizeGripEnabled(False)
        self.message, self.job, self.facts = ElidedLabel(), label(tone="muted"), label(tone="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(120)
        stop = QToolButton()
        stop.setDefaultAction(Command(self, "Stop", self._stop, icon="close-circle-outline"))
        self.work = QWidget()
        box(QHBoxLayout(self.work), self.job, self.bar, stop)
        self.space = QToolButton()
        self.space.setToolTip("The take's unit and up axis. Click to correct them.")
        self.space.clicked.connect(change_space.trigger)
        for widget, stretch in ((self.message, 1), (self.work, 0), (self.facts, 0), (self.space, 0)):
            self.addPermanentWidget(widget, stretch)
        self.work.hide()
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self._show_work)
        for queue in queues:
            queue.busy_changed.connect(self._watch)
        session.message.connect(self._say)
        session.current_changed.connect(self.message.clear)
        session.shown_changed.connect(self._show_facts)
        self._show_facts()

    def _say(self, text: str, level: str) -> None:
        self.message.setText(" ".join(text.split()))
        self.message.setToolTip(plain_tip(text))
        set_tone(self.message, level)

    def _watch(self) -> None:
        """Work that ends before the first poll never shows."""
        if not any(queue.busy for queue in self.queues):
            self._poll.stop()
            self.work.hide()
        elif not self._poll.isActive():
            self._poll.start()

    def _show_work(self) -> None:
        if job := next((queue.running for queue in self.queues if queue.running and queue.running.label), None):
            self.job.setText(job.label)
            self.bar.setValue(round(100 * job.share))
        self.work.setVisible(job is not None)

    def _stop(self) -> None:
        if queue := next((queue for queue in self.queues if queue.running and queue.running.label), None):
            queue.cancel_all()
            self.session.say("Stopped.")
            self.session.stopped.emit()

    def _show_facts(self) -> None:
        take = self.session.shown
        self.space.setVisible(take is not None)
        self.space.setText(str(take.space) if take else "")
        self.facts.setText(_facts(take) if take else "")


def _facts(take: Take) -> str:
    analog = len(take.analog.names) if take.analog else 0
    counts = {"joint": len(take.skeleton), "marker": len(take.markers), "channel": len(take.scalars)}
    counts |= {"analog channel": analog, "frame": take.frames}
    parts = [plural(count, noun) for noun, count in counts.items() if count]
    return " · ".join([*parts, f"{rate_text(take.timebase.rate)} fps"])


class Notice(QFrame):
    """Warnings and errors, in full, over the foot of a view until the next message."""

    def __init__(self, session: Session, over: QWidget) -> None:
        super().__init__(over)
        self.over = over
        self.setProperty("card", True)
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = QToolButton()
        close.setDefaultAction(Command(self, "Dismiss", self.hide, icon="close"))
        box(QHBoxLayout(self), self.text, close, margin=8)
        self.hide()
        over.installEventFilter(self)
        session.current_changed.connect(self._forget_warning)
        session.message.connect(self._say)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _say(self, text: str, level: str) -> None:
        self.text.setText(text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "…")
        set_tone(self.text, level)
        self._place()
        self.setVisible(level != "info")
        self.raise_()

    @property
    def is_warning(self) -> bool:
        return bool(self.text.property("tone") == "warning")

    def _forget_warning(self) -> None:
        """A warning was about the take that was open; an error stays until it has been seen."""
        if self.is_warning:
            self.hide()

    def _place(self) -> None:
        width = min(self.over.width() - 24, 640)
        height = max(self.heightForWidth(width), 40)
        self.setGeometry((self.over.width() - width) // 2, self.over.height() - height - 12, width, height)
