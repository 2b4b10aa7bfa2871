"""Left for right."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Literal

import numpy as np

from mocap_studio.algorithms.blend.laps import laps_around, period_of
from mocap_studio.algorithms.body import Body, bodies, body_of
from mocap_studio.algorithms.body.limb_ik import chain_of
from mocap_studio.algorithms.body.mirroring import mirror_motion
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.root_motion import trajectory
from mocap_studio.algorithms.root_motion.root_joints import carriers, yaw_turns
from mocap_studio.algorithms.root_motion.trajectory import GroundTransform
from mocap_studio.maths import Array, vectors
from mocap_studio.model import restructure, tracks
from mocap_studio.model.channels import VALUE
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.layers import Layer
from mocap_studio.model.names import words
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.layer_transfer import with_layers
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.posing.adjusting import limbs_of
from mocap_studio.progress import Progress

_OPENING_SECONDS = 1.0
"""About a stride, over which the sway of the hips cancels."""
_UNEVEN_CM = 0.5
_STANDING_CM, _NEARLY_SQUARE = 12.0, np.radians(12)
_SIDEWAYS_TURNS = frozenset(product(("head", "eye"), ("yaw", "roll")))


@dataclass(frozen=True)
class Mirror(Operation):
    """Swap left and right, as in a mirror.

    Contacts and layers change sides too. Each bone keeps its own length. A loop keeps its line of travel.
    """

    name = "mirror"
    label = "Mirror"
    group = "Blend"
    scope = Scope.NONE
    moves_pose_off_markers = True
    reframes = True

    across: Literal["body", "origin"] = parameter(
        "body", "With body, the take starts where it did, facing as it did. With origin, the stage is mirrored too."
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        found, skeleton = bodies(take) or (body_of(take),), take.skeleton
        actors = {joint: body for body in found for joint in skeleton.branch(body.root)}
        twins = {skeleton.names[joint]: skeleton.names[body.opposite(joint)] for joint, body in actors.items()}
        movers = [joint for joint in carriers(flatten(take)) if joint in actors]
        back = _way_back(take, found) if self.across == "body" else None

        def edit(bare: Take) -> Take:
            swapped = _swapped(bare, found)
            return back.of_take(swapped, movers) if back else swapped

        edited, warnings = with_layers(take, edit, partial(_with_swapped_layers, take, twins))
        edited = _with_turns_reversed(restructure.mirror(edited, twins))
        if props := [skeleton.names[root] for root in skeleton.roots if root not in actors]:
            warnings += (
                f"Only humanoids and quadrupeds are mirrored, so these stay as they were: {', '.join(props)}.",
            )
        if take.markers:
            warnings += ("Markers stay as they were recorded, so they no longer lie on the body.",)
        if take.analog:
            warnings += ("Analog channels stay as they were recorded, on their old side.",)
        if (uneven := max(_unevenness(take, body) for body in found)) > _UNEVEN_CM:
            warnings += (f"The legs differ by {centimetres(uneven)}, so feet may slide; foot-lock mends that.",)
        pairs = sum(name != twin for name, twin in twins.items()) // 2
        return Result(edited, f"Swapped {pairs} pairs of joints.", warnings)


def _with_turns_reversed(take: Take) -> Take:
    """Face captures hold the turns of head and eyes as scalar channels, such as HeadYaw and LeftEyeRoll."""
    turns = (name for name in take.scalars if tuple(words(name)[-2:]) in _SIDEWAYS_TURNS)
    return take.with_curves({channel: -take.curves[channel] for channel in (Channel(name, VALUE) for name in turns)})


def _swapped(take: Take, found: tuple[Body, ...]) -> Take:
    for body in found:
        take = tracks.with_tracks(take, *mirror_motion(take, body))
    return take


def _way_back(take: Take, found: tuple[Body, ...]) -> GroundTransform:
    """From where the mirror image starts to where the take does."""
    if take.loop and period_of(take) > 1:
        own = flatten(take)
        (start, was), (end, heading) = _line_of_travel(_swapped(own, found)), _line_of_travel(own)
        return GroundTransform.between(start, end, yaw_turns(take.space, heading - was))
    opening = np.arange(min(round(_OPENING_SECONDS * take.fps) + 1, take.frames))
    own = flatten(retime(take, opening.astype(float)))
    image = _swapped(own, found)
    turn = yaw_turns(take.space, trajectory.mean_heading(own) - trajectory.mean_heading(image))
    return GroundTransform.between(trajectory.hips_path(image, slice(1)), trajectory.hips_path(own, slice(1)), turn)


def _line_of_travel(loop: Take) -> tuple[Array, float]:
    """Its start (3, 1) and heading. Hips sway about the line, and a body is seldom quite square to it."""
    around = laps_around(loop, 1)
    path = trajectory.hips_path(around.take)[:, around.own.start :][:, : period_of(loop) + 1]
    stride, heading = path[:, -1:] - path[:, :1], trajectory.mean_heading(loop)
    start = (path - stride * np.linspace(0, 1, path.shape[1]))[:, :-1].mean(axis=1, keepdims=True)
    travels = vectors.length(stride)[0] * loop.space.cm_per_unit > _STANDING_CM
    way = float(trajectory.bearings(loop.space, stride)[0]) if travels else 0.0
    square = trajectory.course_heading(heading, way)
    return start, square if travels or abs(square - heading) < _NEARLY_SQUARE else heading


def _with_swapped_layers(before: Take, twins: dict[str, str], after: Take) -> Take:
    """Masks change sides, and a layer lets go of the joints whose curves have gone to their twins."""

    def swapped(old: Layer, new: Layer) -> Layer:
        owners = {twins.get(channel.target, channel.target) for channel in old.curves}
        curves = {c: keys for c, keys in new.curves.items() if c.target in owners or twins.get(c.target) == c.target}
        if new.chains:
            curves = {Channel(twins.get(c.target, c.target), c.kind): keys for c, keys in new.curves.items()}
            limbs = limbs_of(after, [after.skeleton.index(twins.get(chain.end, chain.end)) for chain in new.chains])
            new = replace(new, curves=curves, chains=tuple(chain_of(replace(after, layers=()), limb) for limb in limbs))
        return replace(new, curves=curves, mask=old.mask and tuple(twins.get(name, name) for name in old.mask))

    return replace(after, layers=tuple(map(swapped, before.layers, after.layers)))


def _unevenness(take: Take, body: Body) -> float:
    """In centimetres, by how much the bones of one leg differ from the other's."""
    joints = [joint for leg in body.legs for joint in (leg.upper, leg.lower, leg.end)]
    bones = vectors.length(np.diff(world_pose(take, slice(1), joints).positions.reshape(3, -1, 3)))
    return float(np.abs(bones[::2] - bones[1::2]).sum(axis=1).max()) * take.space.cm_per_unit
