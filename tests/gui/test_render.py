"""Previews, from the command line and from the window."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from mocap_studio.cli import main
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import Cancelled
from mocap_studio.formats import registry
from mocap_studio.gui.render.preview import Preview
from mocap_studio.media.sound import read_sound
from mocap_studio.project.entry import Entry
from tests.builders import marker_take
from tests.footage import av, clap_time, write_clap


def pictures(path):
    with av.open(str(path)) as container:
        return np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]).astype(int)


def coloured(images):
    """Pixels of the figure: all else is grey."""
    return (np.ptp(images, axis=-1) > 80).sum(axis=(-1, -2))


@pytest.fixture
def walk(tmp_path):
    registry.write(clean_walk(seconds=1), tmp_path / "walk.bvh")
    return str(tmp_path / "walk.bvh")


def test_an_mp4_is_made_without_a_screen_with_its_sound_in_sync(walk, tmp_path):
    out, clap = tmp_path / "a.mp4", write_clap(tmp_path / "a.wav", at=0.5)
    screenless = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, "-m", "mocap_studio", "render", walk, "-o", out, "--size", "321x180", "--sound", clap]
    subprocess.run(command, env=screenless, check=True)
    film = pictures(out)
    assert film.shape == (30, 180, 320, 3)
    assert coloured(film).min() > 150
    assert clap_time(read_sound(out, 0, 1)) == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize("view", ["perspective", "front", "side", "top"])
def test_a_gif_keeps_the_body_in_view_and_burns_in_the_time(walk, tmp_path, view):
    assert main(["render", walk, "-o", str(tmp_path / "a.gif"), "--size=320x180", "--fps=5", "--view", view]) == 0
    film = pictures(tmp_path / "a.gif")
    assert len(film) == 5
    assert coloured(film).min() > 30
    name, time = film[:, -18:, :100], film[:, -18:, 160:]
    assert np.ptp(name) > 100
    assert (name == name[0]).all()
    assert len({strip.tobytes() for strip in time}) == 5


def test_a_contact_sheet_shows_a_figure_in_each_cell_and_needs_no_pyav(walk, tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "av", None)
        assert main(["render", walk, "-o", str(tmp_path / "{take}.png"), "--size=1000x600"]) == 0
        assert main(["render", walk, "-o", str(tmp_path / "a.mp4")]) == 2
    assert "mocap-studio[video]" in capsys.readouterr().err
    assert coloured(pictures(tmp_path / "walk.png").reshape(3, 200, 5, 200, 3).swapaxes(1, 2)).min() > 150


@pytest.mark.parametrize("suffix", ["mp4", "gif", "png"])
def test_one_frame_of_markers_renders(tmp_path, suffix):
    Preview(tmp_path / f"a.{suffix}", (320, 180)).write(marker_take(frames=1))
    assert pictures(tmp_path / f"a.{suffix}").shape == (1, 180, 320, 3)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-o a.avi", "an .mp4, a .gif"),
        ("-o a.mp4 --size big", "such as 1280x720"),
        ("-o a.mp4 --size 9x99999", "from 160 to 4096"),
        ("-o a.gif --fps nan", "from 1 to 50"),
        ("-o a.gif --sound a.wav", "Only an .mp4"),
        ("-o a.mp4 --sound a.wav", "sound file is missing"),
        ("-o nowhere/a.mp4", "cannot be written"),
    ],
)
def test_bad_requests_are_refused_plainly(walk, tmp_path, monkeypatch, capsys, flags, cause):
    monkeypatch.chdir(tmp_path)
    assert main(["render", walk, *flags.split()]) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.glob("*a.*"))


@pytest.mark.parametrize("suffix", ["mp4", "gif"])
def test_a_cancelled_render_leaves_the_earlier_file(tmp_path, suffix):
    def cancel(share):
        if share > 0.2:
            raise Cancelled

    (path := tmp_path / f"a.{suffix}").write_text("earlier")
    with pytest.raises(Cancelled):
        Preview(path, (160, 160)).write(clean_walk(seconds=1), cancel)
    assert path.read_text() == "earlier"
    assert not list(tmp_path.glob("*.tmp"))


def test_the_window_renders_the_current_take(user, tmp_path, monkeypatch):
    user.session.document.add([Entry.holding(replace(clean_walk(seconds=1), name="<b>a/b"))])
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
    user.command("Render preview")
    dialog = user.window.rendering
    user.qtbot.waitUntil(dialog.isVisible)
    dialog.kind.setCurrentText("GIF animation")
    dialog.rate.setCurrentText("12 fps")
    user.press("Return")
    assert pictures(tmp_path / "out.gif").shape == (12, 360, 640, 3)
