"""The curves that make the models and blend shapes of a client's FBX file play a take."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.space.space_change import in_space, with_axes
from mocap_studio.errors import MocapError
from mocap_studio.formats.base import Output
from mocap_studio.formats.client_file.rig_fitting import RigFit, check_driven
from mocap_studio.formats.client_file.rig_nodes import Inheritance, Local, RigNode, in_file_space
from mocap_studio.formats.fbx.editing import state
from mocap_studio.formats.fbx.evaluation import order_of
from mocap_studio.formats.fbx.node_roles import cast_of, parents_first
from mocap_studio.formats.fbx.nodes import Node
from mocap_studio.formats.fbx.scene import (
    ADDED_ROOT,
    END_SITE,
    ORDERS,
    PERCENT,
    ROTATION,
    SCALING,
    TRANSLATION,
    FbxScene,
    Item,
)
from mocap_studio.formats.fbx.settings import settings_of
from mocap_studio.formats.fbx.user_numbers import property_names, user_number, warn_of_renamed
from mocap_studio.formats.fbx.writer import StackWriter
from mocap_studio.formats.game_notes import game_curves
from mocap_studio.formats.groups import property_holder
from mocap_studio.maths import Array, euler, gaps, quaternions
from mocap_studio.model.channels import POSITIONS, VALUE
from mocap_studio.model.skeleton import ROTATIONS, SCALES, TRANSLATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress
from mocap_studio.wording import listed

_INHERITANCE: dict[float, Inheritance] = {0: "by component", 2: "without parent"}
_BONES = ("LimbNode", "Limb", "Root")
_TRANSFORM = (TRANSLATION, ROTATION, SCALING)
_SAME = 1e-6
"""Radians, or a share of a curve's size: less than single precision can store."""


class ClientModels:
    def __init__(self, scene: FbxScene, file: Path) -> None:
        self._scene, self._file, self.models = scene, file, parents_first(scene.all("Model"))
        rows = {model: row for row, model in enumerate(self.models)}
        self.nodes = [_rig_node(model, rows[model.parent] if model.parent else -1) for model in self.models]

    def in_file_axes(self, take: Take) -> Take:
        settings = settings_of(self._scene.document.root)
        if np.array_equal(settings.turn, np.eye(3)):
            return in_file_space(take, settings.space, self.nodes)
        return with_axes(in_space(take, settings.space), settings.turn.T)  # as reading has turned every joint

    def animate(self, stack: StackWriter, output: Output, progress: Progress, markers: bool = False) -> None:
        """Every property of every joint is keyed, so that no take shows what another has left behind."""
        take = stack.take
        fit = RigFit(take, self.nodes, self._file, output.warn)
        rows = {model.name: row for row, model in enumerate(self.models) if row not in fit.joints}
        if lost := [name for name in take.markers if markers and name not in rows]:
            raise MocapError(f"{self._file.name} has no marker named {listed(lost)}.")
        paths = {rows[name]: _samples(stack, name, POSITIONS) for name in take.markers if markers}
        bridged = {row: np.array([gaps.bridged(axis) for axis in path]) for row, path in paths.items()}
        idle = set(fit.still)
        for row, local in fit.motion(progress, bridged):
            if row in paths:
                self._animate_marker(stack, self.models[row], local, gaps.seen(paths[row][0]))
                continue
            model, joint = self.models[row], take.skeleton[fit.joints[row]].name
            if take.skeleton[fit.joints[row]].is_group and local.stays_at(self.nodes[row].rest):
                idle.add(row)  # see `writer._is_idle_group`
                continue
            places = local.translation - _pivot_shift(model, local.rotation, local.scale)
            for name, kinds, values in (
                (TRANSLATION, TRANSLATIONS, places),
                (ROTATION, ROTATIONS, _angles(model, local.rotation, _samples(stack, joint, ROTATIONS))),
                (SCALING, SCALES, local.scale),
            ):
                noise = _SAME * np.abs(values).max()
                curves = (_curve(stack, Channel(joint, kind), row, noise) for kind, row in zip(kinds, values))
                stack.animate(model.node.values[0], name, dict(zip("XYZ", curves)))
        stack.driven |= {(self.models[row].node.values[0], name) for row in idle for name in _TRANSFORM}
        self._animate_scalars(stack, fit, output)

    def _animate_scalars(self, stack: StackWriter, fit: RigFit, output: Output) -> None:
        take, curves = stack.take, game_curves(stack.take)
        targets = self._scalar_targets(set(take.scalars))
        driven = [(scalar, item, name) for scalar, item, name in targets if name != PERCENT or scalar not in curves]
        written = {scalar: scalar for scalar, _, _ in driven}
        if new := [name for name in curves if name not in written]:
            holder = self._holder(fit)
            written |= (added := _add_numbers(holder, new))
            warn_of_renamed(added, output.warn)
            driven += [(scalar, holder, name) for scalar, name in added.items()]
        stack.add_note(written[name] for name in curves)
        for scalar, item, name in driven:
            stack.warn_of_gaps(scalar, output)
            curve = stack.curve(Channel(scalar, VALUE), 100 if name == PERCENT else 1)
            stack.animate(item.node.values[0], name, {name: curve})
        check_driven(take, {scalar for scalar, _, _ in driven}, self._file, output.warn)

    def _holder(self, fit: RigFit) -> Item:
        """The take's root bone, or else the file's first."""
        bones = [row for row, node in enumerate(self.nodes) if node.is_bone]
        own = [row for row in bones if fit.joints.get(row) == property_holder(fit.take)]
        if not (rows := own or [row for row in bones if row in fit.joints] or bones or sorted(fit.joints)):
            raise MocapError(f"{self._file.name} has no bone to carry {listed(game_curves(fit.take))}.")
        return self.models[rows[0]]

    def _animate_marker(self, stack: StackWriter, model: Item, local: Local, seen: Array) -> None:
        places = local.translation - _pivot_shift(model, local.rotation, local.scale)
        stack.animate(model.node.values[0], TRANSLATION, dict(zip("XYZ", map(stack.sampled, places))))
        stack.animate_visibility(model.node.values[0], seen)

    def _scalar_targets(self, scalars: set[str]) -> Iterator[tuple[str, Item, str]]:
        """Blend shapes and users' numbers, under the names that they are read with."""
        shapes = cast_of(self._scene, []).shapes if scalars else {}
        targets = [(item, PERCENT, label) for item, label in shapes.items() if item.kind == "BlendShapeChannel"]
        targets += [(m, name, name) for m in self.models for name in m.properties if _is_users_number(m, name)]
        for item, name, label in targets:
            spellings = (f"{item.name}_{label}", label, *([item.name] if name == PERCENT else []))
            if scalar := next(filter(scalars.__contains__, spellings), None):
                yield scalar, item, name


