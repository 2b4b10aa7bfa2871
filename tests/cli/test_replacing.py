"""No command destroys a file that it read, or one that holds more than it writes."""

import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.formats.fbx import binary
from mocap_studio.formats.fbx.nodes import leaf
from mocap_studio.formats.fbx.objects import Objects, entry, properties
from mocap_studio.formats.fbx.scene import FbxScene
from mocap_studio.formats.fbx.writer import StackWriter
from mocap_studio.formats.gltf.container import Container
from mocap_studio.model.annotations import Event
from mocap_studio.progress import silent
from mocap_studio.project.file.archive import ProjectFile
from mocap_studio.project.file.manifest import Snapshot
from tests.builders import assert_same_motion, do, oracle_points, swaying_take, with_recordings
from tests.characters import dressed_gltf
from tests.clients import client_gltf, performed

WALK = replace(clean_walk(1, 30), name="walk")
RUN = replace(do(WALK, "mirror").take, name="run", history=(), origin=None)


@pytest.fixture(autouse=True)
def shoot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mocap_studio.save(WALK, "walk.bvh")
    mocap_studio.save(RUN, "run.bvh")


def files():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.fixture
def refused(capsys):
    """It changes no file and says why; with --overwrite it goes through."""

    def check(why, *words):
        before = files()
        assert main(words) == 2
        told = capsys.readouterr().err
        assert why in told and "--overwrite" in told and files() == before
        assert main([*words, "--overwrite"]) == 0 and files() != before

    return check


def hero(name="hero.glb"):
    """A character with a mesh and the clips walk and run."""
    dressed_gltf(Path("dressed.gltf"), WALK, image="data:image/png;base64,AAAA")
    mocap_studio.save([WALK, RUN], name, into="dressed.gltf")


def scene_fbx():
    """As a stage's program writes it: two takes, markers, a mesh, and a camera whose lens changes."""
    takes = [replace(with_recordings(swaying_take(40, 30, seed=n)), name=f"take{n}") for n in (1, 2)]
    mocap_studio.save([replace(take, events=(), analog=None) for take in takes], "scene.fbx")
    data = Path("scene.fbx").read_bytes()
    document, new = binary.parse(data, silent), Objects(9_000_000)
    new.connect(camera := new.add("Model", "Witness", "Camera", [properties(entry("Zoom", "Number", 1.0))]), 0)
    stack = StackWriter(Objects(8_000_000), "unused", takes[0])
    stack.objects, stack.layer = new, FbxScene(document).all("AnimationLayer")[0].node.values[0]
    stack.animate(camera, "Zoom", {"Zoom": stack.sampled(np.arange(40.0))})
    root = document.root
    root.child("Objects").children += new.nodes
    root.child("Connections").children += new.links
    root.children = [leaf("Creator", "S", "A stage") if node.name == "Creator" else node for node in root.children]
    Path("scene.fbx").write_bytes(b"".join(binary.serialized(document)))


@pytest.mark.parametrize("step", ["retarget onto=run.bvh", "transition to=run.bvh", "blend with=run.bvh"])
def test_a_rig_or_partner_is_not_replaced(refused, step):
    refused("is an input", "apply", "walk.bvh", "-o", "run.bvh", "--do", step)


def test_nor_is_one_that_a_recipe_names_or_the_file_that_is_copied(refused):
    Path("r.recipe").write_text("transition to=run.bvh\n")
    refused("is an input", "apply", "walk.bvh", "-o", "run.bvh", "--recipe", "r.recipe")
    hero()
    refused("is an input", "convert", "hero.glb", "hero.glb", "--take", "run", "--into", "character")


def test_paths_are_compared_as_the_file_system_does(refused):
    os.link("run.bvh", "RUN.other.bvh")
    refused("is an input", "apply", "walk.bvh", "-o", "RUN.other.bvh", "--do", "retarget onto=run.bvh")
    Path("list.csv").write_text("shot,description\nsh1,walk\n")
    os.link("list.csv", "LIST.other.csv")
    refused("is an input", "shots", "list.csv", "-o", "LIST.other.csv")


@pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
def test_a_file_that_holds_more_is_not_replaced(refused):
    hero()
    with pytest.raises(mocap_studio.FileError, match=r"the mesh 1.*overwrite=True"):
        mocap_studio.save(WALK, "hero.glb")
    refused("the mesh 1", "convert", "walk.bvh", "hero.glb")
    mocap_studio.save([WALK, RUN], "both.fbx")
    refused("the take run", "convert", "walk.bvh", "both.fbx")
    mocap_studio.save(with_recordings(WALK), "rich.c3d")
    refused("analog channels", "convert", "walk.bvh", "rich.c3d")
    scene_fbx()
    refused("the camera Witness", "convert", "walk.bvh", "scene.fbx")
    Path("budget.csv").write_text("item,cost\nstage,a lot\n")
    refused("no take", "convert", "walk.bvh", "budget.csv")
    Path("set.usda").write_text('#usda 1.0\ndef Xform "Set" {\n  def Mesh "Floor" {}\n}\n')
    refused("the mesh Floor", "convert", "walk.bvh", "set.usda")


