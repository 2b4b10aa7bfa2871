"""TRC and CSM, and what holds for them and C3D alike."""

import csv
import tracemalloc
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from mocap_studio.algorithms.space.marker_guess import guess_marker_space
from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.model.markers import marker_curves, marker_positions
from mocap_studio.model.space import Space
from mocap_studio.model.timebase import Timebase
from tests.builders import CORPUS, marker_take, needs_corpus, oracle_points, swaying_take
from tests.formats.c3d_files import DEC, MIPS, c3d_bytes, gait_trial

SUFFIXES = [".c3d", ".trc", ".csm"]
TRC = """PathFileType|4|(X/Y/Z)|walk.trc
DataRate|CameraRate|NumFrames|NumMarkers|Units|OrigDataRate|OrigDataStartFrame|OrigNumFrames
100.0|100.0|3|2|mm|60|1|999
Frame#|Time|L ASI|||Zoé||
||X1|Y1|Z1|X2|Y2|Z2

23|0.23|10.5|980.0|-120.0|11.0|978.5|118.0
24|0.24||||11.2|978.6|118.1
25|0.25|10.7|980.2|-120.2|||
""".replace("|", "\t")
CSM = """$Filename walk.csm
$Comments
Order a pizza
$FirstFrame 23
$LastFrame 25
$Rate 100.0
$Lens wide
$Order
L_ASI
Zoé
$Points
23 10.5 980.0 -120.0  11.0 978.5 118.0
24 DROPOUT  11.2 978.6 118.1
25 10.7 980.2 -120.2  DROPOUT
"""
GAP = [np.nan] * 3
POSITIONS = np.array(
    [[[10.5, 980, -120], [11, 978.5, 118]], [GAP, [11.2, 978.6, 118.1]], [[10.7, 980.2, -120.2], GAP]]
).T
SAVINGS = {
    "plain": str.encode,
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "decimal commas": lambda text: text.replace(".", ",").encode(),
    "no last line end": lambda text: text[:-1].encode(),
    "trailing tabs": lambda text: text.replace("\n", "\t\t\n").encode(),
    "padded": lambda text: text.replace("\t", "\t  ").encode(),
    "short rows": lambda text: text.replace("\t\t\t\n", "\n").replace("\n\n", "\n").encode(),
    "NaN": lambda text: text.replace("\t\t\t\t", "\tNaN\tNaN\tNaN\t").replace("DROPOUT", "dropout").encode(),
    "zeros": lambda text: text.replace("\t\t\t\t", "\t0\t0\t0\t").replace("$Points", "$POINTS").encode(),
}


def reading_of(tmp_path, content, **options):
    """Under a misleading name."""
    path = tmp_path / "take.dat"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return registry.read(path, ReadOptions(**options))


