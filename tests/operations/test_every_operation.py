"""What must hold for each registered operation, whatever it does."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mocap_studio.algorithms.body.saved_pose import pose_text
from mocap_studio.cli import main
from mocap_studio.demo.faulty_walk import clean_walk, demo_take
from mocap_studio.demo.markers import worn_markers
from mocap_studio.errors import MocapError
from mocap_studio.model.annotations import AcceptedFinding, NamedRange, Note
from mocap_studio.model.markers import marker_positions, with_markers
from mocap_studio.model.media import Media, Reference
from mocap_studio.model.skeleton import ROTATIONS, Channel, Joint, Skeleton
from mocap_studio.model.time_map import retime
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.registry import operations
from mocap_studio.operations.core.running import run
from mocap_studio.operations.core.steps import bound, from_values, parse, to_text
from tests.builders import assert_same_motion, do, frozen, keyed_and_layered, marker_take, with_recordings
from tests.characters import CHARACTER
from tests.faces import with_a_face
from tests.faults import bent_backwards, stretched, with_junk_start
from tests.jumps import jumps
from tests.operations.test_fix_body_swaps import rigid_bodies
from tests.supported import path_of, with_prop

STEPS = {
    "fix-flight": "least=2",  # a layer halves all jumps alike, which by default is put down to the unit
    "solve-shapes": "shapes=a@100-120,b@200-220",
    "add-note": "text=Late start=100 end=120",
    "add-event": "event=Hit at=100",
    "clip": "name=Walk",
    "accept": "kind=pop target=Head start=100 end=120",
    "unaccept": "kind=jitter target=Head",
    "attach-video": "offset=1",
    "attach-sound": "offset=1",
    "attach-character": f"file='{CHARACTER}'",
    "attach-set": f"file='{CHARACTER}'",
    "swap-markers": "markers=LASI,Actor:RTOE at=100",
    "cut-markers": "markers=LASI start=100 end=120 split=yes",
    "rename-marker": "markers=LASI to=LFWT",
    "merge-markers": "markers=LASI,Actor:RTOE overlap=replace",
    "delete-markers": "markers=LASI",
    "rigid-body": "markers=?FHD,?BHD",
    "virtual-marker": "markers=LASI,Actor:RTOE",
    "add-clip": "take=other",
    "nudge-clip": "x=5 turn=10",
    "split-clip": "at=100",
    "apply-pose": f"at=0 data='{pose_text(demo_take(), 90, range(12))}'",
    "follow": "joints=LeftHand leader=Head keep-offset=yes",
    "set-role": "role=left-toe to=none",
    "adjust-capsules": "width=1.2",
    "leave-out": "names=Head",
    "bridge": "joints=LeftArm start=100 end=120",
    "align": "to=other",
    "blend": "with=other weight=0:0,60:0,120:0.5,180:0",
    "transition": "to=other",
    "equalize": "stride=1.5",
    "fourier-blend": "with=other weight=0.3 start=195 end=330",
    "map-markers": "names=LASI=left-heel",
    "merge": "with=other",
    "transform-curves": "joints=LeftUpLeg frames=4 value=1.2 tilt=5 start=100 end=160 hold=yes",
    "redraw": "channels=Head.rx at=100,110,120 values=0,9,2",
    "other-euler": "joints=LeftForeArm start=300 end=371",
    "blend-to-neighbour": "joints=LeftArm start=100 end=160",
    "ease": "joints=LeftArm start=100 end=160",
    "push-pull": "joints=LeftArm start=100 end=160",
    "relax": "joints=LeftArm start=100 end=160",
    "brush": "channels=LeftUpLeg.rx dabs=500,503",
    "bridge-path": "joints=LeftHand start=100 end=120",
    "brush-path": "joints=LeftFoot dabs=500,503",
    "move-path": "joints=LeftHand y=5 start=100 end=120",
    "scale-path": "joints=LeftHand factor=0.9 start=100 end=120",
    "set-path": "joints=LeftFoot value=20 start=100 end=120",
    "convert-space": "units=m up=z",
    "cycle": "first=195 last=326 repeats=2",
    "match-pose": "to=other frame=40",
    "delete-frames": "start=100 end=120",
    "edit-layer": "mute=yes",
    "layer-weight": "weight=0.2",
    "move-keys": "frames=3 amount=2",
    "scale-keys": "time=0.5 value=2 layer=Lift",
    "snap-keys": "every=7",
    "set-tangents": "mode=linear",
    "set-slopes": "leaving=30",
    "paste-keys": "curves=weight counts=1 keys=0,0.2,0,0,0 at=40 layer=Lift",
    "pin": "joints=LeftHand start=100 end=120",
    "hold": "at=30",
    "insert-frames": "at=30",
    "offset": "joints=Head amount=5 start=100 end=120",
    "swap-buffer": "curves=Head.rx values=1,2,3 at=50",
    "swap-buffer-keys": "curves=weight counts=1 keys=0,0.2,0,0,0 at=40 layer=Lift",
    "paste": "curves=Head.rx values=1,2,3 at=50",
    "remove-joints": "joints=Spine1",
    "rename-joints": "find=Left to=L_",
    "move-joint": "joints=Hips y=5 at=200",
    "offset-limb": "joints=LeftHand y=10 at=200",
    "move-offset-key": "joints=LeftHand at=200 y=2 to=210",
    "delete-offset-key": "joints=LeftHand at=200",
    "reach": "joints=LeftHand y=10 at=200",
    "swivel": "joints=LeftLeg angle=20 at=200",
    "turn-joint": "joints=Head y=20 at=200",
    "remove-t-pose": "always=yes",
    "remove-range": "name=stride",
    "rotation-order": "order=XYZ",
    "scale": "joints=LeftArm factor=2",
    "set-space": "units=in",
    "set-value": "channels=Head.rx value=9",
    "split": "at=100",
    "synthesize": "joints=LeftArm,LeftForeArm start=200 end=400",
    "texture": "source=other",
    "transform": "turn=30",
    "value-warp": "scale=0:1,60:1.5,120:1",
    "trim": "start=100 end=400",
    "add-contact": "joints=LeftHand start=100 end=120",
    "move-contact": "joints=LeftFoot at=20 first=0 last=25",
    "retarget": "onto=other",
    "restore-brush": "joints=Head dabs=100,104,108",
    "retime": "speed=1.3 start=100 end=400",
    "time-warp": "speed=0:1,200:0.7,400:1.4",
}
"""Parameters with which an operation changes the demo, where its defaults do not."""
OTHER = replace(clean_walk(seconds=4), name="other")
"""For parameters that are a take, as in `to=other`."""
STRIDE = NamedRange("stride", 200, 320)


def wearing_markers(take):
    """The demo's performer in a full set of markers, without the skeleton."""
    worn = worn_markers(clean_walk(seconds=take.frames / take.fps))
    return replace(take, skeleton=Skeleton(), curves=worn.curves, keys={}, layers=(), contacts=None)


