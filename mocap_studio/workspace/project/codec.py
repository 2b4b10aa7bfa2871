"""A take as JSON and arrays, for projects and recovery alike. Every field of the model is spelled out here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from fractions import Fraction
from math import isfinite
from typing import Any, TypeVar, get_args

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.euler import ORDERS
from mocap_studio.maths.hermite import Keys, Tangent
from mocap_studio.model.contact import PARTS, Contact
from mocap_studio.model.layers import Layer
from mocap_studio.model.limits import MAX_FRAMES, MAX_JOINTS
from mocap_studio.model.media import LENSES, Media, Reference, SavedCamera
from mocap_studio.model.recordings import LOOSE_KINDS, POSITIONS, Analog, Event
from mocap_studio.model.sequence import MAX_REPEATS, MAX_TRACKS, MIDDLES, SPEEDS, Clip, Curve, Match, Sequence
from mocap_studio.model.skeleton import KINDS, Channel, Joint, Skeleton
from mocap_studio.model.space import Space
from mocap_studio.model.take import NamedRange, Step, Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.model.verdicts import STATUSES, Accepted, Note, Status

Json = dict[str, Any]
Value = TypeVar("Value")
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
"""What decoding raises for data that is not as it should be."""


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
        },
        "space": {"up": space.up, "cm_per_unit": float(space.cm_per_unit), "guessed": space.guessed},
        "joints": [_encode_joint(joint) for joint in take.skeleton.joints],
        "curves": {str(c): None if c in take.keys else put(samples) for c, samples in take.curves.items()},
        "keys": {str(channel): _encode_keys(keys, put) for channel, keys in take.keys.items()},
        "layers": [_encode_layer(layer, put) for layer in take.layers],
        "roles": dict(take.roles),
        "marker_roles": dict(take.marker_roles),
        "events": [{"label": e.label, "frame": float(e.frame), "context": e.context} for e in take.events],
        "analog": (a := take.analog) and {"names": a.names, "units": a.units, "values": put(a.values)},
        "extras": dict(take.extras),
        "contacts": take.contacts and [[c.joint, int(c.start), int(c.end), c.part] for c in take.contacts],
        "ranges": [{"name": named.name, "start": int(named.start), "end": int(named.end)} for named in take.ranges],
        "notes": [[int(note.start), int(note.end), note.text] for note in take.notes],
        "accepted": [[f.kind, f.target, int(f.start), int(f.end), f.note] for f in take.accepted],
        "status": take.status,
        "media": asdict(take.media),
        "history": [
            {"operation": s.operation, "parameters": dict(s.parameters), "label": s.label, "report": s.report}
            for s in take.history
        ],
        "capture_frames": None if take.capture_frames is None else put(take.capture_frames),
        "sequence": take.sequence and _encode_sequence(take.sequence, put),
    }


def decode(data: Json, get: Callable[[str], Array]) -> Take:
    """get: the array of a name. Raises one of `MALFORMED` rather than make a take that breaks the model's rules."""
    frames = typed(data["frames"], int)
    require(0 < frames <= MAX_FRAMES, f"a take has {frames} frames")

    def samples(name: str) -> Array:
        array = get(name)
        require(array.shape == (frames,), "a curve is not as long as its take")
        return array.astype(float, copy=False)

    skeleton = _decode_skeleton(data["joints"])
    keys = {Channel.parse(text): _decode_keys(get(name)) for text, name in data["keys"].items()}
    stored = {Channel.parse(text): name for text, name in data["curves"].items()}
    curves = {c: keys[c].sampled(frames) if c in keys else samples(name) for c, name in stored.items()}
    posing = {channel for channel in curves if channel.kind not in LOOSE_KINDS}
    require(keys.keys() <= curves.keys() and posing == set(skeleton.channels), "the curves are not those of the joints")
    markers = {Channel(c.target, kind) for c in curves if c.kind in POSITIONS for kind in POSITIONS}
    require(markers <= curves.keys(), "a marker lacks a coordinate")
    return Take(
        id=typed(data["id"], str),
        name=typed(data["name"], str),
        frames=frames,
        timebase=_decode_timebase(data["timebase"]),
        space=_decode_space(data["space"]),
        skeleton=skeleton,
        curves=curves,
        keys=keys,
        events=tuple(
            Event(typed(e["label"], str), float(e["frame"]), typed(e["context"], str)) for e in data["events"]
        ),
        analog=data["analog"] and _decode_analog(data["analog"], frames, get),
        extras=typed(data["extras"], dict),
        layers=tuple(_decode_layer(layer, skeleton, get) for layer in data["layers"]),
        roles={role: typed(joint, str) for role, joint in data["roles"].items()},
        marker_roles={marker: typed(role, str) for marker, role in data.get("marker_roles", {}).items()},
        contacts=_decode_contacts(data.get("contacts"), skeleton, frames),
        ranges=tuple(_decode_range(named) for named in data["ranges"]),
        notes=tuple(Note(typed(a, int), typed(b, int), typed(text, str)) for a, b, text in data.get("notes", ())),
        accepted=tuple(_decode_accepted(*row) for row in data.get("accepted", ())),
        status=decode_status(data),
        media=_decode_media(**data.get("media", {})),
        history=tuple(_decode_step(step) for step in data["history"]),
        capture_frames=None if data["capture_frames"] is None else samples(data["capture_frames"]),
        sequence=None if data.get("sequence") is None else _decode_sequence(data["sequence"], get),
    )


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def typed(value: Any, kind: type[Value]) -> Value:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r:.40} is no {kind.__name__}")
    return value


