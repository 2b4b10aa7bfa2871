"""BVH as programs and people save it, and as accidents leave it."""

import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel, Skeleton
from tests.builders import CORPUS, assert_same_motion, needs_corpus, oracle_points, swaying_take

HEAD = """HIERARCHY
ROOT Hips
{
  OFFSET 0.0 0.0 0.0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation
  JOINT Arm
  {
    OFFSET 1.0 10.0 -2.5
    CHANNELS 3 Zrotation Xrotation Yrotation
    JOINT Hand
    {
      OFFSET 0.0 20.0 0.0
      CHANNELS 6 Xposition Yposition Zposition Xrotation Yrotation Zrotation
      End Site
      {
        OFFSET 0.0 5.0 0.0
      }
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.008333
"""
TABLE = np.array([[0, -7.5, 3, 30, 40, 50, 30, 40, 50, 1, 21, 2, -4, 5, 6.25]]) + np.array([[0], [0.5], [1]])
FIRST_ROW_LINE = HEAD.count("\n") + 1


def rows(style="%.4f", separator=" ", table=TABLE):
    return "".join(separator.join(style % value for value in row) + "\n" for row in table)


TEXT = HEAD + rows()


@pytest.fixture
def read(tmp_path):
    def reading(content, **options):
        path = tmp_path / "in.bvh"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        found = registry.read(path, ReadOptions(**options))
        return found.takes[0], " ".join(found.warnings)

    return reading


@pytest.fixture
def resaved(tmp_path):
    def through_a_file(take):
        registry.write(take, tmp_path / "out.bvh")
        return registry.read(tmp_path / "out.bvh").takes[0]

    return through_a_file


def table_of(take):
    return np.array([take.curves[channel] for channel in take.skeleton.channels]).T


def test_each_joint_has_its_own_order_and_channels(read, resaved):
    take, warnings = read(TEXT)
    hips, arm = (Rotation.from_euler(order, [30, 40, 50], degrees=True) for order in ("ZYX", "ZXY"))
    hand = np.array([0, -7.5, 3]) + hips.apply([1, 10, -2.5]) + (hips * arm).apply([1, 21, 2])
    assert np.allclose(world_pose(take).positions[:, 2, 0], hand)
    assert (take.name, take.fps, warnings) == ("in", 120, "")
    assert np.array_equal(table_of(take), TABLE)
    assert_same_motion(resaved(take), take)


