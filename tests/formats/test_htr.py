"""HTR and HTR2, against hand-built matrices."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.maths.euler import ORDERS
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.model.space import Space
from tests.builders import CORPUS, assert_same_motion, needs_corpus, oracle_points, swaying_take, with_recordings
from tests.formats.segment_files import HTR, HTR2, HTR_HEAD, read_text, turned


def rewritten(take, folder):
    warnings = registry.write(take, folder / "out.htr")
    reading = registry.read(folder / "out.htr")
    assert not reading.warnings
    return reading.takes[0], " ".join(warnings)


@pytest.mark.parametrize("order", ORDERS)
def test_translations_add_and_rotations_follow_the_base(tmp_path, order):
    take, warnings = read_text(tmp_path, HTR.replace("ZYX", order).replace("2 0.0 0.0 0.0", "2 3.0 0.0 1.0"))
    thigh = turned(order, 15, 25, 35) @ turned(order, 21, 12, 33)
    shin = thigh @ turned(order, -40, 5, 70) @ turned(order, -6, 51, 9)
    hip = np.array([14, 25, 906])
    knee = hip + thigh @ [3, 400, 1]
    assert np.allclose(world_pose(take).points[..., 1].T, [hip, knee, knee + shin @ [0, 380, 0]])
    assert (take.skeleton.names, take.fps, take.space, warnings) == (("Thigh", "Shin"), 60, Space("z", 0.1), "")


@pytest.mark.parametrize(
    "text",
    [
        HTR2,
        re.sub(r"(: .*) (400|380)\n", r"\1 1\n", HTR2),
        re.sub(r"(: .*) (400|380)\n", r"\1 0\n", HTR2),
        HTR.replace("\n", "\r").encode("utf-16"),
        HTR.replace("htr", '"HTR"').replace("[Header]", "[HEADER]").replace("GLOBAL", "Global"),
        HTR.replace("[EndOfFile]\n", ""),
        HTR.replace(".", ","),
        HTR.replace("\n", "#note\n"),
        HTR.replace("\n", " # note\n\n"),
    ],
)
def test_dialects_read_alike(tmp_path, text):
    take, warnings = read_text(tmp_path, text)
    assert_same_motion(take, read_text(tmp_path, HTR)[0])
    assert not warnings


def test_scale_factor_units_and_radians(tmp_path):
    text = HTR.replace("ScaleFactor 1.0", "ScaleFactor 2").replace(" mm", " inches").replace("Degrees", "Radians")
    take, _ = read_text(tmp_path, text)
    assert take.space.cm_per_unit == 5.08
    assert take.curves[Channel("Shin", "rx")][0] == pytest.approx(np.degrees(-5))
    back, _ = rewritten(take, tmp_path)
    assert np.allclose(world_pose(back).points, world_pose(take).points * 5.08, atol=1e-3)


def test_gaps_and_bone_stretch_survive_and_move_no_child(tmp_path):
    take, _ = read_text(tmp_path, HTR.replace("-6.0 51.0", "9999999 51.0").replace("36.0 1.0", "36.0 1.25"))
    assert np.allclose(world_pose(take).points, world_pose(read_text(tmp_path, HTR)[0]).points, atol=0.5)
    back, warnings = rewritten(take, tmp_path)
    assert joint_seen(back, "Shin").tolist() == [True, False, True]
    assert back.curves[Channel("Thigh_SF", "value")].tolist() == [1, 1, 1.25]
    assert not warnings


def test_a_file_comes_back_with_its_own_numbers(tmp_path):
    take, _ = read_text(tmp_path, HTR)
    assert_same_motion(rewritten(take, tmp_path)[0], take)
    text = (tmp_path / "out.htr").read_text()
    assert [line.split()[0] for line in text.splitlines()[:13]] == [r.split()[0] for r in HTR.splitlines()[1:14]]
    assert "DataFrameRate\t60\n" in text
    assert "\n3\t7.000000\t8.000000\t9.000000\t22.000000\t" in text


def test_frame_numbers_place_the_rows(tmp_path):
    take, warnings = read_text(tmp_path, HTR.replace("2 0.0 0.0 0.0 -6.0 51.0 9.0 1.0\n", ""))
    assert joint_seen(take, "Shin").tolist() == [True, False, True]
    assert "skipped in Shin" in warnings


def test_a_cut_file_gives_what_it_has(tmp_path):
    take, warnings = read_text(tmp_path, HTR[: HTR.index("51.0")])
    assert joint_seen(take, "Shin").tolist() == [True, False, False]
    assert "line 29" in warnings
    assert read_text(tmp_path, HTR_HEAD.replace("NumFrames 3", "NumFrames 0"))[0].frames == 1
    assert "base position" in read_text(tmp_path, HTR_HEAD + "[EndOfFile]")[1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Thigh\tGLOBAL", "Thigh\tShin", "loop"),
        ("Thigh\tGLOBAL", "Thigh\tHip", "line 18"),
        ("51.0", "oh", "line 29.*'oh'"),
        ("ZYX", "ZZZ", "line 9.*EulerRotationOrder"),
        ("[Shin]", "[Foot]", "line 27.*Foot"),
        ("3 7.0", "2000000000 7.0", "damaged"),
    ],
)
def test_errors_name_the_place(tmp_path, old, new, message):
    with pytest.raises(FileError, match=message):
        read_text(tmp_path, HTR.replace(old, new))


def test_spaces_in_names_are_read_but_not_written(tmp_path):
    take, _ = read_text(tmp_path, HTR.replace("Thigh", "L Thigh").replace("Shin", "L_Thigh"))
    assert take.skeleton.names == ("L Thigh", "L_Thigh")
    back, warnings = rewritten(take, tmp_path)
    assert back.skeleton.names == ("L_Thigh", "L_Thigh_2")
    assert "'L Thigh' as L_Thigh" in warnings


def test_any_skeleton_keeps_its_joints_and_end_sites(tmp_path):
    take = swaying_take(30)
    turns = iter(map(tuple, Rotation.random(14, 1).as_quat(scalar_first=True)))
    joints = tuple(
        replace(joint, pre_rotation=next(turns), post_rotation=next(turns), tips=((3.0, -4.0, 5.0),) * len(joint.tips))
        for joint in take.skeleton.joints
    )
    take = replace(take, skeleton=Skeleton(joints))
    back, warnings = rewritten(with_recordings(take), tmp_path)
    assert np.allclose(oracle_points(back), oracle_points(take), atol=1e-4)
    assert np.allclose(back.skeleton[2].offset, [0, np.linalg.norm(take.skeleton[2].offset), 0])
    assert "scalar channels (1)" in warnings


@needs_corpus
def test_real_takes_survive(tmp_path):
    for path in sorted((CORPUS / "bvh").iterdir(), key=lambda path: path.stat().st_size)[:8]:
        take = registry.read(path).takes[0]
        back, _ = rewritten(take, tmp_path)
        before, after = (own.space.to_stage(world_pose(own).positions) for own in (take, back))
        assert np.allclose(before, after, atol=1e-3), path.name
