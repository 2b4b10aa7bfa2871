"""The nodes of a new file: its objects and connections, and the frame around them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from mocap_studio.formats.fbx import binary
from mocap_studio.formats.fbx.nodes import FbxFile, Node, block, leaf
from mocap_studio.formats.fbx.settings import AXIS_NAMES, time_mode
from mocap_studio.model.take import Take

SCENE_ROOT = 0
_VERSION, CREATOR, _DOCUMENT_ID = 7400, "Mocap Studio", 1_000_000
_TYPES = {
    "int": ("Integer", "I"),
    "enum": ("", "I"),
    "bool": ("", "I"),
    "double": ("Number", "D"),
    "KTime": ("Time", "L"),
    "KString": ("", "S"),
    "Vector3D": ("Vector", "D"),
}
_CLASSES = {"AnimationStack": "AnimStack", "AnimationLayer": "AnimLayer"}
_CLASSES |= {"AnimationCurveNode": "AnimCurveNode", "AnimationCurve": "AnimCurve", "BlendShapeChannel": "SubDeformer"}


def entry(name: str, kind: str, *values: Any, flags: str = "") -> Node:
    """One property. A kind that is not listed above holds doubles."""
    subtype, code = _TYPES.get(kind, ("", "D"))
    return leaf("P", "SSSS" + code * len(values), name, kind, subtype, flags, *values)


def properties(*entries: Node) -> Node:
    return block("Properties70", entries)


class Objects:
    def __init__(self, first_id: int = _DOCUMENT_ID + 1) -> None:
        self._first_id = first_id
        self.nodes: list[Node] = []
        self.links: list[Node] = []

    def add(self, node_name: str, name: str, kind: str, children: Iterable[Node]) -> int:
        """Returns its id."""
        class_name = _CLASSES.get(kind) or _CLASSES.get(node_name, node_name)
        key, full_name = self._first_id + len(self.nodes), f"{name}\0\1{class_name}"
        self.nodes.append(block(node_name, children, "LSS", key, full_name, kind))
        return key

    def connect(self, source: int, target: int, driven: str = "") -> None:
        link = leaf("C", "SLLS", "OP", source, target, driven) if driven else leaf("C", "SLL", "OO", source, target)
        self.links.append(link)

    def document(self, first: Take, spans: dict[str, tuple[int, int]]) -> FbxFile:
        """first: the take whose space and rate the file states. spans: of each take, by name."""
        current = next(iter(spans))
        active = properties(entry("SourceObject", "object"), entry("ActiveAnimStackName", "KString", current))
        scene = block("Document", [active, leaf("RootNode", "L", SCENE_ROOT)], "LSS", _DOCUMENT_ID, "Scene", "Scene")
        nodes = [
            _header(),
            leaf("FileId", "R", binary.FILE_ID),
            leaf("CreationTime", "S", binary.CREATION_TIME),
            leaf("Creator", "S", CREATOR),
            block("GlobalSettings", [leaf("Version", "I", 1000), properties(*_settings(first, spans[current]))]),
            block("Documents", [leaf("Count", "I", 1), scene]),
            block("References", []),
            self._definitions(),
            block("Objects", self.nodes),
            block("Connections", self.links),
            block("Takes", [leaf("Current", "S", current), *(take_node(name, span) for name, span in spans.items())]),
        ]
        return FbxFile(_VERSION, block("", nodes))

    def _definitions(self) -> Node:
        counts = Counter(["GlobalSettings", *(node.name for node in self.nodes)])
        kinds = (block("ObjectType", [leaf("Count", "I", count)], "S", name) for name, count in counts.items())
        return block("Definitions", [leaf("Version", "I", 100), leaf("Count", "I", counts.total()), *kinds])


def _header() -> Node:
    stamp = {
        "Version": 1000,
        "Year": 1970,
        "Month": 1,
        "Day": 1,
        "Hour": 10,
        "Minute": 0,
        "Second": 0,
        "Millisecond": 0,
    }
    blanks = (leaf(name, "S", "") for name in ("Title", "Subject", "Author", "Keywords", "Revision", "Comment"))
    about = block("MetaData", [leaf("Version", "I", 100), *blanks])
    info = [leaf("Type", "S", "UserData"), leaf("Version", "I", 100), about, properties()]
    nodes = [
        leaf("FBXHeaderVersion", "I", 1003),
        leaf("FBXVersion", "I", _VERSION),
        leaf("EncryptionType", "I", 0),
        block("CreationTimeStamp", (leaf(name, "I", value) for name, value in stamp.items())),
        leaf("Creator", "S", CREATOR),
        block("SceneInfo", info, "SS", "GlobalInfo\0\1SceneInfo", "UserData"),
    ]
    return block("FBXHeaderExtension", nodes)


def _settings(take: Take, span: Sequence[int]) -> Iterable[Node]:
    axes = take.space.stage_axes
    for name, direction in zip((*AXIS_NAMES, "OriginalUpAxis"), (*axes, axes[1])):
        yield entry(name, "int", int(np.abs(direction).argmax()))
        yield entry(name + "Sign", "int", int(direction.sum()))
    yield entry("UnitScaleFactor", "double", take.space.cm_per_unit)
    yield entry("OriginalUnitScaleFactor", "double", take.space.cm_per_unit)
    yield entry("TimeMode", "enum", time_mode(take.timebase))
    yield entry("TimeSpanStart", "KTime", span[0])
    yield entry("TimeSpanStop", "KTime", span[1])
    yield entry("CustomFrameRate", "double", take.fps)


def take_node(name: str, span: Sequence[int]) -> Node:
    times = (leaf(kind, "LL", *span) for kind in ("LocalTime", "ReferenceTime"))
    return block("Take", [leaf("FileName", "S", f"{name}.tak"), *times], "S", name)