def _add_numbers(model: Item, scalars: Sequence[str]) -> dict[str, str]:
    """Gives the property of each."""
    names = property_names(scalars, (name for name in model.properties if not _is_users_number(model, name)))
    numbers = {name: user_number(name) for name in names.values()}
    state(model.node, *numbers.values())
    model.properties = {**model.properties, **numbers}
    return names


def _is_users_number(model: Item, name: str) -> bool:
    values = model.properties[name].values
    return model.is_users(name) and len(values) > 4 and not isinstance(values[4], str | bytes)


def _fixed(model: Item) -> tuple[Array, Array]:
    """What comes before and after the model's own rotation."""
    angles = (model.vector(side) * bool(model.number("RotationActive")) for side in ("PreRotation", "PostRotation"))
    pre, post = (euler.to_quaternions(xyz[::-1, None], ORDERS[0]) for xyz in angles)
    return pre, quaternions.inverse(post)


def _rows(order: str) -> list[int]:
    return ["XYZ".index(axis) for axis in order]


def _rig_node(model: Item, parent: int) -> RigNode:
    (pre, post), order, scale = _fixed(model), order_of(model), model.vector(SCALING)[:, None]
    own = euler.to_quaternions(model.vector(ROTATION)[_rows(order), None], order)
    rotation = quaternions.multiply(quaternions.multiply(pre, own), post)
    rest = Local(model.vector(TRANSLATION)[:, None] + _pivot_shift(model, rotation, scale), rotation, scale)
    is_bone = model.kind in _BONES and not model.number(END_SITE)
    inheritance = _INHERITANCE.get(model.number("InheritType", 1), "as matrix")
    return RigNode(
        model.name, parent, rest, quaternions.multiply(pre, post), is_bone, inheritance, bool(model.number(ADDED_ROOT))
    )


def _pivot_shift(model: Item, rotation: Array, scale: Array) -> Array:
    """How far the pivots and their offsets carry the model's origin from its Lcl Translation."""
    names = ("RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot")
    offset, pivot, scaling_offset, scaling_pivot = (model.vector(name)[:, None] for name in names)
    return offset + pivot + quaternions.rotate(rotation, scaling_offset + scaling_pivot * (1 - scale) - pivot)


def _samples(stack: StackWriter, joint: str, kinds: tuple[str, ...]) -> Array:
    return np.array([stack.take.samples(Channel(joint, kind)) for kind in kinds])


def _angles(model: Item, rotation: Array, takes_own: Array) -> Array:
    """X, Y and Z: the take's own curves, if they mean the same to this model."""
    (pre, post), order = _fixed(model), order_of(model)
    wanted = quaternions.multiply(quaternions.between(pre, rotation), quaternions.inverse(post))
    if quaternions.angle(wanted, euler.to_quaternions(takes_own[_rows(order)], order)).max() < _SAME:
        return takes_own
    near = np.broadcast_to(model.vector(ROTATION)[_rows(order), None], takes_own.shape)
    return euler.nearest_curve(wanted, order, near)[np.argsort(_rows(order))]


def _curve(stack: StackWriter, channel: Channel, values: Array, noise: float) -> list[Node]:
    """The channel's keys, where they give these values but for a constant."""
    if keys := stack.take.keys.get(channel):
        shift = values - stack.take.samples(channel)
        if np.ptp(shift) <= noise:
            return stack.keyed(keys.scaled(1, float(shift[0])))
    return stack.sampled(np.full(stack.take.frames, values[0]) if np.ptp(values) <= noise / 10 else values)
