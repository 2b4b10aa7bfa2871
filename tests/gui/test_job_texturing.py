"""Filling out a sketch, and repairing a limb, in the window."""

from dataclasses import replace

from PySide6.QtWidgets import QPushButton

from benchmarks.texturing import arm_errors, upper_energy
from mocap_studio.project.entry import Entry
from tests.gui.test_blending import choose
from tests.operations.test_texturing import SKETCH, SOURCE, TRUTH


def test_a_sketch_gets_arms_by_a_second_path_and_then_detail(user):
    decoy = replace(SKETCH, name="next in the list")
    user.session.document.add([Entry.holding(replace(take, id=take.name)) for take in (SKETCH, decoy, SOURCE)])
    user.settle()
    panel = user.window.operation
    user.command("synthesize")
    choose(user, panel.form.fields["source"].lists[0], "walk")
    user.settle()
    user.click(next(button for button in panel.report.findChildren(QPushButton) if button.text() == "Next path"))
    user.settle()
    previewed = [trace.key for trace in user.panel("Curves").plot.view.content.traces]
    assert user.session.layer.name == "Synthesis"
    user.click(panel.apply_button)
    assert previewed == [trace.key for trace in user.panel("Curves").plot.view.content.traces]
    user.settle()
    assert user.take.history[-1].parameters["path"] == 2
    ours, mean = arm_errors(user.take, TRUTH)
    assert ours < mean / 2

    user.command("texture")
    user.settle()
    user.click(panel.apply_button)
    user.settle()
    assert [layer.name for layer in user.take.layers] == ["Synthesis", "Texture"]
    assert 0.7 < upper_energy(user.take, TRUTH) < 1.3
    user.press("Ctrl+Z", "Ctrl+Z")
    assert not user.take.layers


def test_the_folded_layer_panel_shows_its_list_alone(user):
    user.session.document.add([Entry.holding(SKETCH)])
    user.window.resize(1366, 740)
    user.window.docks["Layers"].raise_()
    user.settle()
    layers = user.panel("Layers")
    user.command("synthesize")
    user.settle()
    assert layers.height() < 60 and layers.list.isVisible() and not layers.weight.isVisible()
    user.press("Esc")
    user.settle()
    assert layers.weight.isVisible()
