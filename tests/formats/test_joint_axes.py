"""Joint axes, rest pose and groups, in the formats whose clips go onto characters."""

from dataclasses import replace

import numpy as np
import pytest
from pygltflib import GLTF2

import mocap_studio as ms
from mocap_studio.algorithms.space.space_change import in_space, stood_in
from mocap_studio.cli import main
from mocap_studio.formats import registry
from mocap_studio.formats.gltf.accessors import Accessors
from mocap_studio.formats.gltf.container import Container
from mocap_studio.formats.rigs import rest_matrices
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.skeleton import NO_ROTATION, Channel
from mocap_studio.model.space import Space
from mocap_studio.project.file import codec
from tests.builders import do, keyed_and_layered, swaying_take, with_recordings
from tests.formats.fbx.helpers import Sketch, assert_placed_as, by_ufbx, needs_ufbx, rig_by_ufbx, swinging_chain
from tests.formats.rigged_takes import awkward_take, stage_points

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
BONES = [f"Bone{number}" for number in range(4)]


@pytest.fixture
def source(tmp_path):
    """Y up in centimetres, with rest angles, joint axes and several orders."""

    def each(index, random):
        return {"turned": random.uniform(-70, 70, 3), "PreRotation": random.uniform(-70, 70, 3), "RotationOrder": index}

    return swinging_chain(each)[0].saved(tmp_path / "source.fbx")


def rest_places(path):
    return np.array([rig_by_ufbx(path)["nodes"][name]["world"][3] for name in BONES]).T


@pytest.mark.parametrize("up", ["x", "y"])
def test_standing_a_take_up_moves_nothing_and_changes_no_angle(up):
    for take in (awkward_take(roots=2), replace(keyed_and_layered(with_recordings(swaying_take())), space=Space("z"))):
        stood = stood_in(take, Space(up, take.space.cm_per_unit))
        np.testing.assert_allclose(stage_points(flatten(stood)), stage_points(flatten(take)), atol=1e-9)
        np.testing.assert_allclose(*(one.space.to_stage(marker_positions(one)) for one in (stood, take)))
        assert all(new == old for new, old in zip(stood.skeleton.joints, take.skeleton.joints) if old.parent >= 0)
        assert all((stood.curves[c] == take.curves[c]).all() for c in take.skeleton.channels if c.kind[0] == "r")
        assert len(stood.keys) == len(take.keys)


@needs_ufbx
@pytest.mark.parametrize(
    ("preset", "space"), [("unreal", Space("z")), ("blender", Space("z", 100)), ("unity", Space("y", 100))]
)
def test_a_preset_leaves_all_but_the_top_joint_as_the_character_has_them(source, preset, space):
    take = ms.load(source)
    ms.save(take, path := source.with_stem("clip"), preset=preset)
    before, after = rig_by_ufbx(source)["nodes"], rig_by_ufbx(path)["nodes"]
    for name in BONES[1:]:
        np.testing.assert_allclose(np.multiply(after[name]["offset"], space.cm_per_unit), before[name]["offset"])
        assert abs(np.dot(after[name]["rotation"], before[name]["rotation"])) == pytest.approx(1)
    back = ms.load(path)
    assert [joint.order for joint in back.skeleton.joints] == [joint.order for joint in take.skeleton.joints]
    np.testing.assert_allclose(back.curves[Channel("Bone2", "ry")], take.curves[Channel("Bone2", "ry")], atol=1e-4)
    assert_placed_as(in_space(take, space), by_ufbx(path)["takes"]["source"]["positions"], 1e-3)


@needs_ufbx
def test_the_rest_pose_is_bound_and_survives_orders_axes_gltf_and_projects(source):
    take = do(do(ms.load(source), "convert-space up=z").take, "rotation-order order=YZX").take
    for step in ("step.mocap", "step.glb"):
        ms.save(take, source.with_name(step))
        take = ms.load(source.with_name(step))
    path = source.with_stem("clip")
    assert main(["convert", str(source.with_name("step.glb")), str(path), "--preset", "unreal", "--order", "XZY"]) == 0
    assert {joint.order for joint in ms.load(path).skeleton.joints} == {"XZY"}
    np.testing.assert_allclose(Space("z").to_stage(rest_places(path)), rest_places(source), atol=1e-4)
    rig = rig_by_ufbx(path)
    assert list(rig["bound"]) == BONES
    for name, matrix in rig["bound"].items():
        np.testing.assert_allclose(matrix, rig["nodes"][name]["world"], atol=1e-6)


