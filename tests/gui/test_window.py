from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

import mocap_studio
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.gui.core.commands import commands_in
from mocap_studio.gui.timeline.playback import Playback
from mocap_studio.model.skeleton import Channel
from mocap_studio.operations.core.registry import operations
from mocap_studio.project.entry import Entry
from tests.builders import assert_same_motion, do, swaying_take

HEIGHT = Channel("Joint0", "ty")


@pytest.fixture
def three(user):
    names = ("walk", "<b>run</b>", "walk back")
    user.session.document.add([Entry.holding(replace(swaying_take(seed=n), name=name)) for n, name in enumerate(names)])
    user.settle()
    return user.session.document.entries


def test_no_two_commands_share_a_key(user):
    keys = [key.toString() for _, action in commands_in(user.window.menuBar()) for key in action.shortcuts()
            if action.shortcutContext() == Qt.ShortcutContext.WindowShortcut]  # fmt: skip
    assert len(keys) > 40 and sorted(keys) == sorted(set(keys))


@pytest.mark.parametrize("ranged", [False, True])
def test_every_listed_operation_previews_and_cancels_without_a_trace(user, ranged):
    user.session.document.add([Entry.holding(do(clean_walk(seconds=1.5), "name-range start=3 end=40").take)])
    before, outcomes = user.take, []
    user.window.editor.previewed.connect(outcomes.append)
    listed = [name for name, declaration in operations().items() if not (declaration.by_hand or declaration.immediate)]
    for name in listed:
        user.session.set_playhead(60)
        user.session.select_joints(["LeftArm"] * ranged)
        user.session.select_range((40, 90) if ranged else None)
        outcomes.clear()
        user.window.menus.operations[name].trigger()
        user.settle()
        assert outcomes and "Something went wrong" not in str(outcomes), name
        user.press("Esc")
        assert user.session.shown is user.take is before, name


def test_a_typed_parameter_previews_at_once_and_enter_applies_what_is_shown(user, three):
    before = user.take
    user.press("G")
    user.fill(user.window.operation.form.fields["y"].spin, "12,5")
    np.testing.assert_allclose(user.session.shown.curves[HEIGHT], before.curves[HEIGHT] + 12.5)
    assert user.take is before is user.session.ghost and "12.5 cm" in user.window.operation.report.headline.text()
    user.press("Return", "R")
    np.testing.assert_allclose(user.take.curves[HEIGHT], before.curves[HEIGHT] + 25)
    user.window.docks["History"].raise_()
    user.click_row(user.panel("History").list, 0)
    user.command("Undo back to the step")
    assert_same_motion(user.take, before)


def test_a_held_key_shows_the_original_in_the_trimmed_takes_time(user, three):
    before = user.take
    user.session.document.commit(three[0], do(before, "trim start=50"))
    user.session.document.commit(three[0], do(user.take, "transform y=9"))
    QTest.keyPress(user.window, Qt.Key.Key_H)
    np.testing.assert_array_equal(user.session.shown.curves[HEIGHT], before.curves[HEIGHT][50:])
    QTest.keyRelease(user.window, Qt.Key.Key_H)
    assert user.session.shown is user.take


def test_an_operation_runs_on_all_selected_takes_and_each_keeps_its_own_history(user, three):
    takes = user.panel("Takes").list
    user.click_row(takes, 2, Qt.KeyboardModifier.ControlModifier)
    user.command("reverse")
    assert user.window.operation.apply_button.text() == "Apply to 2 takes"
    user.press("Return")
    assert [entry.edited for entry in three] == [True, False, True]
    user.press("Ctrl+Z")
    assert not any(entry.edited for entry in three)
    user.press("Ctrl+Shift+Z", "PgDown", "PgDown", "Ctrl+Z")
    assert [entry.edited for entry in three] == [True, False, False]


