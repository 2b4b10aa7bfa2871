"""Markers, events, channels, verdicts and reference files through the edits that move, join and mirror a take."""

import wave
from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.demo.walk import clean_walk
from mocap_studio.media.sound import RATE, sound_under
from mocap_studio.model.annotations import AcceptedFinding, Event
from mocap_studio.model.channels import Analog
from mocap_studio.model.markers import marker_curves, marker_positions, with_markers
from mocap_studio.model.media import Media, Reference
from mocap_studio.model.skeleton import Channel
from tests.builders import do, oracle_points

BONES = [("LeftUpLeg", "LeftLeg"), ("RightLeg", "RightFoot"), ("LeftForeArm", "LeftHand"), ("Spine", "Spine1")]
NAMES = [f"On{joint}" for joint, _ in BONES]


def bone_middles(take):
    """(3, bones, frames), by scipy's kinematics."""
    points, index = oracle_points(take).T, take.skeleton.index
    return np.stack([(points[:, index(a)] + points[:, index(b)]) / 2 for a, b in BONES], axis=1)


def with_scalars(take, **values):
    scalars = {Channel(name, "value"): np.zeros(take.frames) + value for name, value in values.items()}
    return replace(take, curves={**take.curves, **scalars})


def recorded(take, name, level):
    """With a marker in the middle of some bones, and a scalar and an analog channel at this level."""
    take = replace(take, name=name, curves={**take.curves, **marker_curves(NAMES, bone_middles(take))})
    analog = Analog(("Fz",), ("N",), np.full((1, take.frames, 2), 100.0 * level))
    return replace(with_scalars(take, Jaw=level), analog=analog, events=(Event(name, take.frames // 2),))


PLAIN = clean_walk(seconds=4, fps=60)
WALK = recorded(PLAIN, "walk", 0.2)
OTHER = recorded(do(PLAIN, "transform turn=70 x=300").take, "other", 0.8)


def assert_on_the_body(take, cm=0.5):
    assert np.abs(marker_positions(take, names=NAMES) - bone_middles(take)).max() * take.space.cm_per_unit < cm
    assert not take.posed_off_markers


@pytest.mark.parametrize(
    "step",
    [
        "delete-frames start=60 end=150",
        "reverse start=60 end=150",
        "root-motion mode=remove",
        "root-motion mode=remove heading=yes",
        "cycle repeats=3",
        "cycle travel=in-place centre=yes",
        "transition to=other",
        "transition to=other method=inertialize",
        "add-clip take=other",
        "add-clip take=other at=300",
        "blend with=other",
        "blend with=other joints=Spine below=yes align=no offset=20",
        "fourier-blend with=other repeats=2",
    ],
)
def test_markers_stay_on_their_bones(step):
    assert_on_the_body(do(WALK, step, other=OTHER).take)


def test_markers_follow_when_a_roots_path_is_removed():
    assert_on_the_body(do(do(WALK, "root-motion").take, "root-motion mode=remove").take)


@pytest.mark.parametrize("change", ["convert-space units=m up=z", "resample fps=100", "transform scale=1.1"])
@pytest.mark.parametrize("step", ["transition to=other", "add-clip take=other"])
def test_markers_come_from_a_take_of_other_units_rate_or_size(step, change):
    # A marker keeps its distance from its joint, so on a shorter bone it is past the middle.
    assert_on_the_body(do(WALK, step, other=do(OTHER, change).take).take, 2.5 if "scale" in change else 0.5)


def test_a_marker_of_the_set_stays_and_those_before_the_join_are_exact():
    take = with_markers(WALK, ["Door"], np.full((3, 1, WALK.frames), 400.0))
    shorter = do(take, "delete-frames start=100 end=150").take
    assert (marker_positions(shorter, names=["Door"]) == 400).all()
    np.testing.assert_array_equal(marker_positions(shorter)[..., :60], marker_positions(take)[..., :60])


@pytest.mark.parametrize("step", ["transition to=other leave=200 enter=40", "add-clip take=other at=220"])
def test_a_join_has_the_events_scalars_and_analog_data_of_both(step):
    result = do(WALK, step, other=OTHER)
    take = result.take
    assert take.events == (Event("walk", 120), Event("other", take.frames - (OTHER.frames - 120)))
    np.testing.assert_allclose(take.curves["Jaw", "value"][[0, 150, -100, -1]], [0.2, 0.2, 0.8, 0.8])
    np.testing.assert_allclose(take.analog.values[0, :, 0], 100 * take.curves["Jaw", "value"])
    assert not any("lacks" in warning or "left out" in warning for warning in result.warnings)


def test_a_join_says_what_only_one_take_has():
    said = " ".join(do(WALK, "transition to=bare", bare=PLAIN).warnings)
    assert all(f"The {what} that bare lacks" in said for what in ("markers", "scalar channels", "analog channels"))


@pytest.mark.parametrize("step", ["blend", "fourier-blend"])
def test_a_blend_weighs_scalars_and_analog_data(step):
    take = do(WALK, f"{step} with=other weight=0.25", other=OTHER).take
    np.testing.assert_allclose(take.curves["Jaw", "value"], 0.35)
    np.testing.assert_allclose(take.analog.values, 35)


def test_a_mirror_changes_the_side_of_events_face_channels_and_accepted_findings():
    take = replace(
        with_scalars(PLAIN, eyeBlinkLeft=1, eyeBlinkRight=0, mouthRollLower=0.5, HeadYaw=0.3),
        events=(Event("Foot Strike", 5, "Left"), Event("RightToeOff", 9), Event("Clap", 12, "General")),
        accepted=(AcceptedFinding("pop", "LeftFoot", 1, 2), AcceptedFinding("pop", "Head", 1, 2)),
    )
    image = do(take, "mirror").take
    assert image.events == (Event("Foot Strike", 5, "Right"), Event("LeftToeOff", 9), Event("Clap", 12, "General"))
    assert [finding.target for finding in image.accepted] == ["RightFoot", "Head"]
    assert image.scalars == take.scalars
    assert [image.curves[name, "value"][0] for name in take.scalars] == [0, 1, 0.5, -0.3]


def test_a_removed_joint_takes_its_accepted_findings_along():
    kept = AcceptedFinding("pop", "Head", 1, 2)
    take = replace(PLAIN, accepted=(AcceptedFinding("pop", "Spine1", 1, 2), kept))
    assert do(take, "remove-joints joints=Spine1").take.accepted == (kept,)


@pytest.mark.parametrize(
    "steps",
    [
        ["retime speed=0.5"],
        ["reverse"],
        ["reverse start=50 end=90 feather=0", "trim start=30", "resample fps=30 anti-alias=no"],
        ["retime speed=0.6 start=40 end=100", "hold at=20", "delete-frames start=150 end=170 feather=0"],
        ["trim start=30", "add-clip take=other at=260", "move-clip clip=1 at=10"],
    ],
)
def test_each_frame_shows_the_moment_of_the_video_at_which_it_was_captured(steps):
    clock = np.arange(PLAIN.frames) / PLAIN.fps + 2
    take = replace(with_scalars(PLAIN, Clock=clock), media=Media(Reference("a.mp4", -2.0)))
    for step in steps:
        take = do(take, step, other=PLAIN).take
    frames = np.arange(min(take.frames, 200))
    shown = [take.media.video.seconds_at(take.timebase, frame) for frame in frames]
    np.testing.assert_allclose(shown, take.curves["Clock", "value"][frames], atol=1e-3)


def test_a_trim_and_a_double_reverse_leave_the_video_as_it_was():
    take = replace(PLAIN, media=Media(Reference("a.mp4", -2.0)))
    assert do(take, "trim start=30").take.media == do(do(take, "reverse").take, "reverse").take.media == take.media


@pytest.mark.parametrize("step", ["retime speed=0.5", "reverse", "delete-frames start=10 end=40", "hold at=20"])
def test_a_clap_is_heard_on_its_frame(tmp_path, step):
    pytest.importorskip("av")
    samples = np.zeros(5 * RATE, np.int16)
    samples[RATE : RATE + 48] = 20_000
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    take = replace(PLAIN, events=(Event("Clap", 60),), media=Media(sound=Reference(str(tmp_path / "a.wav"), 0.0)))
    take = do(take, step).take
    heard = np.flatnonzero(sound_under(take, take.media.sound)[:, 0] > 5000) / RATE
    assert len(heard) and np.abs(heard - take.events[0].frame / take.fps).max() < 0.003
