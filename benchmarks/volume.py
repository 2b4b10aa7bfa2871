"""What volume and weight add to Check, and the preview of one repair: `python -m benchmarks.volume`."""

import time

import numpy as np

from benchmarks.feet import sliding_walk
from mocap_studio.maths.spans import falloff
from mocap_studio.model.skeleton import Channel
from mocap_studio.operations.core.running import run
from mocap_studio.review.checking import findings_of
from mocap_studio.review.detectors.registry import kinds

NEW = ("penetration", "flight", "gravity", "balance")


def checked(wanted: tuple[str, ...]) -> float:
    """The least of some runs, each on a take that nothing is known of."""
    times = []
    for _ in range(5):
        take, began = sliding_walk(30), time.process_time()
        findings_of(take, kinds=wanted)
        times.append(time.process_time() - began)
    return min(times)


if __name__ == "__main__":
    whole, without = checked(()), checked(tuple(kind for kind in kinds() if kind not in NEW))
    print(f"Check of 30 s: {whole:.2f} s, {whole / without:.2f} times that without {', '.join(NEW)}")
    take = sliding_walk(30)
    arm = [Channel("LeftArm", kind) for kind in ("rx", "ry", "rz")]
    inward = falloff(take.frames, (1500, 1530), 60)
    take = take.with_curves(
        {c: take.curves[c] + inward * (angle - take.curves[c]) for c, angle in zip(arm, (0, 0, -110))}
    )
    found = min(findings_of(take, kinds=("penetration",)), key=lambda one: np.abs(one.start - 1500))
    assert found.repair
    run(found.repair[0], take, found.repair[1])
    began = time.process_time()
    report = run(found.repair[0], take, found.repair[1]).report
    spent = time.process_time() - began
    print(f"One repair: {spent:.2f} s, {spent / without:.2f} times that Check. {report}")
