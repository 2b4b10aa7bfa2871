from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog

import mocap_studio
from mocap_studio.project.entry import Entry
from tests.builders import assert_same_motion, do, swaying_take


@pytest.fixture
def recipe(tmp_path, monkeypatch):
    path = tmp_path / "clean.recipe"
    for name in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
    return path


def test_a_history_is_saved_and_applied_to_the_selected_takes(user, recipe):
    def edited(take):
        return do(do(take, "trim start=100").take, "smooth cutoff=2").take

    takes = [edited(swaying_take()), swaying_take(seed=1), swaying_take(seed=2), swaying_take(frames=50)]
    entries = [Entry.holding(take) for take in takes]
    user.session.document.add(entries)
    user.settle()
    user.command("Save history as recipe")
    assert recipe.read_text().endswith("trim start=100\nsmooth cutoff=2\n")
    user.click_row(user.panel("Takes").list, 1)
    user.session.choose(entries[1:])
    said = []
    user.session.message.connect(lambda text, level: said.append(text))
    user.command("Apply recipe")
    assert "ran on 2 of 3 takes" in said[-1] and not entries[3].take.history
    assert "line 4" in user.panel("Shoot").table.lines[3].cells[-1]
    for entry, take in zip(entries[1:3], takes[1:3]):
        assert_same_motion(entry.take, edited(take))
    user.press("Ctrl+Z", "Ctrl+Z")
    assert [entry.take.frames for entry in entries[1:3]] == [240, 240]


def test_the_dialog_runs_a_batch_that_can_be_cancelled_and_run_again(user, recipe, tmp_path, qtbot):
    recipe.write_text("trim end=9\nformat: fbx\n")
    Path(tmp_path, "in").mkdir()
    mocap_studio.save(swaying_take(), tmp_path / "in" / "good.bvh")
    Path(tmp_path, "in", "bad.bvh").write_text("")
    user.command("Batch")
    dialog = user.window.recipes.dialog
    qtbot.waitUntil(dialog.isActiveWindow)
    for field, path in ((dialog.recipe, recipe), (dialog.inputs, tmp_path / "in"), (dialog.folder, tmp_path / "out")):
        user.fill(field, str(path))
    with qtbot.waitSignal(dialog.process.ended, timeout=60_000):
        user.press("Return")
        user.click(dialog.cancel_button)
    assert dialog.message.text().startswith("Cancelled") and not dialog.isModal()
    with qtbot.waitSignal(dialog.process.ended, timeout=90_000):
        user.click(dialog.run_button)
    rows = [[dialog.table.topLevelItem(row).text(column) for column in (0, 1, 3)] for row in range(2)]
    assert rows == [["bad.bvh", "failed", "is empty."], ["good.bvh", "done", "good.fbx"]]
    assert mocap_studio.load(tmp_path / "out" / "good.fbx").frames == 10
