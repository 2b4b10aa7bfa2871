from dataclasses import fields, replace

import numpy as np
import pytest

from mocap_studio.model import restructure
from mocap_studio.model.annotations import AcceptedFinding, Event
from mocap_studio.model.channels import Analog
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.names import channel_twins
from mocap_studio.model.part_rules import RULES
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from tests.builders import swaying_take, with_recordings

TAKE = swaying_take(frames=100, fps=100)


def joined(first, second, overlap=20):
    middle = retime(first, np.arange(first.frames - overlap, first.frames))
    return restructure.concatenate(first, second, middle, np.full(overlap, 0.5))


def test_every_field_of_a_take_has_a_rule():
    assert set(RULES) == {field.name for field in fields(Take)}, "say in model/part_rules.py how the field follows"


def test_a_joint_and_a_marker_of_one_name_are_renamed_and_removed_apart():
    name = TAKE.skeleton.names[-1]
    take = replace(TAKE, curves={**TAKE.curves, **marker_curves([name], np.zeros((3, 1, 100)))})
    take = replace(take, accepted=(AcceptedFinding("pop", name, 1, 2),))
    assert restructure.rename(take, joints={name: "New"}).markers == (name,)
    assert restructure.rename(take, markers={name: "New"}).skeleton == take.skeleton
    assert restructure.remove(take, markers=[name]).accepted == take.accepted
    assert restructure.remove(take, [name], [name]).accepted == ()


def test_an_event_that_both_takes_have_in_their_overlap_is_one():
    first = replace(TAKE, events=(Event("Strike", 10, "Left"), Event("Strike", 88, "Left")))
    second = replace(TAKE, events=(Event("Strike", 9, "Right"), Event("Strike", 12, "Left"), Event("Off", 50)))
    expected = [("Left", 10), ("Right", 89), ("Left", 90), ("", 130)]
    assert [(event.context, event.frame) for event in joined(first, second).events] == expected


def test_analog_channels_are_joined_by_name_at_the_higher_rate():
    first = replace(TAKE, analog=Analog(("Fz", "EMG"), ("N", "V"), np.full((2, 100, 2), [[[10.0]], [[1.0]]])))
    second = replace(TAKE, analog=Analog(("Fx", "Fz"), ("N", "N"), np.full((2, 100, 4), [[[5.0]], [[30.0]]])))
    analog = joined(first, second).analog
    assert analog.names == ("Fz", "EMG", "Fx") and analog.values.shape == (3, 180, 4)
    np.testing.assert_allclose(analog.values[:, [0, 90, 179], 3], [[10, 20, 30], [1, 1, 0], [0, 5, 5]])


def test_what_one_take_lacks_is_a_gap():
    jaw = joined(with_recordings(TAKE), TAKE).curves["JawOpen", "value"]
    np.testing.assert_allclose(jaw, np.r_[np.sin(np.arange(100) / 30) ** 2, [np.nan] * 80])


@pytest.mark.parametrize(
    ("names", "twins"),
    [
        (["eyeBlinkLeft", "jawOpen", "Cleft", "Bright"], {"eyeBlinkLeft": "eyeBlinkRight"}),
        (["Left:BROW_L", "Left:BROW_R"], {"Left:BROW_L": "Left:BROW_R", "Left:BROW_R": "Left:BROW_L"}),
        (["L", "R", "viseme_L", "viseme_R", "Mouth_L"], {}),
    ],
)
def test_channels_that_have_a_side(names, twins):
    assert channel_twins(names) == twins
