"""What goes into the application beyond what PyInstaller finds by itself, and what stays out."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

EXCLUDED_MODULES = [
    *("tkinter", "turtle", "turtledemo", "idlelib", "test", "lib2to3", "ensurepip", "venv", "pydoc_data", "distutils"),
    *("antigravity", "this", "curses", "dbm", "nis", "readline"),  # readline and gdbm are under the GPL
    *("setuptools", "pkg_resources", "pip", "PyInstaller", "pygments", "PySide6.QtNetwork"),
    *("dask.array", "dask.dataframe", "dask.bag"),
]
_UNUSED_QT = (
    *("virtualkeyboard", "qt6qml", "qt6quick", "qpdf", "qt6pdf", "qt6network", "/translations/"),
    *("eglfs", "egldeviceintegrations", "linuxfb", "minimalegl", "qvnc", "vkkhrdisplay", "qgtk3", "/generic/"),
)
_CARRIED_LINUX_LIBRARIES = (
    *("libpython", "libssl", "libcrypto", "libsqlite3", "libffi", "libbz2", "liblzma", "libuuid", "libmpdec"),
    *("libxcb-cursor", "libxcb-icccm", "libxcb-image", "libxcb-keysyms", "libxcb-render-util", "libxcb-util"),
    *("libxcb-shape", "libxcb-xkb", "libxkbcommon"),
)
"""Desktops often lack these. The rest must be the system's own: an older libstdc++ breaks a newer graphics driver."""


def _files(package: str) -> Iterator[tuple[Path, Path]]:
    """Each file, and its path from the package's parent."""
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is not installed"
    folder = Path(spec.origin).parent
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            yield path, path.relative_to(folder.parent)


def modules(package: str) -> list[str]:
    """All of them, since commands and entry points are imported by name."""
    names = (".".join(place.with_suffix("").parts) for _, place in _files(package) if place.suffix == ".py")
    return [name.removesuffix(".__init__") for name in names if not name.endswith("__main__")]


def resources(package: str) -> list[tuple[str, str]]:
    from mocap_studio.installation import RESOURCES

    files = (path for path in RESOURCES.rglob("*") if path.is_file())
    return [(str(path), str(Path(package, "resources", path.parent.relative_to(RESOURCES)))) for path in files]


def standard_library() -> list[str]:
    """A plugin may need any of it."""
    public = (name for name in sys.stdlib_module_names if not name.startswith("_"))
    return sorted(name for name in public if name not in EXCLUDED_MODULES and find_spec(name))


def wanted(entries: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """Filters one of PyInstaller's tables of name, source and kind."""
    return [entry for entry in entries if not _is_unused_qt(*entry[:2]) and not _is_left_to_the_system(*entry)]


def _is_unused_qt(name: str, source: str) -> bool:
    place = Path(name).as_posix().lower()
    return "PySide6" in name + source and any(word in place for word in _UNUSED_QT)


def _is_left_to_the_system(name: str, source: str, kind: str) -> bool:
    from_system = sys.platform == "linux" and kind == "BINARY" and not Path(source).is_relative_to(sys.prefix)
    return from_system and not name.startswith(_CARRIED_LINUX_LIBRARIES)
