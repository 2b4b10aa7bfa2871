"""A glTF file's data in one buffer, without that of the animations that it loses.

All that stays keeps its number, since extensions unknown to us may refer to it. New data takes the freed numbers.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from mocap_studio.errors import FileError
from mocap_studio.formats.base import Output
from mocap_studio.formats.gltf.accessors import FLOAT, WIDTHS
from mocap_studio.formats.gltf.container import Container
from mocap_studio.formats.gltf.items import Item, printable
from mocap_studio.maths import Array

_TYPES = {width: name for name, width in WIDTHS.items()}
_IMAGES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"RIFF": "image/webp", b"\xabKTX": "image/ktx2"}


class _Slots:
    def __init__(self, items: list[dict[str, Any]], free: set[int]) -> None:
        self.items, self.free = items, sorted(free, reverse=True)

    def add(self, item: dict[str, Any]) -> int:
        number = self.free.pop() if self.free else len(self.items)
        self.items[number : number + 1] = [item]
        return number

    def closed(self, filler: dict[str, Any]) -> list[dict[str, Any]]:
        free = set(self.free)
        end = max(number for number in range(len(self.items)) if number not in free) + 1
        return [filler if number in free else item for number, item in enumerate(self.items[:end])]


class Repacked:
    def __init__(
        self, container: Container, output: Output, dropped: Iterable[Item], kept: Iterable[Item] = ()
    ) -> None:
        """dropped, kept: the samplers of its animations whose data is to go, and to stay."""
        self.pieces: list[bytes] = []
        self._container, self._output, self._size = container, output, 0
        root = container.root
        accessors, views = root.children("accessors"), root.children("bufferViews")
        old, used = (
            {s.index(key, len(accessors)) for s in own for key in ("input", "output")} for own in (dropped, kept)
        )
        old -= used | set(_shape_accessors(root))
        needed = {view for n, accessor in enumerate(accessors) if n not in old for view in _views_of(accessor, views)}
        unneeded = {view for n in old for view in _views_of(accessors[n], views)} - needed
        self._accessors = _Slots([accessor.values for accessor in accessors], old)
        self._views = _Slots([{} if n in unneeded else self._moved(view) for n, view in enumerate(views)], unneeded)
        for image in root.children("images") if container.path != output.path else ():
            self._embed(image)

    def add(self, entries: Array, bounded: bool = False) -> int:
        """entries: (count, width). Returns the accessor."""
        entries = entries.astype("<f4")
        view = self._views.add(self._stored(entries.tobytes()))
        bounds = {"min": entries.min(axis=0).tolist(), "max": entries.max(axis=0).tolist()} if bounded else {}
        kind = {"componentType": FLOAT, "count": len(entries), "type": _TYPES[entries.shape[1]]}
        return self._accessors.add({"bufferView": view, **kind, **bounds})

    def lists(self) -> dict[str, Any]:
        return {
            "accessors": self._accessors.closed({"componentType": FLOAT, "count": 1, "type": "SCALAR"}),
            "bufferViews": self._views.closed({"buffer": 0, "byteLength": 4}),
        }

    def _stored(self, data: bytes, lead: int = 0) -> dict[str, Any]:
        view = {"buffer": 0, "byteOffset": self._size + lead, "byteLength": len(data)}
        self.pieces.append(bytes(lead) + data + bytes(-(lead + len(data)) % 4))
        self._size += len(self.pieces[-1])
        return view

    def _moved(self, view: Item) -> dict[str, Any]:
        if any("meshopt" in name for name in view.child("extensions").values):
            raise view.error("is compressed with meshopt, which cannot be copied. Export without compression.")
        buffer = view.pick("buffer", self._container.root.children("buffers"))
        start, size = view.get("byteOffset", int, 0), view.get("byteLength", int)
        data = self._container.bytes_of(buffer)[start : start + size]
        if len(data) < size:
            raise view.error("does not fit its buffer. The file may have been cut off.")
        return view.values | self._stored(bytes(data), start % 4)

    def _embed(self, image: Item) -> None:
        """The copy goes to another folder, where a texture beside the original would not be found."""
        if not _is_outside(image):
            return
        try:
            data = self._container.file_of(image).read_bytes()
        except (FileError, OSError):
            data = b""
        if kind := next((kind for start, kind in _IMAGES.items() if data.startswith(start)), None):
            del image.values["uri"]
            image.values.update(bufferView=self._views.add(self._stored(data)), mimeType=kind)
        else:
            self._output.warn(f"the texture {printable(image.get('uri', str))[:200]} is not in the copy; send it too.")


def _is_outside(item: Item) -> bool:
    return item.get("uri", str, "data:")[:5].lower() != "data:"


def _views_of(accessor: Item, views: list[Item]) -> Iterator[int]:
    owners = accessor, accessor.child("sparse").child("indices"), accessor.child("sparse").child("values")
    return (owner.index("bufferView", len(views)) for owner in owners if "bufferView" in owner)


def _shape_accessors(root: Item) -> Iterator[int]:
    """Those of the meshes, which an optimizer may have merged with an animation's."""
    for primitive in (primitive for mesh in root.children("meshes") for primitive in mesh.children("primitives")):
        for group in (primitive.child("attributes"), *primitive.children("targets")):
            yield from (number for number in group.values.values() if isinstance(number, int))
