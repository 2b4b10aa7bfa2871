"""Foot-lock beside one pass of forward kinematics in scipy: `python -m benchmarks.feet`."""

import time
import tracemalloc

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.takes import FPS, long_take
from mocap_studio.demo.walk import clean_walk
from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.contacts.foot_lock import FootLock
from mocap_studio.operations.core.running import attempt


def sliding_walk(seconds: int) -> Take:
    """60 joints, whose root covers 8% too little ground."""
    walk, take = clean_walk(seconds, FPS), long_take(seconds * FPS)
    legs = [name for name in walk.skeleton.names if name == "Hips" or name.endswith(("Leg", "Foot", "ToeBase"))]
    turned = {take.skeleton.index(name): tracks.rotations(walk, walk.skeleton.index(name)) for name in legs}
    return tracks.with_tracks(take, turned, {0: tracks.translations(walk, 0) * np.array([[1], [1], [0.92]])})


def scipy_kinematics(take: Take) -> None:
    turns: list[Rotation] = []
    for index, joint in enumerate(take.skeleton.joints):
        own = Rotation.from_euler(joint.order, tracks.angles(take, index).T, degrees=True)
        turns.append(turns[joint.parent] * own if joint.parent >= 0 else own)


if __name__ == "__main__":
    attempt(FootLock(), sliding_walk(2), Selection())
    for seconds in (60, 600):
        take, began = sliding_walk(seconds), time.process_time()
        summary = attempt(FootLock(), take, Selection()).summary
        ours = time.process_time() - began
        scipy_kinematics(take)
        theirs = time.process_time() - began - ours
        take = sliding_walk(seconds)
        tracemalloc.start()
        attempt(FootLock(), take, Selection())
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"{seconds:4} s of take: {ours:.2f} s, {ours / theirs:.2f} times scipy's, {peak:.0f} MB. {summary}")
