"""A timecode that counts at another rate than the take's frames imply."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.formats import registry
from mocap_studio.formats.c3d.parameters import Parameters
from mocap_studio.model.timebase import Timebase
from tests.builders import do, marker_take
from tests.formats.c3d_files import c3d_bytes

NTSC = Fraction(1000, 1001)
SECONDS = 10 * 3600 + 20 * 60 + 30
CLOCKS = {
    "10:20:30:12.0": Timebase(Fraction(120), 0, SECONDS + Fraction(1, 2), False, Fraction(24)),
    "10:20:30:12.3": Timebase(Fraction(120), 7, SECONDS + Fraction(63, 120), False, Fraction(24)),
    "10:20:30:18.0": Timebase(Fraction(100), 0, SECONDS + Fraction(3, 4), False, Fraction(24)),
    "10:20:30:15": Timebase(Fraction(24), 0, SECONDS + Fraction(1, 2), False, Fraction(30)),
    "01:00:00;00.0": Timebase(120 * NTSC, 0, 107892 / (30 * NTSC), True),
    "00:01:00;02.0": Timebase(Fraction(100), 0, 1800 / (30 * NTSC), True, 30 * NTSC),
}


def labels(take):
    return [take.timebase.timecode(frame) for frame in range(take.frames)]


def vicon(folder, fps=120.0, **changed):
    group = {"USED": 1, "RATE": 24, "TIMECODES": [[10, 20, 30, 12]], "FIELD_NUMBERS": [[1, 0]]} | changed
    parameters = {f"TIMECODE:{key}": value for key, value in group.items()} | {"POINT:RATE": fps}
    (folder / "in.c3d").write_bytes(c3d_bytes(np.ones((240, 1, 4)), parameters))
    return registry.read(folder / "in.c3d").takes[0]


def test_a_c3d_shows_its_timecode_as_stated(tmp_path, capsys):
    take = vicon(tmp_path)
    assert labels(take)[0:61:12] == [
        f"10:20:{end}" for end in ("30:12.0", "30:14.2", "30:16.4", "30:19.1", "30:21.3", "31:00.0")
    ]
    assert take.timebase.frame_of("10:20:31:00", take.frames) == 60
    main(["info", str(tmp_path / "in.c3d")])
    assert "10:20:30:12.0 at 24 fps" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("fps", "changed", "label"),
    [
        (120.0, {"RATE": 29.97}, "10:20:30:12.0"),
        (119.88, {"RATE": 24}, "10:20:30:12.0"),
        (100.0, {"RATE": 30, "DROP_FRAMES": 1}, "10:20:30;12.0"),
        (120.0, {"FIELD_NUMBERS": [[1, 1]]}, "10:11:24:08.4"),
    ],
)
def test_other_timecode_groups(fps, changed, label, tmp_path):
    assert vicon(tmp_path, fps, **changed).timebase.timecode(0) == label


@pytest.mark.parametrize(
    ("step", "label"),
    [
        ("trim start=7", "10:20:30:13.2"),
        ("retime speed=2", "10:20:30:12.0"),
        ("resample fps=100", "10:20:30:12.0"),
        ("resample fps=30", "10:20:30:12.0"),
        ("resample fps=24", "10:20:30:12"),
    ],
)
def test_edits_keep_the_rate(step, label, tmp_path):
    timebase = do(vicon(tmp_path), step).take.timebase
    assert (timebase.timecode(0), timebase.timecode_rate) == (label, 24)


def test_resampling_keeps_an_implied_rate_only_where_there_is_a_timecode():
    assert Timebase(Fraction(24), 0, SECONDS + Fraction(1, 2)).at_rate(Fraction(60)).timecode(0) == "10:20:30:12.0"
    assert Timebase(Fraction(24)).from_frame(12).at_rate(Fraction(60)).timecode(0) == "00:00:00:30"


@pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
@pytest.mark.parametrize("label", CLOCKS)
@pytest.mark.parametrize("suffix", [".c3d", ".fbx", ".csv", ".mocap"])
def test_every_frame_keeps_its_label_in_a_file(label, suffix, tmp_path):
    take = replace(marker_take(60), timebase=CLOCKS[label])
    mocap_studio.save(take, tmp_path / f"out{suffix}")
    assert labels(take)[0] == label
    assert labels(mocap_studio.load(tmp_path / f"out{suffix}")) == labels(take)


@pytest.mark.parametrize("label", CLOCKS)
def test_the_timecode_group_alone_gives_the_clock(label, tmp_path):
    take, path = replace(marker_take(60), timebase=CLOCKS[label]), tmp_path / "out.c3d"
    registry.write(take, path)
    path.write_bytes(path.read_bytes().replace(b"MOCAP_STUDIO", b"OTHER_MAKERS"))
    found = registry.read(path).takes[0].timebase
    assert found.timecode_rate == take.timebase.timecode_rate
    assert abs(found.start - take.timebase.start) < 1e-3


def test_ezc3d_finds_the_timecode_after_a_trim(tmp_path):
    registry.write(do(vicon(tmp_path), "trim start=7").take, tmp_path / "out.c3d")
    group = pytest.importorskip("ezc3d").c3d(str(tmp_path / "out.c3d"))["parameters"]["TIMECODE"]
    found = [np.ravel(group[key]["value"]).tolist() for key in ("RATE", "TIMECODES", "FIELD_NUMBERS")]
    assert found == [[24], [10, 20, 30, 14], [11, 0]]


def test_a_take_put_at_time_0_leaves_no_stale_group(tmp_path):
    registry.write(replace(vicon(tmp_path), timebase=Timebase(Fraction(120))), tmp_path / "out.c3d")
    kept = registry.read(tmp_path / "out.c3d").takes[0].extras["c3d"]["parameters"]
    assert "TIMECODE" not in Parameters.from_json(kept).groups


def test_trc_says_that_it_loses_the_rate(tmp_path):
    assert "timecode's rate (24 fps)" in registry.write(vicon(tmp_path), tmp_path / "out.trc")[0]
