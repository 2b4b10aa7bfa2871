"""The figures of a table of paired joints, and their larger window."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from mocap_studio.gui.core.commands import Command, choices
from mocap_studio.gui.operation.figure_canvas import FigureCanvas
from mocap_studio.gui.operation.stick_figure import StickFigure
from mocap_studio.gui.widgets.basic import box, label
from mocap_studio.model.take import Take
from mocap_studio.operations.core.pairs import PairTable

DOCKED_HEIGHT = 170
_VIEWS = {"body": ("Body", "", ""), "left": ("Left hand", "", ""), "right": ("Right hand", "", "")}
_SHARED_KEYS = ("Return", "Space")
"""Apply and Play work from the larger window too."""
_HELP = (
    "Click a joint of each figure to pair them, and right-click one to unpair it. Ctrl and the wheel zoom, "
    "and a drag pans. Grey joints have no partner, and those ringed in red should have one."
)


def _button(command: Command) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(command)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


class FigurePair(QWidget):
    paired = Signal(str, str)
    pointed = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._takes: tuple[Take | None, ...] = (None, None)
        self.canvas, self.large_canvas, self.large = FigureCanvas(docked=True), FigureCanvas(), QDialog(self)
        self._canvases = (self.canvas, self.large_canvas)
        self.canvas.setFixedHeight(DOCKED_HEIGHT)
        self.views = choices(self, _VIEWS, "body", lambda view: None)
        for view, command in self.views.items():
            command.triggered.connect(partial(self._show_view, view))
        self.enlarge = Command(self, "Larger", self._enlarge, icon="arrow-expand", tip=f"A larger window. {_HELP}")
        bar = box(QHBoxLayout(), *map(_button, self.views.values()), None, _button(self.enlarge), spacing=0)
        box(QVBoxLayout(self), bar, self.canvas, spacing=2)

        self.large.setWindowTitle("Joint map")
        side = box(QVBoxLayout(), *map(_button, self.views.values()), None, words := label(_HELP, "muted", wrap=True))
        words.setFixedWidth(150)
        page = box(QHBoxLayout(self.large), side, self.large_canvas, margin=6)
        page.setStretchFactor(self.large_canvas, 1)
        for canvas in self._canvases:
            canvas.paired.connect(self.paired)
            canvas.pointed.connect(self.pointed)

    def show_pairs(self, table: PairTable) -> None:
        self.setVisible(table.figures is not None)
        takes = table.figures[::-1] if table.figures else (None, None)
        paired = [row for row in table.rows if row.partner]
        names = ({row.partner for row in paired}, {row.name for row in paired})
        figures = tuple(
            self.canvas.figures[number] if take is self._takes[number] else StickFigure(take, names[number])
            for number, take in enumerate(takes)
            if take is not None
        )
        self._takes = takes
        for canvas in self._canvases:
            canvas.show_pairs(table, figures)

    def mark(self, name: str) -> None:
        for canvas in self._canvases:
            canvas.mark(name)

    def _show_view(self, view: str, _checked: bool = True) -> None:
        for canvas in self._canvases:
            canvas.show_view(view)

    def _enlarge(self) -> None:
        """Low in the main window, which leaves the preview in sight."""
        if not self.large.isVisible():
            window = self.parentWidget()
            while window is not None and (above := window.parentWidget()) is not None:
                window = above  # past a floating dock
            assert window is not None
            self.large.addActions([a for a in window.findChildren(Command) if a.default_key in _SHARED_KEYS])
            main = window.geometry()
            height = max(main.height() // 2, 360)
            self.large.setGeometry(main.left(), main.bottom() - height, max(main.width() * 2 // 3, 600), height)
        self.large.show()
        self.large.raise_()
