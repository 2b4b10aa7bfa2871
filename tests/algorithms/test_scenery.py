from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.volume.scenery import Surface
from mocap_studio.model.media import Media
from mocap_studio.operations.core.scenery import surface_of
from tests.builders import swaying_take
from tests.sets import boxes, write_set

BOX = (-30, 0, -20), (30, 45, 20)
FLOOR = (-2000, -10, -2000), (2000, 0, 2000)


def test_distances_and_ways_out_are_those_of_a_box_inside_and_out():
    points = np.random.default_rng(0).uniform(-70, 90, (3, 50, 100))
    beyond = np.abs(points - np.reshape((0, 22.5, 0), (3, 1, 1))) - np.reshape((30, 22.5, 20), (3, 1, 1))
    true = np.linalg.norm(np.maximum(beyond, 0), axis=0) + np.minimum(beyond.max(axis=0), 0)
    surface = Surface(boxes(BOX))
    distances, ways = surface.nearest(points)
    assert (true < 0).any() and np.allclose(distances, true)
    assert np.allclose(surface.nearest(points - ways * distances)[0], 0, atol=1e-6)
    assert np.array_equal(np.isinf(surface.nearest(points, within=5)[0]), np.abs(true) > 5)


def test_the_height_beneath_is_of_what_a_point_stands_on_or_has_sunk_into_and_not_of_a_ceiling():
    surface = Surface(boxes(BOX, FLOOR, ((-100, 200, -100), (100, 210, 100))))
    points = np.array([(0, 50, 0), (29.9, 40, 19.9), (30.1, 50, 0), (0, 250, 0), (3000, 0, 0), (np.nan, 0, 0)]).T
    assert np.allclose(surface.height_beneath(points), [45, 45, 0, 210, -np.inf, -np.inf])


def test_a_set_whose_file_is_gone_is_no_set(tmp_path):
    path = write_set(tmp_path / "box.obj", BOX)
    take = replace(swaying_take(2), media=Media(scenery=(path, str(tmp_path / "gone.obj"))))
    assert np.isclose(surface_of(take).nearest(np.array([0.0, 50, 0]))[0], 5)
    assert surface_of(take) is surface_of(take)
    (tmp_path / "box.obj").unlink()
    assert surface_of(take) is None
