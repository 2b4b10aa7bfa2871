"""VRM Animation, in and out."""

import json
from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.retarget.transfer import retarget
from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.vrma.bones import REQUIRED
from mocap_studio.model.channels import VALUE
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from tests.formats.generators.files import WALK, staged_points
from tests.operations.test_other_bodies import dog
from tests.rigs import character

RAMP = np.linspace(0, 1, WALK.frames)
FACE = {"happy": RAMP, "Wink": 1 - RAMP, "lookAtYaw": 30 * RAMP, "lookAtPitch": -10 * RAMP}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "walk.vrma"


def document(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])


def rewrite(path, changed):
    """As JSON with the same buffer."""
    data, text = path.read_bytes(), json.dumps(changed).encode()
    rest = data[20 + int.from_bytes(data[12:16], "little") :]
    path.write_bytes(data[:12] + len(text).to_bytes(4, "little") + b"JSON" + text + rest)


def bone_names(written):
    bones = written["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]
    return {bone: written["nodes"][entry["node"]]["name"] for bone, entry in bones.items()}


def role_points(take):
    roles = body_of(take).roles
    return staged_points(take)[:, [roles[role] for role in sorted(roles) if not role.endswith("-hip")]]


@pytest.mark.parametrize("space", [Space(), Space("z", 100)])
def test_any_humanoid_leaves_in_a_t_pose_and_moves_as_it_did(path, space):
    take = retarget(WALK, character("mixamo", droop=40, axes="oriented", space=space)[0])
    registry.write(take, path)
    np.testing.assert_allclose(role_points(registry.read(path).takes[0]), role_points(take), atol=2e-3)
    written = document(path)
    bones = written["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]
    assert {*REQUIRED, "leftThumbMetacarpal", "rightLittleDistal"} <= bones.keys()
    assert not any("rotation" in node or "scale" in node for node in written["nodes"])
    forearm = written["nodes"][bones["leftLowerArm"]["node"]]["translation"]
    np.testing.assert_allclose(forearm / np.linalg.norm(forearm), [1, 0, 0], atol=0.02)
    targets = [channel["target"] for channel in written["animations"][0]["channels"]]
    assert [target["node"] for target in targets if target["path"] != "rotation"] == [bones["hips"]["node"]]


def test_expressions_and_gaze_are_scalars(path):
    registry.write(replace(WALK, curves={**WALK.curves, **{Channel(n, VALUE): v for n, v in FACE.items()}}), path)
    expressions = document(path)["extensions"]["VRMC_vrm_animation"]["expressions"]
    assert (list(expressions["preset"]), list(expressions["custom"])) == (["happy"], ["Wink"])
    (take,) = registry.read(path).takes
    assert len(take.skeleton.roots) == 1
    for name, samples in FACE.items():
        np.testing.assert_allclose(take.curves[Channel(name, VALUE)], samples, atol=1e-4)


def test_the_map_gives_the_roles_whatever_the_names_and_survives_saving(path):
    registry.write(retarget(WALK, character("mixamo")[0]), path)
    before = document(path)
    for number, node in enumerate(before["nodes"]):
        node["name"] = f"n{number}"
    rewrite(path, before)
    (take,) = registry.read(path).takes
    assert take.roles["right-forearm"] == bone_names(before)["rightLowerArm"]
    assert not registry.write(take, path) and bone_names(document(path)) == bone_names(before)


def test_a_scaled_rig_opens_in_metres(path):
    registry.write(WALK, path)
    (whole,), halved = registry.read(path).takes, document(path)
    halved["nodes"].append({"scale": [0.5] * 3, "children": [0]})
    rewrite(path, halved)
    (take,) = registry.read(path).takes
    assert take.space == Space("y", 100)
    np.testing.assert_allclose(staged_points(take), staged_points(whole) / 2, atol=1e-6)


@pytest.mark.parametrize("suffix", [".vrma", ".npz"])
def test_a_quadruped_is_refused(path, suffix):
    with pytest.raises(FileError, match="is a quadruped"):
        registry.write(dog(), path.with_suffix(suffix))


def test_a_body_without_a_required_bone_is_refused(path):
    with pytest.raises(FileError, match=r"needs bones that .* lacks: .*leftHand"):
        registry.write(replace(WALK, roles={"left-hand": ""}), path)
