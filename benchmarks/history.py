"""Revising ten minutes, beside doing the same steps afresh: `python -m benchmarks.history`."""

import time
from dataclasses import replace

from benchmarks.takes import TEN_MINUTES, long_take
from mocap_studio import Take, apply


def seconds(take: Take, *steps: str, **others: Take) -> tuple[float, Take]:
    began = time.process_time()
    for step in steps:
        take = apply(take, step, **others).take
    return time.process_time() - began, take


if __name__ == "__main__":
    capture = long_take(TEN_MINUTES)
    names = capture.skeleton.names
    edits = [f"offset joints={names[n]} amount=0.5 start={900 * n} end={900 * n + 400}" for n in range(1, 9)]
    afresh, edited = seconds(capture, "trim start=100", *edits)
    print(f"nine steps afresh: {afresh:.2f} s")
    for what, took in (
        ("first step changed", seconds(edited, "edit-step step=1 set=start=50")[0]),
        ("last step changed", seconds(edited, "edit-step set=amount=0.6")[0]),
        ("last step changed again", seconds(edited, "edit-step set=amount=0.7")[0]),
        ("one joint restored", seconds(edited, f"restore joints={names[1]} start=800 end=1400")[0]),
        ("source replaced", seconds(edited, "replace-source", with_=replace(capture, id="other"))[0]),
    ):
        print(f"{what}: {took:.2f} s; {took / afresh:.2f} times as long")
