"""Retargeting beside one pass of forward kinematics in scipy: `python -m benchmarks.retargeting`."""

import time

from benchmarks.feet import scipy_kinematics, sliding_walk
from mocap_studio.model.selection import Selection
from mocap_studio.operations.other_take import OtherTake
from mocap_studio.operations.retargeting.retarget import Retarget
from mocap_studio.operations.running import attempt
from tests.rigs import character

if __name__ == "__main__":
    rig = OtherTake.of(character("unreal", legs=0.8, arms=1.1, droop=45, axes="oriented")[0])
    attempt(Retarget(onto=rig), sliding_walk(2), Selection())
    for seconds, hands in ((60, False), (60, True), (600, True)):
        take, began = sliding_walk(seconds), time.process_time()
        summary = attempt(Retarget(onto=rig, hands=hands), take, Selection()).summary
        ours = time.process_time() - began
        scipy_kinematics(take)
        theirs = time.process_time() - began - ours
        print(f"{seconds:4} s of take, hands={hands}: {ours:.2f} s, {ours / theirs:.2f} times scipy's. {summary}")
