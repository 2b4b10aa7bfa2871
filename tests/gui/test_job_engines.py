"""A clip for a game, from the window: footsteps and curves, an export, a script, and a trip to Blender."""

import json

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

import mocap_studio as ms
from mocap_studio.pipeline.links import blender
from mocap_studio.pipeline.links.scripts import blender_folder
from tests.blender_stand_in import return_sent_take
from tests.builders import oracle_points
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
