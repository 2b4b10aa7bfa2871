"""Every way out gives the same file, and says the same of it."""

import json

import pytest

import mocap_studio as ms
from mocap_studio.cli import main
from mocap_studio.demo.walk import clean_walk

IGNORED = "A copy keeps the units"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ms.save(clean_walk(1, 30), "walk.mocap")
    ms.save(clean_walk(1, 30), "hero.glb")
    (tmp_path / "steps.recipe").write_text("euler-repair\n")
    return tmp_path


@pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
def test_script_command_batch_and_delivery_write_the_same_bytes(folder):
    ms.save(ms.load("walk.mocap"), "script.bvh", preset="unreal", units="m")
    (folder / "spec.toml").write_text('preset = "unreal"\nunits = "m"\nformat = "bvh"\n')
    flags = ["--preset", "unreal", "--units", "m"]
    assert main(["convert", "walk.mocap", "command.bvh", *flags]) == 0
    assert main(["batch", "steps.recipe", "walk.mocap", "-o", "batch", "--format", "bvh", *flags]) == 0
    main(["deliver", "spec.toml", "walk.mocap", "-o", "delivery"])
    files = list(folder.rglob("*.bvh"))
    assert len(files) == 4 and len({file.read_bytes() for file in files}) == 1


def test_units_that_a_copy_ignores_are_warned_of_everywhere(folder, capsys):
    with pytest.warns(ms.MocapWarning, match=IGNORED):
        ms.save(ms.load("walk.mocap"), "script.glb", into="hero.glb", units="in")
    flags = ["--into", "hero.glb", "--units", "in", "--json"]
    assert main(["convert", "walk.mocap", "command.glb", *flags]) == 0
    assert any(IGNORED in warning for warning in json.loads(capsys.readouterr().out)["warnings"])
    assert main(["batch", "steps.recipe", "walk.mocap", "-o", "batch", *flags]) == 0
    assert IGNORED in capsys.readouterr().out
    assert (folder / "script.glb").read_bytes() == (folder / "command.glb").read_bytes()
