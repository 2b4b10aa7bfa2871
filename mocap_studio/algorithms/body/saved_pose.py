"""One frame of one actor, which can be kept as text and put on another skeleton."""

from __future__ import annotations

import json
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from mocap_studio.algorithms.body import ROLES, bodies
from mocap_studio.errors import MocapError
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import TRANSLATIONS, Joint, Skeleton, rotation_kinds
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase

VERSION = 1


@dataclass(frozen=True)
class SavedPose:
    take: Take
    """One frame of the whole actor, whose other joints give the posed ones their meaning."""
    joints: frozenset[int]
    """Those that are part of the pose."""


def pose_text(take: Take, frame: int, joints: Collection[int]) -> str:
    """What plays on a frame, for the actor of the first of these joints."""
    skeleton, frames = take.skeleton, Selection(start=frame, end=frame).frames(take)
    actor = sorted(skeleton.branch(root := skeleton.lineage(min(joints))[0]))
    roles = {j: role for body in bodies(take) if body.root == root for role, j in body.roles.items()}
    rows = [
        {
            "name": skeleton.names[j],
            "parent": -1 if j == root else actor.index(skeleton.parents[j]),
            "role": roles.get(j, ""),
            "posed": j in joints,
            "offset": layer_evaluation.local_translations(take, j, frames)[:, 0].round(6).tolist(),
            "rotation": layer_evaluation.local_rotations(take, j, frames)[:, 0].round(8).tolist(),
            "pre": skeleton[j].pre_rotation,
            "post": skeleton[j].post_rotation,
            "tips": skeleton[j].tips,
        }
        for j in actor
    ]
    return json.dumps({"version": VERSION, "up": take.space.up, "joints": rows}, separators=(",", ":"))


@lru_cache(maxsize=32)
def read_pose(text: str) -> SavedPose:
    try:
        data = json.loads(text)
        if data["version"] > VERSION:
            raise MocapError("The pose was saved by a newer version of Mocap Studio.")
        rows = data["joints"]
        skeleton = Skeleton(tuple(_joint(row, index) for index, row in enumerate(rows)))
        posed = frozenset(index for index, row in enumerate(rows) if row["posed"])
        if not posed or len(skeleton.indices) < len(rows) or data["up"] not in ("x", "y", "z"):
            raise ValueError
        curves = {c: np.array([skeleton[skeleton.index(c.target)].rest_value(c.kind)]) for c in skeleton.channels}
        roles = dict.fromkeys(ROLES, "") | {str(row["role"]): str(row["name"]) for row in rows if row["role"]}
        take = Take("The pose", 1, Timebase(Fraction(30)), skeleton, curves, Space(data["up"]), roles=roles)
        turned = {index: np.array(_rotation(row["rotation"]))[:, None] for index, row in enumerate(rows)}
        return SavedPose(tracks.with_tracks(take, turned), posed)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise MocapError("The pose is damaged.") from None


def _joint(row: dict[str, Any], index: int) -> Joint:
    if not isinstance(row["parent"], int) or row["parent"] not in (range(index) if index else (-1,)):
        raise ValueError
    channels, tips = (
        (TRANSLATIONS if index == 0 else ()) + rotation_kinds("ZXY"),
        tuple(_numbers(t, 3) for t in row["tips"]),
    )
    pre, post = _rotation(row["pre"]), _rotation(row["post"])
    return Joint(str(row["name"]), row["parent"], _numbers(row["offset"], 3), channels, "ZXY", tips, pre, post)


def _numbers(values: Any, count: int) -> Any:
    return tuple(np.asarray_chkfinite(values, float).reshape(count).tolist())


def _rotation(values: Any) -> Any:
    size = float(np.linalg.norm(numbers := _numbers(values, 4)))
    if abs(size - 1) > 0.01:
        raise ValueError
    return tuple(number / size for number in numbers)
