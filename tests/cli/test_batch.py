"""Every cluster here is started by the test, on 127.0.0.1."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.pipeline.batch import cluster
from mocap_studio.project.file.archive import ProjectFile
from tests.builders import assert_same_motion, swaying_take

PLUGIN = """
import os, time
from dataclasses import dataclass
from pathlib import Path
from mocap_studio.operations.core.base import Operation, Result

@dataclass(frozen=True)
class Hang(Operation):
    "The first worker to get take3 leaves its id and never finishes."
    name, label, group = "hang", "Hang", "Clean"

    def apply(self, take, selection, progress):
        if take.name == "take3" and not Path("victim").exists():
            Path("id").write_text(str(os.getpid()))
            Path("id").rename("victim")
            time.sleep(120)
        return Result(take)
"""


@pytest.fixture(autouse=True)
def shoot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/day 2").mkdir(parents=True)
    for seed, name in enumerate(["in/a.bvh", "in/day 2/a.bvh"]):
        mocap_studio.save(swaying_take(60, seed=seed), name)
    Path("r.recipe").write_text("trim end=39\n")


@pytest.fixture(scope="module")
def scheduler():
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None, scheduler_kwargs=quiet
    ) as made:
        yield made.scheduler_address


@pytest.fixture
def batch(scheduler, capsys):
    def run(*words, code=0):
        assert main(["batch", "r.recipe", *(words or ["in", "-o", "out"]), "--scheduler", scheduler, "--json"]) == code
        events = map(json.loads, capsys.readouterr().out.splitlines())
        return {Path(e["input"]).as_posix(): e["error"] or e["status"] for e in events if e["event"] == "file"}

    return run


def test_a_bad_file_fails_alone_and_the_table_says_why(scheduler, capsys):
    Path("in/bad.bvh").write_text("HIERARCHY\nROOT")
    assert main(["batch", "r.recipe", "in", "-o", "out", "--scheduler", scheduler, "--fps", "60"]) == 1
    *_, bad, total = capsys.readouterr().out.splitlines()
    assert bad.split()[:2] == ["bad.bvh", "failed"] and total == "2 done, 0 skipped as finished, 1 failed."
    assert main(["apply", "in/day 2/a.bvh", "-o", "one.bvh", "--recipe", "r.recipe", "--fps", "60"]) == 0
    assert Path("out/day 2/a.bvh").read_bytes() == Path("one.bvh").read_bytes()


def test_only_what_changed_is_done_again(batch):
    assert batch() == {"a.bvh": "done", "day 2/a.bvh": "done"}
    Path("r.recipe").write_text("# only a comment is new\ntrim end=39\n")
    with Path("out/.mocap-batch/ledger.jsonl").open("a") as ledger:
        ledger.write('\n{"version": 1, "inp')
    assert set(batch().values()) == {"skipped"}
    mocap_studio.save(swaying_take(60, seed=5), "in/a.bvh")
    assert batch() == {"a.bvh": "done", "day 2/a.bvh": "skipped"}
    Path("out/day 2/a.bvh").unlink()
    assert batch() == {"a.bvh": "skipped", "day 2/a.bvh": "done"}
    Path("r.recipe").write_text("trim end=29\n")
    assert set(batch().values()) == {"done"} and mocap_studio.load("out/a.bvh").frames == 30


def test_an_input_is_never_overwritten_and_other_files_only_on_request(batch):
    before = Path("in/a.bvh").read_bytes()
    assert "is an input" in batch("in", "-o", "in", "--overwrite", code=1)["a.bvh"]
    assert Path("in/a.bvh").read_bytes() == before
    batch()
    Path("out/a.bvh").write_text("edited by hand")
    assert "there already" in batch(code=1)["a.bvh"] and Path("out/a.bvh").read_text() == "edited by hand"
    assert batch("in", "-o", "out", "--overwrite")["a.bvh"] == "done"


def test_outputs_among_the_inputs_are_not_taken_for_inputs(batch):
    for status in ("done", "skipped"):
        assert batch("in", "-o", "in", "--name", "{take}_clean") == {"a.bvh": status, "day 2/a.bvh": status}


def test_two_inputs_cannot_share_an_output(batch):
    Path("in/b.bvh").write_bytes(Path("in/day 2/a.bvh").read_bytes())
    rows = batch("in/a.bvh", "in/b.bvh", "-o", "out", "--name", "same", code=1)
    assert sorted("already the output" in result for result in rows.values()) == [False, True]


def test_an_address_that_is_no_schedulers_is_refused(scheduler, capsys):
    assert main(["batch", "r.recipe", "in", "-o", "out", "--scheduler", scheduler.replace("tcp", "tpc")]) == 2
    assert "No Dask scheduler answers" in capsys.readouterr().err


def test_the_local_cluster_listens_on_loopback_only():
    with cluster.connected(None, 1, 5) as client:
        processes = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
        listening = [c.laddr.ip for process in processes for c in process.net_connections() if c.status == "LISTEN"]
    assert len(processes) == 2 and set(listening) == {"127.0.0.1"}


def wait_for(path):
    deadline = time.monotonic() + 90
    while not (Path(path).exists() and Path(path).read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return Path(path).read_text()


def with_plugin(tmp_path, source):
    """The environment of a process that has it."""
    info = tmp_path / "site" / "hang-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: hang\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[mocap_studio.operations]\nhang = hang:Hang\n")
    (info.parent / "hang.py").write_text(source)
    path = os.pathsep.join([str(info.parent), str(Path(mocap_studio.__file__).parents[1])])
    return os.environ | {"PYTHONPATH": path}


def test_a_farm_finishes_with_a_plugin_although_a_worker_is_killed(tmp_path):
    environment = with_plugin(tmp_path, PLUGIN)
    Path("r.recipe").write_text("hang\ntrim end=39\n")
    Path("farm").mkdir()
    for number in range(8):
        mocap_studio.save(swaying_take(60, seed=number), f"farm/take{number}.bvh")
    started = []

    def start(*words):
        started.append(subprocess.Popen([sys.executable, "-m", *words], env=environment))
        return started[-1]

    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "s.json",
    ]
    try:
        start("distributed.cli.dask_scheduler", "--port", "0", *local)
        workers = [start("distributed.cli.dask_worker", "--no-nanny", "--nthreads", "1", *local) for _ in range(2)]
        address = json.loads(wait_for("s.json"))["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        running = start("mocap_studio", "batch", "r.recipe", "farm", "-o", "out", "--scheduler", address)
        victim = int(wait_for("victim"))
        assert victim in [p.pid for w in workers for p in (w, *psutil.Process(w.pid).children())]
        psutil.Process(victim).kill()
        assert running.wait(90) == 0
    finally:
        for process in started:
            process.kill()
            process.wait()
    for number in range(8):
        assert main(["apply", f"farm/take{number}.bvh", "-o", "one.bvh", "--do", "trim end=39"]) == 0
        assert_same_motion(mocap_studio.load(f"out/take{number}.bvh"), mocap_studio.load("one.bvh"))


FATAL = """
import os, signal
from dataclasses import dataclass
from pathlib import Path
from mocap_studio.operations.core.base import Operation, Result

