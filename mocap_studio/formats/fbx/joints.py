"""Models as joints: their pivots go into translations, and their ways of inheriting scale into ours."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.formats.fbx.evaluation import StackEvaluator, Track, order_of
from mocap_studio.formats.fbx.scene import ORDERS, ROTATION, SCALING, TRANSLATION, Item
from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.skeleton import (
    ROTATIONS,
    SCALES,
    TRANSLATIONS,
    Channel,
    Joint,
    as_quaternion,
    as_vector,
    rotation_kinds,
    rotation_of,
)
from mocap_studio.model.take import Take

BY_COMPONENT, AS_MATRIX, WITHOUT_PARENT = 0, 1, 2
"""InheritType. A take inherits scale by component."""
_NOISE = 1e-5
"""Relative: what baking to single precision leaves on a still curve."""


def joint_of(model: Item, name: str, parent: int, player: StackEvaluator) -> tuple[Joint, dict[Channel, Track]]:
    pre, post = (_fixed_rotation(model, side) for side in ("PreRotation", "PostRotation"))
    scale = model.vector(SCALING)
    joint = Joint(
        name,
        parent,
        order=order_of(model),
        pre_rotation=as_quaternion(pre),
        post_rotation=as_quaternion(quaternions.inverse(post)),
        scale=as_vector(np.where(np.abs(scale - 1) < _NOISE, 1, scale)),
        file_name=model.name if model.name and model.name != name else None,
        rest_rotation=rotation_of(model.vector(ROTATION), order_of(model)),
    )
    places, angles, sizes = (player.tracks(model, kind) for kind in (TRANSLATION, ROTATION, SCALING))
    rest = (model.vector(kind)[:, None] for kind in (TRANSLATION, ROTATION, SCALING))
    offset = player.table(_pivoted(model, joint, player, *map(list, rest)))[:, 0]
    places = _pivoted(model, joint, player, places, angles, sizes)
    found = dict(zip(ROTATIONS, angles))
    if (parent < 0 and player.is_keyed(model, TRANSLATION)) or not _rests(map(player.samples, places), offset):
        found |= zip(TRANSLATIONS, places)
    if not _rests(map(player.samples, sizes), np.array(joint.scale)):
        found |= zip(SCALES, sizes)
    kinds = tuple(kind for kind in TRANSLATIONS + rotation_kinds(joint.order) + SCALES if kind in found)
    return replace(joint, offset=as_vector(offset), channels=kinds), {Channel(name, k): found[k] for k in kinds}


def _fixed_rotation(model: Item, name: str) -> Array:
    """Always in the first order, whatever the model's own."""
    return euler.to_quaternions(model.vector(name)[::-1] * bool(model.number("RotationActive")), ORDERS[0])


def _rests(curves: Iterable[Array], rest: Array) -> bool:
    slack = _NOISE * max(np.abs(rest).max(), 1)
    return all(value - slack <= curve.min() and curve.max() <= value + slack for curve, value in zip(curves, rest))


def _pivoted(
    model: Item, joint: Joint, player: StackEvaluator, places: list[Track], angles: list[Track], sizes: list[Track]
) -> list[Track]:
    pivot, scaling_pivot = model.vector("RotationPivot"), model.vector("ScalingPivot")
    outer, inner = model.vector("RotationOffset") + pivot, model.vector("ScalingOffset") + scaling_pivot - pivot
    if inner.any() or scaling_pivot.any():
        turns = euler.to_quaternions(player.table([angles["XYZ".index(axis)] for axis in joint.order]), joint.order)
        arm = inner[:, None] - player.table(sizes) * scaling_pivot[:, None]
        return list(player.table(places) + outer[:, None] + quaternions.rotate(joint.oriented(turns), arm))
    if not outer.any():
        return places
    return [track.scaled(1, by) if isinstance(track, Keys) else track + by for track, by in zip(places, outer)]


def with_inherited_scale(take: Take, models: Sequence[Item]) -> tuple[Take, list[str]]:
    """With scales and translations that put each joint where its InheritType does, and the joints that shear moved."""
    if not any(joint.scales for joint in take.skeleton.joints):
        return take, []
    changed = dict(_inherited(take, [int(model.number("InheritType", AS_MATRIX)) for model in models]))
    return take.with_curves(changed), list(dict.fromkeys(c.target for c in changed if c.kind in TRANSLATIONS))


def _inherited(take: Take, modes: Sequence[int]) -> Iterator[tuple[Channel, Array]]:
    """Each joint is followed down the tree twice: as the file means it, and as a take would pose it."""
    one, upright = np.ones((3, take.frames)), np.repeat(np.eye(3)[..., None], take.frames, axis=2)
    waiting = [(root, upright, one, one, upright, one) for root in take.skeleton.roots]
    while waiting:
        index, unscaled, their_scale, passed, turned, our_scale = waiting.pop()
        name, mode = take.skeleton[index].name, modes[index]
        place, size = tracks.translations(take, index), tracks.track(take, index, SCALES)
        turn = quaternions.to_matrix(layer_evaluation.full_rotations(take, index))
        step = np.einsum("abf,bf->af", unscaled, place * their_scale)
        ours = _divided(np.einsum("baf,bf->af", turned, step), our_scale, place)
        if np.abs(ours - place).max() > 10 * _NOISE * max(np.abs(place).max(), 0.1):
            yield from ((Channel(name, kind), row) for kind, row in zip(TRANSLATIONS, ours))
        if mode in (BY_COMPONENT, WITHOUT_PARENT):
            passed = their_scale if mode == BY_COMPONENT else passed
        else:
            unscaled, passed = unscaled * their_scale[None], one
        unscaled, turned = (np.einsum("abf,bcf->acf", above, turn) for above in (unscaled, turned))
        their_scale = size * passed
        if mode == WITHOUT_PARENT and (parent := take.skeleton[index].parent) >= 0:
            size = _divided(size, tracks.track(take, parent, SCALES), size)
            yield from ((Channel(name, kind), row) for kind, row in zip(SCALES, size))
        state = unscaled, their_scale, passed, turned, our_scale * size
        waiting += [(child, *state) for child in take.skeleton.children[index]]


def _divided(values: Array, by: Array, fallback: Array) -> Array:
    return np.divide(values, by, out=fallback.copy(), where=np.abs(by) > 1e-9)
