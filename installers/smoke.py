#!/usr/bin/env python3
"""Runs a day's job with an installed `mocap-studio`, in an empty folder, with an empty home and no Python on the path.

Run it with a Python that has Mocap Studio, which makes the takes and measures the results.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import numpy as np

import mocap_studio as ms
from mocap_studio.demo.faulty_walk import clean_walk, demo_take
from mocap_studio.demo.markers import worn_markers

_TAKES = 5
"""Enough for `check` to start worker processes."""
_PATIENCE_SECONDS = 300
_KEPT_VARIABLES = ("SYSTEMROOT", "USERNAME", "DISPLAY")
_PLUGIN = """import dataclasses
import mocap_studio as ms
@dataclasses.dataclass(frozen=True)
class Rest(ms.Operation):
    '''Changes nothing.'''
    name, label, group = "rest", "Rest", "Clean"
    def apply(self, take, selection, progress):
        return ms.Result(take)
"""


class Installed:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder
        needed = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        places = ("PATH", "HOME", "USERPROFILE", "TEMP", "MOCAP_STUDIO_HOME")
        self.environment = needed | dict.fromkeys(places, str(folder / "home"))
        (folder / "home").mkdir()

    def start(self, *words: str) -> subprocess.Popen[str]:
        pipe, line = subprocess.PIPE, [str(self.program), *words]
        return subprocess.Popen(line, cwd=self.folder, env=self.environment, stdout=pipe, stderr=pipe, text=True)

    def __call__(self, *words: str, codes: tuple[int, ...] = (0,)) -> str:
        with self.start(*words) as process:
            try:
                out, said = process.communicate(timeout=_PATIENCE_SECONDS)
            finally:
                process.kill()
        failed = process.returncode not in codes or "Traceback" in said or "failed to load" in said
        assert not failed, f"{' '.join(words)} ended with {process.returncode}:\n{out}{said}"
        return said if process.returncode == 2 else out

    def faults(self, path: str) -> list[list[str]]:
        """The kinds of each take's errors and warnings."""
        takes = json.loads(self("check", path, "--json", codes=(0, 1)))["takes"]
        return [[found["kind"] for found in take["findings"] if found["severity"] != "note"] for take in takes]


def make_takes(folder: Path) -> None:
    (folder / "shoot").mkdir()
    for number in range(_TAKES):
        ms.save(replace(demo_take(), name=f"walk{number}"), folder / "shoot" / f"walk{number}.bvh")
    ms.save(worn_markers(ms.apply(clean_walk(), "trim", start=120, end=239).take), folder / "markers.c3d")


def check(run: Installed) -> None:
    faults = run.faults("shoot")
    assert len(faults) == _TAKES and all("pop" in kinds for kinds in faults), faults


def auto_clean(run: Installed) -> None:
    run("apply", "shoot/walk0.bvh", "-o", "clean.mocap", "--do", "auto-clean", "--do", "smooth cutoff=12")
    assert "pop" not in run.faults("clean.mocap")[0]


def convert(run: Installed) -> None:
    for name, preset in (("walk.fbx", "unreal"), ("walk.glb", "godot")):
        run("convert", "shoot/walk0.bvh", name, "--preset", preset)
        assert len(ms.load(run.folder / name).skeleton) > 15


def solve(run: Installed) -> None:
    run("apply", "markers.c3d", "-o", "solved.mocap", "--do", "solve")
    markers = json.loads(run("markers", "solved.mocap", "--json"))["takes"][0]["markers"]
    assert np.median([marker["residual_rms_cm"] for marker in markers if marker["joint"]]) < 2


def batch(run: Installed) -> None:
    (run.folder / "clean.recipe").write_text("despike\neuler-repair\n")
    end = json.loads(run("batch", "clean.recipe", "shoot", "-o", "batch", "--workers", "2", "--json").splitlines()[-1])
    assert end["done"] == len(list((run.folder / "batch").glob("*.bvh"))) == _TAKES, end


