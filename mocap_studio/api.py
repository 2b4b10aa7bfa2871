"""The public API. Import these names from `mocap_studio` itself."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mocap_studio.errors import FileError as FileError
from mocap_studio.errors import MocapError as MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.base import Format as Format
from mocap_studio.formats.base import Reading as Reading
from mocap_studio.formats.base import ReadOptions
from mocap_studio.formats.client_file import copies
from mocap_studio.maths import Array
from mocap_studio.model.markers import marker_curves, points_for_export
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection as Selection
from mocap_studio.model.skeleton import Channel as Channel
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.space import Space, UpAxis
from mocap_studio.model.take import Take as Take
from mocap_studio.model.take import is_accepted
from mocap_studio.model.timebase import Timebase, exact_rate
from mocap_studio.operations.core import steps
from mocap_studio.operations.core.base import Operation as Operation
from mocap_studio.operations.core.base import Result as Result
from mocap_studio.operations.core.base import Scope as Scope
from mocap_studio.operations.core.parameters import by_key
from mocap_studio.operations.core.parameters import parameter as parameter
from mocap_studio.operations.core.running import run
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.pipeline.export.presets import Preset, preset_named
from mocap_studio.pipeline.recipes.inputs import chosen, unit_size
from mocap_studio.pipeline.recipes.references import resolved_step, with_files
from mocap_studio.project.file.archive import is_project
from mocap_studio.project.storage import read_takes, write_takes
from mocap_studio.review.checking import findings_of
from mocap_studio.review.findings import Finding as Finding


class MocapWarning(UserWarning):
    """Something was mended, left out or could not be done, and the work went on."""


def load(
    path: str | PathLike[str],
    *,
    units: str | float | None = None,
    up: UpAxis | None = None,
    fps: float | None = None,
    take: str | None = None,
    add_offsets: bool = False,
    skeleton: str | PathLike[str] | None = None,
) -> Take:
    """Read one take. `units`, `up` and `fps` say what the file's numbers mean; they convert nothing.

    units: mm, cm, m, in, cmu, or a unit's length in centimetres. take: its name, in a file that holds several.
    add_offsets: position channels add to joints' offsets, rather than replace them. skeleton: an AMC's ASF.
    """
    reading = read_takes(
        Path(path), ReadOptions(unit_size(units), up, fps, add_offsets, Path(skeleton) if skeleton else None)
    )
    _warn(reading.warnings)
    found = chosen(reading.takes, take, Path(path))
    if len(found) > 1:
        names = ", ".join(one.name for one in found)
        raise FileError(Path(path), f"holds {len(found)} takes ({names}). Name one with take=, or use load_all.")
    return found[0]


def load_all(
    path: str | PathLike[str],
    *,
    units: str | float | None = None,
    up: UpAxis | None = None,
    fps: float | None = None,
    add_offsets: bool = False,
    skeleton: str | PathLike[str] | None = None,
) -> list[Take]:
    """Read every take of a file. The options are those of `load`."""
    reading = read_takes(
        Path(path), ReadOptions(unit_size(units), up, fps, add_offsets, Path(skeleton) if skeleton else None)
    )
    _warn(reading.warnings)
    return list(reading.takes)


def save(
    take: Take | Sequence[Take],
    path: str | PathLike[str],
    *,
    fps: float | None = None,
    units: str | None = None,
    up: str | None = None,
    preset: str | None = None,
    format: str | None = None,
    into: str | PathLike[str] | None = None,
) -> None:
    """Write a take, or several where the format holds them, converted to this preset, rate, unit and up axis.

    The extension picks the format, unless `format` names it. A file already at that path
    is replaced only once the new one is whole.

    into: a binary FBX or a glTF file, or "character" for the take's own. The output is then a copy of
    that file, with the takes in place of its animation.
    """
    application = preset_named(preset) if preset else Preset("", Conversion())
    conversion = application.conversion.overruled(fps=fps, units=units, up=up)
    target = (
        registry.format_named(format) if format else None if is_project(Path(path)) else registry.format_for(Path(path))
    )
    if into:
        target = copies.writing_into(
            target, copies.located(into) if isinstance(into, str) else str(Path(into).absolute())
        )
    takes = [take] if isinstance(take, Take) else take
    if not isinstance(takes, Sequence) or not all(isinstance(one, Take) for one in takes):
        raise TypeError(f"save needs a Take, not {type(take).__name__}. A Result has its take in .take.")
    _warn(application.notes(target))
    converted = [conversion.applied(one, recorded=target is None, format=target) for one in takes]
    _warn(write_takes(converted, Path(path), format=target))


def apply(take: Take, operation: str | Operation, /, **parameters: Any) -> Result:
    """Run an operation; the take itself never changes, and the edited one is the result's `take`.

    operation: a name, a whole step such as "smooth cutoff=6", or an `Operation`.
    parameters: the operation's own, and `joints`, `channels`, `start`, `end` and `feather` where it takes them.
    """
    if not isinstance(take, Take):
        raise TypeError(f"apply needs a Take, not {type(take).__name__}. A Result has its take in .take.")
    if isinstance(operation, str):
        name, values = steps.split(operation)
        declared, selection = resolved_step(name, values | parameters, ReadOptions(), _warn_of)
    else:
        declared, selection = _with_parameters(operation, parameters)
        declared = with_files(declared, ReadOptions(), _warn_of)
    result = run(declared, take, selection)
    _warn(result.warnings)
    return result


def _with_parameters(operation: Operation, parameters: dict[str, Any]) -> tuple[Operation, Selection]:
    """By its class rather than its name, so that an operation need not be registered."""
    selectors = by_key(steps.selectors_of(type(operation)))
    own = {key: value for key, value in parameters.items() if key not in selectors}
    selected = {key: selectors[key].checked(value) for key, value in parameters.items() if key in selectors}
    return replace(operation, **own), Selection(**selected)


def check(take: Take) -> list[Finding]:
    """The take's faults, worst first, without those that were accepted."""
    if not isinstance(take, Take):
        raise TypeError(f"check needs a Take, not {type(take).__name__}. A Result has its take in .take.")
    return [finding for finding in findings_of(take) if not is_accepted(take, finding)]


