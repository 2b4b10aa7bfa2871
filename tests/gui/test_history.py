"""Taking edits back in the window: the History panel, Restore, and a source that changes."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mocap_studio
from mocap_studio.demo.faulty_walk import clean_walk, demo_take
from mocap_studio.model.skeleton import Channel
from mocap_studio.operations.core.steps import parse
from mocap_studio.project.entry import Entry
from tests.builders import assert_same_motion, do, oracle_points

WALK = replace(clean_walk(3, 60), name="walk")
STEPS = "offset joints=Head amount=10 start=60 end=120", "scale joints=Head factor=2", "trim start=20"


def after(take, *steps):
    for step in steps:
        take = do(take, step).take
    return take


def same(a, b):
    return a.frames == b.frames and np.allclose(oracle_points(a), oracle_points(b), atol=1e-3)


@pytest.fixture
def history(user, tmp_path):
    """Of a project that was saved and opened again."""
    mocap_studio.save(WALK, tmp_path / "walk.bvh")
    mocap_studio.save(after(mocap_studio.load(tmp_path / "walk.bvh"), *STEPS), tmp_path / "p.mocap")
    user.window.files.open_paths([tmp_path / "p.mocap"])
    user.window.docks["History"].raise_()
    user.settle()
    return user.panel("History").list


def on_tick(view, item):
    row = view.visualItemRect(item)
    return QPoint(row.left() + 11, row.center().y())


def test_steps_are_switched_off_dragged_and_deleted_after_reopening(user, history):
    edited = user.take
    user.click(history.viewport(), on_tick(history, history.topLevelItem(1)))
    assert same(user.take, after(WALK, *STEPS[1:])) and history.topLevelItem(1).checkState(0) is Qt.CheckState.Unchecked
    user.press("Ctrl+Z")
    assert_same_motion(user.take, edited)
    rows = [history.visualItemRect(history.topLevelItem(row)).center() for row in range(4)]
    user.drag(history.viewport(), rows[1], rows[3])
    assert same(user.take, after(WALK, STEPS[1], STEPS[2], "offset joints=Head amount=10 start=40 end=100"))
    assert history.topLevelItem(3).text(0) == "3  Offset · Head · 40–100"
    user.click_row(history, 2)
    user.press("Delete")
    assert same(user.take, after(WALK, STEPS[1], STEPS[0]))


def test_undo_reaches_back_before_the_project_was_opened(user, history):
    edited = user.take
    for left in (2, 1, 0, 0):
        user.press("Ctrl+Z")
        assert same(user.take, after(WALK, *STEPS[:left]))
    assert not user.session.entry.edited and history.topLevelItemCount() == 4
    user.press("Ctrl+Y", "Ctrl+Y", "Ctrl+Y")
    assert_same_motion(user.take, edited)


def test_a_double_click_opens_a_steps_settings_with_a_live_preview(user, history):
    user.click_row(history, 1)
    assert (user.session.playhead, user.session.selection.joints) == (40, ("Head",))
    QTest.mouseDClick(
        history.viewport(), Qt.MouseButton.LeftButton, pos=history.visualItemRect(history.currentItem()).center()
    )
    user.settle()
    panel, wanted = user.window.operation, after(WALK, "offset joints=Head amount=25 start=60 end=90", *STEPS[1:])
    assert panel.title.text() == "Step 1: Offset"
    user.fill(panel.form.fields["amount"].spin, "25")
    user.fill(panel.step.fields["end"].spin, "90")
    assert same(user.session.shown, wanted) and not same(user.take, wanted)
    user.press("Return")
    assert same(user.take, wanted) and len(user.take.history) == 3


def test_a_step_that_lost_its_frames_says_so(user, history):
    user.drag(history.viewport(), *(history.visualItemRect(history.topLevelItem(row)).center() for row in (3, 1)))
    user.command("Change the step's settings")
    user.fill(user.window.operation.step.fields["start"].spin, "150")
    user.press("Return")
    assert "No longer applies. Its frames are no longer in the take" in history.topLevelItem(2).text(0)


def test_restore_by_its_key_and_from_a_step(user, history):
    user.select_joint("Head")
    user.press("Alt+R", "Return")
    assert same(user.take, after(WALK, STEPS[2]))
    user.click_row(history, 1)
    user.command("Restore from the step")
    user.press("Return")
    assert same(user.take, after(WALK, STEPS[0], STEPS[2]))


def test_a_repair_is_rejected_in_the_preview_in_the_report_and_in_the_history(user):
    def pops():
        return [found for found in mocap_studio.check(user.take) if found.kind == "pop"]

    user.session.document.add([Entry.holding(demo_take())])
    user.press("Shift+A")
    places = user.window.operation.report.places
    row = next(row for row, place in enumerate(places.places) if "pop" in place.text)
    user.press(*["N"] * (row + 1), "Shift+P", "Return")
    assert pops() and len(user.take.history) == 1
    places = user.window.start_page.report.places
    places.scrollToItem(places.item(row))
    user.click(places.viewport(), on_tick(places, places.item(row)))
    assert not pops()
    user.window.docks["History"].raise_()
    history = user.panel("History").list
    history.topLevelItem(1).setExpanded(True)
    user.settle()
    history.scrollToItem(history.topLevelItem(1).child(row))
    user.click(history.viewport(), on_tick(history, history.topLevelItem(1).child(row)))
    assert pops() and history.topLevelItem(1).child(row).text(0).endswith("rejected")
    user.press("Shift+A")
    assert not user.window.operation.form.operation().reject


def looked(user):
    watch = user.window.files.source_watch
    for _ in range(2):
        watch._queue.finish()
        watch.look()
        watch._queue.finish()
    user.settle()
    return watch.offer


def test_a_changed_capture_is_noticed_and_goes_under_the_edits(user, history, tmp_path):
    user.press("Ctrl+4")
    approved, corrected = user.take, after(WALK, "offset joints=LeftArm amount=8")
    assert not looked(user).isVisible()
    mocap_studio.save(corrected, tmp_path / "walk.bvh")
    offer = looked(user)
    assert offer.message.text() == "walk.bvh has changed on disk. The edits of walk can be carried over."
    user.click(offer.accept_button)
    assert same(user.take, after(corrected, *STEPS)) and user.take.status == "in work" and not looked(user).isVisible()
    user.press("Ctrl+S", "Ctrl+Z")
    assert_same_motion(user.take, approved)
    assert user.take.status == "approved" and same(user.session.entry.original.load(), WALK)
    user.press("Ctrl+Y", "Ctrl+S")
    assert same(mocap_studio.apply(mocap_studio.load(tmp_path / "p.mocap"), "restore").take, after(corrected, STEPS[2]))


def test_so_is_a_changed_rig(user, tmp_path):
    mocap_studio.save(WALK, tmp_path / "walk.bvh")
    mocap_studio.save(after(WALK, "transform scale=0.8"), tmp_path / "rig.bvh")
    user.window.files.open_paths([tmp_path / "walk.bvh", tmp_path / "rig.bvh"])
    user.settle()
    user.command("Retarget")
    user.press("Return")
    low = user.take.curves[Channel("Hips", "ty")].mean()
    mocap_studio.save(after(WALK, "transform scale=1.2"), tmp_path / "rig.bvh")
    user.click(looked(user).accept_button)
    assert user.take.curves[Channel("Hips", "ty")].mean() == pytest.approx(1.5 * low, rel=0.02)
    assert len(user.take.history) == 1 and not looked(user).isVisible()


def test_a_click_goes_to_a_gestures_curve_and_frames(user, history):
    user.window.editor.perform(*parse("brush channels=LeftArm.rx dabs=80,82,84"))
    user.settle()
    assert history.topLevelItem(4).text(0) == "4  Smoothing brush · LeftArm.rx · 80–84"
    user.click_row(history, 4)
    assert (user.session.playhead, user.session.selection.joints) == (80, ("LeftArm",))
    user.press("Alt+R")
    assert user.window.operation.form.fields["to"].combo.itemText(3) == "After 3, Trim"
