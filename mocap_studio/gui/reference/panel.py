"""The Reference panel: the video's picture, and the controls of video and sound."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.reference.backdrop import Backdrop, draw_centred
from mocap_studio.gui.reference.feed import Feed
from mocap_studio.gui.reference.soundtrack import Soundtrack
from mocap_studio.gui.timeline.transport import Transport
from mocap_studio.gui.viewport.panel import ViewportPanel
from mocap_studio.gui.widgets.basic import box, label, plain_tip, toolbar
from mocap_studio.gui.widgets.spin_box import SpinBox
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.media.video import IMAGE_SUFFIXES
from mocap_studio.model.media import LENSES, VIEWPORT_LENS, Kind, SavedCamera
from mocap_studio.model.selection import Selection
from mocap_studio.operations.media import DAY, AttachSound, AttachVideo, DetachMedia

_FILMS = (".mp4", ".mov", ".m4v", ".mkv", ".avi", ".mxf", ".mts", ".webm")
_SUFFIXES = {"video": (*_FILMS, *IMAGE_SUFFIXES), "sound": (".wav", ".aif", ".aiff", ".flac", ".mp3", ".m4a", *_FILMS)}


def _number_field(tip: str, suffix: str, limits: tuple[float, float], decimals: int) -> SpinBox:
    field = SpinBox(suffix=suffix, decimals=decimals, minimum=limits[0], maximum=limits[1])
    field.setKeyboardTracking(False)
    field.setFixedWidth(96)
    field.setToolTip(tip)
    return field


class _Screen(QWidget):
    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self._feed = feed
        self.setMinimumSize(280, 60)
        feed.changed.connect(self.update)
        feed.session.shown_changed.connect(self.update)

    @property
    def message(self) -> str:
        """In place of a picture."""
        take = self._feed.session.take
        if take is None or take.media.video is None:
            return "Attach a video, or any image of a sequence."
        return self._feed.problem or "The video has no picture at this time."

    def paintEvent(self, event: QPaintEvent) -> None:
        image, room = self._feed.image, QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(room, colour("canvas"))
            if image is not None:
                draw_centred(painter, image, room, min(room.height(), room.width() * image.height() / image.width()))
            else:
                painter.setPen(colour("warning" if self._feed.problem else "muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(room.adjusted(8, 0, -8, 0), flags, self.message)


class _Row(QWidget):
    """The file of one kind, and its offset."""

    def __init__(self, kind: Kind, editor: Editor) -> None:
        super().__init__()
        self._kind, self._editor, self._session = kind, editor, editor.session
        self._attaching = AttachVideo if kind == "video" else AttachSound
        icon = "filmstrip" if kind == "video" else "waveform"
        self.attach = Command(self, f"Attach {kind}…", self._choose, icon=icon)
        self.detach = Command(
            self, f"Detach {kind}", partial(editor.perform, DetachMedia(kind), Selection()), icon="close"
        )
        self.name = label()
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.offset = _number_field(f"Offset: the {kind} starts this long after the take", " s", (-DAY, DAY), 3)
        self.offset.valueChanged.connect(lambda offset: editor.perform(self._attaching(offset=offset), Selection()))
        row = box(QHBoxLayout(self), toolbar([self.attach]), self.name, self.offset, toolbar([self.detach]), spacing=2)
        row.setStretchFactor(self.name, 1)
        self._session.shown_changed.connect(self._show)
        self._show()

    def _choose(self) -> None:
        source = self._session.entry.source if self._session.entry else None
        patterns = " ".join(f"*{suffix}" for suffix in _SUFFIXES[self._kind])
        folder, wanted = str(source.path.parent if source else ""), f"{self._kind.title()} ({patterns});;All files (*)"
        name, _ = QFileDialog.getOpenFileName(self.window(), f"Attach {self._kind}", folder, wanted)
        if name:
            self._editor.perform(self._attaching(name), Selection())

    def _show(self) -> None:
        take = self._session.take
        attached = take.media.of(self._kind) if take else None
        self.attach.setEnabled(take is not None)
        self.detach.setEnabled(attached is not None)
        self.offset.setEnabled(attached is not None)
        self.name.setText(Path(attached.path).name if attached else f"No {self._kind}")
        self.name.setToolTip(plain_tip(attached.path) if attached else "")
        with QSignalBlocker(self.offset):
            self.offset.setValue(attached.start - float(take.timebase.start) if take and attached else 0)
            self.offset.setSingleStep(max(1 / take.fps, 0.001) if take else 1)


class ReferencePanel(QWidget):
    wanted = Signal()
    """A video has come into view for the first time."""

    def __init__(self, editor: Editor, viewport: ViewportPanel, transport: Transport) -> None:
        super().__init__()
        self.session = editor.session
        self.feed, self.soundtrack = Feed(self.session), Soundtrack(transport)
        self._backdrop = backdrop = Backdrop(viewport, self.feed)
        self._introduced = False
        self._camera: SavedCamera | None = None
        self.picture, self.video, self.sound = _Screen(self.feed), _Row("video", editor), _Row("sound", editor)
        self.behind = Command(self, "Video behind the figure", self._put_behind, icon="flip-to-back", checked=False)
        self.save = Command(
            self, "Save this camera", lambda: editor.perform(backdrop.saving(), Selection()), icon="camera-plus-outline"
        )
        mute = Command(self, "Mute sound", self.soundtrack.set_muted, icon="volume-off", checked=False)
        self.lens = _number_field("The video's field of view, from top to bottom", "°", LENSES, 1)
        self.lens.setValue(VIEWPORT_LENS)
        self.lens.valueChanged.connect(backdrop.set_lens)
        self.note = label(tone="muted", wrap=True)
        tools = box(QHBoxLayout(), toolbar([self.behind, self.save, mute]), None, label("Lens", "muted"), self.lens)
        column = box(QVBoxLayout(self), self.picture, tools, self.video, self.sound, self.note, margin=2, spacing=0)
        column.setStretchFactor(self.picture, 1)
        self.menu_entries = [self.video.attach, self.video.detach, self.behind, self.save, None]
        self.menu_entries += [self.sound.attach, self.sound.detach, mute]
        self.session.shown_changed.connect(self._show)
        self.soundtrack.changed.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        return QSize(300, 280)

    def shut_down(self) -> None:
        self.feed.close()
        self.soundtrack.close()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self.feed.watch(event.type() == QEvent.Type.Show or self.behind.isChecked())
        return super().event(event)

    def _put_behind(self, behind: bool) -> None:
        self._backdrop.show(behind)
        self.feed.watch(behind or self.isVisible())

    def _show(self) -> None:
        media = self.session.take.media if self.session.take else None
        has_video = bool(media and media.video)
        for control in (self.behind, self.save, self.lens):
            control.setEnabled(has_video)
        if media and media.camera != self._camera:
            self._camera = media.camera
            self.lens.setValue(media.camera.lens if media.camera else VIEWPORT_LENS)
        self.note.setText((self.soundtrack.problem or self.soundtrack.speaker.problem) if media and media.sound else "")
        self.note.setVisible(bool(self.note.text()))
        if has_video and not self._introduced:
            self._introduced = True
            self.wanted.emit()


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    panel = ReferencePanel(editor, shell.find(ViewportPanel), shell.find(Transport))
    panel.wanted.connect(lambda: shell.show_panel(REFERENCE.id))
    return PanelContents(panel, {"Play": [None, *panel.menu_entries]}, close=panel.shut_down)


REFERENCE = Panel("Reference", "Reference", Area.BESIDE_LEFT, _create)
