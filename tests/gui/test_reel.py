"""The review reel, and a whole shoot cleared with it."""

import threading
from dataclasses import replace
from shutil import copy

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks import clearing
from mocap_studio.demo.faulty_walk import JITTER, POP, demo_take
from mocap_studio.gui.shoot.lines import FAULTS, REMARK
from mocap_studio.gui.shoot.panel import Shoot
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from mocap_studio.project.entry import Entry
from mocap_studio.project.storage import write_project
from tests.builders import CORPUS, do, needs_corpus


def apart(take, other, place):
    frames = np.arange(place.start, place.end + 1)
    return np.abs(world_pose(take, frames).points - world_pose(other, frames).points).max()


def press(user, *keys):
    reel = user.window.findChild(Shoot).reel
    for key in keys:
        user.press(key)
        reel.queue.finish()
        user.settle()
    return reel


@pytest.fixture(scope="module")
def cleaned():
    return do(demo_take(), "auto-clean feet=false").take


@pytest.fixture
def entries(user, cleaned, tmp_path):
    """Reopened, so that there is no undo history to go by."""
    write_project(
        [replace(cleaned, name="a"), replace(do(cleaned, "trim start=100").take, name="b", id="b")],
        tmp_path / "day.mocap",
    )
    user.window.files.open_paths([tmp_path / "day.mocap"])
    user.settle()
    return user.session.document.entries


def test_it_plays_the_mended_stretches_in_turn_with_the_old_pose_as_a_ghost(user, entries):
    session, played = user.session, []
    session.select_range((5, 9))
    reel = press(user, "F9")
    assert apart(session.ghost, demo_take(), POP) < 1e-9 < 5 < apart(session.ghost, session.shown, POP)
    while reel.is_on:
        assert user.window.transport.playback.playing and session.span[1] - session.span[0] < 240
        played.append((session.entry.name, session.span))
        press(user, "Return")
    assert [name for name, _ in played] == [*"aabb"]  # the flip shows in no pose
    assert played[0][1][0] < POP.start < played[0][1][1] and played[2][1] == tuple(np.subtract(played[0][1], 100))
    assert session.ghost is None and not user.window.transport.playback.playing
    assert [entry.range for entry in entries] == [(5, 9), (None, None)] and not session.document.modified


def test_rejecting_never_waits_and_two_rejections_both_hold(user, entries, cleaned):
    reel, gate = press(user, "F9"), threading.Event()
    user.session.queue.submit("", lambda _: gate.wait(), lambda _: None, pytest.fail)
    try:
        for _ in range(2):
            QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Backspace)
        assert user.session.entry is entries[1] and reel.stretch and user.session.ghost is not None
    finally:
        gate.set()
    press(user, "Del", "Return")
    assert all(apart(entries[0].take, demo_take(), place) < 0.3 for place in (POP, replace(JITTER, start=500, end=560)))
    capture, moved = do(demo_take(), "trim start=100").take, replace(POP, start=50, end=52)
    assert apart(entries[1].take, capture, moved) < 1e-6 and not reel.is_on
    assert apart(entries[1].take, capture, replace(JITTER, start=400, end=460)) > 0.5
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert apart(entries[0].take, cleaned, POP) < 1e-9


def test_it_is_left_and_goes_on_from_there_and_takes_its_keys_from_any_view(user, entries):
    reel = press(user, "F9", "Return", "Esc")
    assert not reel.is_on and user.session.ghost is None
    press(user, "F9")
    assert reel.stretch.place.start > POP.end
    user.panel("Takes").list.setFocus()
    press(user, "Backspace")
    assert len(user.session.document.entries) == 2 and user.session.entry is entries[1]
    press(user, "Shift+Return")
    assert not reel.is_on and (reel.kept, reel.rejected) == (2, 1)


def test_a_step_with_one_stretch_is_switched_off(user):
    user.session.document.add([entry := Entry.holding(demo_take())])
    for step in ("smooth joints=Head cutoff=1 start=20 end=80", "despike joints=RightArm,RightHand"):
        user.session.document.commit(entry, do(entry.take, step))
    user.settle()
    reel = press(user, "F9")
    while reel.stretch.step.operation != "despike":
        press(user, "Return")
    press(user, "Backspace")
    assert [step.on for step in entry.take.history] == [True, False] and apart(entry.take, demo_take(), POP) < 1e-9


def test_the_repairs_of_one_stretch_can_be_judged_one_by_one(user):
    take, channel = demo_take(), Channel("LeftLeg", "rx")
    spiked = replace(take, curves={**take.curves, channel: take.curves[channel] + 30 * (np.arange(take.frames) == 200)})
    user.session.document.add([entry := Entry.holding(spiked)])
    user.session.document.commit(entry, do(entry.take, "auto-clean feet=false"))
    press(user, "F9", "Down", "Return", "Backspace", "Esc")
    assert [name.split(":")[0] for name in entry.take.history[0].parameters["reject"]] == ["LeftLeg"]


