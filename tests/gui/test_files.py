import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.files import autosave
from mocap_studio.gui.files.commands import FileCommands
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.recovery import leftovers, recovery_root
from mocap_studio.project.storage import read_takes, write_project
from tests.builders import assert_same_motion, swaying_take
from tests.projects import disk_full_after, nudge, nudged, write_captures

DOOMED = """
import sys
from PySide6.QtWidgets import QApplication, QWidget
from mocap_studio.gui.files.commands import FileCommands
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.session import Session
from tests.projects import nudge

application, window, session = QApplication([]), QWidget(), Session()
files = FileCommands(window, Editor(session))
files.open_paths(sys.argv[1:])
files.queue.finish()
for amount in (0.1, 1 / 3):
    nudge(session.document, session.entry, amount)
application.exec()
"""


@pytest.fixture
def start(qtbot, monkeypatch):
    monkeypatch.setattr(autosave, "DELAY_MS", 10)
    monkeypatch.setattr(autosave, "RETRY_MS", 10)
    started = []

    def started_window():
        window, session = QWidget(), Session()
        qtbot.addWidget(window)
        files = FileCommands(window, Editor(session))
        files.message = []
        session.message.connect(lambda text, level: files.message.append((level, text)))
        window.show()
        started.append(files)
        return settled(files)

    yield started_window
    for files in started:
        files.close()


@pytest.fixture
def files(start, tmp_path, monkeypatch):
    """Three takes are open, and the save dialog answers job.mocap."""
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "job.mocap"), ""))
    made = start()
    write_captures(tmp_path / "takes", "a", "b", "c")
    made.open_paths([tmp_path / "takes"])
    return settled(made)


def settled(files):
    queues = (files.queue, files.session.queue, files.autosave.queue)
    while any(queue.busy for queue in queues):
        for queue in queues:
            queue.finish()
    return files


def edit(files):
    return nudge(files.session.document, files.session.entry)


def press(caption):
    """A button of the message box in front. Gives the box's text."""
    box = QApplication.activeModalWidget()
    assert isinstance(box, QMessageBox)
    text = box.text()
    next(button for button in box.buttons() if button.text().replace("&", "") == caption).click()
    return text


def answered(caption, action):
    QTimer.singleShot(0, lambda: press(caption))
    return action()


def export_dialog(files):
    files.export_command.trigger()
    files.exporter.dialog.queue.finish()
    return files.exporter.dialog


def type_into(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)


def test_edits_survive_a_killed_process(qtbot, start, tmp_path):
    [path] = write_captures(tmp_path, "a")
    expected = nudged(nudged(read_takes(path).takes[0], 0.1), 1 / 3)
    with subprocess.Popen([sys.executable, "-c", DOOMED, path], cwd=Path(__file__).parents[2]) as process:
        try:
            qtbot.waitUntil(lambda: any(recovery_root().glob("*/recovery.json")), timeout=60_000)
            assert start().recovery_banner.isHidden()
        finally:
            process.kill()
    path.unlink()
    files = start()
    assert "work on a was kept" in files.recovery_banner.message.text()
    qtbot.mouseClick(files.recovery_banner.restore_button, Qt.MouseButton.LeftButton)
    assert_same_motion(settled(files).session.take, expected)
    assert files.session.take.history == expected.history
    assert files.recovery_banner.isHidden()
    assert answered("Discard", files.may_close)
    files.close()
    assert list(recovery_root().iterdir()) == []


def test_unsettled_work_is_kept_until_it_is_discarded(qtbot, start, files):
    edit(files)
    files.close()
    start().close()
    later = start()
    qtbot.mouseClick(later.recovery_banner.discard_button, Qt.MouseButton.LeftButton)
    press("Discard")
    qtbot.waitUntil(lambda: not any(recovery_root().iterdir()))
    assert later.recovery_banner.isHidden()


def test_a_failing_recovery_is_told_once_and_resumes(qtbot, files):
    with disk_full_after(0):
        for _ in range(3):
            edit(files)
            files.autosave.write()
            settled(files)
    assert sum("not protected" in text for _, text in files.message) == 1
    qtbot.waitUntil(files.autosave.recovery.listing.exists)


def test_idle_takes_leave_memory_by_themselves_and_come_back(qtbot, files):
    document, files.autosave.budget = files.session.document, 0
    take = edit(files)
    document.set_current(document.entries[1])
    qtbot.waitUntil(lambda: document.entries[0].take is None)
    document.set_current(document.entries[0])
    assert_same_motion(settled(files).session.take, take)


def test_the_demo_gives_way_unless_it_was_edited(start, tmp_path):
    paths = write_captures(tmp_path, "a")
    for edited, names in ((False, ["a"]), (True, ["sway", "a"])):
        files = start()
        files.session.document.add([Entry.holding(swaying_take())])
        if edited:
            edit(files)
        for _ in range(2):
            files.open_paths(paths)
        assert [entry.name for entry in settled(files).session.document.entries] == names
    assert files.recent == paths


