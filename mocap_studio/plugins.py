"""Finds formats and operations through entry points; the built-in ones come the same way."""

from __future__ import annotations

import logging
from importlib.metadata import entry_points
from typing import Any

log = logging.getLogger(__name__)


def load_plugins(group: str) -> list[Any]:
    """What the group's entry points name, one object or a list each. One that fails is logged and left out."""
    found: list[Any] = []
    points = sorted(entry_points(group=group), key=lambda point: not point.value.startswith("mocap_studio."))
    for point in points:
        try:
            loaded = point.load()
        except Exception as error:
            log.warning("The plugin %s failed to load: %s", point.name, error)
        else:
            found += loaded if isinstance(loaded, list | tuple) else [loaded]
    return found
