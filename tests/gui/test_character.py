"""The character and the set, in the viewport and in previews."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

from mocap_studio.cli import main
from mocap_studio.formats import registry
from mocap_studio.gui.render.preview import Preview
from mocap_studio.model.media import Media
from mocap_studio.project.entry import Entry
from tests.builders import do
from tests.characters import blue_box, dressed_gltf
from tests.gui.test_viewport import WALK, panel, pixels, place_of  # noqa: F401


@pytest.fixture
def dressing(panel):  # noqa: F811
    return panel.character_commands


@pytest.fixture
def view(panel):  # noqa: F811
    return panel.view


@pytest.fixture
def dressed(tmp_path):
    return replace(WALK, media=Media(character=str(dressed_gltf(tmp_path / "a.gltf", WALK))), id="dressed")


def where(picture, channel):
    """The pixels that are clearly red, green or blue."""
    return picture[..., channel] > np.delete(picture, channel, axis=2).max(axis=2) * 1.7 + 20


def settled(view):
    view.grab()
    view.queue.finish()
    return pixels(view)


def show(view, take):
    view.session.document.add([entry := Entry.holding(take)])
    view.session.document.set_current(entry)
    return settled(view)


def test_the_mesh_follows_the_playhead_and_joints_are_picked_through_it(view, dressed, qtbot):
    show(view, dressed)
    for frame in (0, 70):
        view.session.set_playhead(frame)
        place = place_of(view, "LeftLeg")
        assert where(pixels(view), 1)[place.y(), place.x()]
    qtbot.mouseClick(view, Qt.LeftButton, pos=place)
    assert view.session.selection.joints == ("LeftLeg",)
    assert not where(pixels(view), 1)[place.y(), place.x()]


def test_the_three_looks(view, dressing, dressed):
    greens = [where(show(view, dressed), 1).sum()]
    for _ in range(3):
        dressing.next_look.trigger()
        greens.append(where(pixels(view), 1).sum())
    assert greens[3] == greens[0] > greens[1] > 1000 > greens[2]


def test_what_is_below_the_floor_is_red(view, dressed):
    above, sunk = (where(show(view, do(dressed, f"transform y={y}").take), 0).sum() for y in (20, -20))
    assert sunk > above + 1000


def test_without_opengl_the_picture_is_nearly_the_same(view, dressed, tmp_path):
    image = QImage(2, 2, QImage.Format_RGB32)
    image.fill(Qt.green)
    image.save(str(tmp_path / "a.png"))
    dressed_gltf(tmp_path / "a.gltf", WALK, image="a.png")
    floor = blue_box(tmp_path / "a.obj", (5000, 10, 5000), (0, -5, 0))  # It passes behind the camera.
    lit = show(view, do(dressed, f"attach-set file='{floor}'").take)
    view.backdrop = lambda painter, camera: painter.fillRect(view.rect(), Qt.black)
    for channel in (1, 2):
        ours, theirs = where(pixels(view), channel), where(lit, channel)
        assert (ours & theirs).sum() > 0.9 * (ours | theirs).sum() > 1000


def test_a_set_is_attached_hidden_and_detached_by_the_menu(view, dressing, tmp_path, monkeypatch, qtbot):
    box = blue_box(tmp_path / "a.obj", at=view.camera.target)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(box), ""))
    dressing.attach_set.trigger()
    qtbot.waitUntil(dressing.detach_set.isEnabled)
    assert where(settled(view), 2).sum() > 5000
    dressing.scenery.trigger()
    assert where(pixels(view), 2).sum() < 500
    dressing.detach_set.trigger()
    qtbot.waitUntil(lambda: not view.session.take.media.scenery)


def test_a_missing_file_is_told_once_and_the_skeleton_shows(view):
    said = []
    view.session.message.connect(lambda text, level: said.append(text))
    for name in "ab":
        show(view, replace(WALK, media=Media(character="gone.fbx"), id=name))
    assert said == ["The character is not shown. gone.fbx: there is no such file."]
    assert len(view.scene.solid.shown().bones)


def test_a_preview_has_both_and_says_what_it_lacks(qapp, dressed, tmp_path):
    scenery = (str(blue_box(tmp_path / "a.obj", (5000, 10, 5000), (0, -5, 0))), "gone.obj")
    take = replace(do(dressed, "trim end=2").take, media=replace(dressed.media, scenery=scenery))
    assert "gone.obj: there is no such file" in Preview(tmp_path / "a.png", (480, 270)).write(take)
    assert_green_and_blue(tmp_path / "a.png")


def assert_green_and_blue(path):
    image = QImage(str(path)).convertToFormat(QImage.Format_RGBX8888)
    picture = np.array(image.constBits()).reshape(270, 480, 4)[..., :3].astype(int)
    assert min(where(picture, 1).sum(), where(picture, 2).sum()) > 1000


def test_the_command_line_renders_a_named_character_and_set(qapp, tmp_path):
    registry.write(do(WALK, "trim end=2").take, source := tmp_path / "a.bvh")
    files = [
        "--character",
        dressed_gltf(tmp_path / "a.gltf", WALK),
        "--set",
        blue_box(tmp_path / "a.obj", (5000, 1, 5000), 0),
    ]
    assert main(list(map(str, ["render", source, *files, "--size", "480x270", "-o", tmp_path / "a.png"]))) == 0
    assert_green_and_blue(tmp_path / "a.png")


def test_the_camera_frames_the_skeleton_again_once_the_character_is_off(view, dressed):
    bare = replace(WALK, id="bare")
    show(view, bare)
    alone = view.camera
    show(view, dressed)
    assert view.camera.distance != pytest.approx(alone.distance)
    show(view, replace(bare, id="again"))
    assert view.camera.distance == pytest.approx(alone.distance)
