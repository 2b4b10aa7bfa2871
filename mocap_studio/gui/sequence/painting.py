"""Draws tracks, clips and transitions."""

from __future__ import annotations

from collections.abc import Container, Iterable
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QPainter, QPainterPath, QPen

from mocap_studio.algorithms.sequence.seams import Seam
from mocap_studio.algorithms.sequence.segments import stints
from mocap_studio.gui.browser.thumbnail import Thumbnail
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.sequence.layout import HEADER, RULER, TITLE, Layout, handle
from mocap_studio.gui.timeview.painting import draw_ruler
from mocap_studio.gui.viewport.overlays.seam import match_tone
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.model.sequence import Clip, Sequence
from mocap_studio.model.take import Take

_TINTS = ("accent", "good", "right", "left", "x", "warning")
_CENTRED = Qt.AlignmentFlag.AlignCenter
_pictures: WeakKeyDictionary[Take, dict[int, Thumbnail]] = WeakKeyDictionary()


def paint_tracks(painter: QPainter, layout: Layout, session: Session | None) -> None:
    """Without a session, the ruler is blank."""
    painter.fillRect(QRectF(0, 0, layout.width, RULER), colour("panel"))
    if session is not None:
        draw_ruler(
            painter, session, layout.axis, RULER - 7, [(RULER, layout.height, "grid"), (RULER - 7, RULER, "muted")]
        )
    painter.fillRect(QRectF(0, 0, HEADER, layout.height), colour("panel"))
    painter.fillRect(QRectF(HEADER - 1, 0, 1, layout.height), colour("border"))
    for track in range(1, layout.tracks + 1):
        row = layout.row(track)
        painter.fillRect(QRectF(0, round(row.top()), layout.width, 1), colour("border"))
        painter.setPen(colour("muted"))
        painter.drawText(QRectF(0, row.top(), HEADER, row.height()), _CENTRED, f"Track {track}")


