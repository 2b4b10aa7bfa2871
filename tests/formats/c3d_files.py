"""C3D files put together byte by byte from the specification, without the program's writer."""

import struct

import numpy as np

INTEL, DEC, MIPS = 84, 85, 86


def stored(values, kind, processor):
    if kind == "i":
        return np.asarray(values).astype(int).astype(">i2" if processor == MIPS else "<i2").tobytes()
    if processor == DEC:
        return (np.asarray(values, "<f4").ravel() * 4).view("<u2").reshape(-1, 2)[:, ::-1].tobytes()
    return np.asarray(values, ">f4" if processor == MIPS else "<f4").tobytes()


def blocks(raw):
    return raw + bytes(-len(raw) % 512)


def section(parameters, processor):
    def record(name, number, body):
        return (
            struct.pack("bb", len(name), number) + name.encode() + stored(len(body) + 3, "i", processor) + body + b"\0"
        )

    groups, raw = list(dict.fromkeys(key.split(":")[0] for key in parameters)), b""
    for key, value in parameters.items():
        array = np.asarray(value)
        kind, shape = {"U": -1, "i": 2, "f": 4}[array.dtype.kind], array.shape[::-1]
        if kind == -1:
            shape = (array.itemsize // 4, *shape)
            data = b"".join(text.encode().ljust(shape[0]) for text in array.ravel())
        else:
            data = stored(array, array.dtype.kind, processor)
        group, name = key.split(":")
        raw += record(name, groups.index(group) + 1, bytes([kind % 256, len(shape), *shape]) + data)
    raw += b"".join(record(group, -number, b"") for number, group in enumerate(groups, 1))
    return blocks(bytes([1, 80, len(raw) // 512 + 1, processor]) + raw + bytes(2))


def c3d_bytes(points, parameters=(), processor=INTEL, scale=-0.5, first=1, analog=None, events=(), rotations=None):
    """points: (frames, points, 4). analog: (frames, subsamples, channels). rotations: (frames, segments, 17)."""
    frames, count = points.shape[:2]
    analog = np.zeros((frames, 0, 0)) if analog is None else analog
    numbers = points / ([scale] * 3 + [1] if scale > 0 else 1)
    rows = np.hstack([numbers.reshape(frames, 4 * count), analog.reshape(frames, analog[0].size)])
    data = blocks(stored(rows, "i" if scale > 0 else "f", processor))
    parameters = {
        "POINT:USED": count,
        "POINT:SCALE": scale,
        "POINT:RATE": 100.0,
        "POINT:UNITS": "mm",
        "ANALOG:USED": analog.shape[2],
        **({} if rotations is None else {"ROTATION:USED": rotations.shape[1], "ROTATION:DATA_START": 0}),
        **dict(parameters),
    }
    start = 2 + len(section(parameters, processor)) // 512
    if rotations is not None:
        parameters["ROTATION:DATA_START"] = start + len(data) // 512
        data += blocks(stored(rotations, "f", processor))
    header = b"\2P" + stored([count, analog[0].size, first, min(first + frames - 1, 65535), 0], "i", processor)
    header += stored(scale, "f", processor) + stored([start, analog.shape[1]], "i", processor)
    header = (header + stored(100, "f", processor)).ljust(298, b"\0") + stored([12345, len(events), 0], "i", processor)
    header = (header + stored([time for _, time in events], "f", processor)).ljust(396, b"\0")
    header += b"".join(label.encode().ljust(4) for label, _ in events)
    return blocks(header) + section(parameters, processor) + data


CORNERS = np.array([[[600.0, 400, 0], [0, 400, 0], [0, 0, 0], [600, 0, 0]]])
GAIT_LAB = {
    "POINT:LABELS": ["LASI", "Origin", "LKneeAngles"],
    "POINT:DESCRIPTIONS": ["Left hip", "", "Model"],
    "POINT:ANGLES": ["LKneeAngles"],
    "POINT:Y_SCREEN": "+Z",
    "ANALOG:LABELS": ["Fx", "Fy", "Fz", "Mx", "My", "Mz"],
    "ANALOG:UNITS": ["N"] * 3 + ["Nmm"] * 3,
    "ANALOG:SCALE": [2.0, 1, 1, 1, 1, -4],
    "ANALOG:OFFSET": [2048, 0, 0, 0, 0, 10],
    "ANALOG:GEN_SCALE": 0.25,
    "FORCE_PLATFORM:USED": 1,
    "FORCE_PLATFORM:TYPE": [2],
    "FORCE_PLATFORM:CORNERS": CORNERS,
    "FORCE_PLATFORM:ORIGIN": [[1.0, 2, -40]],
    "FORCE_PLATFORM:CHANNEL": [[1, 2, 3, 4, 5, 6]],
    "EVENT:USED": 2,
    "EVENT:LABELS": ["Foot Strike", "Foot Off"],
    "EVENT:CONTEXTS": ["Left", "Right"],
    "EVENT:ICON_IDS": [1, 2],
    "EVENT:TIMES": [[0, 1.05], [0, 1.305]],
    "CLINIC:Body mass": 71.5,
    "CLINIC:TABLE": [[1, -2, 3], [4, 5, 6]],
    "CLINIC:NOTES": ["barefoot", "second visit"],
}


def gait_trial(**layout):
    """Frames 101 to 150: a marker with a gap of three frames, one at the origin, an angle, and a force plate."""
    random = np.random.default_rng(0)
    points = random.integers(0, 200, (50, 3, 4)).astype(float)
    points[:, :, 3] += 5 << 8
    points[10:13, 0, 3], points[:, 1] = -1, 0
    analog = random.integers(0, 4096, (50, 4, 6))
    return c3d_bytes(points, GAIT_LAB, first=101, analog=analog, **layout), points, analog
