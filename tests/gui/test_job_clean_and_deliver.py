import numpy as np
from PySide6.QtCore import QPoint

import mocap_studio
from mocap_studio.demo.faulty_walk import FLIP, POP, clean_walk, demo_take
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.model.skeleton import Channel
from tests.builders import assert_same_motion, oracle_points
from tests.gui.driver import pixels


def count_like(picture, tone):
    """Pixels of a theme colour's hue, however they are lit."""
    wanted = np.array(colour(tone).getRgb()[:3], float)
    brightness = np.linalg.norm(picture, axis=-1)
    return int(((picture @ wanted > 0.997 * brightness * np.linalg.norm(wanted)) & (brightness > 120)).sum())


def test_open_a_folder_mend_trim_export_and_undo_it_all(user, tmp_path):
    (shoot := tmp_path / "shoot").mkdir()
    mocap_studio.save(clean_walk(seconds=1), shoot / "a_good.bvh")
    mocap_studio.save(demo_take(), shoot / "b_spoilt.bvh")
    source = (shoot / "b_spoilt.bvh").read_bytes()
    window, viewport, plot = user.window, user.window.viewport.view, user.panel("Curves").plot
    window.files.open_paths([shoot])
    user.settle()
    user.click_row(window.panels["Takes"].widget.list, 1)
    original = user.take
    assert original.name == "b_spoilt"
    assert min(count_like(pixels(viewport), side) for side in ("left", "right")) > 300

    # The pop: found by despike, reached by one key, seen beside its ghost, and mended.
    user.press("D", "N")
    assert (user.session.selection.joints, user.session.playhead) == ((POP.joint,), POP.start)
    assert user.take is original and "Moves the body" in window.operation.report.headline.text()
    with_ghost = pixels(viewport)
    user.press("Return")
    assert (with_ghost != pixels(viewport)).any(axis=-1).sum() > 300

    # The flip: the joint is clicked in the viewport, and its curves change while the body stays.
    user.go_to(FLIP.start)
    user.press("1")
    user.click(viewport, user.on_joint(FLIP.joint))
    assert user.session.selection.joints == (FLIP.joint,) and count_like(pixels(viewport), "selected") > 30
    window.panels["Curves"].widget.frame_all()
    user.session.mark(())  # the finding's tint would go with the repair
    flipped, body = pixels(plot), pixels(viewport)
    user.press("E", "Return")
    assert (flipped != pixels(plot)).any(axis=-1).sum() > 300
    assert (np.abs(body - pixels(viewport)) > 8).any(axis=-1).sum() < 20

    # A drag in the curves, which the figure follows, is one step.
    user.select_joint("Head")
    nod, still = Channel("Head", "rx"), pixels(viewport)
    grip = user.on_curve(str(nod), FLIP.start)
    user.drag(plot, grip, grip - QPoint(0, 60))
    assert user.take.curves[nod][FLIP.start] > original.curves[nod][FLIP.start] and len(user.take.history) == 3
    assert (still != pixels(viewport)).any()
    user.press("Ctrl+Z", "Esc")

    user.click(window.transport.ruler, user.on_ruler(100))
    start = user.session.playhead
    user.press("I")
    user.go_to(440)
    user.press("O", "C", "Return")
    user.export_to(tmp_path / "delivery")

    delivered = mocap_studio.load(tmp_path / "delivery" / "b_spoilt.bvh")
    truth = oracle_points(clean_walk())[start:441]
    assert delivered.frames == len(truth) and np.abs(oracle_points(delivered) - truth).max() < 0.1
    assert np.abs(oracle_points(original)[start:441] - truth).max() > 10
    assert max(np.abs(np.diff(samples)).max() for samples in delivered.curves.values()) < 15
    assert (shoot / "b_spoilt.bvh").read_bytes() == source

    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert_same_motion(user.take, original)
    assert not user.session.entry.edited


def test_the_demos_hint_leads_to_a_clean_walk(user):
    user.window.open_demo()
    user.settle()
    user.press(*["N", "P", "Return"] * 3)
    error = np.abs(oracle_points(user.take) - oracle_points(clean_walk())).max()
    assert len(user.take.history) == 3 and error < 1.5
