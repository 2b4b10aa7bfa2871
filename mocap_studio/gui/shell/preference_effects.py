"""What each setting does to the window."""

from __future__ import annotations

from functools import partial

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.panel import Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.files.commands import FileCommands
from mocap_studio.gui.preferences.settings import Settings
from mocap_studio.gui.review.store import WORST_FIRST, FindingStore
from mocap_studio.gui.timeline.transport import Transport
from mocap_studio.gui.viewport.overlays.registry import OVERLAYS
from mocap_studio.gui.viewport.panel import ViewportPanel
from mocap_studio.gui.widgets.theme import THEMES, theme

GIGABYTE = 1 << 30


def put_into_effect(settings: Settings, session: Session, shell: Shell) -> None:
    _appearance(settings, session)
    _switches(settings, shell)
    _camera(settings, shell)
    _resources(settings, session, shell)


def _appearance(settings: Settings, session: Session) -> None:
    def restyle(_: object) -> None:
        wanted = THEMES[settings["theme"]], settings["text size"] / 100
        if wanted != (theme.colours, theme.text_scale):
            theme.use(*wanted)

    settings.follow("theme", restyle)
    settings.follow("text size", restyle)
    settings.follow("time", session.set_time_style)
    session.time_style_changed.connect(lambda: settings.set("time", session.time_style))


def _switches(settings: Settings, shell: Shell) -> None:
    """These are commands too, and are remembered however the user switches them."""
    viewport = shell.find(ViewportPanel)
    overlays = {overlay.setting: viewport.overlays[overlay.id] for overlay in OVERLAYS}
    others = {
        "follow": viewport.follow,
        "loop": shell.find(Transport).loop,
        "worst first": shell.find(Command, WORST_FIRST),
    }
    for key, command in (overlays | others).items():
        settings.follow(key, command.setChecked)
        command.triggered[bool].connect(partial(settings.set, key))  # type: ignore[index]


def _camera(settings: Settings, shell: Shell) -> None:
    navigation = shell.find(ViewportPanel).view.navigation
    settings.follow("orbit speed", lambda percent: setattr(navigation, "orbit_speed", percent / 100))
    settings.follow("zoom speed", lambda percent: setattr(navigation, "zoom_speed", percent / 100))
    settings.follow("invert orbit", partial(setattr, navigation, "inverts_orbit"))
    settings.follow("invert zoom", partial(setattr, navigation, "inverts_wheel"))


def _resources(settings: Settings, session: Session, shell: Shell) -> None:
    def limit_undo(_: object = None) -> None:
        session.document.undo_bytes = round(settings["undo memory"] * GIGABYTE)

    autosave = shell.find(FileCommands).autosave
    settings.follow("check in background", shell.find(FindingStore).set_checking_all)
    settings.follow("recovery delay", lambda seconds: autosave.set_delay(round(seconds * 1000)))
    settings.follow("take memory", lambda size: setattr(autosave, "budget", round(size * GIGABYTE)))
    settings.follow("undo memory", limit_undo)
    session.document_replaced.connect(limit_undo)
