"""The Preferences window. It is not modal, so that a change can be tried while it is open."""

from __future__ import annotations

from PySide6.QtWidgets import QDialog, QTabWidget, QVBoxLayout, QWidget

from mocap_studio.gui.preferences.general_page import GeneralPage
from mocap_studio.gui.preferences.keymap import Keymap
from mocap_studio.gui.preferences.settings import Settings
from mocap_studio.gui.preferences.shortcuts_page import ShortcutsPage
from mocap_studio.gui.widgets.basic import box, fit_screen


class PreferencesWindow(QDialog):
    def __init__(self, parent: QWidget, settings: Settings, keymap: Keymap) -> None:
        super().__init__(parent)
        self.setWindowTitle("Preferences")
        self.general, self.shortcuts, self.tabs = GeneralPage(settings), ShortcutsPage(keymap), QTabWidget()
        self.tabs.setDocumentMode(True)
        self.tabs.addTab(self.general, "General")
        self.tabs.addTab(self.shortcuts, "Shortcuts")
        self.tabs.currentChanged.connect(self._focus_search)
        box(QVBoxLayout(self), self.tabs)
        fit_screen(self, 780, 540)

    def _focus_search(self) -> None:
        if self.tabs.currentWidget() is self.shortcuts:
            self.shortcuts.search.setFocus()