def with_a_swap(take):
    worn = wearing_markers(take)
    places = marker_positions(worn, names=["LKNE", "LTHI"])
    places[..., 100:200] = places[:, ::-1, 100:200].copy()
    return with_markers(worn, ["LKNE", "LTHI"], places)


def with_a_stray(take):
    worn = wearing_markers(take)
    return with_markers(worn, ["RANK"], marker_positions(worn, names=["RANK"]) + 15.0 * (np.arange(worn.frames) < 300))


def with_swapped_bodies(take):
    bodies = rigid_bodies(take.frames, 100, 199)
    return replace(take, skeleton=bodies.skeleton, curves=bodies.curves, keys={}, layers=(), contacts=None)


def with_a_loose_prop(take):
    hand = path_of(take, "RightHand")
    return with_prop(take, hand._replace(places=hand.places + np.sin(np.arange(take.frames) / 40)))


def with_a_gap(take):
    worn = wearing_markers(take)
    return worn.with_curves({c: np.r_[v[:400], [np.nan] * 40, v[440:]] for c, v in list(worn.curves.items())[:3]})


def with_an_edit(take):
    return do(take, "offset joints=Head amount=5").take


def partly_labelled(take):
    return do(wearing_markers(take), "cut-markers markers=LKNE,RKNE start=100 end=200 split=yes").take


def with_an_offset(take):
    return do(take, "offset-limb joints=LeftHand y=10 at=200").take


def with_a_finger(take):
    finger = Joint("LeftHandIndex1", take.skeleton.index("LeftHand"), (9.0, 0, 0), ROTATIONS, tips=((4.0, 0, 0),))
    curves = {Channel(finger.name, kind): np.zeros(take.frames) for kind in ROTATIONS}
    return take.with_skeleton(Skeleton((*take.skeleton.joints, finger)), {**take.curves, **curves})


