"""The menu bar and the toolbar. Operations come from the registry, so a plugin's appear by themselves."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property, partial
from inspect import getdoc
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from mocap_studio.gui.core.held_key import HeldCommand
from mocap_studio.gui.help.commands import HelpCommands
from mocap_studio.gui.preferences.keymap import Keymap
from mocap_studio.gui.preferences.settings import SETTINGS, Settings
from mocap_studio.gui.preferences.window import PreferencesWindow
from mocap_studio.gui.shell.palette import Palette
from mocap_studio.gui.shell.preference_effects import put_into_effect
from mocap_studio.gui.shell.quick_operations import QuickOperations
from mocap_studio.gui.widgets.basic import Command, Entries, bring_up, choices, menu, toolbar
from mocap_studio.operations.core.registry import operations

if TYPE_CHECKING:
    from mocap_studio.gui.shell.main_window import MainWindow

_MENUS = {
    "Take": ("Place",),
    "Review": (),
    "Markers": (),
    "Clean": ("Contacts",),
    "Time": (),
    "Curves": ("Keys",),
    "Pose": ("Layers",),
    "Blend": ("Style",),
    "Skeleton": (),
}
"""The groups of operations that have a menu, and the groups that join each."""
_SUBMENUS = ("Keys", "Layers")
_MARKER_SECTIONS = (
    ("label", "fix-swaps", "mend-strays", "fill-gaps"),
    ("swap-markers", "cut-markers", "rename-marker", "merge-markers", "delete-markers"),
    ("rigid-body", "fix-body-swaps", "virtual-marker"),
    ("map-markers", "calibrate", "solve"),
)
"""In the order of the work."""


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window = window
        editor, panel, files = window.editor, window.operation, window.files
        self.settings = Settings(self, window.preferences)
        self.operations: dict[str, Command] = {}
        groups = self._operation_groups()
        self.quick_operations = QuickOperations(self, window.session, self.operations)
        self.palette = Palette(window)
        self.undo = Command(self, "Undo", editor.undo, "Ctrl+Z", "undo")
        self.redo = Command(self, "Redo", editor.redo, ["Ctrl+Shift+Z", "Ctrl+Y"], "redo")
        self.repeat = Command(self, "Repeat last operation", panel.repeat, "R", "repeat-once")
        self.apply = Command(self, "Apply operation", panel.apply, ["Return", "Enter"])
        original = HeldCommand(self, "Show original (hold)", editor.compare, "H", "compare")
        find = Command(self, "Find a command", self.palette.open, "Ctrl+K", "magnify")
        self.help = HelpCommands(window, find)

        edit = [self.undo, self.redo, None, self.apply, Command(self, "Cancel", window.escape, "Esc"), self.repeat]
        edit += [None, *window.joints.menu_entries, None, window.history.copy_command]
        edit += [*window.recipes.menu_entries, None, *self._preference_commands()]
        layout = [dock.toggleViewAction() for dock in window.docks.values()]
        view: Entries = [
            Command(self, "Frame selection", lambda: window.frame(everything=False), "F"),
            Command(self, "Frame all", lambda: window.frame(everything=True), ["A", "Home"]),
            Command(self, "Compare with…", window.show_compare, "Shift+H"),
            *(original, window.transport.contacts.toggle, None, *window.viewport.menu_entries, None),
            menu(window, "Panels", [*layout, None, Command(self, "Reset layout", window.docks.reset)]),
            menu(window, "Theme", self._themes()),
        ]
        groups["Markers"] = self._in_sections(groups["Markers"], _MARKER_SECTIONS)
        groups["Curves"] += [None, *window.curves.menu_entries]
        groups["Keys"] += [None, *window.curves.key_entries]
        groups["Layers"] += [None, *window.layers.menu_entries]
        groups["Take"] += [*window.browser.menu_entries, None, *window.sequence.menu_entries]
        groups["Review"][:0] = [*window.reviewer.menu_entries, None]
        contents: dict[str, Entries] = {
            "File": [
                *files.menu_entries,
                window.rendering.command,
                window.recipes.batch_command,
                menu(window, "Shot list", window.shots.menu_entries),
                None,
                *window.library.menu_entries,
                None,
                Command(self, "Quit", window.close, "Ctrl+Q"),
            ],
            "Edit": edit,
            **self._in_order_of_work(groups),
            "Play": [*window.transport.menu_entries, None, *window.reference.menu_entries],
            "View": view,
            "Help": self.help.menu_entries,
        }
        for title, entries in contents.items():
            window.menuBar().addMenu(menu(window, title, entries))

        file_buttons = [files.open_command, files.save_command, files.export_command]
        self._add_toolbar([*file_buttons, None, self.undo, self.redo, self.repeat, None], find)
        for signal in (window.session.shown_changed, window.session.list_changed, panel.open_changed):
            signal.connect(self._enable)
        self._enable()
        self.keymap = Keymap(window, window.preferences)
        put_into_effect(self.settings, window)

    @cached_property
    def preferences_window(self) -> PreferencesWindow:
        return PreferencesWindow(self.window, self.settings, self.keymap)

    def show_shortcuts(self) -> None:
        self.preferences_window.tabs.setCurrentWidget(self.preferences_window.shortcuts)
        bring_up(self.preferences_window)

    def _preference_commands(self) -> list[Command]:
        general = Command(self, "Preferences…", lambda: bring_up(self.preferences_window), "Ctrl+,", "cog-outline")
        general.setMenuRole(QAction.MenuRole.PreferencesRole)
        return [Command(self, "Shortcuts…", self.show_shortcuts), general]

    def _operation_groups(self) -> dict[str, list[QAction | QMenu | None]]:
        groups: dict[str, list[QAction | QMenu | None]] = defaultdict(list)
        for name, declaration in operations().items():
            if not declaration.by_hand:
                summary = (getdoc(declaration) or "").partition("\n")[0]
                open_panel = partial(self.window.operation.open, declaration)
                command = Command(
                    self, declaration.label, open_panel, declaration.shortcut, declaration.icon, tip=summary
                )
                command.id = f"operation.{name}"
                command.setObjectName(name)
                command.setStatusTip(summary)
                self.operations[name] = command
                groups[declaration.group].append(command)
        return groups

    def _in_order_of_work(self, groups: dict[str, list[QAction | QMenu | None]]) -> dict[str, Entries]:
        """A group of a plugin's own gets a menu after these."""
        contents: dict[str, Entries] = {}
        for title, joined in _MENUS.items():
            entries = groups.pop(title)
            for group in joined:
                inner = groups.pop(group)
                entries += [None, *([menu(self.window, group, inner)] if group in _SUBMENUS else inner)]
            contents[title] = entries
        return {**contents, **groups}

    def _in_sections(
        self, entries: list[QAction | QMenu | None], sections: tuple[tuple[str, ...], ...]
    ) -> list[QAction | QMenu | None]:
        """Those that no section names come last."""
        placed = [entry for names in sections for entry in (*(self.operations[name] for name in names), None)]
        return [*placed, *(entry for entry in entries if entry not in placed)]

    def _add_toolbar(self, entries: list[Command | None], find: Command) -> None:
        bar = toolbar(entries)
        bar.setObjectName("Tools")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        end = bar.addWidget(gap)
        bar.addAction(find)

        def offer() -> None:
            for action in bar.actions()[len(entries) : -2]:
                bar.removeAction(action)
            bar.insertActions(end, self.quick_operations.commands)
            for command in (*self.quick_operations.commands, find):
                if isinstance(button := bar.widgetForAction(command), QToolButton):
                    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

        offer()
        self.quick_operations.changed.connect(offer)
        self.window.addToolBar(bar)

    def _themes(self) -> list[Command]:
        options = {name: (title, "", "") for name, title in SETTINGS["theme"].options.items()}
        commands = choices(self, options, self.settings["theme"], partial(self.settings.set, "theme"))
        self.settings.follow("theme", lambda name: commands[name].setChecked(True))
        return list(commands.values())

    def _enable(self) -> None:
        for command in (*self.operations.values(), self.repeat):
            command.setEnabled(self.window.session.entry is not None)
        self.apply.setEnabled(self.window.operation.is_open)
