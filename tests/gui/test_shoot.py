"""The shoot's table: bulk actions, results, the walk across takes, notes and verdicts."""

import csv
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

import mocap_studio
from mocap_studio.demo.faulty_walk import POP, clean_walk, demo_take
from mocap_studio.gui.shoot import lines
from mocap_studio.gui.shoot.lines import FindingLine, TakeLine
from mocap_studio.gui.shoot.panel import Shoot
from mocap_studio.model.annotations import Note
from mocap_studio.operations.skeleton.renaming import renamed
from mocap_studio.project.entry import Entry
from tests.builders import marker_take
from tests.gui.test_deliver import open_dialog

CTRL = Qt.KeyboardModifier.ControlModifier


def checked(user):
    store, shoot = user.window.findings, user.window.findChild(Shoot)
    user.settle()
    user.qtbot.waitUntil(lambda: all(map(store.is_fresh, user.session.document.entries)), timeout=60_000)
    shoot.view.results.queue.finish()
    user.settle()
    shoot.view.refresh()
    return shoot.view


@pytest.fixture
def entries(user, tmp_path):
    """a and c have a pop, a flip and jitter."""
    (day := tmp_path / "day").mkdir()
    for name, take in {"a": demo_take(), "b": clean_walk(2, 60), "c": demo_take()}.items():
        mocap_studio.save(take, day / f"{name}.bvh")
    user.window.files.open_paths([day])
    user.settle()
    user.press("F5")
    checked(user)
    return user.session.document.entries


def column(view, number, kind=TakeLine):
    return [line.cells[number] for line in view.table.lines if isinstance(line, kind)]


def click_line(user, row, keys=Qt.KeyboardModifier.NoModifier):
    table = user.panel("Shoot").table
    table.scrollTo(table.model().index(row, 0))
    user.click_row(table, row, keys)


def sort_by(user, number):
    header = user.panel("Shoot").table.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(number) + 12, 8))


def said(user):
    return user.window.statusBar().message.text()


def test_it_lists_every_take_and_finding_without_keeping_the_takes(user, entries):
    view = user.panel("Shoot")
    assert column(view, lines.FAULTS) == ["3", "0", "3"] and len(column(view, lines.KIND, FindingLine)) == 6
    assert [entry.take is None for entry in entries] == [False, True, True]
    sort_by(user, lines.FAULTS)
    assert column(view, lines.TAKE) == ["a", "c", "b"] and len(view.table.selected) == 1
    view.show_what.setCurrentText("Findings")
    sort_by(user, lines.KIND)
    assert column(view, lines.KIND, FindingLine) == ["flip", "flip", "jitter", "jitter", "pop", "pop"]
    user.fill(view.filter, "rightarm POP")
    assert [line.cells[lines.TAKE] for line in view.table.lines] == ["a", "c"]


def test_filtered_findings_are_mended_at_once_and_one_undo_from_any_take_takes_it_back(user, entries):
    view = user.panel("Shoot")
    user.fill(view.filter, "pop")
    user.press("Return", "Ctrl+A", "Ctrl+P")
    view.filter.clear()
    assert column(checked(user), lines.FAULTS) == ["3 → 2", "0", "3 → 2"]
    assert "pop" not in column(view, lines.KIND, FindingLine)
    assert all(float(text.split()[0]) > 5 for text in column(view, lines.MOVED)[::2])
    assert not user.window.notice.isVisible()
    user.session.go_to_take(entries[1])
    user.press("Ctrl+Z")
    assert not any(entry.edited for entry in entries) and column(checked(user), lines.FAULTS) == ["3", "0", "3"]
    user.press("Ctrl+Shift+Z")
    assert column(checked(user), lines.FAULTS) == ["3 → 2", "0", "3 → 2"]


def test_whole_takes_are_mended_and_approving_keeps_their_before_and_after(user, entries):
    user.press("Ctrl+Shift+A", "Ctrl+P", "Ctrl+4")
    view = checked(user)
    assert column(view, lines.FAULTS) == ["3 → 0", "0", "3 → 0"] and column(view, lines.STATUS) == ["Approved"] * 3
    assert [step.operation for step in entries[1].take.history] == ["set-status"]


def test_clicked_findings_are_accepted_with_one_reason_and_reopened(user, entries):
    view = user.panel("Shoot")
    for row in (1, 2, 6):
        click_line(user, row, CTRL if row > 1 else Qt.KeyboardModifier.NoModifier)
    user.press("Ctrl+Shift+P")
    user.type("off screen")
    user.press("Return")
    assert [[one.note for one in entries[n].take.accepted] for n in (0, 2)] == [["off screen"] * 2, ["off screen"]]
    assert column(checked(user), lines.FAULTS) == ["3 → 1", "0", "3 → 2"]
    view.show_all.setChecked(True)
    user.fill(view.filter, "accepted")
    user.press("Return", "Ctrl+A", "Ctrl+Shift+P")
    assert not any(entries[n].take.accepted for n in (0, 2))
    user.press("Ctrl+Z", "Ctrl+Z")
    assert not any(entry.edited for entry in entries)


