"""The curve editor's drags and sliders on ten minutes of 60 joints.

`xvfb-run -s "-screen 0 1600x1000x24" python -m benchmarks.curve_tools`. The peer is the plain drag of a sample, in the
same run. A frame counts only if it shows a new result, so work in the background cannot flatter a rate.
"""

from __future__ import annotations

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from benchmarks.takes import long_take
from benchmarks.window import LEFT, NO_KEYS, longest_block, on_curve
from mocap_studio.gui.core.jobs import stop_all_queues
from mocap_studio.gui.curves.editing.transform_box import transform_box
from mocap_studio.gui.shell.application import start_application, warm_up
from mocap_studio.gui.shell.main_window import MainWindow
from mocap_studio.model.selection import Selection
from mocap_studio.operations.curves.values import Offset
from mocap_studio.project.entry import Entry

MOVES, SPAN, JOINT = 60, (35_880, 36_120), "LeftUpLeg"
Drag = tuple[str, QWidget, Callable[[], QPoint], QPoint]


def measured(window: MainWindow, widget: QWidget, start: QPoint, step: QPoint) -> tuple[float, float, float]:
    """Results a second by the clock and by processor time, and the longest stall in ms, the release included."""
    session, results, stall = window.session, [], 0.0
    QTest.mousePress(widget, LEFT, NO_KEYS, start)
    session.shown_changed.connect(count := lambda: results.append(None))
    began, worked = time.perf_counter(), time.process_time()
    for move in range(MOVES):
        moment = time.perf_counter()
        QTest.mouseMove(widget, start + step * (move + 5))
        QApplication.processEvents()
        stall = max(stall, time.perf_counter() - moment)
        while session.queue.busy:
            QTest.qWait(1)
    rates = len(results) / (time.perf_counter() - began), len(results) / (time.process_time() - worked)
    session.shown_changed.disconnect(count)
    assert window.editor.dragging
    return *rates, max(1000 * stall, longest_block(window, partial(QTest.mouseRelease, widget, LEFT, NO_KEYS, start)))


def drags(window: MainWindow) -> Iterator[Drag]:
    panel = window.panels["Curves"].widget
    plot, commands, up, right = panel.plot, panel.commands, QPoint(0, -1), QPoint(1, 0)

    def grip(name: str) -> QPoint:
        box = transform_box(plot.view, window.session.span)
        assert box is not None
        return box.grips[name].toPoint()

    sample = partial(on_curve, window, 36_000)
    yield "dragging a sample", plot, sample, up
    yield "box: scaling values", plot, partial(grip, "top"), up
    yield "box: scaling time", plot, partial(grip, "right"), right
    yield "box: tilting", plot, partial(grip, "top left"), up
    for choice in commands.slider.choices:
        choice.trigger()
        yield choice.text().lower(), commands.slider, commands.slider.rect().center, right
    for tool, step in (("pencil", QPoint(4, 1)), ("restore", QPoint(8, 0))):
        commands.tool_commands[tool].setChecked(True)
        yield commands.tool_commands[tool].text().lower(), plot, partial(on_curve, window, SPAN[0]), step
    commands.tool_commands["select"].setChecked(True)
    commands.hold.setChecked(True)
    yield "holding the foot", plot, sample, up


def main() -> int:
    start_application()
    warm_up().join()
    window, failed, peer = MainWindow(), False, 0.0
    session, panel = window.session, window.panels["Curves"].widget
    window.show()
    QTest.qWaitForWindowExposed(window)
    session.document.add([Entry.holding(long_take())])
    session.select_joints([JOINT])
    window.editor.perform(Offset(amount=5), Selection((JOINT,)))
    session.queue.finish()
    for name, widget, grip, step in drags(window):
        panel.content.pick(panel.content.traces, SPAN)
        panel.frame_selection()
        QApplication.processEvents()
        rate, unloaded, stall = measured(window, widget, grip(), step)
        peer, failed = peer or rate, failed or rate < 30 or stall > 100
        print(f"{name:22}{rate:4.0f} a second ({unloaded:.0f} by CPU), {rate / peer:.2f} of peer; stall {stall:.0f} ms")
        window.editor.undo()
        session.queue.finish()
    window.files.close()
    stop_all_queues()
    return int(failed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MOCAP_STUDIO_HOME"] = scratch
        sys.exit(main())
