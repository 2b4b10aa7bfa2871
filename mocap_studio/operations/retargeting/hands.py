"""The last step of a retargeting: the hands, and what there is to tell about them."""

from __future__ import annotations

from dataclasses import replace

from mocap_studio.algorithms.body.pose_matching import body_at
from mocap_studio.algorithms.retarget import actor_root
from mocap_studio.algorithms.retarget.hand_contact_solver import touching
from mocap_studio.model.annotations import Place
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.wording import plural


def with_hand_contacts(result: Result, source: Take, rig: Take, actor: str) -> Result:
    theirs, ours = body_at(source, actor_root(source, actor)), body_at(rig, actor_root(rig))
    if theirs is None or ours is None or not (done := touching(source, result.take, theirs, ours)).touches:
        return result
    missed = [touch.after for touch in done.touches if touch.missed]
    kept, count = len(done.touches) - len(missed), len(done.touches)
    told = f"Kept {f'{kept} of ' if missed else ''}{plural(count, 'hand contact')}."
    warnings = (f"The arms cannot make every contact, by up to {max(missed):.1f} cm.",) if missed else ()
    # Those that failed come first, since a long take has many that did not.
    touches = sorted(done.touches, key=lambda touch: not touch.missed)
    return replace(
        result,
        take=done.take,
        summary=f"{result.summary} {told}",
        warnings=result.warnings + warnings,
        places=result.places + tuple(Place(touch.joint, touch.start, touch.end, str(touch)) for touch in touches),
    )
