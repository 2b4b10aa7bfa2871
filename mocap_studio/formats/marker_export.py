"""What the writers of marker formats share."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.formats.base import Output
from mocap_studio.model.building import unique_names
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.take import Take


def in_named_unit(take: Take) -> Take:
    """In millimetres, if its own unit has no name that a file could state."""
    return take if take.space.unit_name in CM_PER_UNIT else in_space(take, Space(take.space.up, CM_PER_UNIT["mm"]))


def exported_names(names: Sequence[str], forbidden: str, output: Output, longest: int | None = None) -> list[str]:
    """With `_` for what matches the pattern `forbidden`, cut to `longest` bytes, and still all different."""
    spelt = unique_names(
        re.sub(forbidden, "_", n).encode(errors="replace")[:longest].decode(errors="ignore") for n in names
    )
    if changed := [(old, new) for old, new in zip(names, spelt) if old != new]:
        old, new = changed[0]
        output.warn(f"Names that the format cannot hold were changed ({len(changed)}), such as {old!r} to {new!r}.")
    return spelt
