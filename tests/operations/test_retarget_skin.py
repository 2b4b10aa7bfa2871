"""Retargeting onto a skinned character, judged on its skin."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.body.limb_ik import Goal, reach
from mocap_studio.algorithms.measure.loop_seam import seam_gap
from mocap_studio.algorithms.measure.slides import slides
from mocap_studio.demo.walk import clean_walk
from mocap_studio.maths import quaternions
from mocap_studio.maths.spans import ease
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.time_map import retime
from tests.builders import do
from tests.gestures import clapping, place, resting_at, standing
from tests.rigs import character
from tests.stout import Stout

WALK = clean_walk(seconds=4, fps=60)
ARMS = [f"{side}-{part}" for side in ("left", "right") for part in ("forearm", "hand")]


@pytest.fixture(scope="module")
def stout(tmp_path_factory):
    return Stout(tmp_path_factory.mktemp("stout"))


def worst_slide(take):
    body = body_of(take)
    return max((one.size for leg in body.legs for one in slides(take, body, leg)), default=0)


def sharpest(take, name):
    return np.linalg.norm(np.diff(place(take, name), 2), axis=0).max()


def bowing():
    """From the hips, until the crown is just over the floor."""
    take, share = standing(), ease(2 - 2.5 * np.abs(np.linspace(-1, 1, 480)))
    angles = {("Hips", "rx"): 120, ("LeftUpLeg", "rx"): -120, ("RightUpLeg", "rx"): -120, ("Spine", "rx"): 45}
    return take.with_curves({c: angles[c] * share for c in take.curves if c in angles})


def test_a_walk_stands_on_its_soles_and_its_arms_clear_the_trunk(stout):
    bare, result = stout.retarget(WALK, "mesh=no").take, stout.retarget(WALK)
    assert stout.lowest(bare).min() < -2 and min(stout.gap(bare, arm, "hips").min() for arm in ARMS) < -6
    lowest = stout.lowest(result.take)
    assert lowest.min() > -0.5 and np.median(lowest) < 0.5
    assert min(stout.gap(result.take, arm, "hips").min() for arm in ARMS) > -2.5
    assert worst_slide(result.take) < 1 and not result.warnings
    wrist = stout.names["left-hand"]
    assert sharpest(result.take, wrist) < 1.5 * sharpest(bare, wrist)
    swings = [(place(one, wrist) - place(one, stout.names["hips"]))[2] for one in (bare, result.take)]
    assert np.corrcoef(swings)[0, 1] > 0.95 and np.ptp(swings[1]) > 0.8 * np.ptp(swings[0])


def test_a_huge_head_stays_out_of_the_floor_and_the_feet_stay_down(stout):
    assert stout.lowest(stout.retarget(bowing(), "mesh=no").take, ["head"]).min() < -15
    take = stout.retarget(bowing()).take
    assert stout.lowest(take).min() > -1 and stout.lowest(take, ["left-foot"]).max() < 1
    assert np.ptp(place(take, stout.names["left-foot"])[::2], axis=1).max() < 1


@pytest.mark.parametrize("build", [{}, {"trunk": (9, 7), "head": 6, "legs": 1.0}], ids=["stout", "thin"])
@pytest.mark.parametrize(("wrist", "part"), [((12, 158, 9), "head"), ((21, 105, 3), "hips")])
def test_a_hand_lands_on_the_skin(tmp_path, build, wrist, part):
    figure, source = Stout(tmp_path, **build), resting_at(wrist)

    def gap(take):
        parts = [part, "left-thigh"] if part == "hips" else [part]
        return min(figure.gap(take, "left-hand", one)[360] for one in parts)

    result = figure.retarget(source)
    assert abs(gap(figure.retarget(source, "mesh=no").take)) > 2.5 and abs(gap(result.take)) < 1
    assert "Kept 1 hand contact" in result.summary


def test_thick_hands_clap_skin_on_skin(stout):
    meetings = np.arange(60, 480, 120)
    assert stout.gap(stout.retarget(clapping(), "mesh=no").take, "left-hand", "right-hand")[meetings].max() < -2
    result = stout.retarget(clapping())
    assert np.abs(stout.gap(result.take, "left-hand", "right-hand")[meetings]).max() < 1.5
    assert "Kept 4 hand contacts" in result.summary


def test_a_hand_that_cannot_get_out_is_reported_with_its_place(tmp_path):
    figure = Stout(tmp_path, head=75)
    result = figure.retarget(resting_at((12, 158, 9)))
    assert any("cannot" in warning for warning in result.warnings)
    assert any(place.start <= 360 <= place.end and "stays" in place.text for place in result.places)


def test_a_loop_stays_closed_and_clear(stout):
    take = stout.retarget(do(WALK, "cycle closing-frame=yes").take).take
    assert take.loop == "closed" and seam_gap(take) < 0.01
    assert stout.lowest(take).min() > -0.5 and stout.gap(take, "left-forearm", "hips").min() > -2.5


@pytest.mark.parametrize("frames", [1, 2, 3, 7])
def test_a_few_frames_are_fitted_too(stout, frames):
    take = stout.retarget(replace(retime(WALK, np.arange(frames) + 30.0), contacts=None)).take
    assert stout.gap(take, "left-forearm", "hips").min() > -3


def test_a_character_keeps_its_own_animation(stout):
    own = stout.retarget(WALK, "mesh=no").take
    again = stout.retarget(own).take
    np.testing.assert_allclose(place(again, stout.names["left-hand"]), place(own, stout.names["left-hand"]), atol=1e-3)


def test_short_legs_under_wide_hips_keep_their_feet_planted():
    """The pelvis turns, and would drag them further than a capture ever slides."""
    still, turn = standing(), 90 * ease(np.linspace(-0.5, 1.5, 480))
    source = still.with_curves({Channel("Hips", "ry"): turn, Channel("Hips", "ty"): np.full(480, 92.0)})
    feet = [
        Goal(leg, place(still, still.skeleton.names[leg.end]), quaternions.identity(480)) for leg in body_of(still).legs
    ]
    source = tracks.with_tracks(source, reach(source, feet).turned)
    rig = character("mixamo", legs=0.3)[0]
    assert worst_slide(source) < 0.1 and worst_slide(do(source, "retarget onto=rig feet=no", rig=rig).take) > 6
    assert worst_slide(do(source, "retarget onto=rig", rig=rig).take) < 1
