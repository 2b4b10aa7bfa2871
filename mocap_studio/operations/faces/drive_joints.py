"""Face joints that follow face markers directly."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.face import head_stabilization
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, gaps, quaternions, rigid, vectors
from mocap_studio.model.building import unique_names
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import pose_at, world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton, as_vector, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.pairs import parse_pairs
from mocap_studio.operations.core.parameters import ANY_NUMBER, parameter
from mocap_studio.operations.faces import face
from mocap_studio.progress import Progress
from mocap_studio.wording import frames_text, listed

_SUFFIX = "_joint"
_TIP_CM = 0.5


@dataclass(frozen=True)
class DriveJoints(Operation):
    """Give each stabilized face marker a joint under the head, which it moves.

    With a rig, the joints get the names and the neutral face of the rig's, and the motion is scaled to its size.
    """

    name = "drive-joints"
    label = "Drive face joints"
    group = "Markers"
    scope = Scope.JOINTS | Scope.MARKERS
    sweeping = True
    reframes = True

    head: str = parameter("", "The joints' parent. Default: the one that Stabilize made.", joint=True)
    neutral: str = parameter(
        "",
        f"The face at rest. {face.NEUTRAL_HELP} Default: the range named neutral, or the first whole frame.",
        unset="frame or range",
        frames=ANY_NUMBER,
    )
    gain: float = parameter(1.0, "Multiplies the motion away from the neutral face.", low=0, high=10, slider=(0, 2))
    rig: OtherTake | None = parameter(
        None, "A take whose first frame is a character's neutral face.", unset="none", suggested=False
    )
    names: tuple[str, ...] = parameter(
        (), "MARKER=JOINT, where the rig's names are not the markers'.", pairs=True, unset="same as the markers'"
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        markers, heads = face.chosen_markers(take, selection), take.stabilized
        head = take.skeleton.index(self.head or _usual_head(take, heads))
        parent, unit = take.skeleton[head], take.space.cm_per_unit
        if len(markers) == len(take.markers) and parent.name in heads:
            markers = [name for name in markers if name in heads[parent.name]]
        local = _on_head(take, head, face.centimetres_of(take, markers))
        start, end = span = face.neutral_span(take, self.neutral, local)
        seen = np.isfinite(local[0])
        if not seen.any():
            raise MocapError(f"None of these markers is ever seen in {take.name}.")
        whole = np.stack([gaps.bridged(local[:, row]) for row in range(len(markers))], axis=1)
        rest = whole[..., start : end + 1].mean(axis=-1, keepdims=True)
        rows, motion = np.flatnonzero(seen.any(axis=1)).tolist(), (whole - rest) * self.gain
        names, fitted = [markers[row] + _SUFFIX for row in rows], ""
        if self.rig is None:
            rest, motion = rest[:, rows], motion[:, rows]
        else:
            rig = self.rig.load()
            partners = _partners(take, {markers[row]: row for row in rows}, rig, parse_pairs(self.names, "names"))
            rows, names = list(partners.values()), list(partners)
            rest, motion, turn, size = _on_rig(rest[:, rows], motion[:, rows], rig, names)
            fitted = f" They start from the face of {rig.name}, which is {size:.2f} times as large."
            if take.skeleton.children[head]:
                rest, motion = (np.einsum("ab,bnf->anf", turn, values) for values in (rest, motion))
            else:  # the head takes the rig's axes, so that the joints' numbers are the rig's own
                w, x, y, z = quaternions.multiply(
                    np.array(parent.post_rotation), quaternions.from_matrix(turn)
                ).tolist()
                take = replace(
                    take, skeleton=take.skeleton.with_joint(head, replace(parent, post_rotation=(w, x, y, z)))
                )
        if taken := [name for name in names if name in take.skeleton.indices]:
            raise MocapError(f"{take.name} already has {listed(taken)}. Remove those joints to drive them anew.")
        warnings = []
        if left := [name for row, name in enumerate(markers) if row not in rows]:
            why = "never seen" if self.rig is None else "never seen, or not in the rig"
            warnings.append(f"No joint for {listed(left, 8)}: {why}.")
        if gappy := [markers[row] for row in rows if not seen[row].all()]:
            warnings.append(f"The gaps of {listed(gappy)} are bridged by straight lines. Fill them first.")
        summary = f"{len(rows)} joints under {parent.name} follow their markers, at rest on {frames_text(*span)}."
        edited = _with_joints(take, head, unique_names(names), rest / unit, motion / unit)
        return Result(edited, summary + fitted, tuple(warnings), resolved=replace(self, head=parent.name))


def _usual_head(take: Take, heads: Mapping[str, object]) -> str:
    if heads or len(take.skeleton) == 1:
        return list(heads or take.skeleton.names)[-1]
    other = ", or choose the joint that is its head" if len(take.skeleton) else ""
    raise MocapError(f"Stabilize the face of {take.name} first{other}.")


def _on_head(take: Take, head: int, points: Array) -> Array:
    """In the head's axes. Stabilized markers stand on its rest pose; any others still travel with it."""
    pose, unit = world_pose(take, joints=[head]), take.space.cm_per_unit
    carried = rigid.held(quaternions.to_matrix(pose.rotations[:, 0]), pose.positions[:, 0] * unit, points)
    if take.skeleton[head].parent >= 0 or np.nansum(head_stabilization.wander(carried)) < np.nansum(
        head_stabilization.wander(points)
    ):
        return carried
    joint = take.skeleton[head]
    at_rest = quaternions.to_matrix(joint.oriented(quaternions.identity()))
    return np.einsum("ab,anf->bnf", at_rest, points - np.array(joint.offset)[:, None, None] * unit)


