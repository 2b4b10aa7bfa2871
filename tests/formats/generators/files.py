"""Generated files of suits, trackers and generators, all of one walk."""

import pickle
from io import BytesIO

import numpy as np
from scipy.spatial.transform import Rotation

from mocap_studio.algorithms.keypoints.layouts import layouts
from mocap_studio.demo.walk import clean_walk
from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import world_pose

WALK = clean_walk(seconds=1, fps=30)
_POSE = world_pose(WALK)
PLACES = dict(zip(WALK.skeleton.names, _POSE.positions.transpose(1, 2, 0) / 100))
TURNS = dict(zip(WALK.skeleton.names, _POSE.rotations.transpose(1, 2, 0)))
_LIMBS = {"hip": "UpLeg", "knee": "Leg", "ankle": "Foot", "ball": "ToeBase", "collar": "Shoulder"}
_LIMBS |= {"shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand"}


def _keypoints():
    points = {f"{s}-{role}": PLACES[s.title() + joint] for s in ("left", "right") for role, joint in _LIMBS.items()}
    hips, neck, head = PLACES["Hips"], PLACES["Neck"], PLACES["Head"]
    points |= {"pelvis": hips, "mid-hip": hips, "neck": neck, "mid-shoulder": neck, "head": head}
    points |= {f"spine-{n}": hips + (neck - hips) * n / 4 for n in (1, 2, 3)}
    face = {"nose": (0, 0.05, 0.1), "chin": (0, 0, 0.07), "crown": (0, 0.15, 0)}
    for side, way in (("left", 1), ("right", -1)):
        face |= {f"{side}-eye": (0.03 * way, 0.08, 0.08), f"{side}-ear": (0.07 * way, 0.06, 0)}
        for role, ahead, out in (("heel", -0.05, 0), ("big-toe", 0.18, -0.02), ("small-toe", 0.15, 0.04)):
            points[f"{side}-{role}"] = points[f"{side}-ankle"] + np.array([out * way, -0.06, ahead])
    return points | {role: head + offset for role, offset in face.items()}


def joints(layout="smpl_22"):
    """(frames, points, 3), in metres with Y up."""
    points = _keypoints()
    return np.stack([points[role] for role in layouts()[layout].roles], axis=1)


def smpl_fields(joints=24, seed=0):
    swing = np.sin(np.linspace(0, 3, 20))[:, None] * np.random.default_rng(seed).uniform(-0.3, 0.3, 3 * joints)
    return {"poses": swing, "trans": np.linspace([0, 0.3, 0], [1, 0.3, 2], 20), "mocap_framerate": 50.0}


def npy(value):
    np.save(stream := BytesIO(), value)
    return stream.getvalue()


def npz(save=np.savez, **fields):
    save(stream := BytesIO(), **fields)
    return stream.getvalue()


def mdm():
    motion = np.stack([joints(), joints() + np.array([1, 0, 0])]).transpose(0, 2, 3, 1).astype("f4")
    return {"motion": motion, "text": ["a walk", "a short walk"], "lengths": np.array([motion.shape[3], 12])}


def kimodo():
    """SMPL's 22 joints, which Kimodo writes besides its own."""

    turns = [
        "Hips",
        "LeftUpLeg",
        "RightUpLeg",
        "Hips",
        "LeftLeg",
        "RightLeg",
        "Hips",
        "LeftFoot",
        "RightFoot",
        *["Hips"] * 13,
    ]
    matrices = [Rotation.from_quat(np.roll(TURNS[name], -1, axis=1)).as_matrix() for name in turns]
    contacts = np.zeros((WALK.frames, 4), bool)
    contacts[3:8, 0] = contacts[10:15, 3] = True
    return {"posed_joints": joints(), "global_rot_mats": np.stack(matrices, axis=1), "foot_contacts": contacts}


def mvnx(frames=WALK.frames):
    def z_up(rows):
        return " ".join(f"{n:.6f}" for row in rows for n in (*row[:-3], row[-1], row[-3], row[-2]))

    names, parents = WALK.skeleton.names, WALK.skeleton.parents
    lines = ['<?xml version="1.0"?>', '<mvnx xmlns="http://www.xsens.com/mvn/mvnx">', '<subject frameRate="30">']
    top = '<points><point label="pTopOfHead"><pos_b>0 0 0.2</pos_b></point></points>'
    lines += ["<segments>", *(f'<segment label="{n}">{top * (n == "Head")}</segment>' for n in names), "</segments>"]
    link = "<joint><connector1>{}/j</connector1><connector2>{}/j</connector2></joint>"
    lines += ["<joints>", *(link.format(names[p], n) for n, p in zip(names, parents) if p >= 0), "</joints>"]
    lines += [
        '<contactDefinition label="LeftFoot_Heel" index="0"/><contactDefinition label="RightFoot_Toe" index="1"/>'
    ]
    lines += ['<frames><frame type="tpose"><orientation>1 0 0 0</orientation></frame>']
    for frame in range(frames):
        lines += [
            f'<frame type="normal" tc="01:00:00:{frame:02}">',
            f"<orientation>{z_up(TURNS[name][frame] for name in names)}</orientation>",
            f"<position>{z_up(PLACES[name][frame] for name in names)}</position>",
            f"<footContacts>{int(frame < 2)} {int(frame > 3)}</footContacts></frame>",
        ]
    return "\n".join([*lines, "</frames></subject></mvnx>"]).encode()


def pickled(value, protocol=4):
    return pickle.dumps(value, protocol)


def opened(path, data, **options):
    path.write_bytes(data)
    return registry.read(path, ReadOptions(**options))


def staged_points(take):
    """(frames, points, 3) in metres: the markers, or else the joints."""
    points = marker_positions(take) if take.markers else world_pose(take).positions
    return take.space.to_stage(points).T / 100
