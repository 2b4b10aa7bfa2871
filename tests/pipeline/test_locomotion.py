"""A set's file, its clips as an outside reader of poses sees them, and the proof of its joins."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mocap_studio as ms
from mocap_studio.algorithms.locomotion.steering import Steering
from mocap_studio.cli import main
from mocap_studio.errors import MocapError
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.time_map import retime
from mocap_studio.pipeline.locomotion import running
from mocap_studio.pipeline.locomotion.proof import ClipFiles, prove
from mocap_studio.pipeline.locomotion.running import run_set
from mocap_studio.pipeline.locomotion.set_file import LocomotionSet, SetClip, load_set, save_set
from tests.builders import do, oracle_points
from tests.locomotion_takes import (
    WALK_SPEED,
    shoot,
    shuffling,
    side_step,
    turn_on_the_spot,
    turning,
    veering_start,
    write_shoot,
)
from tests.rigs import character

SAMPLE = Path(__file__).parents[1] / "samples" / "locomotion1.toml"
OPEN = {name: (lambda name=name: shoot()[name]) for name in ("idle", "walk", "hurry", "start", "stop", "turn")}
IDLE, WALK = SetClip("Idle", "idle", "idle"), SetClip("Walk", "loop", "walk")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("set")
    write_shoot(folder)
    shutil.copy(SAMPLE, folder / "set.toml")
    return folder


@pytest.fixture(scope="module")
def outcome(folder):
    return run_set(replace(load_set(folder / "set.toml"), preset="", format="bvh"), folder / "out")


def places(take):
    """By joint: (frames, 3)."""
    return dict(zip(take.skeleton.names, np.moveaxis(oracle_points(take), 1, 0)))


def read(folder, name):
    return places(ms.load(folder / "out" / f"{name}.bvh"))


def built(tmp_path, *clips, takes={}, **settings):  # noqa: B006
    locomotion = LocomotionSet(clips, **{"format": "bvh", "fps": 30} | settings)
    return run_set(locomotion, tmp_path / "out", open_takes=OPEN | takes)


def test_the_first_version_of_the_file_opens_whole_and_is_saved_alike(tmp_path):
    opened = load_set(SAMPLE)
    assert (opened.preset, opened.format, opened.fps, len(opened.clips)) == ("unreal", "fbx", 30, 6)
    assert opened.clips[1] == SetClip("Walk", "loop", "walk.bvh", mirror="WalkMirrored", speed=125)
    assert opened.clips[3] == SetClip("Start", "start", "start.bvh", 6, 150, leaves="Idle", enters="Walk")
    save_set(opened.moved_to(tmp_path), tmp_path / "copy.toml")
    assert load_set(tmp_path / "copy.toml").moved_to(None) == opened.moved_to(None)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("version = 1", "", "begins with the line: version = 1"),
        ("version = 1", "version = 2", "version 2"),
        ("fps = 30", "fps = nan", "fps must be a number"),
        ("fps = 30", "fps = [", "not valid TOML"),
        ("speed = 125", "sped = 125", "clip 2: sped is no setting here. Did you mean speed"),
        ('kind = "stop"', 'kind = "halt"', "clip 5: kind must be one of"),
        ('take = "idle.bvh"', "", "clip 1: it needs a take"),
        ('take = "idle.bvh"', "take = 3", "clip 1: take must be text"),
        ('take = "idle.bvh"', 'take = "gone.bvh"', "Idle: .*gone.bvh"),
        ('take = "idle.bvh"', 'take = "walk.bvh"', "Idle: it travels 128 cm"),
        ('take = "walk.bvh"', 'take = "idle.bvh"', "Walk: it does not travel"),
        ("speed = 125", "speed = 900", "Walk: it goes at 114 cm/s, so its speed can be 49 to 263"),
        ("first = 6", "first = -6", "clip 4: first must be a frame"),
        ("first = 6", "first = 160", "Start: its last frame, 150, is not after"),
        ("last = 150", "last = 900", "Start: its range lies outside"),
        ("first = 6", "speed = 6", "Start: only a loop has a speed"),
        ('to = "Walk"', 'to = "Idle"', "Start: to must be one of Walk, WalkMirrored, Hurry, not Idle"),
        ('kind = "idle"', 'kind = "loop"', "Start: the set has no idle"),
        ('"TurnRight"', '"walk_inplace"', "Two clips would be called walk_inplace"),
        ('"TurnRight"', '"a/b"', "cannot be the name of a clip"),
        ('format = "fbx"', 'format = "c3d"', "format must be one of"),
        ("fps = 30", 'hands = "fits"', "Did you mean fist"),
    ],
)
def test_a_bad_set_is_refused_with_its_place_and_writes_nothing(folder, tmp_path, old, new, told):
    (folder / "bad.toml").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(MocapError, match=told):
        run_set(load_set(folder / "bad.toml"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("name", "speed"), [("Walk", 125), ("WalkMirrored", 125), ("Hurry", 220.5)])
def test_a_loop_goes_straight_at_its_speed_closes_and_starts_on_the_left_foot(folder, outcome, name, speed):
    moving, still = read(folder, name), read(folder, f"{name}_InPlace")
    frames = np.arange(len(moving["Root"]))
    assert np.abs(moving["Root"] - np.outer(frames, [0, 0, speed / 30])).max() < 0.01
    assert not still["Root"].any()
    assert np.abs(still["Hips"][:-1, ::2].mean(axis=0)).max() < 0.5
    for joint, path in still.items():
        assert np.abs(path[0] - path[-1]).max() < 0.01
        assert np.abs(moving[joint] - moving["Root"] - path).max() < 0.01
    left, right = (np.linalg.norm(np.diff(moving[f"{side}Foot"][:2], axis=0)) for side in ("Left", "Right"))
    assert left < 0.3 < 5 < right
    assert abs(moving["LeftFoot"][0, 2] - moving["RightFoot"][0, 2]) < 4


@pytest.mark.parametrize(("gain", "stride"), [(None, 1), (1.1, 1.1), (0.9, 0.9), (1.5, 1.15), (0.6, 0.85)])
def test_the_stride_gives_up_to_15_percent_of_a_speed_and_the_rate_the_rest(tmp_path, gain, stride):
    made = built(tmp_path, replace(WALK, speed=gain and gain * WALK_SPEED))
    own = read(tmp_path, "Walk")["Root"][-1, 2] / 128
    assert own == pytest.approx(stride, abs=0.045) and abs(own - 1) < 0.151
    assert made.proof.clips[0].speed_cm_s == pytest.approx((gain or 1) * WALK_SPEED, rel=0.003)
    assert made.proof.clips[0].slide_cm < 1


def test_transitions_share_two_frames_with_their_laps_and_keep_the_feet_planted(folder, outcome):
    transitions = [clip for clip in outcome.built.clips if clip.leaves]
    assert [(clip.leaves.clip, clip.enters.clip) for clip in transitions] == [
        ("Idle", "Walk"),
        *[("Walk", "Idle")] * 2,
        *[("Walk", "Walk")] * 2,
    ]
    for clip in transitions:
        own = read(folder, f"{clip.name}_InPlace")
        for (name, frame), ours, steps in ((clip.leaves, [0, 1], [0, 1]), (clip.enters, [-2, -1], [-1, 0])):
            lap = read(folder, f"{name}_InPlace")
            for joint, path in own.items():
                assert np.abs(path[ours] - lap[joint][:-1].take(np.add(frame, steps), 0, mode="wrap")).max() < 0.01
    assert outcome.proof.passed and len(outcome.proof.joins) == 16
    assert max(clip.slide_cm for clip in outcome.proof.clips) < 3


def test_a_stop_and_its_mirror_leave_the_loop_on_different_feet_and_never_back_up(folder, outcome):
    stops = [clip for clip in outcome.built.clips if clip.kind == "stop"]
    assert abs(stops[0].leaves.frame - stops[1].leaves.frame) in (16, 17)
    root = read(folder, "Stop")["Root"]
    assert np.abs(root[:, :2]).max() < 0.01 and np.diff(root[:, 2]).min() >= 0
    distance = stops[0].take.curves[Channel("Distance", "value")]
    assert distance[0] == pytest.approx(-root[-1, 2], abs=3) and abs(distance[-1]) < 3


def test_a_turn_of_84_degrees_becomes_a_right_angle_and_loops_get_footsteps(outcome):
    turns = {clip.name: round(clip.turn_degrees, 2) for clip in outcome.proof.clips if abs(clip.turn_degrees) > 0.01}
    assert turns == {"TurnLeft": 90, "TurnRight": -90}
    for clip in outcome.built.clips:
        if clip.kind == "loop":
            assert clip.take.loop == "closed"
            assert [event.context for event in clip.take.events] == ["Right", "Left"]


def test_side_steps_start_in_step_with_a_walk_and_a_mirror_goes_the_other_way(tmp_path):
    made = built(tmp_path, WALK, SetClip("Left", "loop", "side", mirror="Right"), takes={"side": side_step})
    left, right = (read(tmp_path, name) for name in ("Left", "Right"))
    assert left["Root"][-1] == pytest.approx([30, 0, 0], abs=1) and right["Root"][-1] == pytest.approx(
        [-30, 0, 0], abs=1
    )
    assert all(np.abs(np.diff(own["LeftFoot"][:2], axis=0)).max() < 0.1 for own in (left, right))
    assert made.proof.passed


@pytest.mark.parametrize(("preset", "format"), [("unreal", "fbx"), ("godot", "glb"), ("unity", "bvh")])
def test_joins_hold_on_another_character_in_each_engines_axes(tmp_path, preset, format):
    clips = IDLE, WALK, SetClip("Start", "start", "start"), SetClip("Turn", "turn", "turn")
    rig = {"rig": lambda: character("unreal", legs=0.85)[0]}
    made = built(tmp_path, *clips, takes=rig, character="rig", preset=preset, format=format, fps=None)
    assert made.proof.passed and made.proof.clips[3].turn_degrees == pytest.approx(90, abs=0.01)
    assert "pelvis" in ms.load(tmp_path / "out" / f"Start_InPlace.{format}").skeleton.names


def _spoilt(folder, outcome, tmp_path, name, spoil, version=""):
    """The faults that the proof finds once one file is changed."""
    out = shutil.copytree(folder / "out", tmp_path / "out")
    ms.save(replace(spoil(ms.load(folder / "out" / f"{name}{version}.bvh")), origin=None), out / "spoilt.bvh")
    (out / "spoilt.bvh").replace(out / f"{name}{version}.bvh")
    clips = outcome.built.clips
    return prove([ClipFiles(c, out / f"{c.name}.bvh", out / f"{c.name}_InPlace.bvh", c.take.space) for c in clips])


def _faults(proof):
    return {(join.from_clip, join.to_clip): join.faults for join in proof.joins if join.faults}


def _added(take, channel, amounts):
    return take.with_curves({channel: take.curves[channel] + amounts})


@pytest.mark.parametrize("version", ["", "_InPlace"])
def test_the_proof_finds_a_wrist_that_is_off_in_either_version(folder, outcome, tmp_path, version):
    def spoil(take):
        return _added(take, Channel("LeftHand", "rz"), np.linspace(0, 2, take.frames))

    assert _faults(_spoilt(folder, outcome, tmp_path, "Start", spoil, version)) == {("Start", "Walk"): ["pose"]}


def test_the_proof_finds_a_root_that_is_too_fast_and_the_feet_that_it_drags(folder, outcome, tmp_path):
    def spoil(take):
        return _added(take, Channel("Root", "tz"), 0.1 * take.curves[Channel("Root", "tz")])

    proof = _spoilt(folder, outcome, tmp_path, "Stop", spoil)
    assert _faults(proof) == {("Walk", "Stop"): ["speed"]}
    assert next(clip.slide_cm for clip in proof.clips if clip.name == "Stop") > 5


def test_the_proof_finds_a_loop_that_starts_on_the_other_foot(folder, outcome, tmp_path):
    def spoil(take):
        later = retime(take, (np.arange(take.frames) + 10.0) % (take.frames - 1))
        return later.with_curves({Channel("Root", "tz"): take.curves[Channel("Root", "tz")]})

    proof = _spoilt(folder, outcome, tmp_path, "Hurry", spoil)
    assert _faults(proof) == {("Walk", "Hurry"): ["phase"]} and proof.joins[-1].phase > 0.45


def test_the_proof_finds_a_start_that_ends_early_in_the_stride(folder, outcome, tmp_path):
    proof = _spoilt(
        folder, outcome, tmp_path, "Start", lambda take: retime(take, np.linspace(0, take.frames - 5, take.frames))
    )
    assert next(join.phase for join in proof.joins if join.from_clip == "Start") == pytest.approx(4 / 33, abs=0.02)


def test_steering_goes_through_the_set_without_a_jump(outcome):
    steering, names, path = Steering(outcome.built.clips), [], []
    orders = {10: 1, 220: 1, 300: -2}
    for frame in range(560):
        steering.change_pace(orders[frame]) if frame in orders else frame == 50 and steering.ask_turn(-1)
        names += [steering.clip.name] * (steering.clip.name not in names[-1:])
        path.append(oracle_points(retime(steering.take, np.array([float(steering.frame)])))[0])
        steering.advance()
    assert [name.removesuffix("Mirrored") for name in names] == [
        "Idle",
        "Start",
        "Walk",
        "TurnRight",
        "Walk",
        "Hurry",
        "Walk",
        "Stop",
        "Idle",
    ]
    assert np.abs(np.diff(np.array(path)[:, :2], 2, axis=0)).max() < 1.5
    assert steering.track.yaws[0] == pytest.approx(-np.pi / 2) and not steering.ask_turn(1)


def test_the_command_builds_twice_into_one_folder_and_fails_on_a_bad_join(folder, tmp_path, capsys, monkeypatch):
    clips = replace(IDLE, take="idle.bvh"), replace(WALK, take="walk.bvh"), SetClip("Stop", "stop", "stop.bvh")
    save_set(LocomotionSet(clips, preset="unreal"), folder / "small.toml")
    command = ["locomotion", str(folder / "small.toml"), "-o", str(tmp_path)]
    assert main([*command, "--json"]) == 0
    told = json.loads(capsys.readouterr().out)
    assert told["passed"] and [join["to_clip"] for join in told["joins"]] == ["Idle", "Walk", "Stop", "Idle"]
    assert ms.load(told["clips"][1]["in_place"]).fps == 30

    monkeypatch.setattr(running, "in_place", lambda take: do(take, "smooth cutoff=2").take)
    assert main(command) == 1
    assert "FAILS: pose" in capsys.readouterr().out


def test_a_clip_never_replaces_its_own_capture(folder):
    before = (folder / "walk.bvh").read_bytes()
    with pytest.raises(MocapError, match="is an input"):
        run_set(LocomotionSet((SetClip("walk", "loop", "walk.bvh"),), format="bvh", folder=folder), folder)
    assert (folder / "walk.bvh").read_bytes() == before


def test_a_turn_on_the_spot_joins_the_idle_and_a_half_turn_keeps_its_side(tmp_path):
    clips = IDLE, WALK, SetClip("Spot", "turn", "spot"), SetClip("Back", "turn", "back", mirror="BackRight")
    made = built(tmp_path, *clips, takes={"spot": turn_on_the_spot, "back": lambda: turning(172)})
    assert made.proof.passed
    assert [round(clip.turn_degrees) for clip in made.proof.clips] == [0, 0, 90, 180, -180]
    assert made.built.clips[2].leaves == made.built.clips[2].enters == ("Idle", 0)
    assert made.proof.clips[2].slide_cm < 1


def test_a_foot_that_skims_the_floor_is_held(tmp_path):
    takes = {name: lambda name=name: shuffling(shoot()[name]) for name in ("walk", "turn")}
    made = built(tmp_path, WALK, SetClip("Turn", "turn", "turn"), takes=takes)
    assert made.proof.passed and made.proof.clips[0].slide_cm < 0.5 and made.proof.clips[1].slide_cm < 1.8


@pytest.mark.parametrize(("degrees", "straight"), [(19, True), (27, False)])
def test_a_start_that_veers_a_little_goes_straight(tmp_path, degrees, straight):
    made = built(tmp_path, IDLE, WALK, SetClip("Start", "start", "own"), takes={"own": lambda: veering_start(degrees)})
    assert made.proof.passed
    assert made.proof.clips[2].turn_degrees == pytest.approx(0 if straight else degrees, abs=2)
