"""Our own CSV, of channels and of world positions."""

import csv
import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from mocap_studio.cli import main
from mocap_studio.formats import registry
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from mocap_studio.model.timebase import Timebase
from mocap_studio.operations.skeleton.renaming import renamed
from tests.builders import marker_take, oracle_points, swaying_take, with_recordings
from tests.formats.test_tables import assert_survives_damage

NAMES = ["=SUM(A1)", "+1", "-x", "@me", "\t=1", "007", "'", "'a'", "a ", "a;=1+1", "a,'b", 'a"b', "a\nb", "Mar1"]
NAMES += ["TRUE", "Time", "a.x", "a.tx", "a.value", "#Joint", "左手", "Timecode", "BlendShapeCount"]
BOTH = pytest.mark.parametrize("name", ["CSV channels", "CSV positions"])


def there_and_back(take, path, name="CSV channels"):
    registry.write(take, path, format=registry.format_named(name))
    reading = registry.read(path)
    assert not reading.warnings
    return reading.takes[0]


def rich_take():
    take = with_recordings(swaying_take(24))
    turned = replace(take.skeleton[1], pre_rotation=(0.6, 0.8, 0.0, 0.0), post_rotation=(0.0, 0.0, 0.6, 0.8))
    rate = Fraction(30000, 1001)
    return replace(
        take,
        skeleton=take.skeleton.with_joint(1, turned),
        curves={**take.curves, Channel("Joint0", "seen"): (np.arange(24) != 3) * 1.0},
        timebase=Timebase(rate, 17, 1_234_567 / rate, drop_frame=True),
        space=Space("z", 5.6444),
    )


def assert_close(back, take):
    assert (back.skeleton, back.timebase, back.space) == (take.skeleton, take.timebase, take.space)
    assert back.curves.keys() == take.curves.keys()
    for channel, samples in take.curves.items():
        np.testing.assert_allclose(back.curves[channel], samples, atol=1e-6)


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_channels_come_back_with_their_skeleton_gaps_and_timecode(tmp_path, suffix):
    assert registry.format_for(tmp_path / f"a{suffix}").name == "CSV channels"
    assert_close(there_and_back(rich_take(), tmp_path / f"a{suffix}"), rich_take())


def test_channels_survive_a_spreadsheet_in_another_locale(tmp_path):
    registry.write(rich_take(), path := tmp_path / "a.csv")
    rows = list(csv.reader(path.read_text().splitlines()))
    rows = [[c.replace(".", ",") if re.fullmatch(r"[-\d.]+", c) else c for c in row] for row in rows]
    path.write_text("".join(";".join(row) + ";" * (len(rows[-1]) - len(row)) + "\n" for row in rows))
    assert_close(registry.read(path).takes[0], rich_take())


def test_positions_are_a_plain_table_of_the_world(tmp_path):
    take = with_recordings(swaying_take(24))
    registry.write(take, source := tmp_path / "a.csv")
    path = tmp_path / "b.csv"
    assert not main(["convert", str(source), str(path), "--format", "CSV positions"])
    rows = list(csv.DictReader(path.read_text().splitlines()))
    np.testing.assert_allclose([float(row["Joint5.y"]) for row in rows], oracle_points(take)[:, 5, 1], atol=1e-4)
    assert [row["LASI.x"] for row in rows[8:10]] == ["", ""]
    assert registry.format_of(path).name == "CSV positions"
    (back,) = registry.read(path).takes
    assert (back.markers, back.scalars) == (take.skeleton.names + take.markers, take.scalars)


@BOTH
@pytest.mark.parametrize("old", ["Joint1", "LASI", "JawOpen"])
def test_names_never_become_formulas_and_come_back(tmp_path, name, old):
    for new in NAMES:
        take = renamed(with_recordings(swaying_take(3)), {old: new})
        back = there_and_back(take, path := tmp_path / "a.csv", name)
        assert (back.skeleton.names + back.markers, back.scalars) == (take.skeleton.names + take.markers, take.scalars)
        for cell in re.split(r"[,;\t\n]", path.read_text(encoding="utf-8-sig")):
            assert not re.match(r'[\s"]*([=+@]|-(?![\d.e-]+$))', cell), new


@BOTH
@pytest.mark.parametrize("rate", [Fraction(30000, 1001), Fraction(30), Fraction(120)])
def test_the_frame_count_and_the_last_pose_survive(tmp_path, name, rate):
    for frames in (1, 2, 3, 29, 30, 31, 199, 200):
        take = marker_take(frames, rate)
        back = there_and_back(take, tmp_path / "a.csv", name)
        assert (back.frames, back.timebase) == (frames, take.timebase)
        np.testing.assert_allclose(marker_positions(back), marker_positions(take), atol=1e-6)


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_a_take_or_a_plain_error(tmp_path):
    def read(text):
        path.write_text(text)
        return registry.read(path).takes[0], ""

    registry.write(rich_take(), path := tmp_path / "take.csv")
    assert_survives_damage(read, path.read_text())
