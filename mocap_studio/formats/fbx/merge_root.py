"""A root bone for a client's FBX file that has none."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from mocap_studio.formats.base import Output
from mocap_studio.formats.client_file.missing_root import missing_root, tell_of
from mocap_studio.formats.client_file.rig_nodes import world_rests
from mocap_studio.formats.fbx.bind_pose import BIND_POSE, add_bind_pose, bound_in, pose_node, step_aside
from mocap_studio.formats.fbx.editing import new_objects, put, swap_objects
from mocap_studio.formats.fbx.joints import AS_MATRIX, WITHOUT_PARENT
from mocap_studio.formats.fbx.merge_models import ClientModels
from mocap_studio.formats.fbx.models import add_model
from mocap_studio.formats.fbx.nodes import FbxFile, leaf
from mocap_studio.formats.fbx.objects import SCENE_ROOT, entry
from mocap_studio.formats.fbx.scene import ADDED_ROOT, ORDERS, ROTATION, SCALING, TRANSLATION, FbxScene, Item
from mocap_studio.formats.fbx.settings import settings_of
from mocap_studio.model.take import Take


def rooted_scene(document: FbxFile, takes: Sequence[Take], client: Path, output: Output) -> FbxScene:
    """Changes the document."""
    while True:
        scene = FbxScene(document)
        rig = ClientModels(scene, client)
        if not (root := missing_root(takes, rig.nodes)):
            return scene
        tell_of(root, rig.nodes, client, output.warn)
        children, order = [rig.models[row] for row in root.children], _order(takes, root.name)
        new = _insert(scene, root.name, order, children)
        _bind(FbxScene(document), client, new)


def _order(takes: Sequence[Take], name: str) -> str:
    return next(joint.order for take in takes for joint in take.skeleton.joints if joint.name == name)


def _insert(scene: FbxScene, name: str, order: str, children: Sequence[Item]) -> int:
    """Returns its id."""
    root, objects, group = scene.document.root, new_objects(scene), children[0].parent
    inherit, parent = int(children[0].number("InheritType", AS_MATRIX)), group.node.values[0] if group else SCENE_ROOT
    # Hips that undo their parent's scale must find the same one to undo.
    scale = group.vector(SCALING).tolist() if group and inherit == WITHOUT_PARENT else [1.0] * 3
    entries = [
        entry("RotationActive", "bool", 1),
        entry("RotationOrder", "enum", ORDERS.index(order)),
        *(entry(kind, kind, 0.0, 0.0, 0.0, flags="A+") for kind in (TRANSLATION, ROTATION)),
        entry(SCALING, SCALING, *scale, flags="A+"),
        entry(ADDED_ROOT, "bool", 1, flags="U"),
    ]
    new = add_model(objects, name, "LimbNode", entries, parent, inherit, settings_of(root).space)
    moved = {child.node.values[0] for child in children}
    for link in root.child("Connections").children or ():
        if link.text() == "OO" and link.values[2:3] == [parent] and link.values[1] in moved:
            link.values[2] = new
    swap_objects(root, set(), objects)
    return new


def _bind(scene: FbxScene, client: Path, root: int) -> None:
    """A bind pose must have all the ancestors of its bones. A file with neither pose nor skin gets the rest pose."""
    rig = ClientModels(scene, client)
    rests = dict(zip((model.node.values[0] for model in rig.models), world_rests(rig.nodes)))
    hips = next(model for model in rig.models if model.parent is scene.items[root]).node.values[0]
    poses = [pose.node for pose in scene.all("Pose") if pose.kind == BIND_POSE]
    if not poses and not any(deformer.kind == "Skin" for deformer in scene.all("Deformer")):
        objects = new_objects(scene)
        add_bind_pose(objects, rests | {root: rests[root] - step_aside(rests[root], rests[hips])})
        swap_objects(scene.document.root, set(), objects)
    above: int = group.node.values[0] if (group := scene.items[root].parent) else SCENE_ROOT
    for pose in poses:
        if hips in (bound := bound_in(pose)):
            matrix = ({above: rests[root]} | bound)[above]
            pose.children = [*(pose.children or ()), pose_node(root, matrix - step_aside(matrix, bound[hips]))]
            put(pose, leaf("NbPoseNodes", "I", len(pose.all("PoseNode"))))
