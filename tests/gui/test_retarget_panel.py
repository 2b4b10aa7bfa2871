from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.formats import registry
from mocap_studio.gui.operation.figure_canvas import RIG, SOURCE, Spot
from mocap_studio.model.pose import world_pose
from mocap_studio.project.entry import Entry
from tests.builders import do


def staged(take):
    return take.space.to_stage(world_pose(take).positions)


@pytest.fixture
def field(user, tmp_path, monkeypatch):
    """The map of a retarget onto a file whose joints have other names, in metres with Z up."""
    walk = clean_walk(seconds=1)
    rig = do(do(walk, "rename-joints find=* to=Hero_*").take, "convert-space units=m up=z").take
    mocap_studio.save(rig, tmp_path / "hero.fbx")
    user.session.document.add([Entry.holding(walk), Entry.holding(clean_walk(seconds=0.8))])
    user.settle()
    user.session.select_joints(["LeftHand"])
    user.command("Retarget")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "hero.fbx"), ""))
    user.click(user.window.operation.form.fields["onto"].open_button)
    return user.window.operation.form.fields["names"]


def on(canvas, figure, name):
    return canvas.place_of(Spot(figure, name)).toPoint()


def test_a_map_is_corrected_on_the_figures_applied_undone_and_reused_in_a_recipe(user, field, tmp_path, monkeypatch):
    walk, automatic = user.take, user.session.shown
    assert user.session.ghost is walk and automatic.skeleton.names[0] == "Hero_Hips"
    assert np.abs(staged(automatic) - staged(walk)).max() < 2

    field.figures.enlarge.trigger()
    canvas = field.figures.large_canvas
    user.settle()
    QTest.mouseClick(canvas, Qt.MouseButton.RightButton, pos=on(canvas, RIG, "Hero_LeftForeArm"))
    user.settle()
    assert "1 main joint has no partner" in field.caption.text()
    assert np.abs(staged(user.session.shown) - staged(automatic)).max() > 2
    assert user.window.operation.report.where.text().startswith("at Hero_LeftHand")
    user.click(canvas, on(canvas, RIG, "Hero_LeftForeArm"))
    user.click(canvas, on(canvas, SOURCE, "LeftArm"))
    assert field.value() == ("Hero_LeftForeArm=LeftArm",)
    QTest.mouseMove(canvas, on(canvas, SOURCE, "LeftArm") + QPoint(1, 0))
    user.qtbot.waitUntil(lambda: canvas.hint == "LeftArm → Hero_LeftArm, Hero_LeftForeArm")

    corrected = staged(user.session.shown)
    field.save_to(tmp_path / "hero.toml")
    user.click(field.reset_button)
    np.testing.assert_allclose(staged(user.session.shown), staged(automatic))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "hero.toml"), ""))
    user.click(field.load_button)
    field.figures.large.activateWindow()
    user.qtbot.waitUntil(field.figures.large.isActiveWindow)
    user.press("Return")
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    np.testing.assert_allclose(staged(user.take), corrected)
    assert user.session.selection.joints == ("Hero_LeftHand",) and user.panel("Curves").plot.view.lanes()
    user.press("Ctrl+Z")
    assert user.take.skeleton == walk.skeleton and user.session.selection.joints == ("LeftHand",)

    mocap_studio.save(walk, tmp_path / "walk.bvh")
    (tmp_path / "hero.recipe").write_text("retarget onto=hero.fbx names=hero.toml\n")
    main(["apply", f"{tmp_path}/walk.bvh", "--recipe", f"{tmp_path}/hero.recipe", "-o", f"{tmp_path}/walk.fbx"])
    np.testing.assert_allclose(staged(mocap_studio.load(tmp_path / "walk.fbx")), corrected, atol=0.05)


def test_all_selected_takes_are_retargeted_at_once(user, field):
    walks = user.session.document.entries[:2]
    user.session.choose(walks)
    user.press("Return")
    assert [entry.take.skeleton.names[0] for entry in walks] == ["Hero_Hips"] * 2


def test_corrections_for_another_rig_can_be_dropped(user, field):
    user.window.operation.form.set_values({"names": ("Tail=Hips",)})
    user.settle()
    assert "Reset" in field.caption.text() and not field.figures.isVisible()
    user.click(field.reset_button)
    assert field.figures.isVisible() and user.session.ghost is user.take


def test_choosing_another_rig_drops_the_corrections(user, field):
    form = user.window.operation.form
    form.set_values({"names": ("Hero_Neck=Head",)})
    form.fields["onto"].lists[0].setCurrentIndex(2)
    user.settle()
    assert field.value() == () and field.figures.isVisible() and user.session.ghost is user.take


def test_the_pose_is_turned_in_the_preview_and_goes_with_the_map(user, field, tmp_path, monkeypatch):
    pose, automatic = user.window.operation.form.fields["pose"], staged(user.session.shown)
    field.figures.pointed.emit("Hero_LeftArm")
    pose.angles[2].setValue(25)
    user.settle()
    turned = staged(user.session.shown)
    assert pose.value() == ("Hero_LeftArm=0:0:25",) and np.abs(turned - automatic).max() > 10
    field.save_to(tmp_path / "hero.toml")
    user.click(field.reset_button)
    assert pose.angles[2].value() == 0
    np.testing.assert_allclose(staged(user.session.shown), automatic)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "hero.toml"), ""))
    user.click(field.load_button)
    assert pose.angles[2].value() == 25
    np.testing.assert_allclose(staged(user.session.shown), turned, atol=1e-6)


def test_a_character_with_many_clips_adds_one_take_to_the_project(user, field, tmp_path, monkeypatch):
    entries, path = user.session.document.entries, tmp_path / "clips.glb"
    registry.write([replace(user.take, name=name) for name in ("idle", "walk", "run")], path)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    onto, before = user.window.operation.form.fields["onto"], len(entries)
    for _ in range(2):
        user.click(onto.open_button)
        assert [entry.name for entry in user.session.document.entries[before:]] == ["clips_idle"]
        assert onto.value().name == "clips_idle"
