"""All file formats, built in and from plugins, and the way in and out through them."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from mocap_studio.algorithms.space.space_change import turned_over
from mocap_studio.algorithms.space.space_guess import downward_axis
from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats.base import FilePreview, Format, Output, Reading, ReadOptions
from mocap_studio.formats.leaps import leap_warning
from mocap_studio.formats.sidecar import document as sidecar
from mocap_studio.formats.sidecar import takes as game_clips
from mocap_studio.model import limits
from mocap_studio.model.channels import CONFIDENCE, FILLED, SEEN, is_valid
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import exact_rate
from mocap_studio.plugins import load_plugins
from mocap_studio.progress import Progress, silent
from mocap_studio.wording import listed

_SNIFFED_BYTES = 1 << 14


def _has_own_timecode(take: Take) -> bool:
    """Not just the time that a trim has cut away, give or take the rounding of changes of rate."""
    timebase = take.timebase
    unexplained = abs(float(timebase.start) - timebase.seconds(timebase.first_frame))
    return not take.rate_overruled and unexplained > max(1.0, 1 / timebase.fps)


def _has_lost_joints(take: Take) -> bool:
    return any(channel.kind == SEEN and not samples.all() for channel, samples in take.curves.items())


def _has_filled(take: Take) -> bool:
    return any(channel.kind == FILLED and samples.any() for channel, samples in take.curves.items())


FEATURES: Mapping[str, Callable[[Take], str]] = {
    "skeleton": lambda take: "the skeleton" if len(take.skeleton) and take.markers else "",
    "rotations": lambda take: (
        "rotations; it gets the joints' positions" if len(take.skeleton) and not take.markers else ""
    ),
    "hierarchy": lambda take: "the hierarchy" if len(take.skeleton) > len(take.skeleton.roots) else "",
    "markers": lambda take: f"markers ({len(take.markers)})" if take.markers else "",
    "scalars": lambda take: f"scalar channels ({len(take.scalars)})" if take.scalars else "",
    "analog": lambda take: f"analog channels ({len(take.analog.names)})" if take.analog else "",
    "events": lambda take: f"events ({len(take.events)})" if take.events else "",
    "gaps": lambda take: "the gaps of rigid bodies; they are bridged" if _has_lost_joints(take) else "",
    "filled": lambda take: "which marker samples were filled; they look measured" if _has_filled(take) else "",
    "confidences": lambda take: "the keypoints' confidences" if any(c.kind == CONFIDENCE for c in take.curves) else "",
    "keys": lambda take: "keys and tangents; it gets a sample on every frame" if take.keys else "",
    "ranges": lambda take: f"named ranges ({', '.join(r.name for r in take.ranges)})" if take.ranges else "",
    "timecode": lambda take: f"the start timecode ({take.timebase.timecode(0)})" if _has_own_timecode(take) else "",
}
"""What a format may hold. Each gives the words for what a take has of it, or nothing."""
_CONTENTS: Mapping[str, Callable[[Take], object]] = {
    "skeleton": lambda take: len(take.skeleton),
    "markers": lambda take: take.markers or len(take.skeleton),
    "scalars": lambda take: take.scalars,
    "analog": lambda take: take.analog,
}


@cache
def formats() -> tuple[Format, ...]:
    return tuple(load_plugins("mocap_studio.formats", _check_format))


def _check_format(offered: object) -> None:
    if not isinstance(offered, Format):
        raise TypeError(f"{offered!r} is no Format")


def readable_extensions() -> tuple[str, ...]:
    return tuple(dict.fromkeys(extension for known in formats() if known.read for extension in known.extensions))


def writable_formats() -> tuple[Format, ...]:
    return tuple(known for known in formats() if known.write)


def format_of(path: Path) -> Format:
    """By content first, because extensions mislead."""
    with _reading(path):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FileError(path, "is a folder, not a file." if path.is_dir() else "is not a regular file.")
        if status.st_size > limits.MAX_FILE_BYTES:
            raise FileError(path, f"is larger than {limits.MAX_FILE_BYTES >> 30} GiB, which is the limit.")
        with path.open("rb") as stream:
            start = stream.read(_SNIFFED_BYTES)
    if not start:
        raise FileError(path, "is empty.")
    if start.startswith(b"version https://git-lfs"):
        raise FileError(path, "is a Git LFS pointer, not the take itself. Fetch it with `git lfs pull`.")
    readers = [known for known in formats() if known.read]
    named = [known for known in readers if path.suffix.lower() in known.extensions]
    found = next((known for known in named + readers if known.sniff(start)), named[0] if named else None)
    if found is None:
        raise FileError(path, f"is not in a format that can be read ({', '.join(known.name for known in readers)}).")
    return found


def format_named(name: str) -> Format:
    """A writable one, by its name or an extension."""
    for known in writable_formats():
        if name.casefold() == known.name.casefold() or f".{name.lower().lstrip('.')}" in known.extensions:
            return known
    raise MocapError(f"No format is named {name}. There are: {', '.join(known.name for known in writable_formats())}.")


def format_for(path: Path) -> Format:
    """The format that an output's extension asks for."""
    for known in writable_formats():
        if path.suffix.lower() in known.extensions:
            return known
    extensions = ", ".join(dict.fromkeys(known.extensions[0] for known in writable_formats()))
    raise FileError(path, f"the extension picks the format, and must be {extensions} or, for a project, .mocap.")


