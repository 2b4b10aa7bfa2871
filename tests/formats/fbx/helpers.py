"""Small ASCII FBX files, and ufbx as an independent reader."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from mocap_studio.formats import registry
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import world_pose

SECOND = 46_186_158_000
FRAME = SECOND // 30
needs_ufbx = pytest.mark.skipif(not find_spec("ufbx"), reason="needs ufbx")


def by_ufbx(path, samples_per_frame=1):
    return _printed_by("ufbx_child.py", path, str(samples_per_frame))


def rig_by_ufbx(path):
    return _printed_by("ufbx_rig_child.py", path)


def _printed_by(child, *arguments):
    line = [sys.executable, Path(__file__).with_name(child), *arguments]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_placed_as(take, positions, within):
    """positions: (frames, 3) by name."""
    ours = np.concatenate([world_pose(take).positions, marker_positions(take)], axis=1).transpose(1, 2, 0)
    theirs = np.array([positions[name] for name in take.skeleton.names + take.markers])
    assert ours.shape == theirs.shape
    assert np.nanmax(np.abs(ours - theirs)) < within


def assert_read_as_by_ufbx(path, within=1e-4):
    takes, theirs = registry.read(path).takes, by_ufbx(path)["takes"]
    # A lone take is named after its file, and may have an empty one beside it.
    liveliest = max(theirs.values(), key=lambda take: np.ptp(list(take["positions"].values()), axis=1).sum())
    for take in takes:
        assert_placed_as(take, theirs.get(take.name, liveliest)["positions"], within)
    return takes


def _listing(properties):
    lines = []
    for name, value in properties.items():
        kind = "int" if isinstance(value, int) else "Vector3D" if np.ndim(value) else "Number"
        flags = "A+U" if name.islower() else "A"
        lines.append(f'P: "{name}", "{kind}", "", "{flags}",{",".join(map(str, np.atleast_1d(value)))}\n')
    return f"Properties70: {{\n{''.join(lines)}}}\n"


def _array(name, values):
    return f"{name}: *{len(values)} {{\na: {','.join(map(str, values))}\n}}\n"


class Sketch:
    """An ASCII file with one take of 31 frames at 30 fps. A property in lower case is the user's."""

    def __init__(self, span=(0, SECOND), **settings):
        self.objects, self.links = [], []
        axes = {"UpAxis": 1, "UpAxisSign": 1, "FrontAxis": 2, "FrontAxisSign": 1, "CoordAxis": 0, "CoordAxisSign": 1}
        self.settings = axes | {"UnitScaleFactor": 1.0, "TimeMode": 6} | settings
        self.stack = self.add("AnimationStack", "Take", "", _listing(dict(zip(("LocalStart", "LocalStop"), span))))
        self.add_layer()

    def add(self, node, name, kind, body=""):
        self.objects.append(f'{node}: {len(self.objects) + 1}, "{node}::{name}", "{kind}" {{\n{body}}}\n')
        return len(self.objects)

    def link(self, source, target, driven=""):
        self.links.append(f'C: "OP",{source},{target}, "{driven}"\n' if driven else f'C: "OO",{source},{target}\n')

    def add_layer(self, **properties):
        self.layer = self.add("AnimationLayer", f"Layer{len(self.objects)}", "", _listing(properties))
        self.link(self.layer, self.stack)

    def model(self, name, parent=0, kind="LimbNode", at=(0, 0, 0), turned=(0, 0, 0), size=(1, 1, 1), **properties):
        local = {"Lcl Translation": at, "Lcl Rotation": turned, "Lcl Scaling": size}
        model = self.add("Model", name, kind, _listing({"RotationActive": 1, "InheritType": 1} | local | properties))
        self.link(model, parent)
        return model

    def animate(
        self, target, name, *curves, frames=(0, 12, 19, 30), flags=0x104, data=(0, 0, 0), weights=(3333, 3333), more=""
    ):
        parts = "XYZ" if len(curves) == 3 else [name]
        group = self.add("AnimationCurveNode", name, "", _listing({f"d|{part}": 0.0 for part in parts}))
        self.link(group, self.layer)
        self.link(group, target, name)
        bits = np.array([*data, 0], "<f4").view("<i4")
        bits[2] = bits[2] if flags & 0x200 else weights[0] | weights[1] << 16
        for part, values in zip(parts, curves):
            arrays = {"KeyTime": [round(frame * FRAME) for frame in frames], "KeyValueFloat": values}
            arrays |= {"KeyAttrFlags": [flags], "KeyAttrDataFloat": bits, "KeyAttrRefCount": [len(frames)]}
            body = "Default: 0\nKeyVer: 4009\n" + "".join(_array(*pair) for pair in arrays.items()) + more
            self.link(self.add("AnimationCurve", "", "", body), group, f"d|{part}")

    def saved(self, path):
        head = "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXHeaderVersion: 1003\nFBXVersion: 7400\n}\n"
        body = f"Objects: {{\n{''.join(self.objects)}}}\nConnections: {{\n{''.join(self.links)}}}\n"
        path.write_text(f"{head}GlobalSettings: {{\n{_listing(self.settings)}}}\n{body}", encoding="utf-8")
        return path


def swinging_chain(each=lambda index, random: {}, **settings):
    """Four bones, all turning. each: gives a bone's further properties."""
    sketch, random, bones = Sketch(**settings), np.random.default_rng(1), [0]
    for index in range(4):
        bones.append(sketch.model(f"Bone{index}", bones[-1], at=random.uniform(-20, 20, 3), **each(index, random)))
        sketch.animate(bones[-1], "Lcl Rotation", *random.uniform(-80, 80, (3, 4)))
    sketch.animate(bones[1], "Lcl Translation", *random.uniform(-80, 80, (3, 4)))
    return sketch, bones[1:]


OLD_FILE = """; FBX 6.1.0 project file
FBXHeaderExtension: {
 FBXHeaderVersion: 1003
 FBXVersion: 6100
}
Objects: {
 Model: "Model::Hips", "LimbNode" {
  Properties60: {
   Property: "Lcl Translation", "Lcl Translation", "A+",1,2,3
  }
 }
 GlobalSettings: {
  Properties60: {
   Property: "TimeMode", "enum", "",11
  }
 }
}
Connections: {
 Connect: "OO", "Model::Hips", "Model::Scene"
}
Takes: {
 Take: "slide" {
  LocalTime: 0,46186158000
  Model: "Model::Hips" {
   Channel: "Transform" {
    Channel: "T" {
     Channel: "X" {
      Default: 0
      KeyVer: 4005
      KeyCount: 5
      Key: 0,0,L,11546539500,5,U,s,30,-10,n,23093079000,2.5,C,s
           ,34639618500,7,U,b,4,9,a,0.2,0.6,46186158000,1,L
     }
     Channel: "Y" {
      Default: 4
     }
     Channel: "Z" {
      Default: 3
     }
    }
   }
  }
 }
}
"""
