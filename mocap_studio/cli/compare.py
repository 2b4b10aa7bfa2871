"""`compare`: how far apart the bodies of two files are."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.measure.comparing import by_time, compare
from mocap_studio.cli import console
from mocap_studio.cli.reading import read_input
from mocap_studio.errors import FileError, MocapError
from mocap_studio.model.take import Take


def run(arguments: Namespace) -> int:
    take = _one_take(arguments, arguments.input, arguments.take, "--take")
    other = _one_take(arguments, arguments.other, arguments.other_take, "--other-take")
    with console.progress_line("Comparing") as progress:
        found = compare(take, other, by_time(take, other), progress)
    if not found.compared:
        raise MocapError(f"{arguments.input} and {arguments.other} have no joint or marker in common.")
    differences = _differences(take, other)
    if not arguments.json:
        print("\n".join([str(found), *differences]))
        return 0
    frame = found.furthest
    console.print_json(
        {
            "files": [str(arguments.input), str(arguments.other)],
            "frames_compared": found.compared,
            "greatest_cm": float(np.nanmax(found.distances)),
            "mean_cm": float(np.nanmean(found.distances)),
            "joint": None if frame is None else found.points[frame],
            "frame": frame,
            "differences": differences,
            "distances_cm": [None if np.isnan(cm) else round(cm, 4) for cm in found.distances.tolist()],
        }
    )
    return 0


def _one_take(arguments: Namespace, path: Path, name: str | None, flag: str) -> Take:
    takes = read_input(Namespace(**vars(arguments) | {"input": path, "take": name})).takes
    if len(takes) > 1:
        raise FileError(path, f"holds {len(takes)} takes. Choose one with {flag}: {', '.join(t.name for t in takes)}.")
    return takes[0]


def _differences(take: Take, other: Take) -> list[str]:
    """What the distance does not tell."""
    lines = []
    if (take.frames, take.fps) != (other.frames, other.fps):
        lines.append(f"A has {take.frames} frames at {take.fps:g} fps, and B {other.frames} at {other.fps:g} fps.")
    ours, theirs = ({*one.skeleton.names, *one.markers} for one in (take, other))
    sides = ("A", ours - theirs), ("B", theirs - ours)
    return lines + [f"Only {side} has {', '.join(sorted(names))}." for side, names in sides if names]
