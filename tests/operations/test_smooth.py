from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from mocap_studio.errors import MocapError
from mocap_studio.maths import euler
from mocap_studio.maths.signals.filters import Method
from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel, rotation_kinds
from mocap_studio.operations.cleanup.smooth import Smooth
from mocap_studio.operations.core.running import run
from tests.builders import oracle_points, swaying_take

METHODS = get_args(Method)


def noisy(take, size=0.5, joints=None, frames=slice(None)):
    random, curves = np.random.default_rng(5), {}
    for channel, samples in take.curves.items():
        if joints is None or channel.target in joints:
            curves[channel] = samples.copy()
            curves[channel][frames] += random.normal(0, size, len(samples[frames]))
    return take.with_curves(curves)


def flipped(take, joint=2, start=100):
    other = euler.twin(tracks.angles(take, joint, slice(start, None)))
    return take.with_curves(tracks.track_curves(take, joint, rotation_kinds(take.skeleton[joint].order), other, start))


def error(take, truth):
    return np.sqrt(np.mean((oracle_points(take) - oracle_points(truth)) ** 2))


def changed(before, after):
    return {str(channel) for channel in before.curves if after.curves[channel] is not before.curves[channel]}


@pytest.mark.parametrize("fps", [60, 120])
@pytest.mark.parametrize("name", ["Joint0.tx", "Joint1.ry"])
def test_the_cutoff_is_in_hertz_at_any_rate(fps, name):
    take, channel, inner = swaying_take(4 * fps, fps, degrees=0), Channel.parse(name), slice(fps, -fps)
    slow, fast = (np.sin(2 * np.pi * hertz * np.arange(take.frames) / fps) for hertz in (2, 15))
    kept, cut = (run(Smooth(6), take.with_curves({channel: wave})).take.curves[channel] for wave in (slow, fast))
    np.testing.assert_allclose(kept[inner], slow[inner], atol=0.01)
    assert np.abs(cut[inner]).max() < 0.1


@pytest.mark.parametrize("method", METHODS)
def test_every_method_removes_noise_and_ignores_flips(method):
    truth = swaying_take()
    take = noisy(truth, 2)
    smoothed = run(Smooth(6, method), take).take
    assert error(smoothed, truth) < 0.75 * error(take, truth)
    assert error(run(Smooth(6, method), flipped(take)).take, smoothed) < 1e-8


@pytest.mark.parametrize("fps", [30, 60, 240])
@pytest.mark.parametrize("size", [0.1, 2])
def test_the_automatic_cutoff_rivals_the_best_in_hindsight(fps, size):
    truth = swaying_take(4 * fps, fps)
    take = noisy(truth, size)
    best = min(error(run(Smooth(cutoff), take).take, truth) for cutoff in (2, 3, 4, 6, 9))
    result = run(Smooth(), take)
    assert error(result.take, truth) < 1.15 * best
    assert " Hz" in result.summary


@pytest.mark.parametrize("fps", [30, 120])
def test_without_noise_it_says_so_and_offers_a_cutoff(fps):
    take = flipped(swaying_take(fps=fps))
    result = run(Smooth(), take)
    assert result.take is take and "no noise" in result.summary
    assert run(result.alternatives[0].operation, take).take is not take


@pytest.mark.parametrize("selection", [Selection(), Selection(("Joint2",), start=290, end=370, feather=0.05)])
def test_a_stretch_of_jitter_is_found_and_the_rest_is_left(selection):
    truth = swaying_take(900)
    take = noisy(truth, 1.5, ["Joint2"], slice(300, 360))
    smoothed = run(Smooth(), take, selection).take
    assert error(smoothed, truth) < 0.45 * error(take, truth)
    assert changed(take, smoothed) == {"Joint2.rx", "Joint2.ry", "Joint2.rz"}
    for frames in (slice(0, 280), slice(380, None)):
        np.testing.assert_array_equal(tracks.angles(smoothed, 2, frames), tracks.angles(take, 2, frames))


def test_a_range_sees_its_context_and_changes_nothing_outside():
    take = noisy(swaying_take(600))
    whole, part = run(Smooth(6), take).take, run(Smooth(6), take, Selection(start=200, end=300, feather=0)).take
    outside = np.r_[:200, 301:600]
    for channel, samples in take.curves.items():
        np.testing.assert_array_equal(part.curves[channel][outside], samples[outside])
        np.testing.assert_allclose(part.curves[channel][200:301], whole.curves[channel][200:301], atol=1e-5)


def test_strength_scales_the_change():
    take = noisy(swaying_take())
    assert run(Smooth(6, strength=0), take).take is take
    half, full = (run(Smooth(6, strength=strength), take).take for strength in (0.5, 1))
    assert error(half, take) == pytest.approx(error(full, take) / 2, rel=0.01)


def test_only_selected_channels_change_even_across_a_flip():
    take = noisy(swaying_take())
    selection = Selection(channels=("Joint2.rx", "Joint0.ty"))  # rx is this joint's middle angle
    smoothed = run(Smooth(6), flipped(take), selection).take
    assert error(smoothed, run(Smooth(6), take, selection).take) < 1e-8
    assert changed(take, run(Smooth(6), take, selection).take) == set(selection.channels)


def test_constant_channels_stay_and_hinges_gain_none():
    take = noisy(swaying_take()).with_curves({Channel("Joint1", "rz"): np.full(240, 12.3)})
    skeleton = take.skeleton.with_joint(2, replace(take.skeleton[2], channels=("ry", "rz")))
    take = replace(take, skeleton=skeleton, curves={channel: take.curves[channel] for channel in skeleton.channels})
    smoothed = run(Smooth(6), take).take
    assert smoothed.skeleton == skeleton
    assert changed(take, smoothed) == set(map(str, take.curves)) - {"Joint1.rz"}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("frames", [1, 2, 3, 5, 16, 17])
@pytest.mark.parametrize("cutoff", [None, 6])
def test_very_short_takes_stay_near_their_motion(method, frames, cutoff):
    take = noisy(swaying_take(frames), 0.1)
    for selection in (Selection(), Selection(start=frames - 1)):
        assert error(run(Smooth(cutoff, method), take, selection).take, take) < 1


def test_a_cutoff_that_the_rate_cannot_hold_is_refused():
    with pytest.raises(MocapError, match="below 15 Hz"):
        run(Smooth(15), swaying_take(fps=30))


def test_a_t_pose_on_the_first_frame_is_not_smeared():
    take = swaying_take(degrees=60)
    posed = take.with_curves({channel: np.r_[0, samples[1:]] for channel, samples in take.curves.items()})
    result = run(Smooth(8), posed)
    assert result.movement.distance < 0.5 and "Frame 0" in result.summary
    assert not any(samples[0] for samples in result.take.curves.values())
