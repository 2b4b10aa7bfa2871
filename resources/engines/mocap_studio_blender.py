"""Mocap Studio's add-on for Blender. Install it with Preferences > Add-ons > Install from Disk.

A take that Mocap Studio sends opens in a scene of its own. The sidebar's Mocap Studio tab returns it as it then plays,
with constraints and NLA tracks, over the scene's frame range. The two programs share only a folder.
"""

import json
import re
import uuid
from contextlib import suppress
from pathlib import Path

import bpy
import numpy as np

bl_info = {
    "name": "Mocap Studio",
    "description": "Receive takes from Mocap Studio, and return them edited",
    "blender": (4, 2, 0),
    "location": "3D Viewport > Sidebar > Mocap Studio",
    "category": "Animation",
}
FOLDER = ""
VERSION = 1
POLL_SECONDS = 1.0
TAKE, JOINT, ARRIVAL, PROBLEM = "mocap_take", "mocap_joint", "mocap_arrival", "mocap_problem"
"""Custom properties: they stay with a bone that is renamed, and in a saved file."""


def folder():
    addon = bpy.context.preferences.addons.get(__name__)
    chosen = addon.preferences.folder if addon and addon.preferences else ""
    if not (chosen or FOLDER):
        raise ValueError("Choose the folder in the add-on's preferences.")
    return Path(bpy.path.abspath(chosen or FOLDER))


def posed_things(scene):
    """Each bone with its armature, then each object with itself: Blender makes objects of the groups above a rig."""
    bones = [(rig, bone) for rig in scene.objects if rig.type == "ARMATURE" for bone in rig.pose.bones]
    return bones + [(one, one) for one in scene.objects]


def world_pose(owner, thing):
    """Position and quaternion, in metres with Z up."""
    place, turn, _ = (owner.matrix_world if thing is owner else owner.matrix_world @ thing.matrix).decompose()
    return [*place, *turn]


def free_bones(scene):
    """A connected bone ignores the keys of its location."""
    for rig in [one for one in scene.objects if one.type == "ARMATURE"]:
        bpy.context.view_layer.objects.active = rig
        bpy.ops.object.mode_set(mode="EDIT")
        for bone in rig.data.edit_bones:
            bone.use_connect = False
        bpy.ops.object.mode_set(mode="OBJECT")


def mark_joints(scene, joints):
    """The pose on arrival tells Mocap Studio how Blender has changed each joint's axes."""
    left = list(joints)
    for spelt in (lambda name: name, lambda name: re.sub(r"\.\d{3}$", "", name)[:59]):  # Blender cuts and numbers names
        wanted = {spelt(name): name for name in reversed(left)}
        for owner, thing in posed_things(scene):
            if JOINT not in thing and spelt(thing.name) in wanted:
                thing[JOINT], thing[ARRIVAL] = wanted.pop(spelt(thing.name)), world_pose(owner, thing)
                left.remove(thing[JOINT])


def set_clock(scene, rate, frames):
    scene.render.fps = max(round(rate), 1)
    scene.render.fps_base = scene.render.fps / rate
    scene.frame_start, scene.frame_end = 0, frames - 1
    scene.frame_set(0)


def receive(path):
    """Returns the new scene."""
    ticket = json.loads(path.read_bytes())
    if ticket["version"] > VERSION:
        raise ValueError("This take needs a newer version of the add-on.")
    file, window = path.with_name(ticket["file"]), bpy.context.window_manager.windows[0]
    with bpy.context.temp_override(window=window):
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
    window.scene = scene = bpy.data.scenes.new(ticket["name"])
    with bpy.context.temp_override(window=window, scene=scene, view_layer=scene.view_layers[0]):
        set_clock(scene, ticket["file_rate"], ticket["frames"])
        if file.suffix == ".fbx":
            bpy.ops.import_scene.fbx(filepath=str(file), anim_offset=0)
        else:
            bpy.ops.import_scene.gltf(filepath=str(file))
        free_bones(scene)
        set_clock(scene, ticket["rate"], ticket["frames"])
        mark_joints(scene, ticket["joints"])
    for event in ticket["events"]:
        scene.timeline_markers.new(event["name"], frame=round(event["frame"]))
    scene[TAKE] = ticket["id"]
    return scene


def poll():
    manager = bpy.context.window_manager
    try:
        for ticket in sorted((folder() / "out").glob("*.json")):
            with suppress(FileNotFoundError):  # another Blender was quicker
                receive(ticket.replace(ticket.with_suffix(".taken")))
                manager[PROBLEM] = ""
    except Exception as error:  # a timer that raises is never called again
        manager[PROBLEM] = str(error)
    return POLL_SECONDS


def send_back(scene):
    marked = {}
    for owner, thing in posed_things(scene):
        if JOINT in thing:
            marked.setdefault(thing[JOINT], (owner, thing))  # a duplicate has its original's mark
    if not marked:
        raise ValueError("The take's bones are no longer in this scene.")
    playhead, poses = scene.frame_current, []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        poses.append([world_pose(*pair) for pair in marked.values()])
    scene.frame_set(playhead)
    base = folder() / "back" / f"{scene[TAKE]}-{uuid.uuid4().hex[:8]}"
    base.parent.mkdir(parents=True, exist_ok=True)
    np.save(base.with_suffix(".npy"), np.array(poses, np.float32))
    ticket = {"version": VERSION, "id": scene[TAKE], "first_frame": scene.frame_start, "joints": list(marked)}
    ticket["arrival"] = [list(thing[ARRIVAL]) for _, thing in marked.values()]
    base.with_suffix(".tmp").write_text(json.dumps(ticket), "utf-8")
    base.with_suffix(".tmp").replace(base.with_suffix(".json"))


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __name__
    folder: bpy.props.StringProperty(name="Folder", subtype="DIR_PATH", default=FOLDER)

    def draw(self, context):
        self.layout.prop(self, "folder")


class ReturnTake(bpy.types.Operator):
    """Give this scene's take back to Mocap Studio, as a new take"""

    bl_idname = "mocap_studio.return_take"
    bl_label = "Return to Mocap Studio"

    @classmethod
    def poll(cls, context):
        return TAKE in context.scene

    def execute(self, context):
        try:
            send_back(context.scene)
        except (OSError, ValueError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.report({"INFO"}, f"Returned {context.scene.name}")
        return {"FINISHED"}


class Sidebar(bpy.types.Panel):
    bl_idname = "MOCAP_STUDIO_PT_sidebar"
    bl_label = bl_category = "Mocap Studio"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context):
        if problem := context.window_manager.get(PROBLEM):
            self.layout.label(text=problem, icon="ERROR")
        if TAKE not in context.scene:
            self.layout.label(text="Send a take from Mocap Studio's File menu.")
        self.layout.operator(ReturnTake.bl_idname)


CLASSES = (Preferences, ReturnTake, Sidebar)


def register():
    for kind in CLASSES:
        bpy.utils.register_class(kind)
    bpy.app.timers.register(poll, first_interval=POLL_SECONDS, persistent=True)


def unregister():
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)
    for kind in reversed(CLASSES):
        bpy.utils.unregister_class(kind)
