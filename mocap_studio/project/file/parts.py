"""The parts of a take as JSON and arrays."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from math import isfinite
from typing import Any, get_args

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.euler import ORDERS
from mocap_studio.maths.keys.hermite import Keys, Tangent
from mocap_studio.model.annotations import STATUSES, AcceptedFinding, Event, NamedRange, Place, Status
from mocap_studio.model.body_shape import BodyShape, CapsuleEdit
from mocap_studio.model.channels import Analog
from mocap_studio.model.contact import PARTS, Contact
from mocap_studio.model.game_clip import AdditiveReference, GameClip, Looping
from mocap_studio.model.layers import Layer, Mode
from mocap_studio.model.limits import MAX_JOINTS
from mocap_studio.model.media import LENSES, Media, Reference, SavedCamera
from mocap_studio.model.offsets import OFFSETS, Chain
from mocap_studio.model.skeleton import KINDS, NO_ROTATION, Channel, Joint, Skeleton, rotation_of
from mocap_studio.model.space import Space
from mocap_studio.model.take import ClipMoment, SolveSettings, Step, Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.project.file.checks import Json, decode_rate, numbers, optional, require, typed


def encode_joint(joint: Joint) -> Json:
    return {
        "name": joint.name,
        "parent": int(joint.parent),
        "offset": numbers(joint.offset, 3),
        "channels": joint.channels,
        "order": joint.order,
        "tips": [numbers(tip, 3) for tip in joint.tips],
        "pre_rotation": numbers(joint.pre_rotation, 4),
        "post_rotation": numbers(joint.post_rotation, 4),
        "scale": numbers(joint.scale, 3),
        "file_name": joint.file_name,
        **({"group": True} if joint.is_group else {}),
        **({"rest": numbers(joint.rest_rotation, 4)} if joint.rest_rotation != NO_ROTATION else {}),
    }


def _decode_joint(data: Json) -> Joint:
    require(data["order"] in ORDERS and set(data["channels"]) <= set(KINDS), "a joint has unknown channels")
    return Joint(
        name=typed(data["name"], str),
        parent=typed(data["parent"], int),
        offset=numbers(data["offset"], 3),
        channels=tuple(data["channels"]),
        order=data["order"],
        tips=tuple(numbers(tip, 3) for tip in data["tips"]),
        pre_rotation=numbers(data["pre_rotation"], 4),
        post_rotation=numbers(data["post_rotation"], 4),
        scale=numbers(data["scale"], 3),
        file_name=optional(data["file_name"], str),
        is_group=bool(data.get("group")),
        rest_rotation=numbers(data.get("rest", NO_ROTATION), 4),
    )


def with_rest_from_extras(take: Take) -> Take:
    """Earlier versions kept an FBX file's rest angles among the extras, with the order and up axis that they had."""
    if "fbx" not in take.extras:
        return take
    extras, joints = dict(take.extras), []
    source = typed(extras.pop("fbx"), dict)
    for joint in take.skeleton.joints:
        order, *angles = typed(source.get("rest", {}), dict).get(joint.name, [""])
        if order in ORDERS and source.get("up") == take.space.up:
            joint = replace(joint, rest_rotation=rotation_of(np.array(numbers(angles, 3)), order))
        joints.append(joint)
    return replace(take, skeleton=Skeleton(tuple(joints)), extras=extras)


def decode_skeleton(joints: list[Json]) -> Skeleton:
    require(len(joints) <= MAX_JOINTS, f"a take has more than {MAX_JOINTS:,} joints")
    skeleton = Skeleton(tuple(map(_decode_joint, joints)))
    require(len(skeleton.indices) == len(skeleton), "two joints have one name")
    require(all(-1 <= parent < index for index, parent in enumerate(skeleton.parents)), "a joint precedes its parent")
    return skeleton


def encode_keys(keys: Keys, put: Callable[[Array], str]) -> str:
    """Five rows: times, values, slopes arriving and leaving, and tangent modes."""
    return put(np.array(keys.columns, float))


def decode_keys(table: Array) -> Keys:
    times, values, arriving, leaving, modes = table.astype(float)
    require(table.ndim == 2 and len(times) > 0 and bool(np.isfinite(table).all()), "a curve's keys are not valid")
    require(bool((np.diff(times) > 0).all() and np.isin(modes, list(Tangent)).all()), "a curve's keys are out of order")
    return Keys(times, values, arriving, leaving, modes.astype(np.uint8))


