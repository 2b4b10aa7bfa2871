"""A project's sources: changed companions, missing files, and the originals that scripts save."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.errors import FileError
from mocap_studio.formats import atomic
from mocap_studio.project.file.archive import ProjectFile
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.relinking import find_moved
from tests.builders import assert_same_motion, do, swaying_take
from tests.projects import opened


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def project_of(*names):
    for seed, name in enumerate(names):
        mocap_studio.save(swaying_take(40, seed=seed), name)
    project = ProjectFile(Path("p.mocap"))
    project.save(Snapshot.of(opened(*map(Path, names))))
    project.close()


@pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
@pytest.mark.parametrize(("name", "beside"), [("a.gltf", "a.bin"), ("a.amc", "a.asf")])
def test_a_changed_file_beside_a_source_is_noticed(name, beside):
    project_of(name)
    assert mocap_studio.load("p.mocap").frames == 40
    source = Path(name).read_bytes()
    mocap_studio.save(do(swaying_take(40), "transform scale=1.5").take, name)
    Path(name).write_bytes(source)
    with pytest.raises(FileError, match=f"{beside}: has changed since {name} was opened"):
        mocap_studio.load("p.mocap")
    (entry,) = ProjectFile(Path("p.mocap")).open().entries
    assert not entry.source.intact() and not find_moved(entry, Path(name), [])


def test_one_missing_source_leaves_the_other_takes_readable(capsys):
    project_of("a.bvh", "b.bvh")
    Path("a.bvh").rename("elsewhere")
    assert mocap_studio.load("p.mocap", take="b").name == "b"
    with pytest.warns(mocap_studio.MocapWarning, match="the take a is left out"):
        assert [take.name for take in mocap_studio.load_all("p.mocap")] == ["b"]
    with pytest.raises(FileError, match="no longer there"):
        mocap_studio.load("p.mocap", take="a")
    for words, code, key in (("info", 0, "warnings"), ("check", 1, "problems"), ("convert {take}.trc", 0, "warnings")):
        command, *rest = words.split()
        assert main([command, "p.mocap", *rest, "--json"]) == code
        assert "the take a is left out" in json.loads(capsys.readouterr().out)[key][0]
    assert main(["apply", "p.mocap", "-o", "p.mocap", "--do", "trim end=9"]) == 0
    Path("elsewhere").rename("a.bvh")
    assert [take.frames for take in mocap_studio.load_all("p.mocap")] == [40, 10]


def delivered(take, code):
    mocap_studio.save(take, "p.mocap")
    Path("s.toml").write_text("format = 'bvh'\nstages = ['cleaned', 'original']\n")
    assert main(["deliver", "s.toml", "p.mocap", "-o", "out"]) == code
    verdicts = json.loads(Path("out/manifest.json").read_text())["takes"]
    return {check["subject"]: check["passed"] for check in verdicts[0]["checks"]}


@pytest.mark.parametrize("from_file", [False, True])
def test_a_scripts_project_delivers_the_capture_as_original(from_file):
    mocap_studio.save(capture := replace(swaying_take(), name="a"), "a.bvh")
    take = mocap_studio.load("a.bvh") if from_file else capture
    edited = mocap_studio.apply(mocap_studio.apply(take, "trim start=20").take, "smooth cutoff=1").take
    assert delivered(edited, 0)["Positions (original)"]
    assert Path("out/original/a.bvh").read_bytes() == Path("a.bvh").read_bytes()


def test_an_edited_take_is_never_delivered_as_its_own_original():
    checks = delivered(replace(do(swaying_take(), "smooth cutoff=1").take, origin=None), 1)
    assert checks["Original"] is False and "Positions (original)" not in checks and not Path("out/original").exists()


@pytest.mark.parametrize(("first", "sent"), [("name-range name=x start=0 end=9", True), ("smooth cutoff=1", False)])
def test_a_piece_is_an_original_only_if_cut_from_the_capture(first, sent):
    checks = delivered(do(do(swaying_take(), first).take, "split at=100").takes, 0)
    assert Path("out/original").exists() == sent == ("Original" not in checks)


def test_a_converted_project_holds_its_take_and_knows_its_source():
    mocap_studio.save(swaying_take(), "a.bvh")
    assert main(["convert", "a.bvh", "p.mocap"]) == 0
    document = (project := ProjectFile(Path("p.mocap"))).open()
    assert document.entries[0].source.intact() and not document.entries[0].edited
    project.save(Snapshot.of(document))
    project.close()
    capture = mocap_studio.load("a.bvh")
    Path("a.bvh").unlink()
    assert_same_motion(mocap_studio.load("p.mocap"), capture)


@pytest.mark.parametrize("winerror", [5, 32])
@pytest.mark.parametrize("refusals", [3, 99])
def test_a_file_that_windows_has_open_is_tried_again_and_not_called_read_only(monkeypatch, winerror, refusals):
    Path("a.bvh").touch()
    tries, real = [], os.replace

    def busy(*paths):
        tries.append(paths)
        if len(tries) > refusals:
            return real(*paths)
        error = PermissionError(13, "Access is denied")
        error.winerror = winerror
        raise error

    monkeypatch.setattr(Path, "replace", busy)
    monkeypatch.setattr(atomic.time, "sleep", lambda seconds: None)
    if refusals == 3:
        mocap_studio.save(swaying_take(), "a.bvh")
        assert mocap_studio.load("a.bvh").frames == 240
    else:
        with pytest.raises(FileError, match=r"it is open in another program\. The earlier file is unchanged"):
            mocap_studio.save(swaying_take(), "a.bvh")


def test_each_missing_source_counts_and_a_copy_of_the_project_keeps_its_reference(capsys):
    project_of("a.bvh", "b.bvh", "c.bvh")
    for name in "ab":
        Path(f"{name}.bvh").rename(name)
    assert main(["check", "p.mocap"]) == 1 and "2 more could not be read" in capsys.readouterr().out
    for _ in range(2):
        assert main(["convert", "p.mocap", "q.mocap"]) == 0
    for name in "ab":
        Path(name).rename(f"{name}.bvh")
    assert sorted(take.name for take in mocap_studio.load_all("q.mocap")) == ["a", "b", "c"]


def test_a_folder_of_projects_is_a_folder_of_their_takes(capsys):
    Path("out").mkdir()
    for name in "ab":
        mocap_studio.save(do(replace(swaying_take(), name=name, id=name), "trim end=9").take, f"out/{name}.mocap")
    assert main(["check", "out"]) == 0 and "2 of 2 takes pass" in capsys.readouterr().out
    entries = opened(Path("out")).entries
    assert [(one.name, one.load().frames, one.original.load().frames) for one in entries] == [
        ("a", 10, 240),
        ("b", 10, 240),
    ]
