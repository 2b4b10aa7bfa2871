"""Which takes are chosen, when their data shows, and what is said of an edit to several."""

import threading
from dataclasses import replace

import pytest

from mocap_studio.workspace.demo import clean_walk
from mocap_studio.workspace.entry import Entry, Slot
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
    rows = user.window.browser.list.selectionModel()
    user.session.choose(entries)
    assert len(rows.selectedIndexes()) == 3 and "3 selected" in user.window.browser.count.text()
    user.session.go_to_take(entries[0])
    assert len(rows.selectedIndexes()) == 1 and user.session.chosen == entries[:1]


def test_a_warning_names_its_take(user, entries):
    user.press("Ctrl+Shift+A")
    user.command("mend-freezes")
    user.press("Return")
    assert "ran on 3 of 3 takes." in said(user) and " b: " in said(user) and " a: " not in said(user)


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
