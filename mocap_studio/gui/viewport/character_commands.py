"""The commands for a take's character and set."""

from __future__ import annotations

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QMenu

from mocap_studio.gui.core.commands import Command, choices
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.viewport.view import View
from mocap_studio.gui.widgets.basic import menu
from mocap_studio.model.selection import Selection
from mocap_studio.operations.media import AttachCharacter, AttachSet, DetachMedia

_LOOKS = {
    "mesh": ("Character as mesh", "", ""),
    "x-ray": ("Character as mesh and skeleton", "", ""),
    "skeleton": ("Character as skeleton", "", ""),
}


class CharacterCommands:
    def __init__(self, view: View, editor: Editor) -> None:
        self._view, self._editor = view, editor
        self.looks = choices(view, _LOOKS, view.options.character, partial(view.set_option, "character"))
        tip = "Show the character: as mesh, mesh and skeleton, or skeleton"
        self.next_look = Command(
            view, "Next way to show the character", self._change_look, "Shift+D", "tshirt-crew", tip=tip
        )
        self.scenery = Command(view, "Show set", partial(view.set_option, "scenery"), checked=True)
        self.attach_character = Command(view, "Attach character…", partial(self._attach, AttachCharacter))
        self.attach_set = Command(view, "Attach set…", partial(self._attach, AttachSet))
        self.detach_character = Command(
            view, "Detach character", partial(editor.perform, DetachMedia("character"), Selection())
        )
        self.detach_set = Command(view, "Detach set", partial(editor.perform, DetachMedia("set"), Selection()))
        entries: list[QAction | None] = [
            self.attach_character,
            self.detach_character,
            *self.looks.values(),
            self.next_look,
        ]
        self.menu: QMenu = menu(
            view, "Character and set", [*entries, None, self.attach_set, self.detach_set, self.scenery]
        )
        view.session.shown_changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        take = self._view.session.take
        self.attach_character.setEnabled(take is not None and len(take.skeleton) > 0)
        self.attach_set.setEnabled(take is not None)
        for command in (self.detach_character, self.next_look):
            command.setEnabled(bool(take and take.media.character))
        self.detach_set.setEnabled(bool(take and take.media.scenery))

    def _change_look(self) -> None:
        commands = list(self.looks.values())
        following = commands[(list(self.looks).index(self._view.options.character) + 1) % len(commands)]
        self._view.session.say(f"{following.text()}.")
        following.setChecked(True)

    def _attach(self, kind: type[AttachCharacter | AttachSet]) -> None:
        entry, patterns = self._view.session.entry, " ".join(f"*{suffix}" for suffix in kind.suffixes)
        folder = str(entry.source.path.parent if entry and entry.source else "")
        name, _ = QFileDialog.getOpenFileName(self._view.window(), kind.label, folder, f"Meshes ({patterns})")
        if name:
            self._editor.perform(kind(name), Selection())
