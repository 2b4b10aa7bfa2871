"""What hands held in a scene, they hold on the characters too."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.holding.grips import Clasp, clasps_of, grips_of
from mocap_studio.algorithms.holding.paths import RigidPath
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.core.holding import held
from mocap_studio.wording import plural


def with_holds(result: Result, source: Take, characters: Sequence[Take], size: float) -> Result:
    """The result's skeleton is that of each character in turn, then the source's props. size: of the hands."""
    scene, twins, first = result.take, dict[int, int](), 0
    for body, character in zip(bodies(source), characters):
        ours = {arm.side: first + arm.end for own in bodies(character)[:1] for arm in own.arms}
        twins |= {arm.end: ours[arm.side] for arm in body.arms if arm.side in ours}
        first += len(character.skeleton)
    actors = {joint for body in bodies(source) for joint in source.skeleton.branch(body.root)}
    props = (joint for joint in range(len(source.skeleton)) if joint not in actors)
    twins |= {joint: first + number for number, joint in enumerate(props)}
    # A rig's hand has other axes, and keeps the turn that it was given. Only its place is the source's.
    axes, grips = scene.space.stage_axes.T @ source.space.stage_axes, []
    for grip in (grip for grip in grips_of(source) if grip.hand in twins):
        theirs, prop = RigidPath.of(source, grip.prop), RigidPath.of(scene, twins[grip.prop])
        wrist = prop.places + axes @ (theirs.carrying(grip.hold).places - theirs.places)
        hold = prop.undone().carrying(RigidPath.of(scene, twins[grip.hand])._replace(places=wrist))
        grips.append(grip._replace(prop=twins[grip.prop], hand=twins[grip.hand], hold=hold))
    clasps = [
        Clasp((twins[one.hands[0]], twins[one.hands[1]]), one.span, axes @ one.gap * size)
        for one in clasps_of(source)
        if twins.keys() >= set(one.hands)
    ]
    if not grips and not clasps:
        return result
    result = held(result, grips, clasps, (0, scene.frames - 1), np.ones(scene.frames, bool))
    return replace(
        result, summary=f"{result.summary} Kept {plural(len(grips) + len(clasps), 'hold')} of props and partners."
    )
