"""Drives the real window with key and mouse events."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mocap_studio.gui.export.export_dialog import ExportDialog

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


class Driver:
    def __init__(self, window, qtbot):
        self.window, self.qtbot, self.session = window, qtbot, window.session

    @property
    def take(self):
        return self.session.take

    def panel(self, id):
        return self.window.panels[id].widget

    def settle(self):
        """Until no work is left."""
        queues = (self.session.queue, self.window.files.queue, self.panel("Takes").takes.queue)
        queues += (self.window.editor.contacts.queue, self.window.viewport.view.other_takes.queue)
        queues += (
            self.panel("Reference").feed.queue,
            self.panel("Reference").soundtrack.queue,
            self.window.rendering.queue,
        )
        queues += (self.window.viewport.view.queue, self.panel("Health").queue, self.panel("Sequence").tracks.queue)
        while True:
            for _ in range(3):
                QApplication.processEvents()
            if not (self.window.findings.searching or any(queue.busy for queue in queues)):
                return
            for queue in queues:
                queue.finish()
            if self.window.findings.searching:  # the other takes' searches wait for the user, so are not awaited
                self.window.findings.queue.finish()

    def _focused(self):
        popup = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        return (popup.focusWidget() or popup) if popup else QApplication.focusWidget() or self.window

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self._focused(), combination.key(), combination.keyboardModifiers())
            self.settle()

    def type(self, text):
        QTest.keyClicks(self._focused(), text)
        self.settle()

    def fill(self, widget, text):
        widget.setFocus()
        self.press("Ctrl+A")
        self.type(text)

    def command(self, name):
        """Through Ctrl+K."""
        self.press("Ctrl+K")
        self.type(name)
        self.press("Return")

    def click(self, widget, point=None, keys=NO_KEYS):
        QTest.mouseClick(widget, LEFT, keys, point or widget.rect().center())
        self.settle()

    def drag(self, widget, start, end, keys=NO_KEYS, release=True):
        QTest.mousePress(widget, LEFT, keys, start)
        for share in (0.3, 0.6, 1):
            QTest.mouseMove(widget, start + (end - start) * share)
        if release:
            QTest.mouseRelease(widget, LEFT, keys, end)
        self.settle()

    def click_row(self, view, row, keys=NO_KEYS):
        self.click(view.viewport(), view.visualRect(view.model().index(row, 0)).center(), keys)

    def on_ruler(self, frame, lane=False):
        ruler = self.window.transport.ruler
        return QPoint(round(ruler.x_of(frame)), ruler.height() - 8 if lane else 8)

    def go_to(self, frame):
        self.fill(self.window.transport.time, str(frame))
        self.press("Return")

    def select_joint(self, name):
        self.press("Ctrl+F")
        self.type(name)
        self.press("Return")

    def on_joint(self, name):
        view = self.window.viewport.view
        x, y, _ = view.camera.project(view.scene.figure.joints[:, self.session.shown.skeleton.index(name)])
        return QPoint(round(x), round(y))

    def on_curve(self, key, frame):
        view = self.panel("Curves").plot.view
        lane = next(lane for trace, lane in view.lanes().items() if trace.key == key)
        return QPoint(round(view.x(frame)), round(lane.y(view.content.series[key].at(frame))))

    def export_to(self, folder, choose=lambda form: None):
        self.press("Ctrl+E")
        dialog = next(dialog for dialog in self.window.findChildren(ExportDialog) if dialog.isVisible())
        dialog.activateWindow()
        self.qtbot.waitUntil(dialog.isActiveWindow)
        choose(dialog.form)
        self.fill(dialog.form.folder, str(folder))
        self.press("Return")
        self.qtbot.waitUntil(lambda: not self.window.findChildren(ExportDialog) or not dialog.isVisible())
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        self.settle()
