from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from mocap_studio.demo.faulty_walk import POP, clean_walk
from mocap_studio.model.selection import Selection
from mocap_studio.project.entry import Entry
from tests.builders import assert_same_motion, marker_take, swaying_take
from tests.gui.driver import pixels


@pytest.fixture
def panel(user):
    user.window.open_demo()
    user.settle()
    return user.panel("Compare")


def settle(user):
    user.settle()
    user.panel("Compare").queue.finish()
    user.settle()


def choose(user, title):
    choice = user.panel("Compare").choice
    user.press("Shift+H")
    user.qtbot.waitUntil(choice.view().isVisible)
    choice.view().setCurrentIndex(choice.model().index(choice.findText(title), 0))
    user.press("Return")
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    settle(user)
    assert choice.currentText() == title


def apply(user, key):
    user.press(key, "Return")
    settle(user)


def test_the_original_is_the_ghost_and_a_click_goes_to_the_difference(user, panel):
    original = user.take
    user.session.select(Selection((POP.joint,)))
    apply(user, "D")
    user.session.select(Selection())
    user.session.set_playhead(POP.start)
    user.settle()
    plain = pixels(user.window.viewport.view)
    choose(user, "Original")
    assert_same_motion(user.session.ghost, original)
    assert (pixels(user.window.viewport.view) != plain).any() and user.session.caption == "Ghost: Original"
    assert np.flatnonzero(panel.plot.comparison.distances > 0.01).tolist() == list(range(POP.start, POP.end + 1))
    user.click(panel.plot, QPoint(round(panel.plot.axis.x(400)), 40))
    assert abs(user.session.playhead - 400) <= 1
    for widget, point in ((panel.plot, QPoint(round(panel.plot.axis.x(POP.start)), 40)), (panel.furthest, None)):
        user.session.set_playhead(0)
        user.click(widget, point)
        assert POP.start <= user.session.playhead <= POP.end and user.session.selection.joints[0].startswith("Right")
    choose(user, "Nothing")
    assert user.session.ghost is None and panel.plot.comparison is None


def test_a_step_stays_the_other_side_through_edits_and_undo(user, panel):
    apply(user, "D")
    despiked = user.take
    choose(user, "Step 1: Despike")
    assert "same place" in panel.summary.text()
    apply(user, "Shift+A")
    cleaned = user.take
    assert_same_motion(user.session.ghost, despiked)
    assert "apart" in panel.summary.text()
    user.session.select_range((100, 299))
    apply(user, "C")
    assert user.session.ghost.frames == user.take.frames == 200
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    choose(user, "Step 2: Auto clean")
    user.qtbot.waitUntil(lambda: user.session.preview is None)
    assert_same_motion(user.session.ghost, cleaned)


@pytest.mark.parametrize(
    ("build", "words"), [(clean_walk, "apart"), (lambda: swaying_take(50, 30), "in common"), (marker_take, "in common")]
)
def test_another_take_of_any_kind(user, panel, build, words):
    demo, other = user.session.entry, Entry.holding(replace(build(), name="<b>Other</b>"))
    user.session.document.add([other])
    user.session.document.set_current(demo)
    choose(user, other.name)
    assert words in panel.summary.text() and user.session.ghost.frames == user.take.frames
    user.window.grab()
    user.session.document.set_current(other)
    settle(user)
    assert user.session.ghost is None and panel.choice.currentText() == "Nothing"