def saved(take, path):
    registry.write(take, path)
    reading = registry.read(path)
    assert all("markers leap" in text for text in reading.warnings)  # as some do here, in a wrong unit
    return reading.takes[0]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("text", [TRC, CSM], ids=["TRC", "CSM"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, text, saving):
    reading = reading_of(tmp_path, SAVINGS[saving](text))
    take = reading.takes[0]
    assert not reading.warnings
    assert (take.markers[1], take.fps, take.timebase.first_frame, take.space.unit_name) == ("Zoé", 100, 22, "mm")
    np.testing.assert_array_equal(marker_positions(take), POSITIONS)


@pytest.mark.parametrize(("separator", "point", "quote"), [(";", ",", ""), (",", ".", ""), ("\t", ".", '"')])
def test_trc_that_a_spreadsheet_saved(tmp_path, separator, point, quote):
    rows = [(line.replace(".", point).split("\t") + [""] * 8)[:8] for line in TRC.splitlines()]
    text = "".join(separator.join(quote + cell + quote for cell in row) + "\n" for row in rows)
    np.testing.assert_array_equal(marker_positions(reading_of(tmp_path, text).takes[0]), POSITIONS)


@pytest.mark.parametrize(
    ("text", "frames", "warning"),
    [
        (TRC[:-7], 2, "line 9: the last row is incomplete"),
        (TRC.replace("\t3\t2", "\t2000000000\t2"), 3, "says 2000000000 frames"),
        (TRC.replace("\tmm", "\tfurlongs"), 3, "mm is a guess"),
        (TRC.replace("\t3\t2", "\t3\t3").replace("118.0", "118.0\t1\t2\t3"), 3, "unlabelled points"),
        (CSM + "26 DROPOUT DROPOUT\n28 1 2 3 4 5 6\n", 6, "that of frame 27"),
        (CSM.replace("$Rate", "$Speed"), 3, "60 fps is assumed"),
    ],
)
def test_what_is_amiss_is_warned_of(tmp_path, text, frames, warning):
    reading = reading_of(tmp_path, text)
    assert reading.takes[0].frames == frames
    assert warning in reading.warnings[0]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (TRC.replace("978.6", "oh"), "line 8: expected a number, not 'oh'"),
        (TRC.replace("118.1", "118.1\t7"), "line 8: the row has 9 numbers"),
        (TRC.replace("100.0", "0"), "line 3: '0' is not a usable frame rate"),
        (TRC.replace("Zoé", "M\t\t\t" * 4000) + "1\t0\n" * 100_000, "far fewer cells"),
        (CSM.replace("24 DROPOUT", "24"), "line 13: the row has 4 numbers"),
        (CSM.replace("$Order", "$Names"), "line 11: .Order"),
    ],
    ids=range(6),
)
def test_a_broken_file_is_refused_with_place_and_cause(tmp_path, text, error):
    with pytest.raises(FileError, match=error):
        reading_of(tmp_path, text)


def test_a_stated_rate_rescues_a_file_without_one(tmp_path):
    assert reading_of(tmp_path, TRC.replace("100.0", "0"), fps=50).takes[0].fps == 50


def test_trc_keeps_to_the_rules_of_opensim(tmp_path):
    take = reading_of(tmp_path, TRC).takes[0]
    assert saved(take, tmp_path / "out.trc").timebase == take.timebase
    lines = [line.split("\t") for line in (tmp_path / "out.trc").read_text("utf-8").splitlines()]
    assert [lines[n] for n in (1, 3, 4)] == [TRC.splitlines()[n].split("\t") for n in (1, 3, 4)]
    assert lines[7] == ["24", "0.240000", "", "", "", "11.200000", "978.600000", "118.100000"]
    assert lines[8][5:] == ["NaN"] * 3


def test_csm_is_millimetres_with_z_up_and_no_spaces_in_names(tmp_path):
    take = replace(marker_take(1), curves=marker_curves(["L A", "L_A"], np.arange(6.0).reshape(2, 3, 1).swapaxes(0, 1)))
    warnings = registry.write(take, tmp_path / "out.csm")
    assert any("'L A' to 'L_A'" in warning for warning in warnings)
    words = (tmp_path / "out.csm").read_text().split()
    assert words[-11:-7] == ["$Order", "L_A", "L_A#2", "$Points"]
    assert list(map(float, words[-6:])) == [0, -20, 10, 30, -50, 40]


@pytest.mark.parametrize("space", [Space("z", 100), Space("y", 5.6444)], ids=str)
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_gaps_numbering_and_a_marker_at_the_origin_survive(tmp_path, suffix, space):
    take = replace(marker_take(60), space=space, timebase=Timebase(Fraction(120)).from_frame(100))
    positions = marker_positions(take)
    positions[:, :, 0], positions[:, :, 1], positions[:, 1, 2] = 0, np.nan, np.nan
    again = saved(take.with_curves(marker_curves(take.markers, positions)), tmp_path / f"out{suffix}")
    written = again.space if suffix == ".csm" else replace(again.space, up=space.up)
    assert (again.markers, again.timebase) == (take.markers, take.timebase)
    np.testing.assert_allclose(written.to_stage(marker_positions(again)), space.to_stage(positions), 1e-6, 1e-4)


