"""Hands that touch in a source still touch on other proportions."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.retarget.hand_contact_solver import touching
from mocap_studio.formats.registry import read
from mocap_studio.model.contact import Contact
from mocap_studio.model.time_map import retime
from tests.builders import CORPUS, do, needs_corpus
from tests.gestures import WALK, clapping, place, reshaped, resting_at, standing, with_wrists

CLAPS = clapping()
BUILDS = [(0.8, 1.3), (1.25, 0.8)]


def between(take, a, b):
    return place(take, a) - place(take, b)


def sharpest(take, joint):
    return np.linalg.norm(np.diff(place(take, joint), 2), axis=0).max()


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("ahead", [35, 48])
def test_a_clap_still_meets_and_the_elbows_do_not_pop(build, ahead):
    source = clapping(ahead=ahead)
    copy, meetings = reshaped(source, *build), np.arange(60, 480, 120)
    result = touching(source, copy)
    wanted, before, after = (between(t, "LeftHand", "RightHand")[:, meetings] for t in (source, copy, result.take))
    assert np.abs(before - wanted).max() > 5
    np.testing.assert_allclose(after, wanted, atol=0.2)
    assert [(t.what, t.start < at < t.end, t.missed) for t, at in zip(result.touches, meetings, strict=True)] == [
        ("the other hand", True, False)
    ] * 4
    assert sharpest(result.take, "LeftForeArm") < 1.3 * sharpest(copy, "LeftForeArm")


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize(
    ("wrist", "joint", "what"), [((12, 158, 9), "Head", "the head"), ((21, 105, 3), "LeftUpLeg", "the hips")]
)
def test_a_hand_stays_on_the_body_and_all_else_is_untouched(build, wrist, joint, what):
    source = resting_at(wrist)
    copy = reshaped(source, *build)
    result = touching(source, copy)
    assert [(touch.joint, touch.what) for touch in result.touches] == [("LeftHand", what)]
    np.testing.assert_allclose(*(between(t, "LeftHand", joint)[:, 360] for t in (result.take, source)), atol=0.2)
    for channel, samples in copy.curves.items():
        kept = slice(100) if channel.target in ("LeftArm", "LeftForeArm", "LeftHand") else slice(None)
        assert np.array_equal(result.take.curves[channel][kept], samples[kept])


@pytest.mark.parametrize("source", [WALK, clapping(nearest=32)], ids=["hanging arms", "a near miss"])
def test_nothing_changes_where_nothing_touches(source):
    copy = reshaped(source, 0.8, 1.3)
    assert touching(source, copy).take is copy


@pytest.mark.parametrize("step", ["set-space size=1", "set-space size=0.5", "convert-space units=m up=z"])
def test_the_same_proportions_are_left_alone(step):
    copy = do(CLAPS, step).take
    result = touching(CLAPS, copy)
    assert result.take is copy and len(result.touches) == 4


def test_other_units_and_axes_give_the_same_result():
    copy = reshaped(CLAPS, 0.8, 1.3)
    other = touching(CLAPS, do(copy, "convert-space units=m up=z").take).take
    np.testing.assert_allclose(place(other, "LeftHand"), place(touching(CLAPS, copy).take, "LeftHand"), atol=1e-4)


def test_hands_that_cannot_meet_are_reported():
    result = touching(CLAPS, reshaped(CLAPS, 0.4, 2.2), ours=body_of(CLAPS))
    gap = between(result.take, "LeftHand", "RightHand") - between(CLAPS, "LeftHand", "RightHand")
    assert all(touch.missed for touch in result.touches)
    assert result.touches[0].after == pytest.approx(np.linalg.norm(gap[:, 60]), abs=0.5)


def test_a_stored_contact_holds_while_the_body_sways():
    take = standing()
    take = take.with_curves({c: 10 * np.sin(np.arange(480) / 40) for c in take.curves if c == ("Hips", "tx")})
    rails = (np.array([[side * 30.0], [120], [30]]) + np.zeros(480) for side in (1, -1))
    source = replace(with_wrists(take, *rails), contacts=(Contact("LeftHand", 100, 380),))
    copy = reshaped(source, 1.3)
    result = touching(source, copy)
    before, after = (np.ptp(place(t, "LeftHand")[:, 100:381], axis=1).max() for t in (copy, result.take))
    assert before > 4 and after < 0.2
    assert [(touch.start, touch.end) for touch in result.touches] == [(100, 380)]


@pytest.mark.parametrize("arms", [0.8, 1.2])
def test_hands_reach_the_floor_and_the_feet_stay(arms):
    source = standing(1)
    crouch = {("Hips", "ty"): 52, ("Hips", "rx"): 90, ("LeftArm", "ry"): -80, ("RightArm", "ry"): 80}
    for side in ("Left", "Right"):
        crouch |= {(f"{side}UpLeg", "rx"): -150, (f"{side}Leg", "rx"): 120, (f"{side}Foot", "rx"): -60}
    source = source.with_curves({c: np.full(120, float(crouch[c])) for c in source.curves if c in crouch})
    floor = place(source, "LeftToeBase")[1, 0]
    source = with_wrists(source, *(np.array([[x], [floor + 4], [46]]) + np.zeros(120) for x in (22, -22)))
    copy = reshaped(source, arms)
    result = touching(source, copy)
    assert [(touch.what, touch.missed) for touch in result.touches] == [("the floor", False)] * 2
    np.testing.assert_allclose(place(result.take, "LeftHand")[1], floor + 4, atol=0.2)
    np.testing.assert_allclose(place(result.take, "LeftFoot"), place(copy, "LeftFoot"), atol=1e-6)


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_a_take_of_a_few_frames(frames):
    source = retime(CLAPS, np.full(frames, 60.0))
    (touch,) = touching(source, reshaped(source, 0.8, 1.3)).touches
    assert touch.before > 5 and not touch.missed


@needs_corpus
@pytest.mark.parametrize("build", BUILDS)
def test_a_cartwheel_keeps_both_hands_on_the_floor(build):
    source = read(CORPUS / "bvh" / "cmu_49_06_cartwheel.bvh").takes[0]
    result = touching(source, reshaped(source, *build))
    assert sorted(touch.joint for touch in result.touches) == ["LeftHand", "RightHand"]
    for touch in result.touches:
        heights = (place(t, touch.joint)[1, touch.start : touch.end + 1] for t in (source, result.take))
        assert touch.before > 5
        np.testing.assert_allclose(*heights, atol=0.5)


def test_retarget_lists_the_contacts_and_has_a_switch():
    rig = reshaped(WALK, 0.8, 1.3)
    kept, loose = (do(CLAPS, f"retarget onto=rig hands={hands}", rig=rig) for hands in ("yes", "no"))
    gaps = [np.linalg.norm(between(result.take, "LeftHand", "RightHand")[:, 60]) for result in (kept, loose)]
    assert gaps[0] == pytest.approx(12, abs=0.2) and gaps[1] > 20
    assert "Kept 4 hand contacts." in kept.summary and not loose.places
    assert [place.start < 60 + 120 * n < place.end for n, place in enumerate(kept.places)] == [True] * 4
