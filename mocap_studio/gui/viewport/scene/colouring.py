"""The colours and girths of figures and markers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QColor

from mocap_studio.gui.viewport.scene.bone_shapes import SIDES
from mocap_studio.gui.viewport.scene.cloud import Markers
from mocap_studio.gui.viewport.scene.figure import Figure, Solids
from mocap_studio.gui.widgets.theme import theme
from mocap_studio.maths import Array

_GHOST_GIRTH = 0.9
"""Thinner than the body, so that a ghost shows only where the two differ."""
_INNER_GIRTH = 0.4
"""Of bones within a character."""
_SUBJECT_TONES = ("centre", "good", "z", "x", "warning")


def rgba(tone: str, opacity: float = 1.0) -> Array:
    return np.array([*_rgb(getattr(theme.colours, tone)), opacity])


@lru_cache
def _rgb(code: str) -> tuple[float, float, float]:
    shade = QColor(code)
    return shade.redF(), shade.greenF(), shade.blueF()


def marker_balls(markers: Markers, faulty: list[str]) -> Array:
    """By side; a second subject's markers take on a colour of their own."""
    sides, subjects = markers.roster.sides, markers.roster.subjects
    own = np.array([rgba(tone) for tone in _SUBJECT_TONES])[subjects % len(_SUBJECT_TONES)]
    colours = np.array([rgba(side) for side in SIDES])[sides]
    colours += (own - colours) * np.where(sides == 0, 1, 0.4 * (subjects > 0))[:, None]
    colours[markers.filled] = rgba("filled")
    colours[[markers.roster.indices[name] for name in faulty if name in markers.roster.indices]] = rgba("error")
    return markers.balls(*_highlighted(colours, markers.selected, markers.hovered))


def tinted(figure: Figure, tone: str, opacity: float) -> Solids:
    return figure.solids(np.tile(rgba(tone, opacity), (len(figure.anatomy.skeleton), 1)), _GHOST_GIRTH)


def painted(
    figure: Figure, selected: list[int], hovered: int | None, faulty: list[int], hidden: Array | None
) -> Solids:
    """hidden: a mask of the joints that show only while selected, hovered or faulty."""
    colours = np.array([rgba(side) for side in SIDES])[figure.anatomy.sides]
    if hidden is not None:
        colours[hidden & (np.arange(len(hidden)) != hovered), 3] = 0
    colours, swell = _highlighted(colours, selected, hovered)
    solids = figure.solids(colours, swell=swell)
    if not faulty:
        return solids
    boneless = set(faulty).difference(figure.anatomy.starts.tolist())  # such as many hips: their children show it
    children = [joint for joint, parent in enumerate(figure.anatomy.skeleton.parents) if parent in boneless]
    colours[faulty + children] = rgba("error")
    flagged = figure.solids(colours, swell=swell)
    return replace(flagged, balls=solids.balls) if set(faulty) & set(selected) else flagged


def slimmed(solids: Solids) -> Solids:
    """So as not to hide the character that they are drawn over."""
    bones, heads, balls = solids.bones.copy(), solids.heads.copy(), solids.balls.copy()
    bones[:, [0, 1, 2, 6, 7, 8]] *= _INNER_GIRTH
    heads[:, :9] *= _INNER_GIRTH
    balls[:, 3] *= _INNER_GIRTH**0.5
    return replace(solids, bones=bones, heads=heads, balls=balls)


def _highlighted(colours: Array, selected: Sequence[int], hovered: int | None) -> tuple[Array, Array]:
    """The colours, and each ball against its usual size."""
    swell, rows = np.ones(len(colours)), list(selected)
    colours[rows], swell[rows] = rgba("selected"), 1.3
    if hovered is not None:
        colours[hovered], swell[hovered] = colours[hovered] * 0.5 + 0.5, 1.4
    return colours, swell
