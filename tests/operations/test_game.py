from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.model.annotations import Event
from mocap_studio.model.contact import Contact
from mocap_studio.model.game_clip import AdditiveReference
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.time_map import retime
from tests.builders import do, oracle_points, swaying_take

WALK = clean_walk(seconds=4, fps=60)


def curve(take, name):
    return take.curves[Channel(name, "value")]


def hips_travel(take):
    hips = oracle_points(take)[:, take.skeleton.index("Hips")]
    return np.linalg.norm((hips[-1] - hips[0])[::2]) * take.space.cm_per_unit


def stopping():
    """The walk slows to a halt, and stands."""
    return replace(retime(WALK, np.cumsum(np.clip(np.linspace(3, -0.7, 220), 0, 1))), contacts=None)


def with_stances(loop, *stances):
    take = retime(WALK, np.arange(61.0 if loop == "closed" else 60.0))
    return replace(take, loop=loop, contacts=tuple(Contact(*stance) for stance in stances))


def struck(take):
    return [(event.context, event.frame) for event in do(take, "footsteps").take.events]


def test_footsteps_alternate_and_replace_their_own_only():
    stepped = do(replace(WALK, events=(Event("Footstep", 3), Event("Shout", 5))), "footsteps").take
    steps = [event for event in stepped.events if event.label == "Footstep"]
    assert len(steps) >= 6 and all(step.sync for step in steps) and Event("Shout", 5) in stepped.events
    assert all({one.context, other.context} == {"Left", "Right"} for one, other in pairwise(steps))
    assert do(stepped, "footsteps").take.events == stepped.events


@pytest.mark.parametrize("loop", ["open", "closed"])
def test_a_contact_across_the_seam_is_one_strike(loop):
    stances = ("LeftFoot", 0, 20, "toe"), ("LeftFoot", 50, 58, "heel"), ("RightFoot", 22, 45, "heel")
    assert struck(with_stances(loop, *stances)) == [("Right", 22), ("Left", 50)]


def test_a_strike_on_the_seam_is_at_the_start_of_a_loop_and_none_of_a_plain_take():
    stances = ("LeftFoot", 0, 30, "heel"), ("LeftFoot", 60, 60, "heel")
    assert struck(with_stances("closed", *stances)) == [("Left", 0)]
    assert struck(with_stances("", stances[0])) == []


@pytest.mark.parametrize("step", [None, "root-motion", "root-motion mode=remove"])
def test_speed_and_distance_are_the_same_with_the_travel_in_the_hips_on_the_root_or_gone(step):
    take = do(do(WALK, step).take if step else WALK, "game-curves").take
    assert curve(take, "Distance")[[0, -1]] == pytest.approx([0, hips_travel(WALK)], rel=0.05)
    assert curve(take, "Speed") == pytest.approx(hips_travel(WALK) / WALK.duration, rel=0.1)
    assert set(curve(take, "LeftFootContact")) == {0, 1}
    assert take.game.curves == take.scalars == ("LeftFootContact", "RightFootContact", "Speed", "Distance")


@pytest.mark.parametrize("in_place", [False, True])
def test_distance_is_negative_up_to_a_stop_and_positive_after_a_start(in_place):
    stop = stopping()
    far, stop = hips_travel(stop), do(stop, "root-motion mode=remove").take if in_place else stop
    stopped, started = (do(take, "game-curves").take for take in (stop, do(stop, "reverse").take))
    assert curve(stopped, "Distance")[[0, -1]] == pytest.approx([-far, 0], rel=0.08)
    assert curve(started, "Distance")[[0, -1]] == pytest.approx([0, far], rel=0.08)
    assert curve(stopped, "Speed")[-1] < 5


def test_a_loop_in_place_has_the_speed_that_it_was_walked_at():
    loop = replace(do(WALK, "cycle travel=in-place").take, loop="open")
    speed = curve(do(loop, "game-curves").take, "Speed")
    assert speed == pytest.approx(hips_travel(WALK) / WALK.duration, rel=0.03)


def test_curves_are_replaced_and_follow_a_mirror():
    take = do(do(WALK, "game-curves").take, "game-curves speed=no distance=none").take
    assert take.scalars == take.game.curves == ("LeftFootContact", "RightFootContact")
    assert np.array_equal(curve(do(take, "mirror").take, "LeftFootContact"), curve(take, "RightFootContact"))


@pytest.mark.parametrize("steps", [(), ("cycle",), ("cycle closing-frame=yes",)])
@pytest.mark.parametrize("fps", [25, 100])
def test_at_another_rate_contact_is_still_0_or_1_and_distance_steady(steps, fps):
    take = WALK
    for step in (*steps, "game-curves", f"resample fps={fps}"):
        take = do(take, step).take
    assert set(curve(take, "LeftFootContact")) == {0, 1}
    assert np.diff(curve(take, "Distance")) * fps == pytest.approx(hips_travel(WALK) / WALK.duration, rel=0.1)


def test_events_by_hand():
    take = do(do(WALK, "add-event event=Hit at=30").take, "add-event event=Hit at=9 context=Left sync=yes").take
    assert take.events == (Event("Hit", 9, "Left", True), Event("Hit", 30))
    assert do(take, "remove-event event=Hit start=20").take.events == take.events[:1]
    with pytest.raises(MocapError, match=r"no such event.*Hit"):
        do(take, "remove-event event=Hitt")


def test_clip_settings():
    game = do(WALK, "clip name=Wave additive=yes reference=Idle reference-frame=900 bones=LeftArm").take.game
    assert (game.name, game.additive) == ("Wave", AdditiveReference("Idle", 900))
    assert game.bones[:3] == ("LeftArm", "LeftForeArm", "LeftHand")
    assert do(replace(WALK, game=game), "clip name=Wave").warnings == (
        "The clip loses its reference pose and its set of bones.",
    )
    assert do(WALK, "clip bones=*Arm below=no").take.game.bones[1:3] == ("LeftForeArm", "RightArm")


@pytest.mark.parametrize(
    ("take", "step", "said"),
    [
        (WALK, "clip additive=yes reference-frame=900", "reference-frame=900 lies outside"),
        (WALK, "clip bones=LeftArn", "LeftArm"),
        (WALK, "add-event at=900", "lies outside"),
        (swaying_take(), "footsteps", "no body with two legs"),
    ],
)
def test_refusals(take, step, said):
    with pytest.raises(MocapError, match=said):
        do(take, step)