def optional(value: Any, kind: type[Value]) -> Value | None:
    return None if value is None else typed(value, kind)


def encode_fraction(value: Fraction) -> list[int]:
    return [int(value.numerator), int(value.denominator)]


def decode_rate(pair: list[int]) -> Fraction:
    rate = Fraction(pair[0], pair[1])
    require(float(rate) > 0, "a frame rate is not above zero")
    return rate


def _encode_joint(joint: Joint) -> Json:
    return {
        "name": joint.name,
        "parent": int(joint.parent),
        "offset": _numbers(joint.offset, 3),
        "channels": joint.channels,
        "order": joint.order,
        "tips": [_numbers(tip, 3) for tip in joint.tips],
        "pre_rotation": _numbers(joint.pre_rotation, 4),
        "post_rotation": _numbers(joint.post_rotation, 4),
        "scale": _numbers(joint.scale, 3),
        "file_name": joint.file_name,
    }


def _decode_joint(data: Json) -> Joint:
    require(data["order"] in ORDERS and set(data["channels"]) <= set(KINDS), "a joint has unknown channels")
    return Joint(
        name=typed(data["name"], str),
        parent=typed(data["parent"], int),
        offset=_numbers(data["offset"], 3),
        channels=tuple(data["channels"]),
        order=data["order"],
        tips=tuple(_numbers(tip, 3) for tip in data["tips"]),
        pre_rotation=_numbers(data["pre_rotation"], 4),
        post_rotation=_numbers(data["post_rotation"], 4),
        scale=_numbers(data["scale"], 3),
        file_name=optional(data["file_name"], str),
    )


def _decode_skeleton(joints: list[Json]) -> Skeleton:
    require(len(joints) <= MAX_JOINTS, f"a take has more than {MAX_JOINTS:,} joints")
    skeleton = Skeleton(tuple(map(_decode_joint, joints)))
    require(len(skeleton.indices) == len(skeleton), "two joints have one name")
    require(all(-1 <= parent < index for index, parent in enumerate(skeleton.parents)), "a joint precedes its parent")
    return skeleton


def _encode_keys(keys: Keys, put: Callable[[Array], str]) -> str:
    """Five rows: times, values, slopes arriving and leaving, and tangent modes."""
    return put(np.array(keys.columns, float))


def _decode_keys(table: Array) -> Keys:
    times, values, arriving, leaving, modes = table.astype(float)
    require(table.ndim == 2 and len(times) > 0 and bool(np.isfinite(table).all()), "a curve's keys are not valid")
    require(bool((np.diff(times) > 0).all() and np.isin(modes, list(Tangent)).all()), "a curve's keys are out of order")
    return Keys(times, values, arriving, leaving, modes.astype(np.uint8))


def _encode_layer(layer: Layer, put: Callable[[Array], str]) -> Json:
    return {
        "name": layer.name,
        "mode": layer.mode,
        "curves": {str(channel): _encode_keys(keys, put) for channel, keys in layer.curves.items()},
        "weight": _encode_keys(layer.weight, put),
        "mask": layer.mask,
        "muted": layer.muted,
        "solo": layer.solo,
    }


def _decode_layer(data: Json, skeleton: Skeleton, get: Callable[[str], Array]) -> Layer:
    curves = {Channel.parse(text): _decode_keys(get(name)) for text, name in data["curves"].items()}
    whole = {Channel(c.target, c.kind[0] + axis) for c in curves for axis in "xyz" if c.target in skeleton.indices}
    require(data["mode"] in ("additive", "override") and curves.keys() == whole, "a layer is not valid")
    mask = None if data["mask"] is None else tuple(typed(name, str) for name in data["mask"])
    weight = _decode_keys(get(data["weight"]))
    return Layer(typed(data["name"], str), data["mode"], curves, weight, mask, bool(data["muted"]), bool(data["solo"]))


def _encode_sequence(sequence: Sequence, put: Callable[[Array], str]) -> Json:
    """Arrays are named by content, so a source that is also in the project takes no more room."""
    sources = sequence.sources
    return {
        "fps": sequence.fps,
        "lock_feet": sequence.lock_feet,
        "sources": [encode(source, put) for source in sources],
        "clips": [vars(clip) | {"take": sources.index(clip.take)} for clip in sequence.clips],
    }


