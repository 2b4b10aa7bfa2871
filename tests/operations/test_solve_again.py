"""An edit of the markers under a solved skeleton offers to solve again."""

import pytest

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.demo.markers import worn_markers
from mocap_studio.demo.walk import clean_walk
from mocap_studio.operations.solving.solve import Solve
from tests.builders import do

WORN = worn_markers(clean_walk(seconds=1, fps=60))
CUT = "cut-markers markers=LKNE start=20 end=30"


@pytest.fixture(scope="module")
def solved():
    return do(WORN, "solve limits=no").take


@pytest.mark.parametrize("step", [CUT, "delete-markers markers=LKNE", "smooth cutoff=4 markers=LKNE"])
def test_the_offer_keeps_the_last_solves_settings(solved, step):
    assert [offer.operation for offer in do(solved, step).follow_ups] == [Solve(limits=False)]


@pytest.mark.parametrize(
    "step",
    ["trim start=5", "transform turn=30", "smooth cutoff=4 joints=Head", "virtual-marker markers=LKNE,RKNE", "solve"],
)
def test_other_edits_offer_nothing(solved, step):
    assert do(solved, step).follow_ups == ()


def test_markers_without_a_skeleton_offer_nothing():
    assert do(WORN, CUT).follow_ups == ()


def test_the_command_line_offers_it_unless_a_later_step_solves(solved, tmp_path, capsys):
    mocap_studio.save(solved, tmp_path / "in.mocap")
    command = ["apply", str(tmp_path / "in.mocap"), "--do", CUT, "--do", "fill-gaps", "-o"]
    assert main([*command, str(tmp_path / "a.mocap")]) == 0
    assert capsys.readouterr().out.count("Solve again: add --do 'solve limits=") == 1
    assert main([*command, str(tmp_path / "b.mocap"), "--do", "solve"]) == 0
    assert "Solve again" not in capsys.readouterr().out
