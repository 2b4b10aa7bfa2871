"""Mocap Studio's import script for Unreal 5. It has never been run in Unreal.

Import the FBX files onto your skeleton, select the sequences in the Content Browser, and run this file with
Tools > Execute Python Script. Each gets what FILE.clips.json, beside its source file, says: root motion, loop,
notifies, sync markers, curves and additive settings. Running it again replaces them.
"""

import hashlib
import json
import re
from pathlib import Path

import unreal

NOTIFY_CLASSES = {}
"""Your notify Blueprints, as in {"Footstep_Left": "/Game/Notifies/AN_Left", "Hit": "/Game/Notifies/AN_Hit"}.

Any other event becomes a Montage Notify of its name, which fires only in a montage.
"""
TRACK = "Mocap Studio"
VERSION = 1
library = unreal.AnimationLibrary


def source_of(sequence):
    data = sequence.get_editor_property("asset_import_data")
    return Path(data.get_first_filename() if data else "")


def clips_of(source):
    described = json.loads(Path(f"{source}.clips.json").read_bytes())
    if described["version"] > VERSION:
        raise ValueError("its sidecar needs a newer version of this script")
    if described["sha256"] != hashlib.sha256(source.read_bytes()).hexdigest():
        raise ValueError(f"the sidecar was written for another version of {source.name}")
    return described["clips"]


def is_named(sequence, clip_name):
    """Unreal replaces signs, and puts the file's name first."""
    own, wanted = (re.sub(r"\W", "_", name).lower() for name in (sequence.get_name(), clip_name))
    return own == wanted or own.endswith("_" + wanted)


def clip_for(sequence, is_alone):
    """is_alone: no other selected sequence is from its file."""
    clips = clips_of(source_of(sequence))
    named = [clip for clip in clips if is_named(sequence, clip["name"])]
    if named:
        return max(named, key=lambda clip: len(clip["name"]))
    if is_alone and len(clips) == 1 and abs(library.get_sequence_length(sequence) - clips[0]["length"]) < 0.01:
        return clips[0]
    raise ValueError("its sidecar has no clip of its name")


def add_events(sequence, clip):
    if library.is_valid_anim_notify_track_name(sequence, TRACK):
        library.remove_animation_notify_events_by_track(sequence, TRACK)
        library.remove_animation_sync_markers_by_track(sequence, TRACK)
    else:
        library.add_animation_notify_track(sequence, TRACK)
    end = library.get_sequence_length(sequence)
    for event in clip["events"]:
        name, time = "_".join(filter(None, [event["name"], event["context"]])), min(event["time"], end)
        own = NOTIFY_CLASSES.get(name) or NOTIFY_CLASSES.get(event["name"])
        kind = unreal.EditorAssetLibrary.load_blueprint_class(own) if own else unreal.AnimNotify_PlayMontageNotify
        notify = library.add_animation_notify_event(sequence, TRACK, time, kind)
        if not own:
            notify.set_editor_property("notify_name", name)
    for marker in clip["sync_markers"]:
        library.add_animation_sync_marker(sequence, marker["name"], min(marker["time"], end), TRACK)


def add_curves(sequence, clip):
    times = [frame / clip["rate"] for frame in range(clip["frames"])]
    for curve in clip["curves"]:
        if library.does_curve_exist(sequence, curve["name"], unreal.RawCurveTrackTypes.RCT_FLOAT):
            library.remove_curve(sequence, curve["name"])
        library.add_curve(sequence, curve["name"])
        library.add_float_curve_keys(sequence, curve["name"], times, curve["values"])


def make_additive(sequence, clip, clips):
    """clips: of all the selected sequences, among which the reference is looked for."""
    reference = sequence
    if clip["reference_clip"]:
        named = (other for other, own in clips.items() if own["name"] == clip["reference_clip"])
        plain = (other for other in selected_sequences() if is_named(other, clip["reference_clip"]))
        reference = next(named, None) or next(plain, None)
    if reference is None:
        raise ValueError(f"it is additive on {clip['reference_clip']}. Select that too")
    library.set_additive_animation_type(sequence, unreal.AdditiveAnimationType.AAT_LOCAL_SPACE_BASE)
    library.set_additive_base_pose_type(sequence, unreal.AdditiveBasePoseType.ABPT_ANIM_FRAME)
    sequence.set_editor_property("ref_pose_seq", reference)
    sequence.set_editor_property("ref_frame_index", clip["reference_frame"])


def selected_sequences():
    assets = unreal.EditorUtilityLibrary.get_selected_assets()
    return [asset for asset in assets if isinstance(asset, unreal.AnimSequence)]


def main():
    sequences, clips = selected_sequences(), {}
    sources = list(map(source_of, sequences))
    for sequence, source in zip(sequences, sources):
        try:
            clips[sequence] = clip_for(sequence, sources.count(source) == 1)
        except (OSError, ValueError, KeyError) as error:
            unreal.log_warning(f"Mocap Studio left {sequence.get_name()} as it is: {error}.")
    for sequence, clip in clips.items():
        library.set_root_motion_enabled(sequence, clip["root_motion"])
        add_events(sequence, clip)
        add_curves(sequence, clip)
        if hasattr(sequence, "loop"):  # older versions leave it to the player
            sequence.set_editor_property("loop", bool(clip["loop"]))
        if clip["additive"]:
            try:
                make_additive(sequence, clip, clips)
            except ValueError as error:
                unreal.log_warning(f"Mocap Studio did not make {sequence.get_name()} additive: {error}.")
        unreal.EditorAssetLibrary.save_loaded_asset(sequence, False)
    unreal.log(f"Mocap Studio set up {len(clips)} of {len(sequences)} selected sequences.")


if __name__ == "__main__":
    main()
