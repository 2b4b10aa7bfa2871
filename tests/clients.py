"""Clients' character files, with all that makes writing into them hard."""

import json
import struct
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from mocap_studio.formats.fbx import binary
from mocap_studio.formats.fbx.nodes import Packed, block, leaf
from mocap_studio.formats.fbx.objects import Objects, entry, properties
from mocap_studio.formats.fbx.shapes import add_shapes
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel
from mocap_studio.model.space import Space
from tests.builders import swaying_take

PARENTS = (-1, 0, 1, 0, 3)
PNG = b"\x89PNG stands for a picture"


def client_fbx(path, version=7400, pivots=True, inherit=1):
    """Z up in inches, without animation: five bones below a scaled and turned group, and two blend shapes."""
    objects, random = Objects(), np.random.default_rng(2)

    def model(name, kind, parent, size, *more):
        vectors = {"Lcl Translation": random.uniform(-20, 20, 3), "Lcl Rotation": random.uniform(-60, 60, 3)}
        vectors |= {"Lcl Scaling": size} | {key: random.uniform(-30, 30, 3) for key in more}
        numbers = {"RotationActive": 1, "RotationOrder": int(random.integers(6)), "InheritType": inherit}
        stated = [entry(key, "Vector3D", *map(float, value)) for key, value in vectors.items()]
        stated += [entry(key, "enum", value) for key, value in numbers.items()]
        objects.connect(key := objects.add("Model", name, kind, [properties(*stated)]), parent)
        return key

    fixed = ["PreRotation", "PostRotation"]
    fixed += ["RotationPivot", "RotationOffset", "ScalingPivot", "ScalingOffset"] * pivots
    models = {-1: model("Group", "Null", 0, (2.5, 2.5, 2.5))}
    for index, parent in enumerate(PARENTS):
        size = (1.5, 0.8, 1.1) if index == 1 else (1, 1, 1)
        models[index] = model(f"rig:Bone{index}", "LimbNode", models[parent], size, *fixed)
    add_shapes(objects, ["blink", "smile"], 1)
    odd = leaf("Odd", "YCFRd", -3, 1, 0.25, b"\0\xff", Packed.of("d", np.arange(40), compressed=True))
    objects.add("Mystery", "caf\udce9", "", [odd, block("Empty", [])])
    document = objects.document(replace(swaying_take(2, 24), space=Space("z", 2.54)), {"Old": (0, 0)})
    path.write_bytes(b"".join(binary.serialized(replace(document, version=version), b"the client's own")))
    return path


def client_gltf(path):
    """The same, with an old animation, a joint given as a matrix, and, beside a .gltf, its buffer and texture."""
    random, data, views, accessors = np.random.default_rng(3), bytearray(), [], []

    def accessor(values, kind):
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": 4 * np.size(values)})
        data.extend(np.asarray(values, "<f4").tobytes())
        accessors.append({"bufferView": len(views) - 1, "componentType": 5126, "count": len(values), "type": kind})
        return len(accessors) - 1

    def node(name, children):
        turn = Rotation.random(random_state=random).as_quat().tolist()
        placed = {"name": name, "translation": random.uniform(-2, 2, 3).tolist(), "rotation": turn}
        return placed | ({"children": children} if children else {})

    old = {"input": accessor([0, 1], "SCALAR"), "output": accessor([[777] * 3] * 2, "VEC3")}
    corners = {"POSITION": accessor(np.eye(3), "VEC3")}
    nodes = [node(f"rig:Bone{n}", [c for c, parent in enumerate(PARENTS) if parent == n]) for n in range(5)]
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = (
        Rotation.from_quat(nodes[3].pop("rotation")).as_matrix(),
        nodes[3].pop("translation"),
    )
    nodes[3]["matrix"] = matrix.T.ravel().tolist()
    nodes += [node("Group", [0]) | {"scale": [0.25] * 3}, {"name": "Face", "mesh": 0}]
    mesh = {"primitives": [{"attributes": corners, "targets": [corners] * 2}], "weights": [0.5, 0]}
    document = {
        "asset": {"version": "2.0", "copyright": "The client"},
        "scenes": [{"nodes": [5, 6]}],
        "nodes": nodes,
        "skins": [{"joints": list(range(5))}],
        "meshes": [mesh | {"extras": {"targetNames": ["blink", "smile"]}}],
        "animations": [{"samplers": [old], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
        "extensions": {"CLIENT_own": {"accessor": 2}},
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }
    if path.suffix == ".gltf":
        document["buffers"][0]["uri"], document["images"] = "body.bin", [{"uri": "skin.png"}]
        path.with_name("body.bin").write_bytes(data)
        path.with_name("skin.png").write_bytes(PNG)
        path.write_text(json.dumps(document))
        return path
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    return path


def performed(take, seed=0, frames=20):
    """New motion on the skeleton of a client's file."""
    random, phase = np.random.default_rng(seed), np.linspace(0, 3, frames)
    held = {channel: np.full(frames, samples[0]) for channel, samples in take.curves.items()}
    take = replace(take, frames=frames, curves=held, keys={}, name=f"act{seed}")
    moved = [Channel(f"rig:Bone{n}", kind) for n in range(5) for kind in ROTATIONS + TRANSLATIONS * (n == 0)]
    return take.with_curves({c: take.samples(c) + 50 * np.sin(phase + random.uniform(0, 6)) for c in moved})
