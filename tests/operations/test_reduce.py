import numpy as np
import pytest

from mocap_studio.maths.key_fitting import fit_keys
from mocap_studio.model.layering import flattened
from mocap_studio.model.skeleton import Channel
from tests.builders import do, keyed_and_layered, oracle_points, swaying_take


def moved(a, b):
    return np.linalg.norm(oracle_points(flattened(a)) - oracle_points(flattened(b)), axis=2)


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
