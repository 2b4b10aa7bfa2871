"""Ten minutes of 60 keyed joints: `xvfb-run -s "-screen 0 1600x1000x24" python -m benchmarks.key_editing`.

The peer is the same take as samples, in the same run.
"""

from __future__ import annotations

import os
import sys
import tempfile

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from benchmarks.takes import long_take
from benchmarks.window import LEFT, NO_KEYS, frame_rate, on_curve
from mocap_studio.gui.shell.application import start_application
from mocap_studio.gui.shell.main_window import MainWindow
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.take import Take
from mocap_studio.project.entry import Entry


def rates(window: MainWindow, take: Take) -> dict[str, float]:
    session, plot = window.session, window.panels["Curves"].widget.plot
    session.document.add([entry := Entry.holding(take)])
    session.document.set_current(entry)
    session.select_joints([take.skeleton.names[3]])
    found = {"scrubbing": frame_rate(lambda n: session.set_playhead(500 * n))}
    session.select_range((35_800, 36_200))
    window.panels["Curves"].widget.frame_selection()
    session.select_range(None)
    start = on_curve(window, 36_000)
    QTest.mousePress(plot, LEFT, NO_KEYS, start)
    found["dragging"] = frame_rate(lambda n: QTest.mouseMove(plot, start + QPoint(0, n % 60 + 5)))
    assert window.editor.dragging
    QTest.mouseRelease(plot, LEFT, NO_KEYS, start)
    session.queue.finish()
    return found


def main() -> int:
    start_application()
    window, take = MainWindow(), long_take()
    window.show()
    QTest.qWaitForWindowExposed(window)
    times = np.arange(0, take.frames, 10)
    keyed = take.with_keys({channel: Keys.of(times, samples[times]) for channel, samples in take.curves.items()})
    peer, ours = rates(window, take), rates(window, keyed)
    for name, rate in ours.items():
        print(f"{name:12}{rate:5.0f} frames a second on keys; {rate / peer[name]:.2f} times the rate on samples")
    window.files.close()
    return int(min(ours.values()) < 30)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MOCAP_STUDIO_HOME"] = scratch
        sys.exit(main())
