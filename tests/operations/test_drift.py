"""The root's path is found from the feet, and single sensors are put right."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from mocap_studio.algorithms.root_motion.placement import placed
from mocap_studio.demo.walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.formats.registry import read
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import ROTATIONS, Channel
from mocap_studio.model.take import SolveSettings
from mocap_studio.operations.core.running import run
from mocap_studio.review.checking import findings_of
from tests.builders import CASES, CORPUS, do, needs_cases, needs_corpus, oracle_points

WALK = clean_walk(seconds=8, fps=60)
SECONDS = np.arange(WALK.frames) / WALK.fps
HIPS = tracks.translations(WALK, 0)


def with_hips(path, take=WALK):
    return tracks.with_tracks(take, moved={0: path})


def wander(seed, seconds, size):
    noise = gaussian_filter1d(np.random.default_rng(seed).normal(size=(3, WALK.frames)), seconds * WALK.fps)
    return noise / noise.std(axis=1, keepdims=True) * size


def turning(degrees):
    """As a suit integrates its steps under a heading that drifts."""
    turns = Rotation.from_rotvec(np.outer(np.radians(degrees) * SECONDS / SECONDS[-1], [0, 1, 0]))
    path = np.concatenate([HIPS[:, :1], turns[1:].apply(np.diff(HIPS).T).T], axis=1).cumsum(axis=1)
    own = Rotation.from_quat(tracks.rotations(WALK, 0).T, scalar_first=True)
    return tracks.with_tracks(WALK, {0: (turns * own).as_quat(scalar_first=True).T}, {0: path})


def error(take, truth=WALK):
    """The furthest that any joint is off, once the first frames lie on one another."""
    apart = oracle_points(take) - oracle_points(truth)
    return np.linalg.norm(apart - apart[:30].mean(axis=(0, 1)) * [1, 0, 1], axis=2).max()


def kinds(take):
    return [found.kind for found in findings_of(take) if found.severity != "note"]


FAULTS = {
    "wanders": (with_hips(HIPS + np.outer([0, 3.75, 0], SECONDS)), 3),
    "creeps": (with_hips(HIPS + np.outer([12, 0, 0], SECONDS)), 3),
    "missing travel": (with_hips(np.repeat(HIPS[:, :1], WALK.frames, axis=1)), 0.05 * np.ptp(HIPS[2])),
    "trembling": (with_hips(HIPS + np.outer([0.6, 0, 0.8], wander(1, 0.02, 1.0)[0])), 1.5),
    "tilted": (placed(WALK, np.zeros((3, 1)), np.array([[np.cos(0.04)], [-np.sin(0.04)], [0], [0]])), 3),
    "heading": (turning(25), 15),
}


@pytest.mark.parametrize("words", FAULTS)
def test_each_kind_of_drift_is_found_named_and_mended(words):
    take, within = FAULTS[words]
    found = [one for one in findings_of(take) if one.kind == "drift" and words in one.message]
    assert len(found) == 1 and found[0].severity == "warning" and error(take) > 1.5 * within
    mended = run(found[0].repair[0], take, found[0].repair[1]).take
    assert error(mended) < within and "drift" not in kinds(mended)
    assert error(do(take, "auto-clean").take) < within + 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("space", ["units=cm", "units=m up=z"])
def test_all_at_once_in_any_space(seed, space):
    drift = wander(seed, 0.7, 7) * [[0], [1], [0]] + wander(seed + 9, 0.7, 6).cumsum(axis=1) / WALK.fps * [
        [1],
        [0],
        [1],
    ]
    take = do(with_hips(HIPS + drift), f"convert-space {space}").take
    assert error(do(do(take, "fix-drift").take, "convert-space units=cm up=y").take) < 4


@needs_corpus
@pytest.mark.parametrize(
    "name", ["corpus/bvh/cmu_14_33_ladder.bvh", "wild/bvh/noitom_stairs_up.bvh", "corpus/bvh/cmu_16_01_jump.bvh"]
)
def test_ladders_stairs_and_jumps_stay(name):
    truth = do(read(CORPUS.parent / name).takes[0], "convert-space units=cm up=y").take
    assert do(truth, "fix-drift").take is truth
    rising = np.outer([0, 1, 0], np.linspace(0, 20, truth.frames))
    mended = do(with_hips(tracks.translations(truth, 0) + rising, truth), "fix-drift").take
    assert np.ptp((tracks.translations(mended, 0) - tracks.translations(truth, 0))[1, 5:]) < 9


@needs_cases
@pytest.mark.parametrize(("name", "within"), [("height_drift", 3), ("no_travel", 32), ("sensor_drift", 5)])
def test_the_cases(name, within):
    truth, take = (read(CASES / f"{one}.bvh").takes[0] for one in ("clean_walk", name))
    assert {"drift", "sensor-drift"} & set(kinds(take)) and error(do(take, "auto-clean").take, truth) < within


def test_a_sound_take_a_short_stride_and_a_loop_in_place_are_left_alone():
    for take in (WALK, with_hips(HIPS * [[1], [1], [0.92]]), do(WALK, "cycle travel=in-place repeats=4").take):
        assert do(take, "fix-drift").take is take and "drift" not in kinds(take)


def test_a_treadmill_is_a_note_and_gets_its_travel_only_when_asked():
    treadmill = replace(do(WALK, "cycle travel=in-place repeats=5").take, loop="")
    assert [one.severity for one in findings_of(treadmill) if one.kind == "drift"] == ["note"]
    assert do(treadmill, "fix-drift").take is treadmill
    walked = tracks.translations(do(treadmill, "fix-drift in-place=yes").take, 0)
    assert np.ptp(walked[2]) / treadmill.duration == pytest.approx(np.ptp(HIPS[2]) / WALK.duration, rel=0.05)


def test_without_feet_auto_clean_leaves_the_path():
    take = FAULTS["wanders"][0]
    assert error(do(take, "auto-clean feet=false").take, take) < 0.01


def test_known_places():
    def ground(step):
        return tracks.translations(do(WALK, step).take, 0)[::2]

    back = ground("fix-drift ends=start")
    np.testing.assert_allclose(back[:, -1], HIPS[::2, 0], atol=1e-6)
    np.testing.assert_allclose(
        ground("fix-drift places=0:5/0,300:40/550")[:, [0, 300]].T, [[5, 0], [40, 550]], atol=1e-6
    )
    with pytest.raises(MocapError, match="FRAME:X/Z"):
        do(WALK, "fix-drift places=12")


def turned_about_the_vertical(joint, degrees):
    channel = Channel(joint, "ry")
    return WALK.with_curves({channel: WALK.curves[channel] + degrees * SECONDS / SECONDS[-1]})


@pytest.mark.parametrize("joint", ["Spine", "LeftUpLeg"])
def test_a_sensor_that_drifts(joint):
    take = turned_about_the_vertical(joint, 70)
    assert [one.target for one in findings_of(take) if one.kind == "sensor-drift"] == [joint]
    left = do(take, "fix-sensors").take.curves[Channel(joint, "ry")] - WALK.curves[Channel(joint, "ry")]
    assert np.abs(left).max() < 10
    assert "sensor-drift" not in kinds(do(take, "auto-clean").take)


def test_a_body_that_turns_and_stays_turned_has_no_drift():
    channel = Channel("Spine", "ry")
    assert "sensor-drift" not in kinds(
        WALK.with_curves({channel: WALK.curves[channel] + 50 / (1 + np.exp(16 - 4 * SECONDS))})
    )


def test_a_dead_arm_swings_as_its_twin_did_half_a_stride_ago():
    joints = ("LeftArm", "LeftForeArm", "LeftHand")
    dead = WALK.with_curves({Channel(joint, kind): np.zeros(WALK.frames) for joint in joints for kind in ROTATIONS})
    assert [one.target for one in findings_of(dead) if one.kind == "dead-limb"] == ["LeftArm"]
    result = do(dead, "auto-clean")
    assert error(dead) > 40 and error(result.take) < 5 and "invented" in result.warnings[0]


def test_the_report_joins_its_kinds_as_a_sentence_does():
    told = do(with_hips(HIPS + np.outer([12, 3.75, 0], SECONDS)), "fix-drift").summary
    assert told.startswith("Mended a height that wanders by") and " cm and travel that creeps by" in told


def test_a_solved_body_has_no_sensor_to_drift_unless_the_user_says_so():
    solved = replace(turned_about_the_vertical("Spine", 70), solves={"Hips": SolveSettings()})
    assert "sensor-drift" not in kinds(solved) and "sensor" not in do(solved, "auto-clean").summary
    assert "Mended sensor drift" in do(solved, "fix-sensors").summary