def deliver(run: Installed) -> None:
    (run.folder / "client.toml").write_text('preset = "maya"\nfps = 30\n')
    ms.save(clean_walk(), run.folder / "good.bvh")
    run("deliver", "client.toml", "good.bvh", "-o", "delivery")
    (delivered,) = (run.folder / "delivery").glob("*.fbx")
    assert ms.load(delivered).fps == 30
    assert "<svg" in (run.folder / "delivery" / "report.html").read_text(encoding="utf-8")


def render(run: Installed) -> None:
    run("render", "shoot/walk0.bvh", "-o", "sheet.png", "--size", "640x360")
    picture = (run.folder / "sheet.png").read_bytes()
    assert picture.startswith(b"\x89PNG") and len(picture) > 10_000


def film(run: Installed) -> str:
    said = run("render", "markers.c3d", "-o", "walk.mp4", "--size", "320x180", codes=(0, 2))
    if "need PyAV" in said:
        return "PyAV is not installed, and it says so"
    assert (run.folder / "walk.mp4").read_bytes()[4:8] == b"ftyp", said
    return ""


def shots(run: Installed) -> None:
    (run.folder / "shots.csv").write_text("shot,description\nwalk0,Walks\njump,Jumps\n")
    run("shots", "shots.csv", "-o", "shots.xlsx", codes=(0, 1))
    board = json.loads(run("shots", "shots.xlsx", "shoot", "--schedule", "day.html", "--json", codes=(0, 1)))
    assert [len(shot["takes"]) for shot in board["shots"]] == [1, 0], board
    assert "Jumps" in (run.folder / "day.html").read_text(encoding="utf-8")


def library(run: Installed) -> None:
    run("library", "add", "shoot")
    run("library", "describe", "shoot/walk3.bvh", "--description", "limping home")
    assert json.loads(run("library", "search", "limping", "--json"))["total"] == 1
    assert json.loads(run("library", "search", "--like", "shoot/walk0.bvh", "--json"))["takes"]


def serve(run: Installed) -> None:
    with run.start("serve", "--port", "0") as server:
        try:
            assert server.stdout and server.stderr
            address = server.stdout.readline().strip().rstrip("/")
            assert address.startswith("http://127.0.0.1:"), address or server.stderr.read()

            def get(path: str) -> bytes:
                with build_opener(ProxyHandler({})).open(address + path, timeout=_PATIENCE_SECONDS) as answer:
                    return answer.read()

            assert b"static/page.js" in get("/") and get("/static/page.js")
            (take,) = json.loads(get("/api/takes?q=limping"))["takes"]
            assert get(f"/api/takes/{take['id']}/download?format=FBX&preset=unreal").startswith(b"Kaydara FBX")
        finally:
            server.kill()


def plugin(run: Installed) -> str:
    if not any((run.program.parent / name).is_dir() for name in ("_internal", "../Frameworks")):
        return "not run: only the application has a folder for plugins"
    record = run.folder / "home" / "plugins" / "rest-1.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: rest\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[mocap_studio.operations]\nrest = rest:Rest\n")
    (record.parent / "rest.py").write_text(_PLUGIN)
    assert "Changes nothing" in run("ops", "rest")
    return ""


STEPS = [check, auto_clean, convert, solve, batch, deliver, render, film, shots, library, serve, plugin]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the mocap-studio to try")
    failures = 0
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        run = Installed(parser.parse_args().program.absolute(), Path(folder))
        print(run("--version").strip())
        make_takes(run.folder)
        for step in STEPS:
            began = time.monotonic()
            try:
                verdict = step(run) or "ok"
            except Exception as error:
                verdict, failures = f"FAILED. {type(error).__name__}: {error}", failures + 1
            print(f"{step.__name__:11} {time.monotonic() - began:5.1f} s  {verdict}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
