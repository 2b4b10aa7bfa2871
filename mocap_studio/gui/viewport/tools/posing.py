"""The move and rotate tools."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from mocap_studio.algorithms.body import Limb, bodies, body_of, limb_ik
from mocap_studio.errors import MocapError
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.viewport.overlays import marks
from mocap_studio.gui.viewport.scene.figure import Figure
from mocap_studio.gui.viewport.tools import gizmos
from mocap_studio.gui.viewport.tools.gizmos import Handle
from mocap_studio.gui.viewport.tools.tools import Tool, Viewport
from mocap_studio.maths import Array, vectors
from mocap_studio.model.take import Take
from mocap_studio.operations.posing.adjusting import Adjustment, MoveJoint, Reach, Swivel, TurnJoint
from mocap_studio.operations.posing.offsets import OffsetLimb


class Posing(Tool):
    def __init__(self, view: Viewport, editor: Editor) -> None:
        super().__init__(view)
        self._editor, self._session = editor, editor.session
        self.mode = "select"
        self.settings: dict[str, Any] = {"axes": "world", "write": "spread", "falloff": 0.5}
        self.held: Handle | None = None
        self._pins: dict[tuple[str, str], bool] = {}
        self._lit: tuple[str, int, str] | None = None
        self._readout = ""
        self._final: Adjustment | OffsetLimb | None = None

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self.view.update()
        take, selected = self._session.take, self.view.scene.selected
        if mode == "move" and take is not None:
            try:
                body_of(take, selected[-1] if selected else None)
            except MocapError as error:
                self._session.say(f"There are no IK handles. {error}", "warning")

    def choose(self, setting: str, value: Any) -> None:
        self.settings[setting] = value
        self.view.update()

    def handles(self) -> list[Handle]:
        take, scene, camera = self._session.shown, self.view.scene, self.view.camera
        if self.mode == "select" or take is None or (figure := scene.figure) is None:
            return []
        active, places, found = scene.selected[-1] if scene.selected else None, figure.joints, []
        grips, poles = self._reaching(take), self.held is None or self.held.kind == "pole"
        if active is not None and (self.mode == "rotate" or active in grips or take.skeleton[active].translates):
            gizmo = gizmos.rings if self.mode == "rotate" else gizmos.arrows
            found += gizmo(camera, active, places[:, active], self._axes(figure, active))
            grips.add(active)
        for joint in sorted(grips) if self.mode == "move" else ():
            found.append(Handle("grip", joint, "text", places[:, joint], np.zeros(3), self._seen(places[:, [joint]])))
        for body in bodies(take):
            for limb in body.limbs:
                if active == body.hips:
                    line = self._seen(places[:, [limb.end]]) + np.array([[6, 16], [-6, -16]])
                    tone = "warning" if self._pinned(limb) else "muted"
                    found.append(Handle("pin", limb.end, tone, places[:, limb.end], np.zeros(3), line))
                elif self.mode == "move" and poles and active in (limb.upper, limb.lower, limb.end):
                    found.append(self._pole(take, figure, limb))
        return [handle for handle in found if np.isfinite(handle.line).all()]

    def _reaching(self, take: Take) -> set[int]:
        return {joint for body in bodies(take) for joint in (body.hips, *(limb.end for limb in body.limbs))}

    def _seen(self, points: Array) -> Array:
        return self.view.camera.project(points)[:2]

    def _axes(self, figure: Figure, joint: int) -> Array:
        return figure.axes[..., joint] if self.settings["axes"] == "local" else figure.anatomy.space.stage_axes

    def _pinned(self, limb: Limb) -> bool:
        return self._pins.get((limb.side, limb.kind), limb.kind == "leg")

    def _pole(self, take: Take, figure: Figure, limb: Limb) -> Handle:
        root, middle, end = figure.joints[:, [limb.upper, limb.lower, limb.end]].T
        out = take.space.stage_axes @ limb_ik.pole_directions(take, limb, np.array([self._session.playhead]))[:, 0]
        knob = middle + out * gizmos.SIZE * 0.8 / self.view.camera.project(middle)[2]
        line = self._seen(np.column_stack([middle, knob]))
        return Handle("pole", limb.lower, "accent", middle, vectors.unit(end - root), line)

    def _at(self, place: QPointF) -> Handle | None:
        pointer = np.array([place.x(), place.y()])
        hit = [handle for handle in self.handles() if handle.gap(pointer) < 0]
        # From the side, one foot hides the other: the selected one is meant.
        if meant := [handle for handle in hit if handle.kind == "grip" and handle.joint in self.view.scene.selected]:
            hit = [handle for handle in hit if handle.kind != "grip"] + meant
        return min(hit, key=lambda handle: handle.gap(pointer), default=None)

    def hover(self, place: QPointF) -> bool:
        handle = self._at(place)
        if (lit := (handle.kind, handle.joint, handle.tone) if handle else None) != self._lit:
            self._lit = lit
            self.view.set_hovered(None)
            self.view.update()
        return handle is not None

    def press(self, event: QMouseEvent) -> bool:
        take, figure, session = self._session.take, self.view.scene.figure, self._session
        if event.button() != Qt.MouseButton.LeftButton or take is None or figure is None:
            return False
        if (handle := self._at(event.position())) is None or figure.anatomy.skeleton.names != take.skeleton.names:
            return False
        if handle.kind == "pin":
            limb = body_of(take, handle.joint).members[handle.joint]
            self._pins[limb.side, limb.kind] = not self._pinned(limb)
            session.say(f"{take.skeleton.names[limb.end]} is {'pinned' if self._pinned(limb) else 'free'}.")
            self.view.update()
            return True
        self.view.begin_posing()
        self.held, self._take, self._frame, self._angle = handle, take, session.playhead, 0.0
        self._lit, self._basis = (handle.kind, handle.joint, handle.tone), self._axes(figure, handle.joint)
        self._start = self._last = np.array([event.position().x(), event.position().y()])
        if handle.kind == "grip":
            session.select_joints([take.skeleton.names[handle.joint]])
        return True

    def drag(self, event: QMouseEvent) -> None:
        place, session = np.array([event.position().x(), event.position().y()]), self._session
        if self.held is None or session.take is not self._take:
            return
        if not self._readout and vectors.length(place - self._start) < 3:
            return
        self._final, self._last = self._operation(self.held, place), place
        inside = session.span is not None and session.span[0] <= self._frame <= session.span[1]
        selection = replace(session.selection, joints=(self._take.skeleton.names[self.held.joint],), channels=())
        # Fitting few keys takes too long to follow the pointer, so it waits for the release.
        final = self._final
        draft = replace(final, dense=True) if isinstance(final, Adjustment) else replace(final, draft=True)
        self._editor.drag(draft, selection if inside else replace(selection, start=None, end=None))

    def _keeps_offset(self, joint: int) -> bool:
        """Setting single keys, or posing on an override layer, is animating: that keys the joints themselves."""
        layer = next((own for own in self._take.layers if own.name == self._session.selection.layer), None)
        is_end = any(limb.end == joint for body in bodies(self._take) for limb in body.limbs)
        return is_end and self.settings["write"] == "spread" and not (layer and layer.mode == "override")

    def _operation(self, handle: Handle, place: Array) -> Adjustment | OffsetLimb:
        take, camera, common = self._take, self.view.camera, {"at": self._frame, **self.settings}
        limbs = [limb for body in bodies(take) if body.hips == handle.joint for limb in body.limbs]
        pins = tuple(take.skeleton.names[limb.end] for limb in limbs if self._pinned(limb))
        if handle.kind in ("arrow", "grip"):
            shift = handle.shift(camera, place - self._start)
            common |= dict(zip("xyz", (shift @ self._basis).round(2).tolist()))
            self._readout = f"{vectors.length(shift):.1f} cm"
            if self._keeps_offset(handle.joint):
                del common["write"]
                return OffsetLimb(**common)
            return Reach(**common, pin=pins) if handle.joint in self._reaching(take) else MoveJoint(**common)
        self._angle += np.degrees(handle.turn(camera, self._last, place))
        angle = round(float(np.clip(self._angle, -179, 179)), 2)
        self._readout = f"{angle:.1f}°"
        if handle.kind == "pole":
            del common["axes"]
            return Swivel(**common, angle=angle)
        common |= dict(zip("xyz", (handle.axis @ self._basis * angle).round(3).tolist()))
        return TurnJoint(**common, pin=pins)

    def release(self, event: QMouseEvent) -> None:
        if self.held is not None and self._session.take is self._take:
            self._editor.finish_drag(self._final)
            self.held, self._lit, self._readout = None, None, ""
            self.view.update()
        else:
            self.cancel()

    def cancel(self) -> None:
        self.held, self._lit, self._readout = None, None, ""
        self._editor.cancel_drag()
        self.view.update()

    def paint(self, painter: QPainter) -> None:
        for handle in self.handles():
            handle.paint(painter, (handle.kind, handle.joint, handle.tone) == self._lit)
        if self._readout:
            size = painter.fontMetrics().boundingRect(self._readout)
            box = QRectF(self._last[0] + 18, self._last[1] + 14, size.width() + 14, size.height() + 6)
            marks.tag(painter, box, self._readout, "text")
