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

from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.errors import FileError as FileError
from mocap_studio.errors import MocapError as MocapError
from mocap_studio.formats.base import Format as Format
from mocap_studio.formats.base import Reading as Reading
from mocap_studio.formats.base import ReadOptions
from mocap_studio.maths import Array
from mocap_studio.maths.euler import ORDERS
from mocap_studio.model.annotations import Event as Event
from mocap_studio.model.channels import VALUE
from mocap_studio.model.contact import PARTS
from mocap_studio.model.contact import Contact as Contact
from mocap_studio.model.markers import marker_curves, points_for_export
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection as Selection
from mocap_studio.model.skeleton import KINDS, Skeleton
from mocap_studio.model.skeleton import Channel as Channel
from mocap_studio.model.skeleton import Joint as Joint
from mocap_studio.model.space import SignedAxis, Space, UpAxis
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
from mocap_studio.pipeline.export.output import OutputSettings, format_wanted, write_output
from mocap_studio.pipeline.export.replacing import Protection
from mocap_studio.pipeline.recipes.inputs import unit_size
from mocap_studio.pipeline.recipes.references import resolved_step, with_files
from mocap_studio.project.storage import read_takes
from mocap_studio.review.checking import findings_of
from mocap_studio.review.detectors.base import Detector as Detector
from mocap_studio.review.detectors.base import detector as detector
from mocap_studio.review.detectors.context import DetectionContext as DetectionContext
from mocap_studio.review.findings import Finding as Finding


class MocapWarning(UserWarning):
    """Something was mended, left out or could not be done, and the work went on."""


def load(
    path: str | PathLike[str],
    *,
    units: str | float | None = None,
    up: SignedAxis | None = None,
    fps: float | None = None,
    take: str | None = None,
    add_offsets: bool = False,
    skeleton: str | PathLike[str] | None = None,
    layout: str | None = None,
) -> Take:
    """Read one take. `units`, `up` and `fps` say what the file's numbers mean; they convert nothing.

    units: mm, cm, m, in, cmu, or a unit's length in centimetres. take: its name, in a file that holds several.
    add_offsets: position channels add to joints' offsets, rather than replace them. skeleton: an AMC's ASF.
    layout: of points that the file does not name, such as h36m_17.
    """
    options = ReadOptions(unit_size(units), up, fps, add_offsets, Path(skeleton) if skeleton else None, layout)
    reading = read_takes(Path(path), options, name=take)
    _warn(reading.remarks)
    found = reading.takes
    if len(found) > 1:
        names = ", ".join(one.name for one in found)
        raise FileError(Path(path), f"holds {len(found)} takes ({names}). Name one with take=, or use load_all.")
    return found[0]


def load_all(
    path: str | PathLike[str],
    *,
    units: str | float | None = None,
    up: SignedAxis | None = None,
    fps: float | None = None,
    add_offsets: bool = False,
    skeleton: str | PathLike[str] | None = None,
    layout: str | None = None,
) -> list[Take]:
    """Read every take of a file. The options are those of `load`."""
    reading = read_takes(
        Path(path), ReadOptions(unit_size(units), up, fps, add_offsets, Path(skeleton) if skeleton else None, layout)
    )
    _warn(reading.remarks)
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
    beside: bool = False,
    overwrite: bool = False,
) -> None:
    """Write a take, or several where the format holds them, converted to this preset, rate, unit and up axis.

    The extension picks the format, unless `format` names it. A file already at that path
    is replaced only once the new one is whole.

    into: a binary FBX or a glTF file, or "character" for the take's own. The output is then a copy of
    that file, with the takes in place of its animation; or, with `beside`, added to it.

    overwrite: also replace a file that holds more than is written, such as a mesh or other takes.
    A take that is saved to the file it was read from leaves all else in that file as it was.
    """
    client = into if isinstance(into, str | None) else str(Path(into).absolute())
    values = {"preset": preset, "into": client, "beside": beside, "fps": fps, "units": units, "up": up}
    settings = OutputSettings.of(format_wanted(Path(path), format), values)
    takes = [take] if isinstance(take, Take) else take
    if not isinstance(takes, Sequence) or not all(isinstance(one, Take) for one in takes):
        raise TypeError(f"save needs a Take, not {type(take).__name__}. A Result has its take in .take.")
    _warn(settings.notes)
    protection = Protection(overwrite, advice="Choose another name, or pass overwrite=True.")
    _warn(write_output(takes, Path(path), settings, protection=protection).warnings)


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


