"""What a press of the left button in the plot begins."""

from __future__ import annotations

from PySide6.QtCore import QPointF, Qt

from mocap_studio.gui.curves.editing.box_gestures import DragBox
from mocap_studio.gui.curves.editing.editing_gestures import DragSamples, DragTurns
from mocap_studio.gui.curves.editing.key_gestures import DragKeys, key_gesture
from mocap_studio.gui.curves.editing.key_picking import key_at, keys_in_sight
from mocap_studio.gui.curves.editing.picking import Hit, nearest
from mocap_studio.gui.curves.editing.snapping import wrapped_stretch
from mocap_studio.gui.curves.editing.strokes import BrushStroke, PencilStroke, pencil_target
from mocap_studio.gui.curves.editing.transform_box import INSIDE, transform_box
from mocap_studio.gui.curves.gestures import CurveGesture, Stage
from mocap_studio.gui.curves.traces.layer_traces import NO_SAMPLES
from mocap_studio.gui.curves.traces.traces import ChannelTrace

Key = Qt.KeyboardModifier


def grab(stage: Stage, point: QPointF, keys: Key) -> CurveGesture | None:
    """With the select tool: a tangent, key, grip, sample or the inside of the box, in that order."""
    view, content = stage.view, stage.view.content
    if on_key := key_gesture(stage, point, keys):
        if isinstance(on_key, DragKeys) and on_key.extent[0] < on_key.extent[1]:
            return _turns(stage, point, Hit(on_key.key.trace, on_key.frame)) or on_key
        return on_key
    box = transform_box(view, content.span)
    if box and (grip := box.grip_at(point)) and key_at(view, point) is None:
        return DragBox(stage, point, box, grip)
    if keys & (Key.ShiftModifier | Key.ControlModifier):
        return None
    hit = nearest(view, point)
    if hit and hit.trace.movable and hit.trace.key not in content.keys:
        return _turns(stage, point, hit) or DragSamples(stage, point, hit)
    if box and box.outline.contains(point):
        wrapped = (_turns(stage, point, Hit(trace, sum(box.extent) // 2)) for trace in box.lanes)
        return next(filter(None, wrapped), None) or DragBox(stage, point, box, INSIDE)
    return None


def _turns(stage: Stage, point: QPointF, hit: Hit) -> DragTurns | None:
    stretch = wrapped_stretch(stage, hit.trace, hit.frame)
    return stretch and DragTurns(stage, point, hit, *stretch)


def explain_missed_grab(stage: Stage, point: QPointF) -> None:
    view, hit = stage.view, nearest(stage.view, point)
    if hit and hit.trace.key in view.content.keys and all(points.trace != hit.trace for points in keys_in_sight(view)):
        view.session.say("This curve's keys are too close to tell apart. Zoom in to drag them.")


def stroke(stage: Stage, point: QPointF) -> CurveGesture | None:
    """With a brush or the pencil. It says why, if there is none."""
    view, tool = stage.view, stage.tools.tool
    if tool == "pencil":
        trace = pencil_target(view, point)
        if isinstance(trace, ChannelTrace) and not view.content.derivative:
            return PencilStroke(stage, point, trace)
        view.session.say(
            "The pencil draws a curve's own values: not speeds, world paths or analog channels.", "warning"
        )
    elif tool == "restore" or view.session.layer is None:
        return BrushStroke(stage, point)
    else:
        view.session.say(NO_SAMPLES, "warning")
    return None
