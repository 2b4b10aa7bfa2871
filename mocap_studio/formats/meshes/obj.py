"""Wavefront OBJ, for sets. It states neither units nor axes, so Y is up and the size tells the unit."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.meshes.building import Builder, Material, fans, file_beside, picked
from mocap_studio.formats.text.decoding import decoded, open_text
from mocap_studio.model.mesh import Model
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.progress import Progress, counted

_MOST_METRES = 40
_WIDTHS = {"v": 3, "vt": 2, "vn": 3}


def read_obj(path: Path, progress: Progress) -> Model:
    with open_text(path) as source:
        lines = "".join(source.blocks()).splitlines()
    rows: dict[str, list[list[float]]] = {key: [] for key in _WIDTHS}
    faces, materials, used = defaultdict[str, list[list[list[int]]]](list), dict[str, Material](), ""
    for number, line in enumerate(counted(lines, progress), 1):
        key, *words = line.partition("#")[0].split() or [""]
        try:
            if key in rows:
                rows[key].append([float([*words, "0"][axis]) for axis in range(_WIDTHS[key])])
            elif key == "f":
                faces[used].append([_corner(word, [*map(len, rows.values())]) for word in words])
        except (ValueError, IndexError):
            raise FileError(path, f"{key} needs numbers.", number) from None
        if key == "usemtl":
            used = " ".join(words)
        elif key == "mtllib" and not materials:
            materials = _materials(path, file_beside(path, " ".join(words)))
    positions, uvs, normals = (np.array(rows[key]).reshape(-1, width) for key, width in _WIDTHS.items())
    unit = 100 if len(positions) and np.ptp(positions, axis=0).max() < _MOST_METRES else 1
    builder = Builder(path, Skeleton(), np.empty((0, 4, 4)), np.eye(3) * unit)
    slot = builder.slot(-1, np.eye(4))
    for name, polygons in faces.items():
        listed = np.array([corner for polygon in polygons for corner in polygon], int).reshape(-1, 3)
        vertices, on_image, facings = listed[fans(np.array([*map(len, polygons)]))[0].ravel()].T
        own_uvs = picked(path, name, uvs, on_image) * (1, -1) + (0, 1) if (on_image >= 0).all() else None
        own_normals = picked(path, name, normals, facings) if (facings >= 0).all() else None
        builder.add(name or path.stem, positions, vertices, slot, materials.get(name, Material()), own_normals, own_uvs)
    return builder.model()


def _corner(word: str, counts: list[int]) -> list[int]:
    """Its vertex, uv and normal, from zero; -1 for none. A negative number counts back from the last one read."""
    numbers = [int(part or 0) for part in f"{word}//".split("/")[:3]]
    if max(map(abs, numbers)) >= 1 << 31:
        raise ValueError
    return [number + count if number < 0 else number - 1 for number, count in zip(numbers, counts)]


def _materials(path: Path, data: bytes) -> dict[str, Material]:
    found, images, name = dict[str, Material](), dict[str, bytes](), ""
    for line in decoded(data).splitlines():
        key, *words = line.split() or [""]
        if key == "newmtl":
            name = " ".join(words)
        elif key == "map_Kd" and words:
            stated = words[-1] if words[0].startswith("-") else " ".join(words)
            images[stated] = images.get(stated) or file_beside(path, stated)
            if images[stated]:
                found[name] = Material((1, 1, 1), images[stated])
        elif key == "Kd" and name not in found and len(words) == 3:
            try:
                found[name] = Material([float(word) for word in words])
            except ValueError:
                continue
    return found