def test_undoing_the_mending_ends_the_reel(user):
    user.session.document.add([Entry.holding(demo_take())])
    reel = press(user, "Ctrl+P", "F9")
    assert reel.stretch
    press(user, "Ctrl+Z")
    assert not reel.is_on and not user.session.entry.edited


def edited(user, *steps):
    user.session.document.add([entry := Entry.holding(demo_take())])
    for step in steps:
        user.session.document.commit(entry, do(entry.take, step))
    user.settle()
    return entry


def test_a_step_that_went_with_a_rejected_one_is_not_played(user):
    edited(user, "offset-limb joints=RightHand y=15 at=300", "move-offset-key joints=RightHand y=5 at=300")
    reel = press(user, "F9")
    assert reel.stretch.index == 0 and user.session.shown is not user.take
    press(user, "Backspace")
    assert not reel.is_on and (reel.kept, reel.rejected) == (0, 1)


def test_a_rejection_says_so_if_the_motion_stays(user):
    edited(user, *(f"paste curves=Head.rx values={n},{n},{n} at=50" for n in (30, 60)))
    said = []
    user.session.message.connect(lambda text, _: said.append(text))
    press(user, "F9", "Backspace")
    assert "stays" in said[-1] and "Took back" not in said[-1]
    press(user, "Backspace")
    assert "Took back" in said[-1]


@pytest.mark.parametrize("kept", range(4), ids=["first", "last of a take", "next take", "last of the reel"])
def test_undoing_a_rejection_returns_to_its_stretch(user, entries, kept):
    reel = press(user, "F9", *["Return"] * kept)
    entry, place = user.session.entry, reel.stretch.place
    press(user, "Backspace", "Ctrl+Z")
    assert (user.session.entry, reel.stretch.place, reel.kept, reel.rejected) == (entry, place, kept, 0)
    assert user.window.transport.playback.playing and user.session.ghost is not None
    press(user, *["Return"] * (4 - kept))
    assert not reel.is_on and (reel.kept, reel.rejected) == (4, 0)


def test_delete_is_left_to_a_view_that_has_something_to_delete(user):
    entry = edited(
        user, "offset joints=Head amount=20 start=20 end=80", "offset joints=Neck amount=20 start=200 end=280"
    )
    reel, steps = press(user, "F9"), user.panel("History").list
    user.window.docks["History"].raise_()
    user.click(steps.viewport(), steps.visualItemRect(steps.topLevelItem(2)).center())
    steps.setFocus()
    press(user, "Del")
    assert [(step.parameters["start"], step.on) for step in entry.take.history] == [(20, True)] and not reel.rejected


def test_an_operation_starts_on_the_stretch(user, entries):
    reel = press(user, "F9")
    stretch = reel.stretch
    press(user, "S", "Return")
    applied = user.window.editor.last.selection
    assert not reel.is_on and applied.joints == (POP.joint,)
    assert (applied.start, applied.end) == (stretch.place.start - 12, stretch.place.end + 12)
    assert user.session.span is None and not user.session.selection.joints


def test_the_viewport_says_what_plays_while_the_bar_is_hidden(user, entries):
    press(user, "F9")
    assert "Backspace" not in user.session.caption
    QCursor.setPos(user.window.viewport.mapToGlobal(user.window.viewport.rect().center()))
    press(user, "Ctrl+Space")
    assert "Auto clean, frames" in user.session.caption and "Backspace rejects" in user.session.caption


def test_a_rejection_leaves_the_mending_in_the_table(user):
    entry, view = edited(user), user.window.findChild(Shoot).view

    def cells():
        user.settle()
        view.results.queue.finish()
        view.listing.refresh()
        return view.listing.takes[entry].cells

    press(user, "Ctrl+P")
    mended = cells()
    press(user, "F9", "Backspace", "Esc")
    assert cells()[FAULTS].split("→")[0] == mended[FAULTS].split("→")[0] and cells()[FAULTS] != mended[FAULTS]
    assert cells()[REMARK] == f"{mended[REMARK]} 1 stretch rejected since."


@needs_corpus
def test_twelve_captures_pass_delivery_in_five_keys_a_take(user, tmp_path):
    (day := tmp_path / "day").mkdir()
    for name in clearing.CAPTURES:
        copy(next(CORPUS.rglob(name)), day)
    user.window.resize(1366, 768)
    user.window.files.open_paths([day])
    user.settle()
    editor = clearing.Editor(user.window, None)
    assert clearing.clear(editor, user.window.findChild(Shoot)) == "12 of 12 takes pass."
    assert len(editor.keys) <= 5 * 12
    QApplication.activeModalWidget().reject()
