"""A minute of 53 markers at 120 fps, beside scipy's least_squares on each frame: `python -m benchmarks.solving`."""

import time
from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from mocap_studio.algorithms.markers.marker_sets import subjects
from mocap_studio.algorithms.solver.calibrating import calibrate
from mocap_studio.algorithms.solver.subject import Performer
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.running import attempt
from mocap_studio.operations.solving.solve import Solve
from mocap_studio.progress import silent
from tests.performers import CMU_ROLES, centre_errors, dressed, range_of_motion

_MORE = ("inner-knee", "inner-ankle", "inner-elbow", "inner-ball", "toe-tip", "little-knuckle")
ROLES = {**CMU_ROLES, **{f"{side}-{role}": f"{side}-{role}" for side in ("left", "right") for role in _MORE}}
PEER_FRAMES = 120


def peer_seconds_a_frame(take):
    """The same model, calibrated beforehand, with its exact Jacobian. Each frame starts from the one before."""
    performer = Performer.of(take, subjects(take)[0])
    found, problem = calibrate(performer, 60, silent), performer.problem
    tree, shape, usual = problem.tree, found.shape_for(performer), problem.habits.usual[:, 0]
    prior = np.linalg.cholesky(problem.habits.stiffness).T * found.noise

    def errors(pose, points):
        return np.append(tree.placed(shape, pose[:, None]).markers[..., 0] - points, prior @ (pose - usual))

    def slopes(pose, points):
        return np.vstack(
            [tree.jacobian(pose[:, None], tree.placed(shape, pose[:, None])).reshape(-1, len(pose)), prior]
        )

    pose, began = usual, time.process_time()
    for frame in range(PEER_FRAMES):
        pose = least_squares(errors, pose, slopes, method="lm", ftol=1e-3, args=(problem.points[..., frame],)).x
    return (time.process_time() - began) / PEER_FRAMES


if __name__ == "__main__":
    truth = range_of_motion(seconds=60, fps=120)
    take, began = replace(dressed(truth, ROLES), marker_roles=ROLES), time.process_time()
    solved = attempt(Solve(), take, Selection()).take
    ours = time.process_time() - began
    print(f"{len(take.markers)} markers, {take.frames} frames: {ours:.1f} s with calibration", flush=True)
    print(f"limb joints: {centre_errors(solved, truth).mean() * 10:.1f} mm from the truth")
    theirs = peer_seconds_a_frame(take) * take.frames
    print(f"least_squares, scaled from {PEER_FRAMES} frames: {theirs:.1f} s; ours takes {ours / theirs:.2f} of that")
