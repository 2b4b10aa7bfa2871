"""The shoot's table with 200 takes and 10,000 findings: `xvfb-run python -m benchmarks.shoot`.

The peer is Qt's own table widget, filled with the same cells and sorted, in the same run.
"""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QTableWidget, QTableWidgetItem

from benchmarks.clearing import Editor
from benchmarks.window import frame_rate, longest_block
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.gui.review import store
from mocap_studio.gui.shell.application import start_application, warm_up
from mocap_studio.gui.shell.main_window import MainWindow
from mocap_studio.gui.shoot import lines
from mocap_studio.model.take import Take
from mocap_studio.project.entry import Entry
from mocap_studio.project.slot import Slot
from mocap_studio.review.findings import Finding

TAKES, EACH = 200, 50


def many_findings(take: Take, progress: object) -> tuple[Finding, ...]:
    """In place of the search, which `benchmarks.checking` times."""
    names, sizes = take.skeleton.names, np.random.default_rng(int(take.name[-3:])).uniform(1, 30, EACH)
    return tuple(
        Finding(("pop", "jitter")[n % 2], names[n % len(names)], 4 * n, 4 * n + 2, size, "cm", "warning", f"Fault {n}.")
        for n, size in enumerate(sizes.tolist())
    )


def timed(action: Callable[[], object]) -> tuple[float, float]:
    """Milliseconds until it is drawn: on the clock, and of this thread's processor time."""
    began = time.perf_counter(), time.thread_time()
    action()
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - began[0]), 1000 * (time.thread_time() - began[1])


def stalls(window: MainWindow, start: Callable[[], object]) -> str:
    beats, pulse = [time.thread_time()], QTimer(interval=2)
    pulse.timeout.connect(lambda: beats.append(time.thread_time()))
    pulse.start()
    clock = longest_block(window, start)
    pulse.stop()
    return f"longest stall {clock:.0f} ms, {1000 * np.diff(beats).max():.0f} ms CPU"


def peer(cells: list[tuple[str, ...]]) -> None:
    table = QTableWidget(len(cells), len(lines.COLUMNS))
    for row, texts in enumerate(cells):
        for column, text in enumerate(texts):
            table.setItem(row, column, QTableWidgetItem(text))
    table.sortItems(lines.SIZE)


def main() -> None:
    start_application()
    store.findings_of = many_findings  # type: ignore[assignment]
    window, walk = MainWindow(), clean_walk(4, 60)
    window.show()
    warm_up().join()
    window.activateWindow()
    window.layouts.use("Review")
    names = [f"scene_12_take_{number:03}" for number in range(TAKES)]
    slots = [Slot(fetch=lambda _, name=name: replace(walk, name=name)) for name in names]
    entries = [Entry(name, slot, slot) for name, slot in zip(names, slots)]
    window.session.document.add(entries)
    editor, view = Editor(window, None), window.panels["Shoot"].widget
    editor.settle()
    view.refresh()
    print(f"{len(view.table.lines):,} lines; {sum(entry.take is not None for entry in entries)} takes in memory")
    reference = timed(partial(peer, [line.cells for line in view.table.lines]))[1]
    print(f"{'QTableWidget, filled and sorted':34}{reference:16.0f} ms CPU")
    header = view.table.horizontalHeader()
    actions: dict[str, Callable[[], object]] = {
        "sort by faults": partial(header.sectionClicked.emit, lines.FAULTS),
        "findings alone": partial(view.show_what.setCurrentIndex, 2),
        "sort by size": partial(header.sectionClicked.emit, lines.SIZE),
        "the other way": partial(header.sectionClicked.emit, lines.SIZE),
        "filter": partial(view.filter.setText, "pop left"),
        "clear the filter": view.filter.clear,
        "next finding": partial(editor.press, "F3"),
        "select all": view.table.selectAll,
        "sort, with all selected": partial(header.sectionClicked.emit, lines.JOINT),
    }
    for name, action in actions.items():
        clock, processor = timed(action)
        print(f"{name:34}{clock:6.0f} ms {processor:6.0f} ms CPU {processor / reference:6.2f} of the peer")
        editor.settle()
    print(f"scrolling: {frame_rate(lambda n: view.table.verticalScrollBar().setValue(70 * n)):.0f} frames a second")
    editor.press("Ctrl+Shift+P")
    began = time.perf_counter()
    stall = stalls(window, partial(editor.press, "Return"))
    view.refresh()
    print(f"accepting all: {time.perf_counter() - began:.1f} s, {stall}; {view.summary.text()}")
    print(f"undoing that: {stalls(window, window.editor.undo)}")
    window.files.may_close = lambda: True  # type: ignore[method-assign]
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["MOCAP_STUDIO_HOME"]:
        main()
