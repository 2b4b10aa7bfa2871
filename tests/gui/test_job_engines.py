"""A clip for a game, from the window: footsteps and curves, an export, a script, and a trip to Blender."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit

import mocap_studio as ms
from mocap_studio.gui.curves.drawing.hint import hint
from mocap_studio.gui.operation.operation_panel import OperationPanel
from mocap_studio.pipeline.links import blender
from mocap_studio.pipeline.links.scripts import blender_folder
from mocap_studio.project.entry import Entry
from tests.blender_stand_in import return_sent_take
from tests.builders import do, oracle_points
from tests.pipeline.test_blender_link import kicked
from tests.pipeline.test_sidecar import PLAIN, game_take

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")


@pytest.fixture
def walking(user, tmp_path):
    ms.save(PLAIN, tmp_path / "walk.bvh")
    user.window.files.open_paths([tmp_path / "walk.bvh"])
    user.settle()
    for name in ("Footsteps", "Game curves"):
        user.command(name)
        user.press("Return")
    return user


def test_footsteps_and_curves_are_exported_beside_a_characters_own_clips(walking, tmp_path):
    assert walking.take.events and "Speed" in walking.take.scalars
    ms.save(game_take("Idle"), tmp_path / "hero.glb")

    def choose(form):
        assert not form.beside.isEnabled()
        form.character.choose_file(tmp_path / "hero.glb")
        form.beside.click()

    walking.export_to(tmp_path / "out", choose)
    described = json.loads((tmp_path / "out/walk.glb.clips.json").read_text())
    assert [clip["name"] for clip in described["clips"]] == ["Idle", "walk"]


def test_a_take_goes_to_blender_and_its_edit_arrives_as_a_new_take(walking):
    sent = walking.take
    walking.command("Send to Blender")
    edited = return_sent_take(kicked)
    walking.qtbot.waitUntil(lambda: len(walking.session.document.entries) == 2, timeout=30_000)
    walking.settle()
    assert (walking.take.name, walking.take.events) == ("walk_blender", sent.events)
    np.testing.assert_allclose(oracle_points(walking.take), oracle_points(edited), atol=0.005)
    assert not blender.waiting(blender_folder())


def test_what_another_window_sent_waits_for_the_command(walking):
    blender.send(PLAIN, blender_folder())
    return_sent_take()
    walking.command("Receive from Blender")
    assert [entry.name for entry in walking.session.document.entries] == ["walk", "walk_blender"]


def test_the_add_on_knows_the_folder(walking, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "addon.py"), ""))
    walking.command("Script for Blender")
    assert f"FOLDER = {str(blender_folder())!r}" in (tmp_path / "addon.py").read_text()


@pytest.mark.parametrize(("bones", "shown"), [("LeftArm", ("LeftArm",)), ("Head,Spine below=no", ("Spine", "Head"))])
def test_clip_settings_open_as_they_are_and_a_new_name_keeps_the_rest(user, bones, shown):
    take = do(PLAIN, f"clip name=Wave additive=yes reference=Idle reference-frame=3 bones={bones}").take
    user.session.document.add([Entry.holding(take)])
    user.settle()
    user.command("Clip settings")
    form = user.window.findChild(OperationPanel).form
    assert (form.operation().name_, form.operation().bones) == ("Wave", shown)
    user.fill(form.fields["name_"].findChild(QLineEdit), "Greet")
    user.press("Return")
    assert user.take.game == replace(take.game, name="Greet")


def test_typing_a_joints_name_in_its_list_finds_it_and_runs_no_command(walking):
    walking.select_joint("Head")
    walking.command("Follow a joint")
    panel = walking.window.findChild(OperationPanel)
    panel.form.fields["leader"].combo.setFocus()
    walking.type("lefthand")
    assert (panel.form.declaration.name, panel.form.fields["leader"].value()) == ("follow", "LeftHand")


def test_the_curve_editor_does_not_call_the_hips_the_root(walking):
    walking.command("Root motion")
    walking.press("Return")
    assert hint(walking.panel("Curves").plot.view).startswith("Showing Hips.")
