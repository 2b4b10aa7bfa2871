"""The window suits itself to a take of markers."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolBar

from mocap_studio.formats import registry
from mocap_studio.gui.operation.take_field import TakeField
from mocap_studio.model.markers import marker_positions, with_markers, without_markers
from tests.gui.driver import LEFT
from tests.gui.test_markers_in_the_window import opened
from tests.marked_walk import marked_walk, solved_walk


def worn_by(*subjects):
    take = marked_walk()
    made = without_markers(take, take.markers)
    for subject in subjects:
        names, positions = [f"{subject}:{name}" for name in take.markers], marker_positions(take)
        made = with_markers(made, names, positions, positions[0] > 1e9)
    return made


def test_the_toolbar_offers_the_steps_that_suit_the_take(user):
    def offered():
        return {action.text() for action in user.window.findChild(QToolBar, "Tools").actions()}

    opened(user, marked_walk())
    assert {"Fill gaps", "Solve skeleton"} <= offered() and "Lock feet" not in offered()
    opened(user, solved_walk())
    assert "Lock feet" in offered() and "Fill gaps" not in offered()


def test_findings_name_the_subject_only_where_there_are_several(user):
    def listed():
        rows = user.window.reviewer.panel.list
        return {rows.topLevelItem(row).text(2) for row in range(rows.topLevelItemCount())}

    opened(user, worn_by("Anna"))
    assert "RKNE" in listed()
    assert user.session.briefly("Anna:LTOE is lost. Anna: 3 markers") == "LTOE is lost. Anna: 3 markers"
    opened(user, worn_by("Anna", "Bob"))
    assert listed() & {"Anna:RKNE", "Bob:RKNE"} and "RKNE" not in listed()


def test_ctrl_click_adds_to_what_an_earlier_search_selected(user):
    opened(user, marked_walk())
    joints = user.panel("Joints")
    user.session.select_joints(["LTOE"])
    joints.search.setText("RKNE")
    point = joints.tree.visualItemRect(joints.items[joints.names.index("RKNE")]).center()
    user.qtbot.mouseClick(joints.tree.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier, point)
    assert user.session.selection.joints == ("LTOE", "RKNE")


def test_a_solved_capture_is_offered_a_format_that_holds_its_skeleton(user, tmp_path):
    registry.write(marked_walk(), tmp_path / "walk.c3d")
    user.window.files.open_paths([tmp_path / "walk.c3d"])
    user.settle()
    user.command("Solve skeleton")
    user.press("Return")
    user.qtbot.waitUntil(lambda: len(user.take.skeleton) > 0, timeout=60000)
    user.export_to(tmp_path / "out")
    (written,) = (tmp_path / "out").iterdir()
    assert written.suffix == ".fbx"


def test_labels_come_from_the_take_itself_although_another_is_open(user):
    opened(user, worn_by("Bob"))
    opened(user, marked_walk())
    user.command("Label markers")
    assert user.window.operation.findChild(TakeField).value() is None
