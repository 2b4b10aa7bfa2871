"""Props that hands hold."""

from __future__ import annotations

from dataclasses import dataclass

from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.holding.carrying import carry, firm
from mocap_studio.algorithms.holding.grips import grips_of, props_of
from mocap_studio.errors import MocapError
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.holding import held
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, counted, part
from mocap_studio.wording import listed, plural


@dataclass(frozen=True)
class HoldProps(Operation):
    """Make a held prop follow its hand, and a second hand follow the prop.

    Who holds it when is found from their motion. It changes hands without a pop, and is picked up and put down where
    it was. Select a prop or a hand to hold only those props.
    """

    name = "hold-props"
    label = "Hold props"
    group = "Contacts"
    scope = Scope.JOINTS | Scope.RANGE | Scope.FEATHER
    moves_pose_off_markers = True
    remembered = False

    leader: str = parameter(
        "", "The hand that leads where two hold. Auto is the one that was there first.", joint=True, unset="auto"
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        body_of(take)
        if not props_of(take):
            raise MocapError(
                f"{take.name} has no prop that is free to follow a hand. Merge takes or Rigid body adds one."
            )
        names, (first, last), chosen = take.skeleton.names, selection.span(take), set(selection.joint_indices(take))
        found = [grip for grip in grips_of(take) if grip.span[0] <= last and grip.span[1] >= first]
        props = {grip.prop for grip in found if chosen & {grip.hand, *take.skeleton.lineage(grip.prop)}}
        if not (grips := [firm(grip) for grip in found if grip.prop in props]):
            return Result(take, "No prop moves with a hand here.")
        if self.leader not in ("", "auto"):
            if (leader := take.skeleton.index(self.leader)) not in (hands := [grip.hand for grip in grips]):
                holding = listed(dict.fromkeys(names[hand] for hand in hands))
                raise MocapError(f"{self.leader} holds no prop here. Choose from {holding}.")
            grips.sort(key=lambda grip: grip.hand != leader)
        edited, weights = take, selection.weights(take)
        for prop in counted(sorted(props), part(progress, 0.2, 0.5)):
            edited = carry(edited, prop, [grip for grip in grips if grip.prop == prop], weights)
        places = tuple(Place(names[grip.hand], *grip.span, f"holds {names[grip.prop]}") for grip in grips)
        summary = f"Held {listed([names[prop] for prop in sorted(props)], 4)} in {plural(len(grips), 'grip')}."
        return held(Result(edited, summary, places=places), grips, (), (first, last), weights > 0)
