"""A generated face: 41 markers, 12 blend shapes, and a head that nods, turns and walks."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy.spatial.transform import Rotation

from mocap_studio.model.annotations import NamedRange
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase

_MIDDLE = {"Top": (0, 9, 8), "Bridge": (0, 2, 10), "Nose": (0, -1.5, 12), "LipUp": (0, -4, 10.7)}
_MIDDLE |= {"LipLow": (0, -5.8, 10.5), "Chin": (0, -9.5, 9.5), "Glabella": (0, 4, 10)}
_LEFT = {"Band": (5.5, 8, 6), "Temple": (7.5, 3, 1), "BrowIn": (1.6, 4, 9.8), "BrowMid": (3.4, 4.5, 9.3)}
_LEFT |= {"BrowOut": (5.2, 3.8, 8), "LidUp": (3.2, 2.6, 9), "LidLow": (3.2, 1, 8.9), "Nostril": (1.8, -1.8, 10.3)}
_LEFT |= {"CheekUp": (4.5, -0.5, 8.5), "Cheek": (5, -3.5, 7.5), "Fold": (3, -3, 9.3), "Corner": (2.7, -4.9, 9.4)}
_LEFT |= {"LipUp": (1.4, -4.1, 10.3), "LipLow": (1.4, -5.7, 10.1), "Chin": (2.2, -9, 8.7), "Jaw": (5, -7, 5)}
_LEFT |= {"Puff": (4.3, -5.5, 7.8)}
_PLACES = _MIDDLE | {f"{s}_{n}": (x * k, y, z) for n, (x, y, z) in _LEFT.items() for s, k in (("L", 1), ("R", -1))}
MARKERS = tuple(_PLACES)
NEUTRAL = np.array(list(_PLACES.values()), float).T
STAGE = Space()
SKULL = ("Top", "Bridge", "L_Band", "R_Band", "L_Temple", "R_Temple")


def _pull(centre, reach, move):
    near = np.exp(-((NEUTRAL.T - centre) ** 2).sum(axis=1) / reach**2)
    return np.outer(move, near * [name not in SKULL for name in MARKERS])


def _shapes():
    jaw = np.array(
        [("Chin" in n or "Jaw" in n or "LipLow" in n) + 0.4 * ("Corner" in n or "Puff" in n) for n in MARKERS]
    )
    hinge = np.array([0, -1, 0])
    shapes = {"jawOpen": (Rotation.from_euler("x", 14, True).apply(NEUTRAL.T - hinge) + hinge - NEUTRAL.T).T * jaw}
    shapes["jawLeft"] = np.outer([1, 0, 0], jaw)
    shapes["pucker"] = sum(_pull((2.2 * k, -4.9, 9.8), 2.2, (-0.9 * k, 0, 0.9)) for k in (1, -1))
    shapes["browDown"] = sum(_pull((1.8 * k, 4.3, 9.8), 1.8, (-0.4 * k, -0.7, 0)) for k in (1, -1))
    for side, k in (("Left", 1), ("Right", -1)):
        shapes[f"smile{side}"] = _pull((3.2 * k, -4.2, 9), 3, (1.0 * k, 1.0, -0.7))
        shapes[f"browUp{side}"] = _pull((4 * k, 4.6, 9), 2.2, (0, 1.3, -0.1))
        shapes[f"blink{side}"] = _pull((3.2 * k, 2.6, 9), 0.9, (0, -1.1, 0.2))
        shapes[f"puff{side}"] = _pull((4.7 * k, -4.5, 7.7), 2.2, (1.0 * k, 0, 0.7))
    return shapes


SHAPES = _shapes()


def head_path(frames, fps, seed):
    """Rotations, and places (frames, 3)."""
    random, seconds = np.random.default_rng(seed), np.arange(frames)[:, None] / fps
    waves = np.sin(2 * np.pi * random.uniform(0.1, 0.6, 6) * seconds + random.uniform(0, 6, 6))
    return Rotation.from_euler("YXZ", waves[:, :3] * (50, 20, 10), True), waves[:, 3:] * (20, 3, 20) + (0, 160, 0)


def face_take(weights, name="face", fps=120, noise=0.0, seed=0, space=STAGE, ranges=()):
    """weights: (shapes, frames). noise: centimetres, on each axis."""
    frames = weights.shape[1]
    local = NEUTRAL[..., None] + np.stack(list(SHAPES.values()), axis=-1) @ weights
    turns, places = head_path(frames, fps, seed)
    world = np.einsum("fab,bnf->anf", turns.as_matrix(), local) + places.T[:, None]
    world += np.random.default_rng(seed + 1).normal(0, noise, world.shape)
    curves = marker_curves(MARKERS, space.from_stage(world))
    return Take(name, frames, Timebase(Fraction(fps)), Skeleton(), curves, space, ranges=tuple(ranges))


def acting(seconds=6, fps=120, seed=0):
    """Weights that start at rest. Expressions last 0.4 to 1.5 s and overlap; blinks last 0.25 s."""
    random, times = np.random.default_rng(seed), np.arange(round(seconds * fps)) / fps
    weights = np.zeros((len(SHAPES), len(times)))
    for row, name in zip(weights, SHAPES):
        start = random.uniform(0.3, 1.5)
        while start < seconds:
            length, height = (0.25, 1) if "blink" in name else (random.uniform(0.4, 1.5), random.uniform(0.3, 1))
            row += height * np.sin(np.pi * ((times - start) / length).clip(0, 1)) ** 2
            start += length + random.uniform(0.3, 2.5)
    return weights


def example_take(fps=120, **options):
    """A second of the neutral face, then a second for each shape, which rises, holds and falls within its range."""
    rise = np.interp(np.arange(fps) / fps, [0, 0.15, 0.85, 1], [0, 1, 1, 0])
    weights = np.kron(np.eye(len(SHAPES) + 1)[1:], rise)
    ranges = [NamedRange(name, n * fps, (n + 1) * fps - 1) for n, name in enumerate(["neutral", *SHAPES])]
    return face_take(weights, "examples", fps, ranges=ranges, **{"seed": 100} | options)


def with_a_face(take):
    """In place of its body."""
    face = face_take(acting(take.frames / take.fps, take.fps), fps=take.fps)
    return replace(take, skeleton=Skeleton(), curves=face.curves, keys={}, layers=(), contacts=None)
