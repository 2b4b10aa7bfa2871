"""The small stored formats, as their first version wrote them. The samples are never changed."""

import shutil
from pathlib import Path

from mocap_studio.library import Library, sidecar
from mocap_studio.pipeline.batch.ledger import Ledger, Record
from mocap_studio.pipeline.delivery.folder import DeliveryFolder
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.pipeline.export.presets import Preset, preset_named
from mocap_studio.pipeline.recipes.pair_files import read_pairs
from mocap_studio.review.spec import Spec, load_spec

SAMPLES = Path(__file__).parents[1] / "samples"


def test_a_description(tmp_path):
    shutil.copy(SAMPLES / "about1.json", tmp_path / "a.fbx.about.json")
    about = sidecar.read(tmp_path / "a.fbx")
    assert not about.problem and about.of("first") == {
        "description": "Limps to the door, then turns",
        "tags": ["injured", "exit"],
        "performer": "Zoë",
        "character": "Knight",
        "props": ["long sword"],
        "date": "2026-03-14",
        "status": "approved",
    }
    assert about.of("second") == about.of("first") | {"tags": ["alternative"], "performer": ""}


def test_the_librarys_folders(tmp_path):
    shutil.copy(SAMPLES / "folders1.json", tmp_path / "library.folders.json")
    assert Library(tmp_path / "library.sqlite").folders() == [Path("/captures/Día 2"), Path("/mnt/mocap")]


def test_a_map_of_names():
    expected = {"spine_03": "Chest", "Cuisse.1": "left-thigh", "Zoë:Extra": "none", "jaw": "auto"}
    assert read_pairs(SAMPLES / "names1.toml") == expected


def test_a_preset():
    conversion = Conversion(30, "m", "z", "ZYX", bake_keys=True, mirror="y", turn=90, from_zero=True)
    assert preset_named(str(SAMPLES / "preset1.toml")) == Preset("Engine", conversion, ".fbx", "Z is up.")


def test_a_delivery_spec():
    assert load_spec(SAMPLES / "spec1.toml") == Spec(
        name="Night raid", preset="Unreal", format="FBX", fps=60, units="cm", up="z", order="XYZ",
        skeleton=str(SAMPLES / "rig.fbx"), into="character", naming="{shot}_v1", handles=0.5,
        stages=("cleaned", "original"), marker_format="TRC", tolerance=0.05, approved_only=True,
        rename={"Hips": "pelvis"}, limits={"foot-slide": 2, "pop": "warnings"},
    )  # fmt: skip


def test_a_deliverys_manifest(tmp_path):
    shutil.copy(SAMPLES / "manifest1.json", tmp_path / "manifest.json")
    assert DeliveryFolder(tmp_path, []).earlier == {"sh010.fbx": "a" * 64, "sh020.fbx": "b" * 64}


def test_a_batchs_ledger():
    record = Record("day1/walk.bvh", "a" * 64, "b" * 64, {"walk.fbx": "c" * 64}, 1.5, ["The rate was rounded."])
    assert Ledger(SAMPLES / "ledger1.jsonl").latest == {record.input: record}
