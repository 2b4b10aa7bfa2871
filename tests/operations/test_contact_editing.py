from dataclasses import replace

import pytest

from mocap_studio.algorithms.contacts import Contact, detect
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from tests.builders import do

WALK = clean_walk(seconds=4)
BARE = replace(WALK, contacts=())


def after(take, *steps):
    for step in steps:
        take = do(take, step).take
    return take.contacts


@pytest.mark.parametrize("scope", ["", "start=100 end=250", "joints=LeftFoot"])
def test_finding_stores_the_detection_and_cuts_no_step(scope):
    assert after(WALK, f"find-contacts {scope}") == detect(WALK) != ()


def test_finding_renews_only_the_selection():
    found = after(BARE, "add-contact joints=LeftHand", "find-contacts joints=RightFoot start=100 end=300")
    assert found[0] == Contact("LeftHand", 0, WALK.frames - 1)
    assert found[1:]
    assert all(c.joint == "RightFoot" and 100 <= c.start <= c.end <= 300 for c in found[1:])


def test_an_edit_starts_from_the_detection_and_moves_nothing():
    edited = do(WALK, "add-contact joints=LeftHand start=5 end=9").take
    assert set(edited.contacts) == {*detect(WALK), Contact("LeftHand", 5, 9)}
    assert all(edited.curves[channel] is samples for channel, samples in WALK.curves.items())


def test_an_ankle_means_heel_and_toe_and_overlaps_join():
    steps = "add-contact joints=LeftFoot start=5 end=20", "add-contact joints=LeftToeBase start=15 end=30"
    assert after(BARE, *steps) == (Contact("LeftFoot", 5, 20, "heel"), Contact("LeftFoot", 5, 30, "toe"))


def test_moving_and_cutting():
    steps = "add-contact joints=Head start=5 end=20", "move-contact at=7 last=40", "remove-contacts start=10 end=19"
    assert after(BARE, *steps) == (Contact("Head", 5, 9), Contact("Head", 20, 40))
    assert after(WALK, "remove-contacts") == ()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("add-contact", "Select"),
        ("add-contact joints=Head part=heel", "Only a foot"),
        ("find-contacts joints=Head", "for feet"),
        ("move-contact joints=Head at=5", "no contact"),
        (f"move-contact at={detect(WALK)[0].start} last=9999", "outside"),
    ],
)
def test_what_cannot_be_done_is_explained(text, words):
    with pytest.raises(MocapError, match=words):
        do(WALK, text)
