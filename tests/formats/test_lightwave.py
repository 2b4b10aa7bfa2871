"""LightWave's three layouts, its handedness and its key shapes."""

import numpy as np
import pytest

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.maths import quaternions
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from tests.builders import swaying_take
from tests.formats.segment_files import BVA, DUMP, LWMO1, LWMO3, lwmo3, read_text, turned

MIRROR = np.diag([1, 1, -1])


def curve(take, kind="tx"):
    return take.curves[Channel("item", kind)]


@pytest.mark.parametrize(
    "text", [DUMP, LWMO1, lwmo3(*([f"{value} 0 0"] for value in (0.1, 1.2, -0.3, *np.radians([10, 20, 30]))))]
)
def test_the_item_is_mirrored_into_a_right_handed_world(tmp_path, text):
    take, warnings = read_text(tmp_path, text)
    pose = world_pose(take)
    assert np.allclose(pose.points[:, 0, 0], [0.1, 1.2, 0.3])
    assert np.allclose(quaternions.to_matrix(pose.rotations[:, 0, 0]), MIRROR @ turned("YXZ", 20, 10, 30) @ MIRROR)
    assert (take.space, take.fps) == (Space("y", 100), 30)
    assert "--in-fps" in warnings
    assert not read_text(tmp_path, text, fps=24)[1]


def test_bva_becomes_a_dump_for_each_segment(tmp_path):
    warnings = registry.write(read_text(tmp_path, BVA)[0], tmp_path / "out.lwdump")
    chest = np.loadtxt(tmp_path / "out.lwdump")
    assert np.allclose(chest[0], [0.0381, 1.2192, -0.254, -15, 0, 0, 1, 1, 1])
    assert np.allclose(chest[1, :3], [0.04445, 1.22174, -0.25908])
    heading, pitch, bank = np.loadtxt(tmp_path / "out_Left Hand.lwdump")[0, 3:6]
    assert np.allclose(turned("YXZ", pitch, heading, bank), MIRROR @ turned("ZXY", 20, 10, 30) @ MIRROR)
    assert "out_Left Hand.lwdump" in warnings[0]


@pytest.mark.parametrize("suffix", [".mot", ".lwm", ".lwdump"])
def test_every_joint_gets_a_file_in_world_space(tmp_path, suffix):
    take = swaying_take(20)
    registry.write(take, tmp_path / f"out{suffix}")
    pose = world_pose(take)
    for index, stem in enumerate(["out", *(f"out_{name}" for name in take.skeleton.names[1:])]):
        item = world_pose(registry.read(tmp_path / (stem + suffix)).takes[0])
        assert np.allclose(item.points[:, 0] * 100, pose.points[:, index], atol=1e-5)
        assert quaternions.angle(item.rotations[:, 0], pose.rotations[:, index]).max() < 1e-6


@pytest.mark.parametrize(
    ("keys", "quarters"),
    [
        (["0 0 4", "8 1 3"], [0, 2, 4, 6, 8]),
        (["0 0 3", "8 1 4"], [0, 0, 0, 0, 8]),
        (["0 0 0 1 0 0", "8 1 0 1 0 0"], [0, 1.25, 4, 6.75, 8]),
        (["0 0 0 0 0 0", "8 1 0 0 0 0"], [0, 2, 4, 6, 8]),
        (["0 0 0", "8 1 0", "0 2 0"], [0, 2.375, 5, 7.125, 8]),
        (["0 0 0", "8 1 0 0 -1 0", "0 2 0"], [0, 2, 4, 6, 8]),
        (["0 0 0", "8 1 0 0 0 1", "0 2 0"], [0, 2, 4, 6, 8]),
        (["0 0 1 0 0 0 99 8", "0 1 2 0 0 0 -8 99"], [0, 1.5, 2, 1.5, 0]),
        (["0 0 5 0 0 0.1 0.8", "8 1 5 -0.7 -5.6 0 0"], [0, 2, 4, 6, 8]),
        (["0 0 5 0 0 0.33333333 0", "8 1 5 -0.33333333 0 0 0"], [0, 1.25, 4, 6.75, 8]),
    ],
)
def test_key_shapes(tmp_path, keys, quarters):
    assert np.allclose(curve(read_text(tmp_path, lwmo3(keys), fps=4)[0])[:5], quarters)


@pytest.mark.parametrize(
    ("behaviour", "before", "after"), [(0, 0, 0), (1, 2, 6), (2, 5, 3), (3, 3, 5), (4, 1, 7), (5, 1, 7)]
)
def test_behaviours_beyond_the_keys(tmp_path, behaviour, before, after):
    text = lwmo3(["2 1 3", "6 2 3"], ["0 0 3", "0 3 3"], behaviours=f"{behaviour} {behaviour}")
    assert np.allclose(curve(read_text(tmp_path, text, fps=4)[0])[[3, 9]], [before, after])


def test_version_1_keys_are_interpolated(tmp_path):
    assert np.allclose(curve(read_text(tmp_path, LWMO1)[0], "ry"), [-10, -20, -30, -40, -50])


def test_sparse_keys_get_a_rate_that_they_lie_on(tmp_path):
    take, warnings = read_text(tmp_path, lwmo3(["0 0 0", "1 0.28 0", "0 1 0"]))
    assert (take.fps, take.frames, curve(take)[7]) == (25, 26, 1)
    assert "25 fps" in warnings


def test_a_modifier_is_skipped_with_a_warning(tmp_path):
    text = LWMO3.replace("  Behaviors", '  { ChannelHandler\n  "Noise"\n  Key 9 9 9\n  }\n  Behaviors', 1)
    take, warnings = read_text(tmp_path, text)
    assert take.frames == 16
    assert "modifier of channel 0" in warnings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Coordinates\nnRows=1\ninDegrees=yes\nendheader\ntime\tknee\n0\t5\n", "OpenSim"),
        (lwmo3(["0 0 3", "1 90000000 3"]), "damaged"),
        (lwmo3(["0 1 3", "1 0 3"]), "key 2 of channel 0"),
        (lwmo3(["0 0 7"]), "line 8.*shape"),
        ("LWMO\n2\n", "versions 1 and 3"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(FileError, match=message):
        read_text(tmp_path, text, ".mot")
