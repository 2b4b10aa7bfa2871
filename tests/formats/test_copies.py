from dataclasses import replace

import numpy as np
import pytest

import mocap_studio as ms
from mocap_studio.formats.fbx import binary
from mocap_studio.formats.gltf.container import Container
from mocap_studio.maths import quaternions
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.channels import VALUE
from mocap_studio.model.media import Media
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.operations.skeleton.renaming import renamed
from mocap_studio.review.read_back import stage_points
from tests.builders import swaying_take
from tests.clients import PNG, client_fbx, client_gltf, performed
from tests.formats.fbx.helpers import assert_placed_as, by_ufbx, needs_ufbx, swinging_chain
from tests.formats.gltf_oracle import node_positions

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")


@pytest.fixture(params=[".fbx", ".glb"])
def client(request, tmp_path):
    return (client_fbx if request.param == ".fbx" else client_gltf)(tmp_path / f"hero{request.param}")


def copy_of(client, takes):
    ms.save(takes, path := client.with_stem("copy"), into=client)
    return path


def converted(take):
    take = ms.apply(take, "convert-space", units="mm", up="y" if take.space.up == "z" else "z").take
    return ms.apply(take, "rotation-order", order="YZX").take


def assert_same_pose(back, take):
    ours, theirs = stage_points(back), stage_points(take)
    assert max(np.abs(ours[name] - theirs[name]).max() for name in take.skeleton.names) < 5e-3
    assert quaternions.angle(world_pose(back).rotations, world_pose(take).rotations).max() < 1e-4


@needs_ufbx
@pytest.mark.parametrize(("version", "inherit"), [(7100, 0), (7400, 1), (7700, 2)])
def test_ufbx_plays_each_take_through_pivots_and_scaled_parents(tmp_path, version, inherit):
    client = client_fbx(tmp_path / "hero.fbx", version, inherit=inherit)
    takes = [performed(ms.load(client), seed) for seed in (0, 1)]
    played = by_ufbx(copy_of(client, [takes[0], converted(takes[1])]))["takes"]
    assert list(played) == ["act0", "act1"]
    for take in takes:
        assert_placed_as(take, played[take.name]["positions"], 1e-3)


@pytest.mark.parametrize("version", [7400, 7500])
def test_an_fbx_keeps_all_but_its_animation(tmp_path, version):
    def content(node):
        return node.name, node.codes, node.values, node.children and list(map(content, node.children))

    client = client_fbx(tmp_path / "hero.fbx", version)
    take = performed(ms.load(client))
    first = copy_of(client, [take, take]).rename(tmp_path / "first.fbx")
    data = copy_of(first, take).read_bytes()
    before, after = binary.parse(client.read_bytes()), binary.parse(data)
    objects = after.root.child("Objects")
    kept = [content(node) for node in objects.children if not node.name.startswith("Animation")]
    assert kept == list(map(content, before.root.child("Objects").children))
    assert (after.version, binary.footer_id(data, version)) == (version, b"the client's own")
    ids = [node.values[0] for node in objects.children]
    assert len(set(ids)) == len(ids)
    assert {key for link in after.root.child("Connections").children for key in link.values[1:3]} <= {0, *ids}
    counts = {kind.text(): kind.child("Count").number() for kind in after.root.child("Definitions").all("ObjectType")}
    assert (counts["AnimationStack"], counts["AnimationCurve"]) == (1, len(objects.all("AnimationCurve")))


def test_keys_stay_keys(tmp_path):
    client = client_fbx(tmp_path / "hero.fbx", pivots=False)
    take = performed(ms.load(client))
    channels = Channel("rig:Bone2", "ry"), Channel("rig:Bone0", "tx")
    take = ms.apply(take, "reduce").take
    back = ms.load(copy_of(client, ms.apply(take, "convert-space", units="m", up="y").take))
    for channel in channels:
        assert isinstance(take.keys[channel], Keys)
        np.testing.assert_allclose(back.keys[channel].times, take.keys[channel].times)
    assert_same_pose(back, take)


def test_pygltflib_plays_each_take(tmp_path):
    client = client_gltf(tmp_path / "hero.glb")
    takes = [performed(ms.load(client), seed) for seed in (0, 1)]
    path = copy_of(client, [takes[0], converted(takes[1])])
    for number, take in enumerate(takes):
        played = node_positions(path, number, np.arange(take.frames) / take.fps)
        for name, places in stage_points(take).items():
            np.testing.assert_allclose(played[name].T * 100, places, atol=5e-3)


