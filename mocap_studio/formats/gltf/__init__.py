"""glTF 2.0, as JSON with its buffers or as one binary GLB."""

from functools import partial

from mocap_studio.formats.base import Format
from mocap_studio.formats.gltf.container import buffer_files, buffers_read, has_one_take, other_contents, sniff
from mocap_studio.formats.gltf.merge_animation import write_into, write_over
from mocap_studio.formats.gltf.reader import read
from mocap_studio.formats.gltf.writer import write

FORMAT = Format(
    "glTF",
    (".glb", ".gltf"),
    sniff,
    holds=frozenset({"skeleton", "hierarchy", "rotations", "scalars", "takes", "events"}),
    read=read,
    write=write,
    joint_axes=True,
    write_into=write_into,
    add_into=partial(write_into, beside=True),
    writes_beside=lambda take, path: buffer_files(path),
    reads_beside=buffers_read,
    has_one_take=has_one_take,
    other_contents=other_contents,
    write_over=write_over,
)
