import json

import pytest

from mocap_studio.cli import main
from mocap_studio.project.file.archive import ProjectFile
from tests.projects import write_captures


@pytest.fixture(autouse=True)
def production(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "takes").mkdir()
    write_captures(tmp_path / "takes", "sh1_01", "rom")
    (tmp_path / "takes/list.csv").write_text("Shot;Client ref;Volume;Est. time\nsh1;NR_1;;20\nsh10;NR_2;9x2;30\n")


def test_the_state_of_a_list_and_its_schedule(tmp_path, capsys):
    assert main(["shots", "takes/list.csv", "takes", "--json", "--naming", "{reference}_v1"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [(s["status"], s["file"]) for s in result["shots"]] == [("in work", "NR_1_v1"), ("missing", "NR_2_v1")]
    assert (result["unmatched"], result["days"]) == (["rom"], [{"minutes": 50, "shots": ["sh1", "sh10"]}])
    assert main(["shots", "takes/list.csv", "takes", "--stage", "8x6x5", "--remaining", "--schedule", "s.html"]) == 1
    assert "Exceeds the stage" in capsys.readouterr().out
    page = (tmp_path / "s.html").read_text("utf-8")
    assert "NR_2" in page and "NR_1" not in page


def test_a_project_keeps_its_list_through_edits_and_names_a_delivery(tmp_path):
    assert main(["shots", "takes/list.csv", "takes/sh1_01.bvh", "--stage", "9x9", "-o", "p.mocap"]) == 0
    assert main(["apply", "p.mocap", "-o", "p.mocap", "--do", "smooth"]) == 0
    shots = ProjectFile(tmp_path / "p.mocap").open().shots
    assert (shots.stage, len(shots.shots)) == ("9x9", 2)
    (tmp_path / "spec.toml").write_text('format = "BVH"\nnaming = "{reference}_{shot}"\n')
    main(["deliver", "spec.toml", "p.mocap", "-o", "one"])
    assert main(["deliver", "spec.toml", "takes", "--shots", "takes/list.csv", "-o", "two"]) == 1
    assert [[file.name for file in (tmp_path / out).glob("*.bvh")] for out in ("one", "two")] == [["NR_1_sh1.bvh"]] * 2
    assert "matches no shot" in (tmp_path / "two/report.html").read_text("utf-8")
    assert main(["deliver", "spec.toml", "takes", "-o", "three"]) == 2


def test_neither_the_list_nor_another_project_is_overwritten(tmp_path):
    (tmp_path / "other.mocap").write_text("work")
    before = (tmp_path / "takes/list.csv").read_bytes()
    for flag, name in (("-o", "takes/list.csv"), ("--schedule", "takes/list.csv"), ("-o", "other.mocap")):
        assert main(["shots", "takes/list.csv", flag, name]) == 2
    assert ((tmp_path / "takes/list.csv").read_bytes(), (tmp_path / "other.mocap").read_text()) == (before, "work")
