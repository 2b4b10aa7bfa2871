"""Starts the window."""

from __future__ import annotations

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from logging.handlers import RotatingFileHandler
from pathlib import Path

from mocap_studio.errors import MocapError
from mocap_studio.formats.base import ReadOptions
from mocap_studio.formats.registry import formats
from mocap_studio.gui.desktop import DesktopApplication
from mocap_studio.gui.files.prompts import alert
from mocap_studio.gui.jobs import plain_words
from mocap_studio.gui.main_window import MainWindow
from mocap_studio.gui.theme import DARK, THEMES, theme
from mocap_studio.gui.viewport.surface import prepare_opengl
from mocap_studio.plugins import failures
from mocap_studio.workspace.preferences import Preferences
from mocap_studio.workspace.user_folder import user_folder

_SWITCH_SECONDS = 0.0002
"""Each Qt and GL call lets go of the GIL, and waits this long to get it back from a busy worker. Default: 5 ms."""


def start_application() -> DesktopApplication:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & os.environ.keys():
        raise MocapError("There is no screen to open the window on. `mocap-studio --help` lists the commands.")
    sys.setswitchinterval(_SWITCH_SECONDS)
    prepare_opengl()
    application = DesktopApplication()
    theme.use(THEMES.get(Preferences().get("theme", "dark"), DARK))
    return application


def launch(paths: Sequence[Path], options: ReadOptions) -> int:
    application = start_application()
    _log_to_file()
    window = MainWindow()
    sys.excepthook = lambda kind, error, trace: window.session.complain(plain_words(error))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # recovery has the edits
    application.asked_to_open.connect(window.files.open_paths)
    if paths:
        window.files.open_paths(list(paths), options)
    else:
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


def _log_to_file() -> None:
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    with suppress(OSError):
        user_folder().mkdir(parents=True, exist_ok=True)
        handlers.append(RotatingFileHandler(user_folder() / "errors.log", "a", 1 << 20, 1, "utf-8", delay=True))
    logging.basicConfig(handlers=handlers, format="%(asctime)s %(message)s", force=True)