def encode_layer(layer: Layer, put: Callable[[Array], str]) -> Json:
    return {
        "name": layer.name,
        "mode": layer.mode,
        "curves": {str(channel): encode_keys(keys, put) for channel, keys in layer.curves.items()},
        "weight": encode_keys(layer.weight, put),
        "mask": layer.mask,
        "muted": layer.muted,
        "solo": layer.solo,
        **({"chains": [[*chain.joints, numbers(chain.hinge, 3)] for chain in layer.chains]} if layer.chains else {}),
    }


def decode_layer(data: Json, skeleton: Skeleton, get: Callable[[str], Array]) -> Layer:
    curves = {Channel.parse(text): decode_keys(get(name)) for text, name in data["curves"].items()}
    whole = {Channel(c.target, c.kind[0] + axis) for c in curves for axis in "xyz" if c.target in skeleton.indices}
    require(data["mode"] in get_args(Mode) and curves.keys() == whole, "a layer is not valid")
    chains = tuple(_decode_chain(row, skeleton) for row in data.get("chains", ()))
    offsets = {channel for channel in curves if channel.kind in OFFSETS}
    require(offsets == {channel for chain in chains for channel in chain.channels}, "an offset has no limb")
    require(offsets == (curves.keys() if data["mode"] == "offset" else set()), "a layer is not valid")
    mask = None if data["mask"] is None else tuple(typed(name, str) for name in data["mask"])
    weight = decode_keys(get(data["weight"]))
    muted, solo = bool(data["muted"]), bool(data["solo"])
    return Layer(typed(data["name"], str), data["mode"], curves, weight, mask, muted, solo, chains)


def _decode_chain(row: list[Any], skeleton: Skeleton) -> Chain:
    upper, lower, end = (skeleton.indices[name] for name in row[:3])
    require(upper < lower < end and {upper, lower} <= set(skeleton.lineage(end)), "an offset's limb is not valid")
    return Chain(row[0], row[1], row[2], numbers(row[3], 3))


def decode_analog(data: Json, frames: int, get: Callable[[str], Array]) -> Analog:
    names, units = (tuple(typed(text, str) for text in data[key]) for key in ("names", "units"))
    values = get(data["values"])
    require(values.ndim == 3 and values.shape[:2] == (len(names), frames), "the analog data is not as long as its take")
    return Analog(names, units, values)


def decode_timebase(data: Json) -> Timebase:
    start = Fraction(data["start"][0], data["start"][1])
    own = decode_rate(data["timecode_rate"]) if "timecode_rate" in data else None
    return Timebase(decode_rate(data["rate"]), typed(data["first_frame"], int), start, bool(data["drop_frame"]), own)


def decode_space(data: Json) -> Space:
    size = float(data["cm_per_unit"])
    require(data["up"] in ("x", "y", "z") and isfinite(size) and size > 0, "the units or the up axis are unknown")
    return Space(data["up"], size, bool(data["guessed"]))


def decode_range(data: Json) -> NamedRange:
    return NamedRange(typed(data["name"], str), typed(data["start"], int), typed(data["end"], int))


def decode_accepted(kind: Any, target: Any, start: Any, end: Any, note: Any) -> AcceptedFinding:
    return AcceptedFinding(typed(kind, str), typed(target, str), typed(start, int), typed(end, int), typed(note, str))


def encode_event(event: Event) -> Json:
    plain = {"label": event.label, "frame": float(event.frame), "context": event.context}
    return plain | {"sync": True} if event.sync else plain


def decode_event(data: Json) -> Event:
    return Event(typed(data["label"], str), float(data["frame"]), typed(data["context"], str), bool(data.get("sync")))


def decode_looping(data: Json) -> Looping:
    looping: Looping = data.get("loop", "")
    require(looping in get_args(Looping), "a take's kind of loop is unknown")
    return looping


def decode_game_clip(data: Json) -> GameClip:
    bones, curves = (tuple(typed(name, str) for name in data[key]) for key in ("bones", "curves"))
    pose = data["additive"]
    additive = None if pose is None else AdditiveReference(typed(pose["clip"], str), typed(pose["frame"], int))
    return GameClip(typed(data["name"], str), additive, bones, curves)


