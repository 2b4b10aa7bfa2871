"""`blender`: a take to Blender, and back."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from mocap_studio.cli import console, outputs
from mocap_studio.cli.reading import read_input
from mocap_studio.errors import FileError, MocapError
from mocap_studio.model.take import Take
from mocap_studio.pipeline.export.output import OutputSettings, write_output
from mocap_studio.pipeline.links import blender
from mocap_studio.pipeline.links.scripts import blender_folder


def run(arguments: Namespace) -> int:
    return (_send if arguments.action == "send" else _receive)(arguments, arguments.folder or blender_folder())


def _send(arguments: Namespace, folder: Path) -> int:
    take, *others = read_input(arguments).takes
    if others:
        raise FileError(arguments.input, "holds several takes. Name one with --take.")
    console.warn(blender.send(take, folder).warnings)
    print(f"Sent {take.name} through {folder}. Blender opens it once the add-on runs.")
    return 0


def _receive(arguments: Namespace, folder: Path) -> int:
    settings = OutputSettings(outputs.checked_format(arguments.output, None))
    if not (tickets := blender.waiting(folder)):
        raise MocapError(f"Blender has returned nothing to {folder}. Press Return to Mocap Studio there.")
    received: dict[Take, Path] = {}
    for ticket in tickets:
        try:
            take, warnings = blender.receive(ticket)
        except FileError as error:
            console.tell(f"error: {error}")
            blender.set_aside(ticket)
        else:
            console.warn([f"{take.name}: {warning}" for warning in warnings])
            received[take] = ticket
    for path, takes in outputs.planned(arguments.output, list(received), folder, settings.format).items():
        console.warn(write_output(takes, path, settings, protection=outputs.protection(arguments)).warnings)
        for take in takes:
            blender.discard(received[take])
        print(f"Wrote {path}.")
    return int(len(received) < len(tickets))
