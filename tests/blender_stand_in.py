"""What the add-on does with the folder, without Blender."""

import json

import numpy as np

import mocap_studio as ms
from mocap_studio.maths import quaternions
from mocap_studio.model.pose import world_pose
from mocap_studio.pipeline.links.scripts import blender_folder


def return_sent_take(edit=lambda take: take, first_frame=0, frames=slice(None)):
    """It gives every joint axes of its own, as Blender may. Returns the edited take."""
    (path,) = (blender_folder() / "out").glob("*.json")
    ticket = json.loads(path.read_text())
    arrived = ms.load(path.with_name(ticket["file"]))
    axes = quaternions.exp(np.random.default_rng(0).normal(size=(3, len(arrived.skeleton), 1)))
    z_up = quaternions.exp(np.array([np.pi / 2, 0, 0])[:, None, None])

    def rows(take):
        pose = world_pose(take)
        turns = quaternions.multiply(pose.rotations, axes)
        turns = turns if take.space.up == "z" else quaternions.multiply(z_up, turns)
        return np.concatenate([quaternions.rotate(z_up, take.space.to_stage(pose.positions)) / 100, turns]).T

    back = blender_folder() / "back" / f"{ticket['id']}-0.json"
    back.parent.mkdir(exist_ok=True)
    np.save(back.with_suffix(".npy"), rows(edited := edit(arrived))[frames].astype(np.float32))
    facts = {"version": 1, "id": ticket["id"], "first_frame": first_frame, "joints": arrived.skeleton.names}
    back.write_text(json.dumps(facts | {"arrival": rows(arrived)[0].tolist()}))
    return edited
