"""Time and memory of transitions and blends of 60 joints at 120 fps: `python -m benchmarks.blending`."""

import resource
import time
from dataclasses import replace

from benchmarks.takes import long_take
from mocap_studio.algorithms.blend.matching_frames import best_moments
from mocap_studio.model.selection import Selection
from mocap_studio.operations.blending import Align, Blend, Transition
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.running import attempt


def report(what: str, began: float) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"  {what:12} {time.process_time() - began:6.2f} s, at most {peak:4.0f} MB so far", flush=True)


if __name__ == "__main__":
    for frames in (720, 7200, 72_000):
        print(f"two takes of {frames} frames")
        take, second = long_take(frames), long_take(frames)
        other, began = OtherTake.of(second), time.process_time()
        best_moments(replace(take), replace(second), (0, frames - 1), (0, frames - 1), 5)
        report("search alone", began)
        for operation in (Transition(other), Align(other), Blend((other,))):
            began = time.process_time()
            attempt(operation, take, Selection())
            report(operation.name, began)
