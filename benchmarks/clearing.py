"""Clears twelve untouched captures to a passing delivery with real keys, and counts them.

`xvfb-run -s "-screen 0 1366x768x24" python -m benchmarks.clearing CORPUS [FOLDER FOR SCREENSHOTS]`

Every mended stretch is answered with a key of its own.
"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mocap_studio.gui.export.deliver_dialog import DeliverDialog
from mocap_studio.gui.shell.application import start_application
from mocap_studio.gui.shell.main_window import MainWindow
from mocap_studio.gui.shoot.panel import Shoot

CAPTURES = (
    *("bandai_namco_walk.bvh", "brekel_kinect.bvh", "cgspeed_12_01_walk.bvh", "cmu_02_03_run.bvh"),
    *("cmu_05_03_dance.bvh", "cmu_16_01_jump.bvh", "cmu_49_06_cartwheel.bvh", "fair_zombie.bvh"),
    *("mixamo_walk_binary.fbx", "mocapbank.bvh", "poser_pirouette.bvh", "sfu_hop.bvh"),
)
_PATIENCE_SECONDS = 300


class Editor:
    """A person at the keyboard."""

    def __init__(self, window: MainWindow, pictures: Path | None) -> None:
        self.window, self.pictures, self.keys = window, pictures, list[str]()

    def wait(self, done: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not done():
            assert time.monotonic() < deadline, f"Stuck after {self.keys}"
            QApplication.processEvents()
            time.sleep(0.005)

    def settle(self) -> None:
        window = self.window
        queues = window.session.queue, window.files.queue
        entries = window.session.document.entries
        self.wait(lambda: not any(queue.busy for queue in queues) and all(map(window.findings.is_fresh, entries)))

    def press(self, key: str) -> None:
        combination = QKeySequence(key)[0]
        self.keys.append(key)
        QTest.keyClick(QApplication.focusWidget() or self.window, combination.key(), combination.keyboardModifiers())

    def look(self, name: str) -> None:
        if self.pictures:
            then = time.monotonic() + 0.5
            self.wait(lambda: time.monotonic() > then)
            screen = self.window.screen()
            screen.grabWindow(0).save(str(self.pictures / f"{name}_{screen.size().height()}.png"))


def clear(editor: Editor, shoot: Shoot) -> str:
    """Returns the delivery's verdict."""
    editor.press("F5")
    editor.look("opened")
    for key in ("Ctrl+Shift+A", "Ctrl+P"):
        editor.press(key)
    editor.settle()
    editor.look("mended")
    editor.press("F9")
    while editor.wait(lambda: shoot.reel.stretch or not shoot.reel.is_on) or shoot.reel.is_on:
        if shoot.reel.kept == 6:
            editor.look("reel")
        editor.press("Return")
    for key in ("Ctrl+4", "Ctrl+Shift+E"):
        editor.press(key)
        editor.settle()
    dialog = editor.window.findChild(DeliverDialog)
    assert dialog is not None
    dialog.activateWindow()
    editor.wait(dialog.isActiveWindow)
    editor.press("Return")
    editor.wait(lambda: dialog.delivery)
    editor.look("delivered")
    assert dialog.delivery is not None
    return " ".join([dialog.delivery.summary(), *(one.remark for one in dialog.delivery.verdicts if not one.passed)])


def main(corpus: Path, pictures: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MOCAP_STUDIO_HOME"] = f"{folder}/home"
        (day := Path(folder, "day")).mkdir()
        for name in CAPTURES:
            shutil.copy(next(corpus.rglob(name)), day)
        start_application()
        window = MainWindow()
        window.setGeometry(window.screen().geometry())
        window.show()
        window.activateWindow()
        editor, shoot = Editor(window, pictures), window.findChild(Shoot)
        assert shoot is not None
        window.files.open_paths([day])
        editor.wait(lambda: window.session.take and window.isActiveWindow())
        editor.settle()
        began, verdict = time.monotonic(), clear(editor, shoot)
        keys, answered = len(editor.keys), shoot.reel.kept + shoot.reel.rejected
        print(f"{verdict} {keys} keys, {keys / len(CAPTURES):.1f} a take; {answered} of them answered the reel.")
        print(f"The program took {time.monotonic() - began:.0f} s.")
        window.files.may_close = lambda: True  # type: ignore[method-assign]
        window.close()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
