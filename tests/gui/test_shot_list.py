from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QSizeF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from mocap_studio.gui.export.deliver_dialog import DeliverDialog
from mocap_studio.gui.shot_list import paper
from mocap_studio.gui.shot_list.settings import SettingsDialog
from mocap_studio.project.entry import Entry
from mocap_studio.project.shot_list.shots import Shot, ShotList
from mocap_studio.shots.board import Board
from mocap_studio.shots.printing import schedule_html
from mocap_studio.shots.reading import read_shots
from tests.builders import swaying_take


@pytest.fixture
def panel(user):
    statuses = {"rom": "raw", "sh1_01": "approved", "sh2_01": "raw"}
    takes = [replace(swaying_take(seed=n), name=name, status=statuses[name]) for n, name in enumerate(statuses)]
    user.session.document.add([Entry.holding(take) for take in takes])
    user.settle()
    return user.panel("Shots")


def cell(panel, row, key):
    return panel.model.index(row, [column.key for column in panel.model.columns].index(key))


def test_a_list_is_imported_checked_followed_printed_and_delivered(user, panel, tmp_path, monkeypatch):
    (path := tmp_path / "list.csv").write_text("Shot,Ref,Blend to\nsh1,NR_1,sh2\nsh2,NR_2,\nsh3,NR_3,\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    user.command("Import shot list")
    user.qtbot.waitUntil(lambda: panel.model.rowCount() == 4 and " cm to sh2" in cell(panel, 0, "checks").data())
    assert [cell(panel, row, "state").data() for row in range(3)] == ["approved", "in work", "missing"]
    assert user.window.isWindowModified() and panel.strays.text() == "1 unmatched"

    place = panel.table.visualRect(cell(panel, 1, "take")).center()
    user.click(panel.table.viewport(), place)
    QTest.mouseDClick(panel.table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert user.session.entry.name == "sh2_01" and not panel.table.hasFocus()

    panel.filter.setCurrentText("To capture")
    for command, name in (("Save capture", "s.pdf"), ("Save capture", "s.html"), ("Export shot list", "s.xlsx")):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, name=name: (str(tmp_path / name), ""))
        user.command(command)
    page = (tmp_path / "s.html").read_text("utf-8")
    assert "NR_3" in page and "NR_1" not in page and b"/Type /Page\n" in (tmp_path / "s.pdf").read_bytes()
    assert read_shots(tmp_path / "s.xlsx").shots == user.session.document.shots.shots

    panel.settings_command.trigger()
    settings = panel.findChild(SettingsDialog)
    settings.lines["naming"].setText("{nonsense}")
    settings.accept()
    assert settings.isVisible() and "not a field" in settings.message.text()
    settings.lines["naming"].setText("{reference}_v1")
    settings.accept()
    assert cell(panel, 0, "file").data() == "NR_3_v1"
    panel.deliver_command.trigger()
    dialog = user.window.findChild(DeliverDialog)
    dialog.folder.setText(str(tmp_path / "out"))
    dialog.accept()
    user.settle()
    dialog.reject()
    assert [file.name for file in (tmp_path / "out").glob("*.fbx")] == ["NR_1_v1.fbx"]


def test_a_list_is_typed_pasted_and_undone(user, panel):
    def listed():
        return [(shot.name, shot.description) for shot in user.session.document.shots.shots]

    assert panel.model.board is None  # out of sight
    user.window.docks.bring_up("Shots")
    user.settle()
    user.click_row(panel.table, 0)
    user.press("S")  # elsewhere, Smooth
    user.type("h2")
    user.press("Tab", "R")
    user.type("un")
    user.qtbot.wait(150)  # the take of sh2 is measured meanwhile
    user.type("s")
    user.press("Return")
    assert listed() == [("sh2", "runs")] and not user.window.operation.is_open
    assert cell(panel, 0, "take").data() == "sh2_01"

    QApplication.clipboard().setText("a\tWalks\nb\tJumps\n")
    user.click_row(panel.table, 1)
    user.press("Ctrl+V")
    assert listed()[1:] == [("a", "Walks"), ("b", "Jumps")]
    user.click_row(panel.table, 0)
    user.press("Delete")
    assert listed()[0] == ("", "runs") and len(user.session.document.entries) == 3
    panel.remove_command.trigger()
    assert len(listed()) == 2
    user.press(*["Ctrl+Z"] * 3)
    assert listed() == [("sh2", "runs")]
    user.press(*["Ctrl+Z"] * 2)
    assert not listed() and not user.window.isWindowModified()


def test_shot_after_shot_is_typed_with_the_cell_in_sight(user, panel):
    user.window.docks.bring_up("Shots")
    user.settle()
    user.click_row(panel.table, 0)
    for name in "AB":
        user.press(name, "Tab")
        assert panel.table.viewport().rect().contains(panel.table.visualRect(panel.table.currentIndex()))
        user.press("X", "Return")
    assert [(shot.name, shot.description) for shot in user.session.document.shots.shots] == [("a", "x"), ("b", "x")]


def test_delivering_names_the_flagged_shots(user, panel):
    user.session.document.set_shots(ShotList((Shot("sh1", length="1 min"), Shot("sh2", length="1 min"))), "Import")
    user.command("Deliver approved shots")
    user.window.findChild(DeliverDialog).reject()
    assert "flagged in the shot list: sh1." in user.window.statusBar().message.text()


@pytest.mark.parametrize("height", range(400, 480, 10))
def test_no_page_ends_on_a_heading_or_within_a_shot(qapp, height):
    shots = (Shot(f"s{n}", description="word " * 9 * (n % 4), performers=f"p{n // 2}", minutes="1") for n in range(20))
    board = Board.measured(ShotList(tuple(shots)), [])
    document = paper.laid_out(schedule_html(board, board.rows, ""), QSizeF(1000, height))
    (table,) = document.rootFrame().childFrames()
    assert 2 < document.pageCount() < 7
    for row in range(1, table.rows()):
        last = row + (table.cellAt(row, 0).columnSpan() > 1)
        assert paper.row_extent(table, row)[0] // height == paper.row_extent(table, last)[1] // height


def test_delivering_the_shots_leaves_the_selection_and_teaches_the_list_its_names(user, panel, tmp_path):
    document = user.session.document
    document.add([Entry.holding(replace(swaying_take(), name="sh2_02", status="approved"))], show=False)
    document.set_shots(ShotList((Shot("sh1"), Shot("sh2"))), "Import")
    user.command("Deliver approved shots")
    dialog = user.window.findChild(DeliverDialog)
    dialog.folder.setText(str(tmp_path))
    dialog.form.lines["naming"].setText("{shot}_final")
    dialog.accept()
    user.settle()
    dialog.reject()
    assert sorted(file.stem for file in tmp_path.glob("*.fbx")) == ["sh1_final", "sh2_final"]
    assert [entry.name for entry in user.session.chosen] == ["rom"] and document.shots.naming == "{shot}_final"


def test_a_pinned_name_leads_back_to_its_cell(user, panel):
    user.session.document.set_shots(ShotList((Shot("sh1"), Shot("sh2"))), "Import")
    user.window.docks.bring_up("Shots")
    user.settle()
    table, names = panel.table, panel.table.verticalHeader()
    table.horizontalScrollBar().setValue(400)
    assert names.isVisible() and "New shot" in panel.model.headerData(2, Qt.Orientation.Vertical)
    user.click(names.viewport(), QPoint(20, names.sectionViewportPosition(2) + 5))
    user.press("X", "Return")
    assert [shot.name for shot in user.session.document.shots.shots] == ["sh1", "sh2", "x"]
