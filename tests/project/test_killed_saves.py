"""A process that is killed while it saves leaves the old project or the new one, whole."""

import json
import os
import signal
import subprocess
import sys
import time
import traceback
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median

import pytest

from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import ProjectFile, previous_version
from tests.builders import keyed_and_layered, marker_take, swaying_take
from tests.projects import assert_identical, nudge, nudged, save

KILLS = 100


def takes_in(path):
    return [entry.load() for entry in ProjectFile(path).open().entries]


def edit_and_save(path, amount, tell=lambda: None):
    """Every take but the last is edited; that one is carried over from the old file. tell: before and after saving."""
    project = ProjectFile(path)
    document = project.open()
    for entry in document.entries[:-1]:
        nudge(document, entry, amount)
    tell()
    save(document, project)
    tell()
    return project


def edited(takes, amount):
    return [*(nudged(take, amount) for take in takes[:-1]), takes[-1]]


def save_in_a_child(path, amount, delay):
    """Kills it `delay` seconds into its save, or with None after it. Gives the seconds, and whether it had finished."""
    news, tell = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            _still_open = edit_and_save(path, amount, lambda: os.write(tell, b"."))
            time.sleep(60)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    os.close(tell)
    with os.fdopen(news, "rb", buffering=0) as stream:
        try:
            stream.read(1)
            began = time.perf_counter()
            finished = stream.read(1) if delay is None else time.sleep(delay)
            seconds = time.perf_counter() - began
        finally:
            os.kill(child, signal.SIGKILL)
            status = os.waitpid(child, 0)[1]
        assert os.waitstatus_to_exitcode(status) == -signal.SIGKILL, "the save failed by itself"
        return seconds, bool(finished or stream.read(1))


def kill_saves(path):
    """Counts what each kill left, until `KILLS` have landed inside a save."""
    takes = [swaying_take(200, joints=2), keyed_and_layered(swaying_take(200, joints=3, seed=1)), marker_take(200)]
    project = ProjectFile(path)
    save(Document([Entry.holding(replace(take, name=f"take {n}")) for n, take in enumerate(takes)]), project)
    project.close()
    length = median(save_in_a_child(path, 1.0, None)[0] for _ in range(5))
    random, seen, old = Random(1), Counter(), takes_in(path)
    while seen["old"] + seen["new"] < KILLS:
        amount, files = random.random(), set(path.parent.glob("*.tmp"))
        _, finished = save_in_a_child(path, amount, random.uniform(0, length))
        length *= 0.9 if finished else 1.02  # follows the machine's load, so that the end of a save is hit too
        found = takes_in(path)
        is_new = len(found[0].history) > len(old[0].history)
        assert is_new or not finished
        assert_identical(found, edited(old, amount) if is_new else old)
        assert len(takes_in(previous_version(path))) == len(takes)
        seen["too late" if finished else "new" if is_new else "old"] += 1
        seen["temporary file"] += bool(set(path.parent.glob("*.tmp")) - files)
        seen["lock"] += any(path.parent.glob("*.lock"))
        edit_and_save(path, 2.0).close()
        old = takes_in(path)
        assert_identical(old, edited(found, 2.0))
        assert_identical(takes_in(previous_version(path)), found)
    return seen


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_hundred_kills_while_saving_never_cost_the_project(tmp_path):
    # Forking is safe only in a process without threads, which the one that tests the window is not.
    command = [sys.executable, "-m", "tests.project.test_killed_saves", tmp_path / "job.mocap"]
    single = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    seen = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2], env=single, timeout=600))
    print(seen)
    assert seen["temporary file"] >= KILLS / 2 and seen["lock"] >= KILLS / 2


def test_a_later_save_clears_away_what_a_killed_one_left_and_nothing_else(tmp_path):
    project = ProjectFile(tmp_path / "job [2].mocap")
    names = (".job [2].mocap.0123abcd.tmp", ".job [2].mocap.mine.tmp", ".job 2.mocap.0123abcd.tmp")
    left, *others = (tmp_path / name for name in names)
    for path in (left, *others):
        path.touch()
        os.utime(path, (0, 0))
    (being_written := tmp_path / ".job [2].mocap.4567abcd.tmp").touch()
    save(Document([Entry.holding(swaying_take(5))]), project)
    project.close()
    assert set(tmp_path.glob("*.tmp")) == {*others, being_written}


if __name__ == "__main__":
    print(json.dumps(kill_saves(Path(sys.argv[1]))))
