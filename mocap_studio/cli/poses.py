"""`poses`: the pose library."""

from __future__ import annotations

from argparse import Namespace

from mocap_studio.algorithms.body import part_joints
from mocap_studio.algorithms.body.saved_pose import pose_text
from mocap_studio.cli import console
from mocap_studio.cli.reading import read_input
from mocap_studio.errors import FileError
from mocap_studio.model.selection import Selection
from mocap_studio.user import pose_library


def run(arguments: Namespace) -> int:
    if arguments.action == "list":
        poses, problems = pose_library.listing()
        console.warn(problems)
        print("".join(f"{name}\n" for name in poses), end="")
    elif arguments.action == "remove":
        print(f"Removed {arguments.name}. Its file is kept as {pose_library.remove(arguments.name)}.")
    else:
        take, *others = read_input(arguments).takes
        if others:
            raise FileError(arguments.input, "holds several takes. Name one with --take.")
        part = arguments.part or ("selected" if arguments.joints else "body")
        joints = part_joints(take, part, Selection(tuple(arguments.joints)))
        pose_library.save(arguments.name, pose_text(take, arguments.at, joints))
        print(f"Saved {arguments.name} from frame {arguments.at} of {take.name}.")
    return 0
