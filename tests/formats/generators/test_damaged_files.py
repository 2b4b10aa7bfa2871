"""A cut-off or altered file opens or is refused, with no other exception and in bounded memory."""

import tracemalloc

import numpy as np
import pytest

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from tests.formats.generators.files import WALK, joints, kimodo, mdm, mvnx, npy, npz, opened, pickled, smpl_fields

pytestmark = pytest.mark.filterwarnings("error")
TRIALS = 60


def vrma(path):
    registry.write(WALK, path)
    return path.read_bytes()


FILES = {
    "joints.npy": lambda path: npy(joints("h36m_17")[:4].astype("f4")),
    "features.npy": lambda path: npy(np.random.default_rng(0).random((4, 263), "f4")),
    "mdm.npy": lambda path: npy(mdm()),
    "kimodo.npz": lambda path: npz(np.savez_compressed, **kimodo()),
    "kimodo.pkl": lambda path: pickled({key: table[:2] for key, table in kimodo().items()}, 5),
    "smpl.npz": lambda path: npz(**smpl_fields(), gender="male"),
    "smpl.pkl": lambda path: pickled(smpl_fields() | {"betas": np.ones(10), "gender": np.array("male")}),
    "text.pkl": lambda path: pickled({"joints": joints()[:2], "fps": 25}, 0),
    "suit.mvnx": lambda path: mvnx(3),
    "walk.vrma": vrma,
}


def damaged(data, random):
    """Most changes are near the ends, where the headers are."""
    if random.random() < 0.25:
        return data[: random.integers(len(data))]
    altered = bytearray(data)
    for _ in range(random.integers(1, 4)):
        place = random.choice([random.integers(200), -1 - random.integers(300), random.integers(len(data))])
        altered[place] = random.choice([random.integers(256), random.choice(list(b"0129-\xff\x7f\0"))])
    return bytes(altered)


@pytest.mark.parametrize("name", FILES)
def test_damage_ends_in_a_take_or_a_message(tmp_path, name):
    path, random, refused = tmp_path / name, np.random.default_rng(list(name.encode())), 0
    whole = FILES[name](path)
    assert opened(path, whole).takes
    tracemalloc.start()
    try:
        for _ in range(TRIALS):
            try:
                opened(path, damaged(whole, random))
            except FileError as error:
                assert name in str(error)
                refused += 1
        assert refused and tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()
