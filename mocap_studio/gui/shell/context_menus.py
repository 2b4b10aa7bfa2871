"""The right-click menus of the viewport and the curve editor: the repairs that suit what is there."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from mocap_studio.algorithms.body import bodies
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.curves.panel import CurvePanel
from mocap_studio.gui.review.repairing import Repairing
from mocap_studio.gui.viewport.view import View
from mocap_studio.gui.widgets.basic import Entries, fill, plain_menu_text
from mocap_studio.maths.signals.stretches import jumps
from mocap_studio.maths.spans import Span, around
from mocap_studio.model import tracks
from mocap_studio.model.annotations import Place
from mocap_studio.model.segments import census
from mocap_studio.model.take import Take
from mocap_studio.review.findings import Finding
from mocap_studio.wording import frames_text

_MOST_FINDINGS, _MOST_SEARCHED = 3, 12
_SLACK_PIXELS = 6


def suited_repairs(take: Take, names: Collection[str], span: Span | None) -> list[str]:
    """Operations by name, the likeliest first. No names means everything."""
    joints = {take.skeleton.indices[name] for name in names if name in take.skeleton.indices}
    markers = set(names).intersection(take.markers)
    of_joints = bool(joints or (not names and len(take.skeleton)))
    of_markers = bool(markers or (not names and take.markers and not of_joints))
    limbs = [limb for body in bodies(take) for limb in body.limbs] if of_joints else []
    ends = [limb for limb in limbs if joints & {limb.end, limb.toe}]
    feet = any(limb.kind == "leg" for limb in (ends if names else limbs))
    frames = around(span or (0, take.frames - 1), 1)
    flips = len(joints) > _MOST_SEARCHED or any(len(jumps(tracks.angles(take, joint, frames))) for joint in joints)
    suits = {
        "auto-clean": of_joints and not names,
        "euler-repair": flips or (of_joints and not names),
        "fill-gaps": of_markers,
        "swap-markers": len(markers) == 2,
        "fix-swaps": of_markers and len(markers) != 2,
        "bridge": span not in (None, (0, take.frames - 1)),
        "despike": True,
        "smooth": True,
        "mend-freezes": of_joints and span is not None,
        "cut-markers": bool(markers) and span is not None,
        "foot-lock": feet,
        "pin": bool(ends) and span is not None,
        "clear-floor": feet and bool(names),
        "limit-joints": any(limb.lower in joints for limb in limbs),
    }
    return [name for name, suited in suits.items() if suited]


class ContextMenus(QObject):
    def __init__(self, view: View, curves: CurvePanel, operations: Mapping[str, Command], repairing: Repairing) -> None:
        super().__init__(view)
        self.session: Session = view.session
        self._view, self._curves, self._operations, self._repairing = view, curves, operations, repairing
        view.menu_wanted.connect(self._in_viewport)
        curves.plot.menu_wanted.connect(self._in_curves)

    def _in_viewport(self, place: QPoint, name: str) -> None:
        """A joint or marker under the pointer becomes the selection, unless it is in it."""
        session = self.session
        if name and name not in session.selection.joints:
            session.select_joints([name])
        near = {*session.selection.joints}
        if session.take is not None:  # a bone lies between two joints, and a toe is hard to hit
            names, parents = session.take.skeleton.names, session.take.skeleton.parents
            bones = [{names[joint], names[parent]} for joint, parent in enumerate(parents) if parent >= 0]
            near = near.union(*(bone for bone in bones if bone & near))
        self._open(self._view, place, near, self._frames(session.playhead, 0), [])

    def _in_curves(self, place: QPoint, frame: int) -> None:
        """Without a range, the playhead comes to the pointer, since that is where the commands act."""
        plot = self._curves.plot
        if self.session.span is None:
            self.session.set_playhead(frame)
        shown = {trace.group for trace in plot.content.picked or plot.content.visible}
        frames = self._frames(frame, round(_SLACK_PIXELS * plot.view.frames_per_pixel))
        self._open(plot, place, shown, frames, self._curves.commands.context_entries)

    def _frames(self, frame: int, slack: int) -> Span:
        span = self.session.span
        return span if span and span[0] <= frame <= span[1] else (frame - slack, frame + slack)

    def _open(self, parent: QWidget, place: QPoint, targets: Collection[str], frames: Span, own: Entries) -> None:
        session, made = self.session, QMenu(parent)
        made.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if (take := session.take) is not None:
            here = (f for f in session.marks if f.repair and f.start <= frames[1] and f.end >= frames[0])
            for finding in [f for f in here if not targets or f.target in targets][:_MOST_FINDINGS]:
                text = f"Repair the {finding.kind.replace('-', ' ')} of {finding.target}"
                text += f", {frames_text(finding.start, finding.end)}"
                made.addAction(plain_menu_text(text)).triggered.connect(partial(self._repair, finding))
            names, span = session.selection.joints, session.span
            what = names[0] if len(names) == 1 else census(take, names) if names else "Everything"
            made.addSeparator()
            made.addAction(plain_menu_text(f"{what}, {frames_text(*span) if span else 'all frames'}")).setEnabled(False)
            fill(made, [self._operations[name] for name in (*suited_repairs(take, names, span), "restore")])
        fill(made, [None, *own])
        made.popup(place)

    def _repair(self, finding: Finding) -> None:
        assert finding.repair is not None
        self.session.choose([])
        self._repairing.start(*finding.repair, Place(finding.target, finding.start, finding.end, finding.message))