DIALECTS = {
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "tabs": re.sub(" +", "\t", TEXT),
    "no-break spaces": TEXT.replace(" ", "\xa0"),
    **{encoding: TEXT.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32")},
    "lower case": re.sub(r"[A-Z]{4,}|End Site|Frame|Time|[XYZ](?=[pr])", lambda word: word[0].lower(), TEXT),
    "braces beside names": re.sub(r"\n\s*\{", " {", TEXT),
    "a word after End Site": TEXT.replace("End Site", "End Site Tip"),
    "title": "Shoot day 2\n# exported\n\n" + TEXT,
    "comments": TEXT.replace("MOTION", "# the motion\nMOTION // rows") + "# end\n",
    "empty lines": TEXT.replace("\n", "\n \n"),
    "end-of-file mark": TEXT + "\x1a",
    "padding": TEXT + "\0" * 100,
    "no final newline": TEXT.rstrip(),
    "decimal commas": TEXT.replace(".", ","),
    "commas between": HEAD + rows(separator=","),
    "semicolons between": HEAD + rows(separator=";").replace(".", ","),
    "exponents": HEAD + rows("%.6E"),
    "shortest spelling": HEAD + rows("%g"),
    "plus signs": HEAD + rows("%+.2f"),
    "typeset minus": TEXT.replace("-", "\u2212"),
    "tight colons": TEXT.replace(": ", ":"),
    "no frame count": TEXT.replace("Frames: 3\n", ""),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_read_the_same(read, dialect):
    take, warnings = read(DIALECTS[dialect])
    assert_same_motion(take, read(TEXT)[0])
    assert not warnings


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["rig:Hips", "Arm.L", "Bip01 Neck", "Zoé’s arm", "End", "a#1", "x{1}", "MOTION"])
def test_names_survive(read, resaved, name, encoding):
    take, _ = read(TEXT.replace("Arm", name).encode(encoding))
    assert resaved(take).skeleton.names == take.skeleton.names == ("Hips", name, "Hand")


def test_repeated_names_are_told_apart_and_written_back(read, resaved, tmp_path):
    take, warnings = read(TEXT.replace("Arm", "Hips").replace("Hand", "Hips_2"))
    assert take.skeleton.names == ("Hips", "Hips_3", "Hips_2") and "Hips_3" in warnings
    assert_same_motion(resaved(take), take)
    assert "Hips_3" not in (tmp_path / "out.bvh").read_text()


def test_several_roots_and_odd_channels(read, resaved):
    more = "ROOT Prop { OFFSET 1 2 3 CHANNELS 3 Yrotation Xscale Zposition JOINT Lid { OFFSET 0 0 0 CHANNELS 0 } }\n"
    take, _ = read(HEAD.replace("MOTION", more + "MOTION") + rows().replace("\n", " 90 2 7\n"))
    assert take.skeleton.roots == (0, 3)
    assert np.allclose(world_pose(take).positions[:, 4, 0], [1, 2, 7])
    assert_same_motion(resaved(take), take)


@pytest.mark.parametrize("declared", [0, 2, 4, 2_000_000_000])
def test_rows_are_trusted_over_the_count(read, declared):
    take, warnings = read(TEXT.replace("Frames: 3", f"Frames: {declared}"))
    assert take.frames == 3 and f"says {declared} frames, but 3" in warnings


@pytest.mark.parametrize("cut", [2, 4, 8, 40])
def test_a_cut_row_is_left_out(read, cut):
    take, warnings = read(TEXT[:-cut])
    assert np.array_equal(table_of(take), TABLE[:2]) and f"line {FIRST_ROW_LINE + 2}" in warnings


def test_numbers_run_together(read):
    take, warnings = read(TEXT.replace("0.0000 -7.5000 3.0000", "0.0-7.5 4.0E-7"))
    assert list(table_of(take)[0, :3]) == [0, -7.5, 4e-7] and f"line {FIRST_ROW_LINE}" in warnings


@pytest.mark.parametrize("word", ["nan", "-inf", "1.#QNAN", "-1.#IND00", "-nan(ind)", "3.4e38"])
def test_missing_values_are_bridged_with_a_warning(read, word):
    take, warnings = read(TEXT.replace("21.5000", word))
    assert np.array_equal(table_of(take), TABLE) and "Hand.ty on frame 1" in warnings


def test_a_missing_angle_is_bridged_the_short_way(read):
    table = TABLE.copy()
    table[:, 3] = 170, np.nan, -170
    assert list(read(HEAD + rows(table=table))[0].curves[Channel("Hips", "rz")]) == [170, 180, -170]


def test_positions_that_add_to_offsets(read):
    table = TABLE.copy()
    table[:, 9:12] = 0.25
    assert "--add-offsets" in read(HEAD + rows(table=table))[1]
    take, warnings = read(HEAD + rows(table=table), add_offsets=True)
    assert take.curves[Channel("Hand", "ty")][0] == 20.25 and not warnings


def test_a_skeleton_without_motion_is_its_rest_pose(read):
    take, warnings = read(HEAD.replace("Frames: 3", "Frames: 0"))
    assert np.allclose(world_pose(take).positions[:, 2, 0], [1, 30, -2.5]) and "rest pose" in warnings


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (bytes(range(256)) * 9, "not a BVH"),
        (HEAD[:200], "cut off"),
        (HEAD, "no frames"),
        (TEXT.replace("21.5000", "oh"), f"line {FIRST_ROW_LINE + 1}: expected a number, not 'oh'"),
        (TEXT.replace("21.5000", "2.1.5"), f"line {FIRST_ROW_LINE + 1}: expected a number"),
        (TEXT.replace("21.5000 ", ""), f"line {FIRST_ROW_LINE + 1}: the row has 14 numbers"),
        (TEXT.replace("21.5000", "1.0 2.0"), f"line {FIRST_ROW_LINE + 1}: the row has 16 numbers"),
        (TEXT.replace("0.008333", "0"), "--in-fps"),
        (TEXT.replace("10.0", "nan", 1), "line 8: OFFSET"),
        (TEXT.replace("3 Zrotation", "3 Yrotation"), "Arm lists Yrotation twice"),
        ("HIERARCHY\n" + "JOINT j\n{\nOFFSET 0 1 0\n" * 600, "500 deep"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_refusals_name_file_place_and_cause(read, content, cause):
    with pytest.raises(FileError, match=r"in\.bvh.*" + re.escape(cause)):
        read(content)


def test_the_line_is_right_deep_in_a_long_file(read):
    with pytest.raises(FileError, match=f"line {FIRST_ROW_LINE + 9000}:"):
        read(HEAD + rows() * 3000 + "1.0 2.0\n" + rows())


@pytest.mark.parametrize(
    ("text", "rate"),
    [
        *[("0.008333", 120), (".0083", 120), ("0.033", 30), ("0.0416", 24), ("0.04", 25), ("0.08", Fraction(25, 2))],
        *[("0.033367", Fraction(30000, 1001)), ("8.333333e-3", 120), ("0.0123", Fraction(10000, 123))],
    ],
)
def test_frame_times(read, resaved, text, rate):
    take, _ = read(TEXT.replace("0.008333", text))
    assert take.timebase.rate == resaved(take).timebase.rate == rate


def test_121_frames_last_a_second(read):
    assert read(HEAD + rows(table=TABLE[[0] * 121]))[0].duration == 1


@pytest.mark.parametrize("rate", [Fraction(30000, 1001), 30, 120])
def test_the_count_and_the_last_pose_survive(resaved, rate):
    for frames in (1, 2, 3, 29, 30, 31, 121, 200):
        take = swaying_take(frames, rate)
        back = resaved(take)
        assert (back.frames, back.timebase.rate) == (frames, rate)
        assert np.allclose(oracle_points(back), oracle_points(take), atol=1e-5)


@pytest.mark.parametrize("decimals", [2, 6, 8, 10])
def test_untouched_values_are_written_as_read(read, resaved, decimals):
    take, _ = read(HEAD + rows(f"%.{decimals}f", table=np.random.default_rng(0).normal(0, 90, (3000, 15))))
    edited = Channel("Arm", "rx")
    back = resaved(take.with_curves({edited: take.curves[edited] / 3}))
    assert all(np.array_equal(back.curves[c], take.curves[c]) for c in take.curves if c != edited)


def test_fixed_rotations_and_any_joint_order_are_written_in_place(resaved):
    take = swaying_take(20, joints=10)
    turns = Rotation.random(20, np.random.default_rng(1)).as_quat(scalar_first=True).reshape(10, 2, 4)
    joints = (
        replace(j, pre_rotation=tuple(a), post_rotation=tuple(b)) for j, (a, b) in zip(take.skeleton.joints, turns)
    )
    take = replace(take, skeleton=Skeleton(tuple(joints)))
    back = resaved(take)
    places = [back.skeleton.index(name) for name in take.skeleton.names]
    assert np.allclose(oracle_points(back)[:, places], oracle_points(take)[:, :10], atol=1e-4)


def test_a_file_cut_anywhere_gives_whole_true_rows_or_an_error(read):
    for length in range(0, len(TEXT), 3):
        try:
            take, warnings = read(TEXT[:length])
        except FileError:
            assert length < len(HEAD) + len(rows(table=TABLE[:1]))
        else:
            assert np.array_equal(table_of(take), TABLE[: take.frames]) and (warnings or take.frames == 3)


@pytest.mark.parametrize("seed", range(3))
def test_an_altered_file_gives_a_sound_take_or_an_error(read, resaved, seed):
    random = np.random.default_rng(seed)
    for _ in range(100):
        content = bytearray(TEXT.encode())
        at = random.integers(len(content))
        content[at : at + random.integers(4)] = random.choice(list(b"{}-.,e9 \n\0\xff#:"), random.integers(4)).tolist()
        try:
            take, _ = read(bytes(content))
        except FileError as error:
            assert "in.bvh" in str(error)
        else:
            assert np.allclose(table_of(resaved(take)), table_of(take))


@needs_corpus
def test_real_files_come_back(resaved):
    for path in sorted((CORPUS / "bvh").iterdir())[::4]:
        take = registry.read(path).takes[0]
        back = resaved(take)
        assert back.skeleton == take.skeleton and np.allclose(table_of(back), table_of(take), rtol=0, atol=1e-9)
