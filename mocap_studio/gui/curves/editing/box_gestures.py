"""Dragging the transform box: its inside moves, its sides scale and its corners tilt."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from mocap_studio.gui.core.editor import Request
from mocap_studio.gui.curves.drawing.marks import draw_tip
from mocap_studio.gui.curves.editing.editing_gestures import Edit
from mocap_studio.gui.curves.editing.snapping import is_angle, snapped_amount, snapped_frames, tidy
from mocap_studio.gui.curves.editing.transform_box import INSIDE, Box
from mocap_studio.gui.curves.gestures import Stage
from mocap_studio.operations.curves.transform import TransformCurves

Key, Shape = Qt.KeyboardModifier, Qt.CursorShape
_CURSORS = {INSIDE: Shape.SizeAllCursor, "left": Shape.SizeHorCursor, "right": Shape.SizeHorCursor}


class DragBox(Edit):
    """The side opposite the grip stays, or with Ctrl the middle. A click inside selects nothing."""

    def __init__(self, stage: Stage, start: QPointF, box: Box, grip: str) -> None:
        super().__init__(stage, start)
        content = self.view.content
        self.box, self.grip, self.cursor = box, grip, _CURSORS.get(grip, Shape.SizeVerCursor)
        self.selection, self.landing = content.key_selection(content.picked, box.extent), box.extent
        self.angles = all(map(is_angle, content.picked))
        self.trace, self.lane = min(box.lanes.items(), key=lambda pair: _distance(pair[1].top, pair[1].height, start))
        self.told = "" if grip == INSIDE else "Tilt" if " " in grip else "Scale"

    @property
    def _centred(self) -> bool:
        return Key.ControlModifier in self.modifiers

    def moved(self, by: QPointF) -> None:
        travel = self.point - self.start
        frames, amount = travel.x() * self.view.frames_per_pixel, -travel.y() * self.lane.per_pixel
        if self.grip == INSIDE:
            locked, across = Key.ShiftModifier in self.modifiers, abs(travel.x()) > abs(travel.y())
            changes = self._move(frames * (across or not locked), amount * (not across or not locked))
        elif self.grip in ("left", "right"):
            changes = self._stretch(frames)
        else:
            changes = self._scale(amount) if self.grip in ("top", "bottom") else self._tilt(amount)
        tools = self.stage.tools
        operation = replace(TransformCurves(snap=tools.snap_frames, falloff=tools.falloff), **changes)
        first, last = operation.landing(np.array(self.box.extent, float), self.box.extent[0])
        self.view.content.landing = self.landing = self.view.clamped(first), self.view.clamped(last)
        self.show(Request(operation, self.selection))

    def _move(self, frames: float, amount: float) -> dict[str, Any]:
        first, last = self.box.extent
        frames = min(max(snapped_frames(self.stage, frames), -first), self.view.frames - 1 - last)
        amount = snapped_amount(self.stage, self.lane, amount, angles=self.angles)
        self.told = f"{frames:+g} frames, {self.view.content.text(self.trace, amount, '+')}"
        whole_turns = self.angles and amount and not amount % 360 and not frames
        return {"frames": frames, "amount": amount} | ({"falloff": 0} if whole_turns else {})

    def _ends(self) -> tuple[float, float]:
        """The frame that stays, and the one that is dragged."""
        fixed, loose = self.box.extent if self.grip.endswith("right") else self.box.extent[::-1]
        return (fixed + loose) / 2 if self._centred else fixed, loose

    def _stretch(self, frames: float) -> dict[str, Any]:
        fixed, loose = self._ends()
        wanted = min(max(snapped_frames(self.stage, loose + frames), 0), self.view.frames - 1)
        wanted = max(wanted, fixed + 1) if loose > fixed else min(wanted, fixed - 1)
        time = min(max((wanted - fixed) / (loose - fixed), 0.001), 1e3)
        self.told = f"{time:.0%} as long"
        return {"time": time, "about_frame": fixed}

    def _scale(self, amount: float) -> dict[str, Any]:
        """Curves that have scales of their own each keep their own side."""
        tight, top = self.box.tight, self.grip == "top"
        fixed, loose = map(self.lane.value, (tight.bottom(), tight.top()) if top else (tight.top(), tight.bottom()))
        fixed = (fixed + loose) / 2 if self._centred else fixed
        value = 1 + snapped_amount(self.stage, self.lane, amount, loose) / (loose - fixed)
        value = min(max(round(value, 9), -1e4), 1e4)
        self.told = f"{value:z.0%} as high"
        if len(set(self.box.lanes.values())) == 1:
            return {"value": value, "about_value": round(fixed, 6)}
        return {"value": value, "about": "mean" if self._centred else "lowest" if top else "highest"}

    def _tilt(self, amount: float) -> dict[str, Any]:
        (fixed, loose), amount = self._ends(), snapped_amount(self.stage, self.lane, amount)
        self.told = f"Tilt {self.view.content.text(self.trace, amount, '+')}"
        return {"tilt": tidy(amount / (loose - fixed) * self.fps), "about_frame": fixed}

    def finish(self) -> None:
        super().finish()
        if self.travelled:
            self.session.select_range(self.landing)
        elif self.grip == INSIDE:
            self.view.content.pick([], None)

    def paint(self, painter: QPainter) -> None:
        if self.told:
            draw_tip(painter, self.view, self.point, self.told)


def _distance(top: float, height: float, point: QPointF) -> float:
    return max(top - point.y(), point.y() - top - height, 0)
