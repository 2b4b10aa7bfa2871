"""The demo walk with markers, spoilt in known places."""

from dataclasses import replace
from functools import cache

import numpy as np

import mocap_studio
from mocap_studio.demo.markers import worn_markers
from mocap_studio.demo.walk import clean_walk
from mocap_studio.model.markers import marker_positions, with_markers

GAP, FILL, SLIP = (40, 59), (100, 129), (150, 159)


@cache
def _walk():
    return mocap_studio.apply(clean_walk(), "trim", start=120, end=359).take


@cache
def marked_walk():
    """LTOE has a gap, LWRA was filled, and RKNE slips by 12 cm."""
    take = worn_markers(_walk())
    positions, row = marker_positions(take), take.markers.index
    filled = np.zeros(positions.shape[1:], bool)
    positions[:, row("LTOE"), GAP[0] : GAP[1] + 1] = np.nan
    filled[row("LWRA"), FILL[0] : FILL[1] + 1] = True
    positions[1, row("RKNE"), SLIP[0] : SLIP[1] + 1] -= 12
    return with_markers(take, take.markers, positions, filled)


def solved_walk():
    return replace(_walk(), curves={**_walk().curves, **marked_walk().curves})
