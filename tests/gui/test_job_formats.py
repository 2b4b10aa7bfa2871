import warnings
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

import mocap_studio
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.formats import registry
from mocap_studio.gui.browser.take_list import details
from mocap_studio.gui.export.export_dialog import ExportDialog
from mocap_studio.model.pose import world_pose
from mocap_studio.pipeline.export import presets
from mocap_studio.pipeline.export.plan import ExportSettings, Planner
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.source import Source
from tests.builders import do, marker_take, with_recordings


@pytest.fixture(autouse=True)
def quiet():
    with warnings.catch_warnings(action="ignore", category=mocap_studio.MocapWarning):
        yield


def on_stage(take):
    return take.space.to_stage(world_pose(take).positions)


def reopen(user, path):
    user.session.set_document(Document())
    user.window.files.open_paths([path])
    user.settle()
    return user.session.document.entries


def test_two_takes_leave_in_one_file_by_a_preset_and_open_whole_also_from_a_project(user, tmp_path):
    walk = clean_walk(seconds=1)
    takes = [replace(walk, name="out"), replace(do(walk, "reverse").take, name="back")]
    user.session.document.add([Entry.holding(take) for take in takes])

    def choose(form):
        QTest.keyClicks(form.preset, "unre")
        QTest.keyClicks(form.scope, "all")
        user.fill(form.pattern, "hero")

    user.export_to(tmp_path, choose)
    assert [entry.name for entry in reopen(user, tmp_path / "hero.fbx")] == ["hero_out", "hero_back"]
    user.window.files.saver.save_to(tmp_path / "job.mocap")
    user.settle()
    for entry, take in zip(reopen(user, tmp_path / "job.mocap"), takes, strict=True):
        delivered = entry.load()
        assert (delivered.fps, delivered.space.up) == (30, "z")
        np.testing.assert_allclose(on_stage(delivered), on_stage(take)[..., ::4], atol=1)


def test_the_dialog_says_what_will_be_dropped_and_saves_its_fields_as_a_preset(user):
    user.session.document.add([Entry.holding(with_recordings(clean_walk(seconds=1)))])
    user.press("Ctrl+E")
    dialog = user.window.findChild(ExportDialog)
    user.qtbot.waitUntil(lambda: "BVH cannot hold markers (2)" in dialog.notes.text())
    QTest.keyClicks(dialog.form.preset, "unity")
    QTest.keyClicks(dialog.form.units, "cm")
    dialog.form.save_preset("Client")
    dialog.reject()
    assert presets.preset_named("client").conversion == replace(presets.preset_named("unity").conversion, units="cm")


def test_a_motion_without_its_skeleton_asks_for_it(user, tmp_path, monkeypatch):
    walk = clean_walk(seconds=0.5)
    mocap_studio.save(walk, tmp_path / "walk.amc")
    (tmp_path / "elsewhere").mkdir()
    skeleton = (tmp_path / "walk.asf").rename(tmp_path / "elsewhere" / "actor.asf")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *arguments: (str(skeleton), ""))
    reopen(user, tmp_path / "walk.amc")
    user.click(next(button for button in user.window.findChild(QMessageBox).buttons() if "skeleton" in button.text()))
    user.qtbot.waitUntil(lambda: user.take is not None)
    user.window.files.saver.save_to(tmp_path / "job.mocap")
    user.settle()
    assert reopen(user, tmp_path / "job.mocap")[0].load().frames == walk.frames


def test_the_dialog_opens_on_a_format_that_holds_the_take(user, tmp_path):
    mocap_studio.save(marker_take(), tmp_path / "markers.trc")
    reopen(user, tmp_path / "markers.trc")
    user.window.files.exporter.preferences.set("export", {"format": "BVH"})
    user.export_to(tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["markers.trc"]


def test_every_warning_of_a_long_export_can_be_read(user, tmp_path):
    walk, exporter = clean_walk(seconds=0.1), user.window.files.exporter
    document = Document([Entry.holding(replace(walk, name=f"walk{n}")) for n in range(5)])
    exporter.export(Planner(document).plan(document.entries, ExportSettings(tmp_path, registry.format_named("amc"))))
    user.qtbot.waitUntil(lambda: user.window.findChild(QMessageBox) is not None)
    box = user.window.findChild(QMessageBox)
    assert all(f"walk{n}.amc" in box.detailedText() for n in range(5))
    box.reject()


def test_a_take_that_was_read_unseen_shows_its_length(user, tmp_path):
    mocap_studio.save(clean_walk(seconds=1), tmp_path / "walk.bvh")
    entry = Entry.referring(Source(tmp_path / "walk.bvh"))
    entry.load()
    user.panel("Takes").takes.thumbnail(entry)
    assert "120 fr" in details(entry)


def test_the_dialog_names_a_skeleton_that_it_would_replace(user, tmp_path):
    (tmp_path / "out.asf").write_text("another's")
    user.session.document.add([Entry.holding(clean_walk(seconds=0.1))])
    dialog = ExportDialog(user.window, user.session, {"format": "ASF/AMC", "folder": tmp_path, "pattern": "out"})
    user.qtbot.waitUntil(lambda: dialog.plan is not None)
    assert dialog.files.topLevelItem(0).text(2) == "Replaces out.asf"
    assert dialog.export_button.text() == "Export 1 file, replacing 1"
    dialog.reject()