def test_closing_asks_and_a_failed_save_keeps_the_window(files, start, tmp_path):
    assert files.may_close()
    take = edit(files)
    assert not answered("Cancel", files.may_close)
    with disk_full_after(3):
        assert not answered("Save", files.may_close)
    assert "disk is full" in press("Cancel")
    assert answered("Save", files.may_close)
    files.close()
    assert leftovers() == []
    later = start()
    later.open_paths(later.recent[:1])
    assert_same_motion(settled(later).session.take, take)
    assert later.session.document.path == tmp_path / "job.mocap"


def test_a_save_waits_for_a_running_edit_and_misses_no_later_one(files, tmp_path):
    files.session.queue.submit("Slow", lambda progress: None, lambda _: edit(files), files.session.complain)
    files.save_command.trigger()
    files.session.queue.finish()
    edit(files)
    assert settled(files).session.document.modified
    assert len(read_takes(tmp_path / "job.mocap").takes[0].history) == 1
    for _ in range(2):
        files.save_command.trigger()
    assert not settled(files).session.document.modified
    assert QApplication.activeModalWidget() is None


def test_a_cancelled_save_says_so(files):
    edit(files)
    files.save_command.trigger()
    files.queue.cancel_all()
    assert "not saved" in settled(files).message[-1][1]
    files.save_command.trigger()
    assert not settled(files).session.document.modified


def test_a_second_window_is_warned_and_must_confirm_its_save(qtbot, files, start, tmp_path):
    files.save_command.trigger()
    settled(files)
    second = start()
    second.open_paths([tmp_path / "job.mocap"])
    assert any("another window" in text for _, text in settled(second).message)
    take = edit(second)
    second.save_command.trigger()
    settled(second)
    assert "another window" in press("Overwrite")
    qtbot.waitUntil(lambda: not second.session.document.modified)
    assert_same_motion(read_takes(tmp_path / "job.mocap").takes[0], take)


def test_a_damaged_project_leaves_the_open_one(files, tmp_path):
    write_project([swaying_take()], path := tmp_path / "bad.mocap")
    path.write_bytes(path.read_bytes()[:500])
    files.open_paths([path])
    assert "bad.mocap: is damaged" in settled(files).message[-1][1]
    assert len(files.session.document.entries) == 3


def test_relinking_to_another_file_needs_consent(qtbot, files, tmp_path, monkeypatch):
    [other] = write_captures(tmp_path, "other", frames=7)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(other), ""))
    files.relink_command.trigger()
    assert settled(files).session.take.frames == 40
    press("Use this file")
    qtbot.waitUntil(lambda: files.session.take is not None and files.session.take.frames == 7)


def test_enter_exports_the_chosen_takes_and_the_settings_are_remembered(qtbot, files, tmp_path):
    files.session.choose(files.session.document.entries[:2])
    dialog = export_dialog(files)
    type_into(qtbot, dialog.form.folder, str(tmp_path / "out"))
    type_into(qtbot, dialog.form.pattern, "{index:02}_{take}")
    qtbot.keyClick(dialog.form.pattern, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: files.exporter.dialog is None)
    assert "Exported 2 files" in settled(files).message[-1][1]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["01_a.bvh", "02_b.bvh"]
    dialog = export_dialog(files)
    assert [dialog.files.topLevelItem(1).text(column) for column in (0, 2)] == ["02_b.bvh", "Replaces a file"]
    assert dialog.export_button.text() == "Export 2 files, replacing 2"


@pytest.mark.parametrize(("field", "words"), [("folder", "is the source"), ("rate", "must be a number")])
def test_the_dialog_refuses_with_a_reason(qtbot, files, tmp_path, field, words):
    dialog = export_dialog(files)
    line = dialog.form.folder if field == "folder" else dialog.form.rate.lineEdit()
    type_into(qtbot, line, str(tmp_path / "takes"))
    qtbot.keyClick(line, Qt.Key.Key_Return)
    dialog.queue.finish()
    assert words in dialog.notes.text()
    assert (dialog.isVisible(), dialog.export_button.isEnabled(), files.queue.busy) == (True, False, False)


def test_an_export_reports_its_failures_and_its_cancellation(files):
    files.session.choose(files.session.document.entries)
    dialog = export_dialog(files)
    plan = dialog.plan
    files.session.document.entries[1].source.path.unlink()
    dialog.export_button.click()
    settled(files)
    assert "Exported 2 of 3 files" in press("OK")
    files.exporter.export(plan)
    files.queue.cancel_all()
    assert settled(files).message[-1][1].startswith("Cancelled.")
