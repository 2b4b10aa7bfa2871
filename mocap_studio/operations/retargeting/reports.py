"""What a retarget tells of its contacts, and of what it could not meet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from mocap_studio.algorithms.blend.feet import stances
from mocap_studio.algorithms.body import Body
from mocap_studio.algorithms.measure.slides import VISIBLE_SLIDE_CM, slides
from mocap_studio.algorithms.retarget.hand_contact_solver import Touch
from mocap_studio.model.annotations import Place
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.core.repairing import Mended
from mocap_studio.operations.retargeting.on_skin import OnSkin
from mocap_studio.wording import plural


def with_touches(result: Result, touches: Sequence[Touch]) -> Result:
    if not touches:
        return result
    missed = [touch.after for touch in touches if touch.missed]
    kept, count = len(touches) - len(missed), len(touches)
    told = f"Kept {f'{kept} of ' if missed else ''}{plural(count, 'hand contact')}."
    warnings = (f"The arms cannot make every contact, by up to {max(missed):.1f} cm.",) if missed else ()
    # Those that failed come first, since a long take has many that did not.
    touches = sorted(touches, key=lambda touch: not touch.missed)
    return replace(
        result,
        summary=f"{result.summary} {told}",
        warnings=result.warnings + warnings,
        places=result.places + tuple(Place(touch.joint, touch.start, touch.end, str(touch)) for touch in touches),
    )


def with_skin_report(result: Result, fitted: OnSkin) -> Result:
    result = replace(result, summary=f"{result.summary} Fitted it to the mesh.")
    result = _with_unmet(result, "The skin cannot always be kept out of the floor", fitted.sunk)
    return _with_unmet(result, "The limbs cannot always be kept out of the body", fitted.inside)


def with_slides(result: Result, take: Take, body: Body) -> Result:
    """Only while they are planted: a skid from one contact to the next is the performer's."""
    planted = stances(take, take)[: len(body.legs)]
    found = (one for leg, rests in zip(body.legs, planted) for one in slides(take, body, leg, rests))
    seen = [one for one in found if one.shown >= VISIBLE_SLIDE_CM]
    unmet = [Mended("slide", Place(one.joint, *one.span, f"slides {one.size:.1f} cm"), one.size) for one in seen]
    return _with_unmet(result, "Not every planted foot is held", unmet)


def _with_unmet(result: Result, what: str, unmet: Sequence[Mended]) -> Result:
    if not unmet:
        return result
    warning = f"{what} ({max(unmet, key=lambda one: one.size).place})."
    return replace(result, warnings=(*result.warnings, warning), places=(*result.places, *(one.place for one in unmet)))
