"""The content of an .npy, an .npz or a pickle, whichever the bytes are."""

from __future__ import annotations

import re
import zipfile
import zlib
from io import BytesIO
from pathlib import Path

from mocap_studio.errors import FileError
from mocap_studio.formats.arrays.loading.allowed import TORCH_ADVICE
from mocap_studio.formats.arrays.loading.pickles import unpickled
from mocap_studio.formats.arrays.loading.raw_arrays import Refusal, array_from, checked_shape, plain_type, shown
from mocap_studio.model import limits

_NPY, _ZIP, _DEFLATED = b"\x93NUMPY", b"PK", (b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda", b"\x1f\x8b")
_OTHERWISE_PACKED = (b"BZh", b"\xfd7zXZ", b"]\0\0", b"\x04\x22\x4d\x18")
_OLD_TORCH = b"\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"
_TORCH = f"is a PyTorch file, which is not read. {TORCH_ADVICE}"
_LONGEST_HEADER, _MOST_MEMBERS = 10_000, 5_000
_FREE_BYTES, _MOST_INFLATION = 16 << 20, 100


def load(path: Path) -> object:
    """An array, or dicts and lists of arrays, text and numbers."""
    data = path.read_bytes()
    try:
        if data.startswith(_ZIP):
            return _archive(data)
        if data.startswith(_DEFLATED):
            data = _inflated(data)
        if data.startswith(_OTHERWISE_PACKED):
            raise Refusal("is compressed in a way that is not read. Save it plain, or with zlib or gzip.")
        if _OLD_TORCH in data[:32]:
            raise Refusal(_TORCH)
        return _npy(data) if data.startswith(_NPY) else unpickled(data)
    except Refusal as refusal:
        raise FileError(path, str(refusal)) from None


def _room(packed: int) -> int:
    """Measured motion packs to about half. Only a file made to fill the memory comes near this."""
    return min(_FREE_BYTES + _MOST_INFLATION * packed, limits.MAX_FILE_BYTES)


def _inflated(data: bytes) -> bytes:
    """As joblib compresses."""
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        whole = inflater.decompress(data, _room(len(data)))
    except zlib.error:
        raise Refusal("its compressed data is damaged.") from None
    if inflater.unconsumed_tail:
        raise Refusal(f"unpacks to more than {_room(len(data)):,} bytes, which is the limit for a file of its size.")
    return whole


def _npy(data: bytes, share: float = 1.0) -> object:
    start = 10 if data[6:7] == b"\x01" else 12
    end = start + int.from_bytes(data[8:start], "little")
    header = data[start : min(end, _LONGEST_HEADER)].decode("latin-1")
    code = re.search(r"'descr': *(?:'([^']*)'|\[)", header)
    order = re.search(r"'fortran_order': *(True|False)", header)
    sizes = re.search(r"'shape': *\(([-0-9, L]{0,200})\)", header)
    if not (data.startswith(_NPY) and code and order and sizes) or end > len(data):
        raise Refusal("its NumPy header is damaged or cut off.")
    dtype, shape = plain_type(code[1]), checked_shape(tuple(map(int, re.findall(r"-?\d+", sizes[1]))))
    if dtype.hasobject:
        return unpickled(data[end:], share)
    return array_from(memoryview(data)[end:], dtype, shape, order[1] == "True")


def _archive(data: bytes) -> dict[str, object]:
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            if any(name.endswith("data.pkl") for name in archive.namelist()):
                raise Refusal(_TORCH)
            members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
            if len(members) > _MOST_MEMBERS:
                raise Refusal(f"holds more than {_MOST_MEMBERS:,} arrays, which is the limit.")
            if (size := sum(member.file_size for member in members)) > _room(len(data)):
                raise Refusal(f"unpacks to {size:,} bytes; the limit for a file of its size is {_room(len(data)):,}.")
            return {member.filename.removesuffix(".npy"): _member(archive, member, size) for member in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError):
        raise Refusal("its zip archive is damaged, cut off or locked.") from None


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, total: int) -> object:
    try:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without bounds
            raise Refusal("is packed in a way that NumPy does not use.")
        with archive.open(member) as stream:
            return _npy(stream.read(member.file_size), member.file_size / (total or 1))
    except Refusal as refusal:
        raise Refusal(f"{shown(member.filename)}: {refusal}") from None
