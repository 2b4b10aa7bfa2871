"""Making a locomotion set in the window, building it, and steering through it."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from mocap_studio.gui.locomotion.clip_table import COLUMNS
from mocap_studio.gui.locomotion.draft import Draft
from mocap_studio.pipeline.locomotion import running
from mocap_studio.pipeline.locomotion.set_file import SetClip, load_set
from mocap_studio.project.file.archive import ProjectFile
from tests.builders import do
from tests.locomotion_takes import write_shoot
from tests.projects import nudge, save


@pytest.fixture
def panel(user, tmp_path, monkeypatch):
    write_shoot(tmp_path)
    user.window.files.open_paths(sorted(tmp_path.glob("*.bvh")))
    user.settle()
    for asking in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, asking, lambda *_: (str(tmp_path / "hero.toml"), ""))
    return user.panel("Locomotion")


def add(user, name, span=None):
    user.session.go_to_take(next(entry for entry in user.session.document.entries if entry.name == name))
    user.settle()
    user.session.select_range(span)
    user.command("Add the take to the locomotion set")


def type_in(user, panel, row, title, text):
    index = panel.table.model().index(row, [column.title for column in COLUMNS].index(title))
    panel.table.scrollTo(index)
    panel.table.setFocus()
    panel.table.setCurrentIndex(index)
    user.press("F2")
    user.type(text)
    user.press("Return")


def test_a_set_is_made_from_open_takes_built_and_steered_with_the_arrow_keys(user, panel, tmp_path):
    for name in ("idle", "walk", "hurry", "stop", "turn"):
        add(user, name)
    add(user, "start", (6, 150))
    type_in(user, panel, 1, "cm/s", "125")
    type_in(user, panel, 4, "Mirror", "turn right")
    panel.tabs.setCurrentIndex(1)
    user.fill(panel.form.fps, "30")
    user.press("Tab")
    user.command("Save locomotion set")
    saved = load_set(tmp_path / "hero.toml")
    assert [clip.kind for clip in saved.clips] == ["idle", "loop", "loop", "stop", "turn", "start"]
    assert (saved.fps, saved.clips[1].speed, saved.clips[5]) == (
        30,
        125,
        SetClip("start", "start", "start.bvh", 6, 150),
    )

    user.command("Build locomotion set")
    assert len(list((tmp_path / "hero").glob("*.fbx"))) == 14
    assert panel.joins.isVisible() and panel.status.text() == "hero.toml: 12 joins passed"
    assert {panel.joins.rows.item(row, 5).text() for row in range(12)} == {"passes"}
    assert panel.clips.rows.item(1, 3).text() == "125.0"

    user.go_to(40)
    now, view, played, ticks = [0.0], user.window.viewport.view, [], count(1)
    panel.driving.clock = lambda: now[0]

    def play(seconds):
        """Returns how far the drawn hips went."""
        start = view.scene.figure.joints[:, user.session.shown.skeleton.index("Hips")]
        for _ in range(seconds * 10):
            now[0] = next(ticks) / 10
            panel.driving.tick()
            played.extend({user.session.caption.split(",")[0]} - set(played[-1:]))
        return view.scene.figure.joints[:, user.session.shown.skeleton.index("Hips")] - start

    user.command("Steer through the set")
    assert np.abs(play(1)).max() < 1
    user.press("Up")
    play(3)
    assert play(1) == pytest.approx([0, 0, 125], abs=5)
    user.press("Right")
    play(6)
    user.press("Up")
    play(3)
    assert play(1) == pytest.approx([-166, 0, 0], abs=6)
    user.press("Down", "Down")
    play(8)
    assert played == ["idle", "start", "walk", "turn right", "walk", "hurry", "walk", "stop", "idle"]
    assert view.camera.sees(view.scene.figure.joints[:, [1]], margin=0)

    user.press("Esc")
    assert user.session.shown is user.take and user.session.playhead == 40 and not panel.steer_command.isChecked()
    user.press("Right")
    assert user.session.playhead == 41


def test_a_failing_join_is_flagged_and_a_later_edit_marks_the_table_as_old(user, panel, monkeypatch):
    for name in ("idle", "walk", "stop"):
        add(user, name)
    user.command("Save locomotion set")
    monkeypatch.setattr(running, "in_place", lambda take: do(take, "smooth cutoff=2").take)
    user.command("Build locomotion set")
    assert "failed" in panel.status.text() and panel.joins.rows.item(2, 5).text() == "FAILS: pose"
    panel.tabs.setCurrentIndex(0)
    type_in(user, panel, 1, "cm/s", "100")
    assert panel.status.text() == "hero.toml*: changed since it was built"


def test_cells_refuse_what_a_file_would_and_joins_follow_a_new_name(user, panel):
    said = []
    user.session.message.connect(lambda text, level: said.append(text))
    for name in ("walk", "hurry"):
        add(user, name)
    type_in(user, panel, 0, "cm/s", "fast")
    assert "must be a number" in said[-1] and panel.draft.set.clips[0].speed is None
    type_in(user, panel, 1, "Kind", "t")
    type_in(user, panel, 1, "To", "w")
    type_in(user, panel, 0, "Name", "Stroll")
    assert panel.draft.set.clips[1] == SetClip("hurry", "turn", "hurry", enters="Stroll")
    user.command("Remove the selected clips from the set")
    user.command("Build locomotion set")
    assert "hurry: the set has no idle or loop" in said[-1]


def test_an_edited_take_is_saved_as_the_projects_and_opens_as_the_windows(user, panel, tmp_path):
    add(user, "walk")
    nudge(user.session.document, user.session.entry)
    assert "No file holds walk" in panel.draft.save(tmp_path / "hero.toml")
    save(user.session.document, ProjectFile(tmp_path / "shoot.mocap"))
    assert panel.draft.save(tmp_path / "hero.toml") == ""
    assert load_set(tmp_path / "hero.toml").clips[0].take == "shoot.mocap#walk"
    user.command("New locomotion set")
    assert not panel.draft.set.clips
    user.command("Open locomotion set")
    assert panel.draft.set.clips == (SetClip("walk", "loop", "walk"),)


def test_an_unsaved_set_is_there_at_the_next_start(user, panel, tmp_path):
    add(user, "walk", (5, 200))
    panel.draft.edit(replace(panel.draft.set, preset="Unity"))
    assert Draft(user.session, panel).set == panel.draft.set
    panel.draft.save(tmp_path / "hero.toml")
    assert not Draft(user.session, panel).set.clips
