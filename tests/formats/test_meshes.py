"""Meshes: where their vertices end up, and bad files."""

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

from mocap_studio.algorithms.retarget.skin_binding import fit
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.meshes.building import file_beside, strongest
from mocap_studio.formats.meshes.reading import read_model
from mocap_studio.model.channels import VALUE
from mocap_studio.model.skeleton import Channel
from tests.builders import do, oracle_points
from tests.characters import CHARACTER, CORNERS, blue_box, dressed_gltf, skinned_fbx
from tests.formats.fbx.helpers import needs_ufbx

WALK = clean_walk(seconds=1)


def vertices(path, take, frame):
    model = read_model(path)
    return np.vstack([mesh.skinned(fit(model, take).matrices(take, frame))[0] for mesh in model.worn])


def gap(ours, theirs):
    return max(KDTree(a).query(b)[0].max() for a, b in ((ours, theirs), (theirs, ours)))


def by_ufbx(path, seconds):
    line = [sys.executable, Path(__file__).parent / "fbx" / "ufbx_skin_child.py", path, str(seconds)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return np.array(json.loads(done.stdout))


@needs_ufbx
def test_an_fbx_skin_and_a_hat_move_as_in_ufbx(tmp_path):
    path = skinned_fbx(tmp_path / "a.fbx")
    take = registry.read(path).takes[0]
    assert take.media.character == str(path)
    assert gap(vertices(path, take, 15), by_ufbx(path, 0.5)) < 1e-3
    np.testing.assert_allclose(read_model(path).meshes[1].colours[0], (0, 0.8, 0))


def test_unusual_axes_turn_the_mesh_with_the_joints(tmp_path):
    usual, turned = skinned_fbx(tmp_path / "a.fbx"), skinned_fbx(tmp_path / "b.fbx", CoordAxisSign=-1, FrontAxisSign=-1)
    before, after = (vertices(path, registry.read(path).takes[0], 9) for path in (usual, turned))
    np.testing.assert_allclose(after, before * (-1, 1, -1), atol=1e-3)


def test_a_gltf_in_metres_dresses_a_take_in_centimetres(tmp_path):
    path = dressed_gltf(tmp_path / "a.gltf", WALK, size=0.01)
    assert gap(vertices(path, WALK, 50), oracle_points(WALK)[50, : len(WALK.skeleton)]) < 0.01
    rig = registry.read(path).takes[0]
    assert (rig.frames, rig.media.character) == (1, str(path))


@pytest.mark.parametrize(
    "step", ["convert-space units=m up=z", "rename-joints find=Bone to=J", "rotation-order order=YXZ"]
)
def test_the_mesh_stays_put_when_only_the_spelling_changes(tmp_path, step):
    path = skinned_fbx(tmp_path / "a.fbx")
    take = registry.read(path).takes[0]
    np.testing.assert_allclose(vertices(path, do(take, step).take, 7), vertices(path, take, 7), atol=1e-3)


def test_the_mesh_goes_with_a_corrected_space(tmp_path):
    path = skinned_fbx(tmp_path / "a.fbx")
    take = registry.read(path).takes[0]
    corrected = do(take, "set-space units=in up=z").take
    expected = corrected.space.to_stage(vertices(path, take, 7).T).T
    np.testing.assert_allclose(vertices(path, corrected, 7), expected, atol=1e-3)


def test_the_mesh_stays_on_its_bones_under_another_rest_pose(tmp_path):
    path = dressed_gltf(tmp_path / "a.gltf", WALK)
    moved = vertices(path, do(WALK, "set-rest-pose at=40").take, 7) - vertices(path, WALK, 7)
    assert np.median(np.linalg.norm(moved, axis=1)) < 1


def test_the_skin_of_a_removed_joint_rides_on_its_parent_and_a_stranger_wears_nothing(tmp_path):
    path = dressed_gltf(tmp_path / "a.gltf", WALK)
    assert gap(vertices(path, do(WALK, "remove-joints joints=LeftHand").take, 7), vertices(path, WALK, 7)) < 5
    assert fit(read_model(skinned_fbx(tmp_path / "a.fbx")), WALK) is None


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_the_carrier_of_our_blend_shapes_is_no_character(tmp_path, suffix):
    registry.write(
        replace(WALK, curves={**WALK.curves, Channel("smile", VALUE): np.linspace(0, 1, WALK.frames)}),
        path := tmp_path / f"a{suffix}",
    )
    assert not registry.read(path).takes[0].media.character


@pytest.mark.parametrize("unit", [1, 100])
def test_an_obj_in_centimetres_or_metres(tmp_path, unit):
    model = read_model(blue_box(tmp_path / "a.obj", np.array([60, 80, 90]) / unit, 0))
    assert gap(model.meshes[0].skinned(model.standing)[0], CORNERS * (60, 80, 90)) < 1e-4
    assert len(model.meshes[0].triangles) == 12


def test_the_strongest_influences_are_kept_and_add_up():
    slots, weights = strongest(2, np.zeros(10, int), np.arange(10), np.arange(10.0), 77)
    assert slots[0].tolist() == list(range(9, 1, -1))
    assert slots[1, 0] == 77
    np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-6)


def test_textures_are_found_only_within_the_folder(tmp_path):
    (tmp_path / "in" / "maps").mkdir(parents=True)
    (tmp_path / "in" / "maps" / "a.png").write_bytes(b"a")
    (tmp_path / "b.png").write_bytes(b"b")
    assert file_beside(tmp_path / "in" / "x.fbx", r"C:\work\maps\a.png") == b"a"
    assert file_beside(tmp_path / "in" / "x.fbx", "../b.png") == b""


def test_damaged_files_are_read_or_plainly_refused(tmp_path):
    random = np.random.default_rng(0)
    for path in (
        skinned_fbx(tmp_path / "a.fbx"),
        dressed_gltf(tmp_path / "a.gltf", WALK),
        blue_box(tmp_path / "a.obj"),
    ):
        text = path.read_text()
        digits = [at for at, letter in enumerate(text.partition(";base64")[0]) if letter.isdigit()]
        for at in random.choice(digits, 25):
            path.write_text(text[:at] + random.choice(["-7", "99999", "1e300", "", "x", "0.5"]) + text[at + 1 :])
            with suppress(FileError):
                assert all(np.isfinite(mesh.positions).all() for mesh in read_model(path).meshes)


def test_attaching_and_detaching(tmp_path):
    box = blue_box(tmp_path / "a.obj")
    take = do(WALK, f"attach-character file='{CHARACTER}'").take
    for path in (box, CHARACTER, box):
        take = do(take, f"attach-set file='{path}'").take
    assert (take.media.character, take.media.scenery) == (str(CHARACTER), (str(box), str(CHARACTER)))
    assert do(do(take, "detach-media what=set").take, "detach-media what=character").take.media == WALK.media
    for step, words in ((f"attach-character file='{box}'", "needs one of"), ("attach-set file=no.fbx", "no such file")):
        with pytest.raises(MocapError, match=words):
            do(WALK, step)
