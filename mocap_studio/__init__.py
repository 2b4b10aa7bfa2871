"""Clean, edit and deliver motion capture.

    take = mocap_studio.load("walk.bvh")
    result = mocap_studio.apply(take, "smooth", cutoff=6)
    mocap_studio.save(result.take, "walk_clean.bvh")

The names in `__all__` are the public API. They load on first use, so that importing the package costs nothing.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mocap_studio.api import (
        Channel,
        Contact,
        DetectionContext,
        Detector,
        Event,
        FileError,
        Finding,
        Format,
        Joint,
        MocapError,
        MocapWarning,
        Operation,
        Reading,
        Result,
        Scope,
        Selection,
        Take,
        apply,
        check,
        contacts,
        detector,
        from_joints,
        from_markers,
        load,
        load_all,
        parameter,
        points,
        save,
        step,
        with_contacts,
        with_events,
        with_scalar,
        world_positions,
    )

    __version__: str

__all__ = [
    "Channel",
    "Contact",
    "DetectionContext",
    "Detector",
    "Event",
    "FileError",
    "Finding",
    "Format",
    "Joint",
    "MocapError",
    "MocapWarning",
    "Operation",
    "Reading",
    "Result",
    "Scope",
    "Selection",
    "Take",
    "__version__",
    "apply",
    "check",
    "contacts",
    "detector",
    "from_joints",
    "from_markers",
    "load",
    "load_all",
    "parameter",
    "points",
    "save",
    "step",
    "with_contacts",
    "with_events",
    "with_scalar",
    "world_positions",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version("mocap-studio")
    if name in __all__:
        from importlib import import_module

        return getattr(import_module("mocap_studio.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
