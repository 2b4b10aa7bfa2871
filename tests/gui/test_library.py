import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QFileSystemWatcher, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.formats import registry
from mocap_studio.gui.library import controller, watching
from mocap_studio.gui.library.description_form import DescriptionForm
from mocap_studio.gui.library.preview import Film
from mocap_studio.gui.library.results import LENGTH, Found
from mocap_studio.library import Library, Record, refreshing, sketch
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import ProjectFile
from mocap_studio.project.file.manifest import Snapshot
from tests.builders import do, marker_take, swaying_take
from tests.gui.driver import LEFT, NO_KEYS, pixels

PATIENCE = 60_000


@pytest.fixture
def folder(tmp_path):
    for name, frames in (("sway_2", 60), ("sway_10", 30)):
        registry.write(swaying_take(frames), tmp_path / f"{name}.bvh")
    return tmp_path


@pytest.fixture
def shelf(user, folder, monkeypatch):
    """The panel in front, on a library that is indexed in this process."""
    monkeypatch.setattr(
        controller, "index_apart", lambda library, _, progress: controller.Indexed(library.refresh(progress), [])
    )
    monkeypatch.setattr(refreshing, "check_files", lambda *_: None)
    Library().add(folder)
    user.press("Ctrl+Shift+F")
    return settled(user)


def settled(user):
    panel = user.panel("Library")
    for _ in range(2):
        for queue in (panel.controller.writing, panel.controller.indexing, panel.finder.queue):
            queue.finish()
        panel.finder.again()
        panel.finder.queue.finish()
        user.settle()
    return panel


def names(panel):
    return [found.record.name for found in panel.table.results.rows]


def rescan(user):
    user.panel("Library").controller.refresh()
    settled(user)


def test_nothing_runs_without_a_library(user, private_user_folder):
    user.press("Ctrl+Shift+F")
    panel = user.panel("Library")
    assert panel.first_folder.hasFocus() and "drop them here" in panel.invitation.text()
    assert not panel.controller.indexing.busy and not list(private_user_folder.glob("library*"))


@pytest.mark.parametrize("polls", [False, True])
def test_a_dropped_folder_is_indexed_watched_and_can_be_removed(user, folder, qtbot, monkeypatch, polls):
    monkeypatch.setattr(watching, "POLLS", polls)
    monkeypatch.setattr(controller, "QUIET_MS", 10)
    user.press("Ctrl+Shift+F")
    panel, data = user.panel("Library"), QMimeData()
    data.setUrls([QUrl.fromLocalFile(folder)])
    copy = Qt.DropAction.CopyAction
    QApplication.sendEvent(panel, QDragEnterEvent(QPointF(9, 9), copy, data, LEFT, NO_KEYS))
    QApplication.sendEvent(panel, QDropEvent(QPointF(9, 9), copy, data, LEFT, NO_KEYS))
    assert names(settled(user)) == ["sway_2", "sway_10"] and not user.session.document.entries
    (folder / "broken.bvh").write_text("HIERARCHY\n")
    qtbot.waitUntil(lambda: panel.state.problems.isVisible() and "broken" in names(panel), timeout=PATIENCE)
    assert bool(panel.controller.findChildren(QFileSystemWatcher)) != polls
    panel.folders.aboutToShow.emit()
    panel.folders.actions()[-1].trigger()
    assert settled(user).first_folder.isVisible() and Library().count() == 0 and (folder / "sway_2.bvh").exists()


def test_typing_finds_and_enter_opens_only_once(user, shelf):
    user.type("sway 10")
    user.press("Return")
    settled(user)
    assert names(shelf) == ["sway_10"] and user.take.frames == 30
    user.press("Esc")
    settled(user)
    user.press("Return", "Down", "Return")
    assert [entry.name for entry in user.session.document.entries] == ["sway_10", "sway_2"]
    assert user.session.entry.name == "sway_10"


def test_a_half_typed_field_keeps_the_rows_and_says_how_to_go_on(user, shelf):
    shelf.search.fields.aboutToShow.emit()
    next(action for action in shelf.search.fields.actions() if action.text().startswith("Frames")).trigger()
    settled(user)
    assert len(names(shelf)) == 2 and "frames:100..500" in shelf.state.words.text()
    user.type(">40")
    assert names(settled(user)) == ["sway_2"]


