from typing import get_args

import numpy as np
import pytest
from scipy import ndimage, signal

from mocap_studio.maths import quaternions
from mocap_studio.maths.signals import filters, noise

METHODS = get_args(filters.Method)


def sine(hertz, fps, seconds=6):
    return np.sin(2 * np.pi * hertz * np.arange(seconds * fps) / fps + 0.3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("frames", [1, 2, 3, 4, 5, 30, 500])
def test_ramps_and_constants_survive_to_the_ends(method, frames):
    ramps = np.array([[3.0], [-0.5], [0.0]]) * np.arange(frames) + 70
    np.testing.assert_allclose(filters.low_pass(ramps, 120, 5, method), ramps, atol=1e-8)


@pytest.mark.parametrize("method", ["butterworth", "gaussian", "savitzky-golay"])
@pytest.mark.parametrize("fps", [120, 240])
def test_a_sine_at_the_cutoff_is_3_db_down_without_lag(method, fps):
    wave = sine(6, fps)
    tolerance = 0.06 if method == "savitzky-golay" else 0.002  # its window is a whole, odd number of frames
    np.testing.assert_allclose(filters.low_pass(wave, fps, 6, method)[fps:-fps], 0.707 * wave[fps:-fps], atol=tolerance)


@pytest.mark.parametrize("order", [2, 4])
def test_butterworth_equals_two_passes_of_scipys(order):
    samples = np.random.default_rng(0).normal(size=(2, 3, 1000))
    design = 120 / np.pi * np.arctan(np.tan(np.pi * 9 / 120) / (np.sqrt(2) - 1) ** (0.5 / order))
    expected = signal.sosfiltfilt(signal.butter(order, design, fs=120, output="sos"), samples)
    np.testing.assert_allclose(
        filters.butterworth(samples, 120, 9, order)[..., 99:-99], expected[..., 99:-99], atol=1e-6
    )


@pytest.mark.parametrize("sigma", [0.4, 1, 7])
def test_gaussian_equals_scipys(sigma):
    samples = np.random.default_rng(0).normal(size=400)
    expected = ndimage.gaussian_filter1d(samples, sigma, truncate=8)
    np.testing.assert_allclose(filters.gaussian(samples, sigma)[60:-60], expected[60:-60], atol=1e-6)


def test_the_end_frames_lose_their_noise_too():
    hiss = np.random.default_rng(0).normal(size=(400, 200))
    assert filters.butterworth(hiss, 120, 3)[:, [0, -1]].std() < 0.7


def test_median_deletes_a_burst_and_keeps_a_step():
    step = np.repeat([0.0, 5.0], 20)
    np.testing.assert_array_equal(filters.median(step + 9 * np.isin(np.arange(40), [7, 8]), 5), step)


@pytest.mark.parametrize("turns_a_second", [0.2, 6])
def test_a_spin_is_smoothed_at_any_speed_and_whatever_the_signs(turns_a_second):
    random = np.random.default_rng(1)
    spin = quaternions.exp(np.array([[0], [0.6], [0.8]]) * 2 * np.pi * turns_a_second * np.arange(600) / 120)
    noisy = quaternions.multiply(spin, quaternions.exp(random.normal(0, 0.01, (3, 600)))) * random.choice([-1, 1], 600)
    smoothed = filters.on_rotations(noisy, lambda values: filters.butterworth(values, 120, 2))
    assert quaternions.angle(smoothed, spin).mean() < 0.4 * quaternions.angle(noisy, spin).mean()


def test_noise_is_measured_beside_motion_and_pops():
    samples = 30 * sine(2, 120, 20) + np.random.default_rng(2).normal(0, 0.2, (1, 2400))
    samples[0, ::400] += 20
    assert noise.level(noise.roughness(samples)) == pytest.approx(0.2, rel=0.1)
    assert noise.level(noise.roughness_above(samples, 1 / 6)) == pytest.approx(0.2, rel=0.25)


def test_a_fall_keeps_its_acceleration_to_the_ends():
    fall = 100 - 490 * (np.arange(200) / 120 - 0.4) ** 2
    np.testing.assert_allclose(filters.butterworth(fall, 120, 6), fall, atol=1e-8)


@pytest.mark.parametrize("frame", [3, 6, 150, -7])
def test_a_pop_is_not_jitter_even_near_an_end(frame):
    samples = sine(1, 120, 3)[None]
    samples[0, [frame, frame + 1, frame + 2]] += 20
    assert noise.jitter_spans(noise.roughness(samples), 18, 0.3) == []
