import numpy as np
import pytest

from mocap_studio.algorithms.holding.grips import grips_of
from mocap_studio.algorithms.holding.paths import RigidPath
from mocap_studio.errors import MocapError
from mocap_studio.maths import quaternions
from mocap_studio.model.space import Space
from tests.builders import do
from tests.gestures import WALK, place, reshaped, standing
from tests.rigs import character
from tests.supported import added, handing_over, in_hand, shaking_hands, walking_with_a_cup, with_prop

LEFT, BOTH, RIGHT = slice(0, 440), slice(260, 460), slice(280, 720)


def spread(path):
    return np.linalg.norm(np.ptp(path, axis=1))


def gap(take, one="RightHand", other="B:RightHand"):
    return np.linalg.norm(place(take, one) - place(take, other), axis=0)


def loosely_held():
    take = handing_over()
    seconds = np.arange(take.frames) / take.fps
    return added(added(take, "Cup", "ty", 1.2 * np.sin(2.5 * seconds)), "RightArm", "rz", 1.5 * np.sin(2 * seconds))


def test_who_holds_a_prop_is_found_by_interval():
    take = handing_over()
    left, right = grips_of(take)
    assert [take.skeleton.names[grip.hand] for grip in (left, right)] == ["LeftHand", "RightHand"]
    assert np.allclose([*left.span, *right.span], [0, 480, 240, 719], atol=8)


def test_a_prop_that_is_passed_by_or_lies_beside_a_still_hand_is_not_held():
    for take in (WALK, standing()):
        lying = RigidPath(place(take, "RightHand")[:, [200]] + np.zeros(take.frames), quaternions.identity(take.frames))
        scene = with_prop(take, lying)
        assert do(scene, "hold-props").take is scene


@pytest.mark.parametrize("leader", ["auto", "RightHand"])
def test_a_prop_follows_one_hand_the_other_follows_it_and_it_changes_hands_without_a_pop(leader):
    take = loosely_held()
    result = do(take, f"hold-props leader={leader}")
    for hand, frames in (("LeftHand", LEFT), ("RightHand", RIGHT)):
        assert spread(in_hand(take, hand)[:, frames]) > 2 and spread(in_hand(result.take, hand)[:, frames]) < 0.2
    led = "LeftHand" if leader == "auto" else leader
    assert np.abs(place(result.take, led) - place(take, led))[:, 330:400].max() < 0.1
    assert np.abs(np.diff(place(result.take, "Cup"), 2)).max() < 0.03 and not result.warnings


def test_holding_keeps_to_the_range():
    take = loosely_held()
    edited = do(take, "hold-props start=100 end=400").take
    assert edited is not take
    for channel, samples in take.curves.items():
        assert np.array_equal(np.delete(samples, range(100, 401)), np.delete(edited.curves[channel], range(100, 401)))


def test_refusals_name_the_cause():
    with pytest.raises(MocapError, match="has no prop"):
        do(WALK, "hold-props")
    with pytest.raises(MocapError, match=r"Head holds no prop here\. Choose from LeftHand"):
        do(handing_over(), "hold-props leader=Head")


@pytest.mark.parametrize("step", ["smooth cutoff=1.5 joints=RightArm,RightForeArm", "smooth cutoff=1 joints=Hips"])
def test_smoothing_takes_a_held_prop_along(step):
    take = walking_with_a_cup()
    result = do(take, step)
    assert np.abs(place(result.take, "RightHand") - place(take, "RightHand")).max() > 1
    assert spread(in_hand(result.take, "RightHand")) < 0.7 and "Kept the hold on Cup" in result.summary


@pytest.mark.parametrize("step", ["despike", "auto-clean"])
@pytest.mark.parametrize("prop_pops_too", [True, False])
def test_a_pop_in_the_arm_is_not_left_in_the_prop_or_put_there(step, prop_pops_too):
    pop, sound = 20.0 * (np.arange(WALK.frames) // 2 == 150), walking_with_a_cup()
    take = (
        walking_with_a_cup(added(WALK, "RightArm", "rz", pop)) if prop_pops_too else added(sound, "RightArm", "rz", pop)
    )
    edited = do(take, f"{step} joints=RightArm").take
    assert np.abs(place(edited, "Cup") - place(sound, "Cup")).max() < 0.5


def test_locking_the_feet_takes_a_held_prop_along():
    take = walking_with_a_cup(added(WALK, "Hips", "tz", np.linspace(0, 70, WALK.frames)))
    edited = do(take, "foot-lock").take
    assert np.abs(place(edited, "RightHand") - place(take, "RightHand")).max() > 0.7
    assert spread(in_hand(edited, "RightHand")) < 0.5


def test_a_prop_that_was_told_to_follow_something_else_keeps_to_that():
    edited = do(walking_with_a_cup(), "follow joints=Cup leader=Head").take
    assert gap(do(edited, "smooth cutoff=1.5").take, "Cup", "Head").max() < 1e-3


def test_joined_hands_stay_joined_through_cleaning():
    take = shaking_hands()
    edited = do(take, "smooth cutoff=1.5 joints=RightArm,RightForeArm").take
    assert np.abs(place(edited, "RightHand") - place(take, "RightHand")).max() > 0.5
    assert np.abs(gap(edited) - 10).max() < 0.2


@pytest.mark.parametrize("arms", [0.8, 1.25])
def test_joined_hands_and_both_hands_on_a_prop_survive_retargeting(arms):
    rig = reshaped(standing(0.1), arms=arms, shoulders=1.4)
    assert np.abs(gap(do(shaking_hands(), "retarget onto=rig hands=false", rig=rig).take) - 10).max() > 1
    assert np.abs(gap(do(shaking_hands(), "retarget onto=rig", rig=rig).take) - 10).max() < 0.5
    scene = do(handing_over(), "retarget onto=rig", rig=rig).take
    for hand in ("LeftHand", "RightHand"):
        assert np.abs(gap(scene, hand, "Cup")[BOTH] - 12).max() < 0.5


def test_holds_survive_retargeting_into_other_axes_and_units():
    rig, roles = character("unreal", arms=0.9, axes="oriented", space=Space("z", 100.0))
    scene = do(handing_over(), "retarget onto=rig", rig=rig).take
    for hand in (roles["left-hand"], roles["right-hand"]):
        assert np.abs(gap(scene, hand, "Cup")[BOTH] - 12).max() < 0.5