def rising(take, channel, amount):
    return take.with_curves({channel: take.curves[channel] + np.linspace(0, amount, take.frames)})


def with_a_jump(take):
    """Its bones are the demo's, and its path is not what gravity gives."""
    jumped = retime(jumps(4), np.arange(take.frames)).curves
    jumped = {
        **jumped,
        Channel("Hips", "tx"): 12 * np.sin(np.pi * np.clip((np.arange(take.frames) - 96) / 60, 0, 1)) ** 2,
    }
    return take.with_curves(jumped)


INPUTS = {
    "hold-props": with_a_loose_prop,
    "fix-flight": with_a_jump,
    "fix-penetration": lambda take: do(take, "move-path joints=LeftHand x=-22 y=15 start=200 end=400").take,
    "fix-drift": lambda take: rising(take, Channel("Hips", "ty"), 30),
    "fix-sensors": lambda take: take.with_curves(
        {c: 0 * v for c, v in take.curves.items() if "RightArm" in c.target or "RightFore" in c.target}
    ),
    "hand-pose": with_a_finger,
    "leave-out": lambda take: replace(take, media=replace(take.media, character=str(CHARACTER))),
    "move-offset-key": with_an_offset,
    "delete-offset-key": with_an_offset,
    "restore": with_an_edit,
    "restore-brush": with_an_edit,
    "solve": wearing_markers,
    "calibrate": wearing_markers,
    "fill-gaps": with_a_gap,
    "stabilize": with_a_face,
    "drive-joints": lambda take: do(with_a_face(take), "stabilize").take,
    "solve-shapes": with_a_face,
    "fix-swaps": with_a_swap,
    "mend-strays": with_a_stray,
    "fix-body-swaps": with_swapped_bodies,
    "rigid-body": wearing_markers,
    "label": partly_labelled,
    "mend-ends": with_junk_start,
    "fix-bone-lengths": stretched,
    "limit-joints": bent_backwards,
}
"""For an operation that needs another kind of take: a function from the usual one, which keeps its ranges and notes."""


def with_other(operation):
    return bound(operation, lambda name: OtherTake.of(OTHER))


@pytest.fixture(scope="module")
def usual():
    verdicts = {"notes": (Note(200, 320, "stride"),), "accepted": (AcceptedFinding("jitter", "Head", 200, 320),)}
    media = Media(Reference("a.mp4", 0), Reference("a.wav", 0))
    return replace(keyed_and_layered(with_recordings(demo_take())), ranges=(STRIDE,), media=media, **verdicts)


@pytest.fixture(params=[name for name, kind in operations().items() if not kind.revises])
def step(request):
    return f"{request.param} {STEPS.get(request.param, '')}"


@pytest.fixture
def take(usual, step):
    return INPUTS.get(step.split()[0], lambda take: take)(usual)


def test_it_changes_the_take_and_replays_exactly_from_its_stored_history_and_its_text(take, step):
    take = frozen(take, (600, 605)) if step.startswith("mend-freezes") else take
    for number, edited in enumerate(do(take, step, other=OTHER).takes):
        assert edited is not take
        recorded = edited.history[-1]
        stored = from_values(recorded.operation, json.loads(json.dumps(recorded.parameters)))
        for operation, selection in (stored, parse(to_text(*stored))):
            assert_same_motion(run(with_other(operation), take, selection).takes[number], edited)


def test_what_is_attached_to_time_follows_it(take, step):
    if step.startswith("new-take"):
        pytest.skip("it keeps nothing of the take's time")
    for edited in do(take, step, other=OTHER).takes:
        captured = np.arange(take.frames) if edited.capture_frames is None else edited.capture_frames
        assert all(len(samples) == edited.frames for samples in (captured, *edited.curves.values()))
        assert edited.analog is None or edited.analog.values.shape[1] == edited.frames
        for event in (event for event in edited.events if event.label not in ("Footstep", "Hit")):  # those are new
            assert np.interp(event.frame, np.arange(edited.frames), captured) == pytest.approx(take.frames / 2, abs=1)
        for named in (named for named in edited.ranges if named.name == STRIDE.name):
            np.testing.assert_allclose(sorted(captured[[named.start, named.end]]), [STRIDE.start, STRIDE.end], atol=4)
        for kept in (*edited.notes, *edited.accepted):
            if not step.startswith(("add-note", "accept", "cycle")):
                np.testing.assert_allclose(sorted(captured[[kept.start, kept.end]]), [200, 320], atol=4)
        added_in_front = int(step.startswith("add-t-pose"))
        assert edited.timebase.start + edited.timebase.seconds(added_in_front) == pytest.approx(
            np.nanmin(captured) / take.fps
        )


