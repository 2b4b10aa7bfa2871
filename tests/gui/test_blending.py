"""Transition and blend in the window, with several takes open."""

from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication

from mocap_studio.project.entry import Entry
from tests.operations.test_blending import OTHER, SLOWER, WALK, nod


@pytest.fixture
def panel(user):
    takes = (replace(take, name=name, id=name) for take, name in ((WALK, "walk"), (OTHER, "nod"), (SLOWER, "slow")))
    user.session.document.add([Entry.holding(take) for take in takes])
    user.settle()
    assert user.take.name == "walk"
    return user.window.operation


def choose(user, combo, name):
    combo.showPopup()
    user.qtbot.wait(QApplication.doubleClickInterval() + 50)  # until then, Qt ignores a click on the list
    user.click_row(combo.view(), combo.findText(name))


def test_j_previews_a_transition_to_the_next_take_and_another_can_be_chosen(user, panel):
    user.press("J")
    user.settle()
    assert panel.form.operation().to.name == "nod"
    choose(user, panel.form.fields["to"].lists[0], "slow")
    user.click(panel.apply_button)
    user.settle()
    assert user.take.frames > WALK.frames + 300
    assert user.take.history[-1].parameters["to"] == "slow"
    user.press("Ctrl+Z")
    assert user.take.frames == WALK.frames


def test_takes_are_added_to_a_blend_and_taken_out_again(user, panel):
    user.command("blend")
    field = panel.form.fields["with_"]
    choose(user, field.lists[1], "slow")
    assert [other.name for other in panel.form.operation().with_] == ["nod", "slow"]
    field.lists[0].setCurrentIndex(0)
    assert [combo.currentText() for combo in field.lists] == ["slow", "Add a take…"]
    user.fill(panel.form.fields["weight"].line, "0.2")
    user.click(panel.apply_button)
    user.settle()
    assert nod(user.take) == pytest.approx(6, abs=0.5)
