"""Equalize and the Fourier blend."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.contacts import contact_points, contacts_of
from mocap_studio.algorithms.synthesis import harmonics
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.maths import euler, quaternions
from mocap_studio.maths.signals import bands
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import Channel
from tests.builders import do, oracle_points, replayed

WALK = clean_walk(seconds=5)
SECONDS = np.arange(WALK.frames) / WALK.fps
NOD = Channel("Head", "rx")
MIDDLE = slice(150, -150)


def nodding(degrees):
    return WALK.with_curves({Channel("Head", kind): 0 * SECONDS for kind in ("ry", "rz")} | {NOD: degrees})


def sine(hz):
    return np.sin(2 * np.pi * hz * SECONDS)


def worst_slide(take, contacts):
    paths = (contact_points(take, c)[::2, c.start : c.end + 1] for c in contacts)
    return max(np.linalg.norm(path - path[:, :1], axis=0).max() for path in paths)


@pytest.mark.parametrize(("frames", "fps"), [(1, 30), (2, 30), (7, 10), (500, 120)])
def test_bands_sum_to_the_signal_and_leave_a_ramp_in_the_remainder(frames, fps):
    signal, gains = np.random.default_rng(frames).normal(size=(3, 2, frames)), [0, 2, 2, 1, 0.5, 3]
    split = bands.split(signal, fps)
    np.testing.assert_allclose(split.sum(axis=0), signal, atol=1e-12)
    np.testing.assert_allclose(bands.weighted(signal, fps, gains), np.tensordot(gains, split, 1), atol=1e-9)
    np.testing.assert_allclose(bands.split(3 + np.arange(frames) * 0.1, fps)[:-1], 0, atol=1e-8)


@pytest.mark.parametrize(("band", "hz"), list(enumerate([16, 5.7, 2.8, 1.4, 0.7, 0.2])))
def test_a_sine_lies_mostly_in_its_band(band, hz):
    assert bands.split(sine(hz), WALK.fps)[:, MIDDLE].std(axis=1).argmax() == band


def test_gains_of_one_give_the_take_itself():
    assert do(WALK, "equalize").take is WALK


def test_a_band_is_removed_and_the_others_stay():
    edited = do(nodding(20 * sine(0.7) + 3 * sine(25)), "equalize tremor=0 joints=Head").take
    np.testing.assert_allclose(edited.curves[NOD][MIDDLE], 20 * sine(0.7)[MIDDLE], atol=0.1)


def test_the_high_pass_removes_drift_and_keeps_the_mean_pose_up_to_the_ends():
    edited = do(nodding(10 + 5 * sine(2) + 8 * (SECONDS - SECONDS.mean())), "equalize high-pass=0.2").take
    np.testing.assert_allclose(edited.curves[NOD], 10 + 5 * sine(2), atol=0.8)


def test_flips_and_wraps_change_nothing():
    arm = WALK.skeleton.index("LeftArm")
    angles = tracks.angles(WALK, arm)
    angles[:, 200:300] = euler.twin(angles[:, 200:300])
    angles[0, 400:] += 360
    kinds = ["r" + axis for axis in WALK.skeleton[arm].order.lower()]
    flipped = WALK.with_curves(tracks.track_curves(WALK, arm, kinds, angles))
    np.testing.assert_allclose(*(oracle_points(do(t, "equalize sway=2").take) for t in (WALK, flipped)), atol=1e-6)


def test_a_steady_spin_is_left_alone():
    edited = do(nodding(400 * SECONDS), "equalize sway=2 posture=0 joints=Head").take
    np.testing.assert_allclose(edited.curves[NOD], 400 * SECONDS, atol=1e-6)


def test_only_the_range_changes_and_travel_only_when_asked():
    edited = do(WALK, "equalize stride=2 start=200 end=400").take
    for channel, samples in WALK.curves.items():
        kept = slice(None) if channel.kind[0] == "t" else np.r_[:200, 401 : WALK.frames]
        np.testing.assert_array_equal(edited.curves[channel][kept], samples[kept])
    bounce = Channel("Hips", "ty")
    bouncy = do(WALK, "equalize stride=2 gesture=2 travel=yes lock-feet=no").take
    assert bouncy.curves[bounce][MIDDLE].std() > 1.5 * WALK.curves[bounce][MIDDLE].std()


def test_exaggeration_keeps_feet_planted_and_knees_forwards():
    loose, kept = (do(WALK, f"equalize stride=3 sway=3 lock-feet={word}").take for word in ("no", "yes"))
    contacts = contacts_of(WALK)
    assert worst_slide(kept, contacts) < worst_slide(WALK, contacts) + 0.5 < worst_slide(loose, contacts) / 5
    for take in (loose, kept):
        knee = take.curves[Channel("LeftLeg", "rx")]
        assert knee.min() > -0.5
        assert np.ptp(knee) > np.ptp(WALK.curves[Channel("LeftLeg", "rx")])


def test_a_walk_put_on_the_spot_takes_its_feet_along():
    result = do(WALK, "equalize high-pass=0.2 travel=yes")
    assert np.ptp(oracle_points(result.take)[..., 2]) < 120
    assert "path changed" in result.warnings[0]
    assert not result.places


def test_harmonics_mix_sizes_and_phases_the_short_way_round():
    def wave(size, phase, period):
        return size * np.cos(2 * np.pi * np.arange(period) / period + phase)

    first, second = harmonics.of_cycle(1 + wave(2, 3, 40), 8), harmonics.of_cycle(3 + wave(4, 4, 25), 8)
    for weight, size in ((0, 2), (0.5, 3), (1, 4), (2, 6), (-2, 0)):
        played = harmonics.played(harmonics.mixed(first, second, weight), 30)
        np.testing.assert_allclose(played, 1 + 2 * weight + wave(size, 3 + weight, 30), atol=1e-9)
    assert harmonics.best_start(first[None], second[None]) == pytest.approx(1 - 1 / (2 * np.pi), abs=0.002)


@pytest.fixture(scope="module")
def brisk():
    """Quicker, with wider arms, at another phase and heading."""
    take = do(WALK, "equalize stride=2 sway=2 joints=LeftArm").take
    return do(
        do(replace(replayed(take, np.arange(45, 560)), name="brisk"), "retime speed=1.3").take, "transform turn=70"
    ).take


def test_the_blend_goes_between_and_beyond_and_repeats_exactly(brisk):
    periods, swings, arm = [], [], WALK.skeleton.index("LeftArm")
    for weight in (0, 0.5, 1, 1.5):
        result = do(WALK, f"fourier-blend with=brisk weight={weight} repeats=3", brisk=brisk)
        period, points = result.course.period, oracle_points(result.take)
        assert result.take.frames == 3 * period
        strides = points[period:] - points[:-period]
        np.testing.assert_allclose(strides, np.broadcast_to(strides[0, 0], strides.shape), atol=1e-6)
        assert abs(strides[0, 0, 0]) < 0.05 * strides[0, 0, 2]
        assert worst_slide(result.take, contacts_of(result.take)) < 1
        rotations = tracks.rotations(result.take, arm)
        periods.append(period)
        swings.append(quaternions.angle(rotations[:, :, None], rotations[:, None]).max())
    np.testing.assert_allclose(periods, np.linspace(1, 1 + 1.5 * (1 / 1.3 - 1), 4) * periods[0], atol=1.5)
    assert (np.diff(swings) > 0.15 * swings[0]).all()


def test_weight_zero_is_the_takes_own_cycle_where_it_was(brisk):
    result = do(WALK, "fourier-blend with=brisk weight=0 repeats=1 lock-feet=no", brisk=brisk)
    assert np.abs(oracle_points(result.take) - oracle_points(WALK)[result.source_frames.astype(int)]).max() < 1.5


def test_a_take_too_short_for_a_cycle_is_named():
    with pytest.raises(MocapError, match="Found no cycle in stub"):
        do(WALK, "fourier-blend with=stub", stub=replace(replayed(WALK, np.arange(2)), name="stub"))
