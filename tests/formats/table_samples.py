"""Generated exports of Motive, Nexus, Qualisys Track Manager and Live Link Face, as rows of cells."""

import numpy as np
from scipy.spatial.transform import Rotation

FRAMES = 12
BONES = {"Ann:Hip": None, "Ann:Ab": "Ann:Hip", "Ann:LThigh": "Ann:Hip", "Ann:LShin": "Ann:LThigh"}


def cells(values):
    return ["" if np.isnan(value) else f"{value:.8f}" for value in values]


def text_of(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def track(seed, size=1.0):
    """(frames, 3)."""
    return size * np.sin(np.arange(FRAMES)[:, None] / 9 + np.random.default_rng(seed).uniform(0, 6, 3))


def gappy(seed, size=1.0):
    return np.where(np.isin(np.arange(FRAMES), [4, 5])[:, None], np.nan, track(seed, size))


def bone_poses():
    """Local and world (positions, rotations), by name."""
    local, world = {}, {}
    for seed, (name, parent) in enumerate(BONES.items()):
        place = np.tile([0.1 * seed, -0.3, 0.05], (FRAMES, 1)) if parent else track(9)
        local[name] = world[name] = place, Rotation.from_rotvec(track(seed))
        if parent:
            origin, turn = world[parent]
            world[name] = origin + turn.apply(place), turn * local[name][1]
    return local, world


def motive(space="Global", rotation="Quaternion", parents=False, timecodes=None, rate="120.000000"):
    columns = []

    def add(kind, name, quantity, axes, values):
        parent = BONES.get(name) or ""
        columns.extend([kind, name, "1", parent, quantity, axis, *cells(v)] for axis, v in zip(axes, values.T))

    poses = bone_poses()[space == "Global"] | {"Sword": (gappy(7), Rotation.from_rotvec(track(8)))}
    for name, (place, turn) in reversed(poses.items()):
        kind = "Bone" if name in BONES else "Rigid Body"
        if rotation == "Quaternion":
            add(kind, name, "Rotation", "XYZW", turn.as_quat())
        else:
            add(kind, name, "Rotation", "XYZ", turn.as_euler(rotation, degrees=True)[:, np.argsort(list(rotation))])
        add(kind, name, "Position", "XYZ", place)
    add("Rigid Body", "Sword", "Mean Marker Error", [""], track(1)[:, :1])
    add("Marker", "Ann:Tête", "Position", "XYZ", gappy(5))
    clocks = [[""] * 5 + ["Frame", *range(FRAMES)]]
    clocks.append(["Type", "Name", "ID", "Parent", "", "Time (Seconds)", *cells(np.arange(FRAMES) / 120)])
    clocks += [[""] * 5 + ["TimeCode", *timecodes]] if timecodes else []
    rows = [list(row) for row in zip(*clocks, *columns) if parents or row[1] != "Parent"]
    first = ["Format Version", "1.23", "Capture Frame Rate", rate, "Export Frame Rate", rate]
    return [[*first, "Rotation Type", rotation, "Length Units", "Meters", "Coordinate Space", space], [], *rows]


def vicon():
    def section(title, rate, names, components, units, values):
        each = rate // 100
        rows = [[101 + n // each, n % each, *cells(row)] for n, row in enumerate(values)]
        return [[title], [rate], ["", "", *names], ["Frame", "Sub Frame", *components], ["", "", *units], *rows, []]

    events = [["Events"], [100], ["Subject", "Context", "Name", "Time (s)", "Description"]]
    events += [["Ann", "Left", "Foot Strike", "1.05", "The heel lands"], []]
    forces = np.arange(FRAMES * 8.0).reshape(-1, 2) / 4
    pose = np.c_[np.degrees(track(2)), track(3, 900)]
    parts = ["RX", "RY", "RZ", "TX", "TY", "TZ"]
    return [
        *events,
        *section("Devices", 400, ["Plate - Force"], ["Fx", "Fz"], ["N", "N"], forces),
        *section("Model Outputs", 100, ["Ann:LKneeAngles"], "XYZ", ["deg"] * 3, track(1, 40)),
        *section("Segments", 100, ["Ann:Pelvis"], parts, ["deg"] * 3 + ["mm"] * 3, pose),
        *section(
            "Trajectories",
            100,
            ["Ann:LASI", "", "", "Ann:Tête"],
            "XYZXYZ",
            ["mm"] * 6,
            np.c_[track(4, 1900), gappy(5, 900)],
        ),
    ]


def qualisys(clocks=("Frame", "Time"), captions=True, gap="0.000", rate="120"):
    names = ["Tête", "toe"]
    rows = [["NO_OF_FRAMES", FRAMES], ["NO_OF_MARKERS", 2], ["FREQUENCY", rate], ["DATA_INCLUDED", "3D"]]
    rows += [["EVENT", "Jump", 4, "0.025"], ["MARKER_NAMES", *names]]
    rows += [[*clocks, *(f"{name} {axis}" for name in names for axis in "XYZ")]] * captions
    for n, row in enumerate(np.c_[gappy(5, 900), track(4, 1900)]):
        clock = {"Frame": n + 1, "Time": f"{n / 120:.5f}"}
        rows.append([*map(clock.get, clocks), *(cell or gap for cell in cells(row))])
    return rows


def face(ticks=range(54, 54 + FRAMES), second=14 * 3600, fraction=".000", nominal=60):
    """JawOpen is a hundredth of the tick."""
    rows = [["Timecode", "BlendShapeCount", "JawOpen", "HeadYaw"]]
    for tick in ticks:
        s = second + tick // nominal
        label = f"{s // 3600 % 24:02}:{s // 60 % 60:02}:{s % 60:02}:{tick % nominal:02}{fraction}"
        rows.append([label, 2, *cells([tick / 100, -0.25])])
    return rows


def plain():
    header = ["time", "Tête_X (mm)", "Tête_Y (mm)", "Tête_Z (mm)", "note", "grip"]
    return [header, *([f"{n / 50:.2f}", *cells(row), "ok", n] for n, row in enumerate(gappy(5, 900)))]
