"""Files that could be read wrongly without a word."""

import struct
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from mocap_studio.algorithms.space.marker_guess import guess_marker_space
from mocap_studio.formats import registry
from mocap_studio.formats.leaps import leap_warning
from mocap_studio.model.markers import marker_curves, marker_positions, with_markers
from mocap_studio.model.space import Space
from mocap_studio.model.timebase import Timebase
from tests.builders import CASES, needs_cases, swaying_take, with_recordings
from tests.formats.c3d_files import c3d_bytes
from tests.formats.test_marker_files import POSITIONS, TRC, reading_of
from tests.marked_walk import marked_walk


def standing(up, positions):
    return Space(up).from_stage(positions)


@pytest.mark.parametrize(("up", "usual"), ["zy", "yz"])
def test_reflections_far_from_a_pair_of_legs_do_not_decide_what_is_up(up, usual):
    positions = marker_positions(marked_walk())
    legs = positions[:, np.nanmax(positions[1], axis=1) < 110]
    legs[2] -= np.nanmin(legs[2])
    strays = np.broadcast_to(np.array([[90.0, -70, 0], [110, 2, 400]]).T[..., None], (3, 2, legs.shape[2]))
    assert guess_marker_space(standing(up, np.concatenate([legs, strays], axis=1)), 1.0, usual).up == up


def test_someone_who_sits_over_the_origin_with_arms_spread_is_upright():
    arms = [[x, 100, 0] for x in range(-80, 81, 20)]
    chair = [[x, y, z] for x in (-25, 25) for y, z in ((24, 15), (45, 40), (60, -15), (108, -10))]
    assert guess_marker_space(standing("z", np.array(arms + chair, float).T[[2, 1, 0], :, None]), 1.0).up == "z"


@pytest.mark.parametrize("scale", [-0.5, 0.5])
@pytest.mark.parametrize(("values", "subsamples"), [(6, 7), (0, 7), (84, 7), (6, 1)])
def test_the_analog_width_that_fits_the_file_is_followed(scale, values, subsamples, tmp_path):
    points, analog = np.arange(800.0).reshape(100, 2, 4), np.arange(4200).reshape(100, 7, 6)
    raw = bytearray(c3d_bytes(points, {"ANALOG:RATE": 700.0}, scale=scale, analog=analog))
    raw[4:6], raw[18:20] = struct.pack("<H", values), struct.pack("<H", subsamples)
    (tmp_path / "a.c3d").write_bytes(raw)
    reading = registry.read(tmp_path / "a.c3d")
    np.testing.assert_array_equal(marker_positions(reading.takes[0]), points.T[:3])
    np.testing.assert_array_equal(reading.takes[0].analog.values, analog.transpose(2, 0, 1))
    assert [f"says {values} analog values" in text and "say 42" in text for text in reading.warnings] == [True]


def test_a_header_that_fits_the_file_wins_over_a_stale_analog_rate(tmp_path):
    points = np.arange(800.0).reshape(100, 2, 4)
    (tmp_path / "a.c3d").write_bytes(c3d_bytes(points, {"ANALOG:RATE": 200.0}, analog=np.ones((100, 7, 6))))
    reading = registry.read(tmp_path / "a.c3d")
    assert (reading.takes[0].analog.values.shape, reading.warnings) == ((6, 100, 7), ())


@pytest.mark.parametrize("ending", ["\t1\t2\t3\t4\t5\t6", "\t\t\t\t4\t5\t6\t"])
def test_points_beyond_the_named_markers_are_left_out_and_counted(ending, tmp_path):
    reading = reading_of(tmp_path, TRC.replace("118.1", "118.1" + ending))
    np.testing.assert_array_equal(marker_positions(reading.takes[0]), POSITIONS)
    assert "up to 2 points in 1 row" in reading.warnings[0]


@pytest.mark.parametrize("row", ["24\t0.24", "24\t0.24\t", "24 0.24"])
def test_a_row_of_only_frame_and_time_is_a_gap(row, tmp_path):
    (take,) = reading_of(tmp_path, TRC.replace("24\t0.24\t\t\t\t11.2\t978.6\t118.1", row)).takes
    np.testing.assert_array_equal(marker_positions(take), POSITIONS * [1, np.nan, 1])


@pytest.mark.parametrize("retyped", [str.upper, str.lower, str.swapcase])
def test_our_own_columns_may_be_retyped_in_any_case(retyped, tmp_path):
    take, path = with_recordings(swaying_take(24)), tmp_path / "a.csv"
    take = with_markers(take, take.markers, marker_positions(take), np.ones((2, 24), bool))
    registry.write(take, path)
    wanted = registry.read(path).takes[0]
    text = path.read_text()
    for caption in map(str, take.curves):
        text = text if caption.endswith(".px") else text.replace(f",{caption},", f",{retyped(caption)},")
    path.write_text(text.replace(".px", ".PX"))
    reading = registry.read(path)
    assert (reading.takes[0].skeleton, reading.warnings) == (wanted.skeleton, ())
    np.testing.assert_equal(dict(reading.takes[0].curves), dict(wanted.curves))


def test_markers_whose_names_differ_only_in_case_stay_two(tmp_path):
    take = replace(marked_walk(), frames=3, curves=marker_curves(["Toe", "TOE"], POSITIONS), capture_frames=None)
    registry.write(take, tmp_path / "a.csv")
    np.testing.assert_array_equal(
        marker_positions(registry.read(tmp_path / "a.csv").takes[0], names=take.markers), POSITIONS
    )


def scrambled(frames):
    take = marked_walk()
    positions = marker_positions(take)
    positions[..., frames] = np.random.default_rng(0).uniform(-200, 200, positions[..., frames].shape)
    return take.with_curves(marker_curves(take.markers, positions))


@pytest.mark.parametrize("suffix", [".c3d", ".trc", ".csm", ".csv", ".fbx"])
def test_markers_that_leap_throughout_are_warned_of_in_any_format(suffix, tmp_path):
    registry.write(scrambled(slice(None)), path := tmp_path / f"a{suffix}")
    assert any("probably misread" in text and path.name in text for text in registry.read(path).warnings)


def test_a_spell_of_leaps_or_a_slide_show_of_poses_is_no_misreading():
    assert not leap_warning(scrambled(slice(30)))
    assert not leap_warning(replace(scrambled(slice(None)), timebase=Timebase(Fraction(1))))


@needs_cases
@pytest.mark.parametrize(
    ("name", "up", "frames", "warned"),
    [
        ("lower_body_z_up.c3d", "z", 293, []),
        ("motionmonitor_analog_width.c3d", "y", 840, ["say 112"]),
        ("surplus_columns.trc", "z", 146, ["up to 2 points in 10 rows"]),
    ],
)
def test_real_files(name, up, frames, warned):
    reading = registry.read(CASES / name)
    (take,) = reading.takes
    assert (take.space.up, take.frames) == (up, frames)
    assert all(words in text for words, text in zip(warned, reading.warnings, strict=True))
    assert np.nanmedian(np.linalg.norm(np.diff(marker_positions(take)), axis=0)) * take.space.cm_per_unit < 1.5