@pytest.mark.parametrize(
    "suffix", ["bvh", "fbx", "glb", "gltf", "amc", "c3d", "trc", "csv", "htr", "usda", "lwdump", "mocap"]
)
def test_a_command_runs_again_over_its_own_output(suffix):
    for step in ("trim end=9", "trim end=9", "transform scale=2"):
        assert main(["apply", "walk.bvh", "-o", f"out.{suffix}", "--do", step]) == 0


def test_so_does_one_that_copies_a_character():
    hero()
    for source in ("walk.bvh", "run.bvh"):
        assert main(["convert", source, "out.gltf", "--into", "hero.glb"]) == 0


@pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
def test_a_skeleton_that_is_not_the_outputs_own_is_not_replaced(refused):
    mocap_studio.save(swaying_take(), "02.amc")
    Path("02.amc").rename("02_01.amc")
    refused("would also replace 02.asf", "convert", "run.bvh", "02.amc")
    refused("would also replace 02.asf", "apply", "walk.bvh", "-o", "02.amc", "--do", "transform scale=2")


def test_a_table_or_recipe_is_not_written_over_a_capture(refused):
    Path("list.csv").write_text("shot,description\nsh1,walk\n")
    assert main(["convert", "walk.bvh", "walk.csv"]) == 0
    refused("holds a take", "shots", "list.csv", "-o", "walk.csv")
    assert main(["apply", "walk.bvh", "-o", "p.mocap", "--do", "mirror"]) == 0
    refused("holds a take", "recipe", "p.mocap", "-o", "run.bvh")
    Path("spec.toml").write_text("fps = 30\n")
    refused("something else", "recipe", "p.mocap", "-o", "spec.toml")
    assert main(["recipe", "p.mocap", "-o", "spec.toml"]) == 0


@pytest.mark.parametrize("name", ["hero.glb", "hero.gltf"])
def test_an_edit_in_place_keeps_the_mesh_and_the_other_clips(name):
    hero(name)
    before, (walk, run) = Container(Path(name)).root.values, mocap_studio.load_all(name)
    assert main(["apply", name, "--take", "run", "-o", name, "--do", "smooth cutoff=2", "--do", "trim start=5"]) == 0
    after = Container(Path(name)).root.values
    assert all(after[key] == before[key] for key in ("meshes", "materials", "images", "skins", "nodes"))
    assert after["animations"][0] == before["animations"][0]
    kept, edited = mocap_studio.load_all(name)
    assert_same_motion(kept, walk)
    wanted = do(do(run, "smooth cutoff=2").take, "trim start=5").take
    assert edited.name == "run" and np.allclose(oracle_points(edited), oracle_points(wanted), atol=1e-4)
    assert edited.timebase.start == wanted.timebase.start


def test_a_script_edits_in_place_too_and_keeps_a_materials_animation():
    path = client_gltf(Path("client.gltf"))
    document = json.loads(path.read_text())
    fading = {"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/a"}}}}
    document["animations"][0] |= {"name": "Idle", "channels": [*document["animations"][0]["channels"], fading]}
    path.write_text(json.dumps(document))
    with pytest.warns(mocap_studio.MocapWarning):
        mocap_studio.save(edited := performed(mocap_studio.load(path)), path)
        assert np.allclose(oracle_points(mocap_studio.load(path)), oracle_points(edited), atol=1e-4)
    after = json.loads(path.read_text())
    ((animation,), images) = after["animations"], after["images"]
    assert animation["name"] == "Idle" and images == [{"uri": "skin.png"}] and after["meshes"] == document["meshes"]
    assert animation["channels"][-1]["target"] == fading["target"]
    assert animation["samplers"][animation["channels"][-1]["sampler"]] == document["animations"][0]["samplers"][0]


@pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
def test_an_fbx_edited_in_place_keeps_its_camera_markers_and_other_take():
    scene_fbx()
    first, second = mocap_studio.load_all("scene.fbx")
    assert main(["apply", "scene.fbx", "--take", "take1", "-o", "scene.fbx", "--do", "smooth cutoff=1"]) == 0
    edited, kept = mocap_studio.load_all("scene.fbx")
    assert (edited.name, kept.name) == ("take1", "take2")
    for found, wanted in ((edited, do(first, "smooth cutoff=1").take), (kept, second)):
        assert found.markers and all(
            np.allclose(found.samples(channel), samples, atol=1e-3, equal_nan=True)
            for channel, samples in wanted.curves.items()
        )
    scene = FbxScene(binary.parse(Path("scene.fbx").read_bytes(), silent))
    ((_, animation),) = scene.stacks(silent)[0].layers
    (zoom,) = (curves[0] for (item, name), curves in animation.items() if name == "Zoom")
    assert len(zoom.ticks) == 40
    assert all(scene.targets(item) for item in scene.all("AnimationCurve") + scene.all("AnimationCurveNode"))


