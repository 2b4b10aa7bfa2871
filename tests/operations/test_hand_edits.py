import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from mocap_studio.errors import MocapError
from mocap_studio.maths import euler, quaternions
from mocap_studio.maths.signals import curve_edits
from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, Channel, rotation_kinds
from mocap_studio.model.space import Space
from mocap_studio.model.timebase import Timebase
from mocap_studio.operations.core.running import run
from mocap_studio.operations.core.steps import from_values, parse, to_text
from mocap_studio.operations.curves import Bridge, Brush, Offset, Paste, Scale, SetValue
from tests.builders import assert_same_motion, swaying_take

RX, TY = Channel("Joint0", "rx"), Channel("Joint0", "ty")
SWAY = swaying_take(degrees=20)
INCHES = replace(SWAY, space=Space(cm_per_unit=2.54))
FRAMES = np.arange(SWAY.frames)


def on(*channels, start=None, end=None):
    return Selection(channels=tuple(map(str, channels)), start=start, end=end)


def degrees_apart(a, b, joint_a, joint_b=None, frames_a=slice(None), frames_b=slice(None)):
    first, second = tracks.rotations(a, joint_a, frames_a), tracks.rotations(b, joint_b or joint_a, frames_b)
    return np.degrees(quaternions.angle(first, second)).max()


def flipped(take, joint, start, stop):
    other = euler.twin(tracks.angles(take, joint, slice(start, stop)))
    return take.with_curves(tracks.track_curves(take, joint, rotation_kinds(take.skeleton[joint].order), other, start))


def test_an_amount_is_degrees_or_centimetres_and_fades_outside_the_range():
    edited = run(Offset(amount=5.08, falloff=0.1), INCHES, on(RX, TY, start=100, end=110)).take
    turned, moved = (edited.curves[c] - INCHES.curves[c] for c in (RX, TY))
    assert turned[100:111] == pytest.approx(5.08) and moved[100:111] == pytest.approx(2)
    assert np.flatnonzero(turned).tolist() == list(range(88, 123))
    assert (np.diff(turned[87:101]) > 0).all()
    assert all(edited.curves[c] is INCHES.curves[c] for c in INCHES.curves if c not in (RX, TY))


@pytest.mark.parametrize("operation", [Offset(amount=1), SetValue(value=1), Scale(factor=2, about="zero")])
def test_other_frames_keep_their_bits(operation):
    take = SWAY.with_curves({RX: np.where(FRAMES < 50, -0.0, 3.0)})
    edited = run(operation, take, on(RX, start=100, end=110)).take
    assert edited is not take and edited.curves[RX][:100].tobytes() == take.curves[RX][:100].tobytes()


@pytest.mark.parametrize(("about", "pivot"), [("mean", np.mean), ("first", lambda x: x[0]), ("zero", lambda x: 0)])
def test_scale_keeps_its_pivot(about, pivot):
    before = SWAY.curves[RX][50:100]
    edited = run(Scale(factor=0.5, about=about), SWAY, replace(on(RX, start=50, end=99), feather=0)).take
    assert edited.curves[RX][50:100] == pytest.approx((before + pivot(before)) / 2)


def test_set_value_is_exact_and_its_falloff_meets_it():
    edited = run(SetValue(value=254, falloff=0.2), INCHES, on(TY, start=100, end=104)).take.curves[TY]
    assert (edited[100:105] == 100).all()
    assert edited[[99, 105]] == pytest.approx(100, abs=2)


@pytest.mark.parametrize("channels", [("Joint0.ty",), ("Joint0.rx",), tuple(f"Joint0.{k}" for k in ROTATIONS)])
def test_bridge_recovers_the_motion_under_a_pop(channels):
    broken = run(Offset(amount=170), SWAY, on(*channels, start=100, end=104)).take
    mended = run(Bridge(), broken, on(*channels, start=99, end=106)).take
    for channel in map(Channel.parse, channels):
        assert mended.curves[channel] == pytest.approx(SWAY.curves[channel], abs=0.03)
        assert np.array_equal(*(np.delete(t.curves[channel], range(99, 107)) for t in (mended, SWAY)))


