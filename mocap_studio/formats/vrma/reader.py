"""A VRMA file as glTF, with its humanoid map as body roles, and its expressions and gaze as scalar channels."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.formats.base import Reading, ReadOptions
from mocap_studio.formats.gltf.items import Item, printable
from mocap_studio.formats.gltf.nodes import Rig
from mocap_studio.formats.gltf.reader import Animation, Reader
from mocap_studio.formats.gltf.sampling import unit_rotations
from mocap_studio.formats.vrma.bones import EXTENSION, GAZE, roles_of
from mocap_studio.maths import Array
from mocap_studio.model.building import euler_curves
from mocap_studio.model.channels import VALUE
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with np.errstate(over="ignore", invalid="ignore"):  # absurd scales end in curves that the registry refuses
        reading = _VrmaReader(path).reading(options, progress)
        if options.cm_per_unit:
            return reading
        return replace(reading, takes=tuple(in_space(take, Space("y", CM_PER_UNIT["m"])) for take in reading.takes))


class _VrmaReader(Reader):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        extension = self.root.child("extensions").child(EXTENSION)
        expressions = extension.child("expressions")
        self.bones = self._nodes(extension.child("humanoid").child("humanBones"))
        self.expressions = self._nodes(expressions.child("custom")) | self._nodes(expressions.child("preset"))
        gaze = extension.child("lookAt")
        self.gaze = gaze.index("node", len(self.tree.nodes)) if "node" in gaze else None
        self.bone_nodes = set(self.bones.values())
        self.value_nodes = {*self.expressions.values(), *([] if self.gaze is None else [self.gaze])} - self.bone_nodes
        if not extension.values:
            self.warnings.append(f"has no {EXTENSION}, so it was read as plain glTF.")

    def _nodes(self, named: Item) -> dict[str, int]:
        count = len(self.tree.nodes)
        return {printable(name) or "Unnamed": named.child(name).index("node", count) for name in named.values}

    def take(self, name: str, animation: Animation, rig: Rig, rate: Fraction, progress: Progress) -> Take:
        take = super().take(name, animation, rig, rate, progress)

        def sampled(node: int | None, path: str) -> Array | None:
            if node is None or not (track := animation.tracks.get((node, path))):
                return None
            self.accessors.spend(animation.item, take.frames, f"{take.frames:,} frames")
            return track.sampled(float(animation.times[0]), take.fps, take.frames)

        moves = {expression: sampled(node, "translation") for expression, node in self.expressions.items()}
        scalars = {expression: move[0].copy() for expression, move in moves.items() if move is not None}
        if (gaze := sampled(self.gaze, "rotation")) is not None:
            scalars |= zip(GAZE, euler_curves("", "YXZ", unit_rotations(gaze)).values())
        names = dict(zip(rig.parents, take.skeleton.names))
        bones = {bone: names[node] for bone, node in self.bones.items() if node in names}
        curves = {**take.curves, **{Channel(scalar, VALUE): samples for scalar, samples in scalars.items()}}
        return replace(take, curves=curves, roles=roles_of(bones), extras={**take.extras, "vrma": bones})
