"""What a game's clip carries in FBX and glTF, in a file of its own and in a copy of the client's."""

import warnings
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from pygltflib import GLTF2

import mocap_studio as ms
from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.formats.client_file import copies
from mocap_studio.formats.game_notes import note_of, noted
from mocap_studio.formats.gltf.accessors import Accessors
from mocap_studio.formats.gltf.container import Container
from mocap_studio.formats.rigs import rest_matrices
from mocap_studio.model.annotations import Event
from mocap_studio.model.channels import VALUE
from mocap_studio.model.game_clip import AdditiveReference, GameClip
from mocap_studio.model.layer_evaluation import full_rotations
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton
from mocap_studio.model.timebase import Timebase
from mocap_studio.review.read_back import stage_points
from tests.builders import do, swaying_take
from tests.clients import client_fbx, client_gltf, performed
from tests.formats.fbx.helpers import assert_placed_as, by_ufbx, needs_ufbx, rig_by_ufbx, swinging_chain
from tests.formats.gltf_oracle import node_positions

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
CURVES = {"Contact": np.arange(20) % 2.0, "Distance": np.linspace(-300, 0, 20), "blink": np.linspace(0, 1, 20)}
EVENTS = (Event("Footstep", 3, "Left", sync=True), Event('Zoé "&quot;"', 7.5))


@pytest.fixture(params=[".fbx", ".glb"])
def client(request, tmp_path):
    return (client_fbx if request.param == ".fbx" else client_gltf)(tmp_path / f"hero{request.param}")


def clip_for(client, **settings):
    take = performed(ms.load(client))
    curves = {Channel(name, VALUE): row for name, row in (CURVES | {"smile": np.linspace(1, 0, 20)}).items()}
    game = GameClip("Walk_F", AdditiveReference("", 4), curves=tuple(CURVES), **settings)
    return replace(take, curves={**take.curves, **curves}, events=EVENTS, loop="closed", game=game)


def written(takes, client, into=True, beside=False, stem="copy"):
    """The file, and the warnings."""
    format, path = registry.format_of(client), client.with_stem(stem)
    return path, registry.write(
        takes, path, format=copies.writing_into(format, str(client), beside) if into else format
    )


def assert_same_places(back, take):
    ours, theirs = stage_points(back), stage_points(take)
    assert max(np.abs(ours[name] - theirs[name]).max() for name in take.skeleton.names) < 5e-3


@pytest.mark.parametrize("into", [False, True])
def test_it_all_comes_back(client, into):
    take = replace(clip_for(client), root_bone="rig:Bone0", follows={"rig:Bone4": "rig:Bone2"})
    path, warned = written(take, client, into)
    back = registry.format_of(path).read(path, ReadOptions(), lambda share: None).takes[0]
    assert not [text for text in warned if "events" in text or "Contact" in text]
    assert (back.name, back.game, back.events, back.loop) == ("Walk_F", take.game, EVENTS, "closed")
    assert (back.root_bone, back.follows) == (take.root_bone, take.follows)
    for name in (*CURVES, "smile"):
        np.testing.assert_allclose(back.curves[name, VALUE], take.curves[name, VALUE], atol=1e-4)


@needs_ufbx
@pytest.mark.parametrize("into", [False, True])
def test_ufbx_finds_curves_on_the_root_bone_and_in_no_blend_shape(tmp_path, into):
    client = client_fbx(tmp_path / "hero.fbx")
    rig = rig_by_ufbx(written(clip_for(client), client, into)[0])
    animated = rig["stacks"]["Walk_F"]
    for name, row in CURVES.items():
        np.testing.assert_allclose(animated[f"rig:Bone0.{name}"], row, atol=1e-4)
    assert [name for name in animated if "DeformPercent" in name] == ["smile.DeformPercent"]
    assert rig["shapes"] == ["blink"] * into + ["smile"]


def test_gltf_has_no_morph_target_for_a_curve(tmp_path):
    client = client_gltf(tmp_path / "hero.glb")
    document = GLTF2.load(written(clip_for(client), client, into=False)[0])
    assert [mesh.extras["targetNames"] for mesh in document.meshes] == [["smile"]]


