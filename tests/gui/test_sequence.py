"""The sequence editor, by real drags in the real window."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from mocap_studio.gui.sequence.layout import handle
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.steps import parse
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import ProjectFile
from mocap_studio.project.storage import read_takes
from tests.builders import oracle_points
from tests.gui.driver import LEFT, NO_KEYS
from tests.projects import assert_identical, save
from tests.sequences import assert_seamless, walks

CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def drag_in(user, row, point=None):
    """By default to the far end of track 1."""
    takes, tracks = user.panel("Takes").list, user.panel("Sequence").tracks
    start = takes.visualRect(takes.model().index(row, 0)).center()
    QTest.mousePress(takes.viewport(), LEFT, NO_KEYS, start)
    QTest.mouseMove(takes.viewport(), start + QPoint(300, 0))
    user.settle()
    end = takes.viewport().mapFromGlobal(tracks.mapToGlobal(point or tracks.rect().bottomRight() - QPoint(20, 20)))
    QTest.mouseMove(takes.viewport(), end)
    QTest.mouseRelease(takes.viewport(), LEFT, NO_KEYS, end)
    user.settle()


def clip(user, number):
    return user.take.sequence.clip(number)


def drag_clip(user, number, part, frames, keys=NO_KEYS, release=True):
    tracks = user.panel("Sequence").tracks
    box = tracks.view.box(clip(user, number))
    x = {"head": box.left() + 1, "body": box.center().x(), "tail": box.right() - 1}[part]
    start = QPoint(round(x), round(box.top() + 8))
    user.drag(tracks, start, start + QPoint(round(frames * tracks.view.scale), 0), keys, release)


def edit(user, entry, step):
    user.window.editor.perform(*parse(step), [entry])
    user.settle()


@pytest.fixture
def cut(user):
    """Three walks, dragged into a sequence."""
    user.session.document.add([Entry.holding(take) for take in walks().values()])
    user.settle()
    for row in range(3):
        drag_in(user, row)
    return user


def test_three_dragged_takes_export_as_one_shot_without_a_seam(cut, tmp_path):
    assert [c.take.name for c in cut.take.sequence.on_track(1)] == ["a", "b", "c"]
    assert cut.panel("Sequence").tracks.isVisible() and cut.session.entry.is_sequence
    cut.export_to(tmp_path / "out")
    (path,) = (tmp_path / "out").glob("Sequence*")
    (written,) = read_takes(path).takes
    assert written.frames == cut.take.sequence.frames > 2 * walks()["a"].frames
    assert_seamless(written)


def test_each_drag_is_one_step(cut):
    before, tracks = cut.take, cut.panel("Sequence").tracks
    last = clip(cut, 3)
    drag_clip(cut, 3, "tail", -60)
    assert clip(cut, 3).lap == pytest.approx(last.lap - 60, abs=2)
    drag_clip(cut, 3, "body", -20, CTRL)
    assert (clip(cut, 3).start, clip(cut, 3).offset) == (last.start, pytest.approx(last.offset + 20 / 60, abs=0.04))
    drag_clip(cut, 3, "head", 12)
    assert clip(cut, 3).start == pytest.approx(last.start + 12, abs=2)
    drag_clip(cut, 3, "tail", clip(cut, 3).lap, CTRL)
    assert clip(cut, 3).speed == pytest.approx(0.5, abs=0.02)
    drag_clip(cut, 3, "tail", clip(cut, 3).lap * 0.7, SHIFT)
    assert clip(cut, 3).repeats == 2
    grip = handle(*tracks.view.transitions(cut.take.sequence)[0]).toPoint()
    cut.drag(tracks, grip, grip + QPoint(8, 0))
    assert clip(cut, 2).middle > 0.6
    drag_clip(cut, 1, "body", clip(cut, 1).lap * 1.2)
    assert [c.number for c in cut.take.sequence.on_track(1)] == [2, 1, 3]
    cut.press(*["Ctrl+Z"] * 7)
    assert_identical(cut.take, before)


def test_escape_takes_a_drag_back(cut):
    before, tracks = cut.take, cut.panel("Sequence").tracks
    drag_clip(cut, 3, "body", 80, release=False)
    assert tracks.sequence.frames == cut.session.shown.frames > before.frames
    cut.press("Esc")
    QTest.mouseRelease(tracks, LEFT)
    cut.settle()
    assert cut.take is before and tracks.sequence is before.sequence


def test_split_delete_form_upper_track_and_bake(cut):
    tracks, sequence = cut.panel("Sequence").tracks, cut.session.entry
    cut.go_to(clip(cut, 3).start + 90)
    cut.press("Ctrl+T")
    cut.click(tracks, tracks.view.box(clip(cut, 4)).center().toPoint())
    cut.fill(cut.panel("Sequence").form.speed, "150")
    cut.press("Tab")
    assert clip(cut, 4).speed == 1.5
    cut.click(tracks, tracks.view.box(clip(cut, 4)).center().toPoint())
    cut.press("Backspace")
    assert len(cut.take.sequence.clips) == 3
    drag_in(cut, 1, QPoint(round(tracks.view.x(100)), round(tracks.view.row(2).center().y())))
    assert (clip(cut, 4).track, clip(cut, 4).start) == (2, pytest.approx(100, abs=2))
    cut.command("Bake to a take")
    assert (cut.take.name, cut.take.sequence) == ("Sequence baked", None)
    np.testing.assert_array_equal(oracle_points(cut.take), oracle_points(sequence.take))


def test_a_trim_of_a_take_keeps_its_message_and_its_undo_brings_the_keys_back(cut):
    document, entry, source = cut.session.document, cut.session.entry, cut.session.document.entries[1]
    edit(cut, entry, f"offset-limb joints=LeftHand y=14 at={clip(cut, 2).start + 120} falloff=0.3")
    layers, said = cut.take.layers, []
    cut.session.message.connect(lambda text, level: said.append(text))
    edit(cut, source, "trim end=60")
    assert len(said) == 2 and said[1].startswith(said[0]) and "Keys of LeftHand on IK" in said[1]
    assert "Keys of LeftHand on IK are away" in cut.panel("Sequence").absent.text()
    document.undo(source)
    cut.settle()
    assert_identical(cut.take.layers, layers)
    assert not cut.panel("Sequence").absent.text()


def test_it_follows_its_takes_undoes_and_is_editable_after_reopening(cut, tmp_path):
    document, entry, first = cut.session.document, cut.session.entry, cut.take
    source = document.entries[1]
    drag_clip(cut, 3, "tail", -30)
    edit(cut, source, "offset channels=Head.rx amount=30")
    assert np.abs(oracle_points(cut.take)[:500] - oracle_points(first)[:500]).max() > 5
    cut.press("Ctrl+Z")
    assert replace(clip(cut, 3), take=None) == replace(first.sequence.clip(3), take=None)
    assert np.abs(oracle_points(cut.take)[:500] - oracle_points(first)[:500]).max() > 5
    document.undo(source)
    cut.settle()
    np.testing.assert_allclose(oracle_points(cut.take), oracle_points(first), atol=1e-6)

    document.rename(source, "middle")
    cut.settle()
    assert clip(cut, 2).take.name == "middle"
    document.remove([document.entries[2]])
    assert "Not in the project: c." in cut.panel("Sequence").absent.text()
    save(document, ProjectFile(tmp_path / "shot.mocap"))
    saved = entry.take
    cut.window.files.open_paths([tmp_path / "shot.mocap"])
    cut.settle()
    assert cut.session.document is not document and not cut.session.document.modified
    assert_identical(cut.take, saved)
    drag_clip(cut, 3, "tail", -50)
    assert cut.take.frames == pytest.approx(saved.frames - 50, abs=2)
    shorter = cut.take
    edit(cut, cut.session.document.entries[1], "offset channels=Head.rx amount=30")
    assert np.abs(oracle_points(cut.take) - oracle_points(shorter)).max() > 5


def test_a_change_of_the_whole_goes_to_a_copy(cut):
    entry, before = cut.session.entry, cut.take
    cut.window.editor.perform(parse("mirror")[0], Selection())
    cut.settle()
    assert entry.take is before and (cut.take.name, cut.take.sequence) == ("Sequence baked", None)


def test_a_repair_stays_through_a_drag_and_a_change_of_the_source_and_says_when_it_is_gone(cut):
    entry, frame = cut.session.entry, clip(cut, 3).start + 100
    edit(cut, entry, f"offset channels=Head.rx amount=40 start={frame - 9} end={frame + 9} falloff=0")
    drag_clip(cut, 3, "body", 20)
    edit(cut, cut.session.document.entries[2], "smooth cutoff=8")
    turned = np.flatnonzero(cut.take.curves["Head", "rx"] > 25)
    assert cut.session.entry is entry and turned.mean() == pytest.approx(clip(cut, 3).start + 100, abs=3)
    cut.press("Del")
    assert "No longer applied: Offset (step 4)" in cut.panel("Sequence").absent.text()


def test_keys_and_fields_nudge_a_clip_at_its_seam_where_both_show_as_ghosts(cut):
    panel, view, before = cut.panel("Sequence"), cut.window.viewport.view, clip(cut, 2)
    assert view.scene.seam is None
    cut.click(panel.tracks, panel.tracks.view.box(before).center().toPoint())
    best = panel.tracks.seams[0].pose_cm
    cut.press("Alt+Shift+Right", "Alt+Shift+Right", "Alt+Left", "Alt+Up")
    cut.fill(panel.form.nudges["x"], "7")
    cut.press("Return")
    assert (clip(cut, 2).start - before.start, clip(cut, 2).turn, clip(cut, 2).x) == (9, 2, 7)
    assert view.scene.seam.clips == (1, 2) and view.scene.seam.pose_cm > best + 3


def test_new_sequence_is_empty_or_holds_the_selected_takes(user):
    user.session.document.add([Entry.holding(take) for take in walks().values()])
    user.press("Ctrl+Shift+N")
    assert user.take.sequence.clips == ()
    user.click_row(user.panel("Takes").list, 0)
    assert user.take.name == "a" and user.panel("Curves").visibleRegion().rectCount()
    user.click_row(user.panel("Takes").list, 1, CTRL)
    user.press("Ctrl+Shift+N")
    assert [c.take.name for c in user.take.sequence.clips] == ["a", "b"]
