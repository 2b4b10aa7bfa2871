"""The few moments at which the user has to be stopped."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QProgressDialog, QWidget

from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.widgets.basic import label

Button = QMessageBox.StandardButton


def _box(window: QWidget, icon: QMessageBox.Icon, headline: str, text: str) -> QMessageBox:
    box = QMessageBox(icon, "Mocap Studio", f"{headline}\n\n{text}", parent=window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def alert(
    window: QWidget, headline: str, text: str, offers: Mapping[str, Callable[[], object]] = {}, details: str = ""
) -> None:
    """Stays in front until it is answered, but returns at once. Enter never picks an offer."""
    box = _box(window, QMessageBox.Icon.Warning, headline, text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setDetailedText(details)
    for caption, action in offers.items():
        button = box.addButton(caption, QMessageBox.ButtonRole.AcceptRole)
        button.clicked.connect(partial(QTimer.singleShot, 0, window, action))
    way_out = box.addButton(Button.Cancel if offers else Button.Ok)
    box.setDefaultButton(way_out)
    box.setEscapeButton(way_out)
    box.open()


def ask_to_save(window: QWidget, name: str) -> Button:
    box = _box(window, QMessageBox.Icon.Question, f"Save the changes to {name}?", "They are lost if you discard them.")
    box.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
    box.button(Button.Discard).setText("Discard")
    box.setDefaultButton(Button.Save)
    answer = Button(box.exec())
    box.deleteLater()
    return answer


def wait_for(window: QWidget, *queues: JobQueue) -> bool:
    """Until they are idle, with the window still drawn. False if the user would rather go on working."""
    if not any(queue.busy for queue in queues):
        return True
    dialog, caption = QProgressDialog("", "Keep working", 0, 100, window), label()
    dialog.setWindowTitle("Mocap Studio")
    dialog.setLabel(caption)

    def follow() -> None:
        job = next((queue.running for queue in queues if queue.running), None)
        if job is None:
            dialog.accept()
        else:
            caption.setText(f"{job.label or 'Finishing'}…")
            dialog.setValue(min(99, round(100 * job.share)))

    timer = QTimer(dialog, interval=20)
    timer.timeout.connect(follow)
    timer.start()
    dialog.exec()
    timer.stop()
    dialog.deleteLater()
    return not dialog.wasCanceled() and not any(queue.busy for queue in queues)
