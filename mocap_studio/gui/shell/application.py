"""Starts the window."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector

from mocap_studio.errors import MocapError
from mocap_studio.formats.base import ReadOptions
from mocap_studio.formats.registry import formats
from mocap_studio.gui.core.prompts import alert
from mocap_studio.gui.preferences.settings import stored
from mocap_studio.gui.shell.desktop import DesktopApplication
from mocap_studio.gui.shell.error_guard import ErrorGuard, explain_failed_start
from mocap_studio.gui.shell.main_window import MainWindow
from mocap_studio.gui.viewport.render.surface import prepare_opengl
from mocap_studio.gui.widgets.theme import THEMES, theme
from mocap_studio.plugins import failures
from mocap_studio.user.preferences import Preferences

_COLLECT_SECONDS = 0.2
_SWITCH_SECONDS = 0.0002
"""Each Qt and GL call lets go of the GIL, and waits this long to get it back from a busy worker. Default: 5 ms."""


def start_application() -> DesktopApplication:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & os.environ.keys():
        raise MocapError("There is no screen to open the window on. `mocap-studio --help` lists the commands.")
    sys.setswitchinterval(_SWITCH_SECONDS)
    prepare_opengl()
    application = DesktopApplication()
    # Garbage that a worker collects may hold a QObject, whose end there can deadlock with the window's thread.
    application.setProperty("collector", GarbageCollector(_COLLECT_SECONDS))
    preferences = Preferences()
    theme.use(THEMES[stored(preferences, "theme")], stored(preferences, "text size") / 100)
    return application


def launch(paths: Sequence[Path], options: ReadOptions) -> int:
    application = start_application()
    try:
        window = MainWindow()
    except Exception as error:
        if not (sys.stderr and sys.stderr.isatty()):  # Started from an icon, it would just never appear.
            explain_failed_start(error)
        raise
    ErrorGuard(window).install()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # recovery has the edits
    application.asked_to_open.connect(window.files.open_paths)
    if paths:
        window.files.open_paths(list(paths), options)
    else:
        window.files.opener.offer_last_project()
        if window.menus.settings["demo at start"]:
            window.open_demo()
    window.show()
    if formats() and failures:
        alert(window, "Some plugins could not be loaded. Everything else works.", "\n\n".join(failures))
    warm_up()
    return application.exec()


def warm_up() -> threading.Thread:
    """Loads what the first preview would wait for, and spares the collector the libraries' many objects."""

    def load() -> None:
        for module in ("scipy.ndimage", "scipy.interpolate"):
            import_module(module)
            gc.freeze()

    gc.freeze()
    thread = threading.Thread(target=load, daemon=True)
    thread.start()
    return thread
