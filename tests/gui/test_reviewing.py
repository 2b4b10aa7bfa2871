"""Findings, notes and status in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

import mocap_studio
from mocap_studio.demo.faulty_walk import FLIP, POP, clean_walk, demo_take
from mocap_studio.gui.review.rows import COLUMNS, Row
from mocap_studio.model.annotations import Note
from mocap_studio.operations.cleanup.despike import Despike
from tests.builders import do
from tests.gui.driver import pixels


@pytest.fixture
def panel(user):
    user.window.open_demo()
    user.settle()
    return user.window.reviewer.panel


def open_shoot(user, folder):
    mocap_studio.save(clean_walk(seconds=2), folder / "a_good.bvh")
    mocap_studio.save(do(demo_take(), "trim end=240").take, folder / "b_pop.bvh")
    mocap_studio.save(demo_take(), folder / "c_worst.bvh")
    user.window.files.open_paths([folder])
    user.settle()
    return all_checked(user)


def all_checked(user):
    entries = user.session.document.entries
    user.qtbot.waitUntil(lambda: all(map(user.window.findings.is_fresh, entries)), timeout=60_000)
    return entries


def go_to(user, kind):
    panel = user.window.reviewer.panel
    for _ in range(len(panel.rows) + 1):
        user.press("N")
        if panel.current and panel.current.cells[1] == kind:
            return panel.current.finding
    raise AssertionError(f"no {kind} is listed")


def test_a_folder_is_mended_accepted_and_approved_by_keys_alone(user, tmp_path):
    good, popped, worst = open_shoot(user, tmp_path)
    panel, store, said = user.window.reviewer.panel, user.window.findings, []
    user.session.message.connect(lambda text, level: said.append(text))
    assert worst.take is None and store.of(worst).open  # checked, but not kept in memory

    user.press("Ctrl+Shift+W")
    assert user.panel("Takes").takes.entries == [worst, popped, good] and user.session.entry is worst
    for kind in ("pop", "flip", "jitter"):
        finding = go_to(user, kind)
        assert (user.session.playhead, user.session.selection.joints) == (finding.start, (finding.target,))
        user.press("P", "Return")
        assert kind not in {row.cells[1] for row in panel.rows} and not user.session.selection.has_range
    assert user.take.status == "in work" and len(user.take.history) == 3

    user.press("Ctrl+4", "PgDown")
    assert user.session.entry is popped
    go_to(user, "pop")
    user.press("Shift+P")
    user.type("a punch, says the controller")
    user.press("Return", "N")
    assert [(a.kind, a.target, a.note) for a in user.take.accepted] == [
        ("pop", POP.joint, "a punch, says the controller")
    ]
    assert not panel.rows and not user.session.marks and "Page Down" in said[-1]
    user.press("Ctrl+4")
    assert [entry.summary.status for entry in (good, popped, worst)] == ["raw", "approved", "approved"]


def test_a_repair_stays_in_its_take_and_gives_the_range_back(user, tmp_path):
    good, popped, worst = open_shoot(user, tmp_path)
    user.press("PgDown", "Ctrl+Shift+A")
    user.session.select_range((10, 20))
    user.press("P", "PgDown")
    assert not user.window.operation.is_open and popped.range == (10, 20)
    user.press("PgUp", "Ctrl+Shift+A", "P", "Return")
    assert [entry.edited for entry in (good, popped, worst)] == [False, True, False] and popped.range == (10, 20)


def test_a_file_that_is_broken_or_changed_does_not_stop_the_rest(user, tmp_path):
    (tmp_path / "ab_broken.bvh").write_text("HIERARCHY\nROOT")
    _, broken, popped, _ = open_shoot(user, tmp_path)
    assert user.window.findings.of(broken).problem and user.window.findings.of(popped).open
    mocap_studio.save(clean_walk(seconds=2), tmp_path / "new.bvh")
    (tmp_path / "new.bvh").replace(popped.source.path)
    user.press("PgDown", "PgDown")
    assert user.session.entry is popped and user.take and not user.window.reviewer.panel.rows


def test_stepping_follows_the_sorting_and_stops_once_at_the_end(user, panel):
    header = panel.list.header()
    heading = QPoint(header.sectionViewportPosition(COLUMNS.index("Frames")) + 15, 8)
    for _ in range(2):
        user.click(header.viewport(), heading)
    starts, visited = sorted((row.about.start for row in panel.rows), reverse=True), []
    for _ in range(len(starts) + 2):
        user.press("N")
        visited.append(user.session.playhead)
    assert len(starts) >= 3 and visited == [*starts, starts[-1], starts[0]]


def test_findings_are_marked_in_every_view_until_accepted_and_can_be_reopened(user, panel):
    go_to(user, "flip")
    assert user.session.selection.joints == (FLIP.joint,)
    views = (
        user.window.viewport.view,
        user.panel("Curves").plot,
        user.window.transport.ruler,
        user.panel("Takes").list,
    )
    marked = [pixels(view) for view in views]
    user.press("Shift+P", "Return")
    assert not any(np.array_equal(before, pixels(view)) for before, view in zip(marked, views))
    user.command("Show minor and accepted")
    assert panel.current.accepted
    user.press("Shift+P")
    assert not user.take.accepted and not panel.current.accepted


def test_columns_widen_for_rows_far_down_a_long_list(user, panel):
    notes = [Note(start=0, end=0, text="early")] * 300 + [Note(start=100_000, end=200_000, text="late")] * 5
    panel.rows = [Row(note) for note in notes]
    panel._fill_list()
    panel.list.doItemsLayout()
    narrow = panel.list.columnWidth(COLUMNS.index("Frames"))
    panel.list.scrollToBottom()
    assert panel.list.columnWidth(COLUMNS.index("Frames")) > narrow


def test_a_note_is_written_dropped_changed_and_removed(user, panel):
    user.session.select_range((30, 60))
    user.press("Shift+M")
    user.type("never mind")
    user.press("Esc", "Shift+M")
    user.type("<b>late</b>")
    user.press("Return", "U")
    assert user.take.notes == (Note(30, 60, "<b>late</b>"),) and user.take.status == "raw"
    go_to(user, "note")
    user.press("Shift+M", "End")
    user.type("r")
    user.press("Return")
    assert user.take.notes == (Note(30, 60, "<b>late</b>r"),)
    user.session.set_playhead(30)
    user.session.select_range((30, 60))
    user.press("Shift+M", "Ctrl+A", "Backspace", "Return")
    assert not user.take.notes


def test_auto_clean_is_confined_by_a_chosen_joint_but_not_by_a_visited_one(user, panel):
    visited = go_to(user, "flip").target
    user.press("Shift+A", "Return")
    assert not {"pop", "flip"} & {finding.kind for finding in mocap_studio.check(user.take)}
    user.press("Ctrl+Z", "Alt+A")
    user.select_joint(visited)
    user.press("Shift+A")
    assert user.window.operation.scope.selection().joints == (visited,)


def test_typing_approve_finds_the_verdict_before_the_delivery(user):
    user.window.open_demo()
    user.settle()
    user.command("approve")
    assert user.take.status == "approved"


def test_the_settings_of_a_findings_repair_are_not_remembered(user, panel):
    go_to(user, "pop")
    user.press("P")
    assert user.window.operation.form.operation() != Despike()
    user.press("Return", "D")
    assert user.window.operation.form.operation() == Despike()


def test_auto_clean_shows_the_switches_that_suit_the_take(user, tmp_path):
    mocap_studio.save(clean_walk(seconds=2), tmp_path / "a_body.bvh")
    mocap_studio.save(clean_walk(seconds=2), tmp_path / "b_markers.trc")
    user.window.files.open_paths([tmp_path])
    user.settle()

    def shown():
        return {name for name, field in user.window.operation.form.fields.items() if field.isVisible()}

    user.press("Shift+A")
    assert {"feet", "floor", "ends"} < shown() and not {"gaps", "swaps"} & shown()
    user.press("PgDown")
    assert {"gaps", "swaps"} < shown() and not {"feet", "floor", "ends"} & shown()
