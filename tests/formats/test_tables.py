"""The exports of stages and phones, as they are written and as spreadsheets save them."""

import random
import re
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.model.annotations import Event
from mocap_studio.model.markers import joint_seen, marker_positions
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from tests.builders import CORPUS, assert_same_motion, needs_corpus, oracle_points
from tests.formats import table_samples as samples
from tests.formats.table_samples import FRAMES, gappy, text_of, track

SAMPLES = {
    "Motive CSV": samples.motive(timecodes=[f"10:00:00:{n // 4:02}.{n % 4:02}" for n in range(FRAMES)]),
    "Vicon CSV": samples.vicon(),
    "Qualisys TSV": samples.qualisys(),
    "Live Link Face CSV": samples.face(),
    "CSV channels": samples.plain(),
}
JAW = Channel("JawOpen", "value")


@pytest.fixture
def read(tmp_path):
    """Gives the take and the warnings."""

    def reading(content):
        content = text_of(content) if isinstance(content, list) else content
        (path := tmp_path / "take.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        found = registry.read(path)
        return found.takes[0], " ".join(found.warnings)

    return reading


def assert_marker(take, name, expected):
    np.testing.assert_allclose(marker_positions(take, names=[name])[:, 0].T, expected, atol=1e-6)


def respelt(rows, change):
    return [[change(c) if re.fullmatch(r"-?\d+\.\d+", str(c)) else c for c in row] for row in rows]


def with_commas(rows):
    return respelt(rows, lambda cell: cell.replace(".", ","))


def quoted(rows):
    return [[f'"{cell}"' for cell in row] for row in rows]


def padded(rows):
    width = max(map(len, rows)) + 2
    return [[*row, *[""] * (width - len(row))] for row in [*rows, [], []]]


SAVED = {
    "semicolons and decimal commas": lambda rows: text_of(padded(with_commas(rows)), ";"),
    "quoted decimal commas": lambda rows: text_of(quoted(with_commas(rows))),
    "grouped thousands": lambda rows: text_of(quoted(respelt(rows, lambda cell: f"{float(cell):,.8f}"))),
    "padded": lambda rows: text_of(padded(rows)),
    "trailing blanks dropped": lambda rows: re.sub(",+\n", "\n", text_of(rows)),
    "Unicode text": lambda rows: text_of(rows, "\t").replace("\n", "\r\n").encode("utf-16"),
    "BOM": lambda rows: text_of(rows).encode("utf-8-sig"),
    "Windows-1252": lambda rows: text_of(rows).encode("cp1252"),
    "stated separator and title": lambda rows: "sep=;\nDay 2\n\n" + text_of(rows, ";"),
    "spaces": lambda rows: text_of(rows, ", "),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_spreadsheet_changes_nothing(read, name, saved):
    original, again = read(SAMPLES[name]), read(SAVED[saved](SAMPLES[name]))
    assert_same_motion(again[0], original[0])
    assert again[0].events == original[0].events and bool(again[1]) == bool(original[1])


@pytest.mark.parametrize("name", SAMPLES)
def test_content_tells_the_format(tmp_path, name):
    (path := tmp_path / "take.txt").write_text(text_of(SAMPLES[name]), encoding="utf-8")
    assert registry.format_of(path).name == name


@pytest.mark.parametrize("parents", [False, True])
@pytest.mark.parametrize("rotation", ["Quaternion", "XYZ", "ZXY"])
@pytest.mark.parametrize("space", ["Global", "Local"])
def test_motive_bones_make_a_skeleton_with_the_recorded_poses(read, space, rotation, parents):
    take, warnings = read(samples.motive(space, rotation, parents))
    skeleton, points, turns = take.skeleton, oracle_points(take), world_pose(take).rotations
    for name, (place, turn) in samples.bone_poses()[1].items():
        joint, parent = skeleton.index(name), samples.BONES[name]
        assert skeleton.parents[joint] == skeleton.indices.get(parent, -1)
        assert skeleton[joint].translates == (parent is None)
        np.testing.assert_allclose(points[:, joint], place, atol=1e-6)
        assert (Rotation.from_quat(turns[:, joint].T, scalar_first=True) * turn.inv()).magnitude().max() < 1e-6
    assert np.flatnonzero(~joint_seen(take, "Sword")).tolist() == [4, 5]
    assert_marker(take, "Ann:Tête", gappy(5))
    assert (take.space, take.fps, warnings) == (Space("y", 100.0), 120, "")


@pytest.mark.parametrize(
    ("rate", "labels"),
    [
        ("120", ["15:26:46:29", "15:26:47:00", "15:26:47:01"]),
        ("120", ["23:59:59:28", "23:59:59:29", "00:00:00:00"]),
        ("119.88", ["01:00:59;29", "01:01:00;02", "01:01:00;03"]),
        ("100", ["09:00:00:24", "09:00:01:00", "09:00:01:01"]),
    ],
)
def test_motive_frames_keep_their_timecodes(read, rate, labels):
    take, _ = read(samples.motive(rate=rate, timecodes=[f"{label}.0{n}" for label in labels for n in range(4)]))
    assert list(map(take.timebase.timecode, range(FRAMES))) == [f"{label}.{n}" for label in labels for n in range(4)]


def test_every_section_of_a_vicon_file_is_kept(read):
    take, warnings = read(samples.vicon())
    assert (take.frames, take.fps, take.space) == (FRAMES, 100, Space("z", 0.1)) and "helical" in warnings
    assert_marker(take, "Ann:Tête", gappy(5, 900))
    pose = world_pose(take)
    np.testing.assert_allclose(pose.positions[:, 0].T, track(3, 900), atol=1e-6)
    np.testing.assert_allclose(
        Rotation.from_quat(pose.rotations[:, 0].T, scalar_first=True).as_rotvec(), track(2), atol=1e-6
    )
    np.testing.assert_allclose(take.curves["Ann:LKneeAngles Y", "value"], track(1, 40)[:, 1], atol=1e-6)
    assert take.events == (Event("Foot Strike", 5, "Left"),)
    assert (take.analog.names, take.analog.units) == (("Plate - Force Fx", "Plate - Force Fz"), ("N", "N"))
    assert take.analog.values[0, 1].tolist() == [2, 2.5, 3, 3.5]


@pytest.mark.parametrize("gap", ["0.000", "NULL", "lost"])
@pytest.mark.parametrize("captions", [True, False])
@pytest.mark.parametrize("clocks", [("Frame", "Time"), ("Frame",), ("Time",), ()])
def test_qualisys_with_any_of_its_export_options(read, clocks, captions, gap):
    take, warnings = read(text_of(samples.qualisys(clocks, captions, gap), "\t"))
    assert_marker(take, "Tête", gappy(5, 900))
    assert (take.fps, take.space.cm_per_unit, take.events, warnings) == (120, 0.1, (Event("Jump", 3),), "")


def test_qualisys_columns_go_by_their_captions(read):
    rows = [row[:2] + row[:1:-1] if len(row) == 8 else row for row in samples.qualisys()]
    assert_marker(read(rows)[0], "Tête", gappy(5, 900))


def test_an_externally_triggered_qualisys_file_needs_times(read):
    assert read(samples.qualisys(rate="EXT"))[0].fps == 120
    with pytest.raises(FileError, match="states no frame rate"):
        read(samples.qualisys(("Frame",), rate="EXT"))


def test_face_rows_are_placed_by_timecode_through_midnight_and_dropped_frames(read):
    take, _ = read(samples.face([57, 58, 59, 61, 62], second=86399, fraction=".250"))
    assert [take.fps, take.timebase.timecode(0), take.timebase.timecode(5)] == [60, "23:59:59:57", "00:00:00:02"]
    np.testing.assert_allclose(take.curves[JAW][1:], (np.arange(58, 63) - 0.25) / 100)
    assert read(samples.face(range(20, 40), nominal=30))[0].fps == 30


def test_a_lost_face_is_a_gap(read):
    rows = samples.face([*range(50, 60), *range(80, 90)])
    rows[3] = [rows[3][0], 0]
    take, warnings = read(rows)
    assert np.flatnonzero(np.isnan(take.curves[JAW])).tolist() == [2, *range(10, 30)] and "gaps" in warnings


def test_a_table_from_anywhere_gives_markers_and_scalar_channels(read):
    take, warnings = read(samples.plain())
    assert (take.markers, take.scalars, take.fps, take.space.cm_per_unit) == (("Tête",), ("grip",), 50, 0.1)
    assert_marker(take, "Tête", gappy(5, 900))
    assert "left out: note" in warnings


@pytest.mark.parametrize("rate", [Fraction(30), Fraction(30000, 1001), Fraction(120), Fraction(25, 2)])
def test_rounded_times_give_the_rate_and_leave_the_values(read, rate):
    take, _ = read([["Time (ms)", "a"], *([round(1000 * n / rate), n] for n in range(400) if n != 7)])
    assert take.timebase.rate == rate
    np.testing.assert_array_equal(take.curves["a", "value"], [np.nan if n == 7 else n for n in range(400)])


def test_a_row_of_units_and_a_note_of_two_lines(read):
    take, _ = read('Time,a x,a y,a z,note\nms,m,m,m,\n0,1,2,3,"one\ntwo"\n10,1,2,3,\n')
    assert (take.frames, take.fps, take.markers, take.space.cm_per_unit) == (2, 100, ("a",), 100)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_note_beside_the_last_row_is_left_out(read, name):
    *rows, last = filter(None, SAMPLES[name])
    take, warnings = read([*rows, [*last, "", "checked"]])
    assert_same_motion(take, read(SAMPLES[name])[0])
    assert "left out" in warnings


def test_uneven_times_are_resampled(read):
    times = np.arange(100) / 50 + np.random.default_rng(0).uniform(0, 0.005, 100)
    take, warnings = read([["t", "a"], *zip(times, times)])
    np.testing.assert_allclose(take.curves["a", "value"][:-1], times[0] + np.arange(99) / take.fps)
    assert "resampled" in warnings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Time,a\n0,1\n1,x\n2,1\n", "line 3: expected a number in column 2, not 'x'"),
        ("Time,a\n0,1\n1,1,5\n2,1\n", "line 3: the row has 3 cells"),
        ("Time;a\n0.5;1.5\n1.5;1,234\n", "line 3: 1,234 in column 2 may be decimals or thousands"),
        ("Time;a\n0;474.694\n1;1.440.857\n", "taken the decimal point for a thousands mark"),
        ("Frame,a\n0,1\n2000000000,1\n", "line 3: the frame numbers jump"),
        ("1,2,3\n4,5,6\n", "export it with its header"),
        ("Time,a\n", "no rows of numbers"),
        ("NO_OF_FRAMES\t1\nDATA_INCLUDED\t6D\n", "line 2: holds 6D data"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(read, text, message):
    with pytest.raises(FileError, match=message):
        read(text)


def test_a_cut_last_row_is_left_out_with_a_warning(read):
    take, warnings = read("Time,a,b\n0,1,2\n0.1,1,2\n0.2,1")
    assert take.frames == 2 and "line 4: the last row is incomplete" in warnings


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files_give_a_take_or_a_plain_error(read, name):
    assert_survives_damage(read, text_of(SAMPLES[name]))


def assert_survives_damage(read, text, rounds=150):
    chance, opened = random.Random(len(text)), 0
    for _ in range(rounds):
        pieces = re.split(r"([,\n])", text)
        at = chance.randrange(len(pieces) // chance.choice([1, 4]))
        junk = chance.choice(["", '"', "-1", "0", "9e99", "2000000000", "nan", "\n", "\0", "x", ",,,", "1e-320"])
        pieces[at : at + chance.choice([1, 1, 3, 30, len(pieces)])] = [junk]
        try:
            take, _ = read("".join(pieces))
        except FileError as error:
            assert "take.csv" in str(error) and "valid value" not in str(error)
        else:
            opened += 1
            assert take.frames > 0 and all(len(curve) == take.frames for curve in take.curves.values())
    assert opened


@needs_corpus
@pytest.mark.parametrize(
    ("name", "expected", "channel", "first"),
    [
        ("motive_rigid_body.csv", (250, 120, 1, 9, 0), ("Rigid Body 1", "tz"), 0.076611),
        ("nexus_run.csv", (810, 100, 0, 29, 0), ("Courir:361", "pz"), 1676),
        ("qualisys_two_markers.tsv", (720, 120, 0, 2, 0), ("right_ankle", "px"), 1501.102),
        ("livelinkface_take.csv", (680, 60, 0, 0, 61), ("EyeBlinkLeft", "value"), 0.01827),
    ],
)
def test_real_exports(name, expected, channel, first):
    (take,) = registry.read(CORPUS / "exports" / name).takes
    assert (take.frames, take.fps, len(take.skeleton), len(take.markers), len(take.scalars)) == expected
    assert take.curves[channel][0] == pytest.approx(first, abs=1e-5)
