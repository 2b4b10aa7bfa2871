"""Layers and repairs on a sequence, and its seams."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.root_motion.trajectory import mean_heading
from mocap_studio.algorithms.sequence.render import render_sequence
from mocap_studio.algorithms.sequence.seams import GOOD_CM, POOR_CM, seams_of
from mocap_studio.algorithms.sequence.sources import following
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.operations.sequences.repairs import rendered_anew
from mocap_studio.project.file import codec
from tests.builders import do, oracle_points
from tests.operations.test_sequences import cut
from tests.projects import assert_identical
from tests.sequences import assert_seamless, walks

INTO = 120
"""Frames into the second clip."""


@pytest.fixture(scope="module")
def three():
    return cut("add-clip take=b", "add-clip take=c")


@pytest.fixture(scope="module")
def corrected(three):
    at = three.sequence.clip(2).start + INTO
    return cut(
        f"offset channels=Head.rx amount=30 start={at - 10} end={at + 10}",
        f"offset-limb joints=LeftHand x=6 y=12 at={at} falloff=0.3",
        f"turn-joint joints=RightArm z=20 at={at} falloff=0.3",
        take=three,
    )


def changes(take):
    """(frames, points): how far the corrections move each point."""
    clean = render_sequence(take, take.sequence)
    return np.linalg.norm(oracle_points(flatten(take)) - oracle_points(clean), axis=2)


def reopened(take):
    arrays = []
    data = codec.encode(take, lambda array: arrays.append(array) or str(len(arrays) - 1))
    return codec.decode(data, lambda name: arrays[int(name)])


@pytest.mark.parametrize(
    "steps",
    [
        ["nudge-clip clip=2 frames=7 turn=80 x=10"],
        ["reorder-clip clip=2 place=1"],
        ["remove-clip clip=1 ripple=yes"],
        ["trim-clip clip=2 in=40"],
        ["split-clip clip=2 at=260", "nudge-clip clip=4 frames=30"],
        ["set-clip clip=2 repeats=2"],
    ],
)
def test_corrections_stay_with_their_moment_of_the_clip(corrected, steps):
    was, edited = corrected.sequence.clip(2), cut(*steps, take=reopened(corrected))
    now = edited.sequence.clip(4 if "split" in steps[0] else 2)
    at, then = round(now.start + INTO + (was.offset - now.offset) * 60), was.start + INTO
    assert np.abs(changes(edited)[at - 25 : at + 25] - changes(corrected)[then - 25 : then + 25]).max() < 0.3
    assert np.delete(changes(edited), np.s_[at - 25 : at + 25], axis=0).max() < 0.01
    assert [len(keys) for keys in edited.layers[0].curves.values()] == [3, 3, 3]


def test_an_offset_turns_with_its_clip(corrected):
    turned = cut("nudge-clip clip=2 turn=90", take=corrected)
    offset = [keys.values[1] for keys in turned.layers[0].curves.values()]
    assert offset == pytest.approx([0, 12, -6], abs=0.05)


def test_they_say_when_their_frames_are_gone_and_a_repair_returns_with_them(corrected):
    result = do(corrected, "trim-clip clip=2 out=80")
    said = " ".join(result.warnings)
    assert "Offset, step 3, no longer applies" in said and "LeftHand on IK no longer apply" in said
    assert changes(result.take).max() < 0.01
    assert changes(cut("trim-clip clip=2 out=200", take=result.take)).max() > 5


def with_take(take, source):
    """As the window has it when the second clip's take changes, in a project that is opened again."""
    take = reopened(take)
    return rendered_anew(take, following(take.sequence, {take.sequence.clip(2).take: source}), lambda _: None)[0]


def away(take):
    return {one.channel.target for one in take.sequence.authored if one.away}


@pytest.mark.parametrize("trim", ["end=80", "end=150", "start=135", "end=3"])
def test_keys_return_as_they_were_with_the_frames_of_their_take(corrected, trim):
    whole = walks()["b"]
    back = with_take(with_take(corrected, cut(f"trim {trim}", take=whole)), whole)
    assert not away(back)
    assert_identical(back.layers, corrected.layers)


def test_keys_that_are_away_outlast_edits_of_their_curves_and_a_new_name(corrected):
    short = with_take(corrected, cut("trim end=60", take=walks()["b"]))
    assert away(short) == {"LeftHand", "RightArm"} and changes(short).max() < 0.01
    drag = "offset-limb joints=LeftHand y=5 at=60 falloff=0.3"
    short = cut(drag, "nudge-clip clip=3 x=1", "nudge-clip clip=3 x=-1", take=short)
    short = replace(short, layers=tuple(replace(layer, name=f"My {layer.name}") for layer in short.layers))
    back = with_take(short, walks()["b"])
    assert np.abs(changes(back) - changes(cut(drag, take=corrected))).max() < 0.3


