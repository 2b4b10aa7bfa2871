from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.blend.time_warp import warp_time
from mocap_studio.errors import MocapError
from mocap_studio.model.annotations import NamedRange
from mocap_studio.model.skeleton import Channel
from tests.builders import do, oracle_points, swaying_take

TAKE = swaying_take(frames=241)
TX = Channel(TAKE.skeleton.names[0], "tx")


def test_half_speed_passes_through_every_pose():
    result = do(TAKE, "retime speed=0.5")
    assert (result.take.frames, result.take.fps, result.warnings) == (481, 120, ())
    assert np.allclose(oracle_points(result.take)[::2], oracle_points(TAKE), atol=1e-6)


@pytest.mark.parametrize(("text", "frames"), [("length=1.5", 181), ("frames=100", 100), ("speed=2", 121)])
def test_retime_to_a_length(text, frames):
    result = do(TAKE, f"retime {text}")
    assert np.allclose(result.source_frames, np.linspace(0, 240, frames))
    assert bool(result.warnings) == (frames == 100)


@pytest.mark.parametrize("speed", [0.05, 0.6, 1.7, 50])
def test_a_range_eases_and_leaves_the_rest_alone(speed):
    result = do(TAKE, f"retime speed={speed} start=60 end=160")
    steps = np.diff(result.source_frames)
    assert result.take.frames == 141 + round(100 / speed)
    assert steps.min() > 0
    assert speed == 50 or abs(steps[60] - 1) < 0.03
    for channel, samples in TAKE.curves.items():
        assert np.allclose(result.take.curves[channel][:60], samples[:60], rtol=0, atol=1e-9)
        assert np.allclose(result.take.curves[channel][-80:], samples[-80:], rtol=0, atol=1e-9)


def test_only_what_speeds_up_is_filtered():
    buzzing = TAKE.with_curves({TX: np.cos(np.arange(241) * 2 * np.pi / 3.1)})
    after = warp_time(buzzing, np.r_[:120, 120:241:3].astype(float)).curves[TX]
    assert np.array_equal(after[:119], buzzing.curves[TX][:119])
    assert np.abs(after[125:-8]).max() < 0.02


def test_a_speed_curve_is_keyed_on_the_old_frames():
    sources = do(TAKE, "time-warp speed=0:1,60:1,120:0.5,180:2").source_frames
    speeds = np.interp([30, 120, 220], sources[:-1], np.diff(sources))
    assert speeds == pytest.approx([1, 0.5, 2], rel=0.01)
    assert do(TAKE, "time-warp speed=0:1,120:0.5 keep-length=yes").take.frames == 241


@pytest.mark.parametrize(("keep", "frames"), [("yes", 241), ("no", 231)])
def test_events_land_on_their_frames(keep, frames):
    result = do(
        replace(TAKE, ranges=(NamedRange("hit", 10, 150),)), f"time-warp events=10:60,150:140 keep-length={keep}"
    )
    assert result.take.frames == frames
    assert result.source_frames[[0, 60, 140, -1]] == pytest.approx([0, 10, 150, 240], abs=1e-6)
    assert np.diff(result.source_frames).min() > 0.05
    assert result.take.ranges[0].end == 140
    assert result.places


@pytest.mark.parametrize("text", ["retime", "retime start=5 end=50", "time-warp", "time-warp events=50:50"])
def test_the_same_speed_changes_nothing(text):
    assert do(TAKE, text).take is TAKE


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("retime start=5 end=5 speed=2", "One frame"),
        ("retime length=1 frames=9", "not both"),
        ("retime frames=1e15", "would make"),
        ("time-warp speed=0:1,50:-1", "between"),
        ("time-warp events=50:90,60:80", "order"),
        ("time-warp events=50:300 keep-length=yes", "order"),
        ("time-warp events=500:90", "outside"),
        ("time-warp events=0:9", "first"),
        ("time-warp events=50", "source:target"),
        ("time-warp events=50:60 speed=2", "not both"),
    ],
)
def test_what_cannot_be_done_is_explained(text, words):
    with pytest.raises(MocapError, match=words):
        do(TAKE, text)
