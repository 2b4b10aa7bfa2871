"""Each fault of markers gives one finding, whose repair mends it."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.markers.residuals import marker_offsets
from mocap_studio.model.markers import marker_positions, with_markers
from tests.builders import do
from tests.operations.test_fix_swaps import TRUTH, WALK, lost, swapped
from tests.review.test_findings import repaired, serious, swell

SOLVED = replace(WALK, curves={**WALK.curves, **TRUTH.curves})


def pushed(take, name, amounts):
    return with_markers(take, [name], marker_positions(take, names=[name]) + amounts)


def with_fragment(take, places, first, last):
    return lost(lost(with_markers(take, ["*1"], places), "*1", 0, first - 1), "*1", last + 1, take.frames)


FAULTS = {
    "gap": (lambda: lost(TRUTH, "LKNE", 200, 249), "gap", "LKNE", "fill-gaps"),
    "gap at the start": (lambda: lost(TRUTH, "LFHD", 0, 49), "gap", "LFHD", "fill-gaps"),
    "three swapped": (lambda: swapped(TRUTH, "LFHD RFHD RBHD", 200, 299), "swap", "LFHD", "fix-swaps"),
    "spike": (lambda: pushed(TRUTH, "C7", 4.0 * (np.arange(480) == 200)), "pop", "C7", "despike"),
    "ghost": (lambda: with_fragment(TRUTH, np.ones((3, 1, 480)), 200, 220), "ghost", "*1", "delete-markers"),
}


@pytest.mark.parametrize("case", FAULTS)
def test_one_fault_gives_one_finding_which_its_repair_removes(case):
    spoil, *expected = FAULTS[case]
    (finding,) = serious(take := spoil())
    assert [finding.kind, finding.target, finding.repair[0].name] == expected
    assert serious(repaired(take, finding)) == []


def test_sound_markers_have_no_findings():
    assert serious(TRUTH) == serious(SOLVED) == []


def test_a_marker_under_a_lost_label_is_not_itself_lost():
    found = serious(swapped(lost(TRUTH, "RKNE", 180, 319), "RKNE RTHI", 200, 299))
    assert {(f.kind, f.target, f.start, f.end) for f in found} == {
        ("swap", "RKNE", 200, 299),
        ("gap", "RKNE", 180, 319),
    }


def test_a_fragment_of_a_lost_marker_is_labelled_and_not_filled_over():
    take = with_fragment(lost(TRUTH, "LKNE", 200, 249), marker_positions(TRUTH, names=["LKNE"]), 200, 249)
    (ghost,) = (finding for finding in serious(take) if finding.kind == "ghost")
    for mended in (repaired(take, ghost), do(take, "auto-clean").take):
        np.testing.assert_array_equal(marker_positions(mended), marker_positions(TRUTH))


def test_a_long_fill_asks_to_be_looked_at():
    (finding,) = serious(do(lost(TRUTH, "LFHD", 200, 299), "fill-gaps").take)
    assert (finding.kind, finding.target, finding.start, finding.end) == ("fill", "LFHD", 200, 299)
    assert finding.repair is None


@pytest.mark.parametrize("span", [(0, 59), (420, 479)])
def test_an_end_that_no_marker_shows_is_trimmed_off(span):
    (finding,) = serious(take := lost(TRUTH, " ".join(TRUTH.markers), *span))
    mended = repaired(take, finding)
    assert mended.frames == 420 and serious(mended) == []


def test_a_blackout_is_filled_however_doubtful_that_is():
    (finding,) = serious(take := lost(TRUTH, " ".join(TRUTH.markers), 200, 279))
    assert np.isfinite(marker_positions(repaired(take, finding))).all()


def test_a_bone_that_was_posed_away_from_its_markers_is_no_fault_of_theirs():
    bent = next(channel for channel in SOLVED.curves if channel.target == "LeftArm")
    posed = replace(SOLVED, curves={**SOLVED.curves, bent: SOLVED.curves[bent] + 30 * swell(200, 260)})
    assert "residual" in {finding.kind for finding in serious(posed)}
    posed = do(posed, "foot-lock").take
    assert "residual" not in {finding.kind for finding in serious(posed)}
    solved_again = replace(posed, posed_off_markers=False)
    assert "residual" in {finding.kind for finding in serious(solved_again)}


def test_a_prop_beside_the_body_has_no_residual_to_show():
    wobble = 15 * np.sin(np.arange(480) / 9)
    take = with_markers(SOLVED, ["Box:a"], marker_positions(SOLVED, names=["LFHD"]) + wobble)
    unknown = np.isnan(marker_offsets(take).residuals(take)).all(axis=1)
    assert np.array(take.markers)[unknown].tolist() == ["Box:a"]


def test_a_marker_that_leaves_its_bone_is_cut_and_then_filled():
    (finding,) = serious(take := pushed(SOLVED, "LBWT", 6 * swell(200, 260)))
    assert (finding.kind, finding.target) == ("residual", "LBWT")
    assert finding.size == pytest.approx(6 * 3**0.5, abs=0.5)
    (gap,) = serious(take := repaired(take, finding))
    assert serious(repaired(take, gap)) == []
