"""Fits of smooth motion plus one fault to short windows: a few matrix products for any number of windows."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.vectors import dot

NOISE_HZ = 18.0
"""Motion is taken to outweigh noise below this frequency."""
_NOISE_GAIN = 20.0
"""The variance of the third differences of unit white noise."""
_PLAIN, _SWIFT = 3, 4
"""Which differences of good motion are taken to be white. In a whip of a limb the third are large, but smooth."""
_SWIFT_HZ = 24.0
_SWIFT_FRAMES = 8
"""With fewer good ones, too little is left over to judge the freer model by."""
_SWIFT_GAIN = 3.0
"""How many times more closely the freer model must fix a fault to be believed."""
_KINKS_PER_FRAME = 4


class Shape(Enum):
    POP = auto()
    """Frames that are each off by any amount."""
    SHIFT = auto()
    """Frames that are off together: a jump in and a jump out."""
    STEP = auto()
    """One jump."""


@dataclass(frozen=True)
class Window:
    """Good frames, `width` faulty ones (none for a step), and good frames again."""

    shape: Shape
    before: int
    width: int
    after: int

    @property
    def frames(self) -> int:
        return self.before + self.width + self.after


@dataclass(frozen=True)
class FaultFit:
    amounts: Array
    """(3, windows, terms): how far off each frame of a pop is, or the size of each jump."""
    errors: Array
    """(windows, terms): their standard errors."""
    score: Array
    """By how many standard errors the fault beats the best other account of each window."""


@dataclass(frozen=True)
class _Model:
    whiten: Array
    solve: Array
    explained: Array
    spread: Array
    rivals: Array
    noise_per_jerk: float


def _rivals(window: Window) -> Array:
    """Columns for what else a window could hold: an impact at any instant, or, against a pop, a single jump."""
    time = np.arange(window.frames)[:, None]
    # A kink in the outermost interval is the same curve as a jump there.
    margin = 2 if window.shape is Shape.STEP and min(window.before, window.after) == 1 else 1
    instants = np.arange(margin, window.frames - margin - 0.99, 1 / _KINKS_PER_FRAME)
    kinks = np.maximum(time - instants, 0)
    return kinks if window.shape is Shape.STEP else np.hstack([kinks, time > time.T[:, :-1]])


@lru_cache(maxsize=4096)
def _model(window: Window, fps: float, order: int) -> _Model:
    """Motion has white differences of this order, and white noise lies on top: the model of a smoothing spline."""
    identity, time = np.eye(window.frames), np.arange(window.frames)[:, None]
    rough, hertz = np.diff(identity, order, axis=0), NOISE_HZ if order == _PLAIN else _SWIFT_HZ
    gain = (2 * np.sin(np.pi * min(hertz / fps, 0.5))) ** 2
    whiten = np.linalg.solve(np.linalg.cholesky(rough @ rough.T + gain**order * np.eye(len(rough))), rough)
    if window.shape is Shape.POP:
        terms = whiten[:, window.before : window.before + window.width]
    else:
        terms = whiten @ (time >= np.unique([window.before, window.before + window.width]))
    solve, rivals = np.linalg.pinv(terms), whiten @ _rivals(window)
    rivals /= np.linalg.norm(rivals, axis=0)
    return _Model(whiten.T, solve.T, terms.T, np.linalg.norm(solve, axis=1), rivals, 1 / (gain**3 + _NOISE_GAIN))


def fit(samples: Array, window: Window, fps: float, jerk: Array, least_score: float) -> FaultFit:
    """samples: (3, windows, frames). jerk: the usual size of the third differences around each window, above 0.

    A score that cannot reach `least_score` is not worked out, and is 0.
    """
    plain = _fit(samples, _model(window, fps, _PLAIN), jerk, least_score)
    if window.shape is Shape.STEP or 2 * min(window.before, window.after) < _SWIFT_FRAMES:
        return plain
    swift = _fit(samples, _model(window, fps, _SWIFT), jerk, least_score)
    better = np.asarray((_SWIFT_GAIN * swift.errors < plain.errors).all(axis=1))
    return FaultFit(
        np.where(better[:, None], swift.amounts, plain.amounts),
        np.where(better[:, None], swift.errors, plain.errors),
        np.where(better, swift.score, plain.score),
    )


def _fit(samples: Array, model: _Model, jerk: Array, least_score: float) -> FaultFit:
    terms, count = len(model.spread), samples.shape[1]
    white = samples.reshape(3 * count, -1) @ model.whiten
    amounts = white @ model.solve
    white, left = (part.reshape(3, count, -1) for part in (white, white - amounts @ model.explained))
    total, misfit = (np.einsum("cwf,cwf->w", part, part) for part in (white, left))
    noise = np.maximum(misfit / (white.shape[2] - terms), model.noise_per_jerk * jerk**2)
    score = np.zeros(count)
    # The rivals are most of the work, and can only lower a score.
    if len(rows := np.flatnonzero(total - misfit > least_score**2 * terms * noise)):
        rivals = white[:, rows] @ model.rivals
        gain = np.maximum(total[rows] - dot(rivals, rivals).max(axis=1) - misfit[rows], 0)
        score[rows] = np.sqrt(gain / (terms * noise[rows]))
    return FaultFit(amounts.reshape(3, count, terms), np.sqrt(noise)[:, None] * model.spread, score)
