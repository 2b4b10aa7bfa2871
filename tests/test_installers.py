"""What can be known of the installers without building one. installers/smoke.py tries a real build."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

from installers import contents, file_types
from mocap_studio.cli.arguments import COMMANDS
from mocap_studio.formats.built_in import FORMATS
from mocap_studio.installation import install_advice, own_command

ROOT = Path(__file__).parents[1]
ASKED_TO_OPEN = """
from PySide6.QtGui import QFileOpenEvent
from mocap_studio.gui.shell.desktop import DesktopApplication
application = DesktopApplication()
application.asked_to_open.connect(print)
for name in ("/a.bvh", "/b.c3d"):
    application.sendEvent(application, QFileOpenEvent(name))
application.processEvents()
print(application.windowIcon().pixmap(64).toImage().pixelColor(32, 32).alpha())
"""


def test_the_wheel_holds_every_module_and_resource(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    files = (path for path in (ROOT / "mocap_studio").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    wanted = {path.relative_to(ROOT).as_posix() for path in files}
    wanted |= {f"mocap_studio/resources/manual/{page.relative_to(ROOT / 'docs')}" for page in ROOT.glob("docs/**/*.*")}
    wanted |= {f"mocap_studio/{path.relative_to(ROOT)}" for path in ROOT.glob("resources/**/*.*")}
    with ZipFile(wheel) as archive:
        assert "mocap_studio/resources/icon.svg" in wanted
        assert wanted - set(archive.namelist()) == set()


def test_the_application_gets_what_is_loaded_by_name():
    modules = contents.modules("mocap_studio")
    commands = {f"mocap_studio.cli.{name}" for name in COMMANDS.keys() - {"convert", "apply"}}
    assert commands | {"mocap_studio.formats.built_in", "mocap_studio.operations.built_in"} <= set(modules)
    places = {Path(folder, Path(source).name).as_posix() for source, folder in contents.resources("mocap_studio")}
    assert "mocap_studio/resources/presets/maya.toml" in places


def test_every_readable_format_is_a_file_type_or_is_left_out_on_purpose():
    readable = {extension[1:] for format in FORMATS if format.read for extension in format.extensions}
    globs = ElementTree.fromstring(file_types.mime_package()).findall(".//{*}glob")
    assert {glob.get("pattern")[2:] for glob in globs} == readable - set(file_types.UNCLAIMED) | {"mocap"}


def test_a_child_process_starts_with_or_without_python(monkeypatch):
    assert subprocess.check_output(own_command("--version"), text=True).startswith("mocap-studio ")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert own_command("batch") == [sys.executable, "batch"]
    assert "pip" not in install_advice("video")


def test_files_from_the_finder_arrive_together_and_the_icon_is_drawn():
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    said = subprocess.check_output([sys.executable, "-c", ASKED_TO_OPEN], env=environment, text=True)
    assert said.splitlines() == ["['/a.bvh', '/b.c3d']", "255"]


@pytest.mark.skipif(sys.platform != "linux", reason="the script is for Linux")
def test_installing_twice_and_removing_leaves_only_the_users_own(tmp_path):
    unpacked, home = tmp_path / "unpacked", tmp_path / "a $home"
    for name in ("mocap-studio", "_internal/old", "licenses/a", *(f"share/mocap-studio.{e}" for e in ("svg", "png"))):
        (unpacked / name).parent.mkdir(parents=True, exist_ok=True)
        (unpacked / name).touch()
    (unpacked / "share/mocap-studio.xml").write_text(file_types.mime_package())
    shutil.copy(ROOT / "installers/linux/mocap-studio.desktop", unpacked / "share")
    shutil.copy(ROOT / "installers/linux/install.sh", unpacked)
    own, installed = home / ".local/share/mocap-studio/preferences.json", home / ".local/lib/mocap-studio"
    own.parent.mkdir(parents=True)
    own.touch()

    def run(folder, *words):
        subprocess.run(["sh", folder / "install.sh", *words], env={"HOME": str(home), "PATH": os.defpath}, check=True)

    run(unpacked)
    (unpacked / "_internal/old").rename(unpacked / "_internal/new")
    run(unpacked)
    run(installed)
    assert [path.name for path in (installed / "_internal").iterdir()] == ["new"]
    assert (home / ".local/bin/mocap-studio").resolve() == installed / "mocap-studio"
    entry = (home / ".local/share/applications/mocap-studio.desktop").read_text()
    assert f'Exec="{tmp_path}/a \\\\$home/.local/lib/mocap-studio/mocap-studio" %F' in entry.splitlines()
    run(installed, "--uninstall")
    assert list(home.rglob("*mocap-studio*")) == [own.parent] and own.exists()
