import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.base import MissingSkeleton, ReadOptions
from mocap_studio.model.skeleton import Channel
from tests.builders import CORPUS, needs_corpus, oracle_points, swaying_take
from tests.formats.rigged_takes import LENGTHS_AND_RATES, assert_same_places, awkward_take

ASF = """:version 1.10
:units
  length 0.45
:root
  order TX TY TZ RX RY RZ
:bonedata
  begin
    name Thigh
    direction 0 -1 0
    length 7
    axis 0 0 20 XYZ
    dof rx
    limits (-160.0 inf)
  end
  begin
    name shin
    direction 0.6 -0.8 0
    length 5
    axis 10 20 30 XYZ
    dof rz rx
    limits (-10 170)
           (-5 5)
  end
:hierarchy
  begin
    root thigh
    thigh shin
  end
"""
AMC = ":FULLY-SPECIFIED\n:DEGREES\n" + "".join(
    f"{n}\nroot 1.5 16.0 {n}.0 10.0 20.0 400.0\nthigh 45.0\nshin 30.0 -4.0\n" for n in (1, 2, 3)
)


def read(folder, amc=AMC, asf=ASF):
    (folder / "a.asf").write_text(asf)
    (folder / "a.amc").write_text(amc)
    return registry.read(folder / "a.amc")


def test_a_bone_turns_about_its_tilted_axis_in_bvh_too(tmp_path):
    reading = read(tmp_path)
    (take,) = reading.takes

    def turn(order, *angles):
        return Rotation.from_euler(order, angles, degrees=True)

    tilt, axis = turn("xyz", 0, 0, 20), turn("xyz", 10, 20, 30)
    thigh = turn("xyz", 10, 20, 400) * tilt * turn("xyz", 45, 0, 0) * tilt.inv()
    knee = np.array([1.5, 16, 1]) + thigh.apply([0, -7, 0])
    foot = knee + (thigh * axis * turn("zx", 30, -4) * axis.inv()).apply([3, -4, 0])
    registry.write(take, tmp_path / "a.bvh")
    for each in (take, *registry.read(tmp_path / "a.bvh").takes):
        np.testing.assert_allclose(oracle_points(each)[0, 2:], [knee, foot], atol=1e-5)
    assert (take.curves[Channel("Thigh", "rx")][0], take.curves[Channel("root", "rz")][0]) == (45, 400)
    assert take.space.cm_per_unit == pytest.approx(5.64444) and "120 fps is assumed" in reading.warnings[0]


def test_numbers_and_limits_are_written_back_and_dofs_widen(tmp_path):
    take = read(tmp_path).takes[0]
    registry.write(take.with_curves({Channel("Thigh", "ry"): np.full(3, 2.0)}), tmp_path / "b.amc")
    skeleton = " ".join((tmp_path / "b.asf").read_text().split())
    assert "axis 0 0 20 XYZ dof rx ry limits (-160 inf) (-inf inf)" in skeleton and "length 0.45 " in skeleton
    assert "axis 10 20 30 XYZ dof rz rx limits (-10 170) (-5 5)" in skeleton
    assert "thigh 45.000000 2.000000\nshin 30.000000 -4.000000\n" in (tmp_path / "b.amc").read_text()


@pytest.mark.parametrize("take", [awkward_take(), awkward_take(2), awkward_take(1, (1.0, 2.0, 0.5))])
def test_any_skeleton_survives_with_or_without_our_comments(tmp_path, take):
    registry.write(take, tmp_path / "a.amc")
    back = registry.read(tmp_path / "a.amc").takes[0]
    assert_same_places(back, take)
    assert back.space.cm_per_unit == 2.54
    lines = (tmp_path / "a.asf").read_text().splitlines(keepends=True)
    (tmp_path / "a.asf").write_text("".join(line for line in lines if not line.startswith("#")))
    plain = oracle_points(registry.read(tmp_path / "a.amc").takes[0])
    assert np.abs(plain[:, :, None] - oracle_points(back)[:, None]).max(axis=(0, 3)).min(axis=0).max() < 1e-6


