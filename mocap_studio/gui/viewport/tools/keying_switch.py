"""Readies the posing tools for a take that is keyed from nothing."""

from __future__ import annotations

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox

from mocap_studio.gui.core.session import Session
from mocap_studio.operations.keys.new_take import is_keyed_from_nothing


class KeyingSwitch(QObject):
    """On such a take drags set keys and its layer is current. On other takes the user's own choice comes back."""

    def __init__(self, session: Session, write: QComboBox) -> None:
        super().__init__(write)
        self._session, self._write = session, write
        self._own_choice = ""
        session.current_changed.connect(self._follow)

    def _follow(self) -> None:
        take = self._session.take
        if take is not None and is_keyed_from_nothing(take):
            self._own_choice = self._own_choice or self._write.currentText()
            self._write.setCurrentText("Key")
            if self._session.selection.layer is None:
                self._session.select_layer(take.layers[-1].name)
        elif self._own_choice:
            self._write.setCurrentText(self._own_choice)
            self._own_choice = ""
