"""Small files of meshes, made for the tests."""

import base64
import json
from pathlib import Path

import numpy as np

from tests.formats.fbx.helpers import _array, _listing, swinging_chain

CHARACTER = Path(__file__).with_name("triangle.gltf")
"""One triangle on one joint."""
CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T - 0.5
QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
TRIANGLES = QUADS[:, [0, 1, 2, 0, 2, 3]].ravel()


def skinned_fbx(path, **settings):
    """A box with random weights and binds on a swinging chain with pivots, and another box hung from a bone."""
    sketch, bones = swinging_chain(
        lambda index, random: {"PreRotation": random.uniform(-60, 60, 3), "RotationPivot": random.uniform(-3, 3, 3)},
        **settings,
    )
    random = np.random.default_rng(2)
    shape = _array("Vertices", (CORNERS * 20).ravel())
    shape += _array("PolygonVertexIndex", np.where([0, 0, 0, 1], ~QUADS, QUADS).ravel())
    inner = {"GeometricTranslation": (1, 2, 3), "GeometricRotation": (10, 20, 30), "GeometricScaling": (1, 2, 1)}
    body, hat = (
        sketch.model(n, p, "Mesh", (5, 0, 1), (0, 40, 9), **inner) for n, p in (("Body", 0), ("Hat", bones[2]))
    )
    geometry, skin = sketch.add("Geometry", "Body", "Mesh", shape), sketch.add("Deformer", "Skin", "Skin")
    sketch.link(geometry, body)
    sketch.link(skin, geometry)
    sketch.link(sketch.add("Geometry", "Hat", "Mesh", shape), hat)
    sketch.link(sketch.add("Material", "Green", "", _listing({"DiffuseColor": (0, 0.8, 0)})), body)
    for bone, weights in zip(bones, random.dirichlet(np.ones(4), 8).T):
        bind = np.eye(4)
        bind[:3] += random.uniform(-0.3, 0.3, (3, 4)) * (1, 1, 1, 30)
        arrays = {
            "Indexes": range(8),
            "Weights": weights,
            "Transform": bind.T.ravel(),
            "TransformLink": np.eye(4).ravel(),
        }
        cluster = sketch.add("Deformer", "", "Cluster", "".join(_array(*pair) for pair in arrays.items()))
        sketch.link(cluster, skin)
        sketch.link(bone, cluster)
    return sketch.saved(path)


def dressed_gltf(path, take, size=14.0, image=None, shapes=None):
    """A green box of this size round each joint of a take in cm, Y up. shapes: corners and their joints instead."""
    count, data, accessors, views = len(take.skeleton), b"", [], []

    def stored(values, kind, component="<f4"):
        nonlocal data
        raw = np.asarray(values, component).tobytes()
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(raw)})
        code = 5126 if component == "<f4" else 5123
        accessors.append({"bufferView": len(views) - 1, "componentType": code, "count": len(values), "type": kind})
        data += raw
        return len(accessors) - 1

    corners, joints = shapes or (np.tile(CORNERS[TRIANGLES] * size, (count, 1)), np.arange(count).repeat(36))
    attributes = {
        "POSITION": stored(corners / 100, "VEC3"),
        "JOINTS_0": stored(np.outer(joints, [1, 0, 0, 0]), "VEC4", "<u2"),
        "WEIGHTS_0": stored(np.tile([1, 0, 0, 0], (len(joints), 1)), "VEC4"),
    }
    nodes = [
        {"name": joint.name, "translation": [x / 100 for x in joint.offset], "children": list(children)}
        for joint, children in zip(take.skeleton.joints, take.skeleton.children)
    ]
    surface = {"baseColorTexture": {"index": 0}} if image else {"baseColorFactor": [0, 0.8, 0, 1]}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [*nodes, {"mesh": 0, "skin": 0}],
        "skins": [{"joints": list(range(count))}],
        "meshes": [{"primitives": [{"attributes": attributes, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": surface}],
        "textures": [{"source": 0}],
        "images": [{"uri": image}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
    }
    path.write_text(json.dumps(document))
    return path


def blue_box(path, size=(60, 60, 60), at=(0, 30, 0)):
    path.with_suffix(".mtl").write_text("newmtl paint\nKd 0 0 0.9\n")
    lines = [f"mtllib {path.stem}.mtl", "usemtl paint", *(f"v {x} {y} {z}" for x, y, z in CORNERS * size + at)]
    path.write_text("\n".join(lines + [f"f {a} {b} {c} {d}" for a, b, c, d in QUADS + 1]))
    return path
