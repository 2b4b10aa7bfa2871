"""The quick running maximum and median agree with scipy's and numpy's."""

import numpy as np
import pytest
from scipy.ndimage import maximum_filter1d

from mocap_studio.maths.medians import median
from mocap_studio.maths.spans import running_max


@pytest.mark.parametrize("frames", [1, 2, 7, 40])
@pytest.mark.parametrize("reach", [0, 1, 3, 6, 50])
def test_a_running_maximum_keeps_to_its_own_row(frames, reach):
    values = np.random.default_rng(0).normal(size=(2, 3, frames))
    np.testing.assert_array_equal(running_max(values, reach), maximum_filter1d(values, 2 * reach + 1, mode="nearest"))


@pytest.mark.parametrize("count", [1, 2, 7, 8])
def test_the_median_is_numpys(count):
    values = np.random.default_rng(0).normal(size=(3, count))
    np.testing.assert_array_equal(median(values), np.median(values, axis=1))
