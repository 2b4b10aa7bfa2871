"""Prints a file's rig as ufbx sees it, as JSON: `python ufbx_rig_child.py FILE`. See `ufbx_child`."""

import gc
import json
import os
import sys

import ufbx
from ufbx_child import keep, listed


def vector(own):
    return [keep(own).x, own.y, own.z]


def matrix(own):
    """Its three axes and its place."""
    return [vector(getattr(keep(own), f"c{column}")) for column in range(4)]


def rest(node):
    local = keep(node.local_transform)
    turn, parent = keep(local.rotation), keep(node.parent)
    return {
        "parent": parent.name,
        "is_bone": keep(node.bone) is not None,
        "offset": vector(local.translation),
        "rotation": [turn.w, turn.x, turn.y, turn.z],
        "world": matrix(node.node_to_world),
    }


def animated(stack):
    """The values of the keys of each property's first curve, by `owner.property`."""
    found = {}
    for prop in listed(listed(stack.layers)[0].anim_props):
        curve = keep(keep(keep(prop.anim_value).curves)[0])
        found[f"{keep(prop.element).name}.{prop.prop_name}"] = [key.value for key in listed(curve.keyframes)]
    return found


def main(path):
    gc.disable()
    scene = keep(ufbx.load_file(path))
    poses = [pose for pose in listed(scene.poses) if pose.is_bind_pose]
    rig = {
        "nodes": {node.name: rest(node) for node in listed(scene.nodes) if not node.is_root},
        "bound": {keep(b.bone_node).name: matrix(b.bone_to_world) for pose in poses for b in listed(pose.bone_poses)},
        "shapes": [channel.name for channel in listed(scene.blend_channels)],
        "stacks": {stack.name: animated(stack) for stack in listed(scene.anim_stacks) if len(keep(stack.layers))},
    }
    print(json.dumps(rig), flush=True)
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])
