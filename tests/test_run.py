"""What run.py decides, on a pretended system that records the commands instead of running them."""

import io
import re
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

import run
from mocap_studio import system_libraries

CHECKOUT = run.ROOT
linux = pytest.mark.skipif(sys.platform != "linux", reason="system packages are installed on Linux only")


@pytest.fixture
def system(tmp_path, monkeypatch):
    state = SimpleNamespace(commands=[], absent=set(), root=True, failing=None)

    def succeeds(command, quiet=False):
        state.commands.append(" ".join(command))
        if state.failing in command:
            return False
        made = Path(run.program("python" if "venv" in command else "mocap-studio"))
        if "venv" in command or "--editable" in command:
            made.parent.mkdir(parents=True, exist_ok=True)
            made.touch()
        return "pip" not in command or Path(command[0]).exists()

    for name in ("requirements.lock", "pyproject.toml"):
        (tmp_path / name).write_bytes((CHECKOUT / name).read_bytes())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "succeeds", succeeds)
    monkeypatch.setattr(run, "is_root", lambda: state.root)
    monkeypatch.setattr(system_libraries, "has_library", lambda name: name not in state.absent)
    monkeypatch.setattr(run, "has_font", lambda: "font" not in state.absent)
    monkeypatch.setattr(run, "shutil", SimpleNamespace(which=lambda name: name not in state.absent))
    finder = SimpleNamespace(find_spec=lambda name: name not in state.absent)
    monkeypatch.setattr(run, "importlib", SimpleNamespace(util=finder))
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    return state


def ran(system, *arguments):
    system.commands.clear()
    run.prepare(list(arguments))
    return "\n".join(system.commands)


def test_arguments_go_to_the_program_or_to_pytest(system):
    assert run.prepare(["info", "a b.bvh"]) == [run.program("mocap-studio"), "info", "a b.bvh"]
    line = run.prepare(["test", "-k", "x"])
    assert (line[:3], line[-2:]) == ([run.program("python"), "-m", "pytest"], ["-k", "x"])


@pytest.mark.parametrize("changed", ["requirements.lock", "pyproject.toml"])
def test_it_installs_once_and_again_only_after_a_change(system, changed):
    assert "-m venv" in ran(system)
    assert ran(system) == ""
    (run.ROOT / changed).write_text("newer")
    again = ran(system)
    assert "--editable" in again and "-m venv" not in again


def test_only_the_tests_install_their_libraries(system):
    assert ran(system, "info", "take.bvh").endswith("--editable .")
    installed = ran(system, "test")
    assert "pytest-qt" in installed and "ezc3d" in installed and "--editable" not in installed
    assert ran(system, "test") == ran(system) == ""


def test_an_oracle_that_cannot_be_installed_stops_nothing(system, capsys):
    system.failing = "ezc3d"
    assert ran(system, "test").endswith("usd-core")
    capsys.readouterr()
    assert ran(system, "test") == ""
    assert "Could not install ezc3d, so" in capsys.readouterr().err


def test_a_failed_install_of_pytest_is_tried_again(system):
    system.failing = "pytest-xdist"
    with pytest.raises(run.SetupError, match="test libraries"):
        ran(system, "test")
    system.failing = None
    assert "pytest-xdist" in ran(system, "test")


def test_a_half_made_environment_is_made_afresh(system):
    system.failing = "--editable"
    with pytest.raises(run.SetupError, match="network"):
        ran(system)
    system.failing = None
    assert "venv --clear" in ran(system)
    Path(run.program("python")).unlink()
    assert "venv --clear" in ran(system)


def test_an_old_python_is_refused_by_name(system, monkeypatch, capsys):
    monkeypatch.setattr(run, "OLDEST_PYTHON", (3, 99))
    assert run.main([]) == 2
    assert "Python 3.99 or newer" in capsys.readouterr().err


@linux
def test_each_use_installs_only_what_it_needs(system):
    system.absent = {"libxcb-cursor.so.0", "font", "Xvfb", "ensurepip"}
    assert re.search(r"recommends python3\.\d+-venv\n", ran(system, "info", "take.bvh"))
    assert ran(system, "--version") == ran(system, "ops") == ""
    Path("takes").mkdir()
    for arguments in ([], ["takes"], ["walk.bvh"], ["--in-units", "m", "takes"]):
        assert ran(system, *arguments).endswith("recommends libxcb-cursor0 fonts-dejavu-core")
    assert "fonts-dejavu-core xvfb\n" in ran(system, "test")


@linux
@pytest.mark.parametrize(("answer", "installs"), [(None, False), ("", False), ("n\n", False), ("\n", True)])
def test_a_user_is_asked_or_given_the_command(system, monkeypatch, answer, installs):
    system.absent, system.root = {"libEGL.so.1"}, False
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: answer is not None, readline=lambda: answer))
    if installs:
        assert re.search("^sudo .* install .* libegl1$", ran(system), re.MULTILINE)
    else:
        with pytest.raises(run.SetupError, match="sudo apt-get install libegl1"):
            ran(system)
        assert not system.commands


@linux
def test_another_linux_is_told_the_libraries(system, capsys):
    system.absent = {"libEGL.so.1", "apt-get"}
    assert "apt-get" not in ran(system)
    assert "libEGL.so.1" in capsys.readouterr().err


def test_every_declared_library_is_pinned():
    def name(requirement):
        return re.match(r"[\w-]*", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    pinned = {name(line) for line in (CHECKOUT / "requirements.lock").read_text().splitlines() if "==" in line}
    assert {
        name(line) for line in project["dependencies"] + extras["test"] + extras["oracles"] + extras["lint"]
    } <= pinned


def test_fonts_are_found_in_subfolders(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "FONT_FOLDERS", (str(tmp_path / "absent"), str(tmp_path)))
    (tmp_path / "truetype").mkdir()
    assert not run.has_font()
    (tmp_path / "truetype" / "Sans.TTF").touch()
    assert run.has_font()
