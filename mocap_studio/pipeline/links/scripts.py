"""The scripts that ship for other programs to run."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from mocap_studio.formats.atomic import atomic_write
from mocap_studio.installation import RESOURCES
from mocap_studio.user.folder import user_folder


class Script(NamedTuple):
    program: str
    file: str
    use: str


SCRIPTS = {
    "unreal": Script("Unreal 5", "mocap_studio_unreal.py", "Select the imported sequences, and execute it."),
    "unity": Script("Unity", "MocapStudioClips.cs", "It belongs in a folder named Editor."),
    "godot": Script("Godot 4", "mocap_studio_godot4.gd", "Choose it as a model's Import Script."),
    "godot3": Script("Godot 3", "mocap_studio_godot3.gd", "Choose it as a model's Custom Script."),
    "blender": Script("Blender", "mocap_studio_blender.py", "Install it as an add-on, from disk."),
}


def blender_folder() -> Path:
    """Where takes pass to Blender and back."""
    return user_folder().absolute() / "blender"


def text_of(script: Script) -> bytes:
    """The add-on is told this user's folder."""
    text = (RESOURCES / "engines" / script.file).read_text("utf-8")
    return text.replace('\nFOLDER = ""\n', f"\nFOLDER = {str(blender_folder())!r}\n").encode()


def save(script: Script, path: Path) -> str:
    """Returns what to tell the user."""
    with atomic_write(path) as stream:
        stream.write(text_of(script))
    return f"Wrote {path}. {script.use}"
