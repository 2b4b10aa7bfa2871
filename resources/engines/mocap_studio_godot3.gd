tool
extends EditorScenePostImport
# Mocap Studio's import script for Godot 3.
#
# Choose it as a model's Custom Script in the Import dock. The animations get what FILE.clips.json,
# beside the model, says. The scene gains a node, ClipData: it emits clip_event(name, context), and
# has a variable for each curve. Each animation keeps its whole entry as the meta "mocap_studio".
# The player's meta "root_motion_track" is the path to give an AnimationTree.

const VERSION = 1
const DATA_NODE = "ClipData"


func post_import(scene):
	var clips = _read_clips(get_source_file())
	var player = scene.find_node("AnimationPlayer", true, false)
	if clips.empty() or player == null:
		return scene
	var data = _add_data_node(scene, clips)
	var data_path = str(player.get_node(player.root_node).get_path_to(data))
	for clip in clips:
		var animation = _find_animation(player, clip["name"], clips.size() == 1)
		if animation == null:
			push_warning("%s has no animation named %s." % [get_source_file(), clip["name"]])
			continue
		animation.set_meta("mocap_studio", clip)
		animation.loop = clip["loop"] != ""
		if clip["loop"] == "open" and not clip["root_motion"]:
			animation.length = clip["frames"] / clip["rate"]
		if clip["root_motion"]:
			_note_root_motion(player, animation, clip["root_bone"])
		_add_events(animation, clip, data_path)
		_add_curves(animation, clip, data_path)
	return scene


func _read_clips(source):
	var path = source + ".clips.json"
	var file = File.new()
	if file.open(path, File.READ) != OK:
		return []
	var sidecar = parse_json(file.get_as_text())
	if not sidecar is Dictionary or sidecar.get("version", INF) > VERSION:
		push_warning("%s is damaged, or needs a newer version of this script." % path)
	elif sidecar.get("sha256") != file.get_sha256(source):
		push_warning("%s was written for another version of the model." % path)
	else:
		return sidecar["clips"]
	return []


# Godot drops or replaces the signs in a name, and may change its case.
func _letters(text):
	var signs = RegEx.new()
	signs.compile("[\\W_]")
	return signs.sub(text, "", true).to_lower()


func _find_animation(player, clip_name, is_only):
	if player.has_animation(clip_name):
		return player.get_animation(clip_name)
	var names = player.get_animation_list()
	for own in names:
		if _letters(own) == _letters(clip_name) or (is_only and names.size() == 1):
			return player.get_animation(own)
	return null


func _add_data_node(scene, clips):
	var lines = {"extends Node": true, "signal clip_event(event_name, context)": true}
	for clip in clips:
		for curve in clip["curves"]:
			if curve["name"].is_valid_identifier():
				lines["var %s := 0.0" % curve["name"]] = true
	var script = GDScript.new()
	script.source_code = PoolStringArray(lines.keys()).join("\n") + "\n"
	script.reload()
	var data = Node.new()
	data.name = DATA_NODE
	data.set_script(script)
	scene.add_child(data)
	data.owner = scene
	return data


func _note_root_motion(player, animation, bone):
	for track in animation.get_track_count():
		var path = animation.track_get_path(track)
		if path.get_subname_count() > 0 and _letters(path.get_subname(0)) == _letters(bone):
			player.set_meta("root_motion_track", path)


# A track holds one key at a time, so each kind of event has its own.
func _add_events(animation, clip, data_path):
	var tracks = {}
	for event in clip["events"]:
		var arguments = ["clip_event", event["name"], event["context"]]
		if not tracks.has(arguments):
			tracks[arguments] = animation.add_track(Animation.TYPE_METHOD)
			animation.track_set_path(tracks[arguments], data_path)
		var key = {"method": "emit_signal", "args": arguments}
		animation.track_insert_key(tracks[arguments], event["time"], key)


func _add_curves(animation, clip, data_path):
	for curve in clip["curves"]:
		if not curve["name"].is_valid_identifier():
			push_warning("The curve %s cannot be the name of a variable." % curve["name"])
			continue
		var track = animation.add_track(Animation.TYPE_VALUE)
		animation.track_set_path(track, data_path + ":" + curve["name"])
		for frame in curve["values"].size():
			animation.track_insert_key(track, frame / clip["rate"], curve["values"][frame])
