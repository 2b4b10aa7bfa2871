"""Flight, gravity and balance."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.measure.mass import centre_of_mass
from mocap_studio.algorithms.motion.passages import motions
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from mocap_studio.model.timebase import Timebase, exact_rate
from mocap_studio.operations.core.running import run
from mocap_studio.review.checking import findings_of
from tests.builders import do, oracle_points
from tests.jumps import AIRBORNE, FPS, jumps

TRUTH = jumps()
KINDS = ("flight", "gravity", "balance")


def of_weight(take):
    return [found for found in findings_of(take) if found.kind in KINDS]


def swerving(shift):
    path = tracks.translations(TRUTH, 0)
    path[:, AIRBORNE] += np.outer(shift, np.hanning(AIRBORNE.stop - AIRBORNE.start))
    return tracks.with_tracks(TRUTH, moved={0: path})


def gravity_of(take):
    """In the highest flight, from the hips."""
    height = oracle_points(take)[:, 0, 1]
    top, reach = int(height.argmax()), round(0.15 * take.fps)
    return -2 * np.polyfit(np.arange(2 * reach + 1) / take.fps, height[top - reach : top + reach + 1], 2)[0]


def test_the_centre_of_mass_of_a_standing_body_is_just_above_its_hips():
    points, centre = oracle_points(TRUTH)[0], centre_of_mass(next(motions(TRUTH)))[:, 0]
    assert centre[1] / points[:, 1].max() == pytest.approx(0.56, abs=0.03) and centre[0] == pytest.approx(0, abs=1e-6)


def test_true_jumps_are_left_alone():
    assert not of_weight(TRUTH) and do(TRUTH, "fix-flight").take is TRUTH


@pytest.mark.parametrize("shift", [(12, 0, 0), (0, 14, 0), (0, -10, 9)])
def test_a_jump_that_swerves_hangs_or_sags_is_found_and_mended(shift):
    take = swerving(shift)
    (found,) = of_weight(take)
    assert found.kind == "flight" and AIRBORNE.start <= found.start < found.end < AIRBORNE.stop
    assert do(take, "fix-flight").summary == "Mended 1 flight."
    for mended in (run(found.repair[0], take, found.repair[1]).take, do(take, "auto-clean").take):
        apart = np.linalg.norm(oracle_points(mended) - oracle_points(TRUTH), axis=2)
        assert apart[:, 0].max() < 1 and apart[: AIRBORNE.start, TRUTH.skeleton.index("LeftToeBase")].max() < 0.5


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (replace(TRUTH, timebase=Timebase(exact_rate(60))), "120 fps"),
        (replace(TRUTH, space=Space("y", 2.54)), "probably cm, not inches"),
        (replace(jumps(2, flight=0.36), timebase=Timebase(exact_rate(60))), "120 fps"),
        (replace(jumps(1, flight=0.36), timebase=Timebase(exact_rate(60))), "The jump falls at 2.5"),
    ],
)
def test_flights_that_agree_on_another_gravity_name_the_unit_or_the_rate(wrong, words):
    (found,) = of_weight(wrong)
    assert found.kind == "gravity" and words in found.message
    assert do(wrong, "fix-flight").take is wrong
    mended = run(found.repair[0], wrong).take
    assert (mended.fps, mended.space.cm_per_unit) == (FPS, 1)


@pytest.mark.parametrize("speed", [0.7, 1.25])
def test_retime_can_keep_gravity_true(speed):
    plain, kept = (do(TRUTH, f"retime speed={speed} gravity={switch}").take for switch in ("no", "yes"))
    assert kept.frames == plain.frames and gravity_of(plain) == pytest.approx(981 * speed**2, rel=0.02)
    assert gravity_of(kept) == pytest.approx(981, rel=0.02)


def test_a_still_pose_that_would_topple_is_a_note():
    stand = do(do(TRUTH, "trim start=0 end=50").take, "retime length=2").take
    leaning = stand.with_curves({Channel("Hips", "rz"): np.full(stand.frames, 20.0)})
    assert not of_weight(stand)
    assert [(found.kind, found.severity) for found in of_weight(leaning)] == [("balance", "note")]


def test_retime_says_whether_it_kept_any_jump():
    slowed = do(TRUTH, "retime speed=0.5 gravity=yes")
    assert "true in 2 jumps" in slowed.summary and "falls" not in slowed.warnings[0]
    assert "No jump" in do(TRUTH, "retime speed=0.7 gravity=yes start=0 end=40").summary