def decode_shape(data: Json) -> BodyShape:
    edits = tuple(
        CapsuleEdit(typed(e["segment"], str), float(e["width"]), numbers(e["shift"], 3)) for e in data["edits"]
    )
    require(all(isfinite(edit.width) and edit.width > 0 for edit in edits), "a capsule's width is not valid")
    return BodyShape(edits, *(tuple(typed(name, str) for name in data[key]) for key in ("left_out", "kept")))


def decode_status(data: Json) -> Status:
    status: Status = data.get("status", "raw")
    require(status in STATUSES, "a take's status is unknown")
    return status


def decode_media(data: Json) -> Media:
    video, sound, camera = (data.get(key) for key in ("video", "sound", "camera"))
    files = (None if file is None else _decode_reference(file) for file in (video, sound))
    character, scenery = typed(data.get("character", ""), str), tuple(typed(p, str) for p in data.get("scenery", ()))
    return Media(next(files), next(files), None if camera is None else _decode_camera(camera), character, scenery)


def _decode_reference(data: Json) -> Reference:
    start, fps = float(data["start"]), float(data["fps"])
    require(isfinite(start) and isfinite(fps) and fps > 0, "the timing of a video or sound is not valid")
    keys = tuple((float(time), float(ahead)) for time, ahead in data.get("time_warp", ()))
    rising = all(earlier[0] < later[0] for earlier, later in pairwise(keys))
    require(rising and bool(np.isfinite(keys).all()), "the timing of a video or sound is not valid")
    return Reference(typed(data["path"], str), start, fps, keys)


def _decode_camera(data: Json) -> SavedCamera:
    x, y, z = map(float, data["target"])
    yaw, pitch, distance, lens = (float(data[key]) for key in ("yaw", "pitch", "distance", "lens"))
    finite = all(map(isfinite, (x, y, z, yaw, pitch, distance)))
    require(finite and distance > 0 and LENSES[0] <= lens <= LENSES[1], "a camera is not valid")
    return SavedCamera((x, y, z), yaw, pitch, distance, lens, bool(data["orthographic"]))


def decode_contacts(rows: list[Any] | None, skeleton: Skeleton, frames: int) -> tuple[Contact, ...] | None:
    if rows is None:
        return None
    contacts = tuple(Contact(joint, typed(start, int), typed(end, int), part) for joint, start, end, part in rows)
    valid = (c.joint in skeleton.indices and c.part in PARTS and 0 <= c.start <= c.end < frames for c in contacts)
    require(all(valid), "a contact is not valid")
    return contacts


def encode_step(step: Step) -> Json:
    always = {"operation": step.operation, "parameters": dict(step.parameters), "label": step.label}
    extra = {"off": not step.on, "problem": step.problem, "files": dict(step.files), "methods": step.methods}
    extra["places"] = [[one.joint, int(one.start), int(one.end), one.text, bool(one.timed)] for one in step.places]
    extra |= {"moved": step.moved, "uncut": dict(step.uncut), "moments": list(map(list, step.moments))}
    return always | {"report": step.report} | {key: value for key, value in extra.items() if value}


def decode_step(data: Json) -> Step:
    operation, label, report = (typed(data[key], str) for key in ("operation", "label", "report"))
    places = tuple(
        Place(typed(joint, str), typed(start, int), typed(end, int), typed(text, str), bool(timed))
        for joint, start, end, text, timed in data.get("places", ())
    )
    stated = typed(data.get("files", {}), dict).items()
    files = {name: (typed(path, str), typed(checksum, str)) for name, (path, checksum) in stated}
    on, problem = not data.get("off"), typed(data.get("problem", ""), str)
    values, methods = typed(data["parameters"], dict), typed(data.get("methods", 0), int)
    uncut = {key: typed(frame, int) for key, frame in typed(data.get("uncut", {}), dict).items()}
    moments = tuple(
        ClipMoment(float(frame), typed(take, str), *map(float, rest)) for frame, take, *rest in data.get("moments", ())
    )
    moved = float(data.get("moved", 0))
    return Step(operation, values, label, report, on, problem, places, files, {}, methods, moved, uncut, moments)


def decode_solve(data: Json) -> SolveSettings:
    return SolveSettings(typed(data["calibration"], str), bool(data["refit_markers"]), bool(data["limits"]))
