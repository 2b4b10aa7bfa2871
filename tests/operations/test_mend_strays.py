"""A marker that is far from its place for long is found and rebuilt, even if that is most of the take."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio import load
from mocap_studio.maths import vectors
from mocap_studio.model.markers import marker_filled, marker_positions, with_markers
from tests.builders import CORPUS, do, needs_corpus
from tests.operations.test_fix_swaps import TRUTH, lost, swapped
from tests.review.test_findings import repaired, serious

FRAMES = np.arange(TRUTH.frames)


def moved(name, amounts, take=TRUTH):
    way = np.array([0.6, 0.64, -0.48])[:, None, None]
    return with_markers(take, [name], marker_positions(take, names=[name]) + way * amounts)


def dropped(name, at):
    places = marker_positions(TRUTH, names=[name])
    places[..., at:] = places[..., [at]] * np.array([1, 0, 1])[:, None, None]
    return with_markers(TRUTH, [name], places)


CASES = {
    "drifts home": ("RANK", lambda: moved("RANK", np.clip(30 - FRAMES / 10, 0, None))),
    "sits elsewhere on most frames": ("RANK", lambda: moved("RANK", 30.0 * (FRAMES >= 170))),
    "falls off": ("LBWT", lambda: dropped("LBWT", 150)),
    "leaves for a second": ("LFHD", lambda: moved("LFHD", 25.0 * (abs(FRAMES - 240) < 60))),
}


@pytest.mark.parametrize("case", CASES)
def test_a_stray_is_one_finding_whose_repair_puts_it_back(case):
    name, spoil = CASES[case]
    (finding,) = serious(take := spoil())
    before = vectors.length(marker_positions(take) - marker_positions(TRUTH))
    assert (finding.kind, finding.target, finding.severity) == ("residual", name, "error")
    assert finding.size == pytest.approx(before.max(), abs=3)
    mended = repaired(take, finding)
    assert vectors.length(marker_positions(mended) - marker_positions(TRUTH)).max() < 4
    assert {other.kind for other in serious(mended)} == {"fill"}
    measured = ~marker_filled(mended)
    np.testing.assert_array_equal(marker_positions(mended)[:, measured], marker_positions(take)[:, measured])
    assert do(mended, "mend-strays").take is mended


def test_two_neighbours_astray_do_not_take_a_third_with_them():
    take = moved("RHEE", -25.0 * (FRAMES > 300), moved("RANK", 30.0 * (FRAMES > 240)))
    assert {place.joint for place in do(take, "mend-strays").places} == {"RANK", "RHEE"}


def test_a_wrong_unit_changes_no_verdict():
    take = CASES["drifts home"][1]()
    small = replace(take, space=replace(take.space, cm_per_unit=0.1))
    assert [place.joint for place in do(small, "mend-strays").places] == ["RANK"]


def test_sound_lost_and_swapped_markers_are_left():
    for take in (TRUTH, lost(TRUTH, "RANK RHEE", 0, 400), swapped(TRUTH, "LANK RANK", 100, 250)):
        assert do(take, "mend-strays").take is take


def test_a_range_that_holds_only_part_of_a_stray_would_leave_a_jump_so_it_is_left():
    result = do(take := CASES["falls off"][1](), "mend-strays start=200 end=300")
    assert result.take is take and "beyond the range" in result.warnings[0]


@needs_corpus
def test_the_fencers_ankle_is_put_back():
    take = load(CORPUS / "csm" / "vicon_iq_fencing.csm")
    (finding,) = (finding for finding in serious(take) if finding.target == "RANK")
    assert finding.size == pytest.approx(30, abs=3)
    ankle, heel = marker_positions(repaired(take, finding), names=["RANK", "RHEL"]).swapaxes(0, 1)
    assert np.ptp(vectors.length(ankle - heel)) * take.space.cm_per_unit < 4
