"""The files that the desktop offers to open with the program, in each system's words."""

from __future__ import annotations

from typing import NamedTuple


class FileType(NamedTuple):
    name: str
    mime: str
    extensions: tuple[str, ...]


PROJECT = FileType("Mocap Studio project", "application/x-mocap-studio-project", ("mocap",))
TYPES = (
    PROJECT,
    FileType("BVH motion", "application/x-bvh", ("bvh",)),
    FileType("FBX scene", "application/x-fbx", ("fbx",)),
    FileType("glTF model", "model/gltf-binary", ("glb",)),
    FileType("glTF model", "model/gltf+json", ("gltf",)),
    FileType("VRM animation", "application/x-vrma", ("vrma",)),
    FileType("Xsens MVNX motion", "application/x-mvnx", ("mvnx",)),
    FileType("C3D markers", "application/x-c3d", ("c3d",)),
    FileType("TRC markers", "application/x-trc", ("trc",)),
    FileType("CSM markers", "application/x-csm", ("csm",)),
    FileType("Acclaim motion", "application/x-acclaim-motion", ("amc",)),
    FileType("HTR motion", "application/x-htr", ("htr", "htr2")),
    FileType("BVA motion", "application/x-bva", ("bva",)),
    FileType("AOA markers", "application/x-aoa", ("aoa",)),
    FileType("LightWave motion", "application/x-lightwave-motion", ("mot", "lwm", "lwdump")),
)
UNCLAIMED = ("asf", "csv", "tsv", "xml", "npy", "npz", "pkl")
"""We read these too, but most such files are video, spreadsheets or other data."""


def mime_package() -> str:
    """For freedesktop.org's shared MIME database, which knows glTF already."""
    lines = ['<?xml version="1.0" encoding="UTF-8"?>']
    lines += ['<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">']
    for kind in TYPES:
        lines += [f'  <mime-type type="{kind.mime}">', f"    <comment>{kind.name}</comment>"]
        lines += ['    <icon name="mocap-studio"/>'] * (kind is PROJECT)
        lines += [*(f'    <glob pattern="*.{extension}"/>' for extension in kind.extensions), "  </mime-type>"]
    return "\n".join([*lines, "</mime-info>", ""])


def desktop_line() -> str:
    return f"MimeType={''.join(f'{kind.mime};' for kind in TYPES)}\n"


def registry_lines() -> str:
    """For Inno Setup. Formats get an entry under Open with; only projects open here by default."""
    line = 'Root: HKA; Subkey: "Software\\Classes\\{}"; ValueType: string; ValueName: "{}"; ValueData: "{}"; Flags: {}'
    rows = [(f".{PROJECT.extensions[0]}", "", f"MocapStudio.{PROJECT.extensions[0]}", "uninsdeletevalue")]
    for kind in TYPES:
        key = f"MocapStudio.{kind.extensions[0]}"
        rows += [
            (key, "", kind.name, "uninsdeletekey"),
            (f"{key}\\DefaultIcon", "", "{app}\\Mocap Studio.exe,0", "uninsdeletekey"),
            (f"{key}\\shell\\open\\command", "", '""{app}\\Mocap Studio.exe"" ""%1""', "uninsdeletekey"),
            *((f".{extension}\\OpenWithProgids", key, "", "uninsdeletevalue") for extension in kind.extensions),
        ]
    return "".join(line.format(*row) + "\n" for row in rows)


def document_types() -> list[dict[str, object]]:
    """For Info.plist. Only projects are written back, so the rest are viewed."""
    return [
        {
            "CFBundleTypeName": kind.name,
            "CFBundleTypeExtensions": list(kind.extensions),
            "CFBundleTypeRole": "Editor" if kind is PROJECT else "Viewer",
            "LSHandlerRank": "Owner" if kind is PROJECT else "Alternate",
        }
        for kind in TYPES
    ]
