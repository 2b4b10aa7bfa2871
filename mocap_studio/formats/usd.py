"""UsdSkel: a skeleton and its animation. Text needs no library; OpenUSD turns that into the binary form."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mocap_studio.algorithms.space.space_change import stood_in
from mocap_studio.algorithms.space.unscaling import SCALE_WARNING, remove_scale
from mocap_studio.errors import FileError
from mocap_studio.formats.base import Format, Output
from mocap_studio.formats.game_notes import shape_scalars
from mocap_studio.formats.rigs import identifiers, rest_matrices, warn_of_renaming, weights
from mocap_studio.installation import install_advice
from mocap_studio.maths import Array, quaternions
from mocap_studio.model.layer_evaluation import full_rotations, local_translations
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, part

_NAME_RULE = "USD names have only letters, digits and _"
_OPENING = """#usda 1.0
(
    defaultPrim = "{name}"
    upAxis = "{up}"
    metersPerUnit = {metres!r}
    timeCodesPerSecond = {fps!r}
    framesPerSecond = {fps!r}
    startTimeCode = 0
    endTimeCode = {last}
)

def SkelRoot "{name}"
{{
    def Skeleton "Skeleton" (
        prepend apiSchemas = ["SkelBindingAPI"]
    )
    {{
        uniform token[] joints = {joints}
        uniform matrix4d[] bindTransforms = {world}
        uniform matrix4d[] restTransforms = {local}
        rel skel:animationSource = </{name}/Skeleton/Animation>

        def SkelAnimation "Animation"
        {{
            uniform token[] joints = {joints}
            half3[] scales = [{scales}]
"""
_INDENT = " " * 12


def write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    take = remove_scale(takes[0])
    if take is not takes[0]:
        output.warn(SCALE_WARNING)
    if take.space.up == "x":
        take = stood_in(take, replace(take.space, up="y"))
        output.warn("USD has no X up, so the take was turned to Y up.")
    pieces = _text(take, output, progress)
    if output.path.suffix.lower() == ".usda":
        output.open().writelines(piece.encode() for piece in pieces)
    else:
        _write_binary(pieces, output)


def _write_binary(pieces: Iterator[str], output: Output) -> None:
    try:
        from pxr import Sdf
    except ImportError:
        cause = f"binary USD needs OpenUSD. {install_advice('usd')}, or write .usda."
        raise FileError(output.path, cause) from None
    stream = output.open()
    with TemporaryDirectory() as folder:
        text, binary = Path(folder, "take.usda"), Path(folder, "take.usdc")
        with text.open("w", encoding="ascii") as draft:
            draft.writelines(pieces)
        if not Sdf.Layer.OpenAsAnonymous(str(text)).Export(str(binary)):
            raise FileError(output.path, "OpenUSD could not write it.")
        stream.write(binary.read_bytes())


def _text(take: Take, output: Output, progress: Progress) -> Iterator[str]:
    yield _opening(take, output)
    if joints := range(len(take.skeleton)):
        turns = [quaternions.continuous(full_rotations(take, j)) for j in counted(joints, part(progress, 0, 0.1))]
        yield from _samples("quatf[] rotations", np.array(turns, np.float32), part(progress, 0.1, 0.6))
        places = np.array([local_translations(take, joint) for joint in joints], np.float32)
        yield from _samples("float3[] translations", places, part(progress, 0.6, 0.9))
    if shapes := shape_scalars(take):
        names = identifiers(shapes)
        warn_of_renaming(output, _NAME_RULE, shapes, names)
        yield f"{_INDENT}uniform token[] blendShapes = {_tokens(names)}\n"
        yield from _samples("float[] blendShapeWeights", weights(take, output, shapes)[:, None], part(progress, 0.9, 1))
    yield "        }\n    }\n}\n"


def _opening(take: Take, output: Output) -> str:
    names, paths = identifiers(take.skeleton.names), list[str]()
    warn_of_renaming(output, _NAME_RULE, take.skeleton.names, names)
    for name, parent in zip(names, take.skeleton.parents):
        paths.append(f"{paths[parent]}/{name}" if parent >= 0 else name)
    local, world = rest_matrices(take.skeleton)
    return _OPENING.format(
        name=identifiers([take.name])[0],
        up=take.space.up.upper(),
        metres=float(take.space.cm_per_unit) / 100,
        fps=take.fps,
        last=take.frames - 1,
        joints=_tokens(paths),
        world=_matrices(world),
        local=_matrices(local),
        scales=", ".join(["(1, 1, 1)"] * len(names)),
    )


def _tokens(names: Sequence[str]) -> str:
    return "[" + ", ".join(f'"{name}"' for name in names) + "]"


def _matrices(matrices: Array) -> str:
    """Transposed, because USD's vectors are rows."""
    return str([tuple(map(tuple, matrix.T.tolist())) for matrix in matrices])


def _samples(attribute: str, values: Array, progress: Progress) -> Iterator[str]:
    """values: (entries, components, frames)."""
    entries, components, frames = values.shape
    entry = "%.8g" if components == 1 else f"({', '.join(['%.8g'] * components)})"
    line = f"{_INDENT}    %d: [{', '.join([entry] * entries)}],\n"
    yield f"{_INDENT}{attribute}.timeSamples = {{\n"
    for frame in counted(range(frames), progress):
        yield line % (frame, *values[..., frame].ravel().tolist())
    yield f"{_INDENT}}}\n"


def _other_contents(path: Path) -> list[str]:
    """We write no mesh. A binary file is looked into only where OpenUSD is installed, as only there is one written."""
    text = path.read_bytes()
    if text.startswith(b"PXR-USDC"):
        with suppress(ImportError, RuntimeError):
            from pxr import Sdf

            text = Sdf.Layer.OpenAsAnonymous(str(path)).ExportToString().encode()
    prims = re.findall(rb'^\s*def (Mesh|Camera|\w+Light) "(\w+)"', text, re.MULTILINE)
    return [f"the {'light' if b'Light' in kind else kind.decode().lower()} {name.decode()}" for kind, name in prims]


FORMAT = Format(
    "USD",
    (".usda", ".usd", ".usdc"),
    lambda start: start.startswith((b"#usda", b"PXR-USDC")),
    holds=frozenset({"skeleton", "hierarchy", "rotations", "scalars"}),
    write=write,
    joint_axes=True,
    other_contents=_other_contents,
)
