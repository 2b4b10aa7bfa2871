"""The real window on ten minutes of 60 joints: `xvfb-run -s "-screen 0 1600x1000x24" python -m benchmarks.window`.

The peer is the screen's own limit: a bare widget of the same size that is filled with one colour, in the same run.
"""

from __future__ import annotations

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from benchmarks.takes import long_take
from mocap_studio.formats import registry
from mocap_studio.gui.shell.application import start_application, warm_up
from mocap_studio.gui.shell.main_window import MainWindow
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.registry import operation_named
from mocap_studio.operations.posing.offsets import OffsetLimb

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
FRAMES = 120


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def frame_rate(step: Callable[[int], object]) -> float:
    began = time.perf_counter()
    for frame in range(FRAMES):
        step(frame)
        QApplication.processEvents()
    return FRAMES / (time.perf_counter() - began)


def longest_block(window: MainWindow, start: Callable[[], object]) -> float:
    """Milliseconds: the longest that the event loop stood still, from `start` until all work is done."""
    loop, pulse, beats = QEventLoop(), QTimer(interval=2), [time.perf_counter()]
    queues = (window.session.queue, window.files.queue, window.files.autosave.queue, window.findings.queue)

    def beat() -> None:
        beats.append(time.perf_counter())
        if len(beats) > 20 and not any(queue.busy for queue in queues):
            loop.quit()

    pulse.timeout.connect(beat)
    pulse.start()
    start()
    loop.exec()
    pulse.stop()
    return 1000 * max(later - earlier for earlier, later in zip(beats, beats[1:]))  # noqa: RUF007


def on_curve(window: MainWindow, frame: int) -> QPoint:
    view = window.panels["Curves"].widget.plot.view
    trace, lane = next(iter(view.lanes().items()))
    return QPoint(round(view.x(frame)), round(lane.y(view.content.series[trace.key].at(frame))))


def rates(window: MainWindow) -> dict[str, float]:
    ruler, plot, playback = window.transport.ruler, window.panels["Curves"].widget.plot, window.transport.playback
    playback.toggle()
    playback.speed = 4  # every tick then lands on a new frame
    found = {"playback": frame_rate(lambda frame: playback.tick())}
    window.viewport.overlays["mannequin"].trigger()
    window.viewport.view.grab()
    window.viewport.view.queue.finish()
    found["playing the mannequin"] = frame_rate(lambda frame: playback.tick())
    window.viewport.overlays["mannequin"].trigger()
    playback.stop()
    for name, widget, grip, step in (
        ("scrubbing", ruler, lambda: QPoint(50, 8), QPoint(5, 0)),
        ("dragging a sample", plot, lambda: on_curve(window, 36_000), QPoint(0, 1)),
    ):
        start = grip()
        QTest.mousePress(widget, LEFT, NO_KEYS, start)
        found[name] = frame_rate(lambda n, w=widget, s=start, d=step: QTest.mouseMove(w, s + d * (n % 60 + 5)))
        assert widget is ruler or window.editor.dragging
        QTest.mouseRelease(widget, LEFT, NO_KEYS, start)
        window.session.queue.finish()
    return found


def posing_rates(window: MainWindow) -> dict[str, float]:
    session, view, found = window.session, window.viewport.view, {}
    session.select_range(None)
    for name, mode, kind, joint in (
        ("dragging a hand by IK", "move", "grip", "LeftHand"),
        ("dragging the hips by IK", "move", "grip", "Hips"),
        ("turning a ring", "rotate", "ring", "LeftArm"),
    ):
        session.select_joints([joint])
        view.posing.set_mode(mode)
        QApplication.processEvents()
        index = session.take.skeleton.index(joint)
        handle = [h for h in view.posing.handles() if (h.kind, h.joint) == (kind, index)][-1]
        start = QPoint(*handle.line[:, -1].astype(int).tolist())
        QTest.mousePress(view, LEFT, NO_KEYS, start)
        found[name] = frame_rate(lambda n, s=start: QTest.mouseMove(view, s + QPoint(1, 1) * (n % 20 + 5)))
        assert window.editor.dragging
        view.posing.cancel()
        QTest.mouseRelease(view, LEFT, NO_KEYS, start)
    view.posing.set_mode("select")
    return found


