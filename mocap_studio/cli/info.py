"""`info`: what a file holds."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict
from itertools import starmap
from typing import Any

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.markers.marker_sets import subjects
from mocap_studio.cli import console
from mocap_studio.cli.reading import read_input
from mocap_studio.model.markers import marker_filled, marker_positions
from mocap_studio.model.take import Step, Take
from mocap_studio.model.timebase import rate_text


def run(arguments: Namespace) -> int:
    reading = read_input(arguments)
    if arguments.json:
        takes = [_facts(take) for take in reading.takes]
        console.print_json({"file": str(arguments.input), **takes[0], "takes": takes, "warnings": reading.warnings})
    else:
        print("\n\n".join(map(_description, reading.takes)))
    return 0


def _facts(take: Take) -> dict[str, Any]:
    return {
        "name": take.name,
        "frames": take.frames,
        "fps": take.fps,
        "duration": take.duration,
        "timecode": take.timebase.timecode(0),
        "timecode_rate": float(take.timebase.timecode_rate),
        "joints": take.skeleton.names,
        "roles": _roles(take),
        "markers": take.markers,
        "subjects": [asdict(subject) for subject in subjects(take)],
        "scalars": take.scalars,
        "analog": take.analog.names if take.analog else [],
        "events": [asdict(event) for event in take.events],
        "channels": len(take.curves),
        "keys": take.key_count,
        "layers": [layer.name for layer in take.layers],
        "units": take.space.unit_name,
        "cm_per_unit": take.space.cm_per_unit,
        "up": take.space.up,
        "space_guessed": take.space.guessed,
        "ranges": [asdict(named) for named in take.ranges],
        "status": take.status,
        "history": [
            {key: getattr(step, key) for key in ("operation", "report", "parameters", "on", "problem")}
            for step in take.history
        ],
    }


def _step_text(number: int, step: Step) -> str:
    return f"{number} {step.operation}" + (" (off)" if not step.on else f" ({step.problem})" if step.problem else "")


def _roles(take: Take) -> list[dict[str, str]]:
    """For each humanoid."""
    return [{role: take.skeleton.names[joint] for role, joint in body.roles.items()} for body in bodies(take)]


def _markers(take: Take) -> str:
    if not take.markers:
        return ""
    gappy = int(np.isnan(marker_positions(take)).any(axis=(0, 2)).sum())
    filled = int(marker_filled(take).any(axis=1).sum())
    return f"{len(take.markers)}, {gappy or 'none'} with gaps" + (f", {filled} with filled samples" if filled else "")


def _description(take: Take) -> str:
    skeleton, timebase = take.skeleton, take.timebase
    rows = {
        "Frames": f"{take.frames} at {rate_text(take.timebase.rate)} fps, {take.duration:.2f} s",
        "Timecode": f"{timebase.timecode(0)} at {rate_text(timebase.timecode_rate)} fps" if timebase.start else "",
        "Joints": f"{len(skeleton)}, with {len(skeleton.channels)} channels" if len(skeleton) else "",
        "Roots": ", ".join(skeleton.names[root] for root in skeleton.roots),
        "Roles": "; ".join(", ".join(map("=".join, roles.items())) for roles in _roles(take)),
        "Orders": ", ".join(dict.fromkeys(joint.order for joint in skeleton.joints if joint.rotates)),
        "Markers": _markers(take),
        "Subjects": "; ".join(map(str, subjects(take))),
        "Scalars": len(take.scalars),
        "Analog": len(take.analog.names) if take.analog else 0,
        "Events": len(take.events),
        "Space": str(take.space),
        "Ranges": ", ".join(f"{named.name} {named.start}–{named.end}" for named in take.ranges),
        "Status": take.status if take.status != "raw" else "",
        "History": ", ".join(starmap(_step_text, enumerate(take.history, 1))),
    }
    return "\n".join([take.name, *(f"  {label:9} {text}" for label, text in rows.items() if text)])
