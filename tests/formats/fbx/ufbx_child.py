"""Prints what ufbx makes of a file, as JSON: `python ufbx_child.py FILE [SAMPLES_PER_FRAME]`.

Its binding crashes when wrappers are collected, so this is a process of its own which keeps them all.
"""

import gc
import json
import os
import sys

import ufbx

KEPT = []


def keep(wrapper):
    KEPT.append(wrapper)
    return wrapper


def listed(wrappers):
    return [keep(wrappers[index]) for index in range(len(keep(wrappers)))]


def positions(scene, stack, step):
    found = {}
    for sample in range(round((stack.time_end - stack.time_begin) / step) + 1):
        posed = keep(ufbx.evaluate_scene(scene, keep(stack.anim), stack.time_begin + sample * step))
        for node in listed(posed.nodes):
            place = keep(keep(node.node_to_world).c3)
            found.setdefault(node.name, []).append([place.x, place.y, place.z])
    return found


def main(path, samples_per_frame="1"):
    gc.disable()
    scene = keep(ufbx.load_file(path))
    settings = keep(scene.settings)
    step = 1 / settings.frames_per_second / int(samples_per_frame)
    stacks = listed(scene.anim_stacks)
    takes = {stack.name: {"start": stack.time_begin, "positions": positions(scene, stack, step)} for stack in stacks}
    axes = keep(settings.axes)
    stated = {"fps": settings.frames_per_second, "metres": settings.unit_meters}
    print(json.dumps({"takes": takes, "axes": [int(axes.right), int(axes.up), int(axes.front)], **stated}), flush=True)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
