"""Small hand-written files of the formats that list segments, and a way to read them."""

import numpy as np

from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions

HTR_HEAD = """# A comment
[Header]  # keys follow
FileType htr
DataType HTRS
FileVersion 1
NumSegments 2
NumFrames 3
DataFrameRate 60
EulerRotationOrder ZYX
CalibrationUnits mm
RotationUnits Degrees
GlobalAxisofGravity Z
BoneLengthAxis Y
ScaleFactor 1.0
[SegmentNames&Hierarchy]
#CHILD PARENT
Shin\tThigh
Thigh\tGLOBAL
[BasePosition]
Thigh 10 20 900 15 25 35 400
Shin 0 400 0 -40 5 70 380
"""
HTR = f"""{HTR_HEAD}[Thigh]
#Fr Tx Ty Tz Rx Ry Rz SF
1 1.0 2.0 3.0 20.0 10.0 30.0 1.0
2 4.0 5.0 6.0 21.0 12.0 33.0 1.0
3 7.0 8.0 9.0 22.0 14.0 36.0 1.0
[Shin]
1 0.0 0.0 0.0 -5.0 50.0 8.0 1.0
2 0.0 0.0 0.0 -6.0 51.0 9.0 1.0
3 0.0 0.0 0.0 -7.0 52.0 10.0 1.0
[EndOfFile]
"""
HTR2 = HTR_HEAD.replace("FileVersion 1", "FileVersion 2") + "".join(
    f"Frame {n + 1}:\n0: {1 + 3 * n} {2 + 3 * n} {3 + 3 * n}\n1: {20 + n} {10 + 2 * n} {30 + 3 * n} 400\n"
    f"2: {-5 - n} {50 + n} {8 + n} 380\n"
    for n in range(3)
)
BVA = "".join(
    f"""Segment:\t{name}
Frames:\t2
Frame Time:\t0.033333
XTRAN YTRAN ZTRAN XROT YROT ZROT XSCALE YSCALE ZSCALE
INCHES INCHES INCHES DEGREES DEGREES DEGREES INCHES INCHES INCHES
{rows}
"""
    for name, rows in {
        "Chest": "1.5 48.0 10.0 0.0 15.0 0.0 1.0 1.0 1.0\n1.75 48.1 10.2 0.5 16.0 0.0 1.0 1.0 1.0",
        "Left Hand": "9.0 30.0 2.0 20.0 10.0 30.0 3.0 4.0 3.0\n9.5 31.0 2.0 20.0 10.0 400.0 3.0 4.0 3.0",
    }.items()
)
AOA = "a wand\nframes = 2 nummarkers = 2 hz = 60\n1.0 90.0 3.0\n-1.0 91.0 4.0\n2.0 92.0 5.0\n-2.0 93.0 6.0\n"
DUMP = "0.1 1.2 -0.3 10.0 20.0 30.0 1.0 1.0 1.0\n0.2 1.3 -0.4 11.0 21.0 31.0 1.0 1.0 1.0\n"
LWMO1 = "LWMO\n1\n9\n2\n0.1 1.2 -0.3 10 20 30 1 1 1\n0 0 0 0 0\n0.5 1.2 -0.3 50 20 30 1 1 1\n4 1 0 0 0\n"
XML = """<?xml version="1.0"?>
<Mocap>
  <General_Information>
    <NumberNodes>1</NumberNodes> <NumberFrames>2</NumberFrames> <SampleFrequency>25</SampleFrequency>
  </General_Information>
  <Nodes>
    <NodeName name="Prop">
      <XTrans>1.5 2.5</XTrans> <YTrans>40 41</YTrans> <ZTrans>7 8</ZTrans>
      <XRot>20 21</XRot> <YRot>10 11</YRot> <ZRot>30 31</ZRot> <XScale>1 1</XScale>
    </NodeName>
  </Nodes>
</Mocap>
"""


def lwmo3(*channels, behaviours="1 1"):
    """channels: lists of keys, each `value time shape p1 ...`."""
    blocks = (
        f"Channel {number}\n{{ Envelope\n  {len(keys)}\n"
        + "".join(f"  Key {key}\n" for key in keys)
        + f"  Behaviors {behaviours}\n}}\n"
        for number, keys in enumerate(channels)
    )
    return f"LWMO\n3\n\nNumChannels {len(channels)}\n" + "".join(blocks)


LWMO3 = lwmo3(["0 0 0 0 0 0 0 0 0", "1 0.2 5 -0.1 0 0.1 0 0 0", "3 0.5 1 0 0 0 1 1 0"], ["2 0 3 0 0 0 0 0 0"])


def read_text(folder, content, suffix=".txt", **options):
    """The take, and its warnings as one text."""
    path = folder / f"item{suffix}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    found = registry.read(path, ReadOptions(**options))
    return found.takes[0], " ".join(found.warnings)


def turned(order, x, y, z):
    """The product of hand-built matrices."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians([x, y, z])), np.sin(np.radians([x, y, z]))
    about = {
        "X": [[1, 0, 0], [0, cx, -sx], [0, sx, cx]],
        "Y": [[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]],
        "Z": [[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]],
    }
    return np.linalg.multi_dot([np.array(about[axis]) for axis in order])