def _partners(take: Take, rows: Mapping[str, int], rig: Take, pairs: Mapping[str, str]) -> dict[str, int]:
    """The row of the marker for each of the rig's joints, or with no joints its markers."""

    def bare(name: str) -> str:
        return name.rpartition(":")[2].removesuffix(_SUFFIX).casefold()

    offered = rig.skeleton.names if len(rig.skeleton) >= 3 else rig.markers
    for marker, joint in pairs.items():
        if marker not in take.markers:
            raise MocapError(f"{take.name} has no marker named {marker}.")
        if joint and joint not in offered:
            raise MocapError(f"{rig.name} has no joint named {joint}.")
    alike = {bare(name): name for name in offered if name not in pairs.values()}
    found = {joint: row for marker, row in rows.items() if (joint := pairs.get(marker, alike.get(bare(marker), "")))}
    if len(found) < 3:
        raise MocapError(f"Fewer than three joints of {rig.name} are named as markers are. Pair them: MARKER=JOINT.")
    return found


def _on_rig(rest: Array, motion: Array, rig: Take, names: Sequence[str]) -> tuple[Array, Array, Array, float]:
    """The rig's face and the motion, in the axes of its head; the turn from those to the performer's; and its size."""
    if len(rig.skeleton) >= 3:
        pose, joints = pose_at(rig, 0), [rig.skeleton.index(name) for name in names]
        places = pose.positions[:, joints]
        above = set.intersection(*(set(rig.skeleton.lineage(joint)[:-1]) for joint in joints))
    else:
        places, above = marker_positions(rig, slice(0, 1), names), set()
    if above:
        places = rigid.held(quaternions.to_matrix(pose.rotations[:, max(above)]), pose.positions[:, max(above)], places)
    places = places * rig.space.cm_per_unit
    theirs, ours = (points - points.mean(axis=1, keepdims=True) for points in (places, rest))
    size = float(np.linalg.norm(theirs) / max(float(np.linalg.norm(ours)), 1e-9))
    turn = rigid.fit(theirs / max(size, 1e-9), ours)[0][..., 0]
    if np.isnan(turn).any():
        raise MocapError(f"On the first frame of {rig.name}, the face has hidden points or lies on one line.")
    if not above:
        places = theirs + (turn.T @ rest.mean(axis=1))[:, None] * size
    return places, np.einsum("ab,anf->bnf", turn, motion) * size, turn, size


def _with_joints(take: Take, head: int, names: Sequence[str], rest: Array, motion: Array) -> Take:
    """Each has rotation curves too, which many importers insist on, and a short tip that points out of the face."""
    joints, curves, turning = list(take.skeleton.joints), dict(take.curves), rotation_kinds("ZXY")
    for row, name in enumerate(names):
        tip = as_vector(vectors.unit(rest[:, row])[:, 0] * _TIP_CM / take.space.cm_per_unit)
        joints.append(Joint(name, head, as_vector(rest[:, row, 0]), TRANSLATIONS + turning, tips=(tip,)))
        curves |= {Channel(name, kind): rest[axis, row] + motion[axis, row] for axis, kind in enumerate(TRANSLATIONS)}
        curves |= {Channel(name, kind): np.zeros(take.frames) for kind in turning}
    return take.with_skeleton(Skeleton(tuple(joints)), curves)