def test_bridge_beats_a_two_point_slope_on_noisy_edges():
    ours, plain = [], []
    for seed in range(30):
        noisy = SWAY.curves[TY] + np.random.default_rng(seed).normal(0, 0.5, SWAY.frames)
        edges = noisy[[98, 99, 120, 121]]
        ours.append(curve_edits.bridge(noisy[None, 82:138], (18, 37), 24)[0] - SWAY.curves[TY][100:120])
        plain.append(np.polyval(np.polyfit([-2, -1, 20, 21], edges, 3), range(20)) - SWAY.curves[TY][100:120])
    assert np.std(ours) < 0.4 * np.std(plain)


@pytest.mark.parametrize("kinds", [ROTATIONS, ("rx",), ("ry",), ("rz",)])
def test_bridge_removes_a_flip_inside_its_range(kinds):
    channels = [Channel("Joint2", kind) for kind in kinds]
    result = run(Bridge(), flipped(SWAY, 2, 100, 106), on(*channels, start=98, end=107))
    # The curves that were not bridged are still flipped, so the pose is now off.
    assert ["adds a pop" in warning for warning in result.warnings] == ([] if kinds == ROTATIONS else [True])
    for channel in channels:
        assert result.take.curves[channel] == pytest.approx(SWAY.curves[channel], abs=0.05)


def test_bridge_keeps_the_pose_and_warns_where_a_flip_outlasts_it():
    result = run(Bridge(), flipped(SWAY, 2, 100, 240), Selection(("Joint2",), start=96, end=104))
    assert degrees_apart(result.take, SWAY, 2) < 0.05
    assert "Joint2 still flip" in result.warnings[0]


@pytest.mark.parametrize("whole", [False, True])
def test_bridge_follows_a_spin_the_long_way_through_wraps(whole):
    still = {Channel("Joint0", kind): np.zeros(240) for kind in ("ry", "rz")}
    take = SWAY.with_curves(still | {RX: euler.wrap(FRAMES * 10.0)})
    mended = run(Bridge(), take, on(RX, *(still if whole else ()), start=100, end=120)).take
    assert degrees_apart(mended, take, 0) < 5


@pytest.mark.parametrize(("start", "end"), [(0, 1), (238, 239), (1, 3)])
def test_bridge_at_the_ends_carries_the_motion_on(start, end):
    broken = run(SetValue(value=77), SWAY, Selection(start=start, end=end)).take
    mended = run(Bridge(), broken, Selection(start=start, end=end)).take
    tolerance = 0.5 if start != 1 else 1.2  # holding still would be 3 off; one frame gives no slope
    assert all(np.abs(mended.curves[c] - SWAY.curves[c]).max() < tolerance for c in SWAY.curves)


@pytest.mark.parametrize("frames", [2, 3, 5])
def test_tiny_takes_can_be_bridged_and_brushed(frames):
    take = swaying_take(frames)
    for operation in (Bridge(), Brush(dabs=(1,))):
        edited = run(operation, take, Selection(start=1, end=1)).take
        assert all(np.abs(edited.curves[c] - take.curves[c]).max() < 3 for c in take.curves)


def test_a_full_dose_of_the_brush_is_a_gaussian():
    noise = np.random.default_rng(0).normal(size=(1, 200))
    ours = curve_edits.brushed(noise, np.ones(200), 3)
    assert ours[0, 30:170] == pytest.approx(gaussian_filter1d(noise[0], 3, truncate=6)[30:170], abs=1e-6)


def test_the_brush_smooths_only_under_it_and_more_with_each_pass():
    noisy = SWAY.with_curves({TY: np.random.default_rng(0).normal(size=240)})
    once, thrice = (run(Brush(tuple(range(80, 161, 3)) * n), noisy, on(TY)).take.curves[TY] for n in (1, 3))
    assert thrice[90:150].std() < once[90:150].std() < 0.6 * noisy.curves[TY][90:150].std()
    assert np.array_equal(thrice[:68], noisy.curves[TY][:68]) and np.array_equal(thrice[172:], noisy.curves[TY][172:])


