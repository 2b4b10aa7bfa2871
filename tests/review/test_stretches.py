"""What the review reel plays, and what rejecting a stretch gives back."""

from dataclasses import replace

import numpy as np

from mocap_studio.demo.faulty_walk import JITTER, POP, demo_take
from mocap_studio.formats import registry
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from mocap_studio.operations.core.running import run
from mocap_studio.progress import silent
from mocap_studio.review.mending import mend_take, open_faults
from mocap_studio.review.stretches import stretches_of
from tests.builders import CORPUS, do, needs_corpus


def rejected(take, stretch):
    operation, selection = stretch.rejection(take)
    return run(operation, take, selection).take


def apart(take, other, first, last):
    frames = np.arange(first, last + 1)
    return np.abs(world_pose(take, frames).points - world_pose(other, frames).points).max()


def test_one_stretch_of_a_step_is_restored_alone_and_then_plays_no_more():
    take, channel = do(demo_take(), "trim end=280").take, Channel(POP.joint, "rx")
    twice = replace(
        take,
        curves={**take.curves, channel: take.curves[channel] + 40 * (np.arange(281) == 20)},
        history=(),
        origin=None,
        capture_frames=None,
    )
    mended = do(twice, "despike").take
    first, second = stretches_of(mended)
    after = rejected(mended, first)
    assert after.history[-1].operation == "restore" and apart(after, twice, first.place.start, first.place.end) < 1e-6
    assert apart(after, mended, *second.played) < 1e-9 < 5 < apart(after, twice, *second.played)
    assert [one.place for one in stretches_of(after)] == [second.place]


def test_a_stretch_follows_a_change_of_rate_and_a_rejected_one_is_left_out():
    take = do(do(demo_take(), "auto-clean feet=false").take, "resample fps=60").take
    pop, jitter = stretches_of(take)
    assert abs(pop.place.start - POP.start / 2) <= 1 and pop.ghost.frames == take.frames
    assert [one.place.start for one in stretches_of(rejected(take, pop))] == [jitter.place.start]
    assert abs(jitter.place.start - JITTER.start / 2) < 15


def test_a_stretch_shows_what_its_step_alone_did():
    cleaned = take = do(demo_take(), "auto-clean feet=false").take
    for step in (
        "offset-limb joints=RightHand y=15",
        "move-offset-key joints=RightHand y=2",
        "offset-limb joints=LeftHand y=20",
    ):
        take = do(take, f"{step} at={POP.start}").take
    by_step = {one.index: one for one in reversed(stretches_of(take))}
    pop = by_step[0]
    assert pop.description == stretches_of(cleaned)[0].description
    assert apart(pop.figure_in(take), cleaned, *pop.played) < 1e-9
    key = by_step[2]
    assert key.movement.joint.startswith("Right") and key.movement.distance < 5 and key.edited == ("RightHand",)


def test_an_offset_that_was_restored_plays_no_more():
    lifted = do(demo_take(), "offset-limb joints=RightHand y=15 at=300").take
    assert stretches_of(lifted) and not stretches_of(do(lifted, "restore").take)


def test_mending_a_take_spares_what_was_accepted():
    take = do(demo_take(), f"accept kind=pop target={POP.joint} start={POP.start} end={POP.end}").take
    mended = mend_take(take, silent).take
    assert not open_faults(mended, silent) and apart(mended, take, POP.start, POP.end) < 1e-9


@needs_corpus
def test_locked_feet_and_single_repairs_of_a_real_capture_can_be_rejected():
    capture = registry.read(next(CORPUS.rglob("cmu_16_01_jump.bvh"))).takes[0]
    take = do(capture, "auto-clean").take
    *repairs, feet = stretches_of(take)
    assert rejected(take, feet).history[0].parameters["feet"] is False
    one = next(stretch for stretch in repairs if stretch.singly).singly[0]
    assert len(rejected(take, one).history[0].parameters["reject"]) == 1
