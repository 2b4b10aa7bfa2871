"""Blend-shape weights from face markers and example poses."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.face import blend_shapes, head_stabilization
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, rigid
from mocap_studio.maths.spans import runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.channels import VALUE
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import ANY_NUMBER, parameter
from mocap_studio.operations.faces import face
from mocap_studio.operations.faces.examples import Examples, examples_of
from mocap_studio.progress import Progress, part
from mocap_studio.wording import listed

_UNEXPLAINED_CM = 0.5
_UNEXPLAINED_RATIO = 4
_MOST_PLACES = 50


@dataclass(frozen=True)
class SolveShapes(Operation):
    """Find the blend-shape weights, from 0 to 1, that mix example poses into the face on each frame.

    Each named range of the examples is a shape, and the one named neutral is the face at rest. Neither take has to be
    stabilized first. The weights become scalar channels.
    """

    name = "solve-shapes"
    label = "Solve blend shapes"
    group = "Markers"
    scope = Scope.JOINTS | Scope.MARKERS
    sweeping = True
    bakes = True
    reframes = True

    examples: OtherTake | None = parameter(None, "The take that has the poses.", unset="this take")
    shapes_: tuple[str, ...] = parameter(
        (),
        "Named ranges, NAME@20-50 for frames, or just a name for each frame. Default: all named ranges.",
        unset="all named ranges",
    )
    neutral: str = parameter(
        "",
        f"The examples' face at rest. {face.NEUTRAL_HELP} Default: the one named neutral, or frame 0.",
        unset="frame or range",
    )
    own_neutral: str = parameter(
        "",
        f"This take's face at rest, if the markers were put on anew. {face.NEUTRAL_HELP} Default: the examples'.",
        unset="the examples'",
        frames=ANY_NUMBER,
    )
    sparsity: float = parameter(
        0.002,
        "About this much is taken off each weight, so that idle shapes stay at 0.",
        low=0,
        high=0.5,
        slider=(0, 0.1),
    )
    smoothing: float | None = parameter(
        None, "The weights' cutoff; 0 for none. Auto suits each shape's noise.", unit="Hz", low=0, slider=(0, 30)
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        chosen = face.chosen_markers(take, selection)
        source = take if self.examples is None else self.examples.load()
        partners = _partners(chosen, source)
        if len(partners) < 4:
            raise MocapError(
                f"Shapes need four markers or more, and {source.name} has {len(partners)} of those chosen."
            )
        examples = examples_of(source, list(partners), self.shapes_, self.neutral)
        markers, warnings = [partners[name] for name in examples.markers], examples.warnings
        if absent := [name for name in chosen if name not in partners.values()]:
            warnings.append(f"Left out, because {source.name} lacks them: {listed(absent, 8)}.")
        progress(0.1)
        cutoff = None if self.smoothing is None else self.smoothing / take.fps or 0.5
        offsets = self._offsets(take, markers, examples)
        weights, residuals = blend_shapes.solve(
            examples.shapes, examples.neutral, offsets, self.sparsity, cutoff, part(progress, 0.2, 1)
        )
        curves = {Channel(name, VALUE): row.copy() for name, row in zip(examples.names, weights)}
        keys = {channel: keys for channel, keys in take.keys.items() if channel not in curves}
        if replaced := [name for name in examples.names if name in take.scalars]:
            warnings.append(f"These channels were replaced: {listed(replaced)}.")
        if np.isnan(weights).any():
            warnings.append("A weight has a gap where the markers that its shape moves are hidden.")
        typical = float(np.sqrt(np.nanmean(residuals**2)))
        row, frame = np.unravel_index(np.nanargmax(residuals), residuals.shape)
        summary = (
            f"{len(curves)} shapes from {len(markers)} markers. The residual is {centimetres(typical)} RMS,"
            f" and at most {centimetres(residuals[row, frame])}, at {markers[row]} on frame {frame}."
        )
        places = _unexplained(markers, residuals) + [
            Place(name, *run, "markers hidden")
            for name, row in zip(examples.names, weights)
            for run in runs(np.isnan(row))
        ]
        edited = replace(take, curves={**take.curves, **curves}, keys=keys)
        return Result(edited, summary, tuple(warnings), tuple(places[:_MOST_PLACES]))

    def _offsets(self, take: Take, markers: list[str], examples: Examples) -> Array:
        """From the neutral face, on the examples' axes."""
        points = face.centimetres_of(take, markers)
        motion = head_stabilization.head_motion(points, examples.skull, examples.neutral)
        if np.isnan(motion.shifts).all():  # this take has lost the skull, and the solve mends a rough fit
            motion = head_stabilization.head_motion(points, list(range(len(markers))), examples.neutral)
        still, neutral = rigid.held(motion.turns, motion.shifts, points), examples.neutral
        if self.own_neutral.strip():
            start, end = face.span_of(take, self.own_neutral)
            neutral = head_stabilization.mean_seen(still[..., start : end + 1])
        if np.isnan(still - neutral).all():
            raise MocapError(f"{take.name} does not show enough of the face, or of its neutral, to place the head.")
        return still - neutral


def _partners(markers: list[str], source: Take) -> dict[str, str]:
    """For the examples' markers, the chosen one of the same name; or else of that name after a subject's prefix."""
    if same := {name: name for name in markers if name in source.markers}:
        return same
    bare = {name.rpartition(":")[2]: name for name in markers}
    return {name: bare[own] for name in source.markers if (own := name.rpartition(":")[2]) in bare}


def _unexplained(markers: list[str], residuals: Array) -> list[Place]:
    """The worst first: an expression that the examples lack, or a fault of the marker."""
    limit = max(_UNEXPLAINED_CM, _UNEXPLAINED_RATIO * float(np.nanmedian(residuals)))
    found = [
        (float(row[start : end + 1].max()), name, start, end)
        for name, row in zip(markers, residuals)
        for start, end in runs(row > limit)
    ]
    return [
        Place(name, a, b, f"{centimetres(size)} off the shapes") for size, name, a, b in sorted(found, reverse=True)
    ]