@pytest.mark.parametrize(("frames", "rate"), LENGTHS_AND_RATES)
def test_the_count_and_the_last_pose_survive(tmp_path, frames, rate):
    registry.write(swaying_take(frames, rate), tmp_path / "a.amc")
    reading = registry.read(tmp_path / "a.amc")
    assert_same_places(reading.takes[0], swaying_take(frames, rate))
    assert not reading.warnings


@pytest.mark.parametrize(
    ("right", "wrong"), [("02_01.ASF", ["02.asf"]), ("02.asf", ["0.asf", "03.asf"]), ("x.asf", [])]
)
def test_the_skeleton_is_found_beside_the_motion(tmp_path, right, wrong):
    for name, text in {"02_01.amc": AMC, right: ASF, **dict.fromkeys(wrong, "broken")}.items():
        (tmp_path / name).write_text(text)
    assert registry.read(tmp_path / "02_01.amc").takes[0].frames == 3


def test_a_missing_or_foreign_skeleton_is_asked_for(tmp_path):
    with pytest.raises(MissingSkeleton, match="no bone named shin"):
        read(tmp_path, asf=ASF.replace("shin", "calf"))
    motion = (tmp_path / "a.amc").rename(tmp_path / "walk.amc")
    (tmp_path / "b.asf").write_text(ASF)
    with pytest.raises(MissingSkeleton, match="none of the 2"):
        registry.read(motion)
    assert registry.read(motion, ReadOptions(skeleton=tmp_path / "b.asf")).takes[0].frames == 3
    assert oracle_points(registry.read(tmp_path / "b.asf").takes[0])[:, -1].round(9).tolist() == [[3, -11, 0]]


def test_radians_missing_lines_and_a_cut_frame(tmp_path):
    reading = read(tmp_path, AMC.replace("DEGREES", "RADIANS").replace("2.0 10.0 20.0 400.0\nthigh 45.0", "2 0 0 0"))
    np.testing.assert_allclose(reading.takes[0].curves[Channel("Thigh", "rx")], np.degrees([45, 45, 45]))
    assert "values are missing" in "".join(reading.warnings)
    assert read(tmp_path, AMC[:-7]).takes[0].frames == 2
    with pytest.raises(FileError, match=r"a\.amc, line 5: thigh needs 1"):
        read(tmp_path, AMC.replace("45.0", "oh"))


@pytest.mark.parametrize("which", ["amc", "asf"])
def test_cut_or_altered_files_give_an_error_or_a_take(tmp_path, which):
    random, text = np.random.default_rng(0), {"amc": AMC, "asf": ASF}[which]
    words = text.replace("\n", " \n ").split(" ")
    for trial in range(250):
        altered = list(words)
        altered[random.integers(len(words))] = random.choice(
            ["", "nan", "1e400", "-1", "end", "root", "\n", ":", "9" * 30]
        )
        try:
            reading = read(tmp_path, **{which: " ".join(altered) if trial % 3 else text[: random.integers(len(text))]})
        except FileError as error:
            assert error.path.stem == "a"
        else:
            assert np.isfinite(oracle_points(reading.takes[0])).all()


@needs_corpus
def test_real_files_come_back_with_their_numbers(tmp_path):
    for path in sorted(CORPUS.glob("acclaim/*.amc")):
        take = registry.read(path).takes[0]
        registry.write(take, tmp_path / "a.amc")
        back = registry.read(tmp_path / "a.amc").takes[0]
        assert_same_places(back, take, 1e-6)
        assert (back.extras, back.space, back.skeleton.channels) == (take.extras, take.space, take.skeleton.channels)
        np.testing.assert_allclose([*back.curves.values()], [*take.curves.values()], atol=1e-6)
