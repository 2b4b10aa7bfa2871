"""Limbs that go through the body, another actor or the set, and the capsules that tell."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.limb_ik import Goal, reach
from mocap_studio.algorithms.motion.actor import actors_of
from mocap_studio.algorithms.motion.passages import motions
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.spacetime import Unknowns
from mocap_studio.algorithms.spacetime.collision import Apart, Separation
from mocap_studio.algorithms.spacetime.unknowns import Linearised
from mocap_studio.algorithms.volume.capsules import nearest
from mocap_studio.demo.walk import clean_walk
from mocap_studio.formats.registry import read
from mocap_studio.maths.spans import ease
from mocap_studio.model import tracks
from mocap_studio.model.media import Media
from mocap_studio.operations.core.running import run
from mocap_studio.operations.core.volumes import volume_of
from mocap_studio.review.checking import findings_of
from tests.builders import CASES, do, needs_cases
from tests.characters import blue_box
from tests.game_rigs import paths

WALK = clean_walk(seconds=4, fps=60)
FAULT = slice(80, 160)


def penetrations(take):
    return [found for found in findings_of(take) if found.kind == "penetration"]


def with_the_hand_in_the_belly(ahead=2.0):
    """It comes from the front."""
    at, frames = paths(WALK), np.arange(WALK.frames)
    out, inward = (ease((half - np.abs(frames - 120)) / 25)[:, None] for half in (70, 40))
    goal = at["Spine"] + np.array([8, 0, 32]) + inward * np.array([-6, 0, ahead - 32])
    hand = Goal(bodies(WALK)[0].arms[0], (at["LeftHand"] + out * (goal - at["LeftHand"])).T)
    return tracks.with_tracks(WALK, reach(WALK, [hand]).turned)


def from_the_spine(take, name="LeftHand"):
    """(frames, 2): over the floor."""
    at = paths(take)
    return (at[name] - at["Spine"])[:, ::2]


@pytest.mark.parametrize("seed", range(5))
def test_the_nearest_points_of_two_segments(seed):
    one, other = np.random.default_rng(seed).normal(size=(2, 3, 2, 1))

    def apart(shares):
        return np.linalg.norm(
            one[:, 0] + shares[0] * np.diff(one, axis=1)[:, 0] - other[:, 0] - shares[1] * np.diff(other, axis=1)[:, 0]
        )

    assert np.linalg.norm(nearest(one, other).way) == pytest.approx(
        minimize(apart, [0.5, 0.5], bounds=[(0, 1)] * 2).fun, abs=1e-3
    )


def test_the_collision_term_has_the_jacobian_of_its_residuals():
    take = with_the_hand_in_the_belly(ahead=8)
    motion, frames = next(motions(take)), np.array([118, 122])
    capsules = {one.segment: one for one in volume_of(take, actors_of(take)[0]).capsules}
    term = Separation([Apart(capsules["left-hand"], capsules["belly"], np.zeros(take.frames))], 1.0)
    unknowns = Unknowns(
        motion, Region.of(take, motion), [capsules[f"left-{part}"].joint for part in ("upper-arm", "forearm")]
    )
    residuals, jacobian = term.residuals(Linearised(motion, unknowns, frames, np.zeros((unknowns.count, 2))))
    for column, step in enumerate(np.eye(unknowns.count) * 1e-5):
        moved = term.residuals(Linearised(motion, unknowns, frames, np.outer(step, [1, 1])))[0]
        np.testing.assert_allclose((moved - residuals) / 1e-5, jacobian[:, column], atol=0.1)
    assert residuals.min() > 0


def test_a_walk_and_a_hand_that_only_touches_are_no_fault():
    touching = do(with_the_hand_in_the_belly(), "fix-penetration").take
    assert np.hypot(*from_the_spine(touching).T).min() < 16
    for take in (WALK, touching):
        assert not penetrations(take) and do(take, "fix-penetration").take is take


def test_the_way_round_starts_and_ends_at_rest():
    take = with_the_hand_in_the_belly()
    moved = np.linalg.norm(paths(do(take, "fix-penetration").take)["LeftHand"] - paths(take)["LeftHand"], axis=1)
    first, last = np.flatnonzero(moved > 1e-6)[[0, -1]]
    assert max(moved[first + 2], moved[last - 2]) < 0.02 * moved.max()


def test_an_arm_is_taken_round_the_trunk_smoothly_and_nothing_else_moves():
    take = with_the_hand_in_the_belly()
    (found,) = penetrations(take)
    assert (
        found.target.startswith("Left")
        and FAULT.start <= found.start < found.end < FAULT.stop
        and "trunk" in found.message
    )
    mended = run(found.repair[0], take, found.repair[1]).take
    assert np.hypot(*from_the_spine(take).T).min() < 5 and np.hypot(*from_the_spine(mended).T).min() > 9.5
    assert (from_the_spine(mended)[found.start : found.end, 1] > 0).all()
    before, after = paths(take), paths(mended)
    jolts = (np.linalg.norm(np.diff(at["LeftHand"], 2, axis=0), axis=1).max() for at in (after, before))
    assert next(jolts) < 1.5 * next(jolts)
    for name in ("Head", "RightHand", "LeftFoot"):
        np.testing.assert_array_equal(after[name], before[name])
    np.testing.assert_array_equal(after["LeftHand"][:40], before["LeftHand"][:40])


def test_another_actor_is_in_the_way():
    partner = replace(do(WALK, "transform x=26").take, name="Bo")
    scene = do(WALK, "merge with=Bo by=start", Bo=partner).take
    assert any("of Bo:Hips" in found.message for found in penetrations(scene))
    result = do(scene, "fix-penetration")
    assert len(penetrations(result.take)) < len(penetrations(scene))


def test_the_set_is_in_the_way(tmp_path):
    x, _, z = paths(WALK)["LeftHand"][120]
    blue_box(wall := tmp_path / "wall.obj", size=(60, 200, 150), at=(x + 22, 100, z))
    take = replace(WALK, media=Media(scenery=(str(wall),)))
    assert {"the set" in found.message for found in penetrations(take)} == {True}
    assert paths(do(take, "fix-penetration").take)["LeftHand"][120, 0] < x - 8


@needs_cases
def test_the_case():
    take = read(CASES / "arm_through_trunk.bvh").takes[0]
    assert len(penetrations(take)) == 1
    assert np.hypot(*from_the_spine(do(take, "auto-clean").take).T).min() > 10
