"""Contacts, foot-lock and pin, on a generated walk whose feet are known not to slide."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio import load
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.contacts import Contact, detect, mask
from mocap_studio.algorithms.contacts.foot_lock import lock_feet
from mocap_studio.algorithms.contacts.foot_lock.hip_adjustment import sway
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Hold, toes_above
from mocap_studio.algorithms.contacts.points import limb_pose
from mocap_studio.demo.walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.model import tracks
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.time_map import retime
from tests.builders import CORPUS, do, keyed_and_layered, needs_corpus, oracle_points, replayed

WALK = clean_walk(seconds=4)
FEET = ("LeftFoot", "RightFoot")


def path(take, name):
    return oracle_points(flatten(take))[:, take.skeleton.index(name)]


def travelling(take, share, sway=1.0):
    root = tracks.translations(take, 0)
    root[2] *= share
    root[0] += sway * np.sin(4 * np.arange(take.frames) / take.fps)
    return tracks.with_tracks(take, moved={0: root})


def toe_slide(take, contacts):
    toes = {name: path(take, name.replace("Foot", "ToeBase"))[:, ::2] for name in FEET}
    return max(np.ptp(toes[c.joint][c.start : c.end + 1], axis=0).max() for c in contacts if c.part == "toe")


def jolts(take):
    return np.linalg.norm(np.diff(oracle_points(take), 2, axis=0), axis=2).max(axis=0) * take.fps**2


def agreement(a, b):
    ours, theirs = mask(a, detect(a)), mask(b, detect(b))
    return min((ours[point] == theirs[point]).mean() for point in ours)


SLIDING = travelling(WALK, 0.92)


@pytest.mark.parametrize("fps", [24, 60, 240])
def test_a_walk_always_has_a_foot_down_and_lands_heel_first(fps):
    walk = clean_walk(seconds=4, fps=fps)
    contacts = detect(walk)
    assert np.any(list(mask(walk, contacts).values()), axis=0).mean() > 0.97
    toes = [c for c in contacts if c.part == "toe" and c.start > fps / 2 and c.end < walk.frames - 1]
    assert len(toes) >= 4
    for toe in toes:
        assert any(c.point == (toe.joint, "heel") and c.start <= toe.start <= c.end + 1 < toe.end for c in contacts)


def test_detection_ignores_size_slope_slide_and_a_treadmill():
    sloping = WALK.with_curves(
        {Channel("Hips", "ty"): WALK.curves[Channel("Hips", "ty")] + np.linspace(0, 12, WALK.frames)}
    )
    assert detect(replace(WALK, space=replace(WALK.space, cm_per_unit=0.01))) == detect(WALK)
    for other in (sloping, SLIDING, travelling(WALK, 0, sway=0)):
        assert agreement(WALK, other) > 0.9


@pytest.mark.parametrize("share", [0.9, 1.06])
def test_locking_stills_the_feet_without_a_pop_or_a_change_above_the_hips(share):
    take = travelling(WALK, share)
    result = do(take, "foot-lock")
    assert toe_slide(take, result.take.contacts) > 2
    assert toe_slide(result.take, result.take.contacts) < 0.01
    assert (jolts(result.take) < 1.5 * (jolts(take) + 300)).all()
    assert np.abs(path(result.take, "Hips") - path(take, "Hips")).max() < 4
    changed = {c.target for c in take.curves if result.take.curves[c] is not take.curves[c]}
    assert all(name == "Hips" or name.endswith(("Leg", "Foot", "ToeBase")) for name in changed)
    assert result.take.skeleton == take.skeleton


def test_locking_again_changes_next_to_nothing():
    once = lock_feet(SLIDING).take
    assert np.abs(oracle_points(lock_feet(once).take) - oracle_points(once)).max() < 0.2


def test_a_toe_through_the_floor_does_not_flip_as_it_passes_under_the_foot():
    still, leg = replayed(WALK, np.zeros(120, int)), bodies(WALK)[0].legs[0]
    name = WALK.skeleton.names[leg.toe]
    take = still.with_curves({Channel(name, "rx"): np.linspace(30, 150, 120)})
    pose, everywhere = limb_pose(take, leg), np.ones(120)
    hold = Hold(leg, pose.points[:, 2], pose.rotations[:, 2], everywhere > 0)
    lifted = tracks.with_tracks(take, toes_above(take, hold, path(take, name)[0, 1] - 3, everywhere))
    assert np.abs(oracle_points(lifted) - oracle_points(take)).max() > 0
    assert np.linalg.norm(np.diff(oracle_points(lifted), axis=0), axis=2).max() < 1.5


@needs_corpus
def test_locking_a_turn_again_leaves_its_feet_where_they_are():
    once = do(load(CORPUS / "bvh" / "cmu_16_17_turn.bvh"), "foot-lock").take
    again = do(once, "foot-lock").take
    assert all(np.abs(path(again, foot) - path(once, foot)).max() * once.space.cm_per_unit < 0.3 for foot in FEET)


def test_frames_outside_the_range_stay_bit_for_bit():
    take = do(SLIDING, "foot-lock start=100 end=300").take
    outside = np.r_[:100, 301 : take.frames]
    assert all(np.array_equal(take.curves[c][outside], SLIDING.curves[c][outside]) for c in take.curves)
    assert toe_slide(take, [c for c in take.contacts if c.start > 115 and c.end < 285]) < 0.01


def test_only_the_selected_foot_is_locked():
    take = do(SLIDING, "foot-lock joints=LeftToeBase").take
    assert toe_slide(take, [c for c in take.contacts if c.joint == "LeftFoot"]) < 0.01
    assert np.abs(path(take, "RightFoot") - path(SLIDING, "RightFoot"))[:, ::2].max() < 0.05


def test_a_walk_in_place_keeps_its_stride():
    take = travelling(WALK, 0, sway=0)
    assert np.abs(path(lock_feet(take).take, "LeftFoot") - path(take, "LeftFoot")).max() < 2


def test_feet_come_out_of_the_floor():
    take = do(WALK, "foot-lock floor=5").take
    assert path(WALK, "LeftToeBase")[:, 1].min() < 3
    assert oracle_points(take)[..., 1].min() > 4.7


def test_a_long_slide_is_left_and_offered():
    take = replace(WALK, contacts=(Contact("LeftFoot", 0, 300, "toe"),))
    result = do(take, "foot-lock")
    assert result.take is take
    assert "1 long slide" in result.summary
    forced = do(take, f"foot-lock max-slide={result.alternatives[0].operation.max_slide}")
    assert "out of reach" in forced.places[0].text


def test_a_hand_contact_is_held():
    take = do(replace(travelling(WALK, 0, sway=0), contacts=(Contact("LeftHand", 100, 115),)), "foot-lock").take
    assert np.ptp(path(take, "LeftHand")[100:116], axis=0).max() < 1.5
    assert np.ptp(path(travelling(WALK, 0, sway=0), "LeftHand")[100:116], axis=0).max() > 10


@pytest.mark.parametrize("step", ["remove-joints joints=LeftToeBase,RightToeBase", "convert-space units=m up=z"])
def test_other_rigs_and_spaces_lock(step):
    lock = lock_feet(do(SLIDING, step).take)
    assert lock.slide_before_cm > 2
    assert lock.slide_after_cm < 0.1


def test_a_layered_take_is_locked_on_a_layer():
    take = keyed_and_layered(SLIDING)
    after = do(take, "foot-lock").take
    assert all(after.curves[c] is take.curves[c] for c in take.curves)
    assert after.layers[-1].name == "Foot lock"
    assert toe_slide(after, lock_feet(take).held) < 0.1


@pytest.mark.parametrize("frames", [1, 2, 3, 5])
def test_very_short_takes_are_no_trouble(frames):
    short = retime(SLIDING, np.arange(frames, dtype=float))
    assert do(short, "foot-lock").take.frames == do(short, "pin joints=LeftFoot").take.frames == frames


def test_contacts_follow_time_and_names():
    take = replace(WALK, contacts=(Contact("LeftFoot", 10, 30, "toe"),))
    assert [(c.start, c.end) for c in retime(take, np.r_[0:20, 15:40].astype(float)).contacts] == [(10, 19), (20, 35)]
    assert [(c.start, c.end) for c in retime(take, np.arange(0, 60, 2.0)).contacts] == [(5, 15)]
    assert do(take, "rename-joints find=Left to=L_").take.contacts[0].joint == "L_Foot"
    assert do(take, "remove-joints joints=LeftFoot,LeftToeBase").take.contacts == ()


def test_a_pinned_hand_moves_with_its_joint():
    take = do(WALK, "pin joints=LeftHand to=Hips x=20 y=10 z=15 start=60 end=300").take
    hand = path(take, "LeftHand")
    assert np.allclose(
        np.linalg.norm(hand - path(take, "Hips"), axis=1)[75:285], np.linalg.norm([20, 10, 15]), atol=0.02
    )
    assert np.array_equal(hand[:60], path(WALK, "LeftHand")[:60])


def test_a_pinned_foot_stays_and_says_when_it_cannot():
    toe = next(c for c in detect(SLIDING) if c.part == "toe" and c.start > 30)
    take = do(SLIDING, f"pin joints={toe.joint} start={toe.start} end={toe.start + 30} feather=0").take
    assert (
        np.ptp(path(take, toe.joint.replace("Foot", "ToeBase"))[toe.start : toe.start + 30, ::2], axis=0).max() < 0.05
    )
    assert "out of reach" in do(WALK, "pin joints=LeftFoot").places[0].text


@pytest.mark.parametrize("settings", ["", "joints=Head", "joints=LeftHand to=LeftForeArm", "joints=LeftHand at=9999"])
def test_pin_refuses_what_it_cannot_do(settings):
    with pytest.raises(MocapError):
        do(WALK, f"pin {settings}")


@pytest.mark.parametrize(("knee_ahead", "rise"), [(0, 2), (40, 0)])
def test_the_hips_follow_the_foot_of_a_straight_leg_but_not_of_a_bent_one(knee_ahead, rise):
    joints = np.array([[0, 80, 0], [0, 40, knee_ahead], [0, 0, 0]], float)[..., None].repeat(60, axis=2)
    shift = sway([(joints, np.array([[1.0], [2.0], [0.0]]).repeat(60, axis=1))], 60)
    assert np.allclose(shift.T, [0, rise, 0], atol=0.15)


def test_the_hips_can_be_kept():
    assert np.array_equal(path(do(SLIDING, "foot-lock hips=false").take, "Hips"), path(SLIDING, "Hips"))


@needs_corpus
@pytest.mark.parametrize("name", ["02_01_walk", "16_15_walk", "16_21_walk"])
def test_a_sound_walk_moves_about_as_far_as_its_feet_slid(name):
    take = load(CORPUS / "bvh" / f"cmu_{name}.bvh")
    lock = lock_feet(take, sway_hips=True)
    moved = np.linalg.norm(oracle_points(lock.take) - oracle_points(take), axis=2) * take.space.cm_per_unit
    assert moved.max() < 1.05 * lock.worst_before_cm


@needs_corpus
def test_locking_leaves_no_gimbal_flip():
    take = do(do(load(CORPUS / "bvh" / "cmu_05_06_dance.bvh"), "auto-clean feet=false").take, "foot-lock").take
    assert do(take, "euler-repair").summary == "Found no flips or wraps."
