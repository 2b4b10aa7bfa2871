"""Any file of meshes."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.fbx.meshes import read_fbx
from mocap_studio.formats.gltf.meshes import read_gltf
from mocap_studio.formats.meshes.obj import read_obj
from mocap_studio.model.mesh import Model
from mocap_studio.progress import Progress, silent

_READERS = {".fbx": read_fbx, ".glb": read_gltf, ".gltf": read_gltf, ".obj": read_obj}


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
