import re
from pathlib import Path

import numpy as np
import pytest

import mocap_studio as ms
from benchmarks.takes import long_take
from tests.builders import oracle_points, swaying_take


def test_every_public_name_exists():
    assert all(getattr(ms, name) for name in ms.__all__)
    assert not hasattr(ms, "no_such_name")


def test_a_step_as_text_or_as_keywords():
    take = swaying_take()
    a, b = ms.apply(take, "smooth cutoff=2 joints=Joint1"), ms.apply(take, "smooth", cutoff=2, joints=["Joint1"])
    assert a.report == b.report and a.movement.distance > 0
    assert a.take.history == b.take.history and not take.history


def test_world_positions():
    take = swaying_take(9)
    assert np.allclose(ms.world_positions(take), oracle_points(take)[:, :7])
    assert np.allclose(ms.world_positions(take, "Joint3"), oracle_points(take)[:, 3])


def test_warnings_and_errors(tmp_path):
    path = tmp_path / "a.bvh"
    ms.save(swaying_take(9), path)
    path.write_text(path.read_text().replace("Frames: 9", "Frames: 8"))
    with pytest.warns(ms.MocapWarning, match="says 8") as caught:
        take = ms.load(path)
    assert caught[0].filename == __file__
    with pytest.raises(TypeError, match=r"\.take"):
        ms.save(ms.apply(take, "reverse"), path)
    with pytest.raises(ms.MocapError, match="units"):
        ms.save(take, path, units="furlong")


def test_a_project_of_several_takes(tmp_path):
    pieces = ms.apply(swaying_take(), "split at=100").takes
    ms.save(pieces, tmp_path / "a.mocap")
    assert [take.frames for take in ms.load_all(tmp_path / "a.mocap")] == [100, 140]
    assert ms.load(tmp_path / "a.mocap", take=pieces[1].name).frames == 140
    with pytest.raises(ms.FileError, match="load_all"):
        ms.load(tmp_path / "a.mocap")


def test_the_manual_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    ms.save(long_take(240), "walk.bvh")
    names = {"__name__": __name__}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert ms.load("walk_clean.bvh").fps == 30
    assert names["raised"].movement.distance == pytest.approx(5)
