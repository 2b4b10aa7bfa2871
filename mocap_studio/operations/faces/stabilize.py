"""Takes the head's motion out of face markers, and keeps it as a joint."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.face import head_stabilization
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, rigid
from mocap_studio.maths.spans import runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.building import free_segments, unique_names
from mocap_studio.model.markers import marker_filled, with_markers
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Skeleton, as_vector
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import ANY_NUMBER, parameter
from mocap_studio.operations.faces import face
from mocap_studio.progress import Progress
from mocap_studio.wording import frames_text, listed

_LOOSE_CM = 0.25
_WIDEST_FACE_CM = 45


@dataclass(frozen=True)
class Stabilize(Operation):
    """Take the head's motion out of face markers, and keep it as a joint.

    Select three or more markers that are fixed to the skull. With none selected, the widest group that keeps its
    distances is used. While the skull is hidden, the steadiest of the other markers stand in.
    """

    name = "stabilize"
    label = "Stabilize face"
    group = "Markers"
    scope = Scope.JOINTS | Scope.MARKERS
    remembered = False
    reframes = True

    neutral: str = parameter(
        "",
        f"Where the head is held. {face.NEUTRAL_HELP} Default: the range named neutral, or the first whole frame.",
        unset="frame or range",
        frames=ANY_NUMBER,
    )
    face_: tuple[str, ...] = parameter(
        (), "Names or patterns of the markers to hold still. Default: all.", unset="all markers"
    )
    head: str = parameter("Head", "The name of the new joint.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        selected = face.chosen_markers(take, selection)
        given = selected if len(selected) < len(take.markers) else []
        wanted = {*face.chosen_markers(take, Selection(markers=self.face_)), *given}
        names = [name for name in take.markers if name in wanted]
        for head, done in take.stabilized.items():
            if not wanted.isdisjoint(done):
                raise MocapError(f"This face is already stabilized: {head} has its motion. Undo that to do it anew.")
        points = face.centimetres_of(take, names)
        span, rows = face.neutral_span(take, self.neutral, points), face.skull_rows(take, names, points, given)
        progress(0.3)
        motion = face.followed_head(take, points, rows, span)
        head = unique_names([*take.skeleton.names, self.head.strip() or "Head"])[-1]
        pivot = np.nanmean(motion.neutral[:, rows], axis=1)
        edited = _with_head(take, head, motion, pivot)
        pose, unit = world_pose(edited, joints=[len(take.skeleton)]), take.space.cm_per_unit
        turns = quaternions.to_matrix(pose.rotations[:, 0])
        still = rigid.held(turns, pose.positions[:, 0] * unit, points) + pivot[..., None]
        lost = np.isnan(motion.shifts[0])
        edited = with_markers(edited, names, still / unit, marker_filled(take, names=names) | lost)
        edited = replace(edited, stabilized={**take.stabilized, head: tuple(names)})
        play = np.nan_to_num(head_stabilization.wander(still[:, rows][..., ~lost]))
        warnings = []
        if play.max() > _LOOSE_CM:
            loosest = names[rows[play.argmax()]]
            warnings.append(f"The skull is not rigid: {loosest} is {centimetres(play.max())} RMS off. Choose others.")
        if (width := np.ptp(motion.neutral[:, np.isfinite(motion.neutral[0])], axis=1).max()) > _WIDEST_FACE_CM:
            warnings.append(f"These markers span {centimetres(width)}, more than a face. Name its own under Face.")
        places = [Place(head, *run, "skull hidden; other markers stood in") for run in runs(motion.borrowed)]
        places += [Place(head, *run, "too few markers; bridged") for run in runs(lost)]
        summary = (
            f"{len(names)} markers are held as on {frames_text(*span)}, and {head} has the head's motion."
            f" The skull is {listed([names[row] for row in rows], 8)},"
            f" steady to {centimetres(float(np.sqrt(np.mean(play**2))))} RMS."
        )
        resolved = replace(self, head=head, face_=tuple(names) if self.face_ else ())
        return Result(edited, summary, tuple(warnings), tuple(places), resolved=resolved)


def _with_head(take: Take, name: str, motion: head_stabilization.HeadMotion, pivot: Array) -> Take:
    """A new root, whose rest pose is where the markers are held."""
    seen, unit = np.isfinite(motion.shifts[0]), take.space.cm_per_unit
    rotations = np.full((4, take.frames), np.nan)
    rotations[:, seen] = quaternions.from_matrix(motion.turns[..., seen])
    positions = rigid.carried(motion.turns, motion.shifts, pivot[..., None]) / unit
    # The turn about the up axis is outermost, so that walking in a circle meets no gimbal lock.
    order = {"x": "XYZ", "y": "YXZ", "z": "ZXY"}[take.space.up]
    own, curves = free_segments([name], positions, rotations[:, None], order)
    joint = replace(own[0], offset=as_vector(pivot[:, 0] / unit))
    return take.with_skeleton(Skeleton((*take.skeleton.joints, joint)), {**take.curves, **curves})
