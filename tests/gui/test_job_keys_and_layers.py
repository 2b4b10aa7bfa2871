import numpy as np
from PySide6.QtCore import QPoint

from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.gui.curves.editing import key_picking
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.skeleton import Channel
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from tests.builders import assert_same_motion, oracle_points

KNEE = Channel("LeftLeg", "rx")


def drag_a_key_and_its_tangent(user):
    user.session.select_layer(None)
    user.select_joint(KNEE.target)
    plot, before = user.panel("Curves").plot, user.take.keys[KNEE]
    key = before.values.argmax()
    grip = user.on_curve(str(KNEE), int(before.times[key]))
    user.drag(plot, grip, grip + QPoint(0, 20))
    assert user.take.keys[KNEE].values[key] < before.values[key]
    tip = key_picking.handles(plot.view, key_picking.selected_keys(plot.view, user.session.span))[-1].tip.toPoint()
    user.drag(plot, tip, tip - QPoint(0, 10))
    assert user.take.keys[KNEE].leaving[key] > before.leaving[key] and len(user.take.keys[KNEE]) == len(before)
    user.press("Esc")


def lift_the_hand(user):
    user.press("Shift+W")
    user.go_to(120)
    start = user.on_joint("LeftHand")
    user.drag(user.window.viewport.view, start, start - QPoint(0, 30))
    user.press("Shift+Q")


def hand_height(take):
    return oracle_points(flatten(take))[:, take.skeleton.index("LeftHand"), 1]


def test_reduce_edit_keys_pose_on_a_layer_fade_it_and_find_it_all_editable_after_reopening(user, tmp_path):
    walk = clean_walk(seconds=2)
    user.session.document.add([Entry.holding(walk)])
    user.press("Shift+K", "Return")
    assert user.take.key_count < walk.key_count / 8
    drag_a_key_and_its_tangent(user)

    keyed = user.take
    lift_the_hand(user)
    lift = (hand_height(user.take) - hand_height(keyed))[120]
    assert lift > 5 and user.session.layer is user.take.layers[0] and user.take.keys == keyed.keys

    slider = user.panel("Layers").weight
    user.drag(slider, QPoint(slider.width() - 5, slider.height() // 2), slider.rect().center())
    assert 0.2 * lift < (hand_height(user.take) - hand_height(keyed))[120] < 0.8 * lift

    saved = user.take
    user.window.files.saver.save_to(tmp_path / "walk.mocap")
    user.settle()
    user.session.set_document(Document())
    user.window.files.open_paths([tmp_path / "walk.mocap"])
    user.settle()
    assert user.take is not saved
    assert_same_motion(user.take, saved)

    drag_a_key_and_its_tangent(user)
    lift_the_hand(user)
    assert len(user.take.layers) == 1 and hand_height(user.take)[120] > hand_height(saved)[120] + 5
    user.click_row(user.panel("Layers").list, 0)
    user.command("mute or unmute")
    np.testing.assert_allclose(hand_height(user.take), hand_height(keyed), atol=1e-9)