def test_keys_of_a_deleted_layer_do_not_return(corrected):
    short = replace(with_take(corrected, cut("trim end=60", take=walks()["b"])), layers=())
    back = with_take(short, walks()["b"])
    assert not back.layers and not back.sequence.authored


@pytest.mark.parametrize("steps", [["trim start=1"], ["trim start=17"], ["trim start=17", "smooth"]])
def test_a_clip_and_its_corrections_keep_their_moment_on_a_capture_that_starts_later(corrected, steps):
    whole = walks()["b"]
    replaced = with_take(corrected, replace(cut(*steps, take=whole), timebase=whole.timebase))
    at = corrected.sequence.clip(2).start + INTO
    assert np.abs(oracle_points(flatten(replaced)) - oracle_points(flatten(corrected)))[at - 25 : at + 25].max() < 2
    back = with_take(replaced, whole)
    np.testing.assert_allclose(oracle_points(flatten(back)), oracle_points(flatten(corrected)), atol=1e-5)


def test_a_take_that_only_gets_another_clock_plays_as_before(corrected):
    whole = walks()["b"]
    replaced = with_take(corrected, replace(whole, timebase=whole.timebase.from_frame(-20)))
    np.testing.assert_allclose(oracle_points(flatten(replaced)), oracle_points(flatten(corrected)), atol=1e-5)


@pytest.mark.parametrize("step", ["mirror", "reverse", "smooth", "transform x=120 turn=20"])
def test_an_edit_that_keeps_the_clock_does_not_slip_a_clip(three, step):
    clip = three.sequence.clip(2)
    assert following(three.sequence, {clip.take: cut(step, take=walks()["b"])}).clip(2).offset == clip.offset


def test_a_new_clip_does_not_inherit_from_a_deleted_one_of_its_number(three):
    at = three.sequence.clip(3).start + 90
    steps = f"offset channels=Head.rx amount=30 start={at} end={at + 20}", "remove-clip clip=3", "add-clip take=c"
    assert changes(cut(*steps, take=three)).max() == 0


def test_a_correction_that_a_trim_cuts_through_leaves_no_pop(corrected):
    trimmed = cut(f"trim-clip clip=2 in={round(corrected.sequence.clip(2).offset * 60) + INTO}", take=corrected)
    hand = changes(trimmed)[:, trimmed.skeleton.index("LeftHand")]
    assert hand.max() > 5 and np.abs(np.diff(hand)).max() < 1.5


def test_a_despike_leaves_no_trace_once_its_source_is_mended():
    clean = walks()["b"]
    popped = do(clean, "offset channels=LeftArm.rx amount=40 start=130 end=130 falloff=0").take
    mended = cut("despike", take=do(walks()["a"], "add-clip take=b", b=popped).take)
    assert len(mended.sequence.repairs) == 1 and changes(mended).max() > 5
    followed, _ = rendered_anew(
        mended, following(mended.sequence, {mended.sequence.clip(2).take: clean}), lambda _: None
    )
    assert changes(followed).max() < 0.01


def test_what_was_restored_stays_so(corrected):
    restored = cut("restore joints=Head,LeftHand,RightArm", "nudge-clip clip=2 frames=5", take=corrected)
    assert restored.sequence and changes(restored).max() < 0.1


def test_a_seam_tells_clips_in_step_from_clips_out_of_step(three):
    (good, _), (poor, _) = (
        seams_of(three),
        seams_of(cut("nudge-clip clip=2 frames=-28", take=three)),
    )
    assert good.pose_cm < GOOD_CM and poor.pose_cm > min(POOR_CM, 3 * good.pose_cm)
    played = oracle_points(three)
    assert np.abs(oracle_points(good.sides[0])[0] - played[good.start]).max() < 0.5
    assert np.abs(oracle_points(good.sides[1])[-1] - played[good.start + good.sides[1].frames - 1]).max() < 0.5


def test_a_nudge_moves_and_turns_a_clip_without_a_seam(three):
    at, moved = three.sequence.clip(2).start + INTO, cut("nudge-clip clip=2 x=6 z=-4", take=three)
    assert (oracle_points(moved) - oracle_points(three))[at, 0] == pytest.approx([6, 0, -4], abs=0.01)
    turned = cut("nudge-clip clip=2 turn=10", take=three)
    headings = [mean_heading(replace(take, layers=()), slice(at, at + 1)) for take in (three, turned)]
    assert np.degrees(headings[1] - headings[0]) == pytest.approx(10, abs=0.01)
    assert_seamless(moved)
    assert_seamless(turned)


def test_a_repair_keeps_its_moment_when_an_earlier_move_of_its_clip_is_taken_out(three):
    at = three.sequence.clip(2).start + INTO
    repair = "offset channels=Head.rx amount=30 start={0} end={0}".format
    revised = cut("nudge-clip clip=2 frames=15", repair(at + 15), "remove-step step=3", take=three)
    assert np.allclose(changes(revised), changes(cut(repair(at), take=three)))
