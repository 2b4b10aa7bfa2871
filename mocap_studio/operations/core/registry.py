"""All operations, built in and from plugins, by name."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.model.take import Step
from mocap_studio.operations.core.base import Operation
from mocap_studio.plugins import load_plugins


def _check(declaration: Any) -> None:
    """Whatever would break the menus or the help later fails now."""
    if not (isinstance(declaration, type) and issubclass(declaration, Operation)):
        raise TypeError(f"{declaration!r} is no Operation")
    if not declaration.__module__.startswith("mocap_studio."):  # tests check ours, and this is slow
        if not all(isinstance(getattr(declaration, fact, None), str) for fact in ("name", "label", "group")):
            raise TypeError(f"{declaration.__name__} needs a name, a label and a group")
        declaration()


@cache
def operations() -> Mapping[str, type[Operation]]:
    found: dict[str, type[Operation]] = {}
    for declaration in load_plugins("mocap_studio.operations", _check):
        found.setdefault(declaration.name, declaration)
    return found


def declaration_of(step: Step) -> type[Operation]:
    """The base class for that of a plugin which is gone."""
    return operations().get(step.operation, Operation)


def operation_named(name: str) -> type[Operation]:
    if name not in operations():
        hint = did_you_mean(name, operations()) or " `mocap-studio ops` lists them."
        raise MocapError(f"There is no operation named {name}.{hint}")
    return operations()[name]
