from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.maths import euler
from mocap_studio.model import tracks
from mocap_studio.model.annotations import NamedRange
from mocap_studio.model.skeleton import Channel, rotation_kinds
from tests.builders import assert_same_motion, do, oracle_points, swaying_take

ROOT_X = Channel("Joint0", "tx")


def greatest_step(take):
    return np.linalg.norm(np.diff(oracle_points(take), axis=0), axis=2).max()


def test_a_trim_keeps_values_timecode_and_what_survives_of_named_ranges():
    take = replace(swaying_take(), ranges=(NamedRange("gone", 0, 49), NamedRange("cut", 90, 200)))
    trimmed = do(take, "trim start=50 end=99").take
    np.testing.assert_array_equal(trimmed.curves[ROOT_X], take.curves[ROOT_X][50:100])
    assert trimmed.timebase.timecode(7) == take.timebase.timecode(57)
    assert trimmed.ranges == (NamedRange("cut", 40, 49),)


def test_the_pieces_of_a_split_hold_every_frame_once():
    take = swaying_take()
    for step, lengths in (("split at=200,30", [30, 170, 40]), ("split every=0.75", [90, 90, 60])):
        pieces = do(take, step).pieces
        assert [piece.frames for piece in pieces] == lengths
        assert len({piece.id for piece in pieces} | {take.id}) == len({piece.name for piece in pieces}) + 1
        np.testing.assert_array_equal(np.concatenate([piece.curves[ROOT_X] for piece in pieces]), take.curves[ROOT_X])


def test_named_ranges_become_clips_with_handles():
    take = do(
        do(swaying_take(), "name-range start=5 end=50").take, "name-range name='wave hello' start=100 end=150"
    ).take
    result = do(take, "clips handles=0.1")
    assert [(clip.name, clip.frames) for clip in result.pieces] == [("sway_clip1", 63), ("sway_wave hello", 75)]
    assert len(result.warnings) == 1 and "clip1" in result.warnings[0]
    assert [named.name for named in do(take, "remove-range name=clip1").take.ranges] == ["wave hello"]


def test_lowering_the_rate_keeps_slow_motion_and_does_not_fold_fast_motion_down():
    seconds = np.arange(481) / 120
    slow, fast = np.sin(2 * np.pi * 3 * seconds), np.sin(2 * np.pi * 25 * seconds)
    take = swaying_take(frames=481).with_curves({ROOT_X: slow + fast})
    lowered = do(take, "resample fps=30").take
    assert (lowered.frames, lowered.duration) == (121, 4)
    assert np.abs(lowered.curves[ROOT_X] - slow[::4])[10:-10].max() < 0.015
    np.testing.assert_array_equal(do(take, "resample fps=30 anti-alias=no").take.curves[ROOT_X], (slow + fast)[::4])


def test_lowering_the_rate_does_not_smear_an_opening_t_pose():
    posed = do(clean_walk(seconds=1), "add-t-pose").take
    errors = np.abs(oracle_points(do(posed, "resample fps=30").take) - oracle_points(posed)[::4]).max(axis=(1, 2))
    assert errors[0] < 1e-9 and errors.max() < 0.5


def test_raising_the_rate_follows_the_true_motion_across_a_flip():
    coarse, truth = swaying_take(frames=61, fps=30), swaying_take(frames=241, fps=120)
    angles = tracks.angles(coarse, 1)
    angles[:, 30:] = euler.twin(angles[:, 30:])
    flipped = coarse.with_curves(tracks.track_curves(coarse, 1, rotation_kinds(coarse.skeleton[1].order), angles))
    raised = do(flipped, "resample fps=120").take
    assert np.abs(oracle_points(raised) - oracle_points(truth)).max() < 0.05


@pytest.mark.parametrize("frames", [1, 2, 5])
@pytest.mark.parametrize("fps", [29.97, 240])
def test_very_short_takes_resample(frames, fps):
    take = swaying_take(frames=frames)
    assert abs(do(take, f"resample fps={fps}").take.duration - take.duration) < 1 / fps


def test_setting_the_rate_keeps_the_frames():
    take = swaying_take()
    changed = do(take, "set-rate fps=29.97").take
    assert changed.timebase.rate == Fraction(30000, 1001) and changed.curves[ROOT_X] is take.curves[ROOT_X]


def test_reversing_twice_gives_the_take_back():
    take = replace(swaying_take(), ranges=(NamedRange("start", 0, 9),))
    backwards = do(take, "reverse").take
    assert (
        backwards.ranges == (NamedRange("start", 230, 239),) and backwards.curves[ROOT_X][0] == take.curves[ROOT_X][-1]
    )
    assert_same_motion(do(backwards, "reverse").take, take)


@pytest.mark.parametrize("step", ["delete-frames start=100 end=180", "reverse start=100 end=280"])
def test_a_join_does_not_jump_unless_asked_to(step):
    walk = clean_walk(seconds=4)
    assert greatest_step(do(walk, f"{step} feather=0.3").take) < 2 * greatest_step(walk)
    assert greatest_step(do(walk, f"{step} feather=0").take) > 5 * greatest_step(walk)


def test_a_hold_repeats_one_pose():
    take = swaying_take()
    held = do(take, "hold at=10 frames=5").take
    np.testing.assert_array_equal(
        held.curves[ROOT_X], np.insert(take.curves[ROOT_X], 10, [take.curves[ROOT_X][10]] * 5)
    )


def test_inserted_frames_restore_dropped_ones():
    take = swaying_take()
    dropped = do(take, "delete-frames start=100 end=105 feather=0 close-gap=no").take
    assert np.abs(oracle_points(do(dropped, "insert-frames at=99 frames=6").take) - oracle_points(take)).max() < 0.1


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("delete-frames", "every frame"),
        ("hold at=240", "0 to 239"),
        ("hold frames=2000000000", "can have"),
        ("split at=500", "outside"),
        ("clips", "no named ranges"),
        ("resample fps=0", "at least"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(step, cause):
    with pytest.raises(MocapError, match=cause):
        do(swaying_take(), step)
