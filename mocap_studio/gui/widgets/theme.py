"""The colours of the dark and the light theme, and icons that follow them."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from string import Template

import qtawesome
from PySide6.QtCore import QDir, QObject, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from mocap_studio.installation import RESOURCES


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    canvas: str
    """Behind curves and lists."""
    raised: str
    border: str
    grid: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selected: str
    """Selected joints and samples."""
    playhead: str
    ghost: str
    filled: str
    """Marker samples that were computed, not measured."""
    good: str
    warning: str
    error: str
    x: str
    y: str
    z: str
    left: str
    right: str
    centre: str
    sky: str
    floor: str


DARK = Colours(
    window="#16181d", panel="#1f2229", canvas="#191b21", raised="#2b2f39", border="#343945", grid="#272b34",
    text="#dde1e8", muted="#8f97a6", accent="#4c9ffe", on_accent="#0b1420", selected="#ffd75e", playhead="#f2f4f8",
    ghost="#8791a3", good="#5fca8b", warning="#f0b449", error="#ff7272", x="#f2666a", y="#6fcf6a", z="#5b9dff",
    left="#3fc1c9", right="#f08a4b", centre="#c5cbd6", sky="#20242d", floor="#363c49", filled="#c792ff",
)  # fmt: skip
LIGHT = Colours(
    window="#dfe2e8", panel="#f2f3f6", canvas="#fcfcfd", raised="#e4e7ed", border="#c5cad4", grid="#e6e8ed",
    text="#1e222a", muted="#5f6776", accent="#1768d1", on_accent="#ffffff", selected="#d99a00", playhead="#1e222a",
    ghost="#7d8696", good="#1d8449", warning="#9c6300", error="#c62f2f", x="#d5333a", y="#2b9430", z="#2466dd",
    left="#12949e", right="#dc6420", centre="#8a93a3", sky="#eceff4", floor="#cdd2db", filled="#8a3fd6",
)  # fmt: skip
THEMES = {"dark": DARK, "light": LIGHT}


class _Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours, self.text_scale = DARK, 1.0
        self._system_font: QFont | None = None

    def use(self, colours: Colours, text_scale: float = 1.0) -> None:
        self.colours, self.text_scale = colours, text_scale
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setStyle("Fusion")
        self._system_font = self._system_font or application.font()
        application.setFont(scaled(self._system_font, text_scale))
        application.setPalette(_palette(colours))
        resources = RESOURCES
        QDir.setSearchPaths("resources", [str(resources)])
        sheet = (resources / "theme.qss").read_text(encoding="utf-8")
        application.setStyleSheet(Template(sheet).substitute(asdict(colours), title_size=f"{11 * text_scale:.1f}pt"))
        self.changed.emit()


theme = _Theme()


def scaled(font: QFont, factor: float) -> QFont:
    made = QFont(font)
    if font.pointSizeF() > 0:
        made.setPointSizeF(font.pointSizeF() * factor)
    else:
        made.setPixelSize(round(font.pixelSize() * factor))
    return made


def fixed_font() -> QFont:
    return scaled(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont), theme.text_scale)


def colour(name: str, opacity: float = 1.0) -> QColor:
    """A field of `Colours`, in the present theme."""
    value = QColor(getattr(theme.colours, name))
    value.setAlphaF(opacity)
    return value


def icon(name: str, tint: str = "text") -> QIcon:
    """A Material Design icon, in the present theme."""
    shades = {"color": colour(tint), "color_on": colour("accent"), "color_disabled": colour("muted", 0.45)}
    return qtawesome.icon(f"mdi6.{name}", **shades)


def _palette(colours: Colours) -> QPalette:
    role, palette = QPalette.ColorRole, QPalette(QColor(colours.raised), QColor(colours.panel))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    shades = dict.fromkeys(texts, colours.text) | {
        role.Base: colours.canvas,
        role.AlternateBase: colours.panel,
        role.ToolTipBase: colours.raised,
        role.PlaceholderText: colours.muted,
        role.Highlight: colours.accent,
        role.Accent: colours.accent,
        role.Link: colours.accent,
        role.HighlightedText: colours.on_accent,
    }
    for which, shade in shades.items():
        palette.setColor(which, QColor(shade))
    for which in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, which, QColor(colours.ghost).darker(115))
    return palette