PARTS = {
    "marker": lambda take: len(take.markers),
    "scalar": lambda take: len(take.scalars),
    "analog": lambda take: take.analog is not None and bool(take.analog.values.any()),
    "event": lambda take: len(take.events),
    "range": lambda take: len(take.ranges),
    "note": lambda take: len(take.notes),
    "accept": lambda take: len(take.accepted),
    "layer": lambda take: sum(len(own.layers) for own in (take.sequence.sources if take.sequence else [take])),
    "video": lambda take: take.media.video is not None,
    "sound": lambda take: take.media.sound is not None,
    "stabilized": lambda take: len(take.stabilized),
}
"""How much a take has of each part, by the word that a warning would use for it."""
REMOVES = {
    "delete-markers": {"marker"},
    "merge-markers": {"marker"},
    "label": {"marker"},
    "remove-range": {"range"},
    "clips": {"range"},
    "remove-note": {"note"},
    "remove-event": {"event"},
    "unaccept": {"accept"},
    "detach-media": {"video"},
    "merge-layer": {"layer"},
    "remove-layer": {"layer"},
    "flatten": {"layer"},
    "remove-clip": {"layer"},
    "new-take": set(PARTS),
    "calibrate": set(PARTS),
}
"""What it is the very purpose of an operation to leave behind."""


def dangling_names(take):
    named = {*(one.target for one in take.accepted), *(one.joint for one in take.contacts or ())}
    named |= {*take.stabilized, *take.stabilized_markers, *take.solves, *take.marker_roles}
    return named - {*take.skeleton.names, *take.non_joint_names}


def test_parts_survive_or_are_named_in_a_warning(take, step):
    result = do(take, step, other=OTHER)
    said, cut = " ".join(result.warnings).lower(), set()
    frames = [np.arange(take.frames) if one.capture_frames is None else one.capture_frames for one in result.takes]
    for words, frame in ((["event"], take.frames / 2), (["range", "note", "accept"], 260)):
        if not (np.abs(np.concatenate(frames) - frame) < 4).any():
            cut.update(words)
    lost = {word for word, count in PARTS.items() if sum(map(count, result.takes)) < count(take)}
    assert not {word for word in lost - cut - REMOVES.get(step.split()[0], set()) if word not in said}
    assert all(dangling_names(edited) <= dangling_names(take) for edited in result.takes)


def test_keys_and_samples_agree_and_any_baking_is_told(take, step):
    result = do(take, step, other=OTHER)
    for edited in result.takes:
        for channel, keys in edited.keys.items():
            np.testing.assert_array_equal(edited.curves[channel], keys.sampled(edited.frames))
        assert {channel.target for layer in edited.layers for channel in layer.curves} <= set(edited.skeleton.names)
        if (take.keys.keys() & edited.curves.keys()) - edited.keys.keys():
            assert parse(step)[0].bakes or "baked" in result.warnings[-1]


@pytest.mark.parametrize("frames", [1, 2, 5])
def test_a_tiny_take_gives_a_result_or_a_plain_refusal(take, step, frames):
    tiny = do(take, f"trim end={frames - 1}").take
    operation, selection = parse(step)
    try:
        result = run(with_other(operation), tiny, replace(selection, start=None, end=None))
    except MocapError as error:
        assert "valid value" not in str(error)
    else:
        assert all(edited.frames >= 1 for edited in result.takes)


def test_a_take_of_markers_alone_gives_a_result_or_a_plain_refusal(step):
    take = marker_take(frames=480)
    with suppress(MocapError):
        for edited in do(take, step, other=OTHER).takes:
            assert edited.markers


def test_the_reference_page_is_current(capsys):
    main(["ops", "--markdown"])
    page = Path(__file__).parents[2] / "docs" / "reference" / "operations.md"
    assert page.read_text(encoding="utf-8") == capsys.readouterr().out
