"""A take as JSON and arrays, for projects and recovery alike. Every field of the model is spelled out here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, replace
from math import isfinite
from typing import get_args

from mocap_studio.maths import Array
from mocap_studio.model.annotations import Note
from mocap_studio.model.body_shape import BodyShape
from mocap_studio.model.channels import NON_JOINT_KINDS, POSITIONS
from mocap_studio.model.game_clip import GameClip
from mocap_studio.model.limits import MAX_FRAMES
from mocap_studio.model.sequence import MAX_REPEATS, MAX_TRACKS, MIDDLES, SPEEDS, Clip, Curve, Match, Repair, Sequence
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.project.file import authored_keys, parts
from mocap_studio.project.file.checks import Json, encode_fraction, require, typed
from mocap_studio.project.file.old_state import derive_state


def encode(take: Take, put: Callable[[Array], str]) -> Json:
    """put: stores an array and gives its name."""
    time, space = take.timebase, take.space
    return {
        "id": take.id,
        "name": take.name,
        "frames": int(take.frames),
        "timebase": {
            "rate": encode_fraction(time.rate),
            "first_frame": int(time.first_frame),
            "start": encode_fraction(time.start),
            "drop_frame": time.drop_frame,
            **({"timecode_rate": encode_fraction(time.own_timecode_rate)} if time.own_timecode_rate else {}),
        },
        "space": {"up": space.up, "cm_per_unit": float(space.cm_per_unit), "guessed": space.guessed},
        "joints": [parts.encode_joint(joint) for joint in take.skeleton.joints],
        "curves": {str(c): None if c in take.keys else put(samples) for c, samples in take.curves.items()},
        "keys": {str(channel): parts.encode_keys(keys, put) for channel, keys in take.keys.items()},
        "layers": [parts.encode_layer(layer, put) for layer in take.layers],
        "roles": dict(take.roles),
        "marker_roles": dict(take.marker_roles),
        "events": list(map(parts.encode_event, take.events)),
        "analog": (a := take.analog) and {"names": a.names, "units": a.units, "values": put(a.values)},
        "extras": dict(take.extras),
        "contacts": take.contacts and [[c.joint, int(c.start), int(c.end), c.part] for c in take.contacts],
        "ranges": [{"name": named.name, "start": int(named.start), "end": int(named.end)} for named in take.ranges],
        "notes": [[int(note.start), int(note.end), note.text] for note in take.notes],
        "accepted": [[f.kind, f.target, int(f.start), int(f.end), f.note] for f in take.accepted],
        "status": take.status,
        "media": asdict(take.media),
        "history": list(map(parts.encode_step, take.history)),
        "capture_frames": None if take.capture_frames is None else put(take.capture_frames),
        "sequence": take.sequence and _encode_sequence(take.sequence, put),
        "stabilized": [[head, markers] for head, markers in take.stabilized.items()],
        "solves": [{"root": root, **asdict(settings)} for root, settings in take.solves.items()],
        "posed_off_markers": take.posed_off_markers,
        "rate_overruled": take.rate_overruled,
        "loop": take.loop,
        "root_bone": take.root_bone,
        "follows": dict(take.follows),
        "game": asdict(take.game),
        "shape": asdict(take.shape),
    }


def decode(data: Json, get: Callable[[str], Array]) -> Take:
    """get: the array of a name. Raises one of `MALFORMED` rather than make a take that breaks the model's rules."""
    frames = typed(data["frames"], int)
    require(0 < frames <= MAX_FRAMES, f"a take has {frames} frames")

    def samples(name: str) -> Array:
        array = get(name)
        require(array.shape == (frames,), "a curve is not as long as its take")
        return array.astype(float, copy=False)

    skeleton = parts.decode_skeleton(data["joints"])
    keys = {Channel.parse(text): parts.decode_keys(get(name)) for text, name in data["keys"].items()}
    stored = {Channel.parse(text): name for text, name in data["curves"].items()}
    curves = {c: keys[c].sampled(frames) if c in keys else samples(name) for c, name in stored.items()}
    posing = {channel for channel in curves if channel.kind not in NON_JOINT_KINDS}
    require(keys.keys() <= curves.keys() and posing == set(skeleton.channels), "the curves are not those of the joints")
    markers = {Channel(c.target, kind) for c in curves if c.kind in POSITIONS for kind in POSITIONS}
    require(markers <= curves.keys(), "a marker lacks a coordinate")
    take = Take(
        id=typed(data["id"], str),
        name=typed(data["name"], str),
        frames=frames,
        timebase=parts.decode_timebase(data["timebase"]),
        space=parts.decode_space(data["space"]),
        skeleton=skeleton,
        curves=curves,
        keys=keys,
        events=tuple(map(parts.decode_event, data["events"])),
        analog=data["analog"] and parts.decode_analog(data["analog"], frames, get),
        extras=typed(data["extras"], dict),
        layers=tuple(parts.decode_layer(layer, skeleton, get) for layer in data["layers"]),
        roles={role: typed(joint, str) for role, joint in data["roles"].items()},
        marker_roles={marker: typed(role, str) for marker, role in data.get("marker_roles", {}).items()},
        contacts=parts.decode_contacts(data.get("contacts"), skeleton, frames),
        ranges=tuple(parts.decode_range(named) for named in data["ranges"]),
        notes=tuple(Note(typed(a, int), typed(b, int), typed(text, str)) for a, b, text in data.get("notes", ())),
        accepted=tuple(parts.decode_accepted(*row) for row in data.get("accepted", ())),
        status=parts.decode_status(data),
        media=parts.decode_media(data.get("media", {})),
        history=tuple(parts.decode_step(step) for step in data["history"]),
        capture_frames=None if data["capture_frames"] is None else samples(data["capture_frames"]),
        sequence=None if data.get("sequence") is None else _decode_sequence(data["sequence"], get),
        loop=parts.decode_looping(data),
        root_bone=typed(data.get("root_bone", ""), str),
        follows={joint: typed(leader, str) for joint, leader in data.get("follows", {}).items()},
        game=parts.decode_game_clip(data["game"]) if "game" in data else GameClip(),
        shape=parts.decode_shape(data["shape"]) if "shape" in data else BodyShape(),
    )
    take = parts.with_rest_from_extras(take)
    named = {take.root_bone, *take.follows, *take.follows.values(), *take.game.bones} - {""}
    require(named <= skeleton.indices.keys(), "a joint is named that the take does not have")
    if "stabilized" not in data:
        return derive_state(take)
    return replace(
        take,
        stabilized={typed(head, str): tuple(typed(m, str) for m in markers) for head, markers in data["stabilized"]},
        solves={typed(solve["root"], str): parts.decode_solve(solve) for solve in data["solves"]},
        posed_off_markers=typed(data["posed_off_markers"], bool),
        rate_overruled=typed(data["rate_overruled"], bool),
    )


