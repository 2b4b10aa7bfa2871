import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.formats.base import ReadOptions
from mocap_studio.operations.core.registry import operations
from mocap_studio.project.file.archive import ProjectFile
from tests.builders import assert_same_motion, marker_take, oracle_points, swaying_take

IN_A_PROCESS = [sys.executable, "-m", "mocap_studio"]
HEAVY = {"av", "dask", "flask", "markdown", "openpyxl", "pxr", "scipy", "waitress"}
FIRST_WINDOW = """
import os
from mocap_studio.gui.shell.application import MainWindow, formats, start_application
application, window = start_application(), MainWindow()
window.show()
formats()
application.processEvents()
os._exit(0)
"""


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    mocap_studio.save(swaying_take(), "sway.bvh")

    def run(*words, code=0):
        assert main(words) == code
        return capsys.readouterr()

    return run


def test_info(command):
    facts = json.loads(command("info", "sway.bvh", "--json").out)
    assert (facts["frames"], facts["fps"], facts["markers"], facts["keys"]) == (240, 120, [], 240 * 24)
    assert facts["joints"] == [f"Joint{n}" for n in range(7)]
    text = command("info", "sway.bvh", "--in-fps", "60", "--in-units", "in", "--in-up", "Z").out
    assert "240 at 60 fps" in text and "in, Z up\n" in text


def test_convert(command):
    command("convert", "sway.bvh", "same.bvh")
    assert Path("same.bvh").read_bytes() == Path("sway.bvh").read_bytes()
    assert "guessed" in command("convert", "sway.bvh", "out.bvh", "--fps", "30", "--units", "m", "--up", "z").err
    expected = oracle_points(swaying_take())[::4, :, [0, 2, 1]] * [0.01, -0.01, 0.01]
    assert np.allclose(oracle_points(mocap_studio.load("out.bvh"))[:60], expected, atol=0.005)


def test_apply_runs_steps_in_order_and_reports(command):
    words = ["apply", "sway.bvh", "-o", "out.bvh", "--do", "trim start=10 end=109", "--do", "smooth cutoff=2"]
    assert "The body moved up to" in command(*words).out
    report = json.loads(command(*words, "--json").out)
    assert [step["operation"] for step in report["steps"]] == ["trim", "smooth"]
    assert report["steps"][1]["moved"]["cm"] > 0
    assert report["outputs"][0]["frames"] == mocap_studio.load("out.bvh").frames == 100


def test_several_takes_need_a_pattern_or_a_project(command):
    split = ["apply", "sway.bvh", "--do", "split at=100", "-o"]
    assert "{index}" in command(*split, "out.bvh", code=2).err and not Path("out.bvh").exists()
    command(*split, "part{index}.bvh")
    assert [mocap_studio.load(f"part{n}.bvh").frames for n in (1, 2)] == [100, 140]
    command(*split, "both.mocap")
    second = json.loads(command("info", "both.mocap", "--json").out)["takes"][1]["name"]
    command("convert", "both.mocap", "second.bvh", "--take", second)
    assert Path("second.bvh").read_bytes() == Path("part2.bvh").read_bytes()
    command("convert", "both.mocap", "both.mocap", "--take", second)
    assert len(mocap_studio.load_all("both.mocap")) == 2


def test_a_project_keeps_its_capture_through_every_edit(command):
    command("apply", "sway.bvh", "-o", "a.mocap", "--do", "smooth cutoff=2")
    command("apply", "a.mocap", "-o", "a.mocap", "--do", "smooth cutoff=1")
    (entry,) = ProjectFile(Path("a.mocap")).open().entries
    assert_same_motion(entry.original.load(), mocap_studio.load("sway.bvh"))
    assert len(entry.load().history) == 2


