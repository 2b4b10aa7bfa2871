"""Loop search beside scipy's plain table of pose distances, which aligns nothing: `python -m benchmarks.loops`."""

import time
import tracemalloc

from scipy.spatial.distance import cdist

from benchmarks.takes import TEN_MINUTES, long_take
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.running import attempt
from mocap_studio.operations.loops.cycle import Cycle

if __name__ == "__main__":
    attempt(Cycle(), long_take(720), Selection())
    take, began = long_take(7200), time.process_time()
    attempt(Cycle(), take, Selection())
    ours = time.process_time() - began
    poses = world_pose(take, slice(None, None, 4)).points.reshape(-1, 1800).T
    cdist(poses, poses)
    theirs = time.process_time() - began - ours
    print(f"one minute: cycle {ours:.2f} s, cdist {theirs:.2f} s; {ours / theirs:.2f} times as long")
    tracemalloc.start()
    take, began = long_take(TEN_MINUTES), time.process_time()
    attempt(Cycle(), take, Selection())
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    print(f"ten minutes: cycle {time.process_time() - began:.2f} s, {peak:.0f} MB at the peak, with the take")