def test_the_preview_follows_the_mouse_moves_and_rests_when_hidden(user, shelf, qtbot):
    table, preview = shelf.table, shelf.preview
    QTest.mouseMove(table.viewport(), table.visualRect(table.results.index(1, 0)).center())
    qtbot.waitUntil(lambda: preview.film is not None and preview.found.record.name == "sway_10", timeout=PATIENCE)
    first = pixels(preview)[:-4]
    qtbot.waitUntil(lambda: (pixels(preview)[:-4] != first).any())
    user.window.docks["Curves"].raise_()
    qtbot.waitUntil(lambda: preview.found is None)


def test_describing_several_keeps_what_each_has_of_its_own(user, shelf, qtbot):
    library = Library()
    library.describe(library.search()[0], tags="hero, old", description="Slow")
    library.describe(library.search()[1], tags="old")
    settled(user).table.setFocus()
    user.press("Ctrl+A", "F2")
    form = shelf.findChild(DescriptionForm)
    assert form.lines["tags"].text() == "old"
    for name, text in {"tags": "new", "performer": "Anna <b>", "date": "someday"}.items():
        user.fill(form.lines[name], text)
    user.press("Return")
    assert form.isVisible() and "no date" in form.note.text()
    user.fill(form.lines["date"], "2026-03")
    user.press("Return")
    described = [(found.record.tags, found.record.description) for found in settled(user).table.chosen]
    assert described == [(("new", "hero"), "Slow"), (("new",), "")]
    assert library.count("performer:anna date:2026-03") == 2


def test_a_match_opens_with_its_range_selected(user, shelf, folder):
    registry.write(do(demo_take(), "trim start=0 end=239").take, folder / "walk.bvh")
    rescan(user)
    user.window.open_demo()
    user.session.select_range((60, 140))
    user.press("Ctrl+Shift+M")
    best = settled(user).table.results.rows[0]
    assert best.record.name == "walk" and best.span == pytest.approx((60, 140), abs=15)
    user.click_row(shelf.table, 0)
    point = shelf.table.visualRect(shelf.table.results.index(0, 0)).center()
    QTest.mouseDClick(shelf.table.viewport(), LEFT, NO_KEYS, point)
    user.settle()
    assert (user.take.name, user.session.span, user.session.playhead) == ("walk", best.span, best.span[0])
    user.click(shelf.state.all_takes)
    assert len(names(settled(user))) == 3


def test_a_take_of_another_project_joins_this_one_once(user, shelf, folder):
    ProjectFile(folder / "day.mocap").save(Snapshot.of(Document([Entry.holding(swaying_take(20))])))
    rescan(user)
    user.type("format:mocap")
    settled(user)
    user.press("Return", "Return")
    assert [entry.take.frames for entry in user.session.document.entries] == [20]
    assert user.session.document.path is None


def test_a_file_that_has_gone_is_named(user, shelf, folder):
    shutil.move(folder / "sway_2.bvh", folder / "elsewhere.txt")
    user.press("Return")
    assert "sway_2.bvh" in user.window.notice.text.text() and not user.session.document.entries


def test_a_click_on_a_heading_sorts(user, shelf):
    header = shelf.table.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(LENGTH) + 20, 8))
    assert names(settled(user)) == ["sway_10", "sway_2"]


def test_the_place_in_a_long_list_outlasts_new_takes(user, shelf):
    rows = [Found(Record(str(number), Path(f"{number}.bvh"), str(number))) for number in range(10_000)]
    shelf.table.show_rows(rows[1:], keep_place=False)
    shelf.table.setFocus()
    user.press("End", "Up")
    scroll = shelf.table.verticalScrollBar().value()
    shelf.table.show_rows(rows, keep_place=True)
    assert shelf.table.chosen == [rows[-2]] and shelf.table.verticalScrollBar().value() == scroll > 6000


def test_escape_ends_a_search_by_example_and_typing_goes_on(user, shelf, folder):
    registry.write(demo_take(), folder / "walk.bvh")
    rescan(user)
    user.session.document.add([entry := Entry.holding(demo_take())])
    user.session.document.set_current(entry)
    user.press("Ctrl+Shift+M")
    assert names(settled(user)) == ["walk"]
    user.press("Esc", "S")
    user.type("way")
    assert names(settled(user)) == ["sway_2", "sway_10"] and not user.window.operation.is_open


def test_a_preview_leaves_out_the_empty_stage_before_and_after():
    drawn = sketch(marker_take(), 30)
    points = drawn.points.copy()
    points[..., :5] = points[..., -3:] = np.nan
    film = Film.of(replace(drawn, points=points))
    assert len(film.flat) == points.shape[-1] - 8 and np.isfinite(film.flat[[0, -1]]).any(axis=(1, 2)).all()
