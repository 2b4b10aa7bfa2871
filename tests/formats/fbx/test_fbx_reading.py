from fractions import Fraction

import numpy as np
import pytest

from mocap_studio.algorithms.body import body_of
from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.fbx import ascii, binary
from mocap_studio.formats.fbx.nodes import FbxFile
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from tests.builders import CORPUS, keyed_and_layered, needs_corpus, swaying_take, with_recordings
from tests.formats.fbx.helpers import (
    FRAME,
    OLD_FILE,
    SECOND,
    Sketch,
    assert_read_as_by_ufbx,
    needs_ufbx,
    swinging_chain,
)

HUMANOIDS = ["blender_cmu_07_01_walk", "mixamo_walk_ascii", "mixamo_walk_binary", "motionbuilder_walk"]
REAL_FILES = [*HUMANOIDS, "max_skinned_chain", "maya_three_takes_6100_ascii"]
PIVOTS = ("RotationPivot", "RotationOffset", "ScalingPivot", "ScalingOffset")
RIGS = {
    "pre-rotation in another order": lambda i, r: {"RotationOrder": 4, "PreRotation": (90, -90, 90)},
    "first orders": lambda i, r: {"RotationOrder": i, "PostRotation": r.uniform(-90, 90, 3)},
    "last orders": lambda i, r: {"RotationOrder": 5 - i, "PreRotation": r.uniform(-90, 90, 3)},
    "pivots": lambda i, r: {name: r.uniform(-9, 9, 3) for name in (*PIVOTS, "PreRotation")} | {"size": (1.5,) * 3},
    "shear": lambda i, r: {"size": r.uniform(0.5, 2, 3)},
    "scale by component": lambda i, r: {"size": r.uniform(0.5, 2, 3), "InheritType": 0},
    "scale compensated": lambda i, r: {"size": r.uniform(0.5, 2, 3), "InheritType": 2},
    "mixed inheritance": lambda i, r: {"size": r.uniform(0.5, 2, 3), "InheritType": (2, 1, 2, 0)[i]},
    "mirrored": lambda i, r: {"size": (-1 if i == 1 else 1, 1, 1)},
}
KEY_KINDS = {
    "linear": ({"flags": 0x104}, True),
    "stepped": ({"flags": 0x2}, True),
    "stepped early": ({"flags": 0x102}, False),
    "given slopes": ({"flags": 0xC08, "data": (40, -25, 0)}, True),
    "automatic": ({"flags": 0x108}, True),
    "time independent": ({"flags": 0x2108}, True),
    "clamped": ({"flags": 0x3108}, True),
    "no overshoot": ({"flags": 0x6108}, True),
    "biased": ({"flags": 0x108, "data": (60, -60, 0)}, True),
    "biased unlike on each side": ({"flags": 0x908, "data": (-100, -35, 0)}, True),
    "steeply biased": ({"flags": 0x108, "data": (-900, -650, 0)}, True),
    "biased without overshoot": ({"flags": 0x4108, "data": (300, -300, 0)}, True),
    "bias, but time independent": ({"flags": 0x2108, "data": (900, 40, 0)}, True),
    "velocity": ({"flags": 0x33000108, "data": (-570, 20, 0), "weights": (1500, 6000)}, False),
    "TCB": ({"flags": 0x208, "data": (0.3, -0.2, 0.4)}, True),
    "weighted": ({"flags": 0x3000408, "data": (40, -25, 0), "weights": (1000, 7000)}, False),
    "between frames": ({"flags": 0x408, "data": (40, -25, 0), "frames": (-4, 2.5, 19.25, 36)}, True),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "take.fbx"


def staged(take):
    return take.space.to_stage(world_pose(take).positions)


@needs_corpus
@needs_ufbx
@pytest.mark.parametrize("name", REAL_FILES)
def test_real_files_give_the_positions_that_ufbx_gives(name):
    assert_read_as_by_ufbx(CORPUS / "fbx" / f"{name}.fbx", within=0.002)


@needs_corpus
@pytest.mark.parametrize("name", REAL_FILES)
@pytest.mark.parametrize("suffix", [".bvh", ".fbx"])
def test_real_files_keep_their_positions_when_converted(name, suffix, path):
    for take in registry.read(CORPUS / "fbx" / f"{name}.fbx").takes:
        registry.write(take, path.with_suffix(suffix))
        back = registry.read(path.with_suffix(suffix)).takes[0]
        assert np.abs(world_pose(back).points - world_pose(take).points).max() < 0.001


@needs_corpus
@pytest.mark.parametrize("name", HUMANOIDS)
def test_real_rigs_have_a_body(name):
    take = registry.read(CORPUS / "fbx" / f"{name}.fbx").takes[0]
    body = body_of(take)
    assert (len(body.legs), len(body.limbs)) == (2, 4)
    assert all("foot" in take.skeleton.names[leg.end].lower() for leg in body.legs)


@needs_corpus
@pytest.mark.parametrize("name", ["blender_cmu_07_01_walk", "max_skinned_chain", "motionbuilder_walk"])
def test_a_tree_is_written_back_byte_for_byte(name):
    data = (CORPUS / "fbx" / f"{name}.fbx").read_bytes()
    assert data.startswith(b"".join(binary.serialized(binary.parse(data))[:-5]))


@needs_ufbx
@pytest.mark.parametrize("rig", RIGS)
def test_transforms_agree_with_ufbx(rig, path):
    assert_read_as_by_ufbx(swinging_chain(RIGS[rig])[0].saved(path))


def test_a_scaled_rig_goes_to_bvh_without_scale_channels_which_few_programs_read(path):
    take = registry.read(swinging_chain(RIGS["scale by component"])[0].saved(path)).takes[0]
    registry.write(take, path.with_suffix(".bvh"))
    back = registry.read(path.with_suffix(".bvh")).takes[0]
    assert not any(joint.scales for joint in back.skeleton.joints)
    assert np.allclose(world_pose(back).points, world_pose(take).points, atol=1e-4)


def test_order_and_pre_rotation_count_only_when_active(path):
    plain = registry.read(swinging_chain()[0].saved(path)).takes[0]
    idle = swinging_chain(lambda i, r: {"RotationActive": 0, "RotationOrder": 3, "PreRotation": (10, 20, 30)})[0]
    assert np.array_equal(staged(registry.read(idle.saved(path)).takes[0]), staged(plain))


@needs_ufbx
@pytest.mark.parametrize("kind", KEY_KINDS)
def test_keys_agree_with_ufbx_and_stay_keys_where_that_is_exact(kind, path):
    sketch, (options, exact) = Sketch(), KEY_KINDS[kind]
    sketch.animate(sketch.model("Hips"), "Lcl Translation", [0, 9, 10, -4], [3, 3, 8, 20], [5, -5, 7, 0], **options)
    (take,) = assert_read_as_by_ufbx(sketch.saved(path), within=1e-3)
    assert (Channel("Hips", "tx") in take.keys) == exact


@needs_ufbx
@pytest.mark.parametrize("mode", [0, 1, 2])
def test_animation_layers_are_blended_as_by_ufbx(mode, path):
    sketch, bones = swinging_chain(lambda i, r: {"RotationOrder": i})
    sketch.add_layer(BlendMode=mode, Weight=100.0 if mode == 1 else 60.0, RotationAccumulationMode=0)
    sketch.animate(bones[1], "Lcl Rotation", [0, 20, 30, 5], [9, 9, -20, 0], [1, 2, 3, 40])
    sketch.animate(bones[0], "Lcl Translation", [0, 20, 30, 5], [9, 9, -20, 0], [1, 2, 3, 40])
    assert_read_as_by_ufbx(sketch.saved(path))


@needs_ufbx
def test_version_6_in_ascii_and_in_binary(path):
    path.write_text(OLD_FILE)
    (take,) = assert_read_as_by_ufbx(path)

    def typed(node):
        letters = node.name == "Key"
        node.values = [ord(v) if letters and isinstance(v, str) else v for v in node.values]
        node.codes = "".join({str: "S", int: "L", float: "D"}[type(value)] for value in node.values)
        for child in node.children or ():
            typed(child)
        return node

    path.write_bytes(b"".join(binary.serialized(FbxFile(6100, typed(ascii.parse(OLD_FILE).root)))))
    assert np.array_equal(staged(registry.read(path).takes[0]), staged(take))


@pytest.mark.parametrize("axes", [(0, 2, 1), (2, 1, 0), (1, 0, 2)])
@pytest.mark.parametrize("signs", [(1, 1, 1), (1, 1, -1), (-1, -1, 1)])
def test_any_axes_and_unit_stand_right_on_the_stage(axes, signs, path):
    rig, names = RIGS["last orders"], ("CoordAxis", "UpAxis", "FrontAxis")
    numbers = staged(registry.read(swinging_chain(rig)[0].saved(path)).takes[0])
    settings = dict(zip(names, axes)) | {name + "Sign": sign for name, sign in zip(names, signs)}
    take = registry.read(swinging_chain(rig, UnitScaleFactor=100.0, **settings)[0].saved(path)).takes[0]
    assert take.space.unit_name == "m"
    assert np.allclose(staged(take), 100 * numbers[list(axes)] * np.reshape(signs, (3, 1, 1)))


@needs_ufbx
def test_nulls_are_markers_or_rigid_bodies_and_cameras_are_nothing(path):
    sketch, bones = swinging_chain()
    sketch.model("Sky", kind="Null")
    target = sketch.model("Target", kind="Null")
    sketch.animate(target, "Lcl Translation", *np.eye(3, 4))
    sketch.link(target, sketch.model("Camera", kind="Camera"), "LookAtProperty")
    sketch.model("Socket", bones[-1], "Null", at=(3, 2, 1))
    sketch.model("OnHand", bones[-1], "Marker", at=(1, 2, 3))
    optical = sketch.model("LFHD", sketch.model("Optical", kind="Null", turned=(-90, 0, 0)), "OpticalMarker")
    sketch.animate(optical, "Lcl Translation", *np.eye(3, 4))
    sketch.animate(sketch.model("Sword", kind="Null"), "Lcl Rotation", *np.eye(3, 4))
    (take,) = assert_read_as_by_ufbx(sketch.saved(path))
    assert (take.markers, take.skeleton.names[4:]) == (("OnHand", "LFHD"), ("Socket", "Sword"))


def test_blend_shapes_and_user_properties_are_scalar_channels(path):
    sketch = Sketch()
    sketch.animate(sketch.add("Deformer", "face.jawOpen", "BlendShapeChannel"), "DeformPercent", [0, 50, 100, 0])
    for name in ("Left", "Right"):
        sketch.animate(sketch.model(name, grip=0.0), "grip", [1, 2, 3, 4])
    take = registry.read(sketch.saved(path)).takes[0]
    assert take.scalars == ("jawOpen", "Left_grip", "Right_grip")
    assert take.curves[Channel("jawOpen", "value")][[12, 19]].tolist() == [0.5, 1]


def test_keys_denser_than_the_scenes_rate_are_all_kept(path):
    sketch = Sketch(span=(3600 * SECOND, 3601 * SECOND))
    values = np.arange(121) % 7
    sketch.animate(sketch.model("Hips"), "Lcl Translation", *[values] * 3, frames=108_000 + np.arange(121) / 4)
    reading = registry.read(sketch.saved(path))
    assert (reading.takes[0].timebase.rate, reading.takes[0].timebase.start) == (Fraction(120), 3600)
    assert np.array_equal(reading.takes[0].curves[Channel("Hips", "tx")], values)
    assert "keyed at 120 fps" in reading.warnings[0]


def test_a_span_or_key_at_an_absurd_time_allocates_nothing(path):
    sketch, bones = swinging_chain(span=(0, 2**62))
    assert registry.read(sketch.saved(path)).takes[0].frames == 31
    sketch.animate(bones[2], "Lcl Translation", *np.eye(3, 2), frames=(0, 2**62 // FRAME))
    with pytest.raises(FileError, match="too long"):
        registry.read(sketch.saved(path))


def test_a_circular_hierarchy_is_refused(path):
    sketch, bones = swinging_chain()
    sketch.link(bones[0], bones[2])
    with pytest.raises(FileError, match=r"line \d+.*circle"):
        registry.read(sketch.saved(path))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["binary", "ascii", "old"])
def test_cut_and_altered_files_give_an_error_or_a_take(kind, path):
    registry.write(with_recordings(keyed_and_layered(swaying_take(60, joints=3))), path)
    if kind != "binary":
        path.write_text(OLD_FILE) if kind == "old" else swinging_chain(RIGS["pivots"])[0].saved(path)
    data, random, refused = path.read_bytes(), np.random.default_rng(0), 0
    alphabet = np.arange(256) if kind == "binary" else list(b'0123456789-,.{}":e*\n x')
    for trial in range(200):
        altered = np.frombuffer(data, np.uint8).copy()
        altered[random.integers(len(data), size=2)] = random.choice(alphabet, 2)
        path.write_bytes(altered.tobytes() if trial % 4 else data[: random.integers(len(data))])
        try:
            assert registry.read(path).takes[0].frames
        except FileError:
            refused += 1
    assert 40 < refused < 200
