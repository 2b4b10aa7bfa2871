"""When each foot is down, and when it strikes."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.body import Body
from mocap_studio.algorithms.contacts import mask
from mocap_studio.algorithms.game.travel import ground_contacts
from mocap_studio.maths import Array
from mocap_studio.maths.spans import closed
from mocap_studio.model.take import Take

_BRIEFEST_SWING = 0.12
"""Seconds. A foot that rests again sooner has only rolled from heel to toe."""


def feet_down(take: Take, body: Body) -> dict[str, Array]:
    """By side, such as "Left" or "LeftFront": when the foot rests. A loop's contacts go on across its seam."""
    resting = mask(take, ground_contacts(take, body))
    period = max(take.frames - (take.loop == "closed"), 1)
    feet = {}
    for leg in body.legs:
        joints = {take.skeleton.names[joint] for joint in take.skeleton.branch(leg.end)}
        down = np.any([np.zeros(take.frames, bool), *(on for (joint, _), on in resting.items() if joint in joints)], 0)
        laps = closed(np.tile(down[:period], 3) if take.loop else down, _BRIEFEST_SWING * take.fps)
        feet[leg.side.capitalize() + "Front" * leg.front] = laps[period : period + take.frames] if take.loop else laps
    return feet


def strikes(take: Take, down: Array) -> list[int]:
    """The frames on which a foot comes down. One that is down as the take starts has not struck."""
    lap = down[:-1] if take.loop == "closed" else down
    before = np.roll(lap, 1) if take.loop else np.r_[True, lap[:-1]]
    return [int(frame) for frame in np.flatnonzero(lap & ~before)]
