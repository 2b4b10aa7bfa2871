"""Which takes are chosen, when their data shows, and what is said of an edit to several."""

import threading
import weakref
from dataclasses import replace

import pytest

import mocap_studio
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.registry import operation_named
from mocap_studio.project.entry import Entry
from mocap_studio.project.slot import Slot
from mocap_studio.project.source import Source
from tests.builders import frozen, marker_take


@pytest.fixture
def entries(user):
    walk = clean_walk(3, 60)
    takes = {"a": walk, "b": frozen(walk, (40, 100)), "c": walk}
    user.session.document.add(entries := [Entry.holding(replace(take, name=name)) for name, take in takes.items()])
    user.settle()
    return entries


def said(user):
    return user.window.statusBar().message.text()


def test_the_browser_shows_any_choice_of_takes(user, entries):
    rows = user.panel("Takes").list.selectionModel()
    user.session.choose(entries)
    assert len(rows.selectedIndexes()) == 3 and "3 selected" in user.panel("Takes").count.text()
    user.session.go_to_take(entries[0])
    assert len(rows.selectedIndexes()) == 1 and user.session.chosen == entries[:1]


def test_a_warning_names_its_take(user, entries):
    user.press("Ctrl+Shift+A")
    user.command("mend-freezes")
    user.press("Return")
    assert "ran on 3 of 3 takes. 1 take with warnings" in said(user) and not user.window.notice.isVisible()
    shoot = user.panel("Shoot")
    assert shoot.isVisible() and [line.level for line in shoot.table.lines] == ["info", "warning", "info"]


def test_an_edit_that_moves_nothing_says_what_it_did(user, entries):
    user.press("Ctrl+Shift+A", "Ctrl+3")
    assert "needs retake" in said(user) and "Most in" not in said(user)


def test_a_take_that_a_worker_has_read_shows_only_once_the_views_are_told(user, entries, qtbot):
    take, gate = marker_take(), threading.Event()
    slot = Slot(fetch=lambda _: gate.wait() and take)
    user.session.document.add([entry := Entry("late", slot, slot)])
    gate.set()
    entry.load()
    assert user.session.entry is entry and user.session.take is None
    user.settle()
    assert user.session.take.markers == take.markers


@pytest.fixture
def queue(user):
    """Holds up all work, so that keys come while earlier edits wait."""
    gate = threading.Event()

    def release():
        gate.set()
        user.settle()

    def hold():
        user.session.queue.submit("", lambda _: gate.wait(), lambda _: None, pytest.fail)
        return release

    yield hold
    gate.set()


def perform(user, name):
    user.window.editor.perform(operation_named(name)(), Selection(), user.session.chosen)


def steps(entries):
    return [[step.operation for step in entry.take.history] for entry in entries]


def test_an_undo_between_two_waiting_runs_takes_back_the_first_everywhere(user, entries, queue):
    user.session.choose(entries)
    release = queue()
    perform(user, "reverse")
    user.window.editor.undo()
    perform(user, "mirror")
    release()
    assert steps(entries) == [["mirror"]] * 3


def test_a_waiting_undo_is_of_the_takes_that_it_was_asked_for(user, entries, queue):
    perform(user, "mirror")
    user.settle()
    user.session.go_to_take(entries[1])
    user.session.choose(entries[1:])
    release = queue()
    perform(user, "reverse")
    user.window.editor.undo()
    user.session.go_to_take(entries[0])
    release()
    assert steps(entries) == [["mirror"], [], []] and said(user) == "Undid Reverse in 2 takes."


def test_escape_stops_a_run_and_undo_takes_back_what_was_done(user, entries):
    user.session.go_to_take(entries[2])
    user.session.choose(entries)
    user.window.editor.applied.connect(lambda _: user.window.escape())
    perform(user, "reverse")
    user.settle()
    assert steps(entries) == [[], [], ["reverse"]] and "stopped after 1 of 3 takes" in said(user)
    user.press("Ctrl+Z")
    assert steps(entries) == [[], [], []]


def test_select_all_in_the_list_selects_the_takes(user, entries):
    user.click_row(user.panel("Takes").list, 0)
    user.panel("Takes").list.setFocus()
    user.press("Ctrl+A")
    assert user.session.chosen == entries and not user.session.selection.joints


def test_an_export_warns_of_a_preview_that_is_not_applied(user, entries):
    user.command("reverse")
    user.press("Ctrl+E")
    dialog = user.window.files.exporter.dialog
    dialog.queue.finish()
    assert "not applied" in dialog.notes.text()
    dialog.reject()


def test_a_refused_operation_stays_open(user, entries):
    user.command("solve")
    user.press("Return")
    assert user.window.operation.is_open and "marker" in said(user)


def test_an_edited_take_that_is_not_in_memory_is_pictured_as_edited(user, entries, tmp_path):
    mocap_studio.save(clean_walk(2, 30), path := tmp_path / "capture.bvh")
    entry, walk = Entry.referring(Source(path)), clean_walk(1, 30)
    entry.present = Slot(fetch=lambda _: walk)
    user.session.document.add([entry], show=False)
    takes = user.panel("Takes").takes
    takes.thumbnail(entry)
    takes.queue.finish()
    assert entry.summary.frames == walk.frames == 30


def test_a_finished_run_keeps_none_of_its_results_in_memory(user, entries):
    results = []
    user.window.editor.applied.connect(lambda result: results.append(weakref.ref(result)))
    user.session.choose(entries)
    perform(user, "reverse")
    user.settle()
    assert [result() for result in results] == [None]
