"""Links, riding and health."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from mocap_studio.algorithms.markers.health import marker_health
from mocap_studio.algorithms.markers.links import marker_links
from mocap_studio.algorithms.markers.marker_sets import SEGMENT_JOINTS, landmarks, subjects
from mocap_studio.algorithms.markers.residuals import has_residuals, marker_offsets
from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.model.markers import marker_curves, marker_positions, with_markers
from mocap_studio.model.space import Space
from tests.marked_walk import FILL, GAP, SLIP, marked_walk, solved_walk


def cloud(names, positions):
    return replace(marked_walk(), curves=marker_curves(names, positions))


def pieces(links, count):
    return connected_components(coo_matrix((links.lengths, links.ends), (count, count)), directed=False)[1]


@pytest.mark.parametrize("named", [True, False], ids=["by marker set", "by distances"])
def test_links_make_one_body_and_are_strained_only_at_a_slip(named):
    take, points = marked_walk(), marker_positions(marked_walk())
    links = marker_links(take if named else cloud([f"m{n}" for n in range(41)], points))
    assert len(set(pieces(links, 41))) == 1 and len(links.lengths) < 90
    strained = np.array([links.strained(points[..., frame]) for frame in range(take.frames)])
    assert np.flatnonzero(strained.any(axis=1)).tolist() == list(range(SLIP[0], SLIP[1] + 1))
    assert (links.ends[:, strained.any(axis=0)] == take.markers.index("RKNE")).any(axis=0).all()


def test_links_do_not_join_two_performers_who_move_as_one():
    points = marker_positions(marked_walk())
    names = [f"{who}:{name}" for who in "AB" for name in marked_walk().markers]
    links = marker_links(cloud(names, np.hstack([points, points + 5])))
    assert pieces(links, 82).tolist() == [0] * 41 + [1] * 41


@pytest.mark.parametrize("count", [1, 3])
def test_markers_that_were_never_seen_have_no_links(count):
    links = marker_links(cloud(["LFWT", "RFWT", "LBWT"][:count], np.full((3, count, 240), np.nan)))
    assert links.ends.shape == (2, 0) and not links.strained(np.zeros((3, count))).any()


def test_markers_ride_on_the_bones_that_they_were_put_on():
    take = solved_walk()
    ridden, roles = marker_offsets(take), subjects(take)[0].roles
    for name in ("LFWT", "LFHD", "LTHI", "RSHN", "LUPA", "RHEE"):
        joint = ridden.joints[take.markers.index(name)]
        assert take.skeleton.names[joint] == SEGMENT_JOINTS[landmarks()[roles[name]].segment]
    assert has_residuals(take) and not has_residuals(marked_walk())


@pytest.mark.parametrize("space", [Space(), Space("z", 0.1)], ids=str)
def test_residuals_are_centimetres_in_any_space(space):
    take = in_space(solved_walk(), space)
    residuals, row = marker_offsets(take).residuals(take), take.markers.index
    np.testing.assert_allclose(residuals[row("RKNE"), SLIP[0] : SLIP[1] + 1], 12, atol=0.15)
    residuals[row("RKNE"), SLIP[0] : SLIP[1] + 1] = 0
    assert np.nanmax(residuals) < 0.5 and np.isnan(residuals).sum() == GAP[1] - GAP[0] + 1


def test_health_counts_gaps_and_fills_and_leaves_strays_unridden():
    strays = np.stack([np.full((3, 240), 5000.0), np.full((3, 240), np.nan)], axis=1)
    health = {m.name: m for m in marker_health(with_markers(solved_walk(), ["Far", "Lost"], strays))}
    toe, wrist = health["LTOE"], health["LWRA"]
    assert (toe.gaps.tolist(), toe.longest_gap, toe.filled, toe.seen) == ([list(GAP)], 20, 0, 220 / 240)
    assert (wrist.fills.tolist(), wrist.missing, wrist.seen_text) == ([list(FILL)], 0, "87%")
    assert health["RKNE"].rms == pytest.approx(12 * (10 / 240) ** 0.5, abs=0.05)
    assert (health["Far"].joint, health["Lost"].rms, health["Lost"].seen) == (None, None, 0)