@pytest.mark.parametrize("delete", ["Delete", "Backspace"])
def test_takes_are_filtered_renamed_duplicated_and_removed(user, three, delete):
    browser = user.panel("Takes")
    user.fill(browser.filter, "BACK")
    user.click_row(browser.list, 0)
    assert browser.takes.entries == [three[2]] == [user.session.entry]
    user.press("F2")
    user.type("step backs")
    user.press("Backspace", "Return", "Ctrl+D")
    assert [entry.name for entry in browser.takes.entries] == ["step back", "step back copy"]
    browser.list.setFocus()
    user.press(delete)
    assert len(user.session.document.entries) == 3
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert [entry.name for entry in user.session.document.entries] == ["walk", "<b>run</b>", "walk back"]


def test_a_dropped_folder_lists_at_once_loads_on_demand_and_marks_a_bad_file(user, tmp_path):
    for number in range(5):
        mocap_studio.save(swaying_take(frames=30 + number), tmp_path / f"take{number}.bvh")
    (tmp_path / "take9.bvh").write_text("not a take")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(tmp_path))])
    buttons, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, buttons, keys))
    entries = lambda: user.session.document.entries  # noqa: E731
    user.qtbot.waitUntil(lambda: len(entries()) == 6 and bool(entries()[5].problem) and user.take is not None)
    assert [entry.summary.frames for entry in entries()[:5]] == [30, 31, 32, 33, 34]
    assert [entry.take is not None for entry in entries()] == [True] + [False] * 5


def test_the_timeline_scrubs_sets_the_range_and_recalls_a_named_one(user, three):
    ruler = user.window.transport.ruler
    user.drag(ruler, user.on_ruler(10), user.on_ruler(77))
    assert (user.session.playhead, user.session.span) == (77, None)
    user.drag(ruler, user.on_ruler(150, lane=True), user.on_ruler(100, lane=True))
    user.drag(ruler, user.on_ruler(150, lane=True), user.on_ruler(170, lane=True))
    user.press("M")
    user.type("swing")
    user.press("Return", "U")
    assert user.session.span is None and user.take.ranges[0].name == "swing"
    user.click(ruler, user.on_ruler(120, lane=True))
    assert user.session.span == (100, 170)


@pytest.mark.parametrize(("typed", "frame"), [("17", 17), ("1.5 s", 180), ("00:00:01:12.3", 171), ("1:02", 128)])
def test_time_can_be_typed_in_any_style(user, three, typed, frame):
    user.go_to(typed)
    assert user.session.playhead == frame


@pytest.mark.parametrize("fps", [24, 120, 1000])
def test_playback_keeps_the_clocks_time_however_seldom_it_is_drawn(session, fps):
    session.document.add([Entry.holding(swaying_take(frames=3 * fps, fps=fps))])
    now = [0.0]
    playback = Playback(session, lambda: now[0])
    playback.toggle()
    for now[0] in (0.001, 0.002, 0.4, 1.0001):
        playback.tick()
    assert session.playhead == fps
    session.select_range((fps, 2 * fps - 1))
    playback.speed, now[0] = 0.5, 4.0001
    playback.tick()
    assert session.playhead == 1.5 * fps
    playback.loop, now[0] = False, 9
    playback.tick()
    assert (session.playhead, playback.playing) == (2 * fps - 1, False)


def save_as(user, button, name):
    button.list.popup(button.mapToGlobal(button.rect().center()))
    user.type(name)
    user.press("Return")


def recall(user, button, name):
    button.list.popup(button.mapToGlobal(button.rect().center()))
    action = next(action for action in button.list.actions() if action.text() == name)
    user.click(button.list, button.list.actionGeometry(action).center())


def test_presets_and_joint_sets_are_saved_and_recalled(user, three):
    user.select_joint("joint3")
    save_as(user, user.panel("Joints").sets, "tip")
    user.press("Alt+A", "G")
    panel = user.window.operation
    user.fill(panel.form.fields["turn"].spin, "90")
    save_as(user, panel.presets, "quarter")
    user.press("Esc", "G")
    assert panel.form.operation().turn == 0
    recall(user, panel.presets, "quarter")
    recall(user, user.panel("Joints").sets, "tip")
    assert (panel.form.operation().turn, user.session.selection.joints) == (90, ("Joint3",))
