"""Any file of meshes."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.fbx.meshes import read_fbx
from mocap_studio.formats.gltf.meshes import read_gltf
from mocap_studio.formats.meshes.obj import read_obj
from mocap_studio.model.mesh import Model
from mocap_studio.progress import Progress, silent

_READERS = {".fbx": read_fbx, ".glb": read_gltf, ".gltf": read_gltf, ".obj": read_obj}
_KEPT_FILES = 8


def model_of(path: str) -> Model:
    """Read again only when the file has changed."""
    try:
        facts = Path(path).stat()
    except (OSError, ValueError):
        return read_model(Path(path))
    return _remembered(path, facts.st_mtime_ns, facts.st_size)


@lru_cache(maxsize=_KEPT_FILES)
def _remembered(path: str, *version: int) -> Model:
    return read_model(Path(path))


def read_model(path: Path, progress: Progress = silent) -> Model:
    if path.suffix.lower() not in _READERS:
        raise FileError(path, "meshes are read from FBX, glTF and OBJ files.")
    try:
        if not path.is_file():
            raise FileError(path, "there is no such file.")
        with np.errstate(all="ignore"):  # numbers that overflow are refused when the model is made
            return _READERS[path.suffix.lower()](path, progress)
    except OSError as error:
        raise FileError.failed(path, "read", error) from None
    except np.linalg.LinAlgError:
        raise FileError(path, "places a mesh with a number that is not usable.") from None
