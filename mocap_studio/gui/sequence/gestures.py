"""What a drag of a clip means."""

from __future__ import annotations

from dataclasses import dataclass

from PySide6.QtCore import QPointF, Qt

from mocap_studio.gui.sequence.layout import Layout, Part
from mocap_studio.model.sequence import MAX_REPEATS, MIDDLES, SPEEDS, Clip, Sequence
from mocap_studio.operations.sequences.arranging import ReorderClip
from mocap_studio.operations.sequences.base import SequenceEdit
from mocap_studio.operations.sequences.clips import MoveClip, ScaleClip, SetClip, SlipClip, TrimClip

Keys = Qt.KeyboardModifier


@dataclass
class ClipDrag:
    sequence: Sequence
    """As it was at the press."""
    clip: Clip
    part: Part
    keys: Keys
    origin: QPointF
    targets: list[int]
    """The frames to snap to."""
    snapped: int | None = None

    def edit(self, layout: Layout, point: QPointF) -> SequenceEdit:
        clip, frames = self.clip, round((point.x() - self.origin.x()) / layout.scale)
        if self.part == "curve":
            area = next(area for own, area in layout.transitions(self.sequence) if own is clip)
            middle = clip.middle + (point.x() - self.origin.x()) / area.width()
            return SetClip(clip.number, middle=round(_within(middle, *MIDDLES), 2))
        if self.part == "body" and self.keys & Keys.ControlModifier:
            first = self.sequence.source_span(clip)[0]
            return SlipClip(clip.number, max(first - frames * self.sequence.step(clip), 0))
        edges = {"body": [clip.start, clip.stop], "head": [clip.start], "tail": [clip.stop]}[self.part]
        shift, self.snapped = layout.snap([edge + frames for edge in edges], self.targets)
        frames += shift
        if self.part == "body":
            return self._move(frames, layout.track(point.y()))
        return self._head(frames) if self.part == "head" else self._tail(frames)

    def _move(self, frames: int, track: int) -> SequenceEdit:
        """Past the middle of a neighbour, the two change places."""
        clip, ripple = self.clip, bool(self.keys & Keys.ShiftModifier)
        if track == clip.track and not ripple:
            row, centre = self.sequence.on_track(track), clip.start + clip.stop + 2 * frames
            later = sum(own.start + own.stop < centre for own in self.sequence.after(clip))
            earlier = sum(own.start + own.stop > centre for own in row[: row.index(clip)])
            if later != earlier and abs(frames) > clip.lap / 4:
                self.snapped = None
                return ReorderClip(clip.number, row.index(clip) + 1 + later - earlier)
        return MoveClip(clip.number, max(clip.start + frames, 0), track, ripple)

    def _head(self, frames: int) -> SequenceEdit:
        clip, first, step = self.clip, self.sequence.source_span(self.clip)[0], self.sequence.step(self.clip)
        frames = int(_within(frames, -min(clip.start, int(first / step + 1e-6)), clip.lap - 1))
        return TrimClip(clip.number, in_=max(first + frames * step, 0))

    def _tail(self, frames: int) -> SequenceEdit:
        clip, (first, last) = self.clip, self.sequence.source_span(self.clip)
        length = max(clip.stop - clip.start + frames, clip.repeats)
        if self.keys & Keys.ControlModifier:
            return ScaleClip(clip.number, round(_within(clip.speed * (clip.stop - clip.start) / length, *SPEEDS), 3))
        if self.keys & Keys.ShiftModifier:
            return SetClip(clip.number, repeats=round(_within(length / clip.lap, 1, MAX_REPEATS)))
        return TrimClip(clip.number, out=max(last + round(frames / clip.repeats) * self.sequence.step(clip), first, 0))


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
