"""The contacts near the playhead, as marks where they rest."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.core.contact_store import ContactState
from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array, vectors

_SECONDS, _MOST = 2.0, 40
_ON_THE_FLOOR = 0.07
_SHAPES = {"heel": (0.0, 0.024, 0.019), "toe": (0.004, 0.04, 0.026), "joint": (0.0, 0.025, 0.025)}
"""In body heights: how far ahead of its point a mark lies, and its half length and half width."""
_ROUND = np.linspace(0, 2 * np.pi, 14, endpoint=False)


def draw(painter: QPainter, state: ContactState, camera: Camera, frame: int, fps: float, height: float) -> None:
    """Those in force are bright and outlined; the others fade with time."""
    away = np.maximum(state.spans[0] - frame, frame - state.spans[1]).clip(0) / (_SECONDS * fps)
    near = np.flatnonzero(away < 1)
    near = near[np.argsort(away[near])[:_MOST]][::-1]
    if not len(near):
        return
    outlines = camera.project(_outlines(state, near, height))[:2].transpose(1, 2, 0)
    for column, outline in zip(near.tolist(), outlines):
        if np.isfinite(outline).all():
            tone, in_force = state.tone(state.contacts[column].joint), away[column] == 0
            painter.setPen(QPen(colour("playhead", 0.9), 1) if in_force else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(colour(tone, 0.6 if in_force else 0.4 * (1 - away[column])))
            painter.drawConvexPolygon([QPointF(*corner) for corner in outline.tolist()])


def _outlines(state: ContactState, columns: Array, height: float) -> Array:
    """(3, marks, corners), level. A mark on a step or a wall stays up there."""
    places, ahead = state.places[:, columns], state.toes[:, columns] * [[1], [0], [1]]
    places[1] *= np.abs(places[1]) > _ON_THE_FLOOR * height
    ahead[2] += 1e-6  # Other joints point nowhere.
    ahead = vectors.unit(ahead)[..., None]
    aside = np.array([ahead[2], ahead[1], -ahead[0]])
    shift, length, width = np.array([_SHAPES[state.contacts[n].part] for n in columns]).T[..., None] * height
    return np.asarray(places[..., None] + ahead * (shift + length * np.cos(_ROUND)) + aside * width * np.sin(_ROUND))
