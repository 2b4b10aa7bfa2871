"""What a video tracker would make of a known skeleton."""

import numpy as np

import mocap_studio as ms
from mocap_studio.algorithms.keypoints.layouts import layouts
from mocap_studio.maths import quaternions
from mocap_studio.model.markers import marker_positions, with_markers
from mocap_studio.model.pose import world_pose

JOINTS = {"hip": "UpLeg", "knee": "Leg", "ankle": "Foot", "shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand"}
LEG = ("hip", "knee", "ankle", "heel", "toe", "big-toe", "small-toe", "ball")
_SIDED = {role: (joint, (0, 0, 0)) for role, joint in JOINTS.items()} | {
    "collar": ("Shoulder", (0, 0, 0)),
    "ball": ("ToeBase", (0, 0, 0)),
    "heel": ("Foot", (0, -7, -4)),
    "toe": ("Foot", (0, -7, 17)),
    "big-toe": ("Foot", (-2, -7, 18)),
    "small-toe": ("Foot", (3, -7, 14)),
    "hand": ("Hand", (8, 0, 0)),
    "inner-hand": ("Hand", (10, 0, 3)),
    "outer-hand": ("Hand", (9, 0, -3)),
}
_HEAD = {"nose": (0, 4, 11), "chin": (0, 1, 8), "crown": (0, 15, 0), "head": (0, 2, 3), "": (0, 1, 9)}
_HEAD |= {"eye": (3, 7, 9), "ear": (7, 5, 0)}
_TRUNK = {"pelvis": "Hips", "spine-1": "Spine", "spine-2": "Spine1", "spine-3": "Spine2", "neck": "Neck"}
_KNUCKLES = {"thumb": (2, -1, 2), "index": (9, 0, 3), "middle": (9, 0, 1), "ring": (8.5, 0, -1), "pinky": (8, 0, -3)}


def keypoints_of(truth, layout="halpe_26", curl=None):
    """A take in centimetres. curl: degrees (frames) by which each joint of the fingers bends, for points of hands."""
    pose = world_pose(truth)

    def on(joint, offset=(0, 0, 0), side=""):
        index, mirror = truth.skeleton.index(joint), np.array([[-1 if side == "right" else 1], [1], [1]])
        return pose.positions[:, index] + quaternions.rotate(
            pose.rotations[:, index], mirror * np.reshape(offset, (3, -1))
        )

    def place(role):
        side, kind = role.split("-", 1) if role.startswith(("left-", "right-", "mid-")) else ("", role)
        if side == "mid":
            return (place(f"left-{kind}") + place(f"right-{kind}")) / 2
        if kind in _SIDED:
            return on(side.title() + _SIDED[kind][0], _SIDED[kind][1], side)
        return on("Head", _HEAD[kind], side) if kind in _HEAD else on(_TRUNK[kind])

    known, hand = layouts()[layout], layouts()["hand_21"]
    points = {name: place(role) for name, role in zip(known.names, known.roles)}
    for side in () if curl is None else ("left", "right"):
        for name, role in zip(hand.names, hand.roles):
            finger, _, link = role.partition("-")
            offset = np.reshape(_KNUCKLES.get(finger, (0, 0, 0)), (3, 1)) + 0 * curl
            for angle in (np.radians(curl * bends) for bends in range(1, int(link or 0))):
                offset += 3 * np.array([np.cos(angle), -np.sin(angle), 0 * angle])
            points[f"{side}_hand_{name}"] = on(f"{side.title()}Hand", offset, side)
    empty = ms.Take("tracked", truth.frames, truth.timebase, type(truth.skeleton)(()), {})
    return with_markers(empty, list(points), np.stack(list(points.values()), axis=1))


def moved(take, change):
    """change: given the points (3, markers, frames), returns them."""
    return with_markers(take, take.markers, change(marker_positions(take)))


def noisy(take, seed=0):
    """By 1 cm, and twice that in depth."""
    random = np.random.default_rng(seed)
    return moved(take, lambda points: points + (random.normal(size=points.T.shape) * (1, 1, 2)).T)


def with_sides_changed(take, layout, frames, kinds=LEG):
    known, points = layouts()[layout], marker_positions(take)
    kinds = [kind for kind in kinds if f"left-{kind}" in known.roles]
    left, right = ([known.roles.index(f"{side}-{kind}") for kind in kinds] for side in ("left", "right"))
    points[:, left + right, frames] = points[:, right + left, frames]
    return with_markers(take, take.markers, points)


def as_from_video(truth, layout="halpe_26", seed=0):
    """Noisy, with legs that change sides every few seconds, a lost point, and two wild samples a second."""
    take, random = noisy(keypoints_of(truth, layout), seed), np.random.default_rng(seed)
    for start in range(25, take.frames - 20, 100):
        take = with_sides_changed(take, layout, slice(start, start + int(random.integers(2, 10))))
    points = marker_positions(take)
    points[:, layouts()[layout].roles.index("left-wrist"), 60:66] = np.nan
    for _ in range(take.frames // 15):
        points[:, random.integers(len(take.markers)), random.integers(take.frames)] += random.normal(0, 15, 3)
    return with_markers(take, take.markers, points)


def table_of(take, path, change=lambda points: points / 100, scores=None, axes="xyz", caption="{name}_{axis}"):
    """A tracker's CSV, with no column of times. scores: (markers, frames), written as visibilities."""
    points, columns = change(marker_positions(take)), {}
    for row, name in enumerate(take.markers):
        own = dict(zip(axes, points[:, row])) | ({} if scores is None else {"visibility": scores[row]})
        columns |= {caption.format(name=name, axis=axis, row=row): values for axis, values in own.items()}
    np.savetxt(path, np.transpose([*columns.values()]), "%.5f", ",", header=",".join(columns), comments="")
    return path