def paint_clips(
    painter: QPainter, layout: Layout, sequence: Sequence, selected: int | None, missing: Container[Take]
) -> None:
    ids = list(dict.fromkeys(source.id for source in sequence.sources))
    transitions = layout.transitions(sequence)
    for track in range(1, layout.tracks + 1):
        for clip in sequence.on_track(track):
            box, free = layout.box(clip), layout.box(clip)
            for _, area in (pair for pair in transitions if pair[1].intersects(box)):
                if abs(area.left() - box.left()) < 0.5:
                    free.setLeft(area.right())
                else:
                    free.setRight(min(area.left(), free.right()))
            if box.right() > HEADER and box.left() < layout.width:
                tint = "ghost" if clip.take in missing else _TINTS[ids.index(clip.take.id) % len(_TINTS)]
                _paint_clip(painter, layout, sequence, clip, free, tint)
    _paint_unseen(painter, layout, sequence)
    for clip, area in transitions:
        _paint_transition(painter, clip, area)
    for clip in (clip for clip in sequence.clips if clip.number == selected):
        painter.setPen(QPen(colour("selected"), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(layout.box(clip), 4, 4)


def _paint_clip(painter: QPainter, layout: Layout, sequence: Sequence, clip: Clip, free: QRectF, tint: str) -> None:
    """free: the part that is in no transition."""
    box, outline = layout.box(clip), QPainterPath()
    outline.addRoundedRect(box, 4, 4)
    painter.save()
    painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
    painter.fillRect(box, colour("canvas"))
    painter.fillRect(box, colour(tint, 0.17))
    painter.fillRect(QRectF(box.left(), box.top(), box.width(), TITLE), colour(tint, 0.42))
    for lap in range(1, clip.repeats):
        painter.fillRect(QRectF(layout.x(clip.start + lap * clip.lap), box.top(), 1, box.height()), colour(tint))
    free = free.intersected(QRectF(HEADER, 0, layout.width - HEADER, layout.height)) if free.width() > 0 else QRectF()
    _paint_poses(painter, layout, sequence, clip, free.adjusted(0, TITLE + 3, 0, -3))
    facts = [clip.take.name]
    if clip.speed != 1:
        facts.append(f"{clip.speed:.0%}")
    if clip.repeats > 1:
        facts.append(f"{clip.repeats} times")
    title = painter.fontMetrics().elidedText(" · ".join(facts), Qt.TextElideMode.ElideLeft, int(free.width()) - 26)
    painter.setPen(colour("text"))
    painter.drawText(
        QPointF(free.left() + 6, box.top() + TITLE - 4), f"{clip.number}  {title}" if free.width() > 16 else ""
    )
    painter.restore()
    painter.strokePath(outline, QPen(colour("error" if sequence.overruns(clip) else tint), 1))


def _paint_poses(painter: QPainter, layout: Layout, sequence: Sequence, clip: Clip, area: QRectF) -> None:
    """A film strip. The poses are on a grid of the source's frames, so that a drag needs few new ones."""
    size = min(area.height(), 64)
    if size < 14 or area.width() < size / 2:
        return
    grid = 2 ** int(np.log2(max(size / layout.scale * sequence.step(clip) / 2, 1)))
    known, count = _pictures.setdefault(clip.take, {}), max(int(area.width() / (size * 0.8)), 1)
    for x in area.left() + (np.arange(count) + 0.5) * area.width() / count:
        source = sequence.source_frames(clip, np.array((layout.frame(x) - clip.start) % clip.lap))
        if (frame := round(float(source) / grid) * grid) not in known:
            known[frame] = Thumbnail.of(clip.take, frame)
        known[frame].paint(painter, QRectF(x - size / 2, area.center().y() - size / 2, size, size))


def _paint_unseen(painter: QPainter, layout: Layout, sequence: Sequence) -> None:
    """Dims what a higher track covers, and marks the gaps."""
    played = stints(sequence)
    for stint in played:
        for track in range(1, stint.clip.track):
            painter.fillRect(layout.band(stint.start, stint.stop, track).adjusted(0, -1, 0, 1), colour("canvas", 0.6))
    gaps = [(0, played[0].start)] if played else []
    for start, stop in gaps + [(old.stop, new.start) for old, new in pairwise(played)]:
        if stop > start:
            area = layout.band(start, stop, 1)
            painter.fillRect(area, QBrush(colour("border"), Qt.BrushStyle.BDiagPattern))
            painter.setPen(colour("muted"))
            painter.drawText(area, _CENTRED, "Holds" if area.width() > 44 else "")


def _paint_transition(painter: QPainter, clip: Clip, area: QRectF) -> None:
    painter.setPen(QPen(colour("muted"), 1))
    painter.setBrush(colour("raised"))
    painter.drawRoundedRect(area, 3, 3)
    shares, inner = np.linspace(0, 1, 33), area.adjusted(0, 4, 0, -4)
    rising = clip.weights(shares)
    for weights, pen in ((1 - rising, QPen(colour("muted"), 1.2)), (rising, QPen(colour("text"), 1.6))):
        painter.setPen(pen)
        xs, ys = inner.left() + shares * inner.width(), inner.bottom() - weights * inner.height()
        painter.drawPolyline([QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist())])
    painter.setPen(QPen(colour("canvas"), 1))
    painter.setBrush(colour("text"))
    painter.drawEllipse(handle(clip, area), 4, 4)


def paint_seams(painter: QPainter, layout: Layout, sequence: Sequence, seams: Iterable[Seam]) -> None:
    """How far the poses differ, at the foot of each seam that has room for it."""
    tracks, free = {clip.number: clip.track for clip in sequence.clips}, float(HEADER)
    for seam in (seam for seam in seams if seam.clips[1] in tracks):
        text, metrics = f"{seam.pose_cm:.1f} cm", painter.fontMetrics()
        box = QRectF(0, 0, metrics.horizontalAdvance(text) + 10, metrics.height() + 2)
        box.moveCenter(QPointF(layout.x(seam.frame), layout.row(tracks[seam.clips[1]]).bottom() - box.height() / 2 - 2))
        if box.left() >= free:
            free = box.right()
            painter.setPen(QPen(colour(match_tone(seam)), 1))
            painter.setBrush(colour("canvas"))
            painter.drawRoundedRect(box, 3, 3)
            painter.drawText(box, _CENTRED, text)


def paint_drop(painter: QPainter, area: QRectF, text: str) -> None:
    painter.setPen(QPen(colour("accent"), 1.5, Qt.PenStyle.DashLine))
    painter.setBrush(colour("accent", 0.2))
    painter.drawRoundedRect(area, 4, 4)
    painter.setPen(colour("text"))
    painter.drawText(area.topLeft() + QPointF(8, TITLE - 2), text)
