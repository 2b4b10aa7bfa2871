from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.cli import main
from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.pose import world_pose
from mocap_studio.project.file import codec
from tests.builders import do, oracle_points

LIFT = "joints=LeftFoot y=12 z=5 at=200"


def after(take, *steps):
    for step in steps:
        take = do(take, step).take
    return take


def points(take):
    return oracle_points(flatten(take)) * take.space.cm_per_unit


def offset_of(take, name="LeftFoot"):
    """(frames, 3): what the layers add to a joint's path."""
    return (points(take) - points(replace(take, layers=())))[:, take.skeleton.index(name)]


@pytest.fixture(scope="module")
def walk():
    return demo_take()


@pytest.fixture(scope="module")
def lifted(walk):
    return after(walk, f"offset-limb {LIFT}")


def test_three_keys_give_the_pose_that_reach_gives(walk, lifted):
    assert [len(keys) for keys in lifted.layers[0].curves.values()] == [3, 3, 3]
    assert np.abs(points(lifted) - points(after(walk, f"reach {LIFT} dense=true"))).max() < 1e-6
    assert offset_of(lifted)[200] == pytest.approx([0, 12, 5], abs=1e-6)


def test_a_knee_posed_alone_is_where_it_is_in_the_whole_body(lifted):
    knee = lifted.skeleton.index("LeftLeg")
    assert np.allclose(world_pose(lifted, joints=[knee]).points[:, 0].T, oracle_points(flatten(lifted))[:, knee])


def test_it_follows_the_motion_beneath(lifted):
    smoothed = after(lifted, "smooth cutoff=1.5")
    assert np.abs(points(smoothed) - points(lifted))[200].max() > 1
    assert offset_of(smoothed)[200] == pytest.approx([0, 12, 5], abs=1e-6)


@pytest.mark.parametrize(
    "step",
    [
        "trim start=180 end=300",
        "reverse",
        "resample fps=30",
        "mirror",
        "transform turn=70 x=30 scale=1.5",
        "transform turn=70 start=100 end=260",
        "convert-space units=m up=z",
        "root-motion",
        "set-rest-pose",
        "add-t-pose",
    ],
)
def test_it_stays_a_few_keys_through_other_edits(lifted, step):
    kept = after(lifted, step)
    assert np.abs(points(kept) - points(after(lifted, "flatten", step))).max() < 0.1
    assert kept.layers[0].chains and max(map(len, kept.layers[0].curves.values())) <= 8


def test_it_is_stored(lifted):
    arrays = []
    data = codec.encode(lifted, lambda array: arrays.append(array) or str(len(arrays) - 1))
    opened = codec.decode(data, lambda name: arrays[int(name)])
    assert opened.layers[0].chains == lifted.layers[0].chains and np.array_equal(points(opened), points(lifted))


def test_keys_move_add_up_and_go(walk, lifted):
    moved = after(lifted, "move-offset-key joints=LeftFoot at=200 to=210 y=2", f"offset-limb {LIFT[:-2]}10")
    assert offset_of(moved)[210] == pytest.approx([0, 26, 10], abs=1e-6) and len(moved.layers) == 1
    assert offset_of(after(lifted, "move-keys layer=IK channels=oy start=200 end=200 amount=3"))[
        200, 1
    ] == pytest.approx(15)
    assert not after(lifted, "delete-offset-key joints=LeftFoot at=200").layers[0].curves
    assert np.abs(offset_of(after(lifted, "zero-key at=215"))[215:]).max() < 1e-6
    with pytest.raises(MocapError, match="no offset key on frame 190"):
        do(lifted, "delete-offset-key joints=LeftFoot at=190")


def test_restore_takes_it_back(walk, lifted):
    assert not after(lifted, "restore joints=LeftFoot").layers[0].curves
    half = offset_of(after(lifted, "restore start=200 end=400 feather=0.1"))
    assert np.abs(half[225:]).max() < 0.02 and np.allclose(half[:199], offset_of(lifted)[:199])


@pytest.mark.parametrize("layer", ["", "layer=IK"])
def test_a_path_is_moved_as_it_plays_beneath_or_above(lifted, layer):
    moved = after(lifted, f"move-path joints=LeftFoot y=4 start=200 end=200 {layer}")
    assert (points(moved) - points(lifted))[200, lifted.skeleton.index("LeftFoot")] == pytest.approx([0, 4, 0], abs=0.1)
    assert moved.layers[0] is lifted.layers[0]


def test_it_merges_with_a_pose_above(lifted):
    posed = after(lifted, "turn-joint joints=LeftUpLeg x=10 at=200", f"offset-limb {LIFT}")
    assert [layer.mode for layer in posed.layers] == ["offset", "additive", "offset"]
    assert np.abs(points(after(posed, "merge-layer", "merge-layer")) - points(posed)).max() < 0.05


def test_it_moves_with_its_frames_onto_a_replaced_source(walk, lifted):
    corrected = replace(after(walk, "trim start=30", "smooth cutoff=5"), history=(), origin=None, id="other")
    replaced = do(lifted, "replace-source with=corrected", corrected=corrected).take
    assert offset_of(replaced)[170] == pytest.approx([0, 12, 5], abs=1e-6)


def test_the_command_line_edits_it_in_a_project_and_exports_it(walk, tmp_path):
    source, project, output = (str(tmp_path / name) for name in ("walk.bvh", "walk.mocap", "out.fbx"))
    registry.write(walk, tmp_path / "walk.bvh")
    assert main(["apply", source, "-o", project, "--do", f"offset-limb {LIFT}"]) == 0
    assert main(["apply", project, "-o", output, "--do", "move-offset-key joints=LeftFoot at=200 y=3"]) == 0
    lift = points(registry.read(tmp_path / "out.fbx").takes[0]) - points(walk)
    assert lift[200, walk.skeleton.index("LeftFoot")] == pytest.approx([0, 15, 5], abs=0.02)


def test_a_path_pulled_out_of_reach_beneath_it_falls_short_and_says_so(walk):
    raised, lower = (
        after(walk, "offset-limb joints=LeftHand y=9 at=200"),
        "move-path joints=LeftHand y=-8 start=200 end=200",
    )
    result = do(raised, lower)
    assert np.allclose(points(replace(result.take, layers=())), points(after(walk, lower)))
    assert "could not reach" in result.warnings[0]


def test_on_a_layer_at_half_weight_the_foot_still_moves_as_far_as_asked(lifted):
    more = after(lifted, "layer-weight weight=0.5", "offset-limb joints=LeftFoot y=3 at=200")
    assert len(more.layers) == 1 and offset_of(more)[200] == pytest.approx([0, 9, 2.5], abs=1e-6)
