"""The bar along the bottom: play controls, the time, the timeline and the speed."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QToolButton, QVBoxLayout, QWidget

from mocap_studio.gui.core.commands import Command, choices
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.key_hints import KeyHint, key
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.timeline.contact_bars import ContactBars
from mocap_studio.gui.timeline.playback import Playback
from mocap_studio.gui.timeline.ruler import Ruler
from mocap_studio.gui.widgets.basic import box, menu, toolbar
from mocap_studio.gui.widgets.theme import fixed_font, theme
from mocap_studio.model.take import Take

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
TIME_STYLES = {"frames": ("Frames", "", ""), "seconds": ("Seconds", "", ""), "timecode": ("Timecode", "", "")}


def frame_from_text(take: Take, text: str, in_seconds: bool) -> int | None:
    """Reads `120`, `1.5 s` or a timecode, whose leading fields may be left out."""
    text = text.strip().lower().replace(";", ":").replace(",", ".")
    try:
        if ":" in text:
            return take.timebase.frame_of(text, take.frames)
        number = float(text.removesuffix("s"))
        return round(number * take.fps if in_seconds or text.endswith("s") else number)
    except (ValueError, OverflowError):
        return None


class Transport(QWidget):
    time_entered = Signal()
    """The time field is done with the keyboard."""

    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self.session = session
        self.playback = playback = Playback(session)
        self.ruler = Ruler(session, editor)
        self.contacts = ContactBars(editor, self.ruler)

        play = Command(self, "Play or pause", playback.toggle, "Space", "play")
        playback.state_changed.connect(lambda playing: play.set_icon("pause" if playing else "play"))
        first = Command(
            self, "Go to start", lambda: session.set_playhead(playback.span[0]), "Ctrl+Left", "skip-previous"
        )
        last = Command(self, "Go to end", lambda: session.set_playhead(playback.span[1]), "Ctrl+Right", "skip-next")
        back = Command(self, "Previous frame", lambda: playback.step(-1), "Left", "chevron-left")
        forward = Command(self, "Next frame", lambda: playback.step(1), "Right", "chevron-right")
        self.loop = loop = Command(self, "Loop", lambda on: setattr(playback, "loop", on), "L", "repeat", checked=True)
        mark_in = Command(self, "Start range here", lambda: self._mark("start"), "I", "ray-start-arrow")
        mark_out = Command(self, "End range here", lambda: self._mark("end"), "O", "ray-end-arrow")
        clear = Command(self, "Clear range", lambda: session.select_range(None), "U", "selection-remove")
        self.styles = choices(self, TIME_STYLES, session.time_style, session.set_time_style)
        style_menu = menu(self, "Show time as", self.styles.values())

        self.time = QLineEdit()
        theme.changed.connect(self._show_style)
        self.time.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.time.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.time.setToolTip("Type a frame, seconds (1.5 s) or a timecode to go there")
        self.time.returnPressed.connect(self._go_to_typed)
        self.style_button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.style_button.setMenu(style_menu)

        self.speed = QComboBox()
        self.speed.addItems([f"{speed:g}×" for speed in SPEEDS])
        self.speed.setCurrentIndex(SPEEDS.index(1.0))
        self.speed.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        KeyHint(self, self.speed.setToolTip, lambda: f"Playback speed  ({key('[')} and {key(']')})")
        self.speed.currentIndexChanged.connect(lambda index: setattr(playback, "speed", SPEEDS[index]))

        buttons, marks = toolbar([first, back, play, forward, last]), toolbar([mark_in, mark_out, clear, None, loop])
        controls = box(QHBoxLayout(), buttons, self.time, self.style_button, self.ruler, marks, self.speed, spacing=4)
        box(QVBoxLayout(self), controls, self.contacts, margin=3, spacing=2)
        self.menu_entries = [
            *(play, back, forward),
            Command(self, "Ten frames back", lambda: playback.step(-10), "Shift+Left"),
            Command(self, "Ten frames on", lambda: playback.step(10), "Shift+Right"),
            Command(self, "Previous key", lambda: self.ruler.keys.step(-1), ","),
            Command(self, "Next key", lambda: self.ruler.keys.step(1), "."),
            *(first, last, None, mark_in, mark_out, clear, None, loop),
            Command(self, "Slower", lambda: self._change_speed(-1), "["),
            Command(self, "Faster", lambda: self._change_speed(1), "]"),
            style_menu,
        ]
        session.playhead_changed.connect(self._show_time)
        session.shown_changed.connect(self._show_time)
        session.time_style_changed.connect(self._show_style)
        self._show_style()

    def _mark(self, which: str) -> None:
        """An end that would come before the start, or the reverse, frees the other."""
        frame, selection = self.session.playhead, self.session.selection
        if which == "start":
            end = selection.end if selection.end is not None and selection.end >= frame else None
            self.session.select(replace(selection, start=frame, end=end))
        else:
            start = selection.start if selection.start is not None and selection.start <= frame else None
            self.session.select(replace(selection, start=start, end=frame))

    def _change_speed(self, steps: int) -> None:
        self.speed.setCurrentIndex(min(max(self.speed.currentIndex() + steps, 0), len(SPEEDS) - 1))

    def _show_style(self) -> None:
        style = self.session.time_style
        self.styles[style].setChecked(True)
        self.style_button.setText(f"{TIME_STYLES[style][0]} ▾")
        self.time.setFont(fixed_font())
        self.time.setFixedWidth(self.time.fontMetrics().horizontalAdvance("0" * (16 if style == "timecode" else 11)))
        self._show_time()

    def _show_time(self) -> None:
        self.time.setText(self.session.time_text(self.session.playhead) if self.session.shown else "")

    def _go_to_typed(self) -> None:
        if (take := self.session.shown) is not None:
            frame = frame_from_text(take, self.time.text(), self.session.time_style == "seconds")
            if frame is None:
                self.session.say(f"{self.time.text()} is no frame, time or timecode.", "warning")
            else:
                self.session.set_playhead(frame)
        if self.time.hasFocus():
            self.time_entered.emit()
        self._show_time()
