from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.maths import euler
from mocap_studio.maths.keys.key_fitting import fit_keys
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.skeleton import Channel, rotation_kinds
from tests.builders import do, keyed_and_layered, oracle_points, swaying_take


def moved(a, b):
    return np.linalg.norm(oracle_points(flatten(a)) - oracle_points(flatten(b)), axis=2)


@pytest.mark.parametrize("keys", ["per-curve", "shared"])
@pytest.mark.parametrize("prepare", [lambda take: take, keyed_and_layered])
def test_errors_do_not_add_up_down_a_limb(keys, prepare):
    take = prepare(swaying_take())
    reduced = do(take, f"reduce tolerance=0.1 keys={keys} tight=Joint3 tight-tolerance=0.02").take
    assert moved(take, reduced).max() <= 0.1 and moved(take, reduced)[:, 3].max() <= 0.02
    assert reduced.key_count < take.key_count / 4 and not do(reduced, "bake").take.keys


@pytest.mark.parametrize("step", ["reduce", "value-warp scale=2 about=trend"])
def test_the_motion_outside_a_range_stays(step):
    take = swaying_take()
    distances = moved(take, do(take, f"{step} start=50 end=150").take)
    assert distances.any() and not distances[:50].any() and not distances[151:].any()


def test_a_pinned_bump_needs_three_keys():
    rise = 1 - np.abs(np.linspace(-1, 1, 41))
    assert len(fit_keys(30 * (rise**2 * (3 - 2 * rise))[None], 0.004, [20])[0]) == 3


def test_a_warp_doubles_a_swing():
    take, channel = swaying_take(), Channel("Joint0", "tx")
    warped = do(take, "value-warp joints=Joint0 scale=2").take
    assert np.ptp(warped.curves[channel]) == pytest.approx(2 * np.ptp(take.curves[channel]))


def test_flips_and_wraps_cost_no_keys_and_a_constant_curve_keeps_one():
    still = Channel("Joint2", "rx")
    take = swaying_take().with_curves({still: np.full(240, 7.0)})
    late, channels = np.arange(240) > 99, [Channel("Joint1", kind) for kind in rotation_kinds(take.skeleton[1].order)]
    twins = euler.twin(np.array([take.curves[c] for c in channels]))
    flipped = take.with_curves({c: np.where(late, twin + 360, take.curves[c]) for c, twin in zip(channels, twins)})
    reduced = do(flipped, "reduce").take
    assert moved(take, reduced).max() <= 0.2 and len(reduced.keys[still]) == 1
    assert reduced.key_count <= do(take, "reduce").take.key_count + 3


def test_other_units_pre_rotation_and_unselected_joints():
    take = swaying_take()
    skeleton = take.skeleton.with_joint(1, replace(take.skeleton[1], pre_rotation=(0.6, 0.8, 0, 0)))
    take = replace(take, skeleton=skeleton, space=replace(take.space, cm_per_unit=2.54))
    reduced = do(take, "reduce joints=Joint0,Joint1").take
    assert moved(take, reduced).max() * 2.54 <= 0.2
    assert all(reduced.curves[c] is take.curves[c] for c in take.curves if c.target not in ("Joint0", "Joint1"))


def test_a_step_does_not_overshoot_between_frames():
    channel = Channel("Joint0", "tx")
    take = swaying_take().with_curves({channel: 50.0 * (np.arange(240) > 100)})
    between = do(take, "reduce").take.keys[channel].at(np.arange(0, 239, 0.1))
    assert between.min() > -0.2 and between.max() < 50.2
