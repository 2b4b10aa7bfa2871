"""A file whose Y points down, as a camera's does, is upright in the list of takes and when it is opened."""

import numpy as np
import pytest

import mocap_studio as ms
from mocap_studio.algorithms.space.space_change import turned_over
from mocap_studio.demo.walk import clean_walk
from mocap_studio.formats.base import ReadOptions
from mocap_studio.project.source import Source
from tests.keypoints import keypoints_of, table_of

WALK = clean_walk(seconds=4, fps=30)


def head_over_foot(take):
    points = ms.points(take)
    head, foot = ("nose", "left_ankle") if take.markers else ("Head", "LeftFoot")
    return np.mean(take.space.to_stage((points[head] - points[foot]).T)[1])


@pytest.mark.parametrize(("up", "way"), [(None, 1), ("-y", 1), ("y", -1)])
@pytest.mark.parametrize("suffix", ["bvh", "csv"])
def test_the_thumbnail_stands_as_the_take_does(tmp_path, suffix, up, way):
    path = tmp_path / f"camera.{suffix}"
    if suffix == "bvh":
        ms.save(turned_over(WALK, "y"), path)
    else:
        table_of(turned_over(keypoints_of(WALK, "coco_17"), "y"), path)
    source = Source(path, ReadOptions(up=up))
    assert way * head_over_foot(source.glance().sample) > 120
    assert way * head_over_foot(source.read()) > 120
