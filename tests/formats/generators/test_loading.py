"""NumPy files and pickles give plain values, run nothing, and take no more memory than their size explains."""

import lzma
import os
import tracemalloc
import zipfile
import zlib
from collections import OrderedDict, defaultdict
from io import BytesIO

import numpy as np
import pytest

from mocap_studio.errors import FileError
from mocap_studio.formats.arrays.loading.containers import load
from tests.formats.generators.files import npy, npz, pickled

TABLE = np.arange(24.0).reshape(2, 3, 4)


@pytest.fixture
def loaded(tmp_path):
    def loaded(data):
        (path := tmp_path / "file.pkl").write_bytes(data)
        return load(path)

    return loaded


@pytest.mark.parametrize("protocol", range(6))
def test_every_protocol_gives_what_was_pickled(loaded, protocol):
    arrays = [TABLE, np.asfortranarray(TABLE), TABLE.astype(">i2"), TABLE > 3, np.array(["é", "two"]), np.float32(1.5)]
    plain = {"a": [1, -2.5, None, True, "é"], "b": {"c": 1 << 40}}
    others = {np.int64(7): OrderedDict(x=(1, 2)), "d": defaultdict(list), "o": np.array([{"k": 1}, "x"], object)}
    found = loaded(pickled({"arrays": arrays, **plain, **others}, protocol))
    assert all(np.array_equal(ours, theirs) for ours, theirs in zip(found.pop("arrays"), arrays, strict=True))
    assert found == plain | {"7": {"x": [1, 2]}, "d": {}, "o": [{"k": 1}, "x"]}


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_archive_with_pickled_members(loaded, save):
    found = loaded(npz(save, table=np.asfortranarray(TABLE), nested={"inner": TABLE}))
    assert np.array_equal(found["table"], TABLE) and np.array_equal(found["nested"]["inner"], TABLE)


@pytest.mark.parametrize("pack", [bytes, zlib.compress])
def test_joblib_puts_an_array_s_bytes_between_the_opcodes(loaded, pack):
    state = {"shape": TABLE.shape, "order": "C", "dtype": TABLE.dtype, "numpy_array_alignment_bytes": 16}
    wrapper = b"\x80\x02cjoblib.numpy_pickle\nNumpyArrayWrapper\n)\x81" + pickled(state, 2)[2:-1] + b"b"
    assert np.array_equal(loaded(pack(wrapper + b"\x02\xff\xff" + TABLE.tobytes() + b".")), TABLE)


@pytest.mark.parametrize("wrap", [pickled, lambda value: pickled(value, 0), npy, lambda value: npz(x=value)])
def test_anything_else_is_refused_by_name_and_not_run(loaded, tmp_path, wrap):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(FileError, match=r"pickled (posix|nt)\.mkdir, which is refused"):
        loaded(wrap({"motion": TABLE, "extra": MakesAFolder()}))
    assert not (tmp_path / "ran").exists()


def zipped(name, data, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := BytesIO(), "w", method) as archive:
        archive.writestr(name, data)
    return stream.getvalue()


def doubled(value, times):
    for _ in range(times):
        value = [value, value]
    return value


def cycle():
    (items := []).append(items)
    return items


REFUSED = {
    "needs 192,000,000,000 bytes": lambda: npy(TABLE).replace(b"(2, 3, 4), }" + b" " * 9, b"(2000000000, 3, 4), }"),
    "impossible size": lambda: npy(TABLE).replace(b"(2, 3", b"(-2,3"),
    "array of records": lambda: npy(np.zeros(2, [("a", "f4")])),
    "array of <c16": lambda: npy(TABLE + 1j),
    "unpacks to 100,000,000 bytes": lambda: zipped("a.npy", bytes(100_000_000)),
    "way that NumPy does not use": lambda: zipped("a.npy", npy(TABLE), zipfile.ZIP_BZIP2),
    "with zlib or gzip": lambda: lzma.compress(pickled(TABLE)),
    "PyTorch file": lambda: zipped("archive/data.pkl", b""),
    "torch._utils._rebuild_tensor_v2.*numpy.savez": lambda: b"\x80\x02ctorch._utils\n_rebuild_tensor_v2\n.",
    "calls numpy.ndarray": lambda: b"\x80\x02cnumpy\nndarray\nJ\xff\xff\xff\x7f\x85R.",
    "uses BINPERSID": lambda: b"\x80\x02NQ.",
    "nested more than 32": lambda: b"\x80\x02" + b"]" * 50_000 + b"a" * 49_999 + b".",
    "more than 32 deep": lambda: pickled([cycle(), "padding" * 9]),
    "same data so often": lambda: pickled(doubled(np.zeros(1000), 25)),
    "would fill the memory": lambda: pickled(doubled([], 25)),
    "keys are neither": lambda: pickled({(1, 2): 3}),
    "damaged or cut off near byte": lambda: b"\x80\x04\x8e" + (1 << 40).to_bytes(8, "little") + b"abc",
    "is damaged or cut off": lambda: pickled(TABLE).replace(b"\x02f8", b"\x02O8"),  # numbers as pointers
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_promises_too_much_is_refused_before_memory_is_taken(loaded, cause):
    data = REFUSED[cause]()
    tracemalloc.start()
    try:
        with pytest.raises(FileError, match=cause):
            loaded(data)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_a_huge_memo_index_costs_nothing(loaded):
    assert loaded(b"\x80\x02K\x05r\xff\xff\xff\xff0j\xff\xff\xff\xff.") == 5
