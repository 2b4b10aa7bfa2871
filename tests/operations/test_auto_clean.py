import numpy as np
import pytest

from mocap_studio.demo.faulty_walk import FLIP, JITTER, POP, clean_walk, demo_take
from mocap_studio.errors import MocapError
from mocap_studio.maths import quaternions
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import Channel
from mocap_studio.operations.cleanup.auto_clean import AutoClean
from mocap_studio.operations.cleanup.freezes import find_freezes
from mocap_studio.operations.core.parameters import parameters_of
from mocap_studio.review.checking import findings_of
from tests.builders import do, frozen, marker_take, oracle_points, replayed, swaying_take


def shaken(take, channel, start, end, size=2.0):
    samples = take.curves[channel].copy()
    samples[start : end + 1] += np.random.default_rng(1).normal(0, size, end - start + 1)
    return take.with_curves({channel: samples})


def find_jitter(take):
    return [(place.joint, (place.start, place.end), place.text) for place in do(take, "mend-jitter").places]


def drifting(take):
    channel = Channel("Hips", "tx")
    return take.with_curves({channel: take.curves[channel] + 5 * np.arange(take.frames) / take.fps})


def changed(before, after):
    differs = [~np.isclose(after.curves[c], s, rtol=0, atol=0, equal_nan=True) for c, s in before.curves.items()]
    return np.flatnonzero(np.any(differs, axis=0)).tolist()


def error(take, truth):
    return np.abs(oracle_points(take) - oracle_points(truth)).max()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("spans", [[(100, 100)], [(60, 71)], [(60, 66), (72, 78), (200, 203)]])
def test_freezes_are_found_and_only_they_are_redrawn(spans, seed):
    truth = swaying_take(seed=seed)
    take = frozen(truth, *spans)
    assert find_freezes(take) == spans
    result = do(take, "mend-freezes")
    assert [(place.start, place.end) for place in result.places] == spans
    assert changed(take, result.take) == [frame for start, end in spans for frame in range(start, end + 1)]
    assert error(result.take, truth) < 0.05 * error(take, truth)
    assert find_freezes(result.take) == []


@pytest.mark.parametrize(
    "frames",
    [np.r_[0:100, [100] * 20, 101:200], np.r_[[0] * 30, 50:200, [230] * 30], np.arange(240) // 2 * 2, [5] * 50, [5]],
    ids=["a pause", "held ends", "on twos", "still", "one frame"],
)
def test_a_still_pose_is_no_freeze(frames):
    assert find_freezes(replayed(swaying_take(), np.array(frames))) == []


def test_freezes_heed_joints_range_and_length():
    take = frozen(swaying_take(), (60, 70), (150, 160))
    result = do(take, "mend-freezes joints=Joint2 start=40 end=155")
    assert changed(take, result.take) == list(range(60, 71)) and "150–160" in result.warnings[0]
    assert {c.target for c, samples in take.curves.items() if result.take.curves[c] is not samples} == {"Joint2"}
    result = do(take, "mend-freezes longest=0.05")
    assert result.take is take and "Left 2 freezes" in result.warnings[0]


def test_frozen_markers_are_mended_and_their_gaps_stay():
    truth = marker_take()
    take = frozen(truth, (85, 90), (150, 158))
    mended = do(take, "auto-clean gaps=false").take
    for channel in (Channel(name, "px") for name in truth.markers):
        np.testing.assert_allclose(mended.curves[channel], truth.curves[channel], atol=0.3)


def test_jitter_is_found_and_filtered_where_it_is():
    truth, channel = swaying_take(frames=480), Channel("Joint3", "rx")
    take = shaken(truth, channel, 200, 259)
    [(joint, (start, end), text)] = find_jitter(take)
    assert (
        joint == "Joint3"
        and abs(start - 200) <= 5
        and abs(end - 259) <= 5
        and 1.2 < float(text.split()[-1].rstrip("°")) < 3
    )
    mended = do(take, "mend-jitter").take
    assert min(changed(take, mended)) > 180 and max(changed(take, mended)) < 280
    before, after = (quaternions.angle(*(tracks.rotations(t, 3) for t in (one, truth))) for one in (take, mended))
    assert np.linalg.norm(after) < 0.5 * np.linalg.norm(before) and find_jitter(mended) == []
    assert changed(take, do(take, "mend-jitter start=210 end=240").take) == list(range(210, 241))
    for elsewhere in ("joints=Joint2", "end=100", "least-angle=10"):
        assert do(take, f"mend-jitter {elsewhere}").take is take


def test_jitter_that_worse_jitter_hid_is_mended_too():
    channel = Channel("Joint3", "rx")
    take = shaken(swaying_take(frames=900), channel, 0, 899, 0.05)
    for stretch in ((20, 320, 6), (400, 580, 0.35), (700, 760, 1)):
        take = shaken(take, channel, *stretch)
    assert len(findings_of(take)) < 3
    assert find_jitter(do(take, "mend-jitter").take) == []


def test_pops_freezes_and_steady_noise_are_no_jitter():
    take, channel = swaying_take(), Channel("Joint3", "rx")
    for other in (shaken(take, channel, 100, 103, 20), frozen(take, (100, 108)), shaken(take, channel, 0, 239, 1)):
        assert find_jitter(other) == []


def test_auto_clean_mends_every_kind_in_one_step():
    take = frozen(drifting(demo_take()), (230, 238))
    result = do(take, "auto-clean")
    assert len(result.take.history) == 1 and "Locked" in result.summary
    assert {place.joint for place in result.places} >= {"", *(fault.joint for fault in (POP, FLIP, JITTER))}
    assert error(result.take, drifting(clean_walk())) < 0.2 * error(take, drifting(clean_walk()))


@pytest.mark.parametrize(
    ("switch", "word"),
    [("flips", "flip"), ("freezes", "freeze"), ("jitter", "jitter"), ("pops", "pop"), ("feet", "Lock")],
)
def test_each_repair_can_run_alone(switch, word):
    off = " ".join(f"{name}=false" for name in ("flips", "freezes", "jitter", "pops", "feet") if name != switch)
    summary = do(frozen(drifting(demo_take()), (230, 238)), f"auto-clean {off}").summary
    assert [one for one in ("flip", "freeze", "jitter", "pop", "Lock") if one in summary] == [word]


def test_auto_clean_leaves_sound_takes_of_any_kind():
    for take in (swaying_take(), do(marker_take(), "fill-gaps").take, swaying_take(frames=1), swaying_take(frames=3)):
        result = do(take, "auto-clean")
        assert result.take is take and result.summary.startswith("Found nothing") and not result.warnings
    with pytest.raises(MocapError, match="switched off"):
        do(take, "auto-clean " + " ".join(f"{switch.key}=no" for switch in parameters_of(AutoClean)))
