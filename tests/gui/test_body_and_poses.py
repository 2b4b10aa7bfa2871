from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.project.entry import Entry
from mocap_studio.user import pose_library


def test_a_role_is_corrected_and_a_pose_saved_and_applied(user):
    window = user.window
    window.resize(1366, 738)
    window.open_demo()
    user.settle()
    window.docks["Body"].raise_()
    table = window.panels["Body"].widget.table
    user.click(table.viewport(), table.visualItemRect(window.panels["Body"].widget.cells["head"]).center())
    assert user.session.selection.joints == ("Head",)
    user.select_joint("Neck")
    user.click(window.panels["Body"].widget.buttons["Assign"])
    assert user.take.roles == {"head": "Neck"}
    window.docks["Poses"].raise_()
    window.panels["Poses"].widget.savers["body"].trigger()
    assert pose_library.names() == ["Body 1"]
    user.go_to(70)
    user.click_row(window.panels["Poses"].widget.list, 0)
    assert user.session.shown.layers and not user.take.layers
    user.click(window.operation.apply_button)
    assert user.take.history[-1].parameters["at"] == 70
    user.click(window.panels["Poses"].widget.rename_button)
    user.type("Stride")
    user.press("Return")
    assert pose_library.names() == ["Stride"]
    user.click(window.panels["Poses"].widget.delete_button)
    assert pose_library.names() == []


def test_a_poses_picture_has_all_the_pixels_of_a_dense_screen(user, monkeypatch):
    user.session.document.add([Entry.holding(demo_take())])
    user.settle()
    poses = user.panel("Poses")
    monkeypatch.setattr(poses, "devicePixelRatioF", lambda: 2.0)
    poses.savers["body"].trigger()
    size = poses.list.iconSize()
    assert poses.list.item(0).icon().pixmap(size, 2.0).size() == size * 2
