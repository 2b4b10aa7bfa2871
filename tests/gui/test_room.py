"""Room to work: layouts, four views, headlines, wording, and the last project."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QTabBar

import mocap_studio
from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.gui.core.window_words import in_window_words
from mocap_studio.project.entry import Entry


@pytest.fixture
def demo(user):
    user.session.document.add([Entry.holding(demo_take())])
    user.settle()


def shown(user):
    return {id for id, dock in user.window.docks.items() if not dock.visibleRegion().isEmpty()}


def test_one_key_fills_the_window_with_the_panel_under_the_mouse_and_puts_all_back(user, demo):
    window, curves = user.window, user.panel("Curves")
    before, size = shown(user), curves.size()
    QCursor.setPos(curves.mapToGlobal(curves.rect().center()))
    user.press("Ctrl+Space")
    assert shown(user) == {"Curves"} and not window.viewport.isVisible()
    assert curves.width() == window.width() and curves.height() > 0.65 * window.height()
    user.press("Alt+R")
    assert shown(user) == {"Curves", "Operation"} and curves.width() > window.width() / 2
    user.press("Esc")
    assert shown(user) == {"Curves"}
    user.press("Ctrl+Space")
    assert (shown(user), curves.size()) == (before, size) and window.viewport.isVisible()


def test_layouts_have_keys_and_the_users_own_are_kept(user, demo):
    user.press("F7")
    assert "Health" in shown(user)
    user.press("F6")
    assert "Takes" not in shown(user) and user.panel("Curves").height() > user.window.viewport.height()
    own, wanted = user.window.layouts._own, shown(user)
    own.list.popup(user.window.pos())
    user.fill(own.name_field, "Mine")
    user.press("Return", "F8")
    assert "Sequence" in shown(user)
    own.list.popup(user.window.pos())
    user.click(own.list, own.list.actionGeometry(own.list.actions()[0]).center())
    assert shown(user) == wanted


def test_four_views_share_the_selection_the_tool_and_the_overlays(user, demo):
    user.press("4", "Shift+E")
    views = user.window.viewport.views
    assert all(view.isVisible() and view.camera.orthographic and view.posing.mode == "rotate" for view in views.others)
    assert len({(view.camera.yaw, view.camera.pitch) for view in views.others}) == 3
    user.window.viewport.overlays["trails"].toggle()
    user.press("Shift+Q")
    front = views.others[1]
    x, y, _ = front.camera.project(front.scene.figure.joints[:, user.take.skeleton.index("LeftHand")])
    user.click(front, QPoint(round(x), round(y)))
    assert user.session.selection.joints == ("LeftHand",) and front.options == views.main.options
    user.press("4")
    assert not front.isVisible() and views.main.width() == views.width()


def test_a_trims_headline_is_about_the_trim(user, demo):
    user.session.select_range((10, 99))
    user.command("Trim")
    assert "90 of 720" in user.window.operation.report.headline.text()
    user.press("Return")
    assert "did not move" not in user.window.status.message.toolTip()


def test_an_operation_opened_from_a_finding_starts_on_its_frames(user, demo):
    user.press("N")
    finding = user.window.reviewer.panel.current.finding
    user.command("Bridge")
    first, last = user.session.span
    assert finding.start - 12 <= first <= finding.start and finding.end <= last <= finding.end + 12
    user.press("Return")
    assert user.take.history[-1].parameters["start"] == first and user.session.span is None


@pytest.mark.parametrize(
    ("told", "shown"),
    [
        ("With fewer, use method=pattern.", "With fewer, use Method set to Pattern."),
        ("Select the joint to pose, or name it with joints=NAME.", "Select the joint to pose."),
        ("Set it in the Body panel, or with set-role.", "Set it in the Body panel."),
        ("Open one and choose it, or give its file as source=PATH.", "Open one and choose it."),
        ("Name one first, with name-range.", "Name one first, with Name range."),
        ("Name one with layer=.", "Name one under Layer."),
        ("smooth: cutoff must be a number.", "Smooth: cutoff must be a number."),
        ("Noted on frame 3: “try cutoff=6”.", "Noted on frame 3: “try cutoff=6”."),
        ("30 fps is assumed. --in-fps gives another.", "30 fps is assumed. File › Read as overrules a guess."),
        ("Read as m (set by --in-units and --in-up).", "Read as m. File › Read as overrules a guess."),
        ("a.bvh has no rate. Set one with --in-fps.", "a.bvh has no rate. Set one with File › Read as."),
        ("/shoot/fps=30/a.bvh is empty.", "/shoot/fps=30/a.bvh is empty."),
    ],
)
def test_messages_use_the_windows_labels(told, shown):
    assert in_window_words(told) == shown


def test_starting_again_offers_the_last_project(user, tmp_path):
    mocap_studio.save(demo_take(), path := tmp_path / "day1.mocap")
    files = user.window.files
    files.recent_menu.remember([path])
    files.opener.offer_last_project()
    user.window.open_demo()
    files.autosave.queue.finish()
    user.settle()
    assert "day1.mocap" in files.opener.last_project.message.text()
    user.click(files.opener.last_project.accept_button)
    assert user.session.document.path == path and not files.opener.last_project.isVisible()


@pytest.mark.parametrize("keys", [(), ("F5", "F6"), ("Ctrl+Space", "Ctrl+Space"), ("F8", "Ctrl+Space", "F7")])
def test_no_tab_bar_is_left_lying_over_the_panels(user, demo, keys):
    window = user.window
    window.resize(1200, 700)
    window.docks.reset()
    window.docks.reset()
    user.press(*keys)
    window.resize(1300, 740)
    user.settle()
    bars = [bar for bar in window.findChildren(QTabBar) if bar.parent() is window and not bar.visibleRegion().isEmpty()]
    corners = {(dock.x(), dock.y()) for dock in window.docks.values()}
    assert bars and all((bar.x(), bar.geometry().bottom() + 1) in corners for bar in bars)


def test_a_panel_that_a_saved_layout_does_not_know_joins_its_neighbours(user, demo):
    window, shoot = user.window, user.window.docks["Shoot"]
    shoot.setObjectName("Gone")
    state = window.docks.state()
    shoot.setObjectName("Shoot")
    assert window.docks.set_state(state)
    user.settle()
    assert shoot in window.tabifiedDockWidgets(window.docks["Curves"]) and "Curves" in shown(user)
