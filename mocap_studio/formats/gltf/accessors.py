"""The arrays in a glTF file's buffers."""

from __future__ import annotations

import numpy as np

from mocap_studio.formats.base import LARGEST_VALUE
from mocap_studio.formats.gltf.container import Container
from mocap_studio.formats.gltf.items import Item
from mocap_studio.maths import Array

FLOAT = 5126
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", FLOAT: "<f4"}
_FREE_VALUES, _VALUES_PER_BYTE = 8_000_000, 16


class Accessors:
    def __init__(self, container: Container) -> None:
        self._container, self._spent, self._read = container, 0.0, dict[tuple[str, int], Array]()
        self._accessors, self._views, self._buffers = map(
            container.root.children, ("accessors", "bufferViews", "buffers")
        )

    def spend(self, item: Item, values: float, what: str) -> None:
        """Before each allocation. A few bytes can claim years of motion, so all of them must suit the file's size."""
        self._spent += values
        if self._spent > _FREE_VALUES + _VALUES_PER_BYTE * self._container.bytes_read:
            raise item.error(f"claims {what}, far more than a file of this size can hold.")

    def read(self, owner: Item, key: str, width: int) -> Array:
        """(count, width), from the accessor that the owner refers to."""
        accessor = owner.pick(key, self._accessors)
        if (accessor.place, width) not in self._read:
            self._read[accessor.place, width] = self._decoded(accessor, width)
        return self._read[accessor.place, width]

    def _decoded(self, accessor: Item, width: int) -> Array:
        count, component = accessor.get("count", int), _component(accessor)
        if WIDTHS.get(accessor.get("type", str)) != width or not 0 < count < 1 << 32:
            raise accessor.error(f"needs entries of {width} numbers, and a count that is possible.")
        stored = self._stored(accessor, component, count, width) if "bufferView" in accessor else 0
        changes = self._sparse(accessor.child("sparse"), component, count, width) if "sparse" in accessor else None
        self.spend(accessor, count * width, f"{count:,} entries")
        values = np.empty((count, width))
        with np.errstate(invalid="ignore"):
            values[:] = stored
            if changes:
                values[changes[0]] = changes[1]
        if accessor.get("normalized", bool, False) and component.kind != "f":
            values = np.maximum(values / np.iinfo(component).max, -1)
        if not (valid := (np.abs(values) < LARGEST_VALUE).all(axis=1)).all():
            raise accessor.error(f"has no valid number in entry {valid.argmin()}.")
        return values

    def _sparse(self, sparse: Item, component: np.dtype, count: int, width: int) -> tuple[Array, Array]:
        changed, indices = sparse.get("count", int), sparse.child("indices")
        places = self._stored(indices, _component(indices), changed, 1)[:, 0]
        if places.dtype.kind != "u" or int(places.max()) >= count:
            raise indices.error("are not entries of their accessor.")
        return places, self._stored(sparse.child("values"), component, changed, width)

    def _stored(self, item: Item, component: np.dtype, count: int, width: int) -> Array:
        view = item.pick("bufferView", self._views)
        if any("meshopt" in name for name in view.child("extensions").values):
            raise view.error("is compressed with meshopt, which cannot be read. Export without compression.")
        start, size = view.get("byteOffset", int, 0), component.itemsize * width
        data = self._container.bytes_of(view.pick("buffer", self._buffers))[start : start + view.get("byteLength", int)]
        offset, stride = item.get("byteOffset", int, 0), view.get("byteStride", int, 0) or size
        if not count or not size <= stride < 1 << 16 or offset + (count - 1) * stride + size > len(data):
            raise item.error("does not fit its buffer. The file may have been cut off.")
        return np.ndarray((count, width), component, data, offset, (stride, component.itemsize))


def _component(item: Item) -> np.dtype:
    if (code := item.get("componentType", int)) not in _COMPONENTS:
        raise item.error(f"has the unknown componentType {code}.")
    return np.dtype(_COMPONENTS[code])
