"""On a character, the floor is judged and cleared by the skin."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.root_motion.placement import placed
from mocap_studio.model.media import Media
from mocap_studio.operations.core.running import run
from mocap_studio.review.checking import findings_of
from tests.builders import do
from tests.gestures import place
from tests.operations.test_retarget_skin import WALK, bowing, worst_slide
from tests.stout import Stout


@pytest.fixture(scope="module")
def stout(tmp_path_factory):
    return Stout(tmp_path_factory.mktemp("stout"))


def floor_findings(take):
    return [found for found in findings_of(take) if found.kind == "floor"]


def test_a_head_whose_joints_are_clear_is_found_and_lifted(stout):
    take = placed(stout.retarget(bowing(), "mesh=no").take, np.array([[0], [0.04], [0]]))
    (found,) = floor_findings(take)
    assert found.target == stout.names["head"] and found.size == pytest.approx(-stout.lowest(take).min(), abs=0.3)
    bare = floor_findings(replace(take, media=Media()))
    assert max((one.size for one in bare), default=0) < found.size - 10
    mended = run(found.repair[0], take, found.repair[1]).take
    assert stout.lowest(mended).min() > -0.5 and not floor_findings(mended)
    foot = stout.names["left-foot"]
    assert np.abs(place(mended, foot) - place(take, foot)).max() < 1


@pytest.mark.parametrize("height", [-4.0, 4.0])
def test_soles_off_the_floor_are_stood_on_it(stout, height):
    walk = stout.retarget(WALK).take
    assert not floor_findings(walk)
    take = placed(walk, np.array([[0], [height / 100], [0]]))
    (found,) = floor_findings(take)
    assert found.size == pytest.approx(4, abs=0.3) and ("below" if height < 0 else "above") in found.message
    assert abs(np.median(stout.lowest(do(take, "clear-floor").take))) < 0.3


def test_long_shoes_are_lifted_and_do_not_slide(stout):
    take = stout.retarget(WALK, "mesh=no").take
    cleared = do(take, "clear-floor").take
    assert stout.lowest(cleared).min() > -1.2 and not floor_findings(cleared) and worst_slide(cleared) < 1