def test_a_curve_is_added_to_a_client_once_and_under_a_free_name(tmp_path):
    client = client_fbx(tmp_path / "hero.fbx")
    take = performed(ms.load(client))
    take = replace(
        take, curves={**take.curves, Channel("Visibility", VALUE): np.ones(20)}, game=GameClip(curves=("Visibility",))
    )
    first, warned = written([take, take], client)
    assert "Visibility#2" in warned[0]
    backs = registry.read(written(take, first, beside=True, stem="second")[0]).takes
    assert [back.scalars for back in backs] == [("Visibility#2",)] * 2


def test_other_programs_numbers_on_bones_are_curves_but_not_those_of_a_face(tmp_path):
    sketch, _ = swinging_chain()
    bone = sketch.model("root", speed=0.0, jaw_open=0.0)
    for name in ("speed", "jaw_open"):
        sketch.animate(bone, name, [0, 1, 0, 1])
    take = ms.load(sketch.saved(tmp_path / "other.fbx"))
    assert (take.scalars, take.game) == (("speed", "jaw_open"), GameClip(curves=("speed",)))
    ms.save(replace(take, game=GameClip()), tmp_path / "ours.fbx")
    assert ms.load(tmp_path / "ours.fbx").game == GameClip()


@pytest.mark.parametrize("into", [False, True])
def test_only_the_chosen_bones_move_and_the_skeleton_stays_whole(client, into):
    take, whole = clip_for(client, bones=("rig:Bone3", "rig:Bone4")), performed(ms.load(client), 1)
    path, _ = written([take, whole], client, into)
    back = registry.read(path).takes[0]
    assert (back.skeleton.names, back.game.bones) == (take.skeleton.names, take.game.bones)
    assert {c.target for c in back.skeleton.channels if np.ptp(back.curves[c]) > 1e-6} == set(take.game.bones)
    if client.suffix == ".glb":
        document = GLTF2.load(path)
        targets = [channel.target for channel in document.animations[0].channels if channel.target.path != "weights"]
        assert {document.nodes[target.node].name for target in targets} == set(take.game.bones)


def test_times_follow_another_rate_but_not_another_length(tmp_path):
    take = replace(swaying_take(21, 30), events=EVENTS, loop="open", game=GameClip(additive=AdditiveReference("", 4)))
    note, warned = note_of(take, []), []
    faster = noted(swaying_take(41, 60), note, warned.append)
    assert ([event.frame for event in faster.events], faster.game.additive.frame, faster.loop) == ([6, 15], 8, "")
    assert not warned
    assert not noted(swaying_take(15, 30), note, warned.append).events and "length" in warned[0]


@pytest.mark.parametrize("value", [None, -1, 1e400, "\ud800", [[]], [["a", float("nan"), "", True]], {"a": 1}])
def test_a_damaged_note_gives_a_take_that_can_be_saved(value, tmp_path):
    take = swaying_take(21, 30)
    game = GameClip("A", AdditiveReference("B", 1), take.skeleton.names[:1])
    note = note_of(replace(take, events=EVENTS, loop="open", game=game), ["x"]) | {"rootBone": "", "follows": {}}
    for key in note:
        ms.save(noted(take, note | {key: value}, lambda text: None), path := tmp_path / f"{key}.mocap")
        assert ms.load(path).frames == 21


def test_clips_are_added_beside_the_others_and_replace_their_namesake(client):
    first, second, again = (performed(ms.load(client), seed) for seed in range(3))
    two, _ = written([first, second], client, stem="two")
    added = [replace(again, game=GameClip("act0")), again]
    path, warned = written(added, two, beside=True)
    backs = registry.read(path).takes
    assert [back.name for back in backs] == ["act1", "act0", "act2"]
    assert [text for text in warned if "already has act0;" in text]
    for back, take in zip(backs, [second, *added]):
        assert_same_places(back, take)


