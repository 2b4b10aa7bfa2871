"""New names for joints."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from mocap_studio.errors import MocapError
from mocap_studio.model import restructure
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress


def renamed(take: Take, names: Mapping[str, str]) -> Take:
    """Joints, markers and scalar channels alike. names: new by old."""
    return restructure.rename(take, names, names, names)


@dataclass(frozen=True)
class RenameJoints(Operation):
    """Rename one joint, or many by a pattern, or strip their namespace.

    With `find`, each * in it stands for any text, and each * in `to` puts that text back: find=Left* to=*_L turns
    LeftArm into Arm_L. Without a * it replaces that text wherever it occurs in a name.
    """

    name = "rename-joints"
    label = "Rename joints"
    group = "Skeleton"
    scope = Scope.JOINTS
    remembered = False
    reframes = True

    to: str = parameter("", "The selected joint's new name, or what replaces the text found.")
    find: str = parameter("", "Text or a pattern to find in the names.")
    strip_namespace: bool = parameter(False, "Drop everything up to the last colon, as in rig:Hips.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        chosen = [take.skeleton.names[joint] for joint in selection.joint_indices(take)]
        if self.to and not self.find and len(chosen) != 1:
            raise MocapError("Select one joint to give it a name, or say what to find in the names of several.")
        names = {old: new for old in chosen if (new := self._new_name(old).strip()) != old}
        if not names:
            return Result(take, "No name changes.")
        for old, new in names.items():
            if not new or not new.isprintable() or set(new) & set("{}"):
                raise MocapError(f"{old} cannot be named “{new}”: a name needs printable text, without braces.")
        counts = Counter(names.get(name, name) for name in take.skeleton.names)
        if twice := [name for name, count in counts.items() if count > 1]:
            raise MocapError(f"Two joints would be named {twice[0]}.")
        places = tuple(Place(old, 0, take.frames - 1, f"becomes {new}", timed=False) for old, new in names.items())
        return Result(
            restructure.rename(take, joints=names),
            f"{len(names)} of {len(take.skeleton)} joints get a new name.",
            places=places,
        )

    def _new_name(self, name: str) -> str:
        name = name.rpartition(":")[2] if self.strip_namespace else name
        if "*" not in self.find:
            return name.replace(self.find, self.to) if self.find else self.to or name
        match = re.fullmatch("(.*)".join(map(re.escape, self.find.split("*"))), name)
        found = iter(match.groups() if match else ())
        return re.sub(r"\*", lambda _: next(found, ""), self.to) if match else name
