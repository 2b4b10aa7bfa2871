"""The transform box, the sliders, the pencil, the other Euler solution, and holding hands and feet."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.demo.faulty_walk import clean_walk, demo_take
from mocap_studio.errors import MocapError
from mocap_studio.maths import euler
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.signals import reshaping
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from tests.builders import do, marker_take, oracle_points, swaying_take

RX, TY = Channel("Joint1", "rx"), Channel("Joint0", "ty")
SWAY, WALK = swaying_take(), clean_walk(seconds=3)
FRAMES = np.arange(SWAY.frames, dtype=float)
RAMP = SWAY.with_curves({RX: FRAMES / 2})
KEYED = SWAY.with_keys({RX: Keys.of([10, 40, 60, 70, 100], [0, 20, -10, 30, 10])})
SLIDERS = ["blend-to-neighbour", "ease", "push-pull", "relax"]
EDITS = [f"{name} amount=-0.7" for name in SLIDERS] + ["transform-curves frames=5 value=0.5 tilt=9"]


def curve(take, step, start=100, end=140):
    return do(take, f"{step} channels={RX} start={start} end={end}").take.curves[RX]


def test_the_box_scales_about_a_side_and_tilts():
    scaled = curve(RAMP, "transform-curves value=2 about=lowest falloff=0")
    np.testing.assert_allclose(scaled, np.where((FRAMES >= 100) & (FRAMES <= 140), FRAMES - 50, FRAMES / 2))
    assert curve(RAMP, "transform-curves value=0 about-value=7")[100:141] == pytest.approx(7)
    tilted = curve(RAMP, f"transform-curves tilt={-SWAY.fps / 2} about-frame=140")
    assert tilted[100:141] == pytest.approx(70) and (tilted[141:] == RAMP.curves[RX][141:]).all()
    assert np.abs(np.diff(tilted)).max() < 3


def test_the_box_counts_in_centimetres():
    inches = replace(SWAY, space=Space(cm_per_unit=2.54))
    moved = do(inches, f"transform-curves amount=5.08 channels={TY} start=9 end=20").take
    assert (moved.curves[TY] - inches.curves[TY])[9:21] == pytest.approx(2)


@pytest.mark.parametrize(
    ("step", "first", "last"), [("frames=30", 130, 170), ("time=0.25", 100, 110), ("time=2", 100, 180)]
)
def test_samples_that_move_in_time_land_there_and_never_play_backwards(step, first, last):
    retimed = curve(RAMP, f"transform-curves {step} falloff=0")
    np.testing.assert_allclose(retimed[first : last + 1], np.linspace(50, 70, last - first + 1))
    assert np.diff(retimed).min() >= 0 and (retimed[:55] == FRAMES[:55] / 2).all()
    assert (retimed[225:] == FRAMES[225:] / 2).all()


def test_the_box_moves_keys_and_tilts_their_tangents():
    take = do(KEYED, "set-slopes arriving=0 leaving=0").take
    keys = do(take, f"transform-curves time=2 tilt={SWAY.fps} channels={RX} start=40 end=60").take.keys[RX]
    assert keys.times.tolist() == [10, 40, 70, 80, 100] and keys.values.tolist() == [0, 20, 30, 10, 10]
    assert keys.leaving.tolist() == [0, 0.5, 0, 0.5, 0]
    assert (
        do(KEYED, f"transform-curves frames=0.5 snap=no channels={RX} start=40 end=40").take.keys[RX].times[1] == 40.5
    )


def test_the_sliders_reach_their_ends():
    own = SWAY.curves[RX]
    line, share = np.linspace(own[99], own[141], 43)[1:-1], np.arange(1, 42) / 42
    for step, wanted in (
        ("blend-to-neighbour amount=-1", own[99]),
        ("blend-to-neighbour amount=0.5", (own[100:141] + own[141]) / 2),
        ("ease amount=-1", own[99] + (own[141] - own[99]) * share**3),
        ("push-pull amount=-1", line),
        ("push-pull amount=1", 2 * own[100:141] - line),
    ):
        assert curve(SWAY, step)[100:141] == pytest.approx(wanted), step


@pytest.mark.parametrize("name", SLIDERS)
def test_a_slider_at_rest_changes_nothing_and_one_on_keys_moves_only_those(name):
    assert do(SWAY, f"{name} amount=0 start=9 end=50").take is SWAY
    keys = do(KEYED, f"{name} amount=0.8 channels={RX} start=40 end=70").take.keys[RX]
    assert (keys.times == KEYED.keys[RX].times).all()
    assert (keys.values != KEYED.keys[RX].values).tolist() == [False, True, True, True, False]


def test_smoothing_matches_the_dense_solution_on_uneven_times():
    random = np.random.default_rng(1)
    times, values = np.cumsum(random.uniform(1, 4, 12)), random.normal(size=(1, 12))
    bend = np.diff(np.diff(np.eye(12), axis=0) / np.diff(times)[:, None], axis=0)
    bend *= 9 * np.sqrt(2 / (times[2:] - times[:-2]))[:, None]
    rows = np.vstack([np.diag(np.sqrt(np.gradient(times)[3:9])), bend[:, 3:9]])
    change = np.linalg.lstsq(rows, np.r_[np.zeros(6), -bend @ values[0]], rcond=None)[0]
    np.testing.assert_allclose(reshaping.relaxed(times, values, (3, 8), 3.0)[0], values[0, 3:9] + change)


@pytest.mark.parametrize("step", ["push-pull amount=-1", "relax amount=1", "transform-curves amount=-40"])
def test_mending_a_pop_leaves_its_neighbours(step):
    popped = RAMP.with_curves({RX: RAMP.curves[RX] + 40 * (FRAMES == 100)})
    assert curve(popped, step, 100, 100) == pytest.approx(RAMP.curves[RX], abs=0.01)


@pytest.mark.parametrize("step", EDITS)
def test_a_wrap_in_the_range_makes_no_difference_to_the_pose(step):
    steady = SWAY.with_curves({RX: 120 + FRAMES / 2})
    wrapped = steady.with_curves({RX: euler.wrap(steady.curves[RX])})
    assert euler.wrap(curve(wrapped, step) - curve(steady, step)) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("step", [*EDITS[:4], "transform-curves frames=5"])
def test_a_flip_in_the_range_makes_no_difference_to_the_pose(step):
    flipped = do(WALK, "other-euler joints=LeftArm start=110 end=120").take
    poses = (oracle_points(do(take, f"{step} joints=LeftArm start=100 end=140").take) for take in (WALK, flipped))
    np.testing.assert_allclose(*poses, atol=1e-6)


@pytest.mark.parametrize("step", EDITS)
def test_gaps_stay_gaps(step):
    take = marker_take(frames=240)
    name = take.markers[0]
    own = [channel for channel in take.curves if channel.target == name and channel.kind[0] == "p"]
    take = take.with_curves({c: np.where((FRAMES > 95) & (FRAMES < 110), np.nan, np.sin(FRAMES / 9)) for c in own})
    edited = do(take, f"{step} markers={name} start=100 end=140").take
    assert edited is not take and all((np.isnan(edited.curves[c]) == np.isnan(take.curves[c])).all() for c in own)


def test_the_pencil_passes_through_its_points_and_joins_the_curve():
    drawn = do(RAMP, f"redraw channels={RX} at=100,110,120 values=60,90,60").take.curves[RX]
    assert drawn[[100, 110, 120]].tolist() == [60, 90, 60] and 49.5 < drawn[99] < 60
    assert (drawn[:85] == FRAMES[:85] / 2).all() and (drawn[121:] == FRAMES[121:] / 2).all()
    keys = do(KEYED, f"redraw channels={RX} at=30,50,65 values=0,50,0").take.keys[RX]
    assert len(keys) < 10 and keys.at(np.array([10.0, 50, 70])) == pytest.approx([0, 50, 30], abs=1)


def test_the_pencil_does_not_spread_a_whole_turn():
    wrapped = RAMP.with_curves({RX: RAMP.curves[RX] + 360 * (FRAMES > 120)})
    drawn = do(wrapped, f"redraw channels={RX} at=110,130 values=55,65").take.curves[RX]
    assert euler.wrap(drawn - RAMP.curves[RX])[131:] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (f"redraw channels={RX} at=1,2 values=3", "as many values"),
        (f"redraw channels={RX} at=900,901 values=3,4", "crosses no frame"),
        ("redraw joints=Joint1 at=1,2 values=3,4", "one curve"),
        (f"ease channels={RX} start=20 end=30", "no key on frames 20"),
    ],
)
def test_refusals_say_why(step, reason):
    with pytest.raises(MocapError, match=reason):
        do(KEYED, step)


def test_the_other_euler_solution_mends_a_flip_and_moves_nothing():
    take = demo_take()
    mended = do(take, "other-euler joints=LeftForeArm start=300 end=371").take
    assert max(np.abs(np.diff(mended.curves[Channel("LeftForeArm", f"r{axis}")])).max() for axis in "xyz") < 30
    np.testing.assert_allclose(oracle_points(mended), oracle_points(take), atol=1e-9)


@pytest.mark.parametrize(
    ("step", "ends"),
    [
        ("offset channels=LeftUpLeg.ry amount=15 falloff=0.2", ["LeftFoot", "LeftToeBase"]),
        ("offset channels=Hips.ty amount=-8 falloff=0.2", ["LeftFoot", "RightFoot"]),
        ("transform-curves channels=RightArm.rx amount=20", ["RightHand"]),
        ("offset channels=Hips.ty,Spine.ry amount=-4", ["LeftFoot", "RightFoot"]),
        ("push-pull joints=RightUpLeg amount=1", ["RightFoot"]),
    ],
)
def test_hold_keeps_the_hand_or_foot_in_place(step, ends):
    joints, before = [WALK.skeleton.index(name) for name in ends], oracle_points(WALK)
    free, held = (do(WALK, f"{step} start=100 end=160 hold={hold}").take for hold in ("no", "yes"))
    assert np.abs(oracle_points(free) - before)[:, joints].max() > 1
    assert np.abs(oracle_points(held) - before)[:, joints].max() < 0.01
    assert held.history[-1].parameters["hold"] and np.abs(oracle_points(held) - before).max() > 0.05
    assert all((held.curves[channel][:70] == WALK.curves[channel][:70]).all() for channel in WALK.curves)


@pytest.mark.parametrize("layer", ["", "layer=Fix"])
def test_hold_keeps_keys_as_keys_and_stays_on_the_layer(layer):
    take = do(do(WALK, "add-layer name=Fix").take, "turn-joint joints=LeftUpLeg y=5 at=100").take
    take = take if layer else do(WALK, "reduce").take
    held = do(take, f"move-keys channels=LeftUpLeg.ry amount=9 start=80 end=120 hold=yes {layer}").take
    moved = np.abs(oracle_points(flatten(held)) - oracle_points(flatten(take)))
    assert moved[:, take.skeleton.index("LeftFoot")].max() < 0.05 < moved.max()
    assert held.keys.keys() == take.keys.keys() and bool(held.changed_since(take)) != bool(layer)


def test_hold_says_what_it_cannot_do():
    knee = do(WALK, "offset channels=LeftLeg.rx amount=9 hold=yes")
    assert "knee or elbow alone" in knee.warnings[0] and len(knee.take.changed_since(WALK)) == 1
    lifted = do(WALK, "offset channels=Hips.ty amount=30 start=100 end=160 hold=yes")
    assert "could not reach" in lifted.warnings[0] and "cm short" in lifted.places[0].text
