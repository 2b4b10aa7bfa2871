"""Takes to cut together, and what a good cut of them looks like."""

from dataclasses import replace
from functools import cache

import numpy as np

from mocap_studio.demo.walk import clean_walk
from tests.builders import do, oracle_points


@cache
def walks():
    """One walk, at other phases, places, headings and rates."""
    a = clean_walk(4, 60)
    b = do(do(clean_walk(4.5, 60), "trim start=23").take, "transform turn=70 x=300").take
    c = do(do(clean_walk(4.5, 120), "trim start=81").take, "transform turn=-140 z=-200").take
    return {name: replace(take, name=name, history=()) for name, take in zip("abc", (a, b, c))}


def assert_seamless(take):
    """No harder acceleration than the walk has itself, and no toe that slides on the floor."""
    points, walk = oracle_points(take), oracle_points(walks()["a"])
    jolt, usual = (np.linalg.norm(np.diff(p, 2, axis=0), axis=-1).max() for p in (points, walk))
    assert jolt < 1.3 * usual
    toes = [index for index, name in enumerate(take.skeleton.names) if "Toe" in name]

    def slide(p):
        down = p[:, toes, 1] < walk[:, toes, 1].min() + 0.05
        return np.linalg.norm(np.diff(p[:, toes], axis=0), axis=-1)[down[1:] & down[:-1]].max()

    assert slide(points) < slide(walk) + 0.1
