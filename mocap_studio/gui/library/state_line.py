"""Under the results: what they are, how far indexing has come, and what could not be read."""

from __future__ import annotations

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QWidget

from mocap_studio.gui.core.prompts import alert
from mocap_studio.gui.library.controller import LibraryController
from mocap_studio.gui.library.finder import Finder
from mocap_studio.gui.widgets.basic import box, label, plain_tip, set_tone
from mocap_studio.gui.widgets.elided_label import ElidedLabel
from mocap_studio.wording import plural

_POLL_MS, _PROBLEMS_SHOWN = 250, 5


class StateLine(QWidget):
    def __init__(self, controller: LibraryController, finder: Finder) -> None:
        super().__init__()
        self.controller, self.finder = controller, finder
        self.words, self.job, self.bar = ElidedLabel(), label(tone="muted"), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(80)
        self.all_takes, self.problems = QPushButton("Show all takes"), QPushButton()
        for link in (self.all_takes, self.problems):
            link.setProperty("link", True)
        row = box(QHBoxLayout(self), self.words, self.all_takes, self.problems, self.job, self.bar, spacing=10)
        row.setContentsMargins(0, 2, 6, 2)
        row.setStretch(0, 1)
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._show_work)
        self._queues = (controller.writing, finder.queue, controller.indexing)
        for queue in self._queues:
            queue.busy_changed.connect(self._follow_work)
        self.problems.clicked.connect(self._list_problems)
        finder.answered.connect(self._show_count)
        finder.refused.connect(lambda reason: self._say(reason, "warning"))
        controller.changed.connect(self._show_problems)
        self.all_takes.hide()
        self._show_problems()
        self._show_work()

    def _say(self, text: str, tone: str) -> None:
        self.words.setText(text)
        self.words.setToolTip(plain_tip(text))
        set_tone(self.words, tone)

    def _show_count(self) -> None:
        total, example = self.finder.total, self.finder.question.example
        like = f" by likeness to {example[0].name}, frames {example[1][0]}–{example[1][1]}" if example else ""
        self._say(f"{plural(total, 'take', commas=True)}{like}", "muted")
        self.all_takes.setVisible(example is not None)

    def _follow_work(self) -> None:
        """Work that is over in a moment is never shown."""
        if not self._poll.isActive():
            self._poll.start()

    def _show_work(self) -> None:
        running = [queue.running for queue in self._queues if queue.running]
        job = next((job for job in running if job.share > 0), None)
        for widget in (self.job, self.bar):
            widget.setVisible(job is not None)
        if job:
            self.job.setText(job.label)
            self.bar.setValue(round(100 * job.share))
        if not running:
            self._poll.stop()

    def _show_problems(self) -> None:
        count = len(self.controller.problems)
        self.problems.setText(plural(count, "problem", commas=True))
        self.problems.setVisible(count > 0)

    def _list_problems(self) -> None:
        problems = self.controller.problems
        whole = "\n".join(problems) if len(problems) > _PROBLEMS_SHOWN else ""
        alert(self, "Some of the library could not be read.", "\n\n".join(problems[:_PROBLEMS_SHOWN]), details=whole)
