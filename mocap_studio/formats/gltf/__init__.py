"""glTF 2.0, as JSON with its buffers or as one binary GLB."""

from mocap_studio.formats.base import Format
from mocap_studio.formats.gltf.container import buffer_files, has_one_take, sniff
from mocap_studio.formats.gltf.merge_animation import write_into
from mocap_studio.formats.gltf.reader import read
from mocap_studio.formats.gltf.writer import write

FORMAT = Format(
    "glTF",
    (".glb", ".gltf"),
    sniff,
    holds=frozenset({"skeleton", "hierarchy", "rotations", "scalars", "takes"}),
    read=read,
    write=write,
    write_into=write_into,
    writes_beside=lambda take, path: buffer_files(path),
    has_one_take=has_one_take,
)
