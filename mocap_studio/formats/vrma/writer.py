"""A humanoid as VRMA: only VRM's bones, unrotated in a T-pose, in metres with Y up."""

from __future__ import annotations

from typing import Any

import numpy as np

from mocap_studio.algorithms.body import Body
from mocap_studio.algorithms.retarget.reference_pose import ReferencePose, as_modelled, foot_points, reference, staged
from mocap_studio.errors import FileError
from mocap_studio.formats.base import Output
from mocap_studio.formats.gltf.container import write_container
from mocap_studio.formats.gltf.items import OUR_EXTRAS
from mocap_studio.formats.gltf.writer import Document, Track
from mocap_studio.formats.humanoid_export import only_body
from mocap_studio.formats.rigs import weights
from mocap_studio.formats.vrma.bones import EXTENSION, GAZE, PRESETS, REQUIRED, bones_of
from mocap_studio.maths import Array, euler, quaternions, vectors
from mocap_studio.model.pose import Pose
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.space import CM_PER_UNIT
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress
from mocap_studio.wording import listed

_METRE = CM_PER_UNIT["m"]
_THICKEST_SOLE_CM = 10.0


def write(take: Take, output: Output, progress: Progress) -> None:
    body = only_body(take, output, "VRMA")
    bones = dict(sorted(bones_of(take, body).items(), key=lambda item: item[1]))
    if missing := [bone for bone in REQUIRED if bone not in bones]:
        cause = f"VRMA needs bones that {take.name} lacks: {listed(missing)}. Retarget it onto a whole body first."
        raise FileError(output.path, cause)
    unmapped = (joint for joint in take.skeleton.branch(body.hips) if joint not in bones.values())
    if others := [take.skeleton.names[joint] for joint in unmapped]:
        output.warn(f"VRM has no bone for {listed(others)}; the bones below carry their rotation.")
    document = Document()
    tracks = _bone_tracks(document, take, body, list(bones.values()))
    progress(0.7)
    humanoid = {"humanBones": {bone: {"node": node} for node, bone in enumerate(bones)}}
    extension: dict[str, Any] = {"specVersion": "1.0", "humanoid": humanoid}
    tracks += _face_tracks(document, take, output, extension)
    document.animate_nodes(take.name, take, tracks, {"rate": take.timebase.rate.as_integer_ratio()})
    whole = document.json() | {"extensionsUsed": [EXTENSION], "extensions": {EXTENSION: extension}}
    write_container(whole, document.pieces, output)


def _bone_tracks(document: Document, take: Take, body: Body, joints: list[int]) -> list[Track]:
    """joints: parents first. They become the first nodes."""
    skeleton, pose, rest = take.skeleton, staged(take), _t_pose(take, body)
    parents = {joint: next((j for j in skeleton.lineage(joint)[-2::-1] if j in joints), -1) for joint in joints}
    turns = {j: quaternions.multiply(pose.rotations[:, j], quaternions.inverse(rest.rotations[:, j])) for j in joints}
    tracks: list[Track] = [(0, "translation", pose.points[:, body.hips] / _METRE)]
    for node, (joint, parent) in enumerate(parents.items()):
        offset = rest.points[:, joint] - rest.points[:, parent] if node else _hips_at_rest(take, body, rest, pose)
        item: dict[str, Any] = {"name": skeleton.names[joint], "translation": (offset / _METRE).tolist()}
        if children := [joints.index(child) for child, above in parents.items() if above == joint]:
            item["children"] = children
        elif ends := _ends(skeleton, rest, joint):
            item["extras"] = {OUR_EXTRAS: {"endSites": ends}}
        document.add_node(item, in_scene=not node)
        local = quaternions.between(turns[parent], turns[joint]) if node else turns[joint]
        tracks.append((node, "rotation", _as_stored(local)))
    return tracks


def _t_pose(take: Take, body: Body) -> ReferencePose:
    """One that was read from VRMA rests in a T-pose already, unless it has been stood in other axes since."""
    if "vrma" in take.extras and take.space.up == "y":
        own, found = as_modelled(take, body.hips), reference(take, body)
        limbs = [joint for limb in body.limbs for joint in (limb.upper, limb.lower)]
        return own if quaternions.angle(own.rotations, found.rotations)[limbs].max() < np.radians(20) else found
    return reference(take, body)


def _hips_at_rest(take: Take, body: Body, rest: ReferencePose, pose: Pose) -> Array:
    """Players scale the travel by this height, so it must be that of standing on the take's floor."""
    feet = [point for leg in body.legs for point in foot_points(take, leg)]
    sole = np.clip(np.quantile(pose.points[1, feet].min(axis=0), 0.1), 0, _THICKEST_SOLE_CM)
    return np.array([0, rest.points[1, body.hips] - rest.points[1, feet].min() + sole, 0])


def _ends(skeleton: Skeleton, rest: ReferencePose, joint: int) -> list[dict[str, Any]]:
    tips = (point for point, owner in enumerate(skeleton.point_joints) if owner == joint != point)
    places = (rest.points[:, point] - rest.points[:, joint] for point in (*tips, *skeleton.children[joint][:1]))
    return [{"translation": (place / _METRE).tolist()} for place in places]


def _face_tracks(document: Document, take: Take, output: Output, extension: dict[str, Any]) -> list[Track]:
    """An expression's weight is its node's X translation. The extension is told of the nodes."""
    scalars, tracks = dict(zip(take.scalars, weights(take, output, take.scalars))), list[Track]()
    if set(GAZE) <= scalars.keys():
        extension["lookAt"] = {"node": (node := document.add_node({"name": "lookAt"}, in_scene=True))}
        angles = np.array([*map(scalars.pop, GAZE), np.zeros(take.frames)])
        tracks.append((node, "rotation", _as_stored(euler.to_quaternions(angles, "YXZ"))))
    for name, row in scalars.items():
        node = document.add_node({"name": name}, in_scene=True)
        kind = extension.setdefault("expressions", {}).setdefault("preset" if name in PRESETS else "custom", {})
        kind[name] = {"node": node}
        tracks.append((node, "translation", np.array([row, 0 * row, 0 * row])))
    if beyond := [name for name, row in scalars.items() if row.min() < 0 or row.max() > 1]:
        output.warn(f"players keep expressions between 0 and 1, and {listed(beyond)} will be cut to that.")
    return tracks


def _as_stored(rotations: Array) -> Array:
    return np.roll(quaternions.continuous(vectors.unit(rotations)), -1, axis=0)
