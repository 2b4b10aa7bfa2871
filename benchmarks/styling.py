"""Equalizing a minute beside scipy's plain filtering of its curves: `python -m benchmarks.styling`."""

import time

import numpy as np
from scipy.signal import butter, sosfiltfilt

from benchmarks.takes import long_take
from mocap_studio.maths.signals.bands import EDGES_HZ
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.running import attempt
from mocap_studio.operations.styling.equalize import Equalize

if __name__ == "__main__":
    take = long_take(7200)
    attempt(Equalize(stride=1.2), take, Selection())
    began, curves = time.process_time(), np.array(list(take.curves.values()))
    for edge in EDGES_HZ:
        sosfiltfilt(butter(2, edge, fs=take.fps, output="sos"), curves)
    theirs = time.process_time() - began
    for lock_feet in (False, True):
        began = time.process_time()
        attempt(Equalize(stride=1.5, lock_feet=lock_feet), take, Selection())
        ours = time.process_time() - began
        print(f"lock-feet={lock_feet}: {ours:.2f} s, sosfiltfilt {theirs:.2f} s; {ours / theirs:.1f} times as long")
