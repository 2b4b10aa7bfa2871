"""Edits of a sequence's curves. They are kept as steps, and made again on each new render, on the same moments."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from mocap_studio.algorithms.sequence.authored_layers import with_carried_layers
from mocap_studio.algorithms.sequence.moments import moments, of_present_clips, traced
from mocap_studio.algorithms.sequence.render import render_sequence
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model.sequence import Repair, Sequence
from mocap_studio.model.take import Step, Take
from mocap_studio.operations.core import steps
from mocap_studio.operations.core.running import run
from mocap_studio.operations.history.frames import FrameMap, fitted, moved
from mocap_studio.operations.history.replay import parameters_by_key
from mocap_studio.progress import Progress, part

_GONE = "Its frames have left the sequence."


def rendered_anew(take: Take, sequence: Sequence, progress: Progress) -> tuple[Take, tuple[str, ...]]:
    """The take with this sequence, its repairs and layers on top, and warnings of those that no longer apply."""
    old, sequence = take.sequence, replace(sequence, authored=())
    if old is None or not (old.repairs or take.layers):
        return render_sequence(take, sequence, progress), ()
    now = moments(sequence)
    result, warnings = _repaired(render_sequence(take, sequence, part(progress, 0, 0.5)), sequence, now, progress)
    if take.layers:
        result, lost = with_carried_layers(take, result, now)
        warnings += lost
    return result, tuple(warnings)


def _repaired(render: Take, sequence: Sequence, now: Array, progress: Progress) -> tuple[Take, list[str]]:
    state, repairs, warnings = replace(render, sequence=None, history=(), origin=None), [], []
    done = {0: 0}
    """By the number of a repair's step: how many steps the state then had."""
    for place, repair in enumerate(sequence.repairs):
        share = part(part(progress, 0.5, 1), place / len(sequence.repairs), (place + 1) / len(sequence.repairs))
        then, problem = of_present_clips(repair.moments, sequence), ""
        try:
            edited = state
            for values in _on_its_moments(repair, traced(then, now), done):
                operation, selection = steps.from_values(repair.operation, values)
                edited = run(operation, edited, selection, share, measured=False).take
            state = edited
        except MocapError as error:
            problem = str(error).removeprefix(f"{repair.operation}: ")
            if not repair.problem:
                warnings.append(f"{repair.label}, step {repair.step}, no longer applies. {problem}")
        repairs.append(replace(repair, moments=then, problem=problem))
        done[repair.step] = len(state.history)
    parts = {name: getattr(state, name) for name in ("skeleton", "curves", "keys", "contacts")}
    return replace(render, **parts, sequence=replace(sequence, repairs=tuple(repairs))), warnings


def _on_its_moments(repair: Repair, sources: Array, done: dict[int, int]) -> list[dict[str, Any]]:
    """Its values for the new render: once for each stretch that its range now lies in."""
    parameters, old = parameters_by_key(Step(repair.operation, {}, "")), repair.parameters
    count = repair.moments.shape[1]
    to = FrameMap(np.arange(float(count)), sources)
    values = moved(old, parameters, to)
    values |= {k: done[max(n for n in done if n <= old[k])] for k in old if k in parameters and parameters[k].step}
    values |= {"layer": None} if "layer" in values else {}
    first, last = old.get("start"), old.get("end")
    if first is None and last is None:
        timed = (old.get(key) for key, one in parameters.items() if one.frames is True and not one.when)
        named = np.concatenate([[], *(np.ravel(value) for value in timed if value is not None)])
        if len(named) and not _stretches(sources, named.min(), named.max()):
            raise MocapError(_GONE)
        return [fitted(values, parameters, len(sources))]
    if not (stretches := _stretches(sources, first or 0, count - 1 if last is None else last)):
        raise MocapError(_GONE)
    return [fitted(values | {"start": start, "end": end}, parameters, len(sources)) for start, end in stretches]


def _stretches(sources: Array, first: float, last: float) -> list[Span]:
    """The new frames that play these old ones. Only other old frames between them part two stretches."""
    known = np.flatnonzero(np.isfinite(sources))
    inside = np.flatnonzero((sources[known] >= first - 0.5) & (sources[known] <= last + 0.5))
    groups = np.split(known[inside], np.flatnonzero(np.diff(inside) > 1) + 1)
    return [(int(group[0]), int(group[-1])) for group in groups if len(group)]
