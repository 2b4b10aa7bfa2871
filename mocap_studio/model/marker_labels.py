"""Which markers have a label of their own, and which only a number from the capture system."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import count

_NUMBERED = re.compile(
    r"(\*\d+|unlabell?ed.*|(unnamed|unidentified|marker|point|track|traj|u)[ _#-]?\d+|m\d{3,})([_#-]\d+)?", re.I
)


def is_unlabelled(name: str) -> bool:
    """True of `*12`, `Unlabeled_3`, `M001` and the like. `Sword:Marker1` is a prop's label."""
    subject, _, own = name.strip().rpartition(":")
    if subject and not own.startswith("*"):
        return "unlabel" in name.lower()
    return _NUMBERED.fullmatch(own) is not None


def shared_prefix(markers: Collection[str]) -> str:
    """Such as `Anna:`, where there is just one subject. Narrow lists leave it out."""
    prefixes = {name.rpartition(":")[0] for name in markers if ":" in name}
    return f"{prefixes.pop()}:" if len(prefixes) == 1 else ""


def fragment_name(taken: Collection[str]) -> str:
    """A free name for an unlabelled trajectory."""
    return next(name for number in count(1) if (name := f"*{number}") not in taken)
