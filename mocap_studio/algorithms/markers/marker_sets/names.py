"""What a marker's name says by itself: whose it is, and whether it is a marker at all."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from mocap_studio.algorithms.markers.marker_sets.catalogue import aliases, spelling

SEPARATORS = ":_-. |/"
FEWEST_AFTER_SEPARATOR = 3
FEWEST_RUN_TOGETHER = 8
"""Known names that must follow a prefix for it to be a subject's: in `Anna_LFHD`, and in `AnnaLFHD`."""
_OUTPUT = re.compile(r".*(angles?|force|moment|power|grf|jc|centreofmass(floor)?)|com|cop\d*")


def is_model_output(name: str) -> bool:
    """Angles, forces and joint centres, which gait software stores as if they were markers."""
    return bool(_OUTPUT.fullmatch(spelling(name)))


@lru_cache(maxsize=64)
def split_names(markers: tuple[str, ...]) -> Mapping[str, tuple[str, str]]:
    """For each marker: its subject, which may be empty, and the rest of its name."""
    known = {marker: _before_known_name(marker) for marker in markers if ":" not in marker}
    votes = Counter(prefix for prefix in known.values() if prefix)
    prefixes = [
        prefix
        for prefix, count in votes.items()
        if count >= (FEWEST_AFTER_SEPARATOR if prefix[-1] in SEPARATORS else FEWEST_RUN_TOGETHER)
    ]
    split = {}
    for marker in markers:
        if ":" in marker:
            prefix = marker[: marker.rindex(":") + 1]
        elif known[marker] == "":
            prefix = ""
        else:
            prefix = max(filter(marker.startswith, prefixes), key=len, default="")
        split[marker] = prefix.rstrip(SEPARATORS), marker[len(prefix) :]
    return split


def _before_known_name(marker: str) -> str | None:
    """What precedes the longest known name that it ends in. A cut at a separator is preferred."""
    starts = [at for at, letter in enumerate(marker) if letter not in SEPARATORS]
    starts.sort(key=lambda at: at > 0 and marker[at - 1] not in SEPARATORS)
    return next((marker[:at] for at in starts if spelling(marker[at:]) in aliases()), None)
