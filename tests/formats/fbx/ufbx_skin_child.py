"""Prints ufbx's skinned vertices in the world, as JSON: `python ufbx_skin_child.py FILE SECONDS`."""

import gc
import json
import os
import sys

import ufbx
from ufbx_child import keep, listed


def listing(point):
    return [point.x, point.y, point.z]


def placed(matrix, point):
    columns = [listing(keep(getattr(matrix, f"c{index}"))) for index in range(4)]
    return [sum(a * b for a, b in zip(row, [*listing(point), 1])) for row in zip(*columns)]


def main(path, seconds):
    gc.disable()
    scene, found = keep(ufbx.load_file(path)), []
    stack = listed(scene.anim_stacks)[0]
    posed = keep(
        ufbx.evaluate_scene(scene, keep(stack.anim), stack.time_begin + float(seconds), evaluate_skinning=True)
    )
    for node in listed(posed.nodes):
        if mesh := keep(node.mesh):
            for point in listed(keep(mesh.skinned_position).values):
                found.append(placed(keep(node.geometry_to_world), point) if mesh.skinned_is_local else listing(point))
    print(json.dumps(found), flush=True)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
