"""The icon in the picture formats that Windows and macOS want."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from mocap_studio.installation import RESOURCES

_SIDES = {".ico": 256, ".icns": 1024, ".png": 256}


def write_icon(path: Path) -> str:
    reader = QImageReader(str(RESOURCES / "icon.svg"))
    reader.setScaledSize(QSize(_SIDES[path.suffix], _SIDES[path.suffix]))
    if not reader.read().save(str(path)):
        raise OSError(f"Qt could not write {path}")
    return str(path)
