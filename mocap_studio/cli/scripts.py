"""`scripts`: an import script for an engine, or the add-on for Blender."""

from __future__ import annotations

from argparse import Namespace

from mocap_studio.cli import outputs
from mocap_studio.formats.atomic import make_folder
from mocap_studio.pipeline.links import scripts


def run(arguments: Namespace) -> int:
    script = scripts.SCRIPTS[arguments.program]
    path = arguments.output / script.file
    outputs.protection(arguments).check_document(path, lambda file: file.read_bytes() == scripts.text_of(script))
    make_folder(arguments.output)
    print(scripts.save(script, path))
    return 0
