"""Moves the view: when asked, and by itself as the take, the selection and the playhead change."""

from __future__ import annotations

from PySide6.QtCore import QObject, Signal

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.curves.fault_focus import carriers
from mocap_studio.gui.curves.view import Layout, View
from mocap_studio.gui.timeview.view import TimeView
from mocap_studio.maths.spans import Span
from mocap_studio.model.annotations import Place

_IN_THE_WORLD = ("foot-slide", "floor")
"""Kinds of finding that no single curve carries."""


class Navigator(QObject):
    moved = Signal()

    def __init__(self, view: View, editor: Editor, parent: QObject) -> None:
        super().__init__(parent)
        self.view, self.editor, self.session, self.content = view, editor, editor.session, view.content
        self.paging = True
        """Follow the playhead. Off while the mouse is held, so that nothing moves under it."""
        self._entry: object = None
        self._playhead = self.session.playhead
        self._series: object = None
        self.content.replaced.connect(self._refit)
        self.content.changed.connect(self._follow_take)
        self.session.playhead_changed.connect(self._follow_playhead)
        self.session.revealed.connect(self._reveal)
        self._follow_take()

    def frame_all(self) -> None:
        self.view.show_all_time()
        self.view.refit()
        self.moved.emit()

    def frame_selection(self) -> None:
        """The selected samples; with no range, the curves over the frames in sight."""
        span, picked = self.content.span, self.content.picked
        if span:
            self._show(span, 8)
        self.view.refit()
        if picked and len(picked) < len(self.content.visible):
            self.view.fit(picked, self.view.span)
        self.moved.emit()

    def set_layout(self, layout: Layout) -> None:
        self.view.layout = layout
        self.content.replaced.emit()

    def settle(self) -> None:
        self.view.make_room()
        self.moved.emit()

    def _show(self, span: Span, least_margin: float) -> None:
        margin = max((span[1] - span[0]) * 0.25, least_margin)
        self.view.show_time(max(span[0] - margin, -1), min(span[1] + margin, self.view.frames))

    def _reveal(self, place: Place) -> None:
        session, content, span = self.session, self.content, (place.start, place.end)
        if (take := session.shown) is None:
            return
        kinds = {f.kind for f in session.marks if (f.target, f.start, f.end) == (place.joint, *span)}
        if kinds and session.selection.layer is not None and session.preview is None:
            session.select_layer(None)  # faults are found, and repaired, in the capture
        self._show(span, max(take.fps * 0.4, 12))
        own = [trace for trace in content.traces if trace.group == place.joint and kinds.isdisjoint(_IN_THE_WORLD)]
        faulty = carriers(session.ghost or take, own, span, self.view.span)
        if hidden := content.hidden.intersection(trace.key for trace in faulty):
            content.hide(content.hidden - hidden)
        self.view.focus_on(faulty)
        self.moved.emit()

    def _refit(self) -> None:
        self.view.refit()
        self._follow_take()

    def _follow_take(self) -> None:
        view, take = self.view, self.session.shown
        if take is None:
            self._entry = None
            return
        if self.session.entry is not self._entry or take.frames != view.frames:
            whole = view.shows_all or self.session.entry is not self._entry or view.first >= take.frames - 1
            self._entry, view.frames = self.session.entry, take.frames
            if whole:
                self.frame_all()
            else:
                view.show_time(view.first, view.last)
        if self.content.series != self._series and not self.editor.dragging:
            self._series = self.content.series
            view.make_room()

    def _follow_playhead(self, frame: int) -> None:
        view, before, self._playhead = self.view, self._playhead, frame
        if self.paging and frame != before and not view.axis.shows(frame):
            stepped_back = 0 < view.first - frame < view.axis.length / 10
            view.show_time(*view.axis.paged(frame, 0.9 if stepped_back else 0.1))
            self.settle()


class NavigatedView(TimeView):
    """A view of the navigator's stretch of time. All such views pan and zoom together."""

    navigator: Navigator

    @property
    def pixels_a_notch(self) -> float:
        return 60

    def show_time(self, first: float, last: float) -> None:
        self.navigator.view.show_time(first, last)
        self.navigator.settle()

    def zoom_time(self, factor: float, x: float) -> None:
        view = self.navigator.view
        view.zoom_time(factor, view.x(self.axis.frame(x)))
        self.navigator.settle()
