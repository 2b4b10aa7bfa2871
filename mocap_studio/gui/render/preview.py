"""Writes a take as an MP4, a GIF or a contact sheet."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from math import ceil, sqrt
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QFontDatabase, QGuiApplication, QImage, QImageWriter, QPainter

from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.gui.render.stills import Stills
from mocap_studio.gui.viewport.camera.controller import Angle
from mocap_studio.gui.viewport.scene.character_cache import CharacterCache
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array
from mocap_studio.media.containers import require_av
from mocap_studio.media.films import Film, write_gif, write_mp4
from mocap_studio.media.sound import sound_under
from mocap_studio.model.pose import spread_frames
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import exact_rate, rate_text
from mocap_studio.progress import Progress, counted, part, silent

SIZES = {".mp4": (1280, 720), ".gif": (640, 360), ".png": (1920, 1080)}
SIDES = (160, 4096)
_MOST_FPS = {".mp4": 240, ".gif": 50}
_GIF_FPS, _USUAL_FPS = 25, 30
_SHEET_PICTURES, _GUTTER = 15, 2


@dataclass(frozen=True)
class Preview:
    path: Path
    size: tuple[int, int] | None = None
    fps: float | None = None
    view: Angle = "perspective"

    def __post_init__(self) -> None:
        if self.kind not in SIZES:
            raise FileError(self.path, "a preview is an .mp4, a .gif, or a .png for a contact sheet.")
        if self.size and not all(SIDES[0] <= side <= SIDES[1] for side in self.size):
            raise MocapError(f"Each side of a preview must be from {SIDES[0]} to {SIDES[1]} pixels.")
        if self.kind in _MOST_FPS:
            if self.fps is not None and not 1 <= self.fps <= _MOST_FPS[self.kind]:
                raise MocapError(f"The frame rate of a {self.kind} file must be from 1 to {_MOST_FPS[self.kind]}.")
            require_av()

    @property
    def kind(self) -> str:
        return self.path.suffix.lower()

    def write(self, take: Take, progress: Progress = silent) -> str:
        """Says what was written, and what had to be left out."""
        written = self._write(take, progress)
        if not (take.media.character or take.media.scenery):
            return written
        characters = CharacterCache(None, lambda: None, lambda problem: None)
        characters.character(take, 0)
        characters.scenery(take)
        return " ".join([written, *characters.problems])

    def _write(self, take: Take, progress: Progress) -> str:
        for kind in ("video", "sound"):
            if (used := take.media.of(kind)) and Path(used.path).resolve() == self.path.resolve():
                raise FileError(self.path, f"is the {kind} of {take.name}. Give the preview another name.")
        width, height = self.size or SIZES[self.kind]
        if self.kind == ".png":
            sheet = QBuffer()
            QImageWriter(sheet, b"png").write(contact_sheet(take, width, height, self.view, progress))
            with atomic_write(self.path) as stream:
                stream.write(sheet.data().data())
            return f"Wrote {self.path}: a contact sheet of {take.name}."
        film = self._film(take, width - width % 2, height - height % 2)  # H.264 needs even sides
        heard = take.media.sound if self.kind == ".mp4" else None
        sound = sound_under(take, heard, part(progress, 0, 0.02)) if heard else None
        with atomic_write(self.path) as stream:
            if self.kind == ".gif":
                write_gif(stream, film, progress)
            else:
                write_mp4(stream, film, sound, part(progress, 0.02, 1))
        with_sound = ", with sound" if heard else ""
        return f"Wrote {self.path}: {film.count} frames at {rate_text(film.rate)} fps{with_sound}."

    def _film(self, take: Take, width: int, height: int) -> Film:
        """By default every so-many-th frame, so that the motion does not judder."""
        usual = take.fps / max(round(take.fps / _USUAL_FPS), 1) if self.kind == ".mp4" else _GIF_FPS
        rate, stills = exact_rate(self.fps or max(usual, 1)), Stills(take, width, height, self.view)
        rate = rate.limit_denominator(1001)
        step = take.timebase.rate / rate

        def picture(number: int) -> Array:
            return _pixels(stills.at(min(round(number * step), take.frames - 1)))

        return Film(picture, ceil(take.frames / step), rate, (width, height))


def contact_sheet(take: Take, width: int, height: int, view: Angle, progress: Progress = silent) -> QImage:
    """Frames at even steps from the first to the last, in rows."""
    frames = spread_frames(take, _SHEET_PICTURES).tolist()
    rows = min((1, 3, 5), key=lambda rows: abs(rows - sqrt(len(frames) * height / width)))
    columns = ceil(len(frames) / rows)
    across, down = width // columns, height // rows
    stills = Stills(take, across - _GUTTER, down - _GUTTER, view)
    sheet = QImage(width, height, QImage.Format.Format_RGB32)
    sheet.fill(colour("border"))
    with QPainter(sheet) as painter:
        for index, frame in enumerate(counted(frames, progress)):
            row, column = divmod(index, columns)
            painter.drawImage(column * across + _GUTTER // 2, row * down + _GUTTER // 2, stills.at(frame))
    return sheet


def start_without_window() -> list[str]:
    """Starts Qt for drawing alone, and gives warnings. Only Linux needs a platform that wants no screen."""
    if QGuiApplication.instance() is None:
        QGuiApplication(["mocap-studio", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    return [] if QFontDatabase.families() else ["No font is installed, so the name and timecode cannot be drawn."]


def _pixels(image: QImage) -> Array:
    image = image.convertToFormat(QImage.Format.Format_RGB888)
    rows = np.array(image.constBits()).reshape(image.height(), -1)
    return rows[:, : 3 * image.width()].reshape(image.height(), -1, 3)
