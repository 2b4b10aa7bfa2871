"""What the names in a step mean outside the window: files for takes, and the library for poses."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from mocap_studio.formats.base import ReadOptions
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core import steps
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.pairs import pair_items
from mocap_studio.operations.core.parameters import parameters_of
from mocap_studio.operations.core.registry import operation_named
from mocap_studio.operations.core.turns import turn_items
from mocap_studio.pipeline.recipes.pair_files import read_pairs, read_pose
from mocap_studio.project.storage import located, read_one
from mocap_studio.user import pose_library

Warn = Callable[[str], object]


def resolved_step(
    name: str, values: Mapping[str, Any], options: ReadOptions, warn: Warn, folder: Path = Path()
) -> tuple[Operation, Selection]:
    """As `steps.from_values`. options: how the files of other takes are read. warn: gets their readers' warnings.

    folder: where their relative paths start.
    """
    implied = operation_named(name).pose_implies
    if implied is not None and "pose" in values:
        if values["pose"]:
            values = {**implied, **values}
        if "data" not in values:
            values = {**values, "data": pose_library.load(values["pose"])}
    operation, selection = steps.from_values(name, values)
    return with_files(operation, options, warn, folder), selection


def with_files(operation: Operation, options: ReadOptions, warn: Warn, folder: Path = Path()) -> Operation:
    for parameter in parameters_of(type(operation)):
        items = getattr(operation, parameter.name)
        if parameter.pairs and len(items) == 1 and items[0].lower().endswith(".toml"):
            path = folder / Path(items[0]).expanduser()
            operation = replace(operation, **{parameter.name: pair_items(read_pairs(path))})
            for name in (one.name for one in parameters_of(type(operation)) if one.turns):  # the step's own come last
                operation = replace(operation, **{name: turn_items(read_pose(path)) + getattr(operation, name)})
    rig = any(parameter.rig for parameter in parameters_of(type(operation)))
    return steps.bound(
        operation, lambda text: OtherTake(text, text, cache(partial(_read, text, options, warn, folder, rig)))
    )


def files_named(name: str, values: Mapping[str, Any], folder: Path = Path()) -> list[Path]:
    """Those that a step reads: other takes, rigs, maps and media."""
    operation, files = steps.from_values(name, values)[0], list[Path]()
    for parameter in parameters_of(type(operation)):
        value = getattr(operation, parameter.name)
        for item in value if isinstance(value, tuple) else (value,):
            if isinstance(item, OtherTake):
                files.append(located(item.name, folder)[0])
            elif isinstance(item, str) and os.path.isfile(file := folder / os.path.expanduser(item)):  # noqa: PTH111, PTH113
                files.append(file)
    return files


def _read(text: str, options: ReadOptions, warn: Warn, folder: Path, rig: bool) -> Take:
    reading = read_one(*located(text, folder), options, rig)
    for warning in reading.remarks:
        warn(warning)
    return reading.takes[0]
