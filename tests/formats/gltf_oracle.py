"""A plain evaluator of glTF animation, by pygltflib and scipy. It reads packed float keys that are linear."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp


def node_positions(path, animation, times):
    """By node name, (times, 3) in metres."""
    gltf = pytest.importorskip("pygltflib").GLTF2().load(str(path))

    def values(index):
        accessor = gltf.accessors[index]
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}[accessor.type]
        start = gltf.bufferViews[accessor.bufferView].byteOffset + accessor.byteOffset
        return np.frombuffer(gltf.binary_blob(), "<f4", accessor.count * width, start).reshape(-1, width).astype(float)

    moved, clip = {}, gltf.animations[animation]
    for channel in clip.channels:
        keys, rows = values(clip.samplers[channel.sampler].input)[:, 0], values(clip.samplers[channel.sampler].output)
        if channel.target.path == "rotation" and len(keys) > 1:
            found = Slerp(keys, Rotation.from_quat(rows))(times.clip(keys[0], keys[-1])).as_quat()
        else:
            found = np.stack([np.interp(times, keys, column) for column in rows.T], axis=1)
        moved[channel.target.node, channel.target.path] = found

    def walk(index, above):
        node, local = gltf.nodes[index], np.tile(np.eye(4), (len(times), 1, 1))
        turn = Rotation.from_quat(moved.get((index, "rotation"), node.rotation or [0, 0, 0, 1])).as_matrix()
        local[:, :3, :3] = turn * np.array(moved.get((index, "scale"), node.scale or [1, 1, 1]))[..., None, :]
        local[:, :3, 3] = moved.get((index, "translation"), node.translation or 0)
        if node.matrix:
            local[:] = np.reshape(node.matrix, (4, 4)).T
        yield node.name, (above @ local)[:, :3, 3]
        for child in node.children:
            yield from walk(child, above @ local)

    return dict(pair for root in gltf.scenes[0].nodes for pair in walk(root, np.eye(4)))
