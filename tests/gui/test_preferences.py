"""Settings and shortcuts, through the Preferences window."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QLabel

from mocap_studio.gui.core.key_hints import key, key_changes
from mocap_studio.gui.preferences.settings import SETTINGS, stored
from mocap_studio.gui.shell.main_window import MainWindow
from mocap_studio.gui.widgets.theme import DARK, LIGHT, theme
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.user.preferences import Preferences
from tests.builders import swaying_take
from tests.gui.driver import NO_KEYS

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(autouse=True)
def defaults_afterwards():
    yield
    key_changes.in_place_of.clear()
    if (theme.colours, theme.text_scale) != (DARK, 1):
        theme.use(DARK)


@pytest.fixture
def next_run(qtbot):
    windows = []
    yield lambda: windows.append(MainWindow()) or windows[-1]
    for window in windows:
        window.close()
        window.deleteLater()


def bring_forward(user, window):
    window.activateWindow()
    user.qtbot.waitUntil(window.isActiveWindow)


def shortcuts_page(user):
    user.command("Shortcuts")
    bring_forward(user, user.window.menus.preferences_window)
    return user.window.menus.preferences_window.shortcuts


def record(user, page, command, keys):
    user.fill(page.search, command)
    user.press("Return", "Return", keys)


def test_settings_take_effect_at_once_and_in_the_next_run(user, next_run):
    user.press("Ctrl+,")
    dialog = user.window.menus.preferences_window
    fields, height = dialog.general.fields, user.panel("Joints").tree.fontMetrics().height()
    assert dialog.isVisible() and not dialog.isModal()
    user.window.viewport.overlays["names"].trigger()
    assert fields["show names"].isChecked()
    user.panel("Takes").worst_first.trigger()
    fields["time"].setCurrentText("Timecode")
    fields["loop"].click()
    fields["undo memory"].setValue(0.5)
    fields["take memory"].setValue(4)
    fields["theme"].setCurrentText("Light")
    fields["text size"].setValue(130)
    assert theme.colours is LIGHT and user.panel("Joints").tree.fontMetrics().height() > 1.15 * height
    user.session.set_document(Document())
    for window in (user.window, next_run()):
        assert window.session.time_style == "timecode" and not window.transport.playback.loop
        assert "names" in window.viewport.view.options.shown and window.viewport.overlays["names"].isChecked()
        assert window.panels["Takes"].widget.takes.ranks is not None
        assert (window.session.document.undo_bytes, window.files.autosave.budget) == (1 << 29, 4 << 30)
    user.click(dialog.general.reset_button)
    assert all(stored(Preferences(), name) == setting.default for name, setting in SETTINGS.items())
    assert user.panel("Joints").tree.fontMetrics().height() == height and user.window.transport.playback.loop


@pytest.mark.parametrize("colours", [DARK, LIGHT])
def test_a_ticked_box_is_filled_and_shows_its_tick(qtbot, colours):
    theme.use(colours)
    qtbot.addWidget(tick_box := QCheckBox(checked=True))
    image = tick_box.grab().toImage()
    middle = [image.pixelColor(x, image.height() // 2 + y) for x in range(2, 12) for y in range(-4, 4)]
    assert sum(pixel.name() == colours.accent for pixel in middle) > 20
    assert any(pixel.lightness() > 230 for pixel in middle)


def test_the_camera_recovery_and_checking_follow_their_settings(user):
    settings, view = user.window.menus.settings, user.window.viewport.view
    settings.set("check in background", False)
    user.session.document.add([Entry.holding(replace(swaying_take(seed=n), name=str(n))) for n in range(2)])
    user.settle()
    other = next(entry for entry in user.session.document.entries if entry is not user.session.entry)
    user.window.findings.queue.finish()
    assert user.window.findings.of(user.session.entry) and not user.window.findings.of(other)
    settings.set("check in background", True)
    user.qtbot.waitUntil(lambda: user.window.findings.of(other) is not None)

    def moved():
        before, at = view.camera, QPointF(50, 50)
        user.drag(view, QPoint(50, 50), QPoint(70, 60), Qt.KeyboardModifier.AltModifier)
        turn = (QPoint(), QPoint(0, 120), Qt.MouseButton.NoButton, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(view, QWheelEvent(at, at, *turn))
        return view.camera.yaw - before.yaw, view.camera.pitch - before.pitch, view.camera.distance / before.distance

    yaw, pitch, zoom = moved()
    for name, value in {"orbit speed": 200, "zoom speed": 200, "invert orbit": True, "invert zoom": True}.items():
        settings.set(name, value)
    assert yaw and pitch and moved() == pytest.approx((2 * yaw, -2 * pitch, zoom**-2))

    autosave = user.window.files.autosave
    settings.set("recovery delay", 30)
    autosave.queue.finish()
    autosave.write()
    user.session.list_changed.emit()
    assert autosave._timer.remainingTime() > 20_000


@pytest.mark.parametrize("value", [None, "pink", -5, 1e9, float("nan"), [], {}])
def test_a_value_that_makes_no_sense_is_the_default(value):
    assert all(setting.checked(value) == setting.default for setting in SETTINGS.values())


def test_default_keys_never_clash_and_ids_never_change(user):
    bindings = user.window.menus.keymap.bindings
    clashes = [
        (a.id, b.id) for a in bindings.values() for b in bindings.values()
        if set(a.defaults) & set(b.defaults) and a.competes_with(b)
    ]  # fmt: skip
    assert not clashes and len(bindings) > 200
    promised = Path(__file__).with_name("command_ids.txt").read_text().split()
    assert not set(promised) - set(bindings), "Users' keys are stored under these. Give a reworded Command its `id`."


def test_a_recorded_key_works_is_named_everywhere_and_lasts(user, next_run):
    user.window.open_demo()
    page, window = shortcuts_page(user), user.window
    record(user, page, "Smooth", "F10")
    record(user, page, "Next finding", "F11")
    bring_forward(user, window)
    user.press("S")
    assert not window.operation.is_open
    user.press("F10")
    assert window.operation.form.declaration.name == "smooth"
    assert "(F10)" in window.menus.operations["smooth"].toolTip()
    assert "F11 goes to the next" in window.reviewer.panel.detail.text()
    hints = " ".join(label.text() for label in window.start_page.findChildren(QLabel))
    assert "F11 goes to the next" in hints
    user.press("Ctrl+K")
    user.type("Smooth")
    assert window.menus.palette.list.topLevelItem(0).text(2) == "F10"
    user.press("Esc")
    assert Preferences().get("shortcuts") == {"operation.smooth": ["F10"], "next-finding-or-listed-place": ["F11"]}
    assert next_run().menus.operations["smooth"].shortcut().toString() == "F10"


def test_a_key_is_taken_from_another_command_only_when_agreed(user):
    page, bindings = shortcuts_page(user), user.window.menus.keymap.bindings
    smooth, despike = bindings["operation.smooth"], bindings["operation.despike"]
    record(user, page, "Smooth", "D")
    assert page.question.isVisible() and "Despike" in page.question_text.text()
    user.click(page.no)
    assert (smooth.keys, despike.keys) == (("S",), ("D",))
    record(user, page, "Smooth", "D")
    user.click(page.yes)
    assert (smooth.keys, despike.keys, key("D")) == (("D",), (), "“Despike”")
    user.fill(page.search, "Despike")
    user.click(page.reset_button)
    user.click(page.yes)
    assert (smooth.keys, despike.keys) == ((), ("D",))
    user.click(page.clear_button)
    assert despike.keys == ()
    user.click(page.reset_all_button)
    user.click(page.yes)
    assert (smooth.keys, despike.keys, Preferences().get("shortcuts")) == (("S",), ("D",), {})


def test_stored_keys_win_over_defaults_and_nonsense_is_passed_over(next_run):
    by_hand = {"loop": ["d", "F6"], "undo": "Ctrl+U", "redo": ["No such key"], "save": [3], "operation.absent": ["F9"]}
    Preferences().set("shortcuts", by_hand)
    keymap = next_run().menus.keymap
    assert keymap.bindings["loop"].keys == ("D", "F6") and keymap.bindings["operation.despike"].keys == ()
    assert all(keymap.bindings[name].keys == keymap.bindings[name].defaults for name in ("undo", "redo", "save"))
    keymap.assign(keymap.bindings["loop"], ("L",))
    assert Preferences().get("shortcuts") == {"operation.absent": ["F9"]}
    assert keymap.bindings["operation.despike"].keys == ("D",)


def test_the_tables_of_takes_and_shots_grow_with_the_text(user):
    user.window.docks.bring_up("Shots")
    user.settle()
    tables = user.panel("Library").table, user.panel("Shots").table
    before = [(table.verticalHeader().defaultSectionSize(), table.columnWidth(0)) for table in tables]
    theme.use(DARK, 1.5)
    user.settle()
    for table, (height, width) in zip(tables, before):
        assert table.verticalHeader().defaultSectionSize() > height and table.columnWidth(0) > 1.3 * width


def test_the_first_format_of_preferences_and_shortcuts_goes_on_opening(private_user_folder, next_run):
    private_user_folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(SAMPLES / "preferences1.json", private_user_folder / "preferences.json")
    values = json.loads((SAMPLES / "preferences1.json").read_bytes())["values"]
    shortcuts, recent = values.pop("shortcuts"), values.pop("recent")
    window = next_run()
    assert {name: window.menus.settings[name] for name in values} == values
    assert all(value != SETTINGS[name].default for name, value in values.items())
    assert {name: list(window.menus.keymap.bindings[name].keys) for name in shortcuts} == shortcuts
    assert window.preferences.get("recent") == recent and window.session.time_style == "timecode"


def test_backspace_goes_with_every_delete_unless_the_user_has_given_it_away(user, next_run):
    deleting = [one for one in user.window.menus.keymap.bindings.values() if any(k.endswith("Del") for k in one.keys)]
    assert len(deleting) >= 5
    assert all(one.keys[0].replace("Del", "Backspace") in one.keys for one in deleting)
    Preferences().set("shortcuts", {"next-take": ["Backspace"]})
    bindings = next_run().menus.keymap.bindings
    assert (bindings["next-take"].keys, bindings["remove-from-project"].keys) == (("Backspace",), ("Del",))
