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


def crane():
    joints = [ms.Joint("Base", -1), ms.Joint("Arm", 0, (0, 30, 0), order="XYZ"), ms.Joint("Hook", 1, (20, 0, 0))]
    return ms.from_joints("crane", 30, joints, {ms.Channel("Arm", "rz"): range(91), ms.Channel("Base", "tx"): [5] * 91})


def test_a_take_is_built_from_public_names_and_comes_back_whole(tmp_path):
    take = ms.with_scalar(crane(), "load", np.linspace(0, 1, 91))
    take = ms.with_contacts(ms.with_events(take, [ms.Event("Lift", 20.5)]), [ms.Contact("Base", 0, 59)])
    ms.save(take, tmp_path / "crane.mocap")
    back = ms.load(tmp_path / "crane.mocap")
    assert ms.world_positions(back, "Hook")[[0, 90]] == pytest.approx(np.array([[25, 30, 0], [5, 50, 0]]))
    assert back.curves[ms.Channel("load", "value")][45] == 0.5
    assert (back.events, ms.contacts(back)) == ((ms.Event("Lift", 20.5),), [ms.Contact("Base", 0, 59)])


@pytest.mark.parametrize(
    "build",
    [
        lambda: ms.from_joints("a", 30, [ms.Joint("A", 0)], {ms.Channel("A", "rx"): [0]}),
        lambda: ms.from_joints("a", 30, [ms.Joint("A", -1)] * 2, {ms.Channel("A", "rx"): [0]}),
        lambda: ms.from_joints("a", 30, [ms.Joint("A", -1)], {ms.Channel("B", "rx"): [0]}),
        lambda: ms.from_joints("a", 30, [ms.Joint("A", -1)], {ms.Channel("A", "rx"): [np.nan]}),
        lambda: ms.from_joints("a", 30, [ms.Joint("A", -1)], {}),
        lambda: ms.with_scalar(crane(), "load", [1, 2]),
        lambda: ms.with_scalar(crane(), "Arm", np.zeros(91)),
        lambda: ms.with_contacts(crane(), [ms.Contact("Leg", 0, 5)]),
        lambda: ms.with_contacts(crane(), [ms.Contact("Arm", 5, 91)]),
        lambda: ms.with_events(crane(), [ms.Event("Late", 91)]),
    ],
)
def test_what_cannot_be_part_of_a_take_is_refused(build):
    with pytest.raises(ms.MocapError):
        build()