def read(path: Path, options: ReadOptions = ReadOptions(), progress: Progress = silent) -> Reading:
    reader = format_of(path).read
    assert reader
    with _reading(path):
        reading = reader(path, options, progress)
    reading = game_clips.with_sidecar(reading, path)
    for take in reading.takes:
        _check(path, take)
    reading = reading if options.up else _upright(reading, path)
    takes = tuple(overruled(take, options) for take in reading.takes)
    leaps = (f"{path}: {warning}" for take in takes if (warning := leap_warning(take)))
    reading = replace(reading, warnings=(*reading.warnings, *dict.fromkeys(leaps)))
    return replace(reading, takes=(replace(takes[0], name=path.stem),) if len(takes) == 1 else takes)


def _upright(reading: Reading, path: Path) -> Reading:
    axes = [downward_axis(take) if take.space.guessed else None for take in reading.takes]
    takes = tuple(turned_over(take, axis) if axis else take for take, axis in zip(reading.takes, axes))
    told = (
        f"{path}: {axis.upper()} seems to point down, as a camera has it, so the take was turned over. "
        f"--in-up {axis} reads it as it is."
        for axis in dict.fromkeys(filter(None, axes))
    )
    return replace(reading, takes=takes, warnings=(*reading.warnings, *told))


def take_names(path: Path, options: ReadOptions = ReadOptions()) -> Sequence[str]:
    """One for each take of the file. Only a file that may hold several is read for it."""
    if not any("takes" in known.holds and path.suffix.lower() in known.extensions for known in formats()):
        return [path.stem]
    glance_at = format_of(path).has_one_take
    with _reading(path):
        if glance_at and glance_at(path):
            return [path.stem]
    return [take.name for take in read(path, options).takes]


def files_read(path: Path, options: ReadOptions) -> list[Path]:
    """The file, those that it cannot be read without, and its sidecar."""
    finders = (known.reads_beside for known in formats() if path.suffix.lower() in known.extensions)
    needed = (other for find in finders if find for other in find(path, options))
    return [path, *needed, *([sidecar.path_of(path)] if sidecar.exists(path) else [])]


def overruled(take: Take, options: ReadOptions) -> Take:
    """With the units, up axis and rate that the user has stated. No number changes, unless up is down."""
    if options.fps and take.timebase.rate != exact_rate(options.fps):
        take = replace(take, timebase=replace(take.timebase, rate=exact_rate(options.fps)))
    if options.up or options.cm_per_unit:
        guessed = take.space.guessed and not (options.up and options.cm_per_unit)
        space = Space(options.axis or take.space.up, options.cm_per_unit or take.space.cm_per_unit, guessed)
        take = replace(take, space=space)
    return turned_over(take, options.axis) if options.axis and options.axis != options.up else take


def glance(path: Path, options: ReadOptions = ReadOptions()) -> FilePreview:
    quick = format_of(path).glance
    with _reading(path):
        found = quick(path) if quick else None
    if not found:
        return FilePreview.of(read(path, options).takes[0])
    (sample,) = (found.sample,) if options.up else _upright(Reading((found.sample,)), path).takes
    sample = overruled(sample, options)
    return FilePreview(replace(found.summary, rate=sample.timebase.rate), sample)


def can_hold(take: Take, format: Format) -> bool:
    """Whether a file of this format would have any of the take's motion."""
    return any(_CONTENTS[feature](take) for feature in format.holds & _CONTENTS.keys())


