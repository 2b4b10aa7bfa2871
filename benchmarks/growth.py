"""How time and memory grow with the frames and with the markers: `python -m benchmarks.growth`."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace

from benchmarks.takes import long_take
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.demo.markers import worn_markers
from mocap_studio.memory import keep_freed_memory
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.blending import Align, Blend, Transition
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.running import attempt
from mocap_studio.operations.loops.cycle import Cycle
from mocap_studio.operations.markers.fix_swaps import FixSwaps
from mocap_studio.operations.markers.label import Label
from tests.fragments import crowd, shredded

Job = Callable[[int], tuple[Operation, Take]]
"""From how many times the smallest size it is."""
FRAMES = 3600


def with_another(operation: Callable[[OtherTake], Operation]) -> Job:
    return lambda size: (operation(OtherTake.of(long_take(size * FRAMES * 8 // 7))), long_take(size * FRAMES))


def actors(count: int) -> Take:
    return crowd(worn_markers(clean_walk(seconds=3), noise=0.05), count)


JOBS: list[tuple[Job, int, str]] = [
    (with_another(Align), 10, "frames"),
    (with_another(lambda other: Blend((other,))), 10, "frames"),
    (with_another(Transition), 10, "frames"),
    (lambda size: (Cycle(), long_take(size * FRAMES)), 10, "frames"),
    (lambda size: (Label(), shredded(actors(size), keep=100)), 9, "markers"),
    (lambda size: (FixSwaps(), actors(size)), 9, "markers"),
]


def cost(operation: Operation, take: Take) -> tuple[float, float]:
    """Seconds and megabytes. Memory is traced in a run of its own, which also gets the imports done."""
    tracemalloc.start()
    attempt(operation, replace(take), Selection())
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    began = time.process_time()
    attempt(operation, replace(take), Selection())
    return time.process_time() - began, peak


if __name__ == "__main__":
    keep_freed_memory()
    for job, factor, what in JOBS:
        operation, take = job(1)
        attempt(operation, take, Selection())
        small, large = cost(*job(1)), cost(*job(factor))
        print(
            f"{operation.name}, {factor} times the {what}: {large[0] / small[0]:.1f} times as long ({large[0]:.1f} s),"
            f" {large[1] / small[1]:.1f} times the memory ({large[1]:.0f} MB)",
            flush=True,
        )
