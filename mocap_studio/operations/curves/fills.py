"""Keeps what a hand edit put into a marker's gap apart from what was measured."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.model.channels import FILLED, POSITIONS
from mocap_studio.model.markers import marker_filled
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take


def with_fills_marked(before: Take, after: Take) -> Take:
    """`after`, with every marker sample marked as filled that was a gap in `before`."""
    masks = {}
    for name in before.markers:
        old, new = (take.curves[Channel(name, POSITIONS[0])] for take in (before, after))
        if new is not old and (closed := np.isnan(old) & ~np.isnan(new)).any():
            masks[Channel(name, FILLED)] = (marker_filled(before, names=[name])[0] | closed) * 1.0
    return replace(after, curves={**after.curves, **masks}) if masks else after