def files_beside(take: Take, path: Path, format: Format, for_engine: bool = False) -> list[Path]:
    """The other files that `write` would give."""
    own = format.writes_beside(take, path) if format.writes_beside else ()
    return [*own, *([sidecar.path_of(path)] if game_clips.is_wanted(take, format, for_engine) else [])]


def losses(take: Take, format: Format, for_engine: bool = False) -> tuple[str, ...]:
    """A sentence for each thing that the take has, and that neither the format nor a sidecar can hold."""
    take = game_clips.uncarried(take) if game_clips.is_wanted(take, format, for_engine) else take
    implied: tuple[str, ...] = () if "skeleton" in format.holds else ("hierarchy", "gaps", "keys")
    if "markers" not in format.holds:
        implied += ("filled", "confidences")
    if "segments" in format.holds and len(take.skeleton) == len(take.skeleton.roots):  # only without a hierarchy
        implied += ("skeleton", "rotations")
    lost = (described(take) for feature, described in FEATURES.items() if feature not in {*format.holds, *implied})
    return tuple(f"{format.name} cannot hold {words}." for words in lost if words)


def write(
    takes: Take | Sequence[Take],
    path: Path,
    progress: Progress = silent,
    format: Format | None = None,
    check_beside: Callable[[Sequence[Path]], None] | None = None,
    for_engine: bool = False,
    staying: Sequence[sidecar.ClipEntry] = (),
) -> tuple[str, ...]:
    """All or nothing. Returns warnings, each naming the file.

    check_beside: gets the files beside it that would be replaced, and may refuse. Without it, a warning names them.
    for_engine: a loop or an event is reason enough for a sidecar. staying: its entries for the file's other clips.
    """
    format = format or format_for(path)
    assert format.write
    takes = [takes] if isinstance(takes, Take) else takes
    if len(takes) != 1 and not (takes and "takes" in format.holds):
        raise FileError(path, f"{format.name} holds one take, not {len(takes)}. Write each, or a .mocap.")
    for take in takes:
        _check(path, take)
        if not can_hold(take, format):
            raise FileError(
                path, f"{format.name} can hold nothing of {take.name}. {' '.join(losses(take, format))}".strip()
            )
    flat = [flatten(take) for take in takes]
    described = bool(staying) or any(game_clips.is_wanted(take, format, for_engine) for take in takes)
    if described and os.path.isdir(sidecar.path_of(path)):  # noqa: PTH112  (never raises)
        raise FileError(sidecar.path_of(path), "cannot be written: it is a folder.")
    outdated = not described and game_clips.entries_of(path)[0]
    with ExitStack() as files:
        output = Output(path, files)
        # Opened first, so put in place last: a file that cannot be replaced keeps its sidecar.
        description = output.open(sidecar.path_of(path).name) if described else None
        format.write(flat, output, progress)
        if description:
            description.write(sidecar.encoded(game_clips.entries(flat, staying), sidecar.checksum(output.draft())))
        if (endangered := output.endangered()) and check_beside:
            check_beside(endangered)
        elif others := [file.name for file in endangered if not sidecar.is_sidecar(file)]:
            output.warn(f"beside it, {listed(others)} held something else and got replaced.")
    if outdated:
        with suppress(OSError):  # if it stays, its checksum tells that it is stale
            sidecar.path_of(path).unlink()
            output.warn(f"{sidecar.path_of(path).name} told of the file that was replaced, and is removed.")
    warnings = [loss for take in takes for loss in losses(take, format, for_engine or described)] + output.warnings
    return tuple(f"{path}: {warning}" for warning in dict.fromkeys(warnings))


def _check(path: Path, take: Take) -> None:
    if take.frames > limits.MAX_FRAMES or max(len(take.skeleton), len(take.markers)) > limits.MAX_JOINTS:
        raise FileError(path, f"the limit is {limits.MAX_FRAMES:,} frames and {limits.MAX_JOINTS:,} joints or markers.")
    for channel, samples in take.curves.items():
        if not (valid := is_valid(channel, samples)).all():
            raise FileError(path, f"{channel} has no valid value on frame {valid.argmin()}.")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise FileError(path, "there is no such file.") from None
    except OSError as error:
        cause = os.strerror(error.errno).lower() if error.errno else str(error)
        raise FileError(path, f"cannot be read: {cause}.") from error
    except MemoryError:
        raise FileError(path, "there is not enough memory to read it.") from None
