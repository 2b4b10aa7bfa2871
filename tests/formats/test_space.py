"""Units and up axes: guessed, overruled and converted."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.takes import long_take
from mocap_studio.algorithms.space.space_guess import guess_space
from mocap_studio.formats import registry
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.model.space import Space
from mocap_studio.operations.core.running import run
from mocap_studio.operations.spatial.space import ConvertSpace, SetSpace
from mocap_studio.pipeline.export.conversion import Conversion
from tests.builders import CORPUS, needs_corpus, oracle_points, swaying_take

SPACES = [(units, up) for units in ("mm", "cm", "m", "in") for up in "yz"]


def assert_guessed_back(take, spaces=SPACES):
    for units, up in spaces:
        converted = Conversion(units=units, up=up).applied(take)
        assert guess_space(converted) == replace(converted.space, guessed=True), take.name


def with_hips(take, **curves):
    return take.with_curves({Channel("Hips", kind): values + np.zeros(take.frames) for kind, values in curves.items()})


@pytest.mark.parametrize(
    "hips",
    [
        {},
        {"tx": 0, "ty": 0, "tz": 0},
        {"rz": np.linspace(0, 720, 240), "ty": 105},
        {"rx": np.interp(range(240), [10, 30], [0, 90]), "ty": np.interp(range(240), [10, 30], [94, 15])},
        {"rx": -90, "tx": 0, "ty": 32, "tz": 0},  # its swaying limbs just reach the floor
    ],
    ids=["walk", "in place", "cartwheel", "fall", "lying"],
)
def test_a_figure_is_recognised_in_any_space(hips):
    assert_guessed_back(with_hips(long_take(240), **hips))


def test_an_odd_unit_gives_a_human_height():
    odd = run(ConvertSpace("cm"), replace(long_take(30), space=Space("y", 1 / 30))).take
    assert guess_space(odd).cm_per_unit == pytest.approx(30, rel=0.15)


@pytest.mark.parametrize("joints", [1, 3, 7, 20])
def test_what_is_no_figure_stays_y_up_in_centimetres(joints):
    assert guess_space(swaying_take(joints=joints)) == Space("y", 1, guessed=True)


@needs_corpus
def test_real_takes_are_recognised_in_any_space():
    for path in (CORPUS / "bvh").iterdir():
        take = registry.read(path).takes[0]
        if path.name.startswith("cmu"):
            assert take.space == Space("y", 5.6444, guessed=True)
        assert_guessed_back(take, [("m", "z"), ("cm", "y")])


@pytest.mark.parametrize("source", "xyz")
@pytest.mark.parametrize(("units", "up"), SPACES)
def test_conversion_keeps_the_motion_and_the_curves(source, units, up):
    take = replace(swaying_take(30, degrees=400), space=Space(source, 5.6444))
    joints = (replace(joint, pre_rotation=(0.5, 0.5, -0.5, 0.5)) for joint in take.skeleton.joints)
    take = replace(take, skeleton=Skeleton(tuple(joints)))
    result = run(ConvertSpace(units, up), take, Selection())
    new = result.take
    assert np.allclose(new.space.to_stage(oracle_points(new).T), take.space.to_stage(oracle_points(take).T))
    assert new.skeleton[0].channels[:3] == ("tx", "ty", "tz") and result.movement.distance < 1e-9
    for old_channel, new_channel in zip(take.skeleton.channels[3:], new.skeleton.channels[3:]):
        assert np.array_equal(np.abs(take.curves[old_channel]), np.abs(new.curves[new_channel]))


def test_z_up_turns_y_into_z():
    take = swaying_take(5)
    assert np.allclose(
        oracle_points(Conversion(up="z").applied(take)), oracle_points(take)[..., [0, 2, 1]] * [1, -1, 1]
    )


def test_overruling_changes_no_number():
    take = replace(swaying_take(5), space=Space(guessed=True))
    new = run(SetSpace(units="in", up="z"), take).take
    assert new.space == Space("z", 2.54) and all(new.curves[c] is take.curves[c] for c in take.curves)
    assert run(SetSpace(), take).take is take