def test_the_input_is_replaced_only_when_named(command):
    assert "is the input" in command("convert", "sway.bvh", "{take}.bvh", "--fps", "30", code=2).err
    assert mocap_studio.load("sway.bvh").fps == 120
    command("convert", "sway.bvh", "sway.bvh", "--fps", "30")
    assert mocap_studio.load("sway.bvh").fps == 30


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("covert sway.bvh out.bvh", "Did you mean convert?"),
        ("gone.bvh", "no such file"),
        ("info gone.bvh", "gone.bvh"),
        ("info sway.bvh --take swy", "Did you mean sway?"),
        ("info sway.bvh --in-fps nan", "frame rate"),
        ("info sway.bvh --in-units furlong", "furlong"),
        ("convert sway.bvh", "OUT"),
        ("convert sway.bvh out.doc", "extension"),
        ("convert sway.bvh .", "is a folder"),
        ("convert sway.bvh gone/out.bvh", "folder does not exist"),
        ("convert sway.bvh out.bvh --fps 0", "fps"),
        ("apply gone.bvh -o out.bvh --do smoth", "Did you mean smooth?"),
        ("ops smoth", "Did you mean smooth?"),
    ],
)
def test_mistakes_exit_with_2(command, line, cause):
    printed = command(*line.split(), code=2)
    assert cause in printed.err and not printed.out
    assert [path.name for path in Path().iterdir()] == ["sway.bvh"]


def test_ops_describes_every_operation(command):
    assert [facts["name"] for facts in json.loads(command("ops", "--json").out)] == list(operations())
    listing, page = command("ops").out, command("ops", "--markdown").out
    for name in operations():
        assert name in listing and f"### {name}\n" in page and command("ops", name).out.startswith(name)


def test_files_alone_open_the_window(command, monkeypatch):
    calls = []
    window = SimpleNamespace(launch=lambda *given: calls.append(given) or 0)
    monkeypatch.setitem(sys.modules, "mocap_studio.gui.shell.application", window)
    command("sway.bvh", "--in-up", "z", ".")
    assert calls == [([Path("sway.bvh"), Path()], ReadOptions(up="z"))]


@pytest.mark.parametrize(("accident", "code"), [(KeyboardInterrupt, 130), (MemoryError, 2)])
def test_accidents_while_writing_leave_nothing_behind(command, monkeypatch, accident, code):
    def fail(descriptor):
        raise accident

    monkeypatch.setattr(os, "fsync", fail)
    assert command("convert", "sway.bvh", "out.bvh", code=code).err
    assert [path.name for path in Path().iterdir()] == ["sway.bvh"]


def test_an_ascii_console_and_a_quick_start(command):
    environment = os.environ | {"PYTHONIOENCODING": "ascii", "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*IN_A_PROCESS, "convert", "sway.bvh", "é.bvh"], env=environment, capture_output=True)
    assert done.returncode == 0 and rb"\xe9.bvh" in done.stdout
    assert b"scipy" not in done.stderr and b"PySide6" not in done.stderr


@pytest.mark.parametrize(
    ("words", "unneeded"),
    [
        ([*IN_A_PROCESS, "--version"], {"numpy", "PySide6"}),
        ([*IN_A_PROCESS, "info", "sway.bvh"], {"PySide6"}),
        ([sys.executable, "-c", FIRST_WINDOW], set()),
    ],
    ids=["version", "info", "window"],
)
def test_starting_loads_no_heavy_library(command, words, unneeded):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1", "QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "mocap_studio" in loaded and not loaded & (HEAVY | unneeded)


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe differently")
def test_a_closed_pipe_is_quiet_and_costs_no_work(command):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*IN_A_PROCESS, "convert", "sway.bvh", "out.bvh"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"") and Path("out.bvh").exists()


def test_info_counts_what_was_recorded_besides_joints(command):
    mocap_studio.save(marker_take(), "markers.mocap")
    rows = dict(line.split(maxsplit=1) for line in command("info", "markers.mocap").out.splitlines()[1:])
    wanted = {"Joints": None, "Markers": "2, 1 with gaps", "Scalars": "1", "Analog": "2", "Events": "1"}
    assert {label: rows.get(label) for label in wanted} == wanted


def test_a_missing_skeleton_names_the_option(command):
    command("convert", "sway.bvh", "sway.amc")
    Path("sway.asf").unlink()
    assert "--skeleton" in command("info", "sway.amc", code=2).err


@pytest.mark.parametrize("file", ["out.bvh", "out.trc"])
def test_a_body_of_free_segments_comes_back_upright(command, file):
    mocap_studio.save(clean_walk(seconds=1), "walk.mocap")
    command("convert", "walk.mocap", "walk.bva", "--up", "z")
    command("convert", "walk.bva", file, "--in-up", "z")
    assert "cm, Z up" in command("info", file).out
