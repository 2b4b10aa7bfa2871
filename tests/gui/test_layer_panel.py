import numpy as np
import pytest
from PySide6.QtCore import QPoint

from mocap_studio.gui.panels.layer_panel import MUTE, NAME
from mocap_studio.project.entry import Entry
from tests.builders import keyed_and_layered, swaying_take


@pytest.fixture
def panel(user):
    user.session.document.add([Entry.holding(keyed_and_layered(swaying_take()))])
    user.window.docks["Layers"].raise_()
    user.settle()
    return user.panel("Layers")


def click_cell(user, panel, row, column):
    user.click(panel.list.viewport(), panel.list.visualRect(panel.list.model().index(row, column)).center())


def test_rows_choose_mute_rename_and_reorder_layers(user, panel):
    click_cell(user, panel, 1, NAME)
    click_cell(user, panel, 0, MUTE)
    assert user.session.layer.name == "Lift" and user.take.playing == (user.session.layer,)
    user.command("rename layer")
    user.type("Still")
    user.press("Return")
    assert panel.list.topLevelItem(1).text(NAME) == "Lift"
    user.command("rename layer")
    user.type("Sway")
    user.press("Return")
    user.command("move layer up")
    assert [layer.name for layer in user.take.layers] == ["Still", "Sway"] and user.session.layer.name == "Sway"


def test_a_new_layer_becomes_current_and_one_key_sets_a_zero_key_on_it(user, panel):
    user.press("Ctrl+L")
    user.go_to(30)
    user.select_joint("Joint2")
    user.press("Z")
    layer = user.session.layer
    assert layer is user.take.layers[-1] and layer.joints == {"Joint2"}
    assert all(keys.times.tolist() == [30] and abs(keys.values[0]) < 1e-9 for keys in layer.curves.values())


def test_the_slider_sets_the_weight_in_one_step_and_keys_it_once_asked_to(user, panel):
    click_cell(user, panel, 0, NAME)
    middle = panel.weight.rect().center()
    user.drag(panel.weight, middle, QPoint(panel.weight.width(), middle.y()))
    assert user.session.layer.weight.values.tolist() == [1] and len(user.take.history) == 1
    user.go_to(100)
    user.command("key the layer's weight")
    user.go_to(200)
    user.drag(panel.weight, QPoint(panel.weight.width() - 5, middle.y()), QPoint(0, middle.y()))
    np.testing.assert_allclose(user.session.layer.weights(np.array([50, 100, 150, 200])), [1, 1, 0.5, 0])
