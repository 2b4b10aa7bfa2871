"""What each setting does to the window."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from mocap_studio.gui.preferences.settings import Settings
from mocap_studio.gui.widgets.theme import THEMES, theme

if TYPE_CHECKING:
    from mocap_studio.gui.shell.main_window import MainWindow

GIGABYTE = 1 << 30


def put_into_effect(settings: Settings, window: MainWindow) -> None:
    _appearance(settings, window)
    _switches(settings, window)
    _camera(settings, window)
    _resources(settings, window)


def _appearance(settings: Settings, window: MainWindow) -> None:
    def restyle(_: object) -> None:
        wanted = THEMES[settings["theme"]], settings["text size"] / 100
        if wanted != (theme.colours, theme.text_scale):
            theme.use(*wanted)

    session = window.session
    settings.follow("theme", restyle)
    settings.follow("text size", restyle)
    settings.follow("time", session.set_time_style)
    session.time_style_changed.connect(lambda: settings.set("time", session.time_style))


def _switches(settings: Settings, window: MainWindow) -> None:
    """These are commands too, and are remembered however the user switches them."""
    viewport = window.viewport
    aids = {f"show {name.replace('_', ' ')}": aid for name, aid in (viewport.aids | viewport.marker_aids).items()}
    others = {"follow": viewport.follow, "loop": window.transport.loop, "worst first": window.browser.worst_first}
    for key, command in (aids | others).items():
        settings.follow(key, command.setChecked)
        command.triggered[bool].connect(partial(settings.set, key))  # type: ignore[index]


def _camera(settings: Settings, window: MainWindow) -> None:
    navigation = window.viewport.view.navigation
    settings.follow("orbit speed", lambda percent: setattr(navigation, "orbit_speed", percent / 100))
    settings.follow("zoom speed", lambda percent: setattr(navigation, "zoom_speed", percent / 100))
    settings.follow("invert orbit", partial(setattr, navigation, "inverts_orbit"))
    settings.follow("invert zoom", partial(setattr, navigation, "inverts_wheel"))


def _resources(settings: Settings, window: MainWindow) -> None:
    def limit_undo(_: object = None) -> None:
        window.session.document.undo_bytes = round(settings["undo memory"] * GIGABYTE)

    autosave = window.files.autosave
    settings.follow("check in background", window.findings.set_checking_all)
    settings.follow("recovery delay", lambda seconds: autosave.set_delay(round(seconds * 1000)))
    settings.follow("take memory", lambda size: setattr(autosave, "budget", round(size * GIGABYTE)))
    settings.follow("undo memory", limit_undo)
    window.session.document_replaced.connect(limit_undo)
