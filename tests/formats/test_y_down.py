"""A camera's Y points down."""

import numpy as np
import pytest

from mocap_studio.algorithms.root_motion.placement import placed
from mocap_studio.cli import main
from mocap_studio.demo.walk import clean_walk
from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from tests.builders import do, oracle_points

WALK = clean_walk(seconds=1, fps=30)
HALF_TURN = np.array([[0.0], [1], [0], [0]])


def head_over_hips(take):
    heights = take.space.to_stage(oracle_points(take).T)[1]
    return (heights[take.skeleton.index("Head")] - heights[0]).mean()


def test_it_opens_upright_with_a_warning_unless_the_user_knows_better(tmp_path):
    registry.write(placed(WALK, np.array([[0.0], [120], [300]]), HALF_TURN), path := tmp_path / "camera.bvh")
    reading = registry.read(path)
    assert head_over_hips(reading.takes[0]) == pytest.approx(head_over_hips(WALK), abs=0.01)
    assert "turned over" in reading.warnings[0]
    as_it_is = registry.read(path, ReadOptions(up="y")).takes[0]
    assert head_over_hips(as_it_is) < 0 < head_over_hips(do(as_it_is, "set-space up=-y").take)


@pytest.mark.parametrize("suffix", [".bvh", ".mocap"])
def test_the_user_can_say_so(tmp_path, suffix):
    registry.write(placed(WALK, np.zeros((3, 1)), HALF_TURN), path := tmp_path / "camera.bvh")
    out, back = tmp_path / f"out{suffix}", tmp_path / "back.bvh"
    assert main(["convert", str(path), str(out), "--in-up", "-y"]) == main(["convert", str(out), str(back)]) == 0
    np.testing.assert_allclose(oracle_points(registry.read(back).takes[0]), oracle_points(WALK), atol=1e-3)


def test_a_handstand_on_the_floor_stays(tmp_path):
    registry.write(
        placed(WALK, np.array([[0.0], [oracle_points(WALK)[..., 1].max()], [0]]), HALF_TURN),
        path := tmp_path / "handstand.bvh",
    )
    assert not registry.read(path).warnings
