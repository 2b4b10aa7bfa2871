"""What an FBX file holds beside its takes."""

from __future__ import annotations

from pathlib import Path

from mocap_studio.errors import FileError
from mocap_studio.formats.fbx.nodes import Damaged
from mocap_studio.formats.fbx.objects import CREATOR
from mocap_studio.formats.fbx.reader import document_of
from mocap_studio.formats.fbx.scene import FbxScene
from mocap_studio.progress import silent

_KINDS = {"Mesh": "mesh", "NurbsSurface": "surface", "Nurb": "surface", "Camera": "camera", "Light": "light"}


def other_contents(path: Path) -> list[str]:
    """Our own files have only the mesh that carries a take's blend shapes, and Producer cameras are viewports."""
    try:
        document = document_of(path, silent)
        models = [] if document.root.child("Creator").text() == CREATOR else FbxScene(document).all("Model")
    except Damaged as error:
        raise FileError(path, str(error)) from None
    shown = (model for model in models if model.kind in _KINDS and not model.name.startswith("Producer "))
    return [f"the {_KINDS[model.kind]} {model.name}" for model in shown]
