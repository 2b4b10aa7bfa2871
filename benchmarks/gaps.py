"""Gap filling beside scipy's cubic spline: `python -m benchmarks.gaps [MARKER_FILE ...]`.

Without files: a generated minute of 53 markers with 200 gaps. With files: a gap in a third of the markers, ten times.
"""

import sys
import time
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline

from mocap_studio.demo.markers import worn_markers
from mocap_studio.demo.walk import clean_walk
from mocap_studio.formats.registry import read
from mocap_studio.model.markers import marker_positions, with_markers
from mocap_studio.model.selection import Selection
from mocap_studio.operations.markers.fill_gaps import FillGaps


def generated():
    walk = clean_walk(seconds=60)
    take, second = worn_markers(walk, noise=0.05), worn_markers(walk, noise=0.05, seed=1)
    more = second.markers[: 53 - len(take.markers)]
    return with_markers(take, [f"{name}2" for name in more], marker_positions(second, names=more))


def with_gaps(take, rows, random):
    """Of 0.1 to 1 s, and at most a quarter of the take."""
    points = marker_positions(take)
    for row in rows:
        frames = min(int(random.uniform(0.1, 1) * take.fps), take.frames // 4)
        start = random.integers(5, take.frames - frames - 5)
        points[:, row, start : start + frames] = np.nan
    return with_markers(take, take.markers, points)


def splined(take):
    points = marker_positions(take)
    for path in points.swapaxes(0, 1):
        if (lost := np.isnan(path[0])).any():
            path[:, lost] = CubicSpline(np.flatnonzero(~lost), path[:, ~lost], axis=1)(np.flatnonzero(lost))
    return points, ()


def filled_by(method):
    def filled(take):
        result = FillGaps(method, max_error=None).apply(take, Selection(), lambda share: None)
        return marker_positions(result.take), result.places

    return filled


def measure(label, fill, cases):
    errors, ratios, seconds = [], [], 0.0
    for truth, spoilt in cases:
        began = time.process_time()
        points, places = fill(spoilt)
        seconds += time.process_time() - began
        error = np.linalg.norm(points - marker_positions(truth), axis=0) * truth.space.cm_per_unit
        errors.append(error[np.isnan(marker_positions(spoilt)[0]) & np.isfinite(error)] * 10)
        for place in (place for place in places if place.text.startswith("±")):
            miss = error[truth.markers.index(place.joint), place.start : place.end + 1].mean()
            ratios.append(miss / float(place.text.split()[0][1:]))
    errors = np.concatenate(errors)
    line = f"{label:12} mean {errors.mean():5.1f} mm, 95% under {np.percentile(errors, 95):5.1f} mm, {seconds:6.2f} s"
    if ratios:
        median, most = np.nanpercentile(ratios, [50, 95])
        line += f"; true / expected error of {len(ratios)} fills: median {median:.2f}, 95% under {most:.2f}"
    print(line, flush=True)
    return seconds


if __name__ == "__main__":
    random = np.random.default_rng(0)
    if takes := [take for path in sys.argv[1:] for take in read(Path(path)).takes]:
        thirds = [(take, random.permutation(len(take.markers))[::3]) for take in takes * 10]
        cases = [(take, with_gaps(take, rows, random)) for take, rows in thirds]
    else:
        take = generated()
        cases = [(take, with_gaps(take, np.arange(200) % len(take.markers), random))]
    theirs = measure("CubicSpline", splined, cases)
    for method in ("spline", "pattern", "rigid", "model"):
        measure(method, filled_by(method), cases)
    print(f"auto takes {measure('auto', filled_by('auto'), cases) / theirs:.0f} times as long as CubicSpline")
