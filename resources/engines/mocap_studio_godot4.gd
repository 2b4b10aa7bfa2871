@tool
extends EditorScenePostImport
## Mocap Studio's import script for Godot 4.2 or later. It has never been run in Godot 4.
##
## Choose it as a model's Import Script in the Import dock. The animations get what FILE.clips.json,
## beside the model, says. The scene gains a node, ClipData: it emits clip_event(name, context), and
## has a variable for each curve. Each animation keeps its whole entry as the meta "mocap_studio".

const VERSION = 1
const DATA_NODE = "ClipData"


func _post_import(scene: Node) -> Object:
	var clips := _read_clips(get_source_file())
	var players := scene.find_children("*", "AnimationPlayer", true, false)
	if clips.is_empty() or players.is_empty():
		return scene
	var player: AnimationPlayer = players[0]
	var data := _add_data_node(scene, clips)
	var data_path := str(player.get_node(player.root_node).get_path_to(data))
	for clip in clips:
		var animation := _find_animation(player, clip["name"], clips.size() == 1)
		if animation == null:
			push_warning("%s has no animation named %s." % [get_source_file(), clip["name"]])
			continue
		animation.set_meta("mocap_studio", clip)
		animation.loop_mode = Animation.LOOP_LINEAR if clip["loop"] != "" else Animation.LOOP_NONE
		if clip["loop"] == "open" and not clip["root_motion"]:
			animation.length = clip["frames"] / clip["rate"]
		if clip["root_motion"]:
			_use_root_motion(player, animation, clip["root_bone"])
		_add_events(animation, clip, data_path)
		_add_curves(animation, clip, data_path)
	return scene


func _read_clips(source: String) -> Array:
	var path := source + ".clips.json"
	if not FileAccess.file_exists(path):
		return []
	var sidecar = JSON.parse_string(FileAccess.get_file_as_string(path))
	if not sidecar is Dictionary or sidecar.get("version", INF) > VERSION:
		push_warning("%s is damaged, or needs a newer version of this script." % path)
	elif sidecar.get("sha256") != FileAccess.get_sha256(source):
		push_warning("%s was written for another version of the model." % path)
	else:
		return sidecar["clips"]
	return []


## Godot replaces signs in a name, and takes "loop" or "cycle" off its end.
func _find_animation(player: AnimationPlayer, clip_name: String, is_only: bool) -> Animation:
	var names := Array(player.get_animation_list())
	names.erase("RESET")
	if clip_name in names:
		return player.get_animation(clip_name)
	var ignored := RegEx.create_from_string("(?i)(loop|cycle)$|[\\W_]")
	for own in names:
		var is_alike := ignored.sub(own, "", true) == ignored.sub(clip_name, "", true)
		if is_alike or (is_only and names.size() == 1):
			return player.get_animation(own)
	return null


func _add_data_node(scene: Node, clips: Array) -> Node:
	var lines := {"extends Node": true, "signal clip_event(event_name, context)": true}
	for clip in clips:
		for curve in clip["curves"]:
			if curve["name"].is_valid_identifier():
				lines["var %s := 0.0" % curve["name"]] = true
	var script := GDScript.new()
	script.source_code = "\n".join(PackedStringArray(lines.keys())) + "\n"
	script.reload()
	var data := Node.new()
	data.name = DATA_NODE
	data.set_script(script)
	scene.add_child(data)
	data.owner = scene
	return data


func _use_root_motion(player: AnimationPlayer, animation: Animation, bone: String) -> void:
	for track in animation.get_track_count():
		var path := animation.track_get_path(track)
		if path.get_concatenated_subnames() == bone.replace(":", "_").replace("/", "_"):
			player.root_motion_track = path


## A track holds one key at a time, so each kind of event has its own.
func _add_events(animation: Animation, clip: Dictionary, data_path: String) -> void:
	var tracks := {}
	for event in clip["events"]:
		var arguments := ["clip_event", event["name"], event["context"]]
		if not tracks.has(arguments):
			tracks[arguments] = animation.add_track(Animation.TYPE_METHOD)
			animation.track_set_path(tracks[arguments], NodePath(data_path))
		var key := {"method": &"emit_signal", "args": arguments}
		animation.track_insert_key(tracks[arguments], event["time"], key)


func _add_curves(animation: Animation, clip: Dictionary, data_path: String) -> void:
	for curve in clip["curves"]:
		if not curve["name"].is_valid_identifier():
			push_warning("The curve %s cannot be the name of a variable." % curve["name"])
			continue
		var track := animation.add_track(Animation.TYPE_VALUE)
		animation.track_set_path(track, NodePath(data_path + ":" + curve["name"]))
		for frame in curve["values"].size():
			animation.track_insert_key(track, frame / clip["rate"], curve["values"][frame])