@pytest.mark.parametrize("rate", [Fraction(30000, 1001), Fraction(30), Fraction(120)], ids=str)
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_skeleton_leaves_as_points_with_its_count_and_last_pose(tmp_path, suffix, rate):
    for frames in (1, 2, 3, 29, 30, 31, 100, 199, 200):
        take = replace(swaying_take(frames), timebase=Timebase(rate))
        again = saved(take, tmp_path / f"out{suffix}")
        assert (again.frames, again.timebase.rate, again.markers) == (frames, rate, take.skeleton.names)
        last = marker_positions(again)[..., -1]
        last = again.space.to_stage(last) if suffix == ".csm" else last
        np.testing.assert_allclose(last, oracle_points(take)[-1, : len(take.skeleton)].T, atol=1e-4)


@pytest.mark.parametrize(
    ("suffix", "whole"),
    [
        (".trc", TRC.encode()),
        (".csm", CSM.encode()),
        (".c3d", gait_trial(events=[("RHS", 1.2)])[0]),
        (".c3d", gait_trial(processor=DEC, scale=0.5)[0]),
        (".c3d", c3d_bytes(np.ones((4, 1, 4)), processor=MIPS, rotations=np.tile([*np.eye(4).flat, 1], (4, 2, 1)))),
    ],
    ids=["TRC", "CSM", "Intel", "DEC", "rotations"],
)
def test_cut_and_altered_files_are_refused_or_can_be_saved(tmp_path, suffix, whole):
    random, path, opened = np.random.default_rng(5), tmp_path / f"broken{suffix}", 0
    tracemalloc.start()
    try:
        for attempt in range(40):
            raw = np.frombuffer(whole, np.uint8).copy()
            raw[random.integers(0, min(len(raw), random.choice([24, 1400, 9000])), 3)] = random.integers(0, 256, 3)
            path.write_bytes(raw.tobytes() if attempt % 4 else whole[: random.integers(len(whole))])
            try:
                registry.glance(path)
                take = registry.read(path).takes[0]
            except FileError as error:
                assert path.name in str(error)
                continue
            if take.curves:
                opened += 1
                assert saved(take, tmp_path / f"again{suffix}").frames == take.frames
        assert opened and tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("unit", [0.1, 1, 100])
@pytest.mark.parametrize("up", "xyz")
def test_the_space_of_a_walking_cloud_is_guessed(up, unit):
    random = np.random.default_rng(0)
    cloud = (
        random.uniform([-25, 2, -15], [25, 175, 15], (40, 3)).T[..., None]
        + np.outer([1, 0, 2], range(-50, 150))[:, None]
    )
    cloud[:, random.random((40, 200)) < 0.1] = np.nan
    assert guess_marker_space(Space(up, unit).from_stage(cloud)) == Space(up, unit, guessed=True)


def test_an_unseen_cloud_gets_the_usual_space():
    assert guess_marker_space(np.full((3, 2, 5), np.nan), usual_up="z") == Space("z", 0.1, guessed=True)


@needs_corpus
def test_real_files_give_the_figures_of_independent_readers():
    with (CORPUS / "expected.tsv").open() as table:
        expected = {CORPUS / row["file"]: row for row in csv.DictReader(table, delimiter="\t")}
    for path in (path for folder in ("c3d", "trc", "csm", "bodies") for path in (CORPUS / folder).iterdir()):
        take = registry.read(path).takes[0]
        assert take.space.up == "y" or path.parent.name != "bodies"
        if row := expected.get(path):
            distances = np.linalg.norm(marker_positions(take), axis=0) * take.space.cm_per_unit
            found = take.frames, take.fps, len(take.markers), np.isfinite(distances).sum(), np.nanmean(distances)
            assert found == pytest.approx([float(figure) for figure in list(row.values())[1:]], rel=1e-5), path.name
