"""The user's corrections to the body roles."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from mocap_studio.algorithms.body import ROLES, correction_key, readings
from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress


@dataclass(frozen=True)
class SetRole(Operation):
    """Say which joint has a body role, such as left-foot, where the guess is wrong."""

    name = "set-role"
    label = "Set role"
    group = "Skeleton"
    scope = Scope.NONE
    by_hand = True
    keeps_capture = True

    role: str = parameter("all", "A role such as hips, head or left-foot; or all, with to=auto.")
    to: Literal["joint", "none", "auto"] = parameter("joint", "Give the role to the joint, to none, or guess again.")
    joint: str = parameter("", "The joint. With none or auto: any joint of the actor, if there are several.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        skeleton = take.skeleton
        if self.role not in ROLES and (self.role, self.to) != ("all", "auto"):
            hint = did_you_mean(self.role, ROLES) or f" The roles are {', '.join(ROLES)}."
            raise MocapError(f"There is no role {self.role}.{hint}")
        if not len(skeleton) or (self.to == "joint" and not self.joint):
            raise MocapError(f"Name the joint that is the {self.role}, with joint=NAME.")
        first = max(readings(take), key=lambda reading: reading.body is not None).root
        root = skeleton.lineage(skeleton.index(self.joint))[0] if self.joint else first
        keys = [correction_key(skeleton, root, role) for role in ROLES if self.role in (role, "all")]
        name = self.joint if self.to == "joint" else ""
        roles = {key: joint for key, joint in take.roles.items() if key not in keys and not (name and joint == name)}
        roles |= {} if self.to == "auto" else {keys[0]: name}
        changed = take if roles == take.roles else replace(take, roles=roles)
        problem = readings(changed)[skeleton.roots.index(root)].problem
        subject = "Every role" if self.role == "all" else f"The {self.role}"
        summary = f"{subject} is {'found automatically' if self.to == 'auto' else name or 'cleared'}."
        return Result(changed, summary, (f"This is not yet a whole body: {problem}.",) if problem else ())
