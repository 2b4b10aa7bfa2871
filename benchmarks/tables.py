"""Reading and writing a large CSV of markers, against NumPy's own text functions."""

import tempfile
import time
from fractions import Fraction
from pathlib import Path

import numpy as np

from mocap_studio.formats import registry
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase

MARKERS, FRAMES = 60, 12_000


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(what, ours, peer, theirs):
    own, other = seconds(ours), seconds(theirs)
    print(f"{what}: {own:.2f} s, {own / other:.2f} of the time of {peer}")


def main():
    positions = np.random.default_rng(0).uniform(-2000, 2000, (3, MARKERS, FRAMES)).round(3)
    positions[:, ::5, ::7] = np.nan
    curves = marker_curves((f"M{number}" for number in range(MARKERS)), positions)
    take = Take("big", FRAMES, Timebase(Fraction(120)), Skeleton(), curves)
    registry.formats()
    with tempfile.TemporaryDirectory() as folder:
        path, dense = Path(folder, "gaps.csv"), Path(folder, "dense.csv")
        table = np.nan_to_num(positions.reshape(-1, FRAMES).T)
        compare("write", lambda: registry.write(take, path), "savetxt", lambda: np.savetxt(dense, table, "%.6f", ","))
        compare("read", lambda: registry.read(path), "genfromtxt", lambda: np.genfromtxt(path, delimiter=","))
        compare("read", lambda: registry.read(path), "loadtxt, without gaps", lambda: np.loadtxt(dense, delimiter=","))


if __name__ == "__main__":
    main()
