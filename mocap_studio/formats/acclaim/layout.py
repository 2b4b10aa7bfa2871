"""Any skeleton as Acclaim bones, each of which starts where its parent ends."""

from __future__ import annotations

import numpy as np

from mocap_studio.formats.acclaim.bones import EXTRAS, ROOT, Bone
from mocap_studio.formats.rigs import identifiers
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model import tracks
from mocap_studio.model.building import euler_curves
from mocap_studio.model.skeleton import NO_ROTATION, ROTATIONS, TRANSLATIONS, Channel, Joint, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted

_KEYWORDS = (ROOT, "begin", "end")
_SAME_PLACE = 1e-9


class Layout:
    """Of a take without scale. A lone root is the ASF's root; several hang from one that stands still."""

    def __init__(self, take: Take, progress: Progress) -> None:
        self.take, skeleton = take, take.skeleton
        self.bones: dict[str, Bone] = {}
        self.values: dict[str, list[Array]] = {}
        """By bone, a curve for each dof."""
        self._root = 0 if len(skeleton.roots) == 1 else -1
        others = [name.lower() for name in skeleton.names[self._root + 1 :]]
        self.names = [ROOT] * (self._root + 1) + identifiers(others, _KEYWORDS)
        self._taken = {*self.names, *_KEYWORDS}
        self._frames = {-1: quaternions.identity()}
        """The rest rotation in the world of each joint, which its children's offsets are in."""
        if self._root < 0:
            still = np.zeros(take.frames)
            self._add(Bone(ROOT, None), dict.fromkeys(TRANSLATIONS + ROTATIONS, still))
        for index in counted(range(len(skeleton)), progress):
            self._add_joint(index)

    def _add(self, bone: Bone, curves: dict[str, Array]) -> None:
        bone.dofs = tuple(curves)
        self.bones[bone.name], self.values[bone.name] = bone, list(curves.values())

    def _add_joint(self, index: int) -> None:
        skeleton, joint = self.take.skeleton, self.take.skeleton[index]
        bone = Bone(self.names[index], joint.name)
        axis = quaternions.multiply(self._frames[joint.parent], np.array(joint.pre_rotation))
        frame = self._frames[index] = quaternions.multiply(axis, np.array(joint.post_rotation))
        tips = [quaternions.rotate(frame, np.array(tip, float)) for tip in joint.tips]
        if index == self._root:
            self._add(bone, self._root_curves(joint))
        else:
            above = self.names[joint.parent] if joint.parent >= 0 else ROOT
            bone.parent = self._reaching(above, self._start(index), bone.name)
            bone.axis, bone.reach = (
                axis,
                _central([self._start(child) for child in skeleton.children[index]] or tips[:1]),
            )
            bone.limits = self.take.extras.get(EXTRAS, {}).get("limits", {}).get(joint.name, {})
            self._add(bone, self._slides(index) | self._turns(joint))
        for tip in tips:
            self._reaching(bone.name, tip, f"{bone.name}_end")

    def _offset(self, index: int) -> Array:
        """Position curves that never change are the offset."""
        joint = self.take.skeleton[index]
        if joint.translates and np.ptp(places := tracks.translations(self.take, index), axis=1).max() <= _SAME_PLACE:
            return places[:, 0]
        return np.array(joint.offset, float)

    def _start(self, index: int) -> Array:
        """From the joint's parent, in the world at rest."""
        return quaternions.rotate(self._frames[self.take.skeleton[index].parent], self._offset(index))

    def _reaching(self, parent: str, place: Array, stem: str) -> str:
        """The bone that ends at a place: the parent itself, or a new link from its end."""
        gap = place - self.bones[parent].reach
        if vectors.length(gap) <= _SAME_PLACE:
            return parent
        name = identifiers([f"{stem}_link"], self._taken)[0]
        self._taken.add(name)
        self._add(Bone(name, None, parent, gap), {})
        return name

    def _turns(self, joint: Joint) -> dict[str, Array]:
        applied = (kind for kind in rotation_kinds(joint.order)[::-1] if kind in joint.channels)
        return {kind: self.take.curves[Channel(joint.name, kind)] for kind in applied}

    def _slides(self, index: int) -> dict[str, Array]:
        joint = self.take.skeleton[index]
        if not joint.translates:
            return {}
        moves = tracks.translations(self.take, index) - self._offset(index)[:, None]
        along = quaternions.rotate(quaternions.inverse(np.array(joint.pre_rotation)), moves)
        return dict(zip(TRANSLATIONS, along)) if np.abs(moves).max() > _SAME_PLACE else {}

    def _root_curves(self, joint: Joint) -> dict[str, Array]:
        """Programs disagree about a root's orientation, so it goes into the curves."""
        kinds = TRANSLATIONS + rotation_kinds(joint.order)[::-1]
        curves = {kind: self.take.samples(Channel(joint.name, kind)) for kind in kinds}
        if joint.pre_rotation != NO_ROTATION:
            pre = np.array(joint.pre_rotation)
            turns = quaternions.multiply(
                quaternions.multiply(pre, tracks.rotations(self.take, 0)), quaternions.inverse(pre)
            )
            curves |= {channel.kind: row for channel, row in euler_curves(joint.name, joint.order, turns).items()}
        return curves


def _central(ends: list[Array]) -> Array:
    """Where a bone with these children ends: at the neck, say, rather than at a shoulder."""
    middle = np.mean(ends, axis=0) if ends else np.zeros(3)
    return min(ends, key=lambda end: float(vectors.length(end - middle)), default=middle)
