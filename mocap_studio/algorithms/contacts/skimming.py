"""Contacts that last for as long as a foot is seen on the floor.

Short legs step low, so their feet skim the floor before they are found to rest, and after. That looks like sliding.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from mocap_studio.algorithms.contacts.points import contact_points, mask
from mocap_studio.maths import vectors
from mocap_studio.maths.spans import runs
from mocap_studio.model.contact import Contact
from mocap_studio.model.take import Take

_LOW_CM, _SLOW_CM_PER_SECOND, _MOST_SECONDS = 1.0, 80.0, 0.1


def with_skims(take: Take, contacts: Iterable[Contact]) -> tuple[Contact, ...]:
    """Each heel's and toe's is lengthened at both ends, while that point stays low and slow."""
    found, most = list[Contact](), int(_MOST_SECONDS * take.fps + 1e-6)
    for (joint, part), resting in mask(take, contacts).items():
        places = take.space.to_stage(contact_points(take, (joint, part)))
        slow = vectors.length(np.gradient(places[::2], axis=1)) * take.fps < _SLOW_CM_PER_SECOND
        for first, last in list(runs(resting)) if part != "joint" else ():
            for end, way in ((first, -1), (last, 1)):
                beyond = np.clip(end + way * np.arange(1, most + 1), 0, take.frames - 1)
                skims = slow[beyond] & (places[1, beyond] - places[1, end] < _LOW_CM)
                resting[beyond[np.logical_and.accumulate(skims)]] = True
        found += [Contact(joint, *span, part) for span in runs(resting)]
    return tuple(sorted(found))