def test_a_gltf_keeps_its_data_and_numbers_and_takes_in_its_texture(tmp_path):
    client = client_gltf(tmp_path / "hero.gltf")
    ms.save(performed(ms.load(client)), tmp_path / "copy.glb", into=client)
    before, copy = Container(client).root.values, Container(tmp_path / "copy.glb")
    after, data = copy.root.values, bytes(copy.bytes_of(copy.root.children("buffers")[0]))

    def stored(item):
        view = after["bufferViews"][item["bufferView"]]
        return data[view["byteOffset"] :][: view["byteLength"]]

    assert all(after[key] == before[key] for key in ("asset", "scenes", "skins", "meshes", "extensions"))
    assert (stored(after["accessors"][2]), stored(after["images"][0])) == (np.eye(3, dtype="<f4").tobytes(), PNG)
    assert np.float32(777).tobytes() not in data
    assert "matrix" not in after["nodes"][3]
    with pytest.raises(ms.MocapError, match=r"also replace body\.bin"):
        ms.save(ms.load(client), tmp_path / "body.gltf", into=client)


def test_a_take_without_joint_axes_or_namespace_turns_the_joints_as_it_should(tmp_path):
    client = client_gltf(tmp_path / "hero.glb")
    take = performed(ms.load(client))
    ms.save(renamed(take, {name: name[4:] for name in take.skeleton.names}), tmp_path / "plain.bvh")
    plain = ms.load(tmp_path / "plain.bvh", units=take.space.cm_per_unit, up="y")
    assert_same_pose(ms.load(copy_of(client, plain)), take)


def test_weights_drive_the_shapes_of_their_name(client):
    smile = np.linspace(0, 1, 20)
    take = performed(ms.load(client))
    take = replace(take, curves={**take.curves, Channel("smile", VALUE): smile, Channel("frown", VALUE): smile})
    with pytest.warns(ms.MocapWarning, match="no blend shape for frown"):
        back = ms.load(copy_of(client, take))
    np.testing.assert_allclose(back.curves[Channel("smile", VALUE)], smile, atol=1e-6)
    if client.suffix == ".glb":
        assert (back.curves[Channel("blink", VALUE)] == 0.5).all()


def test_another_skeleton_is_sent_to_retarget(client):
    take = performed(ms.load(client))
    longer = Skeleton(tuple(replace(joint, offset=tuple(2 * np.array(joint.offset))) for joint in take.skeleton.joints))
    swapped = renamed(take, {"rig:Bone1": "rig:Bone2", "rig:Bone2": "rig:Bone1"})
    for other in (swaying_take(5, 30), swapped, *[replace(take, skeleton=longer)] * (client.suffix == ".glb")):
        with pytest.raises(ms.MocapError, match=f"retarget onto={client.name}"):
            copy_of(client, other)
    assert list(client.parent.iterdir()) == [client]


def test_the_clients_file_is_never_replaced(client):
    take, before = replace(performed(ms.load(client)), media=Media(character=str(client))), client.read_bytes()
    for into in (client, "character"):
        with pytest.raises(ms.MocapError, match="is an input"):
            ms.save(take, client, into=into)
    assert client.read_bytes() == before


def test_files_that_cannot_be_copied_are_refused(tmp_path):
    good = client_fbx(tmp_path / "hero.fbx")
    take = replace(performed(ms.load(good)), media=Media())
    (tmp_path / "cut.fbx").write_bytes(good.read_bytes()[:3000])
    refusals = {
        "ASCII": swinging_chain()[0].saved(tmp_path / "text.fbx"),
        "too old": client_fbx(tmp_path / "old.fbx", 6100),
        "cut off": tmp_path / "cut.fbx",
        "no such file": tmp_path / "absent.fbx",
        "Write a .glb": client_gltf(tmp_path / "hero.glb"),
        "has no character": "character",
    }
    for words, into in refusals.items():
        with pytest.raises(ms.MocapError, match=words):
            ms.save(take, tmp_path / "out.fbx", into=into)
    with pytest.raises(ms.MocapError, match="must be one too"):
        ms.save(take, tmp_path / "out.bvh", into=good)


def test_a_group_that_an_exporter_has_turned_stays_as_the_file_has_it(tmp_path):
    client = client_fbx(tmp_path / "hero.fbx", pivots=False)
    take, quarter = performed(ms.load(client)), quaternions.exp(np.array([np.pi / 2, 0, 0]))
    group, top, *others = take.skeleton.joints
    back = quaternions.inverse(quarter)
    group = replace(group, post_rotation=tuple(quaternions.multiply(np.array(group.post_rotation), quarter)))
    top = replace(
        top,
        offset=tuple(quaternions.rotate(back, np.array(top.offset))),
        pre_rotation=tuple(quaternions.multiply(back, np.array(top.pre_rotation))),
    )
    moves = [Channel(top.name, kind) for kind in ("tx", "ty", "tz")]
    path = quaternions.rotate(back[:, None], np.array([take.curves[channel] for channel in moves]))
    turned = replace(take, skeleton=Skeleton((group, top, *others))).with_curves(dict(zip(moves, path)))
    assert_same_pose(ms.load(copy_of(client, turned)), take)
