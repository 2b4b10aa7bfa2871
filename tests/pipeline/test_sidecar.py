"""The JSON file beside a game's clip, on every way out and back in."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mocap_studio as ms
from mocap_studio.cli import main
from mocap_studio.demo.walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.formats import atomic, registry
from mocap_studio.model.annotations import Event
from mocap_studio.model.game_clip import AdditiveReference, GameClip
from mocap_studio.model.skeleton import Channel
from mocap_studio.pipeline.export.plan import ExportSettings, Planner
from mocap_studio.pipeline.export.running import Export
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from tests.builders import do
from tests.characters import dressed_gltf

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
PLAIN = replace(clean_walk(2, 30), name="walk")
SPEED = Channel("Speed", "value")


def game_take(name="Walk"):
    take = PLAIN
    for step in ("root-motion", "footsteps", "game-curves", f"clip name={name} additive=yes reference-frame=3"):
        take = do(take, step).take
    return replace(take, loop="closed")


GAME = game_take()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def clips(file):
    return {clip["name"]: clip for clip in json.loads(Path(f"{file}.clips.json").read_text())["clips"]}


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("file", ["walk.bvh", "walk.fbx", "walk.glb", "walk.gltf", "walk.amc", "walk.htr"])
def test_what_a_game_needs_comes_back_with_no_warning_of_loss(file):
    warnings = registry.write(GAME, Path(file))
    assert not [text for text in warnings if "events" in text or "scalar" in text]
    read = ms.load(file)
    assert (read.events, read.loop, read.game) == (GAME.events, "closed", GAME.game)
    np.testing.assert_allclose(read.curves[SPEED], GAME.curves[SPEED], atol=1e-3)


def test_times_are_seconds_whatever_the_rate():
    ms.save(GAME, "walk.fbx", fps=60)
    clip = clips("walk.fbx")["Walk"]
    assert (clip["rate"], clip["root_bone"], clip["root_motion"], clip["reference_frame"]) == (60, "Root", True, 6)
    assert clip["length"] == pytest.approx(GAME.duration, abs=0.02)
    assert [event["time"] for event in clip["events"]] == pytest.approx([e.frame / 30 for e in GAME.events], abs=0.01)
    assert {marker["name"] for marker in clip["sync_markers"]} == {"Footstep_Left", "Footstep_Right"}


def test_ordinary_takes_get_none_and_a_loop_only_for_an_engine():
    loop = replace(PLAIN, loop="closed", events=(Event("Foot Strike", 3, "Left"),))
    ms.save(PLAIN, "plain.fbx", preset="unreal")
    ms.save(loop, "maya.fbx", preset="maya")
    ms.save(GAME, "markers.c3d")
    ms.save(replace(loop, events=()), "unreal.fbx", preset="unreal")
    assert [name for name in files() if name.endswith(".json")] == ["unreal.fbx.clips.json"]


def test_command_batch_and_delivery_write_it():
    ms.save(PLAIN, "walk.mocap")
    Path("steps.recipe").write_text("footsteps\n")
    Path("spec.toml").write_text('format = "bvh"\n')
    assert main(["apply", "walk.mocap", "-o", "walk.bvh", "--do", "footsteps"]) == 0
    assert main(["batch", "steps.recipe", "walk.mocap", "-o", "batch", "--format", "bvh", "--workers", "1"]) == 0
    main(["deliver", "spec.toml", "walk.bvh", "-o", "delivery"])
    assert clips("walk.bvh")["walk"]["events"]
    assert clips("walk.bvh") == clips("batch/walk.bvh") == clips("delivery/walk.bvh")
    manifest = json.loads(Path("delivery/manifest.json").read_text())
    assert [file["path"] for file in manifest["files"]] == ["walk.bvh", "walk.bvh.clips.json"]


def test_the_plan_of_an_export_announces_it(tmp_path):
    document = Document([Entry.holding(GAME)])
    for replaced in (0, 2):
        plan = Planner(document).plan(document.entries, ExportSettings(tmp_path, registry.format_named("bvh")))
        assert plan.outputs[0].beside == (tmp_path / "walk.bvh.clips.json",)
        assert (plan.notes, len(plan.replaced)) == ((), replaced)
        (export := Export(plan)).run()
        assert export.written and not export.failures


def test_beside_keeps_the_clips_that_stay_and_their_entries():
    dressed_gltf(Path("hero.glb"), GAME)
    ms.save([game_take("Idle"), replace(GAME, loop="")], "set.glb", into="hero.glb")
    ms.save([GAME, game_take("Run")], "new.mocap")
    for _ in range(2):
        assert main(["convert", "new.mocap", "more.glb", "--into", "set.glb", "--beside"]) == 0
    assert {name: clip["loop"] for name, clip in clips("more.glb").items()} == dict.fromkeys(
        ["Idle", "Walk", "Run"], "closed"
    )
    assert {take.name: take.events for take in registry.read(Path("more.glb")).takes}["Idle"] == GAME.events
    assert main(["convert", "new.mocap", "only.glb", "--into", "set.glb"]) == 0
    assert list(clips("only.glb")) == ["Walk", "Run"]


def test_beside_in_a_recipe_and_without_a_file(capsys):
    ms.save(game_take("Idle"), "hero.glb")
    ms.save(GAME, "walk.mocap")
    Path("add.recipe").write_text("into: hero.glb\nbeside: yes\nfootsteps\n")
    assert main(["batch", "add.recipe", "walk.mocap", "-o", "out", "--workers", "1"]) == 0
    assert list(clips("out/walk.glb")) == ["Idle", "Walk"]
    assert main(["convert", "walk.mocap", "x.glb", "--beside"]) == 2
    assert "Name that file with into" in capsys.readouterr().err


def test_an_edit_in_place_keeps_the_entries_of_the_other_clips():
    ms.save([game_take("Idle"), GAME], "set.fbx")
    assert main(["apply", "set.fbx", "--take", "Walk", "-o", "set.fbx", "--do", "add-event event=Hit at=5"]) == 0
    assert {name: len(clip["events"]) - len(GAME.events) for name, clip in clips("set.fbx").items()} == {
        "Idle": 0,
        "Walk": 1,
    }


def test_the_rule_for_files_in_the_way():
    Path("walk.bvh.clips.json").write_text("{}")
    with pytest.raises(MocapError, match=r"would also replace walk\.bvh\.clips\.json"):
        ms.save(GAME, "walk.bvh")
    assert files() == ["walk.bvh.clips.json"]
    ms.save(GAME, "walk.bvh", overwrite=True)
    ms.save(game_take("Again"), "walk.bvh")
    with pytest.raises(MocapError, match="events, which would be lost"):
        ms.save(PLAIN, "walk.bvh")
    ms.save(PLAIN, "walk.bvh", overwrite=True)
    assert files() == ["walk.bvh"]


def test_a_file_that_cannot_be_replaced_keeps_its_sidecar(monkeypatch):
    ms.save(GAME, "walk.bvh")
    move = atomic.move_into_place

    def in_use(draft, target):
        if target.suffix == ".bvh":
            raise PermissionError
        move(draft, target)

    monkeypatch.setattr(atomic, "move_into_place", in_use)
    with pytest.raises(MocapError):
        ms.save(game_take("Other"), "walk.bvh")
    assert (files(), list(clips("walk.bvh"))) == (["walk.bvh", "walk.bvh.clips.json"], ["Walk"])


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"sha256": "', '"sha256": "0', "another version of walk.bvh"),
        ('"version": 1', '"version": 2', "needs a newer"),
        ('"clips": [', '"clips": [,', "not valid JSON"),
        ('"rate": 30.0', '"rate": NaN', "damaged at clips[0].rate"),
        ('"loop": "closed"', '"loop": 1', "damaged at clips[0].loop"),
        ('"values": [', '"values": [1, ', "damaged at clips[0]"),
        ('"kind"', '"sort"', "no sidecar"),
    ],
)
def test_a_sidecar_that_cannot_be_used_gives_a_warning(old, new, said):
    ms.save(GAME, "walk.bvh")
    path = Path("walk.bvh.clips.json")
    path.write_text(path.read_text().replace(old, new, 1))
    reading = registry.read(Path("walk.bvh"))
    assert said in reading.warnings[-1] and not reading.takes[0].events


def test_version_1_is_read():
    shutil.copytree(Path(__file__).parents[1] / "samples/sidecar1", "sample")
    take = ms.load("sample/wave.bvh")
    assert (take.loop, take.events) == ("closed", (Event("Footstep", 1, "Left", True), Event("Hit", 1.5)))
    assert take.game == GameClip("Wave", AdditiveReference("Idle", 4), take.skeleton.names[1:], ("Speed",))
    assert take.curves[SPEED].tolist() == [0, 50, 100]


def test_whole_numbers_may_have_a_point():
    ms.save(GAME, "walk.bvh")
    path = Path("walk.bvh.clips.json")
    path.write_text(json.dumps(json.loads(path.read_text(), parse_int=float)))
    assert ms.load("walk.bvh").game == GAME.game
