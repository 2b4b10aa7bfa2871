"""The curve editor: its toolbar, legend and plot."""

from __future__ import annotations

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.curves.commands import CurveCommands
from mocap_studio.gui.curves.drawing.legend import Legend
from mocap_studio.gui.curves.editing.edits import Edits
from mocap_studio.gui.curves.fields import ValueField
from mocap_studio.gui.curves.plot import Plot
from mocap_studio.gui.curves.toolbar import CurveToolbar
from mocap_studio.gui.curves.tools import Tools
from mocap_studio.gui.curves.traces.content import Content
from mocap_studio.gui.widgets.basic import box


class CurvePanel(QWidget):
    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self.session = session
        self.content, self.tools = Content(session, self), Tools(self)
        self.edits = Edits(self.content, editor, self.tools)
        self.plot, self.legend = Plot(self.content, editor, self.tools), Legend(self.content)
        self.value_field = ValueField(self.edits)
        self.commands = CurveCommands(self, self.plot, self.edits, self._start_typing)
        self.paths = self.commands.paths
        self.toolbar = CurveToolbar(self.commands, self.value_field)
        self.value_field.done.connect(self.plot.setFocus)
        self.commands.slider.done.connect(self.plot.setFocus)
        for field in self.toolbar.settings.values():
            field.done.connect(self.plot.setFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setLayout(
            box(QVBoxLayout(), self.toolbar, box(QHBoxLayout(), self.legend, self.plot, spacing=0), spacing=0)
        )

    def sizeHint(self) -> QSize:
        return QSize(1100, 260)

    def frame_selection(self) -> None:
        self.plot.navigator.frame_selection()

    def frame_all(self) -> None:
        self.plot.navigator.frame_all()

    def _start_typing(self) -> None:
        if (hit := self.plot.hit) and not self.content.picked:
            self.content.pick([hit.trace], self.content.span or (hit.frame, hit.frame))
        if not self.edits.typing_targets:
            self.session.say("Select samples first: click one, or drag a box round some.", "warning")
            return
        self.commands.tool_commands["select"].setChecked(True)
        self.value_field.setFocus()
        self.value_field.selectAll()


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    panel = CurvePanel(session, editor)
    commands = panel.commands
    return PanelContents(panel, {"Curves": [None, *commands.menu_entries], "Keys": [None, *commands.key_entries]})


CURVES = Panel("Curves", "Curves", Area.BOTTOM, _create)