def step(text: str) -> tuple[Operation, Selection]:
    """The operation and selection of a step such as "smooth cutoff=6 joints=Head"."""
    return steps.parse(text)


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
    return _new_take(name, fps, Skeleton(), marker_curves(paths, np.array(arrays).transpose(2, 0, 1)), units, up)


def from_joints(
    name: str,
    fps: float,
    joints: Sequence[Joint],
    curves: Mapping[Channel, ArrayLike],
    *,
    units: str | float = "cm",
    up: UpAxis = "y",
) -> Take:
    """A take of a skeleton. joints: parents first. Each gets the channels that `curves` has for it."""
    arrays = {channel: np.array(samples, float) for channel, samples in curves.items()}
    if len({array.shape for array in arrays.values()}) != 1 or any(a.ndim != 1 or not a.size for a in arrays.values()):
        raise MocapError(f"{name}: it needs curves, each with the same number of frames.")
    names = [joint.name for joint in joints]
    for index, joint in enumerate(joints):
        if names.index(joint.name) != index or not -1 <= joint.parent < index or joint.order not in ORDERS:
            raise MocapError(f"{name}: {joint.name} needs a name of its own, an earlier parent, and an order like ZXY.")
    for channel, samples in arrays.items():
        if channel.target not in names or channel.kind not in KINDS or not np.isfinite(samples).all():
            raise MocapError(f"{name}: {channel} must be a channel of one of its joints, with a number on every frame.")
    kinds = {one: [channel.kind for channel in arrays if channel.target == one] for one in names}
    skeleton = Skeleton(tuple(replace(joint, channels=()).with_channels(kinds[joint.name]) for joint in joints))
    frames = len(next(iter(arrays.values())))
    for channel in (channel for channel in skeleton.channels if channel not in arrays):
        arrays[channel] = np.full(frames, skeleton[skeleton.index(channel.target)].rest_value(channel.kind))
    return _new_take(name, fps, skeleton, {channel: arrays[channel] for channel in skeleton.channels}, units, up)


def with_scalar(take: Take, name: str, values: ArrayLike) -> Take:
    """With a scalar channel added or replaced: a number on each frame, or NaN where there is none."""
    samples = np.array(values, float)
    if samples.shape != (take.frames,) or np.isinf(samples).any():
        raise MocapError(f"{take.name}: {name} needs {take.frames} numbers, one for each frame.")
    if not name.strip() or (name not in take.scalars and name in {*take.skeleton.names, *take.non_joint_names}):
        raise MocapError(f"{take.name}: a scalar channel needs a name of its own, and {name!r} is none.")
    keys = {channel: own for channel, own in take.keys.items() if channel != Channel(name, VALUE)}
    return replace(take, curves={**take.curves, Channel(name, VALUE): samples}, keys=keys)


def contacts(take: Take) -> list[Contact]:
    """The take's own, or else those that are detected."""
    return list(contacts_of(take))


def with_contacts(take: Take, contacts: Iterable[Contact] | None) -> Take:
    """With these in place of its contacts. With None they are detected again."""
    given = None if contacts is None else tuple(sorted(contacts))
    for contact in given or ():
        take.skeleton.index(contact.joint)
        if contact.part not in PARTS or not 0 <= contact.start <= contact.end < take.frames:
            raise MocapError(f"{take.name}: {contact} needs frames of the take, and a part of {', '.join(PARTS)}.")
    return replace(take, contacts=given)


def with_events(take: Take, events: Iterable[Event]) -> Take:
    """With these in place of `take.events`."""
    given = tuple(sorted(events, key=lambda event: event.frame))
    for event in (event for event in given if not 0 <= event.frame < take.frames):
        raise MocapError(f"{take.name}: {event} lies outside its frames, 0 to {take.frames - 1}.")
    return replace(take, events=given)


def _new_take(
    name: str, fps: float, skeleton: Skeleton, curves: Mapping[Channel, Array], units: str | float, up: UpAxis
) -> Take:
    space = Space(up, ReadOptions(unit_size(units), up, fps).cm_per_unit or 1)
    return Take(name, len(next(iter(curves.values()))), Timebase(exact_rate(fps)), skeleton, curves, space)


def _warn_of(message: str) -> None:
    _warn([message])


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, MocapWarning, stacklevel=3)
