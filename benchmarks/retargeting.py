"""Retargeting beside one pass of forward kinematics in scipy: `python -m benchmarks.retargeting`."""

import tempfile
import time
from pathlib import Path

from benchmarks.feet import scipy_kinematics, sliding_walk
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.running import attempt
from mocap_studio.operations.retargeting.retarget import Retarget
from tests.rigs import character
from tests.stout import Stout


def measure(rig):
    operation = Retarget(onto=OtherTake.of(rig))
    attempt(operation, sliding_walk(2), Selection())
    take, began = sliding_walk(60), time.process_time()
    summary = attempt(operation, take, Selection()).summary
    ours = time.process_time() - began
    scipy_kinematics(take)
    theirs = time.process_time() - began - ours
    print(f"A minute of 60 joints: {ours:.2f} s, {ours / theirs:.2f} times scipy's. {summary}")


if __name__ == "__main__":
    for convention in ("mixamo", "unreal"):
        measure(character(convention, legs=0.8, arms=1.1, droop=45, axes="oriented")[0])
    with tempfile.TemporaryDirectory() as folder:
        measure(Stout(Path(folder)).rig)  # its arms are in its trunk on every frame
