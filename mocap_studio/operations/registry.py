"""All operations, built in and from plugins, by name."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.operations.base import Operation
from mocap_studio.plugins import load_plugins


@cache
def operations() -> Mapping[str, type[Operation]]:
    found: dict[str, type[Operation]] = {}
    for declaration in load_plugins("mocap_studio.operations"):
        found.setdefault(declaration.name, declaration)
    return found


def operation_named(name: str) -> type[Operation]:
    if name not in operations():
        hint = did_you_mean(name, operations()) or " `mocap-studio ops` lists them."
        raise MocapError(f"There is no operation named {name}.{hint}")
    return operations()[name]
