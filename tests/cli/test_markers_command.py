import csv
import json

import pytest

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.model.markers import marker_positions, with_markers
from tests.builders import swaying_take
from tests.marked_walk import FILL, GAP, SLIP, marked_walk, solved_walk


def saved(take, folder):
    mocap_studio.save(take, path := folder / "walk.mocap")
    return str(path)


def test_the_table_has_a_row_for_each_marker(tmp_path, capsys):
    assert main(["markers", saved(marked_walk(), tmp_path)]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert len(rows) == 43 and ["LTOE", "91%", "1", "20", "0"] in rows and ["LWRA", "87%", "0", "0", "30"] in rows


def test_residuals_leave_as_json_and_csv(tmp_path, capsys):
    take = with_markers(solved_walk(), ['=A1,"x"'], marker_positions(solved_walk(), names=["C7"]))
    assert main(["markers", saved(take, tmp_path), "--json", "--residuals", str(tmp_path / "r.csv")]) == 0
    markers = {marker["name"]: marker for marker in json.loads(capsys.readouterr().out)["takes"][0]["markers"]}
    assert markers["LTOE"]["gaps"] == [list(GAP)] and markers["LWRA"]["filled"] == [list(FILL)]
    assert SLIP[0] <= markers["RKNE"]["residual_max_frame"] <= SLIP[1]
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))
    assert [row["frame"] for row in rows] == list(map(str, range(240))) and list(rows[0])[-1] == '\'=A1,"x"'
    assert rows[GAP[0]]["LTOE"] == "" and float(rows[SLIP[0]]["RKNE"]) == pytest.approx(12, abs=0.15)


@pytest.mark.parametrize(
    ("make", "name", "words"),
    [(swaying_take, "r.csv", "no markers"), (marked_walk, "r.csv", "Solve it"), (solved_walk, "walk.mocap", "input")],
)
def test_refusals_write_nothing(tmp_path, capsys, make, name, words):
    source = saved(make(), tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    assert main(["markers", source, "--residuals", str(tmp_path / name)]) == 2
    assert words in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in tmp_path.glob("*.*")}


def test_residuals_replace_their_own_kind_and_no_capture(tmp_path, capsys):
    words = ["markers", saved(solved_walk(), tmp_path), "--residuals"]
    assert main([*words, str(tmp_path / "r.csv")]) == main([*words, str(tmp_path / "r.csv")]) == 0
    (tmp_path / "dots.csv").write_text("frame,time,A_x,A_y,A_z\n0,0,1,2,3\n1,0.1,1,2,3\n")
    mocap_studio.save(swaying_take(), tmp_path / "run.bvh")
    for capture in (tmp_path / "run.bvh", tmp_path / "dots.csv"):
        before = capture.read_bytes()
        assert main([*words, str(capture)]) == 2 and capture.read_bytes() == before
        assert "holds a take" in capsys.readouterr().err
