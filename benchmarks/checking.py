"""Finding the faults of a 30 s take, beside forward kinematics in scipy: `python -m benchmarks.checking`."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from benchmarks.feet import scipy_kinematics, sliding_walk
from mocap_studio.formats import registry
from mocap_studio.memory import keep_freed_memory
from mocap_studio.model.take import Take
from mocap_studio.review.checking import findings_of

SECONDS, TAKES = 30, 200


def least_time(work: Callable[[Take], object]) -> float:
    times = []
    for _ in range(5):
        take, began = sliding_walk(SECONDS), time.process_time()
        work(take)
        times.append(time.process_time() - began)
    return min(times)


def command_seconds() -> float:
    """`check` on a folder, reading included, by the wall clock."""
    with tempfile.TemporaryDirectory() as folder:
        registry.write(sliding_walk(SECONDS), first := Path(folder, "0.bvh"))
        for number in range(1, TAKES):
            shutil.copy(first, Path(folder, f"{number}.bvh"))
        began = time.perf_counter()
        done = subprocess.run([sys.executable, "-m", "mocap_studio", "check", folder, "--json"], capture_output=True)
        assert len(json.loads(done.stdout)["takes"]) == TAKES
        return time.perf_counter() - began


if __name__ == "__main__":
    keep_freed_memory()
    ours, theirs = least_time(findings_of), least_time(scipy_kinematics)
    print(f"One take: {ours:.2f} s of CPU, {ours / theirs:.1f} times scipy's.")
    print(f"The command on {TAKES} files: {command_seconds():.0f} s.")
    tracemalloc.start()
    for count in range(1, 11):
        findings_of(sliding_walk(SECONDS))
        if count in (2, 10):
            print(f"Peak memory over {count} takes: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB.")