def _encode_sequence(sequence: Sequence, put: Callable[[Array], str]) -> Json:
    """Arrays are named by content, so a source that is also in the project takes no more room."""
    sources = sequence.sources
    return {
        "fps": sequence.fps,
        "lock_feet": sequence.lock_feet,
        "sources": [encode(source, put) for source in sources],
        "clips": [vars(clip) | {"take": sources.index(clip.take)} for clip in sequence.clips],
        "repairs": [
            vars(one) | {"parameters": dict(one.parameters), "moments": put(one.moments)} for one in sequence.repairs
        ],
        "authored": [authored_keys.encode(one, put) for one in sequence.authored],
    }


def _decode_sequence(data: Json, get: Callable[[str], Array]) -> Sequence:
    sources, fps = [decode(source, get) for source in data["sources"]], float(data["fps"])
    clips = tuple(_decode_clip(clip, sources) for clip in data["clips"])
    require(isfinite(fps) and fps > 0 and len({clip.number for clip in clips}) == len(clips), "a sequence is not valid")
    repairs = tuple(_decode_repair(repair, get) for repair in data.get("repairs", ()))
    authored = tuple(authored_keys.decode(one, get) for one in data.get("authored", ()))
    return Sequence(fps, clips, bool(data["lock_feet"]), repairs, authored)


def _decode_repair(data: Json, get: Callable[[str], Array]) -> Repair:
    operation, label, problem = (typed(data[key], str) for key in ("operation", "label", "problem"))
    moments, step = authored_keys.decode_moments(get(data["moments"])), typed(data["step"], int)
    require(step > 0, "a repair of a sequence is not valid")
    return Repair(operation, typed(data["parameters"], dict), label, step, moments, problem)


def _decode_clip(data: Json, sources: list[Take]) -> Clip:
    whole = {key: typed(data[key], int) for key in ("number", "start", "lap", "repeats", "track")}
    offset, speed, fade, middle = (float(data[key]) for key in ("offset", "speed", "fade", "middle"))
    source, match, curve = sources[data["take"]], data["match"], data["curve"]
    clip = Clip(take=source, offset=offset, speed=speed, match=match, fade=fade, curve=curve, middle=middle, **whole)
    x, z, turn, shift = (float(data.get(key, 0)) for key in ("x", "z", "turn", "clock_shift"))
    clip = replace(clip, x=x, z=z, turn=turn, split_from=typed(data.get("split_from", 0), int), clock_shift=shift)
    timed = (
        isfinite(x + z + turn + shift)
        and 0 <= clip.start < clip.stop <= MAX_FRAMES
        and isfinite(offset)
        and isfinite(fade)
        and fade >= 0
    )
    counted = 1 <= clip.repeats <= MAX_REPEATS and 1 <= clip.track <= MAX_TRACKS
    shaped = SPEEDS[0] <= speed <= SPEEDS[1] and MIDDLES[0] <= middle <= MIDDLES[1]
    require(
        timed and counted and shaped and match in get_args(Match) and curve in get_args(Curve), "a clip is not valid"
    )
    return clip
