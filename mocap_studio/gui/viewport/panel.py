"""The viewport with its toolbar and commands."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QMenu, QSizePolicy, QVBoxLayout, QWidget

from mocap_studio.gui.core.commands import Command, choices
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.key_hints import KeyHint, key
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.viewport.character_commands import CharacterCommands
from mocap_studio.gui.viewport.four_views import FourViews
from mocap_studio.gui.viewport.overlays.base import ViewportOverlay
from mocap_studio.gui.viewport.overlays.registry import OVERLAYS
from mocap_studio.gui.viewport.tools.keying_switch import KeyingSwitch
from mocap_studio.gui.viewport.view import View
from mocap_studio.gui.widgets.basic import box, fill, label, toolbar
from mocap_studio.gui.widgets.spin_box import SpinBox

_ANGLES = {"perspective": "5", "front": "1", "side": "3", "top": "7"}
_MODES = {
    "select": ("Select tool", "Shift+Q", "cursor-default-outline"),
    "move": ("Move tool", "Shift+W", "cursor-move"),
    "rotate": ("Rotate tool", "Shift+E", "rotate-orbit"),
}
_ARRANGEMENTS = {
    "alone": ("Current take alone", "", ""),
    "together": ("Selected takes together", "", ""),
    "beside": ("Selected takes side by side", "", ""),
}


class ViewportPanel(QWidget):
    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        view = self.view = View(session, editor)
        self.views = FourViews(view, editor)
        self.four = Command(self, "Four views", self.views.show_all, "4", "view-grid-outline", checked=False)
        options = {angle: (f"{angle.title()} view", key, "") for angle, key in _ANGLES.items()}
        self.angles = choices(self, options, "perspective", view.turn_to)
        for angle, command in self.angles.items():
            command.setIconText(angle.title())
        self.follow = Command(self, "Follow the body", self._follow, "W", "camera-control", checked=True)
        self.overlays = {overlay.id: self._overlay_command(overlay) for overlay in OVERLAYS}
        self.modes = choices(self, _MODES, "select", self._set_mode)
        self.local = Command(self, "Pose in local axes", self._use_local, "Shift+L", "axis", checked=False)
        self.arrangements = choices(self, _ARRANGEMENTS, "alone", view.other_takes.arrange)
        tip = "Show the selected takes: alone, together, side by side"
        self.several = Command(self, "Next way to show takes", self._rearrange, "Shift+V", "account-multiple", tip=tip)
        self.character_commands = CharacterCommands(view, editor)
        self.menu_entries: list[QAction | QMenu | None] = [
            *self.modes.values(),
            self.local,
            None,
            *self.angles.values(),
            self.four,
            None,
            self.follow,
            *self.overlays.values(),
            self.character_commands.menu,
            None,
            *self.arrangements.values(),
            self.several,
        ]
        self.notice = label(tone="warning", wrap=True)
        self.notice.setMargin(6)
        self.notice.hide()
        box(QVBoxLayout(self), self._toolbar(), self.notice, self.views, spacing=0).setStretchFactor(self.views, 1)
        view.angle_changed.connect(lambda angle: self.angles[angle].setChecked(True))
        # It fires while the view paints, which is no time to change the layout.
        view.opengl_failed.connect(self._explain, Qt.ConnectionType.QueuedConnection)

    def sizeHint(self) -> QSize:
        return QSize(900, 560)

    def frame_selection(self) -> None:
        self.view.frame_selection()

    def frame_all(self) -> None:
        self.view.frame_all()

    def _overlay_command(self, overlay: ViewportOverlay) -> Command:
        show = partial(self.view.show_overlay, overlay.id)
        return Command(self, overlay.label, show, overlay.shortcut, overlay.icon, overlay.default, overlay.tip)

    def _toolbar(self) -> QWidget:
        bar, gap = toolbar([*self.angles.values(), self.four]), QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        fill(bar, [None, *self.modes.values(), self.local])
        for field in (*self._spread_fields(), gap):
            bar.addWidget(field)
        framing = Command(self, "Frame", self.frame_selection, icon="crop-free")
        KeyHint(framing, framing.setToolTip, lambda: f"Frame the selection  ({key('F')})")
        fill(bar, [framing, self.follow, self.several, None, self.character_commands.next_look])
        fill(bar, [self.overlays[overlay.id] for overlay in OVERLAYS if overlay.icon])
        return bar

    def _follow(self, following: bool) -> None:
        self.views.for_each("follow", lambda view: view.set_following(following))

    def _set_mode(self, mode: str) -> None:
        self.views.for_each("tool", lambda view: view.posing.set_mode(mode))

    def _rearrange(self) -> None:
        commands = list(self.arrangements.values())
        following = commands[(list(self.arrangements).index(self.view.other_takes.arrangement) + 1) % len(commands)]
        self.view.session.say(f"{following.text()}.")
        following.setChecked(True)

    def _use_local(self, local: bool) -> None:
        self.view.posing.choose("axes", "local" if local else "world")

    def _spread_fields(self) -> tuple[QWidget, QWidget]:
        posing, write, falloff = self.view.posing, QComboBox(), SpinBox(suffix=" s", singleStep=0.1, maximum=60)
        write.addItems(["Spread", "Key"])
        write.setToolTip("Ease a pose in and out round the playhead or range, or set one key on the layer")
        write.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        write.currentTextChanged.connect(lambda text: posing.choose("write", text.lower()))
        write.currentTextChanged.connect(lambda text: falloff.setEnabled(text == "Spread"))
        KeyingSwitch(self.view.session, write)
        falloff.setToolTip("Falloff: how long the change takes to ease in, and out")
        falloff.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        falloff.setValue(posing.settings["falloff"])
        falloff.valueChanged.connect(partial(posing.choose, "falloff"))
        return write, falloff

    def _explain(self, problem: str) -> None:
        self.notice.setText(
            f"The lit view needs OpenGL 3.3, but {problem}. The figure is drawn flat, and everything else works. "
            "A newer graphics driver, or Mesa, brings it back."
        )
        self.notice.show()
