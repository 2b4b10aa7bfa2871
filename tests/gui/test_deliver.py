import json
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

import mocap_studio
from mocap_studio.demo.faulty_walk import clean_walk, demo_take
from mocap_studio.model.media import Media
from mocap_studio.project.entry import Entry
from mocap_studio.review.spec import load_spec
from tests.clients import client_gltf


def open_folder(user, folder, take):
    folder.mkdir()
    for name in ("a", "b"):
        mocap_studio.save(take, folder / f"{name}.bvh")
    user.window.files.open_paths([folder])
    user.settle()


def activated(qtbot, window):
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    return window


def open_dialog(user, qtbot, folder):
    user.press("Ctrl+Shift+E")
    shown = activated(qtbot, QApplication.activeModalWidget())
    user.type(str(folder))
    return shown


@pytest.fixture
def dialog(user, qtbot, tmp_path):
    open_folder(user, tmp_path / "day", clean_walk(2, 60))
    yield open_dialog(user, qtbot, tmp_path / "out")
    user.press("Esc")


def test_from_spoilt_takes_to_a_passing_delivery_by_keys_alone(user, qtbot, tmp_path):
    def deliver():
        dialog = open_dialog(user, qtbot, tmp_path / "out")
        user.press("Return")
        told = dialog.headline.text()
        user.press("Esc")
        activated(qtbot, user.window)
        return told

    open_folder(user, tmp_path / "day", demo_take())
    assert deliver() == "0 of 2 takes pass."
    for _ in range(2):
        user.command("auto-clean")
        user.press("Return", "PgDown")
    assert deliver() == "2 of 2 takes pass."
    assert (tmp_path / "out" / "report.html").read_text("utf-8").count("Before and after") == 2


def test_the_spec_is_edited_and_the_report_opened_by_keys(user, dialog, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(Path(url.toLocalFile())))
    user.press("Alt+R")
    user.type("fast")
    user.press("Return")
    assert "must be a number" in dialog.message.text() and not (tmp_path / "out").exists()
    user.press("Ctrl+A")
    user.type("30")
    user.press("Tab", "Down", "Down", "Return")
    assert dialog.headline.text() == "2 of 2 takes pass." and dialog.verdicts.topLevelItemCount() == 2
    assert json.loads((tmp_path / "out" / "manifest.json").read_text())["passed"]
    delivered = mocap_studio.load(tmp_path / "out" / "b.fbx")
    assert (delivered.fps, delivered.space.unit_name) == (30, "cm")
    user.press("Return")
    assert opened == [tmp_path / "out" / "report.html"]


def test_a_spec_is_loaded_and_saved_whole(dialog, tmp_path, monkeypatch):
    text = "preset='Unreal'\nformat='BVH'\nfps=29.97\nhandles=0\nstages=['cleaned','markers']\nt_pose='add'\n"
    (tmp_path / "a.toml").write_text(text + "[rename]\nHips='pelvis'\n[limits]\npop='none'\nfloor=1.5")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "a.toml"), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "b.toml"), ""))
    dialog.load_button.click()
    dialog.save_button.click()
    assert load_spec(tmp_path / "b.toml") == load_spec(tmp_path / "a.toml")


def test_escape_cancels_the_delivery_and_keeps_the_dialog(user, dialog, tmp_path):
    gate = threading.Event()
    user.window.files.queue.submit("", lambda _: gate.wait(), lambda _: None, pytest.fail)
    QTest.keyClick(dialog.folder, Qt.Key.Key_Return)
    running = dialog.bar.isVisible()
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    gate.set()
    user.settle()
    assert running and dialog.isVisible() and "Cancelled" in dialog.message.text()
    assert not (tmp_path / "out").exists()


def test_the_first_delivery_is_offered_outside_the_folder_of_takes(user, qtbot, tmp_path):
    open_folder(user, tmp_path / "day", clean_walk(2, 60))
    assert open_dialog(user, qtbot, "").folder.text() == str(tmp_path / "day_delivery")
    user.press("Esc")


def test_the_format_follows_the_character_that_gets_the_motion(user, qtbot, tmp_path):
    hero = client_gltf(tmp_path / "hero.glb")
    user.session.document.add([Entry.holding(replace(mocap_studio.load(hero), media=Media(character=str(hero))))])
    user.settle()
    dialog = open_dialog(user, qtbot, tmp_path / "out")
    user.fill(dialog.form.lines["into"], "character")
    user.press("Return")
    assert all(verdict.files for verdict in dialog.delivery.verdicts) and list((tmp_path / "out").glob("*.glb"))
    user.press("Esc")


def test_the_approved_takes_can_be_delivered_alone_and_a_verdict_leads_to_its_take(user, qtbot, tmp_path):
    open_folder(user, tmp_path / "day", clean_walk(2, 60))
    user.press("Ctrl+4", "PgDown")
    dialog = open_dialog(user, qtbot, tmp_path / "out")
    dialog.scope.setCurrentText("The 1 approved take")
    user.press("Return")
    assert [verdict.name for verdict in dialog.delivery.verdicts] == ["a"]
    user.click_row(dialog.verdicts, 0)
    at = dialog.verdicts.visualRect(dialog.verdicts.model().index(0, 0)).center()
    QTest.mouseDClick(dialog.verdicts.viewport(), Qt.MouseButton.LeftButton, pos=at)
    assert user.session.entry.name == "a" and QApplication.activeModalWidget() is None


def test_the_next_delivery_is_of_the_same_takes_and_never_falls_back_to_all(user, qtbot, tmp_path):
    def offered():
        dialog = open_dialog(user, qtbot, tmp_path / "out")
        names = [entry.name for entry in dialog.scope.entries]
        user.press("Esc")
        activated(qtbot, user.window)
        return names

    open_folder(user, tmp_path / "day", clean_walk(2, 60))
    user.press("Ctrl+4")
    open_dialog(user, qtbot, tmp_path / "out").scope.show_scope("approved")
    user.press("Return", "Esc")
    activated(qtbot, user.window)
    user.press("PgDown")
    assert offered() == ["a"]
    user.press("PgUp", "Ctrl+2", "PgDown")
    assert offered() == [user.session.entry.name]


def test_a_file_of_an_earlier_delivery_is_named_in_the_dialog_and_the_report(user, dialog, tmp_path):
    user.press("Return")
    user.click(dialog.back_button)
    dialog.scope.show_scope("current")
    user.press("Return")
    for told in (dialog.message.text(), (tmp_path / "out" / "report.html").read_text("utf-8")):
        assert "earlier delivery: b.fbx" in told
