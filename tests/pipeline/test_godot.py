"""Godot 3 itself imports a set of clips with our script, and plays it. Debian's packages: godot3 and godot3-server."""

import json
import os
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import mocap_studio as ms
from mocap_studio.cli import main
from mocap_studio.demo.walk import clean_walk
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from tests.builders import do

pytestmark = [
    pytest.mark.skipif(not (shutil.which("godot3") and shutil.which("godot3-server")), reason="needs Godot 3"),
    pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning"),
]
PROJECT = """config_version=4
[editor_plugins]
enabled=PoolStringArray("leave")
[importer_defaults]
scene={"nodes/custom_script": "res://mocap_studio_godot3.gd", "animation/fps": 30, "animation/optimizer/enabled": false}
"""
LEAVE_ONCE_IMPORTED = """tool
extends EditorPlugin
func _process(_delta):
    if File.new().file_exists("res://set.glb.import") and not get_editor_interface().get_resource_filesystem().is_scanning():
        get_tree().quit()
"""  # noqa: E501
PLAY = """extends SceneTree
var heard = []
func hear(event, context):
    heard.append([event, context])
func _initialize():
    var scene = load("res://set.glb").instance()
    root.add_child(scene)
    var player = scene.get_node("AnimationPlayer")
    var data = scene.get_node("ClipData")
    data.connect("clip_event", self, "hear")
    player.method_call_mode = AnimationPlayer.ANIMATION_METHOD_CALL_IMMEDIATE
    var root_track = player.get_meta("root_motion_track")
    var skeleton = scene.get_node(str(root_track).split(":")[0])
    var found = {}
    for name in player.get_animation_list():
        var clip = player.get_animation(name)
        var own = {"loop": clip.loop, "length": clip.length, "speed": [], "events": [], "bones": []}
        player.play(name)
        for frame in round(clip.length * 30):
            heard = []
            player.advance(0.0 if frame == 0 else 1.0 / 30)
            own.speed.append(data.Speed)
            for event in heard:
                own.events.append(event + [frame])
            var places = {}
            for bone in skeleton.get_bone_count():
                var place = (skeleton.global_transform * skeleton.get_bone_global_pose(bone)).origin
                places[skeleton.get_bone_name(bone).replace("_", "").to_lower()] = [place.x, place.y, place.z]
            own.bones.append(places)
        found[name] = own
    print("FOUND", to_json({"root": root_track.get_subname(0), "clips": found}))
    quit()
"""


def imported(folder):
    """What Godot plays of the folder's set.glb."""
    assert main(["scripts", "godot3", "-o", str(folder)]) == 0
    (plugin := folder / "addons/leave").mkdir(parents=True)
    (plugin / "plugin.cfg").write_text('[plugin]\nname="leave"\nscript="leave.gd"\n')
    (plugin / "leave.gd").write_text(LEAVE_ONCE_IMPORTED)
    (folder / "project.godot").write_text(PROJECT)
    (folder / "play.gd").write_text(PLAY)
    own = os.environ | {name: str(folder / ".home") for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")}
    for command in (["godot3", "--editor", "--audio-driver", "Dummy"], ["godot3-server", "--script", "play.gd"]):
        ran = subprocess.run(command, cwd=folder, env=own, capture_output=True, text=True, timeout=120, check=False)
        assert "SCRIPT ERROR" not in ran.stderr, ran.stderr
    return json.loads(ran.stdout.partition("FOUND")[2].splitlines()[0])


def clip(take, name, *steps):
    for step in (*steps, "footsteps", "game-curves", f"clip name={name}"):
        take = do(take, step).take
    return take


def furthest_apart(take, played):
    """Centimetres, over all the bones that Godot has."""
    names = [name.replace("_", "").lower() for name in take.skeleton.names]
    ours = take.space.to_stage(world_pose(take).positions)[:, [names.index(name) for name in played["bones"][0]]]
    theirs = 100 * np.array([list(frame.values()) for frame in played["bones"]]).T
    return np.linalg.norm(ours[..., : theirs.shape[2]] - theirs, axis=0).max()


def test_godot_plays_a_set_with_its_loops_events_curves_and_root_motion(tmp_path):
    walk = do(replace(clean_walk(3, 30), name="walk"), "root-motion").take
    takes = [clip(walk, "Walk", "cycle closing-frame=yes"), clip(walk, "Away", "add-event event=Shout at=40")]
    ms.save(takes, tmp_path / "set.glb", preset="godot")
    found = imported(tmp_path)
    assert found["root"].lower() == "root"
    for take, played in zip(takes, (found["clips"][take.game.name] for take in takes)):
        assert (played["loop"], played["length"]) == (bool(take.loop), pytest.approx(take.duration, abs=1e-3))
        assert [event[:2] for event in played["events"]] == [[event.label, event.context] for event in take.events]
        assert [event[2] for event in played["events"]] == pytest.approx([e.frame for e in take.events], abs=1)
        assert played["speed"] == pytest.approx(take.curves[Channel("Speed", "value")][:-1], abs=0.01)
        assert len(played["bones"][0]) == len(take.skeleton) and furthest_apart(take, played) < 0.05