@pytest.mark.parametrize("flags", [["--do", "remove-joints joints=Head"], ["--do", "mirror", "--units", "mm"]])
def test_an_edit_that_cannot_keep_the_rest_is_refused(refused, flags):
    hero()
    refused("the mesh 1", "apply", "hero.glb", "-o", "hero.glb", *flags)


def test_a_project_of_other_takes_or_of_work_by_hand_is_not_replaced(refused):
    mocap_studio.save([WALK, RUN], "shoot.mocap")
    refused("the take run", "convert", "walk.bvh", "shoot.mocap")
    document = (project := ProjectFile(Path("shoot.mocap"))).open()
    document.commit(entry := document.entries[0], do(entry.load(), "mirror"))
    project.save(Snapshot.of(document))
    project.close()
    assert main(["apply", "shoot.mocap", "-o", "shoot.mocap", "--do", "smooth"]) == 0
    refused("edits of walk", "apply", "walk.bvh", "-o", "shoot.mocap", "--do", "smooth")
    Path("newer.mocap").write_bytes(b"PK of a later day")
    refused("cannot read", "convert", "walk.bvh", "newer.mocap")


def test_a_project_edited_in_place_keeps_its_other_takes():
    mocap_studio.save([mocap_studio.load("walk.bvh"), RUN], "p.mocap")
    assert main(["apply", "p.mocap", "-o", "p.mocap", "--take", "walk", "--do", "trim end=9"]) == 0
    assert main(["apply", "p.mocap", "-o", "p.mocap", "--do", "new-take length=1"]) == 0
    walk, run, *new = ProjectFile(Path("p.mocap")).open().entries
    assert (walk.load().frames, walk.original.load().frames, len(new)) == (10, WALK.frames, 2)
    assert walk.source.path.name == "walk.bvh" and walk.source.intact()
    assert_same_motion(run.load(), RUN)


def test_a_project_is_not_exported_over_its_own_captures(refused):
    assert main(["apply", "walk.bvh", "-o", "p.mocap", "--do", "trim end=9"]) == 0
    with pytest.raises(mocap_studio.FileError, match="the source of one"):
        mocap_studio.save(mocap_studio.load("p.mocap"), "walk.bvh")
    refused("the source of one", "convert", "p.mocap", "{take}.bvh")


def test_a_script_does_not_replace_its_rig():
    retargeted = mocap_studio.apply(mocap_studio.load("walk.bvh"), "retarget", onto="run.bvh").take
    with pytest.raises(mocap_studio.FileError, match="is an input"):
        mocap_studio.save(retargeted, "run.bvh")


def test_work_that_was_added_in_place_is_kept_unless_the_same_steps_are_made(refused):
    assert main(["convert", "walk.bvh", "p.mocap"]) == 0
    assert main(["apply", "p.mocap", "-o", "p.mocap", "--do", "smooth cutoff=3"]) == 0
    before = Path("p.mocap").read_bytes()
    refused("edits of walk", "apply", "walk.bvh", "-o", "p.mocap", "--do", "smooth cutoff=9")
    Path("p.mocap").write_bytes(before)
    assert main(["apply", "walk.bvh", "-o", "p.mocap", "--do", "smooth cutoff=3", "--do", "mirror"]) == 0


def test_a_clip_is_saved_in_place_under_its_name_although_the_file_has_changed():
    hero()
    walk = mocap_studio.load("hero.glb", take="walk")
    mocap_studio.save([RUN, WALK], "hero.glb", into="dressed.gltf")
    mocap_studio.save(do(walk, "trim end=9").take, "hero.glb")
    assert [(take.name, take.frames) for take in mocap_studio.load_all("hero.glb")] == [
        ("run", RUN.frames),
        ("walk", 10),
    ]


def test_other_lists_and_pages_are_not_replaced(refused):
    Path("list.csv").write_text("shot,description\nsh1,walk\n")
    Path("other.csv").write_text("shot,description\nsh1,walk\nsh2,run\n")
    refused("sh2", "shots", "list.csv", "-o", "other.csv")
    for _ in range(2):
        assert main(["shots", "list.csv", "-o", "out.xlsx", "--schedule", "day.html"]) == 0
    book = openpyxl.load_workbook("out.xlsx")
    book.create_sheet("Costs").append(["stage", 900])
    book.save("out.xlsx")
    refused("Costs", "shots", "list.csv", "-o", "out.xlsx")
    refused("something else", "check", "walk.bvh", "--report", "day.html")
    assert main(["check", "walk.bvh", "--report", "day.html"]) == 0


@pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
def test_an_edit_may_remove_what_an_earlier_output_of_its_input_had():
    mocap_studio.save(replace(WALK, events=(Event("Step", 25.0),)), "in.c3d")
    assert (
        main(["convert", "in.c3d", "out.c3d"]) == main(["apply", "in.c3d", "-o", "out.c3d", "--do", "trim end=9"]) == 0
    )
