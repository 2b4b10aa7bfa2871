from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.model.pose import world_pose
from mocap_studio.project.entry import Entry
from tests.builders import do

WALK = clean_walk(seconds=3)
SLOW = replace(do(do(WALK, "transform x=400").take, "resample fps=30").take, name="far")


def chosen(user, *takes):
    user.session.document.add([Entry.holding(take) for take in takes])
    user.settle()
    user.press("Ctrl+Shift+A")
    return user.window.viewport.view


def hips(figure):
    return figure.points[:, figure.anatomy.hips]


def test_together_they_keep_their_places_and_the_same_second(user):
    view = chosen(user, WALK, SLOW)
    assert not view.scene.secondary_takes
    user.command("Selected takes together")
    (other,) = view.scene.secondary_takes
    assert other.name == "far"
    assert view.camera.sees(np.hstack([view.scene.figure.body, other.figure.body]))
    for frame, own in ((200, 50), (8, 2)):
        user.go_to(frame)
        assert view.scene.secondary_takes[0].figure.points == pytest.approx(
            world_pose(SLOW, np.array([own])).points[..., 0]
        )


def test_side_by_side_they_stay_in_a_row_and_a_short_take_waits(user):
    view = chosen(user, WALK, SLOW, do(WALK, "trim end=50").take)
    user.press("Shift+V", "Shift+V")
    for frame, angle in ((0, "3"), (300, "1")):
        user.go_to(frame)
        user.press(angle)
        figures = [view.scene.figure, *(other.figure for other in view.scene.secondary_takes)]
        middle, right, left = (view.camera.axes[0] @ hips(figure) for figure in figures)
        assert 80 < right - middle < 160
        assert 80 < middle - left < 160
    user.press("Shift+V")
    assert not view.scene.secondary_takes


def test_they_follow_edits_and_the_selection_up_to_eight(user):
    view = chosen(user, *[WALK] * 10)
    user.command("Selected takes together")
    assert len({other.tint.name() for other in view.scene.secondary_takes}) == 7
    before = hips(view.scene.secondary_takes[0].figure)
    user.command("Reverse")
    user.press("Return")
    assert np.linalg.norm(hips(view.scene.secondary_takes[0].figure) - before) > 100
    user.click_row(user.panel("Takes").list, 2)
    assert not view.scene.secondary_takes
