"""Finds the motion among a file's arrays."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.arrays import kimodo, positions
from mocap_studio.formats.arrays.loading.containers import load
from mocap_studio.formats.arrays.loading.raw_arrays import shown
from mocap_studio.formats.arrays.record import MOST_TAKES, Record, is_table
from mocap_studio.formats.base import Reading, ReadOptions
from mocap_studio.formats.smpl import reader as smpl
from mocap_studio.model.building import unique_names
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress
from mocap_studio.wording import listed


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    content, takes, warnings = load(path), list[Take](), list[str]()
    with np.errstate(all="ignore"):  # absurd numbers end in curves that the registry refuses
        for take in _takes(Record(path, options, "", {}, warnings), content):
            if len(takes) == MOST_TAKES:
                raise FileError(path, f"holds more than {MOST_TAKES:,} takes, which is the limit.")
            takes.append(take)
            progress(len(takes) / (len(takes) + 1))
    if not takes:
        has = f" It has {listed(map(shown, content), 8)}." if isinstance(content, dict) and content else ""
        raise FileError(path, f"holds no joint positions, HumanML3D features or SMPL poses.{has}")
    names = unique_names((take.name for take in takes), path.stem)
    named = tuple(replace(take, name=name) for take, name in zip(takes, names))
    return Reading(named, tuple(f"{path}: {warning}" for warning in dict.fromkeys(warnings)))


def _takes(above: Record, value: object, key: str = "") -> Iterator[Take]:
    """Trackers nest their results by person, and data sets by subject and action."""
    record = replace(above, name=f"{above.name} {shown(key)}".strip())
    if isinstance(value, dict):
        record = replace(record, fields=value, above=above)
        if kimodo.is_in(record):
            yield from kimodo.takes_of(record)
        elif not (record.options.layout and positions.key_in(record)) and smpl.is_in(record):
            yield smpl.take_of(record)
        elif known := positions.key_in(record):
            yield from positions.takes_of(record, known)
        else:
            for inner, item in value.items():
                if not is_table(item) or positions.looks_like_motion(item):
                    yield from _takes(record, item, inner)
    elif is_table(value):
        key = key or "the array"
        record = replace(record, fields={key: value}, above=above)
        if not record.options.layout and smpl.are_bare_poses(table := record.numbers(key)):
            record.warn(f"its {table.shape[1]} numbers a frame were taken for SMPL poses (--in-layout reads points).")
            yield smpl.take_of(replace(record, fields={"poses": table}))
        else:
            yield from positions.takes_of(record, key)
    elif isinstance(value, list):
        for number, item in enumerate(value, 1):
            if isinstance(item, dict | list | np.ndarray):
                yield from _takes(record, item, str(number))
