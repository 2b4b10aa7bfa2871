import base64
import json
import os
import shutil
import struct
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.model.skeleton import Channel
from tests.builders import CORPUS, marker_take, needs_corpus, swaying_take, with_recordings
from tests.formats.gltf_oracle import node_positions
from tests.formats.rigged_takes import LENGTHS_AND_RATES, assert_same_places, awkward_take, stage_points

VALIDATE = """
const fs = require("fs"), path = require("path"), file = process.argv[1];
const beside = async (uri) => fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)));
require("gltf-validator").validateBytes(fs.readFileSync(file), {externalResourceFunction: beside})
  .then((report) => console.log(JSON.stringify(report.issues.messages.filter((m) => m.severity < 2))));
"""


def several():
    takes = [swaying_take(9, 30), with_recordings(swaying_take(20, 60, seed=1)), awkward_take(2, (2.0, 2.0, 2.0))]
    return [replace(take, name=name) for take, name in zip(takes, ("Walk", "Run", "Other actor"))]


def document(times, values, path="translation", sampler=(), accessor=(), view=(), tail=b""):
    """One node with one track, and an embedded buffer."""
    times, values = np.array(times, "<f4"), np.asarray(values, getattr(values, "dtype", "<f4"))
    data = times.tobytes() + values.tobytes() + tail
    kind = {"componentType": 5126, "count": len(values), "type": "VEC4" if path == "rotation" else "VEC3"}
    channel = {"sampler": 0, "target": {"node": 0, "path": path}}
    return {
        "asset": {"version": "2.0"},
        "nodes": [{"name": "A"}],
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(data)},
            {"buffer": 0, "byteOffset": times.nbytes, "byteLength": values.nbytes, **dict(view)},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(times), "type": "SCALAR"},
            {"bufferView": 1, **kind, **dict(accessor)},
        ],
        "animations": [{"samplers": [{"input": 0, "output": 1, **dict(sampler)}], "channels": [channel]}],
    }


def read(folder, content, **options):
    (folder / "a.gltf").write_text(json.dumps(content))
    return registry.read(folder / "a.gltf", ReadOptions(**options)).takes[0]


def assert_agrees_with_the_oracle(path):
    for index, take in enumerate(registry.read(path).takes):
        truth = node_positions(path, index, float(take.timebase.start) + np.arange(take.frames) / take.fps)
        places = np.array([truth[name] for name in take.skeleton.names]).transpose(2, 0, 1) * 100
        ours = stage_points(take)[:, : len(take.skeleton)]
        np.testing.assert_allclose(ours, places, atol=3e-5 * np.abs(places).max())


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_several_takes_come_back(tmp_path, suffix):
    registry.write(several(), tmp_path / f"é 1{suffix}")
    backs = registry.read(tmp_path / f"é 1{suffix}").takes
    for back, take in zip(backs, several(), strict=True):
        assert_same_places(back, take)
        assert (back.name, back.scalars) == (take.name, take.scalars)
    for channel in (Channel("Joint3", "rx"), Channel("Joint5", "rz"), Channel("JawOpen", "value")):
        np.testing.assert_allclose(backs[1].curves[channel], several()[1].curves[channel], atol=1e-4)


@pytest.mark.parametrize(("frames", "rate"), LENGTHS_AND_RATES)
def test_the_count_and_the_last_pose_survive(tmp_path, frames, rate):
    registry.write(swaying_take(frames, rate), tmp_path / "a.glb")
    assert_same_places(registry.read(tmp_path / "a.glb").takes[0], swaying_take(frames, rate))


@pytest.mark.parametrize("name", ["a b.glb", "a b.gltf"])
def test_the_khronos_validator_finds_no_fault(tmp_path, name):
    if not shutil.which("node") or subprocess.run(["node", "-e", "require('gltf-validator')"], check=False).returncode:
        pytest.skip("needs node, and the package gltf-validator on NODE_PATH")
    registry.write([*several(), marker_take(1)], tmp_path / name)
    assert json.loads(subprocess.check_output(["node", "-e", VALIDATE, tmp_path / name])) == []


@pytest.mark.parametrize("scale", [(1, 1, 1), (0.01, 0.01, 0.01), (1, 2, 3), (-1, 1, 1)])
@pytest.mark.parametrize("as_matrix", [False, True])
def test_what_is_above_the_skin_places_it(tmp_path, scale, as_matrix):
    path, turn = tmp_path / "a.glb", Rotation.from_rotvec([1, 2, 0.5])
    registry.write(awkward_take(2, (1.0, 2.0, 0.5)), path)
    assert_same_places(registry.read(path).takes[0], awkward_take(2, (1.0, 2.0, 0.5)))
    data = path.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    content = json.loads(data[20:end])
    matrix = np.block([[turn.as_matrix() * scale, np.ones((3, 1))], [0, 0, 0, 1]]).T.ravel().tolist()
    parts = {"translation": [1, 1, 1], "rotation": turn.as_quat().tolist(), "scale": scale}
    content["nodes"][-1] |= {"matrix": matrix} if as_matrix else parts
    text = json.dumps(content).encode().ljust(2 * (end - 20))
    path.write_bytes(data[:8] + struct.pack("<II", len(data) + end - 20, len(text)) + b"JSON" + text + data[end:])
    assert_agrees_with_the_oracle(path)


