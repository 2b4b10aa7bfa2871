import numpy as np
import pytest

from mocap_studio.algorithms.cleanup.pop_search.faults import find, mend
from mocap_studio.algorithms.cleanup.pop_search.geometry import POSITIONS
from mocap_studio.algorithms.cleanup.pop_search.search import Criteria

RATES = [30, 60, 120, 240]
OFFSET = np.array([[3.0], [-4.0], [0.0]])


def wave(fps=120, frames=None, noise=0.01, seed=0):
    random = np.random.default_rng(seed)
    seconds = np.arange(4 * fps if frames is None else frames) / fps
    clean = 20 * np.sin(2 * np.pi * random.uniform(0.3, 1, (3, 1)) * seconds + random.uniform(0, 6, (3, 1)))
    return clean + random.normal(0, noise, clean.shape)


def faults_of(track, fps=120):
    return find(track[:, None], POSITIONS, Criteria(fps, 0.5, int(np.ceil(0.05 * fps)), 7.0))[0]


def places(faults):
    return [(fault.kind, fault.first, fault.last) for fault in faults]


@pytest.mark.parametrize("fps", RATES)
@pytest.mark.parametrize("width", [1, 2, 3, 4, 9, 14, 50])
def test_frames_thrown_off_are_found_exactly_and_put_back(fps, width):
    truth = wave(fps, seed=width)
    track = truth.copy()
    track[:, 40 : 40 + width] += OFFSET
    (fault,) = faults_of(track, fps)
    assert (fault.first, fault.last) == (40, 39 + width)
    assert fault.size == pytest.approx(5, abs=0.2)
    assert np.abs(mend(track, [fault], POSITIONS) - truth).max() < 0.2


@pytest.mark.parametrize("shape", [[1, -1], [0.3, 1, 0.3], [1, 0.5, 0.25, 0.12], [1, 0, 0, 1], [1, *[0] * 6, -1]])
def test_uneven_pops(shape):
    truth = wave()
    track = truth.copy()
    track[:, 100 : 100 + len(shape)] += OFFSET * shape
    assert np.abs(mend(track, faults_of(track), POSITIONS) - truth).max() < 0.2


@pytest.mark.parametrize("fps", RATES)
def test_bounces_and_dead_stops_at_any_instant_are_motion(fps):
    seconds = np.arange(2 * fps) / fps
    for instant in 1 + np.linspace(0, 1, 9) / fps:
        fall = 300 * (instant - seconds)
        for height in (np.abs(fall), np.maximum(fall, 0), np.maximum(fall, -0.4 * fall)):
            assert faults_of(wave(fps, 2 * fps) + height * [[0], [1], [0]], fps) == []


@pytest.mark.parametrize("fps", RATES)
@pytest.mark.parametrize("noise", [0, 0.1, 2])
def test_noise_is_not_pops(fps, noise):
    assert faults_of(wave(fps, 3000, noise), fps) == []


def test_repeated_frames_are_not_steps():
    assert faults_of(wave(30).repeat(4, axis=1)) == []


def test_a_lone_step_is_spread_on_both_sides():
    truth = wave()
    track = truth.copy()
    track[:, 200:] += OFFSET
    faults = faults_of(track)
    assert places(faults) == [("step", 199, 200)]
    added = np.linalg.norm(mend(track, faults, POSITIONS) - truth, axis=0)
    assert np.abs(np.diff(added)).max() < 0.15
    assert added[200] == pytest.approx(2.5, abs=0.2)


@pytest.mark.parametrize("backwards", [False, True])
def test_a_jump_that_settles_is_mended_on_its_own_side(backwards):
    truth = wave()
    track = truth.copy()
    track[:, 200:] += OFFSET * np.exp(-np.arange(280) / 6)
    flip = slice(None, None, -1 if backwards else 1)
    mended = mend(track[:, flip], faults_of(track[:, flip]), POSITIONS)[:, flip]
    assert np.array_equal(mended[:, :200], truth[:, :200])
    assert np.abs(mended - truth).max() < 1.5


@pytest.mark.parametrize("frames", [6, 7, 9, 20])
def test_very_short_tracks(frames):
    track = wave(frames=frames)
    assert faults_of(track) == []
    track[:, 2:3] += OFFSET
    assert places(faults_of(track)) == [("pop", 2, 2)]


@pytest.mark.parametrize("frame", [0, 1, 2, 3, 476, 477, 478, 479])
def test_pops_at_the_ends(frame):
    truth = wave()
    track = truth.copy()
    track[:, frame : frame + 1] += OFFSET
    faults = faults_of(track)
    assert places(faults) == [("pop", frame, frame)]
    assert np.abs(mend(track, faults, POSITIONS) - truth).max() < 0.2


@pytest.mark.parametrize("start", [117, 119, 121])
def test_a_small_pop_in_the_middle_of_a_whip_is_mended(start):
    whip = np.cumsum(17 * np.exp(-(((np.arange(240) - 120) / 8) ** 2)))
    truth = wave(frames=240, noise=0.02) + whip * np.array([[0.6], [0], [0.8]])
    assert not faults_of(truth)
    track = truth.copy()
    track[:, start : start + 2] += OFFSET
    faults = faults_of(track)
    assert places(faults) == [("pop", start, start + 1)]
    assert np.abs(mend(track, faults, POSITIONS) - truth).max() < 0.4
