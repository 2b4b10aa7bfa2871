"""Blends, transitions and sequences of takes that have other skeletons."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.blend import conforming
from mocap_studio.algorithms.root_motion.placement import floor_height
from mocap_studio.errors import MocapError
from mocap_studio.formats.registry import read
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.time_map import retime
from tests.builders import CORPUS, do, needs_corpus, swaying_take
from tests.gestures import WALK, clapping, place, reshaped
from tests.sequences import assert_seamless


def stranger(take):
    """With other names, size, units and up axis."""
    for step in ("rename-joints find=Spine to=Back", "set-space size=1.2", "convert-space units=m up=z"):
        take = do(take, step).take
    return replace(take, name="other", id="other")


OTHER = stranger(WALK)


@pytest.mark.parametrize("step", ["transition to=b", "blend with=b", "match-pose to=b frame=90", "add-clip take=b"])
def test_another_skeleton_gives_what_our_own_does_and_a_warning(step):
    ours, theirs = (do(WALK, step, b=other) for other in (WALK, OTHER))
    assert theirs.take.skeleton.names == WALK.skeleton.names
    assert sum("b has another skeleton, so it was retargeted" in warning for warning in theirs.warnings) == 1
    assert not any("retargeted" in warning for warning in ours.warnings)
    for joint in ("LeftHand", "RightFoot", "Head"):
        np.testing.assert_allclose(place(theirs.take, joint), place(ours.take, joint), atol=1.5)


def test_align_takes_the_timing_of_another_skeleton():
    result = do(WALK, "align to=b", b=retime(OTHER, np.arange(0, OTHER.frames - 1, 0.8)))
    assert np.median(np.diff(result.source_frames)) == pytest.approx(0.8, abs=0.03)
    assert "retargeted" in result.warnings[0]


def test_the_same_names_in_another_rest_pose_are_retargeted():
    skeleton = WALK.skeleton
    for name, length in (("LeftForeArm", 29.0), ("LeftHand", 25.0)):
        joint = skeleton.index(name)
        skeleton = skeleton.with_joint(joint, replace(skeleton[joint], offset=(0.6 * length, -0.8 * length, 0.0)))
    drooping = replace(WALK, skeleton=skeleton)
    np.testing.assert_allclose(*(place(t, "LeftHand") for t in (conforming.conform(drooping, WALK), drooping)), atol=1)


def test_a_clap_that_is_mixed_in_still_meets():
    claps = clapping()
    mixed = conforming.conform(stranger(claps), reshaped(WALK, 0.8, 1.3))
    assert np.linalg.norm(place(mixed, "LeftHand") - place(mixed, "RightHand"), axis=0)[60] == pytest.approx(
        12, abs=0.3
    )


def test_it_stands_on_the_floor_of_this_take():
    raised = WALK.with_curves({Channel("Hips", "ty"): WALK.curves[Channel("Hips", "ty")] + 30})
    levels = (floor_height(take, (0, take.frames - 1)) for take in (conforming.conform(OTHER, raised), raised))
    assert next(levels) == pytest.approx(next(levels), abs=0.5)


def test_a_sequence_retargets_a_take_once(monkeypatch):
    calls, retargeted = [], conforming.retarget
    monkeypatch.setattr(conforming, "retarget", lambda *takes: calls.append(1) or retargeted(*takes))
    take = do(WALK, "add-clip take=b", b=OTHER).take
    assert_seamless(take)
    for step in ("slip-clip clip=2 in=5", "move-clip clip=2 at=300", "join-clip clip=2", "add-clip take=b"):
        take = do(take, step, b=OTHER).take
    assert len(calls) == 1


def test_a_sequence_says_when_it_loses_the_clip_that_gave_its_skeleton():
    result = do(do(WALK, "add-clip take=b", b=OTHER).take, "remove-clip clip=1")
    assert result.take.skeleton.names == OTHER.skeleton.names
    assert result.warnings == ("The sequence now has the skeleton of b.",)


def test_what_is_no_humanoid_is_refused_with_the_reason():
    with pytest.raises(MocapError, match=r"another skeleton.*b does not look like a humanoid"):
        do(WALK, "transition to=b", b=swaying_take())


@needs_corpus
@pytest.mark.parametrize("name", ["fbx/mixamo_walk_binary.fbx", "bvh/bandai_namco_walk.bvh"])
def test_walks_of_real_rigs_join_closely(name):
    take, other = (read(CORPUS / file).takes[0] for file in ("bvh/cmu_02_01_walk.bvh", name))
    result = do(take, "transition to=b", b=other)
    assert result.take.skeleton.names == take.skeleton.names
    assert not any("may show" in warning for warning in result.warnings)
