"""Swaps put into generated markers are undone exactly, and nothing else changes."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio import load
from mocap_studio.demo.markers import worn_markers
from mocap_studio.demo.walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.model.markers import marker_filled, marker_positions, with_markers
from mocap_studio.model.time_map import retime
from tests.builders import CORPUS, do, needs_corpus

WALK = clean_walk(4, 120)
TRUTH = worn_markers(WALK, noise=0.05)


def lost(take, names, first, last):
    places = marker_positions(take, names=names.split())
    places[..., first : last + 1] = np.nan
    return with_markers(take, names.split(), places)


def swapped(take, names, first, last):
    """Each name gets the samples of the one before."""
    places, filled = marker_positions(take, names=names.split()), marker_filled(take, names=names.split())
    for table in (places, filled):
        table[..., first : last + 1] = np.roll(table[..., first : last + 1], 1, axis=-2)
    return with_markers(take, names.split(), places, filled)


def assert_same_markers(take, truth):
    np.testing.assert_array_equal(marker_positions(take), marker_positions(truth))
    np.testing.assert_array_equal(marker_filled(take), marker_filled(truth))


def between_gaps(names):
    return lost(lost(TRUTH, names, 170, 199), names, 300, 329), [(names, 200, 299)]


CASES = {
    "in view": (TRUTH, [("LKNE LTHI", 200, 299)]),
    "one frame": (TRUTH, [("LWRA LWRB", 200, 200)]),
    "from the start": (TRUTH, [("LFHD RFHD", 0, 99)]),
    "to the end": (TRUTH, [("LANK LHEE", 400, 479)]),
    "between gaps": between_gaps("LFWT LBWT"),
    "between gaps on a wrist": between_gaps("RWRA RWRB"),
    "between gaps on a foot": between_gaps("LTOE LMT5"),
    "begun in a gap of one": (lost(TRUTH, "LELB", 190, 209), [("LELB LUPA", 200, 299)]),
    "three": (TRUTH, [("LFHD RFHD RBHD", 200, 299)]),
    "the label of a lost marker": (lost(TRUTH, "RKNE", 180, 319), [("RKNE RTHI", 200, 299)]),
    "overlapping": (TRUTH, [("LKNE LTHI", 100, 199), ("LKNE LSHN", 150, 249)]),
    "whole feet": (TRUTH, [(f"L{name} R{name}", 200, 299) for name in ("TOE", "HEE", "ANK", "MT5")]),
}


@pytest.mark.parametrize("case", CASES)
def test_swaps_are_undone_exactly(case):
    truth, swaps = CASES[case]
    take = truth
    for swap in swaps:
        take = swapped(take, *swap)
    result = do(take, "fix-swaps")
    assert_same_markers(result.take, truth)
    assert min(place.start for place in result.places) == swaps[0][1]
    assert max(place.end for place in result.places) == swaps[-1][2]


@pytest.mark.parametrize("change", ["convert-space units=m up=z", "resample fps=30"])
def test_units_and_rate_do_not_matter(change):
    truth = do(TRUTH, change).take
    assert_same_markers(do(swapped(truth, "LKNE LTHI", 40, 70), "fix-swaps").take, truth)


def test_gaps_and_spikes_are_no_swaps():
    take, random = TRUTH, np.random.default_rng(0)
    for name, first in zip(random.choice(TRUTH.markers, 60), random.integers(0, 440, 60)):
        take = lost(take, name, first, first + 40)
    places = marker_positions(take)
    places[:, random.integers(0, len(take.markers), 40), random.integers(0, 480, 40)] += random.normal(0, 2, (3, 40))
    take = with_markers(take, take.markers, places)
    result = do(take, "fix-swaps")
    assert result.take is take and result.summary == "Found no swaps."


def test_a_trusted_frame_outvotes_the_rest_of_the_take():
    take = swapped(TRUTH, "LKNE LTHI", 100, 479)
    assert_same_markers(do(take, "fix-swaps").take, swapped(TRUTH, "LKNE LTHI", 0, 479))
    assert_same_markers(do(take, "fix-swaps trusted=0").take, TRUTH)


def test_fills_travel_with_their_samples_and_one_between_two_markers_is_cleared():
    truth = do(lost(TRUTH, "LKNE", 240, 250), "fill-gaps").take
    assert_same_markers(do(swapped(truth, "LKNE LTHI", 200, 299), "fix-swaps").take, truth)
    gapped = lost(TRUTH, "LKNE LTHI", 190, 199)
    result = do(do(swapped(gapped, "LKNE LTHI", 200, 299), "fill-gaps method=spline max-error=any").take, "fix-swaps")
    assert_same_markers(result.take, gapped)
    assert "Cleared 2 fills" in result.warnings[0]


def test_only_selected_swaps_are_undone():
    other = swapped(TRUTH, "LFHD RFHD", 50, 99)
    take = swapped(other, "LKNE LTHI", 200, 299)
    for selection in ("markers=LKNE", "start=150"):
        assert_same_markers(do(take, f"fix-swaps {selection}").take, other)
    result = do(take, "fix-swaps start=250")
    assert result.take is take and "only part" in result.warnings[0]


def test_refusals():
    for take, step, words in ((WALK, "fix-swaps", "no markers"), (TRUTH, "fix-swaps trusted=480", "outside")):
        with pytest.raises(MocapError, match=words):
            do(take, step)


def test_auto_clean_mends_markers_and_a_skeleton_together():
    spoilt = lost(swapped(TRUTH, "LKNE LTHI", 200, 299), "LKNE RELB", 190, 209)
    places = marker_positions(spoilt)
    places[1, spoilt.markers.index("C7"), 100] += 6
    spoilt = with_markers(spoilt, spoilt.markers, places)
    spoilt = with_markers(spoilt, ["*1"], np.where(np.arange(480) < 20, np.ones((3, 1, 1)), np.nan))
    for take in (spoilt, replace(WALK, curves={**WALK.curves, **spoilt.curves})):
        mended = do(take, "auto-clean").take
        np.testing.assert_allclose(marker_positions(mended, names=TRUTH.markers), marker_positions(TRUTH), atol=0.6)
        assert marker_filled(mended).sum() == 40
    assert np.isnan(marker_positions(do(spoilt, "auto-clean gaps=false").take, names=["RELB"])).any()


def test_a_still_take_is_left_alone():
    still = retime(TRUTH, np.zeros(50))
    assert do(still, "fix-swaps").take is still


@needs_corpus
@pytest.mark.parametrize(
    "name", ["c3d/cmu_85_02_jump_twist.c3d", "c3d/evart_gait_dec_integer.c3d", "trc/motek_ballet.trc"]
)
def test_a_good_capture_is_left_alone(name):
    take = load(CORPUS / name)
    assert do(take, "fix-swaps").take is take
