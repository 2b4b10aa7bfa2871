"""The mean over matches, and detail that spares a band."""

import numpy as np
import pytest

from mocap_studio.algorithms.synthesis.consensus import agreed
from mocap_studio.algorithms.synthesis.detail import sparing
from mocap_studio.algorithms.synthesis.fragment_paths import Path, Run
from mocap_studio.algorithms.synthesis.fragments import Matches
from mocap_studio.maths.signals import bands

FPS = 60
TIMES = np.arange(601) / FPS


def wave(hertz, size):
    return size * np.sin(2 * np.pi * hertz * TIMES)[None]


def mean_of(other, costs):
    """A path along a second at 0 degrees, with another match at this angle."""
    options = [Matches(np.array([0, 61]), np.array([60, 121]), np.array(costs))]
    path = Path((Run(np.array([0, 60]), np.array([0, 60])),), costs[0], options)
    return agreed(np.repeat([[0.0, other]], 61, axis=1), path, FPS)


def test_like_matches_are_averaged_but_not_another_gesture_nor_with_an_exact_match():
    np.testing.assert_allclose(mean_of(6, [0.1, 0.1]), 3, atol=0.01)
    np.testing.assert_allclose(mean_of(80, [0.1, 0.1]), 0, atol=0.01)
    np.testing.assert_allclose(mean_of(6, [0.0, 0.1]), 0, atol=0.01)


def test_detail_keeps_its_energy_and_leaves_the_band():
    signal, detail = wave(0.9, 20), wave(1.8, 5) + wave(2.7, 3) + wave(4.5, 2)
    spared = sparing(detail, signal, FPS, 4, 2)
    own, before, after = (bands.split(x, FPS)[..., FPS:-FPS] for x in (signal, detail, spared))
    assert before[4].std() > 0.07 * own[4].std()
    assert after[4].std() < 0.05 * own[4].std()
    assert after[:3].sum(axis=0).var() == pytest.approx(before[:3].sum(axis=0).var(), rel=0.05)


@pytest.mark.parametrize("detail", [wave(6, 2), wave(6, 0)])
@pytest.mark.parametrize("band", range(1, 6))
def test_detail_that_is_small_beside_the_band_is_untouched(detail, band):
    signal = wave(0.2, 900) + wave(0.7, 900) + wave(1.5, 900) + wave(3, 900)
    np.testing.assert_allclose(sparing(detail, signal, FPS, band, 8), detail, atol=1e-9)
