"""How many labels come back to real takes that were cut into fragments: `python -m benchmarks.labelling [SEED]`."""

import sys
import time

import numpy as np

from mocap_studio.formats.registry import read
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.running import attempt
from mocap_studio.operations.markers.label import Label
from tests.builders import CORPUS
from tests.fragments import shares, shredded

WALK, TWIST = "c3d/cmu_02_01_walk.c3d", "c3d/cmu_85_02_jump_twist.c3d"
FIGHT = "c3d/cmu_135_02_martial_arts.c3d"
CASES = [
    (WALK, None),
    (TWIST, None),
    ("c3d/qualisys_walk_55_markers.c3d", None),
    ("trc/opensim_rajagopal_run.trc", None),
    ("trc/motek_ballet.trc", None),
    ("trc/motek_ballet.trc", "trc/motek_tpose.trc"),
    (TWIST, WALK),
    (WALK, TWIST),
    ("c3d/hdm05_mm_01-02_03_locomotion.c3d", None),
    (FIGHT, None),
    (WALK, FIGHT),
    (FIGHT, WALK),
]


def measure(path, source, seed):
    truth = read(CORPUS / path).takes[0]
    fullest = np.isfinite(marker_positions(truth)[0]).sum(axis=0).argmax()
    raw = shredded(truth, seed, keep=None if source else fullest)
    operation, began = Label(from_=source and read(CORPUS / source).takes[0]), time.process_time()
    result = attempt(operation, raw, Selection())
    spent = time.process_time() - began
    right, wrong = shares(truth, raw, result.take)
    print(f"{path} from {source or 'one frame'}: {right:.1%} right, {wrong:.2%} wrong; {spent:.1f} s")


if __name__ == "__main__":
    for case in CASES:
        measure(*case, int(sys.argv[1]) if sys.argv[1:] else 0)
