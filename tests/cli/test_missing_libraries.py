import sys
from types import SimpleNamespace

import pytest

from mocap_studio import system_libraries
from mocap_studio.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks them")
APPLICATION = "mocap_studio.gui.shell.application"


@pytest.fixture
def absent(monkeypatch):
    absent = set()
    monkeypatch.setattr(system_libraries, "has_library", lambda name: name.rpartition("/")[2] not in absent)
    monkeypatch.setitem(sys.modules, APPLICATION, SimpleNamespace(launch=lambda *_: 0))
    monkeypatch.setenv("DISPLAY", ":0")
    for name in ("WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    return absent


def test_the_library_that_the_x11_plugin_lacks_is_named(absent, capsys):
    absent |= {"libxcb-icccm.so.4", "libqxcb.so"}
    assert main([]) == 2
    told = capsys.readouterr().err
    assert "apt-get install libxcb-icccm4\n" in told and "cursor" not in told


def test_all_are_named_when_qt_does_not_load(absent, capsys, monkeypatch):
    absent |= {"libEGL.so.1", "libxcb-shape.so.0"}
    monkeypatch.setitem(sys.modules, APPLICATION, None)
    assert main([]) == 2
    assert "apt-get install libegl1 libxcb-shape0" in capsys.readouterr().err


def test_a_qt_that_can_start_is_not_stopped(absent, monkeypatch):
    absent.add("libxcb-icccm.so.4")
    assert main([]) == 0
    absent.add("libqxcb.so")
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert main([]) == 0
