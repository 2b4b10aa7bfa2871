"""File › Read as corrects what was guessed, and a project remembers it."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMessageBox

from mocap_studio.gui.files.read_as import ReadAsDialog
from mocap_studio.project.document import Document
from mocap_studio.project.file.archive import ProjectFile
from tests.formats.generators.files import joints, mdm, npy
from tests.projects import save


def test_the_layout_and_rate_of_all_a_file_s_takes_are_corrected_and_stored(user, tmp_path):
    (path := tmp_path / "results.npy").write_bytes(npy(mdm()))
    user.session.set_document(Document())
    user.window.files.open_paths([path])
    user.settle()
    assert (user.take.markers[0], user.take.fps) == ("pelvis", 20)
    user.window.files.read_as_command.trigger()
    dialog = user.window.findChild(ReadAsDialog)
    QTest.keyClicks(dialog.points, "Numb")
    dialog.rate.setValue(30)
    dialog.accept()
    user.settle()
    assert (user.take.markers[0], user.take.fps) == ("Point1", 30)
    save(user.session.document, ProjectFile(project := tmp_path / "job.mocap"))
    reopened = ProjectFile(project).open().entries
    assert [entry.source.read().markers[0] for entry in reopened] == ["Point1", "Point1"]


def test_guesses_name_the_file_and_the_menu_once_and_stop_no_export(user, tmp_path):
    (path := tmp_path / "walk.npy").write_bytes(npy(joints()))
    user.window.files.open_paths([path])
    user.settle()
    told = user.window.notice.findChild(QLabel).text()
    assert told.count("walk.npy") == told.count("File › Read as") == 1 and "--in" not in told
    assert "SMPL 22. It states no frame rate" in told
    user.command("Solve skeleton")
    user.press("Return")
    user.export_to(tmp_path, lambda form: QTest.keyClicks(form.format, "smpl"))
    assert (tmp_path / "walk.npz").exists() and not user.window.findChildren(QMessageBox)