def with_root(take):
    """Above the first bone, with a path of its own."""
    top = take.skeleton.index("rig:Bone0")
    joints = [replace(joint, parent=joint.parent + (joint.parent >= top)) for joint in take.skeleton.joints]
    joints[top] = replace(joints[top], parent=top)
    joints.insert(top, Joint("Root", take.skeleton.parents[top], channels=TRANSLATIONS))
    path = {Channel("Root", kind): np.linspace(0, 9, take.frames) for kind in TRANSLATIONS}
    return replace(take, skeleton=Skeleton(tuple(joints)), curves={**path, **take.curves})


def test_a_client_gains_the_root_bone_and_keeps_its_rest_pose_and_clips(client):
    old = performed(ms.load(client))
    animated, take = written(old, client, stem="animated")[0], with_root(performed(ms.load(client), 1))
    path, warned = written(take, animated, beside=True)
    assert [text for text in warned if "gets one above rig:Bone0" in text]
    path, warned = written(replace(take, name="later"), path, beside=True, stem="again")
    assert not [text for text in warned if "Root" in text]
    kept, *new = registry.read(path).takes
    assert_same_places(kept, old)
    for back in new:
        assert_same_places(back, take)
        root = back.skeleton.index("Root")
        assert back.skeleton.names[root + 1] == "rig:Bone0" and not back.skeleton[root].is_group
        assert abs(back.skeleton[root].at_rest() @ full_rotations(back, root)).min() == pytest.approx(1)
    np.testing.assert_allclose(rest_matrices(kept.skeleton)[1][-5:], rest_matrices(old.skeleton)[1][-5:], atol=1e-5)
    if client.suffix == ".glb":
        played = node_positions(path, 1, np.arange(take.frames) / take.fps)
        np.testing.assert_allclose(played["Root"].T * 100, stage_points(take)["Root"], atol=5e-3)


@needs_ufbx
@pytest.mark.parametrize("inherit", [0, 1, 2])
def test_ufbx_plays_old_and_new_clips_under_the_added_root(tmp_path, inherit):
    client = client_fbx(tmp_path / "hero.fbx", inherit=inherit)
    old, take = performed(ms.load(client)), with_root(performed(ms.load(client), 1))
    path, _ = written(take, written(old, client, stem="animated")[0], beside=True)
    played, rig = by_ufbx(path)["takes"], rig_by_ufbx(path)
    for one in (old, take):
        assert_placed_as(one, played[one.name]["positions"], 1e-3)
    assert (rig["nodes"]["Root"]["parent"], rig["nodes"]["Root"]["is_bone"]) == ("Group", True)
    np.testing.assert_allclose(rig["bound"]["Root"], rig["nodes"]["Root"]["world"], atol=1e-3)


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_the_added_root_joins_the_bind_pose(tmp_path, suffix):
    take = performed(ms.load(client_gltf(tmp_path / "hero.glb")))
    ms.save(take, client := tmp_path / f"bound{suffix}")
    path, _ = written(with_root(take), client)
    if suffix == ".fbx":
        pytest.importorskip("ufbx")
        assert set(rig_by_ufbx(path)["bound"]) == {"Root", *take.skeleton.names}
        return
    before, after = (
        Accessors(file).read(file.root.children("skins")[0], "inverseBindMatrices", 16)
        for file in map(Container, (client, path))
    )
    np.testing.assert_allclose(after, [*before, np.eye(4).ravel()], atol=1e-5)


def unreal_warnings(takes, path, **settings):
    with warnings.catch_warnings(record=True, action="always") as caught:
        ms.save(takes, path, **settings)
    return [str(one.message) for one in caught if "Unreal" in str(one.message)]


def test_unreals_preset_warns_of_the_lengths_that_it_refuses(tmp_path):
    take, path = swaying_take(22, 30), tmp_path / "clip.fbx"
    pose = do(take, "trim start=3 end=3").take
    assert "no length" in unreal_warnings(pose, path, preset="unreal")[0]
    assert not unreal_warnings(pose, path, preset="unity") + unreal_warnings(take, path, preset="unreal")
    (tmp_path / "own.toml").write_text("whole_frames = true")
    film = replace(take, name="film", timebase=Timebase(Fraction(24)))
    (warned,) = unreal_warnings([take, film], tmp_path / "two.fbx", preset=str(tmp_path / "own.toml"))
    assert "film lasts 26.25 frames at the file's 30 fps" in warned
