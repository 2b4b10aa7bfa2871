"""A take as an AMC file, with its ASF beside it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import numpy as np

from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.algorithms.space.unscaling import SCALE_WARNING, remove_scale
from mocap_studio.formats.acclaim.bones import NOTE, ROOT, Bone, unit_cm
from mocap_studio.formats.acclaim.layout import Layout
from mocap_studio.formats.base import Output
from mocap_studio.formats.rigs import identifiers, warn_of_renaming
from mocap_studio.formats.text.digits import decimals_needed
from mocap_studio.maths import euler, vectors
from mocap_studio.model.space import CM_PER_UNIT
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, part

_LARGE_UNIT_CM = 20
"""Above this, six decimals of a unit are too coarse."""
_CELLS_AT_ONCE = 20_000


def write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    take = remove_scale(takes[0])
    if take is not takes[0]:
        output.warn(SCALE_WARNING)
    layout = Layout(in_space(take, replace(take.space, up="y")), part(progress, 0, 0.1))
    warn_of_renaming(output, "ASF names are plain and in lower case", take.skeleton.names, layout.names)
    if sliding := [bone.name for bone in layout.bones.values() if bone.name != ROOT and "tx" in bone.dofs]:
        output.warn(f"bones below the root, such as {sliding[0]}, have position channels, which some programs ignore.")
    skeleton = "".join(f"{line}\n" for line in _skeleton(layout)).encode()
    if output.path.suffix.lower() == ".asf":
        output.warn("an .asf holds only the skeleton. Write an .amc for the motion too.")
        output.open().write(skeleton)
        return
    output.open().writelines(_motion(layout, part(progress, 0.1, 1)))
    output.open(writes_beside(take, output.path)[0].name).write(skeleton)


def writes_beside(take: Take, path: Path) -> list[Path]:
    return [] if path.suffix.lower() == ".asf" else [path.with_suffix(".ASF" if path.suffix.isupper() else ".asf")]


def _numbers(values: Iterable[float]) -> str:
    return " ".join(np.format_float_positional(round(float(value), 12) + 0.0, trim="-") for value in values)


def _length(cm_per_unit: float) -> float:
    """In as few digits as give the unit back."""
    exact = CM_PER_UNIT["in"] / cm_per_unit
    rounded = (float(f"{exact:.{digits}g}") for digits in range(1, 16))
    return next((short for short in rounded if unit_cm(short) == cm_per_unit), exact)


def _skeleton(layout: Layout) -> Iterator[str]:
    root, *bones = layout.bones.values()
    yield f"{NOTE} notes: the joint that each bone stands for, and the bones that only link two others"
    for bone in (root, *bones):
        if bone.joint is None:
            yield f"{NOTE} link {bone.name}"
        elif bone.joint != bone.name:
            yield f"{NOTE} joint {bone.name} {quote(bone.joint, safe=':', errors='replace')}"
    yield from (":version 1.10", f":name {identifiers([layout.take.name])[0]}", ":units", "  mass 1.0")
    yield from (f"  length {_length(layout.take.space.cm_per_unit)}", "  angle deg")
    yield from (":documentation", "  Written by Mocap Studio", ":root", f"  order {' '.join(root.dofs).upper()}")
    yield from ("  axis XYZ", "  position 0 0 0", "  orientation 0 0 0", ":bonedata")
    children = defaultdict(list)
    for number, bone in enumerate(bones, 1):
        yield from ("  begin", f"    id {number}", *(f"    {line}" for line in _fields(bone)), "  end")
        children[bone.parent].append(bone.name)
    yield from (":hierarchy", "  begin")
    yield from (f"    {name} {' '.join(children[name])}" for name in layout.bones if name in children)
    yield "  end"


def _fields(bone: Bone) -> Iterator[str]:
    length = float(vectors.length(bone.reach))
    yield f"name {bone.name}"
    yield f"direction {_numbers(bone.reach / length if length else (0, 1, 0))}"
    yield f"length {_numbers([length])}"
    yield f"axis {_numbers(euler.from_quaternions(bone.axis, 'ZYX')[::-1].round(10))} XYZ"
    if bone.dofs:
        yield f"dof {' '.join(bone.dofs)}"
    for number, dof in enumerate(bone.dofs):
        least, most = bone.limits.get(dof, (None, None))
        pair = (-np.inf if least is None else least, np.inf if most is None else most)
        yield f"{'      ' if number else 'limits'} ({_numbers(pair)})"


def _motion(layout: Layout, progress: Progress) -> Iterator[bytes]:
    take, columns = layout.take, [curve for curves in layout.values.values() for curve in curves]
    cell = f" %.{decimals_needed(columns, 9 if take.space.cm_per_unit > _LARGE_UNIT_CM else 6)}f"
    frame = "%d\n" + "".join(f"{name}{cell * len(curves)}\n" for name, curves in layout.values.items() if curves)
    yield f"{NOTE} rate {take.timebase.rate}\n:FULLY-SPECIFIED\n:DEGREES\n".encode()
    step = max(1, _CELLS_AT_ONCE // len(columns))
    for start in counted(range(0, take.frames, step), progress):
        rows = np.array([column[start : start + step] for column in columns]).T.tolist()
        yield "".join(frame % (number, *row) for number, row in enumerate(rows, start + 1)).encode()
