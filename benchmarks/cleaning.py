"""Repairs of a take of 60 joints at 120 fps, beside forward kinematics in scipy: `python -m benchmarks.cleaning`."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.feet import scipy_kinematics, sliding_walk
from mocap_studio.memory import keep_freed_memory
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.cleanup.auto_clean import AutoClean
from mocap_studio.operations.core.running import run
from mocap_studio.review.checking import findings_of

FAULTS_PER_SECOND = 2 / 3
JOINTS = ("LeftUpLeg", "RightArm", "Spine", "RightLeg", "LeftForeArm")


def spoilt_walk(seconds: int) -> Take:
    """With sliding feet, and pops, shifts, jitter and freezes in turn."""
    take, random = sliding_walk(seconds), np.random.default_rng(0)
    curves = {channel: samples.copy() for channel, samples in take.curves.items()}
    for number, frame in enumerate(np.linspace(100, take.frames - 100, round(seconds * FAULTS_PER_SECOND), dtype=int)):
        samples = curves[Channel(JOINTS[number % len(JOINTS)], "rx")]
        if number % 4 < 2:
            samples[frame : frame + (2, 20)[number % 4]] += 20
        elif number % 4 == 2:
            samples[frame : frame + 40] += random.normal(0, 2, 40)
        else:
            for held in curves.values():
                held[frame : frame + 10] = held[frame]
    return take.with_curves(curves)


def seconds_of(work: Callable[[Take], object], take: Take, tries: int = 3) -> float:
    times = []
    for _ in range(tries):
        fresh, began = replace(take), time.process_time()
        work(fresh)
        times.append(time.process_time() - began)
    return min(times)


def previews(take: Take) -> dict[str, float]:
    """For each kind of finding, the slowest preview of a repair."""
    slowest: dict[str, float] = {}
    for finding in findings_of(take):
        if finding.repair:
            work = partial(run, finding.repair[0], selection=finding.repair[1])
            slowest[finding.kind] = max(slowest.get(finding.kind, 0), seconds_of(work, take, 2))
    return slowest


if __name__ == "__main__":
    keep_freed_memory()
    for length in (30, 120):
        walk = spoilt_walk(length)
        ours, theirs = seconds_of(partial(run, AutoClean()), walk), seconds_of(scipy_kinematics, walk)
        tracemalloc.start()
        run(AutoClean(), replace(walk))
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"Auto clean of {length} s: {ours:.2f} s, {ours / theirs:.1f} times scipy's, {peak:.0f} MB.")
    walk = spoilt_walk(30)
    theirs = seconds_of(scipy_kinematics, walk)
    for kind, ours in previews(walk).items():
        print(f"Preview for {kind}: {ours:.2f} s, {ours / theirs:.2f} times scipy's.")
