"""Key reduction beside scipy's smoothing splines, which bound nothing in the world: `python -m benchmarks.reduce`."""

import time

import numpy as np
from scipy.interpolate import splrep

from benchmarks.takes import long_take
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.running import attempt
from mocap_studio.operations.keys.reduce import Reduce

if __name__ == "__main__":
    for frames in (720, 7200, 72_000):
        take, began = long_take(frames), time.process_time()
        keys = attempt(Reduce(0.5), take, Selection()).take.key_count
        ours = time.process_time() - began
        print(f"{frames:6} frames {ours:6.2f} s {keys:8} keys", flush=True)
        if frames <= 7200:
            knots = sum(len(splrep(np.arange(frames), c, s=frames * 0.06**2)[0]) for c in take.curves.values())
            theirs = time.process_time() - began - ours
            print(f"       splrep {theirs:6.2f} s {knots:8} knots; {ours / theirs:.2f} times as long", flush=True)
