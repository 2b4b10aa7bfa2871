"""The mannequin, the capsules and the centre of mass in the viewport."""

import numpy as np
from PySide6.QtCore import Qt

from tests.gui.test_character import settled, show
from tests.gui.test_viewport import panel, place_of  # noqa: F401
from tests.operations.test_penetration import penetrations, with_the_hand_in_the_belly
from tests.supported import on_stairs


def changed_by(panel, overlay):  # noqa: F811
    before = settled(panel.view)
    panel.overlays[overlay].trigger()
    return np.abs(settled(panel.view) - before).max(axis=2) > 20


def test_the_mannequin_fills_out_the_figure_and_its_joints_are_picked(panel, qtbot):  # noqa: F811
    view = panel.view
    view.session.set_playhead(70)
    changed, (hips, neck) = changed_by(panel, "mannequin"), (place_of(view, name) for name in ("Hips", "Neck"))
    assert changed[(hips.y() + neck.y()) // 2].sum() > 0.35 * (hips.y() - neck.y())
    qtbot.mouseClick(view, Qt.LeftButton, pos=place_of(view, "LeftLeg"))
    assert view.session.selection.joints == ("LeftLeg",)


def test_the_capsules_reach_from_the_head_to_the_feet(panel):  # noqa: F811
    rows = np.flatnonzero(changed_by(panel, "capsules").any(axis=1))
    assert rows[0] < place_of(panel.view, "Head").y() < place_of(panel.view, "LeftFoot").y() < rows[-1]


def test_the_centre_of_mass_is_in_the_pelvis_with_its_support_beneath(panel):  # noqa: F811
    changed = changed_by(panel, "centre_of_mass")
    hips, foot = (place_of(panel.view, name) for name in ("Hips", "LeftFoot"))
    assert changed[hips.y() - 25 : hips.y() + 10, hips.x() - 15 : hips.x() + 15].sum() > 40
    assert changed[foot.y() :].sum() > 40


def test_a_penetration_shows_on_the_body_only_while_it_lasts(panel):  # noqa: F811
    view, take = panel.view, with_the_hand_in_the_belly()
    show(view, take)
    for frame, is_shown in ((0, False), (120, True)):
        view.session.mark(())
        view.session.set_playhead(frame)
        before = settled(view)
        view.session.mark(penetrations(take))
        assert ((settled(view) != before).any(axis=2).sum() > 800) == is_shown


def test_a_body_on_stairs_stands_on_both_steps_and_is_never_in_the_air(panel):  # noqa: F811
    view, take = panel.view, on_stairs()
    show(view, take)
    changed_by(panel, "centre_of_mass")
    lengths = []
    for frame in range(0, take.frames, 6):
        view.session.set_playhead(frame)
        (weight,) = view.scene.weights
        assert weight.support is not None
        lengths.append(np.ptp(weight.support[2]))
    assert max(lengths[len(lengths) // 2 :]) > 70
