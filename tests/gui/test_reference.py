"""Reference video and sound in the window."""

import threading
from fractions import Fraction

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.gui.reference.speaker import LATENCY
from mocap_studio.media.sound import RATE
from mocap_studio.media.video import VideoReader
from mocap_studio.project.entry import Entry
from tests.footage import clap_time, frame_number, write_clap, write_video
from tests.gui.driver import pixels

miniaudio = pytest.importorskip("miniaudio")


class FakeDevice:
    def __init__(self, **settings):
        self.stream = None

    def start(self, stream):
        self.stream = stream

    def close(self):
        self.stream = None

    def listen(self, seconds):
        return np.frombuffer(self.stream.send(round(seconds * RATE)), np.int16).reshape(-1, 2)


@pytest.fixture
def device(monkeypatch):
    made = FakeDevice()
    monkeypatch.setattr(miniaudio, "PlaybackDevice", lambda **_: made)
    return made


@pytest.fixture
def attach(user, monkeypatch, device):
    """Opens a walk of 120 fps."""

    def through_the_menu(kind, path):
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        user.command(f"Attach {kind}")

    user.session.document.add([Entry.holding(clean_walk(seconds=2))])
    return through_the_menu


def shown_number(user):
    image = pixels(user.panel("Reference").picture)
    return frame_number(image[len(image) // 2, image.shape[1] // 2])


def test_the_panel_follows_the_playhead_the_offset_and_undo(user, attach, tmp_path):
    panel = user.panel("Reference")
    assert not panel.isVisible()
    attach("video", write_video(tmp_path / "a.mp4"))
    user.go_to(120)
    assert shown_number(user) == 25
    user.fill(panel.video.offset, "-0.4")
    user.press("Tab")
    assert shown_number(user) == 35
    user.window.viewport.view.setFocus()
    user.press("Ctrl+Z")
    assert (shown_number(user), panel.video.offset.value()) == (25, 0)
    user.command("Detach video")
    assert panel.feed.image is None
    assert "Attach a video" in panel.picture.message


def test_the_playhead_does_not_wait_for_the_decoder(user, attach, tmp_path, monkeypatch):
    attach("video", write_video(tmp_path / "a.mp4"))
    gate, asked, picture = threading.Event(), [], VideoReader.picture

    def slow(reader, seconds):
        asked.append(seconds)
        assert gate.wait(30)
        return picture(reader, seconds)

    monkeypatch.setattr(VideoReader, "picture", slow)
    for frame in range(1, 121):
        user.session.set_playhead(frame)
    gate.set()
    user.settle()
    assert (len(asked), shown_number(user)) == (2, 25)


def test_missing_files_are_named(user, attach, tmp_path):
    attach("video", write_video(tmp_path / "a.mp4"))
    attach("sound", write_clap(tmp_path / "a.wav"))
    take, panel = user.take, user.panel("Reference")
    user.press("Ctrl+Z", "Ctrl+Z")
    panel.feed.close()
    panel.feed.watch(True)
    for name in ("a.mp4", "a.wav"):
        (tmp_path / name).unlink()
    user.press("Ctrl+Y", "Ctrl+Y")
    assert user.take.media == take.media
    assert "a.mp4: the video file is missing" in panel.picture.message
    assert "a.wav: the sound file is missing" in panel.note.text()


def test_the_video_shows_behind_the_figure_through_the_saved_camera(user, attach, tmp_path):
    attach("video", write_video(tmp_path / "a.mp4"))
    view = user.window.viewport.view
    user.command("Video behind the figure")
    view.look(view.camera.orbited(40, 10))
    saved = view.camera
    user.command("Save this camera")
    user.command("Video behind the figure")
    assert user.window.viewport.follow.isChecked()
    view.look(view.camera.orbited(-90, 0).zoomed(3))
    user.command("Video behind the figure")
    user.window.docks["Reference"].hide()
    user.go_to(24)
    np.testing.assert_allclose(view.camera.view, saved.view, atol=1e-9)
    image = pixels(view)
    assert frame_number(np.median(image[:, image.shape[1] // 4 : -image.shape[1] // 4])) == 5
    assert (np.ptp(image[:, 100:], axis=-1) > 80).sum() > 300


def test_the_waveform_stands_where_the_sound_is(user, attach, tmp_path):
    ruler = user.window.transport.ruler
    before = pixels(ruler)
    attach("sound", write_clap(tmp_path / "a.wav"))
    columns = np.flatnonzero((pixels(ruler) != before).any(axis=-1).sum(axis=0) > 6)
    np.testing.assert_allclose(columns[[0, -1]], [ruler.x_of(120), ruler.x_of(126)], atol=3)


@pytest.mark.parametrize("speed", [0.5, 1, 2])
def test_the_sound_plays_from_the_playhead_and_only_in_playback(user, attach, device, tmp_path, speed):
    attach("sound", write_clap(tmp_path / "a.wav"))
    user.window.transport.playback.clock = lambda: 0.0
    user.window.transport.speed.setCurrentText(f"{speed:g}×")
    assert not device.listen(3).any()
    user.go_to(60)
    user.window.viewport.view.setFocus()
    user.press("Space")
    assert clap_time(device.listen(2)) + LATENCY == pytest.approx(0.5 / speed, abs=0.002)
    user.session.set_playhead(0)
    assert clap_time(device.listen(3)) + LATENCY == pytest.approx(1 / speed, abs=0.002)
    user.session.set_playhead(60)
    user.command("Mute sound")
    assert not device.listen(2).any()
    user.command("Mute sound")
    user.press("Space")
    assert not device.listen(2).any()


def test_without_a_sound_device_playback_goes_on(user, attach, tmp_path, monkeypatch):
    def absent(**settings):
        raise miniaudio.MiniaudioError("failed to init device")

    monkeypatch.setattr(miniaudio, "PlaybackDevice", absent)
    attach("sound", write_clap(tmp_path / "a.wav"))
    user.press("Space")
    user.qtbot.waitUntil(lambda: user.session.playhead > 0)
    assert "no sound device" in user.panel("Reference").note.text()


@pytest.mark.parametrize(("pixel_aspect", "width"), [(None, 96), (Fraction(4, 3), 128), (Fraction(1, 2), 48)])
def test_pixels_that_are_not_square_are_stretched(user, attach, tmp_path, pixel_aspect, width):
    attach("video", write_video(tmp_path / "a.mp4", pixel_aspect=pixel_aspect))
    user.go_to(120)
    assert shown_number(user) == pytest.approx(25, abs=1)  # scaling darkens a little
    assert user.panel("Reference").feed.image.size().toTuple() == (width, 64)
