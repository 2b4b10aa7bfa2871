import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline

from mocap_studio.maths.keys.hermite import Keys, Tangent
from mocap_studio.maths.keys.key_fitting import fit_keys

FINE = np.linspace(-5, 105, 1101)


def random_keys(seed, modes=tuple(Tangent)):
    random = np.random.default_rng(seed)
    times = random.choice(np.arange(5, 95), 9, replace=False)
    return Keys.of(times, random.normal(0, 10, 9), random.choice(modes, 9), *random.normal(size=(2, 9)))


def test_smooth_keys_agree_with_scipy_and_hold_outside():
    keys = random_keys(0, [Tangent.SMOOTH])
    spline = CubicHermiteSpline(keys.times, keys.values, keys.leaving)
    np.testing.assert_allclose(keys.at(FINE), spline(np.clip(FINE, *keys.times[[0, -1]])), atol=1e-9)


def test_each_tangent_mode_has_its_shape():
    times, values = [0, 10, 40, 50], [0, 9, 10, 0]
    auto, linear, stepped = (
        Keys.of(times, values, m).at(FINE) for m in (Tangent.AUTO, Tangent.LINEAR, Tangent.STEPPED)
    )
    assert auto.min() >= 0 and auto.max() <= 10
    np.testing.assert_allclose(linear, np.interp(FINE, times, values), atol=1e-9)
    assert set(stepped) == {0, 9, 10}


@pytest.mark.parametrize("seed", range(20))
def test_inserting_and_splicing_keep_the_shape_even_once_the_slopes_are_ruled_again(seed):
    keys = random_keys(seed)
    more = keys.inserted([0, 17.5, 50, 51, 100])
    for curve in (more, more.only(np.ones(len(more), bool))):
        np.testing.assert_allclose(curve.at(FINE), keys.at(FINE), atol=1e-8)
    ends = np.array([30.0, 60.0])
    spliced = keys.spliced(Keys.of([30, 45, 60], np.insert(keys.at(ends), 1, 99)))
    outside = FINE[(FINE < 30) | (FINE > 60)]
    np.testing.assert_allclose(spliced.at(outside), keys.at(outside), atol=1e-8)
    assert spliced.at(np.array([45.0])) == 99


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    "sources", [np.arange(20, 70), np.arange(100)[::-1], np.arange(0, 99, 0.25), np.r_[:40, [40] * 9, 41:60, 80:100]]
)
def test_keys_follow_straight_pieces_of_time_exactly(seed, sources):
    keys = random_keys(seed, list(Tangent)[:-1])
    mapped = keys.remapped(sources)
    np.testing.assert_allclose(mapped.sampled(len(sources)), keys.at(sources), atol=1e-8)
    assert len(mapped) <= len(keys) + 6


def test_a_fit_holds_its_tolerance_with_few_keys():
    samples = np.array([np.sin(np.arange(500) / 20), np.abs(np.arange(500) - 222) / 100])
    curves = fit_keys(samples, 0.002, pinned=[77])
    assert np.abs([keys.sampled(500) for keys in curves] - samples).max() <= 0.002
    assert len(curves[0]) < 60 and 77 in curves[0].times
