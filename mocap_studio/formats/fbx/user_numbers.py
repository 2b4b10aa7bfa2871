"""Scalar channels as animated user properties of a model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from mocap_studio.formats.fbx.nodes import Node
from mocap_studio.formats.fbx.objects import entry
from mocap_studio.formats.fbx.scene import END_SITE, ROTATION, SCALING, TRANSLATION, VISIBILITY
from mocap_studio.model.building import unique_names

_RESERVED = (
    TRANSLATION,
    ROTATION,
    SCALING,
    VISIBILITY,
    END_SITE,
    "InheritType",
    "PreRotation",
    "PostRotation",
    "RotationOrder",
    "RotationActive",
    "Show",
    "Freeze",
)


def property_names(scalars: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """The property that each scalar channel is. taken: those that the model has for other things."""
    wanted, reserved = list(dict.fromkeys(scalars)), list(dict.fromkeys([*_RESERVED, *taken]))
    return dict(zip(wanted, unique_names([*reserved, *wanted])[len(reserved) :]))


def user_number(name: str) -> Node:
    return entry(name, "Number", 0.0, flags="A+U")


def warn_of_renamed(properties: Mapping[str, str], warn: Callable[[str], None]) -> None:
    for name, written in properties.items():
        if name != written:
            warn(f"FBX keeps the name {name} for itself; the scalar channel is written as {written}.")
