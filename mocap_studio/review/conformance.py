"""Whether a take is built as a spec asks: everything but its faults."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isclose
from pathlib import Path
from typing import Any

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.formats.base import Format
from mocap_studio.maths import vectors
from mocap_studio.model.annotations import Place
from mocap_studio.model.pose import pose_at
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.space import CM_PER_UNIT
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import exact_rate, rate_text
from mocap_studio.review.spec import Spec
from mocap_studio.wording import listed

_T_POSE_DEGREES = 20
_NAMED = 5


@dataclass(frozen=True)
class Check:
    subject: str
    passed: bool | None
    """None where it could not be checked."""
    text: str
    at: Place | None = None
    """Where it fails, if that is somewhere."""

    def as_json(self) -> dict[str, Any]:
        return {"subject": self.subject, "passed": self.passed, "text": self.text}


def compared(subject: str, found: str, wanted: str, same: bool | None = None) -> Check:
    same = found == wanted if same is None else same
    return Check(subject, same, found if same else f"{found}, not {wanted}")


def some(names: Sequence[str]) -> str:
    return listed(names, _NAMED)


def conformance(take: Take, path: Path, format: Format, spec: Spec, skeleton: Skeleton | None) -> Iterator[Check]:
    """Of a take as it was read from this file. skeleton: that of the spec's file."""
    guess = " (judged by the body)" if take.space.guessed else ""
    if spec.format:
        yield compared("Format", format.name, spec.format)
    if spec.naming != "{take}":
        yield compared("File name", path.name, f"like {spec.naming}", _follows(path, spec.naming))
    if spec.fps:
        yield compared("Rate", f"{rate_text(take.timebase.rate)} fps", f"{rate_text(exact_rate(spec.fps))} fps")
    if spec.units:
        unit, same = take.space.unit_name, isclose(take.space.cm_per_unit, CM_PER_UNIT[spec.units], rel_tol=1e-4)
        yield compared("Units", (unit if unit in CM_PER_UNIT else f"units of {unit}") + guess, spec.units, same)
    if spec.up:
        yield compared("Up axis", take.space.up.upper() + guess, spec.up.upper(), take.space.up == spec.up)
    if spec.order:
        orders = sorted({joint.order for joint in take.skeleton.joints if not joint.is_hinge})
        yield compared("Rotation order", ", ".join(orders) or "none", spec.order)
    if skeleton is not None:
        yield _same_skeleton(take.skeleton, skeleton)
    if spec.rename:
        left = [name for name in take.skeleton.names if name in spec.rename and name not in spec.rename.values()]
        yield Check("Names", not left, f"not renamed: {some(left)}" if left else "the client's")
    if spec.t_pose == "add" and not bodies(take):
        yield Check("T-pose", None, "the file holds no human skeleton")
    elif spec.t_pose != "keep":
        present = starts_in_t_pose(take) if spec.t_pose == "add" else opens_on_a_pose(take)
        yield Check("T-pose", present == (spec.t_pose == "add"), "on frame 0" if present else "none on frame 0")


def starts_in_t_pose(take: Take) -> bool:
    """Arms straight and level, legs straight down."""
    places = take.space.to_stage(pose_at(take, 0).positions[..., 0])
    errors = []
    for limb in (limb for body in bodies(take) for limb in body.limbs):
        bones = np.diff(places[:, [limb.upper, limb.lower, limb.end]])
        rise = np.degrees(np.arctan2(bones[1], vectors.length(bones * [[1], [0], [1]])))
        errors.append(np.abs(rise + 90 * (limb.kind == "leg")).max())
    return bool(errors and max(errors) < _T_POSE_DEGREES)


def _follows(path: Path, pattern: str) -> bool:
    pieces = re.split(r"(\{[^{}]*\})", pattern)
    parts = (re.escape(p) if n % 2 == 0 else r"\d+" if "index" in p else ".*" for n, p in enumerate(pieces))
    expression = re.compile("".join(parts))
    return any(map(expression.fullmatch, (path.stem, path.name)))


def _same_skeleton(found: Skeleton, wanted: Skeleton) -> Check:
    have, want = ({j.name: s.names[j.parent] if j.parent >= 0 else "" for j in s.joints} for s in (found, wanted))
    faults = {
        "missing": [name for name in want if name not in have],
        "extra": [name for name in have if name not in want],
        "under another parent": [name for name in want if have.get(name, want[name]) != want[name]],
    }
    text = "; ".join(f"{fault}: {some(names)}" for fault, names in faults.items() if names)
    return Check("Skeleton", not text, text or f"the {len(want)} joints agreed, in their hierarchy")
