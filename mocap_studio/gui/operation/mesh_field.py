"""The editor for a parameter that names some of the character's meshes."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QLineEdit, QMenu

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.fields import Text
from mocap_studio.gui.widgets.basic import plain_menu_text
from mocap_studio.operations.core.parameters import Parameter
from mocap_studio.operations.core.volumes import mesh_names


class MeshField(Text):
    """Names are typed, or ticked in a menu."""

    def __init__(self, parameter: Parameter, session: Session) -> None:
        super().__init__(parameter)
        self.session, self.menu = session, QMenu(self)
        self.choose = Command(self, "Choose a mesh", self._offer, icon="menu-down")
        self.line.addAction(self.choose, QLineEdit.ActionPosition.TrailingPosition)

    def _offer(self) -> None:
        try:
            names = mesh_names(self.session.take) if self.session.take else ()
        except MocapError as error:
            self.session.complain(str(error))
            return
        self.menu.clear()
        for name in names:
            action = self.menu.addAction(plain_menu_text(name), partial(self._toggle, name))
            action.setCheckable(True)
            action.setChecked(name in self.parameter.checked(self.value()))
        if names:
            self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def _toggle(self, name: str) -> None:
        named = self.parameter.checked(self.value())
        self.set_value([other for other in named if other != name] if name in named else [*named, name])
