from dataclasses import dataclass

import numpy as np
import pytest

from mocap_studio.algorithms.measure.anatomy import bends, hinge_of
from mocap_studio.algorithms.measure.shake import shake
from mocap_studio.algorithms.motion.motion import write_motion
from mocap_studio.algorithms.motion.passages import motions
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.spacetime import (
    Floor,
    HingeLimit,
    Linearised,
    PointTarget,
    RotationTarget,
    Unknowns,
    solve,
)
from mocap_studio.demo.walk import clean_walk
from tests import faults
from tests.builders import oracle_points

WALK = clean_walk(3, 120)
(MOTION,) = motions(WALK)
REGION, LEG = Region.of(WALK, MOTION, still=True), MOTION.actor.limbs[0]
EVERYWHERE, WINDOWS = np.ones(WALK.frames), (faults.during(WALK, 60, 140) + faults.during(WALK, 200, 280)) > 0


def unknowns(shift=False):
    return Unknowns(MOTION, REGION, [LEG.upper, LEG.lower, LEG.end], shift)


def raised_path():
    return MOTION.positions[:, LEG.end] + np.outer(
        [0, 4, 0], faults.swell(WALK, 60, 140) + faults.swell(WALK, 200, 280)
    )


@pytest.mark.parametrize(
    "term",
    [
        PointTarget(LEG.toe, raised_path(), EVERYWHERE, offset=np.array([1.0, 2, 3])),
        RotationTarget(LEG.end, MOTION.orientations[:, LEG.end], EVERYWHERE),
        Floor(LEG.toe, np.array([0.0, 0, 5]), 500 * EVERYWHERE),
        HingeLimit(LEG, hinge_of(MOTION, LEG), 3 * EVERYWHERE),
    ],
    ids=lambda term: type(term).__name__,
)
def test_jacobians_agree_with_finite_differences(term):
    free, frames = unknowns(shift=True), np.arange(0, WALK.frames, 40)
    values = np.random.default_rng(0).normal(0, 0.5, (free.count, len(frames)))
    residuals, jacobian = term.residuals(Linearised(MOTION, free, frames, values))
    for column, step in enumerate(1e-6 * np.eye(free.count)):
        nudged = term.residuals(Linearised(MOTION, free, frames, values + step[:, None]))[0]
        np.testing.assert_allclose((nudged - residuals) / 1e-6, jacobian[:, column], atol=0.01 * np.abs(jacobian).max())


def test_a_target_is_met_smoothly_and_only_the_chain_in_the_windows_changes():
    solved = write_motion(
        WALK, MOTION, solve(MOTION, unknowns(), WINDOWS, [PointTarget(LEG.end, raised_path(), WINDOWS)], 6)
    )
    assert np.abs(oracle_points(solved)[:, LEG.end] - raised_path().T).max() < 0.1
    assert faults.added_shake(WALK, solved) < 0.1
    assert {channel.target for channel in solved.changed_since(WALK)} <= {
        WALK.skeleton.names[joint] for joint in (LEG.upper, LEG.lower, LEG.end)
    }
    assert all(np.array_equal(solved.curves[c][~WINDOWS], samples[~WINDOWS]) for c, samples in WALK.curves.items())


def test_terms_are_met_together():
    hinge = hinge_of(MOTION, LEG)
    least = bends(MOTION, LEG, hinge) + np.radians(15) * faults.swell(WALK, 60, 140)
    terms = [PointTarget(LEG.end, MOTION.positions[:, LEG.end], WINDOWS), HingeLimit(LEG, hinge, least)]
    solved = solve(MOTION, unknowns(shift=True), WINDOWS, terms, 6)
    assert np.abs(solved.positions[:, LEG.end] - MOTION.positions[:, LEG.end]).max() < 0.2
    assert np.degrees(least - bends(solved, LEG, hinge)).max() < 1


def test_it_takes_a_kind_of_term_that_it_does_not_know():
    @dataclass
    class Wall:
        x: float

        def residuals(self, body):
            place, jacobian = body.point(LEG.lower)
            gain = 50.0 * (place[0] > self.x)
            return ((place[0] - self.x) * gain)[None], (jacobian[0] * gain)[None]

    x = MOTION.positions[0, LEG.lower].min() - 2
    assert solve(MOTION, unknowns(), EVERYWHERE > 0, [Wall(x)], 6).positions[0, LEG.lower].max() < x + 0.05


def test_shake_is_what_a_butterworth_filter_removes():
    take = faults.with_noise(WALK)
    ours = shake(oracle_points(take).T, take.fps).T
    np.testing.assert_allclose(ours[30:-30], faults.shake(take)[30:-30], atol=0.1)
