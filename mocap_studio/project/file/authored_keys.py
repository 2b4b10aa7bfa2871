"""The layer keys that a sequence keeps, as JSON and arrays."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.layers import WEIGHT
from mocap_studio.model.offsets import Chain
from mocap_studio.model.sequence import AuthoredKeys
from mocap_studio.model.skeleton import Channel
from mocap_studio.project.file import parts
from mocap_studio.project.file.checks import Json, numbers, require, typed


def encode(one: AuthoredKeys, put: Callable[[Array], str]) -> Json:
    return vars(one) | {
        "curves": [[c.target, c.kind, parts.encode_keys(keys, put)] for c, keys in one.curves.items()],
        "chain": one.chain and [*one.chain.joints, numbers(one.chain.hinge, 3)],
        "moments": put(one.moments),
        "headings": None if one.headings is None else put(one.headings),
    }


def decode(data: Json, get: Callable[[str], Array]) -> AuthoredKeys:
    layer, mode, rig, shown = (typed(data[key], str) for key in ("layer", "mode", "rig", "shown"))
    curves = {Channel(typed(a, str), typed(b, str)): parts.decode_keys(get(name)) for a, b, name in data["curves"]}
    row, moments = data["chain"], decode_moments(get(data["moments"]))
    chain = (
        None if row is None else Chain(typed(row[0], str), typed(row[1], str), typed(row[2], str), numbers(row[3], 3))
    )
    headings = None if data["headings"] is None else get(data["headings"]).astype(float, copy=False)
    whole = list(curves) == [WEIGHT] or [channel.kind[1:] for channel in curves] == list("xyz")
    require(whole and (headings is None or headings.shape == moments.shape[1:]), "a sequence's keys are not valid")
    return AuthoredKeys(layer, mode, curves, chain, rig, moments, headings, shown, typed(data["away"], bool))


def decode_moments(table: Array) -> Array:
    shaped = table.ndim == 2 and len(table) == 4 and table.size > 0
    require(shaped and bool(np.isfinite(table).all()), "the moments of a sequence are not valid")
    return table.astype(float, copy=False)
