"""The manual's plugin, installed by pip into a folder of its own."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import mocap_studio
from tests.builders import oracle_points, swaying_take

MANUAL = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text(encoding="utf-8")
IN_THE_WINDOW = """
from mocap_studio.gui.shell.application import start_application
application = start_application()
from mocap_studio.gui.export.export_form import ExportForm
from mocap_studio.gui.shell.main_window import MainWindow
from mocap_studio.gui.core.commands import commands_in
window = MainWindow()
print([path for path, action in commands_in(window.menuBar()) if action.text() == "Calm"])
form = ExportForm(window.session, {})
print(form.format.findText("Points") >= 0)
window.close()
"""


def install(folder, name, source, entry_points):
    wheel, info = folder / f"{name}-1.0-py3-none-any.whl", f"{name}-1.0.dist-info"
    groups = (
        f"[{group}]\n" + "".join(f"{k} = {v}\n" for k, v in points.items()) for group, points in entry_points.items()
    )
    with ZipFile(wheel, "w") as archive:
        archive.writestr(f"{name}.py", source)
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/entry_points.txt", "".join(groups))
        archive.writestr(f"{info}/RECORD", "")
    line = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--target", folder / "site", wheel]
    subprocess.run(line, check=True, capture_output=True)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    project, source = (re.search(f"```{kind}\n(.*?)```", MANUAL, re.S)[1] for kind in ("toml", "python"))
    install(folder, "stage_tools", source, tomllib.loads(project)["project"]["entry-points"])
    broken = {"mocap_studio.operations": {"missing": "faulty:Gone"}, "mocap_studio.formats": {"wrong": "faulty:FORMAT"}}
    install(folder, "faulty", "FORMAT = 3\n", broken)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(folder / "site"), "QT_QPA_PLATFORM": "offscreen"}
        return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True, check=True)

    return run


def test_its_operation_and_format_work_from_the_command_line_beside_a_faulty_plugin(python, tmp_path):
    take = swaying_take(frames=30)
    mocap_studio.save(take, tmp_path / "in.mocap")
    done = python(
        "-m", "mocap_studio", "apply", tmp_path / "in.mocap", "-o", tmp_path / "out.points", "--do", "calm amount=1"
    )
    assert all(f"plugin {name} " in done.stderr for name in ("missing", "wrong")) and "Traceback" not in done.stderr
    root = np.array(json.loads((tmp_path / "out.points").read_text())["points"]["Joint0"])
    np.testing.assert_allclose(root, np.tile(oracle_points(take)[:, 0].mean(axis=0), (30, 1)))
    (tmp_path / "out.points").rename(tmp_path / "misnamed.bvh")
    facts = json.loads(python("-m", "mocap_studio", "info", tmp_path / "misnamed.bvh", "--json").stdout)
    assert (facts["frames"], tuple(facts["markers"])) == (30, take.skeleton.names)


def test_they_appear_in_the_menus_and_the_export_dialog(python):
    assert python("-c", IN_THE_WINDOW).stdout.split() == ["['Clean']", "True"]


def test_its_check_is_listed_repaired_and_limited_by_a_spec(python, tmp_path):
    mocap_studio.save(mocap_studio.apply(swaying_take(frames=30), "transform x=2000").take, tmp_path / "far.bvh")
    script = """
import sys
import mocap_studio as ms
from mocap_studio.cli import main
folder = sys.argv[1]
take = ms.load(folder + "/far.bvh", units="cm")
(finding,) = (one for one in ms.check(take) if one.kind == "off-stage")
print(ms.check(ms.apply(take, finding.repair[0]).take), file=sys.stderr)
for limit in (500, 5000):
    open(folder + "/spec.toml", "w").write(f"[limits]\\noff-stage = {limit}")
    code = main(["check", folder + "/far.bvh", "--in-units", "cm", "--spec", folder + "/spec.toml"])
    print("exit", code, file=sys.stderr)
"""
    assert python("-c", script, tmp_path).stderr.splitlines()[-3:] == ["[]", "exit 1", "exit 0"]