@needs_corpus
def test_real_files_agree_with_the_oracle():
    for path in sorted(CORPUS.glob("gltf/*")):
        assert_agrees_with_the_oracle(path)


@pytest.mark.parametrize("interpolation", ["LINEAR", "STEP", "CUBICSPLINE"])
def test_interpolation(tmp_path, interpolation):
    times, values, slopes, at = [0, 0.5, 2], np.array([1, 4, 2]), np.array([3, -1, 5]), np.arange(61) / 30
    rows = np.stack([slopes, values, slopes], axis=1).ravel() if interpolation == "CUBICSPLINE" else values
    content = document(times, np.outer(rows, [1, 0, 0]).tolist(), sampler={"interpolation": interpolation})
    truth = {
        "LINEAR": np.interp(at, times, values),
        "STEP": np.repeat(values, [15, 45, 1]),
        "CUBICSPLINE": CubicHermiteSpline(times, values, slopes)(at),
    }
    np.testing.assert_allclose(read(tmp_path, content).curves[Channel("A", "tx")], truth[interpolation])
    assert read(tmp_path, content, fps=50).frames == 101


def test_normalised_strided_and_sparse_accessors(tmp_path):
    turns = np.array([[0, 0, 0, 32767], [0, 0, -23170, 23170]], "<i2")
    take = read(tmp_path, document([0, 0.04], turns, "rotation", accessor={"componentType": 5122, "normalized": True}))
    np.testing.assert_allclose(take.curves[Channel("A", "rz")], [0, -90])
    sparse = {"count": 1, "indices": {"bufferView": 0, "byteOffset": 52, "componentType": 5121}}
    sparse["values"] = {"bufferView": 0, "byteOffset": 40}
    rows, tail = [[1, 2, 3, 99], [4, 5, 6, 99]], struct.pack("<3fB", 7, 8, 9, 0)
    take = read(tmp_path, document([0, 0.04], rows, accessor={"sparse": sparse}, view={"byteStride": 16}, tail=tail))
    assert take.curves[Channel("A", "tx")].tolist() == [7, 4]


@pytest.mark.parametrize(("fps", "digits"), [(24, 9), (30000 / 1001, 9), (120, 9), (30, 3), (12, 9)])
def test_the_rate_is_recovered(tmp_path, fps, digits):
    take = read(tmp_path, document((np.arange(90) / fps).round(digits), np.ones((90, 3), "<f4")))
    assert (take.fps, take.frames) == (fps, 90)


@pytest.mark.parametrize(
    "uri", ["../out.bin", "%2E%2E%2Fout.bin", "..\\out.bin", "{}/out.bin", "file://{}/out.bin", "link.bin", "x-no:a"]
)
def test_no_buffer_is_read_from_outside_the_folder(tmp_path, uri):
    content, folder = document([0, 1], [[1, 2, 3]] * 2), tmp_path / "take"
    folder.mkdir()
    for path in (tmp_path / "out.bin", folder / "in side.bin"):
        path.write_bytes(base64.b64decode(content["buffers"][0]["uri"].partition(",")[2]))
    if uri == "link.bin":
        if os.name == "nt":
            pytest.skip("links need privileges")
        (folder / uri).symlink_to(tmp_path / "out.bin")
    content["buffers"][0]["uri"] = "in%20side.bin"
    assert read(folder, content).frames == 31
    content["buffers"][0]["uri"] = uri.format(tmp_path)
    with pytest.raises(FileError, match=r"buffers\[0\].*outside the file's folder"):
        read(folder, content)


def test_whole_numbers_may_have_a_point(tmp_path):
    assert read(tmp_path, document([0, 1], [[1, 2, 3]] * 2, accessor={"count": 2.0})).frames == 31


def test_a_few_bytes_cannot_claim_a_huge_take(tmp_path):
    with pytest.raises(FileError, match="far more than a file of this size"):
        read(tmp_path, document([0, 300_000], [[1, 2, 3]] * 2))
    with pytest.raises(FileError, match="far more than a file of this size"):
        read(tmp_path, document([0], [[1, 2, 3]], accessor={"bufferView": None, "count": 2_000_000_000}))


def slots(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from slots(inner)


def test_cut_or_altered_files_give_an_error_or_a_take(tmp_path):
    random, take = np.random.default_rng(0), with_recordings(swaying_take(4, joints=2))
    for name in ("a.gltf", "b.glb"):
        registry.write(take, tmp_path / name)
    text, data = (tmp_path / "a.gltf").read_text(), (tmp_path / "b.glb").read_bytes()
    odd = [None, -1, 0, 1, 2, 10**30, 1e300, 1e-300, float("nan"), "x", "\ud800", [], [[]], {}, True]
    for trial in range(600):
        content, altered = json.loads(text), bytearray(data)
        places = list(slots(content))
        owner, key = places[random.integers(len(places))]
        owner[key], altered[-random.integers(400)] = odd[random.integers(len(odd))], random.integers(256)
        damaged = [altered, data[: random.integers(len(data))], *[json.dumps(content).encode()] * 4][trial % 6]
        (tmp_path / "c.glb").write_bytes(damaged)
        try:
            reading = registry.read(tmp_path / "c.glb")
        except FileError as error:
            assert "c.glb" in str(error)
        else:
            assert trial % 6 != 1 and np.isfinite(stage_points(reading.takes[0])).all()
