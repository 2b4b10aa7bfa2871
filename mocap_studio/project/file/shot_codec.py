"""The shot list as JSON."""

from __future__ import annotations

from dataclasses import replace

from mocap_studio.errors import MocapError
from mocap_studio.project.file.checks import Json, typed
from mocap_studio.project.shot_list.shots import BOUNDS, FIELDS, Shot, ShotList

_TEXTS = ("pattern", "naming", "stage")


def encode_shots(shots: ShotList) -> Json:
    settings = {key: getattr(shots, key) for key in (*_TEXTS, *BOUNDS)}
    return settings | {"shots": [{key: value for key, value in vars(shot).items() if value} for shot in shots.shots]}


def decode_shots(data: Json | None) -> ShotList:
    if data is None:
        return ShotList()
    settings: Json = {key: typed(data[key], str) for key in _TEXTS} | {key: float(data[key]) for key in BOUNDS}
    try:
        return ShotList(tuple(map(_decode_shot, data["shots"])), **settings)
    except MocapError as error:
        raise ValueError(f"in its shot list, {error}") from error


def _decode_shot(data: Json) -> Shot:
    cells: Json = {field: typed(data.get(field, ""), str) for field in FIELDS}
    others = tuple((typed(heading, str), typed(text, str)) for heading, text in data.get("others", ()))
    return replace(Shot(others=others), **cells)
