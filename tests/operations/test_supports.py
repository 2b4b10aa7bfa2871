from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.measure.loop_seam import seam_gap
from mocap_studio.formats.registry import read
from mocap_studio.model.media import Media
from mocap_studio.operations.core.supports import all_contacts
from mocap_studio.review.checking import findings_of
from tests.builders import CORPUS, do, needs_corpus
from tests.gestures import WALK, clapping, place, reshaped, resting_at, standing, with_wrists
from tests.sets import write_set
from tests.supported import added, kneeling, lowered, on_stairs, wander

ON_THE_GROUND = ("floor", "foot-slide", "drift")


def supports(take):
    return [contact for contact in all_contacts(take) if contact.part == "joint"]


def in_set(take, folder, *boxes):
    return replace(take, media=Media(scenery=(write_set(folder / "set.obj", *boxes),)))


def test_hands_that_swing_clap_or_are_held_still_and_a_squat_rest_on_nothing():
    for take in (WALK, clapping(), resting_at((30, 110, 30)), standing(), lowered(back=12)):
        assert not supports(take)


def test_a_body_behind_its_feet_sits():
    (seat,) = supports(lowered(back=42))
    assert seat.joint == "Hips" and 150 < seat.start < 260 and 460 < seat.end < 570


def test_a_set_says_what_a_hand_and_a_seat_rest_on(tmp_path):
    (hand,) = supports(in_set(resting_at((30, 110, 30)), tmp_path, ((10, 0, 20), (40, 104, 60))))
    assert hand.joint == "LeftHand" and hand.start < 260 and hand.end > 460
    stool = (-20, 0, -35), (20, 42, -5)
    assert [contact.joint for contact in supports(in_set(lowered(back=12), tmp_path, stool))] == ["Hips"]


def test_a_hand_that_stays_while_the_body_sways_is_found_and_held():
    take = standing(4)
    seconds = np.arange(take.frames) / take.fps
    take = added(take, "Spine", "rz", 14 * np.sin(2 * seconds))
    rail = np.array([25 + seconds / 2, 125 + 0 * seconds, 25 + 0 * seconds])
    take = with_wrists(take, rail, place(take, "RightHand"))
    (hand,) = supports(take)
    locked = do(take, "foot-lock").take
    assert hand in locked.contacts and wander(take, hand) > 1.5 and wander(locked, hand) < 0.1


def test_a_knee_is_found_held_and_edited_like_a_foot():
    take = kneeling()
    (knee,) = supports(take)
    assert knee.joint == "LeftLeg" and wander(take, knee) > 2.5
    locked = do(take, "foot-lock").take
    assert max(wander(locked, contact) for contact in locked.contacts if contact.part != "heel") < 0.4
    cleared = do(take, "remove-contacts joints=LeftLeg").take
    assert not supports(cleared) and supports(do(cleared, "find-contacts joints=LeftLeg").take) == [knee]


@pytest.mark.parametrize("riser", [20, -20])
def test_stairs_are_no_fault_and_repairs_leave_the_feet_on_them(riser):
    take = on_stairs(riser)
    assert not findings_of(take, kinds=ON_THE_GROUND)
    for step in ("foot-lock", "clear-floor floating=true", "auto-clean"):
        assert np.abs(place(do(take, step).take, "LeftToeBase") - place(take, "LeftToeBase")).max() < 1.5, step


def test_a_body_that_rises_as_it_stands_floats_and_one_on_the_set_does_not(tmp_path):
    take = standing(6)
    lifted = added(take, "Hips", "ty", 30.0 * (np.arange(take.frames) > 300))
    assert "floats" in findings_of(lifted, kinds=["floor"])[0].message
    raised = added(take, "Hips", "ty", 50)
    assert findings_of(raised, kinds=["floor"])
    assert not findings_of(in_set(raised, tmp_path, ((-50, 0, -50), (50, 50, 50))), kinds=["floor"])


@pytest.mark.parametrize("riser", [20, -20])
@pytest.mark.parametrize("closing", ["true", "false"])
def test_a_loop_climbs_and_stays_closed(riser, closing):
    stairs = on_stairs(riser)
    three = do(stairs, "cycle start=130 end=600 longest=1.5 repeats=3").take
    period, hips = three.frames // 3, place(three, "Hips")
    assert np.allclose(hips[1, period:] - hips[1, :-period], 2 * riser, atol=1)
    assert not findings_of(three, kinds=ON_THE_GROUND)
    lap = do(stairs, f"cycle start=130 end=600 longest=1.5 closing-frame={closing}").take
    for step in ("smooth cutoff=6", "resample fps=30", "root-motion", "foot-lock"):
        edited = do(lap, step).take
        assert edited.loop and seam_gap(edited) < 0.1, step
        assert np.diff(place(edited, "Hips")[1, [0, -1]]) == pytest.approx(2 * riser, abs=2.5), step
    assert np.ptp(place(do(lap, "root-motion").take, "Root")[1]) == pytest.approx(abs(2 * riser), abs=1)
    in_place = do(lap, "root-motion mode=remove").take
    assert np.ptp(place(in_place, "Hips")[1]) < 8 and seam_gap(in_place) < 0.1


def test_a_level_loop_that_ends_too_high_is_open():
    lap = do(WALK, "cycle closing-frame=true").take
    assert seam_gap(added(lap, "Hips", "ty", np.linspace(0, 12, lap.frames))) == pytest.approx(12, abs=0.1)


def test_retargeting_keeps_the_seat_and_the_stairs():
    rig = reshaped(standing(0.1), arms=0.8)
    assert [contact.joint for contact in supports(do(lowered(back=42), "retarget onto=rig", rig=rig).take)] == ["Hips"]
    assert not findings_of(do(on_stairs(), "retarget onto=rig", rig=rig).take, kinds=ON_THE_GROUND)


@needs_corpus
@pytest.mark.parametrize("name", ["corpus/bvh/cmu_14_33_ladder.bvh", "wild/bvh/noitom_stairs_up.bvh"])
def test_real_climbs_lock_on_their_steps_with_no_false_finding(name):
    take = read(CORPUS.parent / name).takes[0]
    assert not findings_of(take, kinds=["floor", "drift"])
    assert not findings_of(do(take, "foot-lock").take, kinds=ON_THE_GROUND)


@needs_corpus
@pytest.mark.parametrize(
    ("name", "joints"),
    [
        ("cmu_49_06_cartwheel", {"LeftHand", "RightHand"}),
        ("mocapbank", {"RightKnee"}),
        ("boxing_toes", {"Hips", "LeftWrist", "RightWrist"}),
        ("cmu_02_05_boxing", set()),
        ("mixamo_samba", set()),
    ],
)
def test_what_real_takes_rest_on(name, joints):
    assert {contact.joint for contact in supports(read(CORPUS / "bvh" / f"{name}.bvh").takes[0])} == joints


@needs_corpus
def test_auto_clean_locks_the_feet_on_a_ladder_and_spares_the_sound_arms():
    take = read(CORPUS / "bvh" / "cmu_14_33_ladder.bvh").takes[0]
    edited = do(take, "auto-clean").take
    assert (
        supports(take)
        and np.abs(edited.curves["LeftForeArm", "rx"] - take.curves["LeftForeArm", "rx"])[330:440].max() < 0.5
    )
    assert not findings_of(edited, kinds=["foot-slide"])
