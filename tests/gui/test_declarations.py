"""A panel or an overlay needs nothing but its declaration and its place in the list."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.gui.core.commands import Command, commands_in
from mocap_studio.gui.core.panel import Area, Panel, PanelContents
from mocap_studio.gui.render.stills import Stills
from mocap_studio.gui.shell import main_window
from mocap_studio.gui.viewport.overlays import registry
from mocap_studio.gui.viewport.overlays.base import ViewportOverlay


@pytest.fixture
def events(monkeypatch):
    seen = []

    def create(session, editor, shell):
        widget = QLabel("Slate")
        command = Command(widget, "Read the slate", lambda: shell.bring_up("slate"))
        return PanelContents(widget, {"Studio": [command]}, seen.append, lambda: seen.append("closed"))

    monkeypatch.setattr(main_window, "PANELS", [*main_window.PANELS, Panel("slate", "Slate", Area.BOTTOM, create)])
    return seen


def test_a_listed_panel_gets_its_dock_and_menu_and_is_told_what_happens(events, user):
    window = user.window
    listed = {(path, action.text()) for path, action in commands_in(window.menuBar())}
    assert {("Studio", "Read the slate"), ("View › Panels", "Slate")} <= listed
    assert window.docks["slate"] in window.tabifiedDockWidgets(window.docks["Curves"])
    events.clear()
    user.command("Read the slate")
    assert events[-1] is True
    window.close()
    assert "closed" in events


@pytest.mark.parametrize("default", [True, False])
def test_a_rendered_preview_shows_the_overlays_that_are_on_by_default(qapp, monkeypatch, default):
    def draw(painter, scene, camera):
        painter.fillRect(0, 0, 8, 8, Qt.GlobalColor.magenta)

    monkeypatch.setattr(registry, "OVERLAYS", [*registry.OVERLAYS, ViewportOverlay("patch", "Patch", draw, default)])
    image = Stills(demo_take(), 160, 120, "front").at(0)
    assert (image.pixelColor(4, 4).name() == "#ff00ff") == default