def world_positions(take: Take, joints: str | Sequence[str] | None = None) -> Array:
    """Joints' positions as (frames, joints, 3), in the take's own units and axes; for one name, (frames, 3)."""
    names = [joints] if isinstance(joints, str) else joints
    indices = None if names is None else [take.skeleton.index(name) for name in names]
    positions = np.ascontiguousarray(world_pose(take, joints=indices).positions.T)
    return positions[:, 0] if isinstance(joints, str) else positions


def points(take: Take) -> dict[str, Array]:
    """Each marker's path as (frames, 3), with NaN in gaps; of a take without markers, each joint's."""
    names, positions = points_for_export(take)
    return dict(zip(names, positions.transpose(1, 2, 0)))


def from_markers(
    name: str, fps: float, paths: Mapping[str, ArrayLike], *, units: str | float = "cm", up: UpAxis = "y"
) -> Take:
    """A take of markers. paths: as `points` gives them."""
    arrays = [np.asarray(path, float) for path in paths.values()]
    if len({array.shape for array in arrays}) != 1 or arrays[0].shape[1:] != (3,) or not len(arrays[0]):
        raise MocapError(f"{name}: every marker needs the same number of frames, of three numbers each.")
    options = ReadOptions(unit_size(units), up, fps)
    curves = marker_curves(paths, np.array(arrays).transpose(2, 0, 1))
    return Take(
        name, len(arrays[0]), Timebase(exact_rate(fps)), Skeleton(), curves, Space(up, options.cm_per_unit or 1)
    )


def _warn_of(message: str) -> None:
    _warn([message])


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, MocapWarning, stacklevel=3)
