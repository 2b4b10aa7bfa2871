"""Transition, blend and align."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.blend.dtw import cheapest_path
from mocap_studio.algorithms.contacts import contact_points, contacts_of
from mocap_studio.api import load, save
from mocap_studio.cli import main
from mocap_studio.errors import MocapError
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.time_map import retime
from mocap_studio.operations.core.running import run
from tests.algorithms.test_joining import WALK, edited, under_still_root
from tests.builders import assert_same_motion, do, oracle_points, swaying_take, with_recordings

NOD = Channel("Head", "rx")
ELSEWHERE = "transform turn=140 x=300 z=-200"
OTHER = edited(WALK, "trim start=50", "offset channels=Head.rx amount=30", ELSEWHERE)
SLOWER = retime(OTHER, np.arange(0, OTHER.frames - 1, 0.85))
RIGS = {
    "plain": lambda take: take,
    "metres, z up": lambda take: edited(take, "convert-space units=m up=z"),
    "still root": under_still_root,
}


def stage_points(take):
    return take.space.to_stage(oracle_points(take).T).T


def jolt(take):
    return np.linalg.norm(np.diff(stage_points(take), 2, axis=0), axis=2).max() * take.fps**2


def worst_toe_slide(take):
    paths = [contact_points(take, c, slice(c.start, c.end + 1)) for c in take.contacts if c.part == "toe"]
    return max(np.ptp(take.space.to_stage(path)[::2], axis=1).max() for path in paths)


def nod(take):
    return take.curves[NOD].mean() - WALK.curves[NOD].mean()


@pytest.mark.parametrize("method", ["cross-fade", "inertialize"])
@pytest.mark.parametrize("rig", RIGS)
def test_a_transition_walks_on_without_a_pop_and_leaves_other_frames(rig, method):
    first, second = RIGS[rig](WALK), RIGS[rig](SLOWER)
    result = do(first, f"transition to=b method={method}", b=second)
    joined, join = result.take, result.places[0]
    assert joined.frames > 0.75 * (first.frames + second.frames) and joined.skeleton == first.skeleton
    before, after = join.start - 32, joined.frames - join.end - 32
    for channel, samples in first.curves.items():
        np.testing.assert_array_equal(joined.curves[channel][:before], samples[:before])
        if channel.target != "Hips":
            np.testing.assert_array_equal(joined.curves[channel][-after:], second.curves[channel][-after:])
    assert jolt(joined) < 1.5 * jolt(first)
    assert worst_toe_slide(joined) < worst_toe_slide(replace(first, contacts=contacts_of(first))) + 0.3
    assert not result.warnings


def test_the_second_half_of_a_take_joins_the_first_as_it_was():
    halves = edited(WALK, "trim end=300"), edited(WALK, "trim start=200", ELSEWHERE)
    joined = do(halves[0], "transition to=b leave=250 enter=50 lock-feet=no", b=halves[1]).take
    np.testing.assert_allclose(oracle_points(joined), oracle_points(WALK), atol=1e-4)


@pytest.mark.parametrize("fps", [30, 120, 240])
def test_the_chosen_moment_is_recorded_and_the_runners_up_can_be_used(fps):
    result = do(WALK, "transition to=b", b=edited(OTHER, f"resample fps={fps}"))
    assert result.take.history[-1].parameters["leave"] == result.resolved.leave is not None
    assert_same_motion(run(result.resolved, WALK).take, result.take)
    assert run(result.alternatives[0].operation, WALK).resolved != result.resolved


def test_a_transition_leaves_in_the_range_and_warns_of_poses_far_apart():
    assert 100 <= do(WALK, "transition to=b start=100 end=200", b=OTHER).resolved.leave <= 200
    bowed = edited(OTHER, "offset channels=Spine.rx amount=90")
    assert "cm apart" in do(WALK, "transition to=b", b=bowed).warnings[0]


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ("transition", "needs a second take"),
        ("transition to=b enter=9999", "lies outside b"),
        ("blend", "needs a second take"),
        ("blend with=b weight=0:0,9:2", "between 0 and 1"),
        ("blend with=b shares=1,2", "a number for each"),
        ("blend with=b joints=Hips", "whole body"),
        ("blend with=b align=no offset=9999", "no frames in common"),
        ("align to=stranger", "another skeleton"),
    ],
)
def test_refusals_say_why(step, complaint):
    with pytest.raises(MocapError, match=complaint):
        do(WALK, step, b=OTHER, stranger=swaying_take())


@pytest.mark.parametrize("rig", RIGS)
def test_a_blend_of_walks_out_of_step_is_a_walk_with_planted_feet(rig):
    first = RIGS[rig](WALK)
    mixed = do(first, "blend with=b weight=0.3", b=RIGS[rig](SLOWER)).take
    assert mixed.frames > 400 and mixed.skeleton == first.skeleton
    assert nod(mixed) == pytest.approx(9, abs=0.5)
    assert worst_toe_slide(mixed) < 0.3
    assert jolt(mixed) < 1.5 * jolt(first)
    speeds = [np.linalg.norm(np.diff(stage_points(take)[:, 1], axis=0), axis=1).mean() for take in (mixed, first)]
    assert speeds[0] / speeds[1] == pytest.approx(0.7 + 0.3 * 0.85, abs=0.03)


def test_the_weights_0_and_1_give_the_takes_themselves():
    assert do(WALK, "blend with=b weight=0", b=SLOWER).take is WALK
    theirs = do(WALK, "blend with=b weight=1", b=SLOWER).take
    assert theirs.frames == pytest.approx(SLOWER.frames, abs=2)
    np.testing.assert_allclose(theirs.curves[NOD][:400], SLOWER.curves[NOD][:400], atol=0.5)


def test_a_keyed_weight_starts_as_one_take_and_ends_as_the_other():
    mixed = do(WALK, "blend with=b weight=150:0,300:1", b=SLOWER).take
    np.testing.assert_allclose(oracle_points(mixed)[:100], oracle_points(WALK)[:100], atol=1e-4)
    np.testing.assert_allclose(mixed.curves[NOD][-50:], SLOWER.curves[NOD][-50:], atol=0.5)
    assert jolt(mixed) < 1.5 * jolt(WALK)


def test_several_takes_divide_the_weight_in_any_order():
    others = {"b": OTHER, "c": edited(WALK, "offset channels=Head.rx amount=-20")}
    one, two = (
        do(WALK, f"blend weight=0.8 {words}", **others).take for words in ("with=b,c shares=3,1", "with=c,b shares=1,3")
    )
    assert nod(one) == pytest.approx(0.6 * 30 - 0.2 * 20, abs=0.5)
    np.testing.assert_allclose(oracle_points(one), oracle_points(two), atol=1e-3)


def test_an_upper_body_goes_on_legs_that_stay_as_they_are():
    result = do(WALK, "blend with=b weight=1 joints=Spine below=yes", b=edited(SLOWER, "trim end=300"))
    upper = {WALK.skeleton.names[joint] for joint in WALK.skeleton.branch(WALK.skeleton.index("Spine"))}
    assert all(result.take.curves[c] is samples for c, samples in WALK.curves.items() if c.target not in upper)
    change = result.take.curves[NOD] - WALK.curves[NOD]
    assert change.max() == pytest.approx(30, abs=1) and np.abs(np.diff(change)).max() < 2
    assert "covers only" in result.warnings[0]


def test_one_pose_spelt_in_two_ways_holds_still():
    still = swaying_take(degrees=0)
    name = still.skeleton.names[2]
    still = edited(still, "rotation-order order=XYZ")
    first, second = (
        still.with_curves(
            {Channel(name, kind): np.full(still.frames, a) for kind, a in zip(("rx", "ry", "rz"), angles)}
        )
        for angles in ((0.0, 100.0, 0.0), (180.0, 80.0, 180.0))
    )
    for step in ("blend with=b weight=0:0,200:1", "transition to=b", "transition to=b method=inertialize"):
        mixed = do(first, step, b=second).take
        for kind, angle in zip(("rx", "ry", "rz"), (0, 100, 0)):
            np.testing.assert_allclose(mixed.curves[Channel(name, kind)], angle, atol=1e-6)


def test_align_recovers_a_known_warp():
    times = np.linspace(0, WALK.frames - 1, 560)
    times += 25 * np.sin(2 * np.pi * times / times[-1])
    result = do(WALK, "align to=b", b=edited(retime(WALK, times), ELSEWHERE))
    assert np.abs(result.source_frames - times).max() < 0.04 * WALK.fps
    assert (np.diff(result.source_frames) > 0).all()
    assert do(WALK, "align to=b", b=WALK).take is WALK


def test_an_open_path_finds_the_stretch_that_two_signals_share():
    signal = np.random.default_rng(0).normal(size=90)
    costs = np.abs(signal[:70, None] - signal[20:])
    np.testing.assert_array_equal(cheapest_path(costs, costs.shape, 0.3, True), [np.arange(20, 70), np.arange(50)])


@pytest.mark.parametrize("step", ["transition to={}", "blend with={0},{0} weight=0.4", "align to={}"])
def test_the_command_line_reads_the_other_take_from_its_file(tmp_path, step):
    first, second, out = (tmp_path / f"{name}.bvh" for name in "abc")
    save(WALK, first), save(SLOWER, second)
    assert not main(["apply", str(first), "-o", str(out), "--do", step.format(second)])
    assert load(out).frames == do(load(first), step.format("b"), b=load(second)).take.frames != WALK.frames


@pytest.mark.parametrize("step", ["transition to=other", "blend with=other", "add-clip take=other"])
def test_markers_and_scalars_of_either_take_are_kept(step):
    for ours, theirs in ((with_recordings(WALK), OTHER), (WALK, with_recordings(OTHER))):
        take = do(ours, step, other=theirs).take
        assert (take.markers, take.scalars) == (("LASI", "Actor:RTOE"), ("JawOpen",))
    assert not any("markers" in warning for warning in do(WALK, step, other=OTHER).warnings)