def test_the_status_of_many_is_set_and_undone_as_one(user, entries):
    click_line(user, 4)
    click_line(user, 5, CTRL)
    user.window.findChild(Shoot).status.menu().actions()[2].trigger()
    assert column(checked(user), lines.STATUS) == ["Raw", "Needs retake", "Needs retake"]
    click_line(user, 0)
    user.press("Ctrl+Z")
    assert column(checked(user), lines.STATUS) == ["Raw"] * 3


def test_a_run_that_comes_before_the_check_still_has_its_before(user):
    user.window.findings.set_checking_all(False)
    user.session.document.add([Entry.holding(replace(demo_take(), name=name)) for name in "ab"])
    user.press("Ctrl+Shift+A", "Shift+A", "Return")
    user.window.findings.set_checking_all(True)
    assert column(checked(user), lines.FAULTS) == ["3 → 0"] * 2 and user.window.docks.in_front["Shoot"]


def test_one_key_walks_the_findings_across_takes_and_goes_on_after_a_repair(user, entries):
    def step(key="F3"):
        user.press(key)
        return user.session.entry.name, user.session.selection.joints, user.session.playhead

    walked = [step() for _ in range(6)]
    assert [name for name, *_ in walked] == [*"aaaccc"] and len(set(walked)) == 6
    assert step() == walked[5] and "last finding" in said(user)
    assert [step(), step(), step(), step()] == walked[:4]
    user.press("P", "Return")
    assert entries[2].edited and step() == walked[4] and step("Shift+F3") == walked[2]


def test_the_table_stays_in_front_as_it_leads_to_markers_and_back(user, entries):
    user.session.document.add([Entry.holding(marker_take())], show=False)
    for row in (len(checked(user).table.lines) - 1, 0):
        click_line(user, row)
        assert user.window.docks.in_front["Shoot"] and bool(user.take.markers) == bool(row)


def test_no_name_is_cut(user):
    name = "Performer_01:RightUpperArmTwistCorrective"
    user.session.document.add([Entry.holding(replace(renamed(demo_take(), {POP.joint: name}), name="long_" * 9))])
    user.press("F5")
    table, findings = checked(user).table, user.panel("Findings").list
    assert table.columnWidth(lines.JOINT) >= table.sizeHintForColumn(lines.JOINT) > 200
    assert table.columnWidth(lines.TAKE) >= table.sizeHintForColumn(lines.TAKE) > 200
    assert findings.columnWidth(2) >= findings.sizeHintForColumn(2) > 200


def test_notes_come_in_once_and_go_out_again(user, entries, tmp_path, monkeypatch):
    sheet, out = tmp_path / "supervisor.csv", tmp_path / "out.csv"
    sheet.write_text("Take;Frame;Note\nc;10-20;=late\nc;10-20;<b>soft</b>\nb;9999;far\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(sheet), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(out), ""))
    user.command("Import notes")
    user.command("Import notes")
    assert entries[2].take.notes == (Note(10, 20, "<b>soft</b>"), Note(10, 20, "=late")) and "2 already" in said(user)
    problems = user.window.findChild(Shoot).notes.problems
    assert problems.isVisible() and "row 4: frame 9999" in problems.toPlainText()
    user.command("Export notes")
    assert [row[-1] for row in csv.reader(out.open(encoding="utf-8-sig"))] == ["Note", "<b>soft</b>", "'=late"]

    user.fill(checked(user).filter, "=late")
    click_line(user, 1)
    user.press("Shift+M", "End")
    user.type(" step")
    user.press("Return")
    assert [note.text for note in entries[2].take.notes] == ["<b>soft</b>", "=late step"]
    user.press("Ctrl+Z", "Ctrl+Z")
    assert not entries[2].edited


def test_a_verdict_leads_to_its_frame_and_joint_and_stays_in_the_table(user, entries, qtbot, tmp_path):
    dialog = open_dialog(user, qtbot, tmp_path / "out")
    dialog.form.show_spec(replace(dialog.form.spec(), fps=24, t_pose="add", rename={POP.joint: "arm_r"}))
    user.press("Return")
    take = next(row for row in map(dialog.verdicts.topLevelItem, range(3)) if row.text(0) == "c")
    take.setExpanded(True)
    reason = next(row for row in map(take.child, range(take.childCount())) if "pop on arm_r" in row.text(2))
    at = dialog.verdicts.visualItemRect(reason).center()
    user.click(dialog.verdicts.viewport(), at)
    QTest.mouseDClick(dialog.verdicts.viewport(), Qt.MouseButton.LeftButton, pos=at)
    user.settle()
    session = user.session
    assert (session.entry.name, session.selection.joints, session.playhead) == ("c", (POP.joint,), POP.start)
    assert [text[:15] for text in column(checked(user), lines.REMARK)] == [
        "Delivery: Fails",
        "Delivery: Passe",
        "Delivery: Fails",
    ]
