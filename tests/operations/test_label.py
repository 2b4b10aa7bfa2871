"""Labels come back to fragments, and nothing that is unsure gets one."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.transform import Rotation

from mocap_studio.algorithms.markers.labelling import assignment, template
from mocap_studio.algorithms.markers.labelling.propagation import sure_pairs
from mocap_studio.algorithms.markers.labelling.tracklets import pieces_of
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.demo.markers import worn_markers
from mocap_studio.errors import MocapError
from mocap_studio.formats.registry import read
from mocap_studio.model.marker_labels import is_unlabelled
from mocap_studio.model.markers import marker_curves, marker_filled, marker_positions, with_markers
from mocap_studio.model.space import Space
from mocap_studio.review.checking import findings_of
from tests.builders import CORPUS, do, needs_corpus
from tests.fragments import crowd, shares, shredded


@pytest.fixture(scope="module")
def walk():
    return worn_markers(clean_walk(seconds=2), noise=0.05)


def test_one_labelled_frame_is_enough(walk):
    raw = shredded(walk, keep=100)
    labelled = do(raw, "label").take
    right, wrong = shares(walk, raw, labelled)
    assert right > 0.98 and wrong == 0
    assert np.isfinite(marker_positions(labelled, names=list(filter(is_unlabelled, labelled.markers)))[0]).sum() < 200


def test_a_known_set_is_labelled_from_the_bodys_shape_alone(walk):
    raw = shredded(walk)
    assert [found.repair[0].name for found in findings_of(raw) if found.kind == "ghost"] == ["label"]
    assert len(set(walk.markers) - set(do(raw, "auto-clean").take.markers)) <= 2
    result = do(raw, "label")
    right, wrong = shares(walk, raw, result.take)
    assert right > 0.9 and wrong < 0.01 and any("CMU" in warning for warning in result.warnings)


def test_a_set_that_is_not_known_is_refused(walk):
    legs = [name for name in walk.markers if name[1:] not in ("FHD", "BHD", "SHO", "UPA", "ELB")]
    with pytest.raises(MocapError, match="known marker set"):
        do(shredded(replace(walk, curves=marker_curves(legs, marker_positions(walk, names=legs)))), "label")


@needs_corpus
@pytest.mark.parametrize(
    "name", ["c3d/cmu_85_02_jump_twist.c3d", "c3d/qualisys_walk_55_markers.c3d", "trc/motek_ballet.trc"]
)
def test_real_takes_without_a_label(name):
    take = read(CORPUS / name).takes[0]
    right, wrong = shares(take, raw := shredded(take), do(raw, "label").take)
    assert right > 0.9 and wrong < 0.01


def test_a_crowd_costs_in_proportion_to_its_markers(walk, monkeypatch):
    judged, costs = [], []

    def counting(misfit, spread):
        judged.append(misfit.size)
        return template.evidence(misfit, spread)

    monkeypatch.setattr(assignment, "evidence", counting)
    walk = do(walk, "trim end=110").take
    do(shredded(walk, keep=100), "label")  # imports are no cost of the first
    for truth in (walk, crowd(walk, 4)):
        raw = shredded(truth, keep=100)
        judged.clear()
        tracemalloc.start()
        labelled = do(raw, "label").take
        costs.append((sum(judged), tracemalloc.get_traced_memory()[1]))
        tracemalloc.stop()
        right, wrong = shares(truth, raw, labelled)
        assert right > 0.98 and wrong == 0
    assert (np.divide(*costs[::-1]) < 8).all()  # the square would be 16


def test_a_crowd_has_the_neighbours_that_measuring_every_pair_gives(walk, monkeypatch):
    points = walk.space.to_stage(marker_positions(crowd(walk, 4)))
    quick = template.learnt(points)
    monkeypatch.setattr(template, "_CLOSE_LABELS", 1000)
    full = template.learnt(points)
    np.testing.assert_array_equal(quick.neighbours[:, :8], full.neighbours[:, :8])
    np.testing.assert_allclose(*(np.take_along_axis(one.spreads, full.neighbours, 1) for one in (quick, full)), 0.02)


def test_no_distance_beyond_the_greatest_misfit_is_evidence():
    assert template.evidence(template.MOST_MISFIT_CM, np.geomspace(0.01, 1000, 5000)).max() < 0


@pytest.mark.parametrize("seed", range(10))
def test_a_pair_is_sure_if_every_assignment_without_it_is_clearly_worse(seed):
    random = np.random.default_rng(seed)
    gains = random.uniform(0, 12, (8, 10)) * (random.random((8, 10)) < 0.3)

    def best(table):
        return table[linear_sum_assignment(table, maximize=True)].sum()

    needed = [(r, c) for r, c in np.argwhere(gains > 4) if best(gains) - best(gains * (gains != gains[r, c])) > 2]
    assert sure_pairs(gains) == needed


def test_labels_come_from_a_still_pose_in_another_place_and_other_units(walk):
    still, space = do(walk, "trim start=30 end=30").take, Space("z", 0.1)
    moved = Rotation.from_euler("y", 140, degrees=True).as_matrix() @ marker_positions(still)[..., 0] + 200
    other = replace(still, space=space, curves=marker_curves(still.markers, space.from_stage(moved[..., None])))
    raw = shredded(do(walk, "trim start=100").take, seed=1)
    result = do(raw, "label from=other", other=replace(other, marker_roles={"LKNE": "x"}))
    right, wrong = shares(do(walk, "trim start=100").take, raw, result.take)
    assert right > 0.95 and wrong == 0
    assert result.take.marker_roles == {"LKNE": "x"}


def test_a_measured_fragment_replaces_a_fill(walk):
    split = do(walk, "cut-markers markers=LKNE start=50 end=90 split=yes").take
    filled = np.isnan(marker_positions(split, names=["LKNE"])[0])
    guessed = with_markers(split, ["LKNE"], marker_positions(walk, names=["LKNE"]) + 2 * filled, filled)
    labelled = do(guessed, "label").take
    np.testing.assert_array_equal(marker_positions(labelled), marker_positions(walk))
    assert not marker_filled(labelled).any()


def test_two_equal_candidates_stay_unlabelled_and_are_listed(walk):
    split = do(walk, "cut-markers markers=LKNE start=50 end=90 split=yes").take
    result = do(with_markers(split, ["*2"], marker_positions(split, names=["*1"]) + 0.05, np.zeros(1, bool)), "label")
    assert [place.text for place in result.places] == ["may be LKNE"] * 2
    assert {"*1", "*2"} <= set(result.take.markers)


def test_a_cloud_that_is_no_body_gets_no_labels_and_loses_nothing(walk):
    cloud = np.random.default_rng(0).uniform(0, 150, (3, 41, 1)).repeat(5, axis=2)
    raw = replace(walk, frames=5, curves=marker_curves([f"M{number:03}" for number in range(41)], cloud))
    assert do(raw, "label from=other ghosts=drop-all", other=walk).take is raw
    with pytest.raises(MocapError, match="from=TAKE"):
        do(raw, "label")


def test_tracks_are_cut_where_they_pass_each_other():
    track = np.linspace(-20, 20, 41) * np.array([[1], [0], [0]])
    assert [piece.start for piece in pieces_of([track, 0.3 - track], 120)] == [0, 20, 21] * 2


@needs_corpus
def test_a_real_walk():
    (truth,) = read(CORPUS / "c3d" / "qualisys_walk_55_markers.c3d").takes
    raw = shredded(truth, keep=0)
    right, wrong = shares(truth, raw, do(raw, "label").take)
    assert right > 0.98 and wrong < 0.002