def offset_rates(window: MainWindow) -> dict[str, float]:
    """With all four limbs solved on every frame."""
    session, view, found = window.session, window.viewport.view, {}
    ends, middle = ("LeftFoot", "RightFoot", "RightHand", "LeftHand"), session.take.frames // 2
    window.editor.perform(OffsetLimb(y=4), Selection(ends, start=0, end=session.take.frames - 1))
    window.editor.perform(OffsetLimb(y=9, at=middle), Selection(ends[-1:]))
    session.queue.finish()
    session.select_joints(ends[-1:])
    session.set_playhead(middle)
    for name, keys in (("dragging an offset key", NO_KEYS), ("moving it in time", Qt.KeyboardModifier.ShiftModifier)):
        QApplication.processEvents()
        handle = next(handle for handle in view.offsets.handles() if handle.frame == middle)
        start = QPoint(*view.camera.project(handle.point)[:2].astype(int).tolist())
        QTest.mousePress(view, LEFT, keys, start)
        found[name] = frame_rate(lambda n, s=start: QTest.mouseMove(view, s + QPoint(1, 1) * (n % 20 + 5)))
        assert window.editor.dragging
        view.offsets.cancel()
        QTest.mouseRelease(view, LEFT, keys, start)
    playback = window.transport.playback
    playback.toggle()
    playback.speed = 4
    found["playback with offsets"] = frame_rate(lambda frame: playback.tick())
    playback.stop()
    window.editor.undo()
    window.editor.undo()
    session.queue.finish()
    return found


def megabytes_of_hand_edits(window: MainWindow, count: int) -> float:
    window.findings.queue.finish()
    before, steps, plot = resident_megabytes(), len(window.session.take.history), window.panels["Curves"].widget.plot
    for number in range(count):
        grip = on_curve(window, 1000 + 340 * number)
        QTest.mousePress(plot, LEFT, NO_KEYS, grip)
        QTest.mouseMove(plot, grip + QPoint(0, 6))
        QTest.mouseRelease(plot, LEFT, NO_KEYS, grip)
        window.session.queue.finish()
        QApplication.processEvents()
    assert len(window.session.take.history) == steps + count
    window.findings.queue.finish()
    return resident_megabytes() - before


def blocks(window: MainWindow, folder: Path) -> dict[str, float]:
    session, panel = window.session, window.operation
    tasks: dict[str, Callable[[], object]] = {
        "select all joints": lambda: session.select_joints(session.take.skeleton.names),
        "select none": lambda: (session.select_joints(()), session.select_range(None)),
    }
    for name in ("despike", "smooth", "euler-repair", "resample"):
        tasks[f"preview {name}"] = lambda name=name: panel.open(operation_named(name))
        tasks[f"apply {name}"] = panel.apply
    tasks["show the original"] = lambda: window.editor.compare(True)
    tasks["undo"] = lambda: (window.editor.compare(False), window.editor.undo())
    tasks["undo again"] = window.editor.undo
    tasks["write recovery"] = window.files.autosave.write
    tasks["save"] = lambda: window.files.saver.save_to(folder / "long.mocap")
    return {name: longest_block(window, task) for name, task in tasks.items()}


def main(folder: Path) -> int:
    os.environ["MOCAP_STUDIO_HOME"] = str(folder / "user")
    registry.write(long_take(), folder / "long.bvh")
    application = start_application()
    window, bare = MainWindow(), QWidget()
    bare.resize(window.size())
    bare.show()
    QTest.qWaitForWindowExposed(bare)
    limit = frame_rate(lambda frame: bare.update())
    bare.close()
    window.show()
    QTest.qWaitForWindowExposed(window)
    warm_up().join()
    application.processEvents()
    stalls = {"open": longest_block(window, lambda: window.files.open_paths([folder / "long.bvh"]))}
    speeds = posing_rates(window) | offset_rates(window)
    window.session.select_joints([window.session.take.skeleton.names[3]])
    speeds |= rates(window)
    for name, rate in speeds.items():
        print(f"{name:24}{rate:5.0f} frames a second; a frame costs {limit / rate:.0f} times a bare window's")
    added = megabytes_of_hand_edits(window, 200)
    print(f"{'200 hand edits':24}{added:5.0f} MB")
    stalls |= blocks(window, folder)
    for name, stall in stalls.items():
        print(f"{name:24}{stall:5.0f} ms blocked at most")
    window.files.close()
    return int(min(speeds.values()) < 30 or added > 200 or max(stalls.values()) > 100)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