def _decode_sequence(data: Json, get: Callable[[str], Array]) -> Sequence:
    sources, fps = [decode(source, get) for source in data["sources"]], float(data["fps"])
    clips = tuple(_decode_clip(clip, sources) for clip in data["clips"])
    require(isfinite(fps) and fps > 0 and len({clip.number for clip in clips}) == len(clips), "a sequence is not valid")
    return Sequence(fps, clips, bool(data["lock_feet"]))


def _decode_clip(data: Json, sources: list[Take]) -> Clip:
    whole = {key: typed(data[key], int) for key in ("number", "start", "lap", "repeats", "track")}
    offset, speed, fade, middle = (float(data[key]) for key in ("offset", "speed", "fade", "middle"))
    source, match, curve = sources[data["take"]], data["match"], data["curve"]
    clip = Clip(take=source, offset=offset, speed=speed, match=match, fade=fade, curve=curve, middle=middle, **whole)
    timed = 0 <= clip.start < clip.stop <= MAX_FRAMES and isfinite(offset) and isfinite(fade) and fade >= 0
    counted = 1 <= clip.repeats <= MAX_REPEATS and 1 <= clip.track <= MAX_TRACKS
    shaped = SPEEDS[0] <= speed <= SPEEDS[1] and MIDDLES[0] <= middle <= MIDDLES[1]
    require(
        timed and counted and shaped and match in get_args(Match) and curve in get_args(Curve), "a clip is not valid"
    )
    return clip


def _decode_analog(data: Json, frames: int, get: Callable[[str], Array]) -> Analog:
    names, units = (tuple(typed(text, str) for text in data[key]) for key in ("names", "units"))
    values = get(data["values"])
    require(values.ndim == 3 and values.shape[:2] == (len(names), frames), "the analog data is not as long as its take")
    return Analog(names, units, values)


def _decode_timebase(data: Json) -> Timebase:
    start = Fraction(data["start"][0], data["start"][1])
    return Timebase(decode_rate(data["rate"]), typed(data["first_frame"], int), start, bool(data["drop_frame"]))


def _decode_space(data: Json) -> Space:
    size = float(data["cm_per_unit"])
    require(data["up"] in ("x", "y", "z") and isfinite(size) and size > 0, "the units or the up axis are unknown")
    return Space(data["up"], size, bool(data["guessed"]))


def _decode_range(data: Json) -> NamedRange:
    return NamedRange(typed(data["name"], str), typed(data["start"], int), typed(data["end"], int))


def _decode_accepted(kind: Any, target: Any, start: Any, end: Any, note: Any) -> Accepted:
    return Accepted(typed(kind, str), typed(target, str), typed(start, int), typed(end, int), typed(note, str))


def decode_status(data: Json) -> Status:
    status: Status = data.get("status", "raw")
    require(status in STATUSES, "a take's status is unknown")
    return status


def _decode_media(video: Json | None = None, sound: Json | None = None, camera: Json | None = None) -> Media:
    files = (None if data is None else _decode_reference(data) for data in (video, sound))
    return Media(next(files), next(files), None if camera is None else _decode_camera(camera))


def _decode_reference(data: Json) -> Reference:
    start, fps = float(data["start"]), float(data["fps"])
    require(isfinite(start) and isfinite(fps) and fps > 0, "the timing of a video or sound is not valid")
    return Reference(typed(data["path"], str), start, fps)


def _decode_camera(data: Json) -> SavedCamera:
    x, y, z = map(float, data["target"])
    yaw, pitch, distance, lens = (float(data[key]) for key in ("yaw", "pitch", "distance", "lens"))
    finite = all(map(isfinite, (x, y, z, yaw, pitch, distance)))
    require(finite and distance > 0 and LENSES[0] <= lens <= LENSES[1], "a camera is not valid")
    return SavedCamera((x, y, z), yaw, pitch, distance, lens, bool(data["orthographic"]))


def _decode_contacts(rows: list[Any] | None, skeleton: Skeleton, frames: int) -> tuple[Contact, ...] | None:
    if rows is None:
        return None
    contacts = tuple(Contact(joint, typed(start, int), typed(end, int), part) for joint, start, end, part in rows)
    valid = (c.joint in skeleton.indices and c.part in PARTS and 0 <= c.start <= c.end < frames for c in contacts)
    require(all(valid), "a contact is not valid")
    return contacts


def _decode_step(data: Json) -> Step:
    operation, label, report = (typed(data[key], str) for key in ("operation", "label", "report"))
    return Step(operation, typed(data["parameters"], dict), label, report)


def _numbers(values: Any, count: int) -> Any:
    numbers = tuple(map(float, values))
    require(len(numbers) == count and bool(np.isfinite(numbers).all()), "a joint's rest pose is not valid")
    return numbers
