from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.errors import MocapError
from mocap_studio.maths.keys.hermite import Keys, Tangent
from mocap_studio.model.layers import Layer
from mocap_studio.model.skeleton import ROTATIONS, Channel
from mocap_studio.model.space import Space
from tests.builders import do, swaying_take

RX, TY = Channel("Joint1", "rx"), Channel("Joint0", "ty")
CURVE = Keys.of([10, 30, 50, 60], [0, 8, 20, 5])
KEYED = swaying_take().with_keys({RX: CURVE})
LAYERED = swaying_take().with_layer(Layer("Fix", curves={Channel("Joint1", kind): CURVE for kind in ROTATIONS}))


def after(step):
    return do(KEYED, step).take.keys[RX]


@pytest.mark.parametrize("frame", [0, 17, 55, 90])
@pytest.mark.parametrize("mode", ["automatic", "smooth", "broken", "linear", "flat", "stepped"])
def test_an_inserted_key_keeps_the_shape(mode, frame):
    shaped = do(KEYED, f"set-tangents mode={mode}").take
    inserted = do(shaped, f"insert-keys at={frame}").take
    assert frame in inserted.keys[RX].times
    np.testing.assert_allclose(inserted.curves[RX], shaped.curves[RX], atol=1e-9)


def test_a_moved_key_replaces_the_one_that_it_lands_on():
    keys = after("move-keys frames=20 amount=1 start=30 end=30")
    assert (keys.times.tolist(), keys.values.tolist()) == ([10, 50, 60], [0, 9, 5])


def test_scaling_keys_scales_the_curve():
    keys, times = after("scale-keys time=1.5 value=-2 about-value=0"), np.arange(10.0, 60)
    np.testing.assert_allclose(keys.at(10 + (times - 10) * 1.5), -2 * CURVE.at(times), atol=1e-9)


def test_snapping_undoes_a_move_of_less_than_half_a_frame():
    moved = do(KEYED, "move-keys frames=0.3 snap=no").take
    assert moved.keys[RX].times[0] == 10.3
    assert do(moved, "snap-keys").take.keys[RX].same_as(CURVE)


def test_linear_tangents_give_straight_lines():
    straight = np.interp(np.arange(70), CURVE.times, CURVE.values)
    np.testing.assert_allclose(after("set-tangents mode=linear").sampled(70), straight, atol=1e-9)


def test_one_slope_breaks_a_tangent_and_leaves_the_other_side():
    keys = after("set-slopes leaving=-60 start=30 end=30")
    assert (keys.modes[1], keys.arriving[1]) == (Tangent.BROKEN, CURVE.arriving[1])
    assert keys.leaving[1] == pytest.approx(-60 / KEYED.fps)


def test_translations_are_given_in_centimetres():
    take = replace(swaying_take(), space=Space(cm_per_unit=100)).with_keys({TY: CURVE})
    np.testing.assert_allclose(do(take, "set-key-value value=50").take.curves[TY], 0.5)


def test_a_paste_replaces_the_keys_under_it():
    keys = after("paste-keys curves=Joint1.rx counts=2 keys=0,1,0,0,4,15,2,0,0,4 at=25")
    assert (keys.times.tolist(), keys.values.tolist()) == ([10, 25, 40, 50, 60], [0, 1, 2, 20, 5])


def test_a_joint_keeps_all_three_curves_on_a_layer_or_none():
    curves = do(LAYERED, "delete-keys layer=Fix channels=Joint1.rx").take.layer("Fix").curves
    assert len(curves) == 3
    assert not curves[RX].sampled(70).any()
    assert not do(LAYERED, "delete-keys layer=Fix joints=Joint1").take.layer("Fix").curves


def test_the_weight_is_a_channel_of_its_layer():
    layer = do(LAYERED, "set-key-value value=0.25 layer=Fix channels=weight").take.layer("Fix")
    assert layer.weight.values.tolist() == [0.25]
    assert layer.curves[RX] is CURVE


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("move-keys joints=Joint0", "Reduce makes keys"),
        ("delete-keys start=11 end=12", "no key on frames 11–12"),
        ("move-keys channels=weight", "Only a layer"),
        ("paste-keys curves=Joint1.rx counts=1 keys=0,1,0,0,9", "from 0 to 5"),
    ],
)
def test_refusals_say_why(step, message):
    with pytest.raises(MocapError, match=message):
        do(KEYED, step)


@pytest.mark.parametrize("seed", range(20))
def test_sampling_agrees_with_evaluation_wherever_the_keys_lie(seed):
    random = np.random.default_rng(seed)
    count = random.integers(1, 12)
    times = random.uniform(-30, 90, count).round(seed % 2)
    keys = Keys.of(times, random.normal(size=count), random.integers(0, 6, count), *random.normal(size=(2, count)))
    np.testing.assert_array_equal(keys.sampled(50), keys.at(np.arange(50.0)))
