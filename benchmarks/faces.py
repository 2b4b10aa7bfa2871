"""The error of solved blend-shape weights on the tests' generated face, and the solve's speed beside scipy's."""

import sys
import time
from pathlib import Path

import numpy as np
from scipy.optimize import lsq_linear

sys.path.insert(0, str(Path(__file__).parents[1]))

from mocap_studio.algorithms.face import blend_shapes
from tests.builders import do
from tests.faces import SHAPES, acting, example_take, face_take


def accuracy(fps: int) -> None:
    errors = []
    for seed in range(5):
        truth, poses = acting(10, fps, seed), example_take(fps, noise=0.1, seed=100 + seed)
        solved = do(face_take(truth, fps=fps, noise=0.1, seed=seed), "solve-shapes examples=poses", poses=poses).take
        errors.append(np.array([solved.curves[name, "value"] for name in SHAPES]) - truth)
    sizes = np.abs(np.hstack(errors))
    by_shape = np.sqrt((sizes**2).mean(axis=1))
    print(
        f"{fps} fps: RMS {np.sqrt((sizes**2).mean()):.3f}, worst shape {by_shape.max():.3f},"
        f" 95% within {np.quantile(sizes, 0.95):.3f}, largest {sizes.max():.2f}"
    )


def speed(markers: int = 80, count: int = 52, frames: int = 7200, sampled: int = 200) -> None:
    random = np.random.default_rng(0)
    basis = random.normal(0, 0.5, (3, markers, count)) * (random.random((markers, count)) < 0.2)
    truth = np.sin(np.arange(frames) * random.uniform(0.01, 0.05, (count, 1))).clip(0) ** 4
    offsets = basis @ truth + random.normal(0, 0.1, (3, markers, frames))
    start = time.process_time()
    blend_shapes.solve(basis, random.normal(0, 5, (3, markers, 1)), offsets, 0.002, None)
    ours, start = time.process_time() - start, time.process_time()
    for frame in range(0, frames, frames // sampled):
        lsq_linear(basis.reshape(-1, count), offsets[..., frame].ravel(), (0, 1), "bvls")
    theirs = (time.process_time() - start) * frames / sampled
    print(f"{count} shapes, {markers} markers, {frames} frames: {ours:.1f} s, {theirs / ours:.0f} times scipy's speed")


if __name__ == "__main__":
    accuracy(120)
    accuracy(60)
    speed()
