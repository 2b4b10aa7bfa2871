"""File › Render preview."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.formats import naming
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.prompts import wait_for
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.render.preview import SIZES, Preview
from mocap_studio.gui.viewport.camera.controller import Angle

_KINDS = {".mp4": "MP4 video", ".gif": "GIF animation", ".png": "PNG contact sheet"}
_SIZES = ((640, 360), (1280, 720), (1920, 1080), (1080, 1080), (3840, 2160))
_RATES = (12, 24, 25, 30, 50)
Button = QDialogButtonBox.StandardButton


class RenderDialog(QDialog):
    """It keeps its settings from one take to the next."""

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self.session, self.queue, self._window = session, JobQueue(self), window
        self.command = Command(window, "Render preview…", self.open, tip="Make an MP4, a GIF or a contact sheet")
        self._folder: Path | None = None
        self.setWindowTitle("Render preview")
        self.kind, self.sizes, self.rate, self.view = QComboBox(), QComboBox(), QComboBox(), QComboBox()
        self.kind.addItems(list(_KINDS.values()))
        self.sizes.addItems([f"{width} × {height}" for width, height in _SIZES])
        self.rate.addItems(["Automatic", *(f"{rate} fps" for rate in _RATES)])
        self.view.addItems([angle.capitalize() for angle in get_args(Angle)])
        buttons, form = QDialogButtonBox(Button.Ok | Button.Cancel), QFormLayout(self)
        buttons.button(Button.Ok).setText("Render…")
        for title, field in (("Make", self.kind), ("Size", self.sizes), ("Rate", self.rate), ("View", self.view)):
            form.addRow(title, field)
        form.addRow(buttons)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._render)
        self.kind.currentIndexChanged.connect(self._suit_kind)
        session.current_changed.connect(self._enable)
        self._suit_kind()
        self._enable()

    @property
    def _suffix(self) -> str:
        return list(_KINDS)[self.kind.currentIndex()]

    def _enable(self) -> None:
        self.command.setEnabled(self.session.take is not None)

    def _suit_kind(self) -> None:
        self.sizes.setCurrentIndex(_SIZES.index(SIZES[self._suffix]))
        self.rate.setEnabled(self._suffix != ".png")

    def _render(self) -> None:
        """Edits that are still running belong in the preview."""
        session = self.session
        if not wait_for(self._window, session.queue) or session.entry is None or session.take is None:
            return
        take, source = replace(session.take, name=session.entry.name), session.entry.source
        folder = self._folder or (source.path.parent if source else Path.home())
        offered = folder / naming.expand("{take}" + self._suffix, take, 1)
        wanted = f"{_KINDS[self._suffix]} (*{self._suffix})"
        name, _ = QFileDialog.getSaveFileName(self._window, "Render preview", str(offered), wanted)
        if not name:
            return
        path = Path(name if Path(name).suffix.lower() in _KINDS else name + self._suffix)
        size, rate = _SIZES[self.sizes.currentIndex()], (None, *_RATES)[self.rate.currentIndex()]
        try:
            if str(path) != name and path.exists():
                raise MocapError(f"{path} exists. To replace it, choose it by its full name.")
            preview = Preview(path, size, rate, get_args(Angle)[self.view.currentIndex()])
        except MocapError as error:
            session.complain(str(error))
            return
        self._folder = path.parent
        self.queue.submit(f"Rendering {path.name}", partial(preview.write, take), session.say, session.complain)
