"""Reading, kinematics and writing beside pybvh: `python -m benchmarks.files [FRAMES]`. Needs the bench extra."""

from __future__ import annotations

import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pybvh

from benchmarks.takes import TEN_MINUTES, long_take
from mocap_studio.formats import registry
from mocap_studio.model.pose import world_pose

ROUNDS = 2


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def ratio(name: str, ours: Callable[[], object], theirs: Callable[[], object]) -> float:
    """The two take turns, and each one's best round counts."""
    our_time, their_time = np.min([(cpu_seconds(ours), cpu_seconds(theirs)) for _ in range(ROUNDS)], axis=0)
    print(f"{name:11} {our_time:6.2f} s   pybvh {their_time:6.2f} s   {their_time / our_time:4.1f} times as fast")
    return their_time / our_time


def main(frames: int) -> int:
    warnings.filterwarnings("ignore", module="pybvh")
    with tempfile.TemporaryDirectory() as folder:
        source, copy = Path(folder, "long.bvh"), Path(folder, "copy.bvh")
        take = long_take(frames)
        registry.write(take, source)
        print(f"{len(take.skeleton)} joints, {frames} frames, {source.stat().st_size / 1e6:.0f} MB; processor time")
        peer = pybvh.read_bvh_file(source)
        np.testing.assert_allclose(world_pose(take, slice(1)).positions[..., 0].T, peer.joint_positions(0), atol=1e-6)
        ratios = [
            ratio("reading", lambda: registry.read(source), lambda: pybvh.read_bvh_file(source)),
            # Not its node_positions method, which would answer from a cache.
            ratio("kinematics", lambda: world_pose(take), lambda: pybvh.frames_to_node_positions(peer)),
            ratio("writing", lambda: registry.write(take, copy), lambda: peer.write(copy)),
        ]
    return 0 if min(ratios) >= 1 else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else TEN_MINUTES))
