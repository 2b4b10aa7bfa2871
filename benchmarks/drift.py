"""Fix drift beside one pass of forward kinematics in scipy: `python -m benchmarks.drift`."""

import time

import numpy as np
from scipy.ndimage import gaussian_filter1d

from benchmarks.feet import scipy_kinematics, sliding_walk
from benchmarks.takes import FPS
from mocap_studio.model import tracks
from mocap_studio.model.take import Take
from mocap_studio.operations.cleanup.drift import FixDrift
from mocap_studio.operations.core.running import run


def drifting_walk(seconds: int) -> Take:
    """Its root creeps, floats and trembles."""
    take = sliding_walk(seconds)
    noise = np.random.default_rng(0).normal(size=(4, take.frames))
    slow, quick = (gaussian_filter1d(noise, sigma * FPS) for sigma in (0.7, 0.02))
    slow, quick = 7 * slow[:3] / slow.std(), 0.7 * quick[3] / quick.std()
    slow[::2] = slow[::2].cumsum(axis=1) / FPS
    return tracks.with_tracks(take, moved={0: tracks.translations(take, 0) + slow + np.outer([0.6, 0, 0.8], quick)})


if __name__ == "__main__":
    run(FixDrift(), drifting_walk(4))
    for seconds in (60, 600):
        take, began = drifting_walk(seconds), time.process_time()
        summary = run(FixDrift(), take).summary
        ours = time.process_time() - began
        scipy_kinematics(take)
        theirs = time.process_time() - began - ours
        print(f"{seconds:4} s of take: {ours:.2f} s, {ours / theirs:.2f} times scipy's. {summary}")
