"""A finding's repair, previewed in the operation panel."""

from __future__ import annotations

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject

from mocap_studio.gui.operation.operation_panel import OperationPanel
from mocap_studio.gui.operation.parameter_form import ParameterForm
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation
from mocap_studio.project.entry import Entry


@dataclass(frozen=True)
class _Borrowed:
    """What the user had before a repair took over the selection."""

    entry: Entry
    selection: Selection
    feather: float
    form: ParameterForm | None


class Repairing(QObject):
    def __init__(self, panel: OperationPanel) -> None:
        super().__init__(panel)
        self.panel, self.session = panel, panel.session
        self._borrowed: _Borrowed | None = None
        self.is_starting = False
        """The form that is opening just now is a repair's."""
        panel.is_borrowed = lambda: self.is_open
        panel.open_changed.connect(lambda is_open: None if is_open else self._give_back())
        self.session.current_changed.connect(self.cancel)

    @property
    def is_open(self) -> bool:
        return self._borrowed is not None and self._borrowed.form is self.panel.form

    def start(self, operation: Operation, selection: Selection, place: Place) -> None:
        session, panel = self.session, self.panel
        if session.entry is None or session.take is None:
            return
        if panel.is_open:
            panel.cancel()
        own, feather = session.selection, panel.scope.feather.value()
        session.visiting = False
        session.select(_exact(selection, session.take))
        panel.scope.feather.setValue(selection.feather)
        self.is_starting = True
        try:
            panel.start(operation)
        finally:
            self.is_starting = False
        self._borrowed = _Borrowed(session.entry, own, feather, panel.form)
        session.go_to(place)

    def cancel(self) -> None:
        if self.is_open:
            self.panel.cancel()
        self._give_back()

    def _give_back(self) -> None:
        """Else the next operation, and playback, would be confined to the fault's few frames."""
        borrowed, self._borrowed = self._borrowed, None
        if borrowed is None:
            return
        own = borrowed.selection
        self.panel.scope.feather.setValue(borrowed.feather)
        if borrowed.entry is self.session.entry:
            self.session.select(replace(self.session.selection, start=own.start, end=own.end, layer=own.layer))
        else:
            borrowed.entry.range = own.start, own.end


def _exact(selection: Selection, take: Take) -> Selection:
    """As the window spells a selection: markers among the joints, and each channel with its joint."""
    channels = (*selection.channel_list(take), *selection.non_joint_channels(take)) if selection.channels else ()
    joints = (*selection.joints, *selection.markers)
    return replace(selection, joints=joints, channels=tuple(map(str, channels)), markers=())
