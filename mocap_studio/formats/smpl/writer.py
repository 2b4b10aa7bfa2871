"""A take as SMPL parameters, under AMASS's names."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from mocap_studio.algorithms.retarget.fingers import fingers
from mocap_studio.algorithms.retarget.transfer import retarget
from mocap_studio.algorithms.space.space_change import stood_in
from mocap_studio.algorithms.space.space_guess import rest_curves
from mocap_studio.formats.base import Output
from mocap_studio.formats.humanoid_export import only_body
from mocap_studio.formats.smpl import model
from mocap_studio.maths import quaternions
from mocap_studio.model.layer_evaluation import full_rotations, local_translations
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

_METRE = CM_PER_UNIT["m"]


def write(take: Take, output: Output, progress: Progress) -> None:
    kept = take.extras.get("smpl", {})
    if not _is_on_our_figure(take):
        take = _retargeted(take, output, progress)
    turns = np.array([quaternions.log(full_rotations(take, joint)) for joint in range(len(take.skeleton))])
    if len(take.skeleton) == len(model.BODY):
        turns = np.concatenate([turns, np.zeros((2, 3, take.frames))])
    pelvis = local_translations(take, 0).T * take.space.cm_per_unit / _METRE
    arrays: dict[str, Any] = {
        "poses": turns.reshape(-1, take.frames).T.copy(),
        "trans": pelvis - (kept["lift"] * take.space.up_vector if "lift" in kept else np.array(model.USUAL_PELVIS)),
        "betas": np.array(kept.get("betas", [0.0] * (10 if len(turns) == 24 else 16))),
        "gender": kept.get("gender", "neutral"),
        "mocap_framerate": take.fps,
        "mocap_frame_rate": take.fps,
        "up_axis": take.space.up,
    }
    np.savez(output.open(), **arrays)


def _is_on_our_figure(take: Take) -> bool:
    """Its joints are in the models' order and axes, and only the pelvis moves."""
    joints = model.JOINTS_BY_COUNT.get(len(take.skeleton))
    if take.skeleton.names != joints:
        return False
    ours, scale = model.skeleton_of(joints), take.space.cm_per_unit / _METRE
    return take.skeleton.parents == ours.parents and all(
        np.allclose(np.array(joint.offset) * scale, own.offset, atol=1e-4) and not joint.translates
        for joint, own in zip(take.skeleton.joints[1:], ours.joints[1:])
    )


def _retargeted(take: Take, output: Output, progress: Progress) -> Take:
    body = only_body(take, output, "SMPL")
    has_fingers = any(len(fingers(take.skeleton, arm)) > 2 for arm in body.arms)
    name = "smplx" if set(model.MODELS["smplx"]) <= set(take.skeleton.names) else "smplh" if has_fingers else "smpl"
    skeleton = model.skeleton_of(model.MODELS[name])
    rig = Take("SMPL", 1, take.timebase, skeleton, rest_curves(skeleton), Space("y", _METRE), roles=model.ROLES)
    output.warn(
        f"{take.name} was retargeted onto the {len(skeleton)} joints of {name.upper()}, in average proportions."
    )
    moved = retarget(take, rig, actor=take.skeleton.names[body.root], progress=progress)
    return stood_in(moved, replace(moved.space, up=take.space.up))
