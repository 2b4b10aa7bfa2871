"""Finds formats, operations and detectors through entry points."""

from __future__ import annotations

import logging
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any

log = logging.getLogger(__name__)
failures: list[str] = []
"""A sentence for each plugin that has failed to load so far."""


def load_plugins(group: str, check: Callable[[Any], object]) -> list[Any]:
    """What the group's entry points name, one object or a list each. One that fails is reported and left out.

    check: raises if an object cannot be used.
    """
    found: list[Any] = []
    points = sorted(entry_points(group=group), key=lambda point: not point.value.startswith("mocap_studio."))
    for point in points:
        try:
            loaded = point.load()
            offered = list(loaded) if isinstance(loaded, list | tuple) else [loaded]
            for item in offered:
                check(item)
        except (Exception, SystemExit) as error:
            failures.append(f"The plugin {point.name} ({point.value}) failed to load: {type(error).__name__}: {error}")
            log.warning("warning: %s", failures[-1])
        else:
            found += offered
    return found
