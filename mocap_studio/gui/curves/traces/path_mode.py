"""The curve editor's switch between a joint's own curves and its path in the world."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.curves.traces.content import Content
from mocap_studio.gui.curves.traces.path_store import PathStore
from mocap_studio.gui.curves.traces.path_traces import COUNTERPARTS, aimed_at, path_traces
from mocap_studio.operations.core.base import Operation

_TIP = "World path: where the selected joints are, and how fast they go"


class PathMode(QObject):
    def __init__(self, content: Content, parent: QObject) -> None:
        super().__init__(parent)
        self.content, self.session, self.store = content, content.session, PathStore(content.session, self)
        self.command = Command(self, "World path", self._switch, "Alt+7", "map-marker-path", checked=False, tip=_TIP)
        self.store.refined.connect(content.refresh)

    def counterpart(self, declaration: type[Operation]) -> type[Operation]:
        """What a command of the menus means just now. The selection narrows to the joints whose paths are meant."""
        if not (self.command.isChecked() and declaration in COUNTERPARTS):
            return declaration
        joints = tuple(dict.fromkeys(trace.group for trace in self.content.picked or self.content.visible))
        self.session.select(replace(self.session.selection, joints=joints))
        return COUNTERPARTS[declaration]

    def aimed(self, operation: Operation) -> Operation:
        """On the axes that are selected, or else shown."""
        traces = self.content.picked or self.content.visible
        return aimed_at(operation, traces if self.command.isChecked() else [])

    def _switch(self, on: bool) -> None:
        self.session.select(replace(self.session.selection, channels=()))
        self.content.show_instead(partial(path_traces, self.store) if on else None)
        if not on:
            self.store.follow(())
