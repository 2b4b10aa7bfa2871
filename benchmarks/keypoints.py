"""From a video's keypoints to a clean skeleton, beside scipy's least_squares: `python -m benchmarks.keypoints`."""

import time
import warnings

import numpy as np
from scipy.optimize import least_squares

import mocap_studio as ms
from mocap_studio.algorithms.keypoints.figure import Figure
from mocap_studio.algorithms.keypoints.recognition import keypoint_sets
from mocap_studio.algorithms.solver.keypoints.problem import Tracked
from mocap_studio.demo.walk import clean_walk
from tests.keypoints import as_from_video
from tests.performers import centre_errors

PEER_FRAMES = 60


def peer_seconds_a_frame(take):
    """Only the pose, on given bones, with its exact Jacobian. Each frame starts from the one before."""
    problem = Tracked(Figure.of(take, keypoint_sets(take)[0])).problem
    tree, usual, prior = problem.tree, problem.habits.usual, np.linalg.cholesky(problem.habits.stiffness).T
    poses, began = [usual[:, 0]], time.process_time()
    for points in np.moveaxis(problem.points[..., :PEER_FRAMES, None], 2, 0):

        def errors(pose, points=points):
            return np.append(tree.placed(problem.shape, pose[:, None]).markers - points, prior @ (pose - usual[:, 0]))

        def slopes(pose):
            own = tree.jacobian(pose[:, None], tree.placed(problem.shape, pose[:, None]))
            return np.vstack([own.reshape(-1, len(pose)), prior])

        poses.append(least_squares(errors, poses[-1], slopes, method="lm", ftol=1e-3).x)
    return (time.process_time() - began) / PEER_FRAMES


if __name__ == "__main__":
    warnings.simplefilter("ignore", ms.MocapWarning)
    for minutes in (1, 4):
        truth = clean_walk(seconds=60 * minutes, fps=30)
        take = tracked = as_from_video(truth)
        seconds = []
        for step in ("auto-clean", "solve", "auto-clean"):
            began = time.process_time()
            take = ms.apply(take, step).take
            seconds.append(time.process_time() - began)
        theirs = peer_seconds_a_frame(tracked) * take.frames
        print(f"{minutes} min: {sum(seconds):.1f} s ({' + '.join(f'{one:.1f}' for one in seconds)})", end="; ")
        print(
            f"{sum(seconds) / theirs:.2f} of least_squares; {centre_errors(take, truth).mean():.2f} cm from the truth"
        )
