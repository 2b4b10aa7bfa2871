import json
from dataclasses import replace

import pytest

import mocap_studio as ms
from mocap_studio.cli import main
from mocap_studio.model.media import Media
from mocap_studio.operations.skeleton.renaming import renamed
from mocap_studio.pipeline.batch.running import order_for
from mocap_studio.pipeline.batch.work import Input, process
from mocap_studio.pipeline.recipes import recipe
from tests.clients import client_fbx, performed

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")


@pytest.fixture
def job(tmp_path):
    client = client_fbx(tmp_path / "hero.fbx")
    take = replace(performed(ms.load(client)), media=Media(character=str(client)))
    ms.save(renamed(take, {name: name.removeprefix("rig:") for name in take.skeleton.names}), tmp_path / "job.mocap")
    return tmp_path / "job.mocap"


def is_a_copy(path):
    return b"Mystery" in path.read_bytes() and ms.load(path).frames == 20


def test_convert_writes_into_a_named_file_or_the_takes_own(job, tmp_path):
    for name, into in (("a.fbx", tmp_path / "hero.fbx"), ("b.fbx", "character")):
        assert main(["convert", str(job), str(tmp_path / name), "--into", str(into)]) == 0
        assert is_a_copy(tmp_path / name)


@pytest.mark.parametrize("into", ["hero.fbx", "character"])
def test_a_recipe_finds_the_character_and_its_format(job, tmp_path, into):
    (tmp_path / "a.recipe").write_text(f"into: {into}\nreverse\n")
    order = order_for(recipe.read(tmp_path / "a.recipe"), recipe.ReadOptions(), {})
    assert is_a_copy(process(order, Input(job, job, 1, tmp_path), tmp_path).folder / "act0.fbx")


def test_a_delivery_of_copies_is_read_back(job, tmp_path, capsys):
    (tmp_path / "spec.toml").write_text('into = "hero.fbx"\npreset = "maya"\n')
    main(["deliver", str(tmp_path / "spec.toml"), str(job), "-o", str(tmp_path / "out"), "--json"])
    checks = {check["subject"]: check["passed"] for check in json.loads(capsys.readouterr().out)["takes"][0]["checks"]}
    assert checks == {"Format": True, "Frames": True, "Positions": True}
    assert is_a_copy(tmp_path / "out" / "act0.fbx")