@needs_ufbx
def test_gltf_binds_in_the_rest_pose(source):
    ms.save(ms.load(source), path := source.with_suffix(".glb"))
    container = Container(path)
    binds = Accessors(container).read(container.root.children("skins")[0], "inverseBindMatrices", 16)
    places = np.linalg.inv(binds.reshape(-1, 4, 4))[:, 3, :3].T
    np.testing.assert_allclose(100 * places, rest_places(source), atol=1e-3)


@needs_ufbx
def test_removing_a_joint_keeps_the_rest_of_the_others_and_a_new_rest_pose_replaces_it(source):
    smaller = do(ms.load(source), "remove-joints joints=Bone1").take
    np.testing.assert_allclose(rest_matrices(smaller.skeleton)[1][:, :3, 3].T, rest_places(source)[:, [0, 2, 3]])
    assert {joint.rest_rotation for joint in do(smaller, "set-rest-pose").take.skeleton.joints} == {NO_ROTATION}


def test_an_earlier_project_has_its_rest_angles_among_its_extras():
    take, arrays = swaying_take(), {}
    first = take.skeleton[0]
    old = replace(take, extras={"fbx": {"up": "y", "rest": {first.name: [first.order, 0, 90, 0]}}})
    data = codec.encode(old, lambda array: arrays.setdefault(key := str(id(array)), array) is array and key)
    opened = codec.decode(data, arrays.__getitem__)
    np.testing.assert_allclose(opened.skeleton[0].rest_rotation, [0.5**0.5, 0, 0.5**0.5, 0])
    assert not opened.extras


def test_takes_of_either_kind_of_up_axis_share_a_file(tmp_path):
    take = swaying_take(10)
    registry.write([take, in_space(take, Space("z")), stood_in(take, Space("z"))], tmp_path / "all.fbx")
    for back in registry.read(tmp_path / "all.fbx").takes:
        np.testing.assert_allclose(stage_points(back), stage_points(take), atol=1e-3)


@needs_ufbx
def test_hips_straight_above_their_root_are_bound_just_aside(tmp_path):
    take = swaying_take(10)
    hips = replace(take.skeleton[1], offset=(0.0, 90.0, 0.0))
    take = replace(take, skeleton=take.skeleton.with_joint(1, hips))
    registry.write(take.with_curves({Channel(hips.name, "ty"): np.linspace(80, 90, 10)}), tmp_path / "clip.fbx")
    rig = rig_by_ufbx(tmp_path / "clip.fbx")
    assert rig["nodes"][hips.name]["offset"] == [0, 90, 0]
    assert 1e-4 < np.linalg.norm(np.subtract(rig["bound"][hips.name], rig["nodes"][hips.name]["world"])) < 1e-3


def grouped(path, top, travels):
    sketch = Sketch()
    group = sketch.model("Rig", kind="Null", turned=(-90, 0, 0))
    bone = sketch.model(top, group)
    sketch.model("Spine", bone, at=(0, 9, 0))
    sketch.animate(bone, "Lcl Rotation", *[[0, 9, 5, 1]] * 3)
    sketch.animate(group, "Lcl Translation", *[[0, 9, 20, 30] if travels else [0] * 4] * 3)
    return ms.load(sketch.saved(path))


@pytest.mark.parametrize(
    ("top", "travels", "is_group"), [("Hips", False, True), ("Hips", True, False), ("root", True, True)]
)
def test_a_null_above_the_bones_is_a_group_unless_it_alone_is_the_root(tmp_path, top, travels, is_group):
    take = grouped(tmp_path / "rig.fbx", top, travels)
    for name in ("clip.fbx", "clip.glb"):
        assert [joint.is_group for joint in take.skeleton.joints] == [is_group, False, False]
        ms.save(take, tmp_path / name)
        back = ms.load(tmp_path / name)
        assert [joint.is_group for joint in back.skeleton.joints] == [is_group, False, False]
        np.testing.assert_allclose(stage_points(back), stage_points(take), atol=1e-3)
    assert len(GLTF2.load(tmp_path / "clip.glb").skins[0].joints) == 3 - is_group


@needs_ufbx
def test_a_still_group_is_no_bone_and_has_no_curves(tmp_path):
    ms.save(grouped(tmp_path / "rig.fbx", "Hips", False), tmp_path / "clip.fbx", preset="unreal")
    rig = rig_by_ufbx(tmp_path / "clip.fbx")
    assert [node["is_bone"] for node in rig["nodes"].values()] == [False, True, True]
    assert {name.partition(".")[0] for name in rig["stacks"]["rig"]} == {"Hips", "Spine"}
