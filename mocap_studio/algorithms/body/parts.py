"""A body's parts, and how they follow from its roles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from mocap_studio.algorithms.body.opposites import opposites
from mocap_studio.errors import MocapError
from mocap_studio.model.names import Side
from mocap_studio.model.skeleton import Skeleton

Kind = Literal["arm", "leg"]
SIDES: tuple[Side, Side] = ("left", "right")
CENTRE_ROLES = ("hips", "chest", "head")
LIMB_ROLES: dict[Kind, tuple[str, ...]] = {
    "leg": ("hip", "thigh", "shin", "foot", "toe"),
    "arm": ("clavicle", "upper-arm", "forearm", "hand"),
}
ROLES = (*CENTRE_ROLES, *(f"{side}-{part}" for parts in LIMB_ROLES.values() for side in SIDES for part in parts))


@dataclass(frozen=True)
class Limb:
    """There may be twist joints between upper, lower and end."""

    kind: Kind
    side: Side
    base: int | None
    """The clavicle, or a helper above the thigh."""
    upper: int
    lower: int
    end: int
    """The wrist or ankle."""
    toe: int | None = None
    """The ball of the foot."""
    digits: tuple[int, ...] = ()
    """All other joints below the end."""
    front: bool = False
    """A quadruped's foreleg, whose joints have the roles of an arm's."""

    @property
    def roles(self) -> dict[str, int]:
        joints = zip(
            LIMB_ROLES["arm" if self.front else self.kind], (self.base, self.upper, self.lower, self.end, self.toe)
        )
        return {f"{self.side}-{part}": joint for part, joint in joints if joint is not None}


@dataclass(frozen=True)
class Body:
    """A humanoid has two legs, and may lack arms and head. A quadruped has four legs, and no arms."""

    root: int
    hips: int
    """It carries both legs and the spine."""
    spine: tuple[int, ...]
    """From above the hips up to the chest."""
    neck: tuple[int, ...]
    head: int | None
    limbs: tuple[Limb, ...]
    """Legs before arms or forelegs, left before right."""
    opposites: Mapping[int, int] = field(default_factory=dict, compare=False, repr=False)
    members: Mapping[int, Limb] = field(default_factory=dict, compare=False, repr=False)

    @property
    def is_quadruped(self) -> bool:
        return any(limb.front for limb in self.limbs)

    @property
    def legs(self) -> tuple[Limb, ...]:
        return tuple(limb for limb in self.limbs if limb.kind == "leg")

    @property
    def arms(self) -> tuple[Limb, ...]:
        return tuple(limb for limb in self.limbs if limb.kind == "arm")

    @property
    def roles(self) -> dict[str, int]:
        centre = zip(CENTRE_ROLES, (self.hips, self.spine[-1] if self.spine else None, self.head))
        limbs = {role: joint for limb in self.limbs for role, joint in limb.roles.items()}
        return {role: joint for role, joint in centre if joint is not None} | limbs

    def limb_of(self, joint: int) -> Limb | None:
        """Its base, twist joints and digits belong to a limb too."""
        return self.members.get(joint)

    def opposite(self, joint: int) -> int:
        """The joint itself, where it has no twin."""
        return self.opposites.get(joint, joint)


def assembled(skeleton: Skeleton, root: int, roles: Mapping[str, int], quadruped: bool = False) -> Body:
    """Raises `MocapError`, with a clause that says why, if these roles make no body."""
    needed = ["hips", *(f"{side}-{part}" for side in SIDES for part in LIMB_ROLES["leg"][1:4])]
    if missing := [role for role in needed if role not in roles]:
        raise MocapError("no hips, legs and arms were found" if not roles else f"it has no {', '.join(missing)}")
    holders: dict[int, str] = {}
    for role, joint in roles.items():
        if holders.setdefault(joint, role) != role:
            raise MocapError(f"{skeleton.names[joint]} is both {holders[joint]} and {role}")
    _check_descent(skeleton, roles, CENTRE_ROLES)
    limbs = tuple(limb for kind in LIMB_ROLES for side in SIDES if (limb := _limb(skeleton, roles, kind, side)))
    limbs = tuple(_as_foreleg(skeleton, limb) if quadruped and limb.kind == "arm" else limb for limb in limbs)
    hips, head = roles["hips"], roles.get("head")
    chest = roles.get("chest", hips)
    spine, neck = between(skeleton, hips, chest), () if head is None else between(skeleton, chest, head)[:-1]
    members = {joint: limb for limb in limbs for joint in skeleton.branch(limb.upper)}
    members |= {limb.base: limb for limb in limbs if limb.base is not None}
    twins = [(j, roles[other]) for r, j in roles.items() if (other := r.replace("left", "right")) in roles.keys() - {r}]
    centre = {*skeleton.lineage(chest), *neck, roles.get("head", hips)}
    return Body(root, hips, spine, neck, head, limbs, opposites(skeleton, root, twins, centre), members)


def between(skeleton: Skeleton, top: int, bottom: int) -> tuple[int, ...]:
    """From below `top` down to `bottom` itself."""
    line = skeleton.lineage(bottom)
    return tuple(line[line.index(top) + 1 :])


def _limb(skeleton: Skeleton, roles: Mapping[str, int], kind: Kind, side: Side) -> Limb | None:
    base, upper, lower, end = names = tuple(f"{side}-{part}" for part in LIMB_ROLES[kind][:4])
    if not {upper, lower, end} <= roles.keys():
        return None
    toes = (f"{side}-toe",) if kind == "leg" else ()
    _check_descent(skeleton, roles, ("hips", *names, *toes))
    toe = roles.get(toes[0]) if toes else None
    digits = tuple(joint for joint in skeleton.branch(roles[end])[1:] if joint != toe)
    return Limb(kind, side, roles.get(base), roles[upper], roles[lower], roles[end], toe, digits)


def _as_foreleg(skeleton: Skeleton, arm: Limb) -> Limb:
    toe = next((joint for joint in skeleton.children[arm.end] if any(skeleton[joint].offset)), None)
    return replace(arm, kind="leg", toe=toe, digits=tuple(joint for joint in arm.digits if joint != toe), front=True)


def _check_descent(skeleton: Skeleton, roles: Mapping[str, int], line: tuple[str, ...]) -> None:
    for above, below in pairwise(role for role in line if role in roles):
        if roles[above] not in skeleton.lineage(roles[below]):
            top, bottom = skeleton.names[roles[above]], skeleton.names[roles[below]]
            raise MocapError(f"its {below}, {bottom}, does not hang from its {above}, {top}")
