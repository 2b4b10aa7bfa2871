import json

import pytest

from mocap_studio.cli import main
from mocap_studio.demo.walk import clean_walk
from mocap_studio.formats import registry
from mocap_studio.library import Library
from tests.builders import swaying_take


@pytest.fixture
def ask(tmp_path, capsys, monkeypatch):
    def ask(*words, code=0):
        capsys.readouterr()
        assert main(["library", *words]) == code
        said = capsys.readouterr()
        return said.err if code else json.loads(said.out) if "--json" in words else said.out

    monkeypatch.chdir(tmp_path)
    (tmp_path / "share").mkdir()
    registry.write([clean_walk(2, 30)], tmp_path / "share" / "walk.bvh")
    registry.write([swaying_take(20)], tmp_path / "share" / "sway.bvh")
    assert "2 takes" in ask("add", "share")
    return ask


def test_a_description_is_found_even_after_the_index_is_deleted(ask):
    ask("describe", "share/walk.bvh", "--tags", "calm", "--status", "in work")
    assert "calm, loop" in ask("describe", "share/walk.bvh", "--add-tags", "loop")
    Library().index.unlink()
    found = ask("search", "tag:loop", "status:in work", "--json")
    assert found["total"] == 1 and found["takes"][0]["name"] == "walk"


def test_an_example_gives_frames(ask):
    (take,) = ask("search", "--like", "share/walk.bvh", "--start", "6", "--end", "30", "--json")["takes"]
    assert take["name"] == "walk" and take["end"] - take["start"] == 24


def test_folders_are_listed_and_removed(ask):
    assert ask("list", "--json")["folders"][0]["takes"] == 2
    ask("remove", "share")
    assert "no folders" in ask("search", "walk", code=2)


def test_mistakes_are_explained(ask):
    assert "no such folder" in ask("add", "nowhere", code=2)
    assert "rate:120" in ask("search", "rate:x", code=2)
    assert "--like" in ask("search", "--start", "3", code=2)
    assert "is no date" in ask("describe", "share/walk.bvh", "--date", "03/04/2026", code=2)