def test_the_brush_does_not_smear_flips_or_wraps():
    stroke = Brush(tuple(range(80, 130, 3)))
    assert degrees_apart(run(stroke, flipped(SWAY, 2, 100, 110), Selection(("Joint2",))).take, SWAY, 2) < 1
    spin = SWAY.with_curves({RX: euler.wrap(FRAMES * 5.0 + 1)})
    assert run(stroke, spin, on(RX)).take.curves[RX] == pytest.approx(spin.curves[RX], abs=1e-6)


def test_paste_converts_units_and_rate_and_stops_at_the_end():
    slow = replace(INCHES, timebase=Timebase(Fraction(60)))
    result = run(Paste((str(TY),), tuple(np.arange(21) * 25.4), at=235, rate=120, unit=0.1), slow)
    assert result.take.curves[TY][235:] == pytest.approx([0, 2, 4, 6, 8])
    assert "last 6 frames" in result.warnings[0]
    faster = run(Paste((str(RX),), (0, 4, 8), rate=30), SWAY).take
    assert faster.curves[RX][:9] == pytest.approx(range(9))


def test_paste_keeps_the_rotation_in_a_joint_of_another_order():
    values = tuple(tracks.track(SWAY, 1, ROTATIONS, slice(10, 50)).ravel())
    paste = Paste(tuple(f"Joint4.{k}" for k in ROTATIONS), values, at=100, orders=(SWAY.skeleton[1].order,) * 3)
    assert degrees_apart(SWAY, run(paste, SWAY).take, 1, 4, slice(10, 50), slice(100, 140)) < 1e-6


@pytest.mark.parametrize("at", [0, 100, 200])
def test_a_joined_paste_leaves_no_step(at):
    piece = 500 + np.sin(np.arange(40) / 3)
    edited = run(Paste((str(TY),), tuple(piece), at=at, join=True), SWAY).take.curves[TY]
    assert np.abs(np.diff(edited)).max() < 2
    assert np.diff(edited[at : at + 40], 2) == pytest.approx(np.diff(piece, 2))


@pytest.mark.parametrize(
    "text",
    [
        "offset amount=0.1 falloff=0.3 channels=Joint1.rx start=5 end=9",
        "scale factor=1.3 about=first joints=Joint2 start=20 end=90",
        "set-value value=-3 channels=ty start=4 end=4",
        "bridge start=30 end=44",
        "brush dabs=10,12.5,15,15 radius=0.08 joints=Joint0",
        "paste curves=Joint0.tx,Joint1.ry values=1,2,3.25,4,5,6 at=7 rate=50 join=true",
    ],
)
def test_every_edit_replays_exactly_from_text_and_from_history(text):
    operation, selection = parse(text)
    edited = run(operation, INCHES, selection).take
    step = edited.history[-1]
    stored = from_values(step.operation, json.loads(json.dumps(step.parameters)))
    for again, where in (parse(to_text(operation, selection)), stored):
        assert_same_motion(run(again, INCHES, where).take, edited)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bridge", "whole take"),
        ("offset amount=1 joints=Joint1 channels=tx", "no such curves"),
        ("paste", "needs curves"),
        ("paste curves=Joint0.tx,Joint0.ty values=1,2,3", "same number"),
        ("paste curves=Joint1.tx values=1", "no curve Joint1.tx"),
        ("paste curves=Joint0.tx,Joint0.tx values=1,2", "twice"),
        ("paste curves=Joint0.tx values=1 at=240", "outside"),
        ("paste curves=Joint0.rx values=1 orders=ABC", "orders needs"),
    ],
)
def test_what_cannot_be_done_is_explained(text, message):
    operation, selection = parse(text)
    with pytest.raises(MocapError, match=message):
        run(operation, SWAY, selection)
