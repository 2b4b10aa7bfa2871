"""Sharing a limb's twist among the joints that can carry it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.body import bodies, body_of, twisting
from mocap_studio.algorithms.body.limb_ik import Reached
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import written
from mocap_studio.errors import MocapError
from mocap_studio.maths.spans import runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import plural

_WOUND_UP = np.radians(270)


@dataclass(frozen=True)
class DistributeTwist(Operation):
    """Spread the twist of wrists, shoulders, thighs and ankles over their twist joints.

    Each twist joint turns by its place along the bone. A forearm without any takes a share of the wrist's twist itself,
    as does a selected shin. No joint changes place, and hands and feet keep their orientation.
    """

    name = "distribute-twist"
    label = "Distribute twist"
    group = "Skeleton"
    scope = Scope.JOINTS | Scope.RANGE | Scope.FEATHER
    sweeping = True

    share: float = parameter(
        0.5,
        "How much of the twist a forearm or shin takes where it has no twist joints.",
        low=0,
        high=1,
        label="Forearm's share",
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        chosen, weights, names = set(selection.joint_indices(take)), selection.weights(take), take.skeleton.names
        work = []
        for body in bodies(take) or [body_of(take)]:
            rest = twisting.bind_pose(take, body)
            for limb in body.limbs:
                bare = limb.kind == "arm" or len(chosen) < len(names)
                for bone in twisting.bones_of(take, limb, rest):
                    members = {*bone.places, *(bone.line[:-1] if bone.upper else bone.line)}
                    if members & chosen and (bone.places or (bare and not bone.upper)):
                        work.append((bone, rest))
        if not work:
            raise MocapError("The selected joints have no twist joints. Select a hand, a foot, or no joints.")
        edited, places = take, []
        for bone, rest in counted(work, progress):
            turned, twist = twisting.spread(edited, bone, rest, weights, self.share)
            edited = written(edited, Reached(turned, {}, np.zeros(0)), weights, None, "Twist")
            source, size = names[bone.line[0 if bone.upper else -1]], np.abs(twist) * (weights > 0)
            takers, most = ", ".join(names[joint] for joint in bone.places or bone.line[:1]), int(size.argmax())
            places.append(Place(source, most, most, f"up to {np.degrees(size[most]):.0f}°, shared with {takers}"))
            wound = runs(size > _WOUND_UP)
            places += [Place(source, *span, "is wound up beyond 270°: look for a flip before this") for span in wound]
        if edited is take:
            return Result(take, "The twist is spread already.")
        count, bare_count = sum(len(bone.places) for bone, _ in work), sum(not bone.places for bone, _ in work)
        over = [f"over {plural(count, 'twist joint')}"] if count else []
        if bare_count:
            over.append(f"into {plural(bare_count, 'bone')} without twist joints")
        return Result(edited, f"Spread the twist {' and '.join(over)}.", places=tuple(places))
