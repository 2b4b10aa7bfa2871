"""The surface of a take's set."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from mocap_studio.algorithms.volume.scenery import Surface
from mocap_studio.errors import MocapError
from mocap_studio.formats.meshes.reading import model_of
from mocap_studio.model.take import Take

_surface = lru_cache(maxsize=4)(Surface.of)


def surface_of(take: Take) -> Surface | None:
    """A file that is gone or cannot be read counts as none."""
    models = []
    for path in take.media.scenery:
        with suppress(MocapError):
            models.append(model_of(path))
    return _surface(tuple(models)) if models else None
