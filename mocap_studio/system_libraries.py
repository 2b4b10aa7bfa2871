"""The Linux libraries that Qt needs and pip cannot bring. run.py uses this before anything is installed."""

from __future__ import annotations

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

# What Qt's window and its X11 plugin link to, and the Debian package of each.
LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-glx.so.0": "libxcb-glx0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def has_library(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


def missing_libraries() -> dict[str, str]:
    """With the Debian package of each."""
    needed = LIBRARIES if sys.platform == "linux" else {}
    return {name: package for name, package in needed.items() if not has_library(name)}


def library_advice() -> str:
    """Empty if none is missing."""
    missing = missing_libraries()
    if not missing:
        return ""
    return (
        f"This system lacks {', '.join(missing)}. On Debian or Ubuntu:\n"
        f"  sudo apt-get install {' '.join(missing.values())}"
    )


def x11_plugin_fails() -> bool:
    """Qt would abort, and blame libxcb-cursor whichever library is missing.

    The plugin itself is tried, since it may find libraries that the system does not.
    """
    unasked = "xcb" if os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY") else ""
    if (os.environ.get("QT_QPA_PLATFORM") or unasked) != "xcb" or not (qt := find_spec("PySide6")) or not qt.origin:
        return False
    plugin = Path(qt.origin).parent / "Qt" / "plugins" / "platforms" / "libqxcb.so"
    return plugin.is_file() and not has_library(str(plugin))
