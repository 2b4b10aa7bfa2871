"""Reading C3D beside ezc3d: `python -m benchmarks.c3d [FILE ...]`. Needs the bench extra."""

from __future__ import annotations

import sys
import tempfile
import time
import timeit
from fractions import Fraction
from functools import partial
from pathlib import Path

import ezc3d
import numpy as np

from mocap_studio.formats import registry
from mocap_studio.model.channels import Analog
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase

MARKERS = 53


def written(path: Path, frames: int, channels: int) -> Path:
    random = np.random.default_rng(0)
    curves = marker_curves(map(str, range(MARKERS)), random.normal(size=(3, MARKERS, frames)).cumsum(axis=2))
    values = random.normal(size=(channels, frames, 10))
    analog = Analog(tuple(map(str, range(channels))), ("V",) * channels, values) if channels else None
    registry.write(Take(path.stem, frames, Timebase(Fraction(120)), Skeleton(), curves, analog=analog), path)
    return path


def speed_ratio(path: Path) -> float:
    """Each one's best of three, in processor time."""
    readers = partial(registry.read, path), partial(ezc3d.c3d, str(path))
    ours, theirs = (min(timeit.repeat(read, timer=time.process_time, repeat=3, number=1)) for read in readers)
    print(f"{path.name:36} {1000 * ours:6.1f} ms   ezc3d {1000 * theirs:7.1f} ms   {theirs / ours:5.1f} times as fast")
    return theirs / ours


def main(paths: list[Path]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        paths = paths or [
            written(Path(folder, "ten_seconds_with_analog.c3d"), 1200, 32),
            written(Path(folder, "two_minutes.c3d"), 14_400, 0),
        ]
        return int(min(map(speed_ratio, paths)) < 1)


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]]))
