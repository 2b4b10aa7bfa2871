import numpy as np
import pytest

from mocap_studio.algorithms.measure.movement import measure
from mocap_studio.demo.faulty_walk import FLIP, JITTER, POP, clean_walk, demo_take
from mocap_studio.operations.cleanup import Despike, EulerRepair, Smooth
from mocap_studio.operations.core.running import run
from tests.builders import oracle_points


@pytest.mark.parametrize("fps", [30, 120])
def test_the_walk_keeps_a_foot_on_the_floor_and_never_slides(fps):
    take = clean_walk(3, fps)
    toes = oracle_points(take)[:, -2:]
    planted = np.abs(toes[..., 1]) < 1e-6
    assert toes[..., 1].min() > -1e-6
    assert planted.any(axis=1).mean() > 0.9  # for a moment, only a heel is down
    assert np.abs(np.diff(toes, axis=0))[planted[1:] & planted[:-1]].max() < 1e-3
    assert np.ptp(toes[:, 0, 2]) > 250


@pytest.mark.parametrize("operation", [Despike(), EulerRepair(), Smooth()])
def test_the_clean_walk_needs_no_repair(operation):
    take = clean_walk()
    assert run(operation, take).take is take


def test_each_fault_of_the_demo_is_found_where_the_hint_says_and_mended():
    take, truth = demo_take(), clean_walk()
    for operation, fault in ((EulerRepair(), FLIP), (Despike(), POP), (Smooth(), JITTER)):
        result = run(operation, take)
        take = result.take
        assert {place.joint for place in result.places} - {"LeftLeg"} == {
            fault.joint
        }  # the knee makes up for the thigh
        assert all(fault.start <= place.start <= place.end <= fault.end + 1 for place in result.places)
    assert measure(truth, demo_take()).distance > 20
    assert measure(truth, take).distance < 2
    assert max(np.abs(take.curves[channel] - samples).max() for channel, samples in truth.curves.items()) < 1.5
