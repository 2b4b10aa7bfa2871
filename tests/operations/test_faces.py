"""Stabilizing, face joints and blend shapes, on a generated face whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import lsq_linear
from scipy.spatial.transform import Rotation

from mocap_studio.algorithms.face import blend_shapes
from mocap_studio.cli import main
from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.model.annotations import NamedRange
from mocap_studio.model.channels import VALUE
from mocap_studio.model.markers import marker_filled, marker_positions, with_markers, without_markers
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel, Joint, Skeleton
from mocap_studio.model.space import Space
from tests.builders import do
from tests.faces import MARKERS, NEUTRAL, SHAPES, SKULL, acting, example_take, face_take, head_path

TRUTH = acting(4)
FACE, EXAMPLES = face_take(TRUTH), example_take()
OFFSETS = np.stack(list(SHAPES.values()), axis=-1) @ TRUTH
EXACT = "solve-shapes examples=poses sparsity=0 smoothing=0"


def hidden(take, names, start, end):
    positions = marker_positions(take, names=names)
    positions[..., start : end + 1] = np.nan
    return with_markers(take, names, positions)


def weights_of(take):
    return np.array([take.curves[Channel(name, VALUE)] for name in SHAPES])


def stage(take):
    return take.space.to_stage(marker_positions(take))


def held_as_on(frame):
    turns, places = head_path(FACE.frames, FACE.fps, 0)
    return (
        np.einsum("ab,bnf->anf", turns[frame].as_matrix(), NEUTRAL[..., None] + OFFSETS) + places[frame, :, None, None]
    )


def face_joints(take):
    return take.space.to_stage(world_pose(take, joints=[take.skeleton.index(f"{m}_joint") for m in MARKERS]).positions)


@pytest.mark.parametrize("space", [Space(), Space("z", 0.1)])
@pytest.mark.parametrize("choice", ["", "markers=*Band,*Temple"])
def test_stabilizing_leaves_the_expression_alone(space, choice):
    result = do(face_take(TRUTH, space=space), f"stabilize neutral=10 {choice}")
    np.testing.assert_allclose(stage(result.take), held_as_on(10), atol=1e-6)
    assert not result.warnings


def test_the_skull_is_found_through_noise_although_the_jaw_is_rigid_too():
    still = do(face_take(TRUTH, noise=0.1), "stabilize neutral=0-30").take
    truth = do(FACE, "stabilize neutral=0-30").take
    assert np.sqrt(np.mean((stage(still) - stage(truth)) ** 2)) < 0.15


def test_the_face_stands_in_for_a_hidden_skull_and_a_blackout_is_told():
    result = do(hidden(hidden(FACE, SKULL, 100, 112), MARKERS[2:], 300, 304), f"stabilize markers={','.join(SKULL)}")
    assert [(place.start, place.end) for place in result.places] == [(100, 112), (300, 304)]
    assert np.nanmax(np.abs(stage(result.take) - held_as_on(0))) < 0.1
    assert np.isnan(stage(result.take)[:, 0, 100:113]).all()
    assert np.flatnonzero(marker_filled(result.take)[0]).tolist() == [300, 301, 302, 303, 304]


def test_only_the_face_is_held_and_a_loose_skull_marker_is_named():
    result = do(FACE, "stabilize face=L_* markers=*Temple,*Band,Bridge,Top,Chin")
    assert result.take.curves["R_Cheek", "px"] is FACE.curves["R_Cheek", "px"]
    assert "not rigid: Chin" in result.warnings[0]


@pytest.mark.parametrize("suffix", ["bvh", "fbx", "glb"])
def test_face_joints_play_the_capture_again_after_export(tmp_path, suffix):
    driven = do(do(face_take(TRUTH, space=Space("z", 0.1)), "stabilize").take, "drive-joints").take
    np.testing.assert_allclose(face_joints(driven), stage(FACE), atol=1e-6)
    registry.write(driven, path := tmp_path / f"face.{suffix}")
    back = registry.read(path).takes[0]
    np.testing.assert_allclose(
        face_joints(replace(back, space=driven.space) if suffix == "bvh" else back), stage(FACE), atol=1e-3
    )


def test_markers_that_still_travel_with_a_head_joint_drive_joints_too():
    travelling = with_markers(do(FACE, "stabilize").take, MARKERS, marker_positions(FACE))
    np.testing.assert_allclose(face_joints(do(travelling, "drive-joints head=Head").take), stage(FACE), atol=1e-6)


def test_a_rig_gives_its_names_axes_and_size_and_the_gain_multiplies():
    turn, names = Rotation.from_euler("xz", (90, 40), True), ["jaw" if m == "Chin" else f"rig:{m}" for m in MARKERS]
    places = turn.apply(NEUTRAL.T) * 2 / 100
    joints = [Joint("skull", -1, (0, 1, 0)), *(Joint(name, 0, tuple(at)) for name, at in zip(names, places))]
    rig = replace(FACE, skeleton=Skeleton(tuple(joints)), curves={}, space=Space("z", 100))
    driven = do(do(FACE, "stabilize").take, "drive-joints rig=rig names=Chin=jaw gain=0.5", rig=rig).take
    chin = np.array([driven.curves["jaw", kind] for kind in ("tx", "ty", "tz")]).T
    row = MARKERS.index("Chin")
    np.testing.assert_allclose(chin, turn.apply(2 * NEUTRAL[:, row] + OFFSETS[:, row].T), atol=1e-6)


def test_known_weights_come_back_whatever_the_units_and_the_prefix():
    poses = example_take(space=Space("z", 0.1))
    poses = replace(poses, curves={Channel(f"Ann:{c.target}", c.kind): values for c, values in poses.curves.items()})
    np.testing.assert_allclose(weights_of(do(FACE, EXACT, poses=poses).take), TRUTH, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_with_a_millimetre_of_noise_the_rms_error_of_the_weights_is_under_two_hundredths(seed):
    truth, poses = acting(10, seed=seed), example_take(noise=0.1, seed=100 + seed)
    result = do(face_take(truth, noise=0.1, seed=seed), "solve-shapes examples=poses", poses=poses)
    found = weights_of(result.take)
    assert np.sqrt(np.mean((found - truth) ** 2)) < 0.02
    assert found.min() >= 0 and found.max() <= 1
    assert not result.warnings and not result.places


def test_the_bounded_solve_is_the_optimum():
    random = np.random.default_rng(0)
    columns = random.normal(size=(60, 14, 12)) + 2 * random.normal(size=(60, 14, 1))
    targets = 3 * random.normal(size=(60, 14))
    found = blend_shapes.bounded(columns.transpose(0, 2, 1) @ columns, np.einsum("fab,fa->fb", columns, targets))
    np.testing.assert_allclose(found, [lsq_linear(a, b, (0, 1), "bvls").x for a, b in zip(columns, targets)], atol=1e-6)


def test_hidden_markers_are_left_out_and_an_unseen_shape_has_a_gap():
    gappy = hidden(hidden(FACE, ["Chin", "L_Corner", "Top"], 50, 400), ["L_LidUp"], 200, 220)
    result = do(gappy, EXACT, poses=EXAMPLES)
    assert [(place.joint, place.start, place.end) for place in result.places] == [("blinkLeft", 200, 220)]
    assert np.isnan(weights_of(result.take)).sum() == 21
    assert np.nanmax(np.abs(weights_of(result.take) - TRUTH)) < 1e-3


def test_examples_may_be_single_frames_or_ranges_of_the_take_itself():
    poses = face_take(np.eye(len(SHAPES) + 1)[1:], seed=5)
    for names in (SHAPES, ["Neutral", *SHAPES]):
        np.testing.assert_allclose(
            weights_of(do(FACE, f"{EXACT} shapes={','.join(names)}", poses=poses).take), TRUTH, atol=1e-4
        )
    own = weights_of(do(do(EXAMPLES, "stabilize").take, "solve-shapes").take)
    np.testing.assert_allclose(own[:, 60::120], np.eye(len(SHAPES) + 1)[1:], atol=0.01)


def test_markers_put_on_anew_need_the_takes_own_neutral():
    turns = head_path(FACE.frames, FACE.fps, 0)[0]
    moved = with_markers(
        FACE, ["L_LidUp"], marker_positions(FACE, names=["L_LidUp"]) + turns.apply([0, -0.3, 0]).T[:, None]
    )
    assert np.abs(weights_of(do(moved, EXACT, poses=EXAMPLES).take) - TRUTH).max() > 0.2
    np.testing.assert_allclose(
        weights_of(do(moved, f"{EXACT} own-neutral=0-20", poses=EXAMPLES).take), TRUTH, atol=1e-3
    )


def test_twin_shapes_and_an_expression_without_an_example_are_told():
    ranges = [named for named in EXAMPLES.ranges if named.name != "browUpLeft"] + [NamedRange("yawn", 150, 200)]
    result = do(FACE, "solve-shapes examples=poses", poses=replace(EXAMPLES, ranges=tuple(ranges)))
    assert "jawOpen and yawn are nearly the same" in result.warnings[0]
    assert result.places[0].joint.startswith("L_Brow")


@pytest.mark.parametrize(
    ("take", "step", "message"),
    [
        (FACE, "stabilize markers=Top,Chin", "three markers or more"),
        (FACE, "stabilize neutral=9000", "frames are 0 to 479"),
        (hidden(FACE, SKULL, 0, 5), "stabilize neutral=2 markers=*Band,Top", "hidden or lie on one line"),
        (without_markers(FACE, MARKERS[2:]), "stabilize", "needs three face markers"),
        (do(FACE, "stabilize").take, "stabilize", "already stabilized"),
        (FACE, "drive-joints", "Stabilize the face"),
        (FACE, "solve-shapes", "has no example poses"),
        (FACE, "solve-shapes shapes=a,b", "2 shapes are named"),
        (FACE, "solve-shapes shapes=a@1,a@2", "named twice"),
        (FACE, "solve-shapes shapes=a@1", "differs from the neutral"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_cause(take, step, message):
    with pytest.raises(MocapError, match=message):
        do(take, step)


@pytest.mark.parametrize("suffix", ["csv", "fbx", "glb"])
def test_weights_leave_by_the_command_line_and_read_back(tmp_path, monkeypatch, suffix):
    monkeypatch.chdir(tmp_path)
    registry.write(FACE, tmp_path / "line.c3d")
    registry.write(EXAMPLES, tmp_path / "poses.c3d")
    listing = ",".join(f"{named.name}@{named.start}-{named.end}" for named in EXAMPLES.ranges)
    assert not main(
        ["apply", "line.c3d", "-o", f"out.{suffix}", "--do", f"solve-shapes examples=poses.c3d shapes={listing}"]
    )
    back = registry.read(tmp_path / f"out.{suffix}").takes[0]
    assert (back.scalars, len(back.skeleton)) == (tuple(SHAPES), 0)
    np.testing.assert_allclose(weights_of(back), TRUTH, atol=0.01)
