"""A C3D file's points as markers and scalar channels, and the way back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mocap_studio.formats.base import Output
from mocap_studio.formats.c3d.parameters import LONGEST, Parameters
from mocap_studio.formats.marker_export import exported_names
from mocap_studio.maths import Array
from mocap_studio.model.building import unique_names
from mocap_studio.model.channels import VALUE
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take

_OUTPUT_LISTS = ("POINT:ANGLES", "POINT:FORCES", "POINT:MOMENTS", "POINT:POWERS", "POINT:REACTIONS", "POINT:SCALARS")
"""Points named in these are a model's results, not places."""
_SINGLES = "MOCAP_STUDIO:SINGLE_SCALARS"
"""Points whose x is a scalar channel, and whose y and z mean nothing."""


@dataclass(frozen=True)
class Points:
    names: list[str]
    values: Array
    """(3, points, frames), NaN in gaps."""


def labels(parameters: Parameters, group: str, count: int, stem: str) -> list[str]:
    return unique_names(parameters.texts(f"{group}:LABELS", count), stem)


def safe_labels(names: Sequence[str], output: Output) -> list[str]:
    return exported_names(names, r"[\x00-\x1f]", output, LONGEST - len("#5000"))


def sorted_points(parameters: Parameters, values: Array) -> tuple[Points, dict[Channel, Array], dict[str, Any]]:
    """The markers; the curves of all; and what the writer needs to put the points back."""
    count = values.shape[1]
    names = labels(parameters, "POINT", count, "Marker")
    lists = {label: key for key in _OUTPUT_LISTS for label in parameters.texts(key) if label}
    outputs = {name: lists[raw] for name, raw in zip(names, parameters.texts("POINT:LABELS", count)) if raw in lists}
    rows = [row for row, name in enumerate(names) if name not in outputs]
    markers = Points([names[row] for row in rows], values[:, rows] if outputs else values)
    curves, singles = marker_curves(markers.names, markers.values), set(parameters.texts(_SINGLES))
    for row, name in enumerate(names):
        if name in outputs:
            channels = [Channel(name, VALUE)] if name in singles else _components(name)
            curves |= {channel: samples.copy() for channel, samples in zip(channels, values[:, row])}
    descriptions = dict(zip(names, parameters.texts("POINT:DESCRIPTIONS", count)))
    return markers, curves, {"names": names, "outputs": outputs, "descriptions": descriptions}


def _components(name: str) -> list[Channel]:
    return [Channel(f"{name}_{axis}", VALUE) for axis in "XYZ"]


def put_points(take: Take, markers: Points, kept: Mapping[str, Any], parameters: Parameters, output: Output) -> Points:
    """The markers and then the scalar channels, all named in the parameters."""
    lists = {n: key for n, key in kept.get("outputs", {}).items() if all(c in take.curves for c in _components(n))}
    triples = [[take.curves[channel] for channel in _components(name)] for name in lists]
    used = {channel.target for name in lists for channel in _components(name)}
    singles, zero = [name for name in take.scalars if name not in used], np.zeros(take.frames)
    triples += [[take.curves[Channel(name, VALUE)], zero, zero] for name in singles]
    names = [*markers.names, *lists, *singles]
    spelt = safe_labels(names, output)
    parameters.put_texts("POINT:LABELS", spelt)
    parameters.put_texts("POINT:DESCRIPTIONS", [kept.get("descriptions", {}).get(name, "") for name in names])
    keys = [*lists.values(), *[_OUTPUT_LISTS[-1]] * len(singles)]
    for key in _OUTPUT_LISTS:
        parameters.remove(key)
        if listed := [label for label, own in zip(spelt[len(markers.names) :], keys) if own == key]:
            parameters.put_texts(key, listed)
    if singles:
        parameters.put_texts(_SINGLES, spelt[-len(singles) :])
    values = np.concatenate([markers.values, np.array(triples).swapaxes(0, 1)], axis=1) if triples else markers.values
    return Points(names, values)
