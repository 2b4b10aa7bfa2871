"""`deliver`, killed at every moment at which it changes its folder."""

import json
import os
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import psutil
import pytest

import mocap_studio
from mocap_studio.cli import main
from tests.builders import swaying_take

KILLED = """
import os, shutil, sys
from pathlib import Path
from mocap_studio.cli import main

def counting(real):
    def call(*args, **options):
        global left
        left -= 1
        if left < 0:
            os._exit(9)
        return real(*args, **options)
    return call

main(["deliver", "new.toml", "in", "-o", "whole"])
for moment in range(999):
    shutil.copytree("out", folder := f"killed{moment}")
    if not (child := os.fork()):
        left = moment
        for name in ("replace", "unlink", "rmdir", "mkdir"):
            setattr(os, name, counting(getattr(os, name)))
        os._exit(main(["deliver", "new.toml", "in", "-o", folder]))
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != 9:
        break
"""
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(mocap_studio.__file__).parents[1])}


def shoot(takes):
    Path("in").mkdir()
    for seed in range(takes):
        mocap_studio.save(swaying_take(30, 30, seed=seed, degrees=5), f"in/take{seed}.bvh")
    Path("old.toml").write_text("format = 'gltf'\nnaming = '{take}.gltf'\nfps = 60\n")
    Path("new.toml").write_text("format = 'gltf'\nnaming = '{take}.gltf'\n")


def true_manifest(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    for file in manifest["files"] + manifest["left_over"]:
        assert sha256((folder / file["path"]).read_bytes()).hexdigest() == file["sha256"]
    if (folder / "report.html").exists():
        report = (folder / "report.html").read_text()
        assert all(sha256(file.read_bytes()).hexdigest() in report for file in folder.glob("take*"))
    return manifest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the kills are made in forks")
def test_each_rerun_ends_whole_and_no_manifest_is_false(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shoot(3)
    assert main(["deliver", "old.toml", "in", "-o", "out"]) == 0
    subprocess.run([sys.executable, "-c", KILLED], env=ENVIRONMENT, check=True, capture_output=True)
    whole, killed, resumed = true_manifest(Path("whole")), sorted(Path().glob("killed*")), 0
    assert len(killed) > 20
    for folder in killed:
        manifest = true_manifest(folder)
        assert len(manifest["files"]) == 6 or not manifest["passed"]
        assert main(["deliver", "new.toml", "in", "-o", str(folder)]) == 0
        resumed += "had been finished" in capsys.readouterr().out
        assert true_manifest(folder) | {"made": ""} == whole | {"made": ""}
        assert {path.name for path in folder.iterdir()} == {path.name for path in Path("whole").iterdir()}
    assert 10 < resumed < len(killed)


def test_a_take_that_changed_since_the_kill_is_done_again_and_no_worker_outlives_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shoot(24)
    words = ["deliver", "new.toml", "in", "-o", "out"]
    running = psutil.Popen([sys.executable, "-m", "mocap_studio", *words], env=ENVIRONMENT)
    while not Path("out/take2.gltf").exists():
        assert running.poll() is None
    running.suspend()
    workers = running.children()
    running.kill()
    running.wait()
    psutil.wait_procs(workers, 10, lambda _: None)
    assert not [worker for worker in workers if worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE]
    untouched = Path("out/take1.gltf").stat()
    mocap_studio.save(swaying_take(20, 30, degrees=5), "in/take0.bvh")
    assert main(words) == 0 and len(true_manifest(Path("out"))["files"]) == 48
    assert mocap_studio.load("out/take0.gltf").frames == 20
    assert os.path.samestat(untouched, Path("out/take1.gltf").stat())
