"""Runs in a Python that has bpy: installs the add-on, lets it receive, perhaps edits, and presses its button.

Arguments: the add-on, a file for what Blender showed, and the bone to turn with the bone to shift, if any.
"""

import json
import sys
from pathlib import Path

import bpy
from mathutils import Matrix

addon, shown, *edited = sys.argv[1:]
bpy.ops.preferences.addon_install(filepath=addon)
bpy.ops.preferences.addon_enable(module=Path(addon).stem)
module = sys.modules[Path(addon).stem]
assert bpy.app.timers.is_registered(module.poll)
module.poll()  # timers do not fire without a window's event loop
assert not bpy.context.window_manager.get(module.PROBLEM), bpy.context.window_manager[module.PROBLEM]
scene = bpy.context.scene
bones = {thing[module.JOINT]: (owner, thing) for owner, thing in module.posed_things(scene) if module.JOINT in thing}
frames = range(scene.frame_start, scene.frame_end + 1)
for frame in frames if edited else ():
    scene.frame_set(frame)
    share = frame / len(frames)
    (_, turned), (rig, shifted) = (bones[name] for name in edited)
    turned.matrix_basis @= Matrix.Rotation(0.3 + 0.6 * share, 4, (0.6, 0.0, 0.8))
    turned.keyframe_insert("rotation_quaternion")
    lift = rig.matrix_world.inverted().to_3x3() @ Matrix.Translation((0.1 * share, 0, 0.05)).translation
    shifted.matrix = Matrix.Translation(lift) @ shifted.matrix
    shifted.keyframe_insert("location")
places = {name: [] for name in bones}
for frame in frames:
    scene.frame_set(frame)
    for name, (owner, thing) in bones.items():
        places[name].append(list(owner.matrix_world.translation if thing is owner else owner.matrix_world @ thing.head))
meshes = sum(one.type == "MESH" for one in scene.objects)
Path(shown).write_text(json.dumps({"places": places, "meshes": meshes, "markers": len(scene.timeline_markers)}))
assert bpy.ops.mocap_studio.return_take() == {"FINISHED"}
bpy.ops.preferences.addon_disable(module=Path(addon).stem)
