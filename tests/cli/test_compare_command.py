import json

import numpy as np
import pytest

import mocap_studio
from mocap_studio.algorithms.measure.comparing import by_capture, by_time, compare
from mocap_studio.cli import main
from mocap_studio.model.skeleton import Channel
from tests.builders import do, marker_take, oracle_points, swaying_take


def bent(take):
    channel = Channel("Joint1", "rx")
    return take.with_curves({channel: take.curves[channel] + 20 * (np.arange(take.frames) == 70)})


def test_distances_are_those_of_the_furthest_point():
    take, other = swaying_take(), do(swaying_take(), "smooth cutoff=1").take
    expected = np.linalg.norm(oracle_points(take) - oracle_points(other), axis=2).max(axis=1)
    np.testing.assert_allclose(compare(take, other, by_time(take, other)).distances, expected, atol=1e-9)


def test_stages_are_matched_by_the_moment_of_capture():
    whole = swaying_take()
    cut = do(whole, "trim start=50 end=149").take
    assert compare(cut, whole, by_capture(cut, whole)).distances.max() < 1e-9
    found = compare(whole, cut, by_capture(whole, cut))
    assert np.flatnonzero(found.distances < 1e-9).tolist() == list(range(50, 150)) and found.other.frames == 240
    assert "Only 100 of 240" in str(found)


def test_markers_are_compared_where_they_were_seen():
    take, channel = marker_take(), Channel("LASI", "py")
    found = compare(take, take.with_curves({channel: take.curves[channel] + 2}), by_time(take, take))
    np.testing.assert_allclose(found.distances, 2 * np.isfinite(take.curves[channel]), atol=1e-9)


@pytest.mark.filterwarnings("ignore:.*TRC cannot hold")
def test_the_command(tmp_path, monkeypatch, capsys):
    def run(*words, code=0):
        assert main(words) == code
        return capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    take = swaying_take()
    for name, one in {"a.bvh": take, "b.bvh": bent(take), "markers.trc": marker_take()}.items():
        mocap_studio.save(one, name)
    facts = json.loads(run("compare", "a.bvh", "b.bvh", "--json", "--in-units", "cm").out)
    expected = np.linalg.norm(oracle_points(take) - oracle_points(bent(take)), axis=2).max()
    assert (facts["frame"], facts["greatest_cm"]) == (70, pytest.approx(expected, abs=1e-3))
    assert np.flatnonzero(facts["distances_cm"]).tolist() == [70]
    assert "same place" in run("compare", "a.bvh", "a.bvh").out
    run("convert", "a.bvh", "slow.bvh", "--fps", "50")
    facts = json.loads(run("compare", "a.bvh", "slow.bvh", "--json", "--in-units", "cm", "--in-up", "y").out)
    assert facts["greatest_cm"] < 0.2 and "50 fps" in facts["differences"][0] and facts["distances_cm"][-1] is None
    assert "in common" in run("compare", "a.bvh", "markers.trc", code=2).err
    assert "missing.bvh" in run("compare", "a.bvh", "missing.bvh", code=2).err