@dataclass(frozen=True)
class Hang(Operation):
    "The take poison kills its worker. The take quit ends it, once, in the way that nothing restarts."
    name, label, group = "hang", "Hang", "Clean"

    def apply(self, take, selection, progress):
        if take.name == "poison":
            os._exit(1)
        if take.name == "quit" and not Path("quitted").exists():
            from distributed import get_worker
            Path("quitted").touch()
            get_worker().loop.add_callback(get_worker().close, executor_wait=False)
            signal.pause()
        return Result(take)
"""


@pytest.mark.parametrize(("name", "code"), [("poison", 1), ("quit", 0)])
def test_a_local_batch_outlives_its_workers_and_only_the_guilty_file_fails(tmp_path, name, code):
    environment = with_plugin(tmp_path, FATAL)
    Path("r.recipe").write_text("hang\n")
    for other in (name, "z1", "z2"):
        mocap_studio.save(swaying_take(20), f"in/{other}.bvh")
    words = ["batch", "r.recipe", f"in/{name}.bvh", "in/z1.bvh", "in/z2.bvh", "-o", "out", "--workers", "1"]
    ended = subprocess.run([sys.executable, "-m", "mocap_studio", *words], env=environment, timeout=200, check=False)
    assert ended.returncode == code
    assert {path.stem for path in Path("out").glob("*.bvh")} == {"z1", "z2", name} - {"poison"}


def test_a_batch_writes_projects_that_know_their_captures(batch):
    assert set(batch("in", "-o", "out", "--format", "mocap").values()) == {"done"}
    Path("job").mkdir()
    for folder in ("in", "out"):
        Path(folder).rename(f"job/{folder}")
    (entry,) = ProjectFile(Path("job/out/day 2/a.mocap")).open().entries
    assert (entry.load().frames, entry.original.load().frames) == (40, 60)
    assert entry.source.path == Path("job/in/day 2/a.bvh").absolute() and entry.source.intact()
    mocap_studio.save([swaying_take(60), swaying_take(50)], "both.mocap")
    assert batch("both.mocap", "-o", "again") == {"both.mocap": "done"}
    assert [take.frames for take in mocap_studio.load_all("again/both.mocap")] == [40, 40]
    assert batch("both.mocap", "-o", "again") == {"both.mocap": "skipped"}


def test_a_changed_buffer_is_a_changed_input(batch):
    mocap_studio.save(swaying_take(60), "a.gltf")
    assert batch("a.gltf", "-o", "out") == {"a.gltf": "done"}
    Path("a.bin").write_bytes(Path("a.bin").read_bytes()[:-4] + bytes(4))
    assert batch("a.gltf", "-o", "out") == {"a.gltf": "done"}
