"""The menu bar and the toolbar. Operations come from the registry, so a plugin's appear by themselves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from itertools import groupby
from math import inf

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolButton, QWidget

from mocap_studio.gui.core.commands import Command, choices
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.panel import Shell
from mocap_studio.gui.files.commands import FileCommands
from mocap_studio.gui.help.commands import HelpCommands
from mocap_studio.gui.help.key_sheet import KeySheet
from mocap_studio.gui.operation.pages import OperationPages
from mocap_studio.gui.preferences.keymap import Keymap
from mocap_studio.gui.preferences.settings import SETTINGS, Settings
from mocap_studio.gui.preferences.window import PreferencesWindow
from mocap_studio.gui.shell.palette import Palette
from mocap_studio.gui.shell.preference_effects import put_into_effect
from mocap_studio.gui.widgets.basic import Entries, bring_up, menu, toolbar
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.core.registry import operations

MenuEntries = list[QAction | QMenu | None]
_MENUS = {
    "Take": ("Place",),
    "Review": (),
    "Markers": (),
    "Clean": ("Contacts",),
    "Time": (),
    "Curves": ("Keys",),
    "Pose": ("Layers",),
    "Blend": ("Style", "Game"),
    "Skeleton": (),
}
"""The groups of operations that have a menu, and the groups that join each."""
_SUBMENUS = ("Keys", "Layers", "Game")
_OPERATIONS_LAST = ("Review",)


class Menus(QObject):
    def __init__(
        self,
        window: QMainWindow,
        editor: Editor,
        shell: Shell,
        entries: Mapping[str, MenuEntries],
        escape: Callable[[], None],
    ) -> None:
        """entries: what the window and its panels offer, by the title of the menu."""
        super().__init__(window)
        pages, files = shell.find(OperationPages), shell.find(FileCommands)
        self.window, self._session, self._panel = window, editor.session, pages.panel
        self.settings = Settings(self, shell.preferences)
        self.operations, self.quick_operations = pages.commands, pages.quick_operations
        self.palette = Palette(window)
        self.undo = Command(self, "Undo", editor.undo, "Ctrl+Z", "undo")
        self.redo = Command(self, "Redo", editor.redo, ["Ctrl+Shift+Z", "Ctrl+Y"], "redo")
        self.repeat = Command(self, "Repeat last operation", self._panel.repeat, "R", "repeat-once")
        self.apply = Command(self, "Apply operation", self._panel.apply, ["Return", "Enter"])
        cancel = Command(self, "Cancel", escape, "Esc")
        find = Command(self, "Find a command", self.palette.open, "Ctrl+K", "magnify")
        self.help = HelpCommands(window, self._panel, lambda: KeySheet(window, self.keymap, self.show_shortcuts))

        groups = self._operation_groups()
        for title, own in entries.items():
            groups[title] = own + groups[title] if title in _OPERATIONS_LAST else groups[title] + own
        file, edit, play, view, help = (groups.pop(title, []) for title in ("File", "Edit", "Play", "View", "Help"))
        undoing = [self.undo, self.redo, None, self.apply, cancel, self.repeat]
        contents: dict[str, Entries] = {
            "File": [*file, None, Command(self, "Quit", window.close, "Ctrl+Q")],
            "Edit": [*undoing, *edit, None, *self._preference_commands()],
            **self._in_order_of_work(groups),
            "Play": play,
            "View": [*view, menu(window, "Theme", self._themes())],
            "Help": [*self.help.guides, find, None, *help, *self.help.support],
        }
        for title, listed in contents.items():
            window.menuBar().addMenu(menu(window, title, listed))

        file_buttons = [files.open_command, files.save_command, files.export_command]
        self._add_toolbar([*file_buttons, None, self.undo, self.redo, self.repeat, None], find)
        for signal in (self._session.shown_changed, self._session.list_changed, self._panel.open_changed):
            signal.connect(self._enable)
        self._enable()
        self.keymap = Keymap(window, shell.preferences)
        put_into_effect(self.settings, self._session, shell)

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

    def _operation_groups(self) -> dict[str, MenuEntries]:
        """Operations that declare no section come last, in the registry's order."""
        kinds: dict[str, list[type[Operation]]] = defaultdict(list)
        for name in self.operations:
            kinds[operations()[name].group].append(operations()[name])
        groups: dict[str, MenuEntries] = defaultdict(list)
        for group, own in kinds.items():
            for _, section in groupby(sorted(own, key=_place_in_menu), lambda kind: _place_in_menu(kind)[0]):
                groups[group] += [None, *(self.operations[kind.name] for kind in section)]
            del groups[group][0]
        return groups

    def _in_order_of_work(self, groups: dict[str, MenuEntries]) -> dict[str, Entries]:
        """A group of a plugin's own gets a menu after these."""
        contents: dict[str, Entries] = {}
        for title, joined in _MENUS.items():
            entries = groups.pop(title)
            for group in joined:
                inner = groups.pop(group)
                entries += [None, *([menu(self.window, group, inner)] if group in _SUBMENUS else inner)]
            contents[title] = entries
        return {**contents, **groups}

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
            command.setEnabled(self._session.entry is not None)
        self.apply.setEnabled(self._panel.is_open)


def _place_in_menu(kind: type[Operation]) -> tuple[float, int]:
    return kind.menu_section or (inf, 0)
