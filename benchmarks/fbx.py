"""FBX reading beside ufbx, and writing beside our BVH: `python -m benchmarks.fbx [FRAMES]`. Needs the oracles extra."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from timeit import timeit

from benchmarks.takes import TEN_MINUTES, long_take
from mocap_studio.formats import registry

# In a process of its own, because the binding crashes when its objects are collected.
_LOAD_IN_UFBX = """
import gc, os, sys, time, ufbx
gc.disable()
began = time.process_time()
scene = ufbx.load_file(sys.argv[1])
print(time.process_time() - began, flush=True)
os._exit(0)
"""


def main(frames: int) -> None:
    take = long_take(frames)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.fbx")
        write, as_bvh, read = (
            timeit(work, timer=time.process_time, number=1)
            for work in (
                lambda: registry.write(take, path),
                lambda: registry.write(take, path.with_suffix(".bvh")),
                lambda: registry.read(path),
            )
        )
        theirs = float(subprocess.check_output([sys.executable, "-c", _LOAD_IN_UFBX, path]))
        print(f"{len(take.skeleton)} joints, {frames:,} frames, {path.stat().st_size >> 20} MB")
    print(f"write {write:5.2f} s   as BVH {as_bvh:5.2f} s   {as_bvh / write:4.1f} times as fast")
    print(f"read  {read:5.2f} s   ufbx   {theirs:5.2f} s   {theirs / read:4.1f} times as fast")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else TEN_MINUTES)
