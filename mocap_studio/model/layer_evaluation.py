"""Reading a take through its layers, and writing a wanted pose back through them.

Poses here are a joint's Euler rotation (4, frames), without pre- and post-rotation, and its translation (3, frames).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.keys.key_fitting import fit_keys
from mocap_studio.model import tracks
from mocap_studio.model.layers import Layer
from mocap_studio.model.offset_transfer import carried_offsets, nudged_takes
from mocap_studio.model.offsets import NO_OFFSET
from mocap_studio.model.pose import frame_numbers, solved_rotations
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.model.tracks import ALL, Frames

Tracks = Mapping[int, Array]
FIT_TOLERANCE = 0.004
"""Degrees or centimetres, within which keys on a layer follow a result that was worked out on every frame."""


def _through(layers: Sequence[Layer], take: Take, joint: int, frames: Array, turns: bool) -> Array:
    values = (tracks.rotations if turns else tracks.translations)(take, joint, frames)
    name = take.skeleton[joint].name
    for count, layer in enumerate(layers, 1):
        values = layer.over(values, name, frames)
        for chain in (chain for chain in layer.solved if turns and name in chain.joints):
            live = np.abs(layer.offset(chain, frames)).max(axis=0) > NO_OFFSET
            values[:, live] = solved_rotations(take, layers[:count], joint, frames[live])
    return values


def local_rotations(take: Take, joint: int, frames: Frames = ALL) -> Array:
    """As they play."""
    return _through(take.playing, take, joint, frame_numbers(take, frames), turns=True)


def full_rotations(take: Take, joint: int, frames: Frames = ALL) -> Array:
    """In the parent's axes, with pre- and post-rotation."""
    return take.skeleton[joint].oriented(local_rotations(take, joint, frames))


def local_translations(take: Take, joint: int, frames: Frames = ALL) -> Array:
    return _through(take.playing, take, joint, frame_numbers(take, frames), turns=False)


def changed_joints(take: Take, layers: Sequence[Layer]) -> tuple[list[int], list[int]]:
    """Those that the layers turn, and those that they move."""
    turned = {take.skeleton.index(name) for layer in layers for name in layer.turned}
    return sorted(turned), sorted({take.skeleton.index(name) for layer in layers for name in layer.moved})


def flatten(take: Take) -> Take:
    """With no layers, and curves that hold what played."""
    if not take.layers:
        return take
    turning, moving = changed_joints(take, take.playing)
    flat = replace(take, layers=())
    for joint in turning:
        flat = tracks.with_tracks(flat, {joint: local_rotations(take, joint)})
    return tracks.with_tracks(flat, moved={joint: local_translations(take, joint) for joint in moving})


def posing_layer(take: Take, name: str | None) -> tuple[Take, str]:
    """The layer of this name; without one, the top layer that plays. It is made if there is none.

    An IK layer holds only offsets, so a pose goes to a layer above it.
    """
    name = name or (take.playing[-1].name if take.playing else take.free_layer_name("Pose"))
    if any(layer.name == name and layer.mode == "offset" for layer in take.layers):
        top = take.playing[-1] if take.playing else take.layer(name)
        if top.mode == "additive" and top.mask is None:
            return take, top.name
        name = take.free_layer_name("Pose")
        return take.with_layer(Layer(name, solo=top.solo)), name
    return take if any(layer.name == name for layer in take.layers) else take.with_layer(Layer(name)), name


def posed(
    take: Take,
    turned: Tracks,
    moved: Tracks,
    start: int = 0,
    layer: str | None = None,
    pinned: ArrayLike = (),
    tolerance: float = FIT_TOLERANCE,
) -> Take:
    """So that these rotations and translations play from frame `start`, and all other frames as before.

    layer: the one that takes the change, as few keys; None for the capture. pinned: frames that must be keys.
    tolerance: of those keys, in degrees and centimetres; 0 keys every frame, which is much quicker.
    An IK layer above solves anew on what is written, so a limb that it moves comes only near the wanted pose.
    """
    layered, layer = (take, None) if layer is None else posing_layer(take, take.layer(layer).name)
    written = _posed(layered, turned, moved, start, layer, pinned, tolerance)
    return take if written is layered else written


def offsets_above(take: Take, layer: str | None) -> list[Layer]:
    """The IK layers that solve anew on a pose written to this layer, or with None to the capture."""
    if layer is None:
        return [own for own in take.playing if own.chains]
    target = take.layer(layer)
    above = take.playing[take.playing.index(target) :] if target in take.playing and target.mode != "offset" else ()
    return [own for own in above if own.chains]


def _posed(
    take: Take, turned: Tracks, moved: Tracks, start: int, layer: str | None, pinned: ArrayLike, tolerance: float
) -> Take:
    changes = list(_changes(take, turned, moved, start, layer))
    if layer is None:
        turned, moved = ({j: values for j, _, values in changes if len(values) == size} for size in (4, 3))
        return tracks.with_tracks(take, turned, moved, start)
    target, curves = take.layer(layer), dict[Channel, Keys]()
    for joint, frames, wanted in changes:
        channels, old = _channels(take, joint, wanted), _curves_of(take, target, joint, wanted)
        around = np.arange(max(start - 1, 0), min(frames[-1] + 2, take.frames))
        values = np.array([keys.at(around) for keys in old])
        changed = np.flatnonzero(
            _differs(wanted, _through(_up_to(take, target, 1), take, joint, frames, len(wanted) == 4))
        )
        if len(changed):
            columns = changed + start - around[0]
            values[:, columns] = _values(take, target, joint, frames[changed], wanted[:, changed], values[:, columns])
            if not tolerance:
                curves |= {c: keys.spliced(Keys.through(around, row)) for c, keys, row in zip(channels, old, values)}
                continue
            within = tolerance if len(wanted) == 4 else tolerance / take.space.cm_per_unit
            pins = np.concatenate([np.asarray(pinned), old[0].times]) - around[0]
            for channel, keys, new in zip(channels, old, fit_keys(values, within, pins)):
                curves[channel] = keys.spliced(replace(new, times=new.times + around[0])).without_idle_ends()
    return take.with_layer(replace(target, curves={**target.curves, **curves})) if curves else take


def keyed(take: Take, turned: Tracks, moved: Tracks, frame: int, layer: str) -> Take:
    """With a key on the layer, so that these rotations (4, 1) and translations (3, 1) play on the frame."""
    take, layer = posing_layer(take, take.layer(layer).name)
    target, curves = take.layer(layer), dict[Channel, Keys]()
    for joint, frames, wanted in _changes(take, turned, moved, frame, layer):
        channels = _channels(take, joint, wanted)
        present = target.vectors(channels[0].target, tuple(c.kind for c in channels), frames)
        for channel, value in zip(channels, _values(take, target, joint, frames, wanted, present)):
            curves[channel] = with_key(target.curves.get(channel), frame, value[0])
    return take.with_layer(replace(target, curves={**target.curves, **curves}))


def with_key(keys: Keys | None, frame: float, value: float) -> Keys:
    """A key that is there already keeps its tangents, and a value that is only held beyond the keys stays flat."""
    if keys is None:
        return Keys.of(frame, value)
    if not keys.times[0] <= frame <= keys.times[-1] and abs(keys.at(np.array([frame]))[0] - value) < 1e-9:
        return keys.inserted([frame])
    here = np.isclose(keys.times, frame, rtol=0)
    return keys.with_keys(replace(keys.only(here), values=np.array([value])) if here.any() else Keys.of(frame, value))


def relayered(take: Take, edit: Callable[[Take], Take]) -> Take:
    """For an edit that changes what the curves mean, such as a turn of the body: the layers are carried along.

    The edit gets takes without layers, and must treat them all alike, frame for frame.
    """
    capture = edit(bare := replace(take, layers=()))
    nudged = nudged_takes(bare, edit) if any(layer.chains for layer in take.layers) else []
    frames, layers = np.arange(capture.frames), []
    for layer in take.layers:
        if layer.mode == "offset":
            layers.append(carried_offsets(layer, bare, capture, nudged))
            continue
        alone = Layer(layer.name, layer.mode, layer.curves)
        wanted, curves = edit(flatten(replace(take, layers=(alone,)))), dict[Channel, Keys]()
        for joint, name in enumerate(capture.skeleton.names):
            for kinds, read in ((ROTATIONS, tracks.rotations), (TRANSLATIONS, tracks.translations)):
                channels = [Channel(name, kind) for kind in kinds]
                old = [layer.curves[channel] for channel in channels if channel in layer.curves]
                if old or not all(np.array_equal(capture.samples(c), wanted.samples(c)) for c in channels):
                    values = alone.values_for(read(capture, joint), read(wanted, joint), frames)
                    curves.update(zip(channels, refitted(values, old)))
        layers.append(replace(layer, curves=curves))
    return replace(capture, layers=tuple(layers)) if layers else capture


def refitted(values: Array, old: Sequence[Keys]) -> Sequence[Keys]:
    """Keys for values (curves, frames): the old ones if they still hold, else new ones at their times and as needed."""
    if old and np.abs([keys.sampled(values.shape[1]) for keys in old] - values).max() < 1e-7:
        return old
    pinned = np.concatenate([[], *(keys.times for keys in old)])
    return [keys.without_idle_ends() for keys in fit_keys(values, FIT_TOLERANCE, pinned)]


def _changes(
    take: Take, turned: Tracks, moved: Tracks, start: int, name: str | None
) -> Iterator[tuple[int, Array, Array]]:
    """Each joint, its frames, and what must come out of this layer for the wanted pose to come out of the top one."""
    above = take.playing
    if name is not None:
        target = take.layer(name)
        check_poses(take, target, [take.skeleton[joint].name for joint in (*turned, *moved)])
        above = above[above.index(target) + 1 :]
    for joint, wanted in (*turned.items(), *moved.items()):
        frames, joint_name = np.arange(start, start + wanted.shape[1]), take.skeleton[joint].name
        for layer in reversed(above):
            wanted = layer.under(wanted, joint_name, frames)
            if layer.chains and joint_name in layer.joints and len(wanted) == 4:
                below, solved = (_through(_up_to(take, layer, n), take, joint, frames, True) for n in (0, 1))
                wanted = quaternions.multiply(wanted, quaternions.between(solved, below))
        yield joint, frames, wanted


def check_poses(take: Take, layer: Layer, joints: Sequence[str]) -> None:
    """Refuses a layer on which a pose of these joints would not show."""
    if layer not in take.playing:
        why = "muted" if layer.muted else "silenced by a solo"
        raise MocapError(f"The layer {layer.name} is {why}, so a pose would not show.")
    if left_out := [name for name in joints if layer.mask is not None and name not in layer.mask]:
        raise MocapError(f"The mask of the layer {layer.name} leaves out {left_out[0]}.")


def _up_to(take: Take, layer: Layer, including: int = 0) -> Sequence[Layer]:
    return take.playing[: take.playing.index(layer) + including]


def _channels(take: Take, joint: int, like: Array) -> list[Channel]:
    return [Channel(take.skeleton[joint].name, kind) for kind in (ROTATIONS if len(like) == 4 else TRANSLATIONS)]


def _differs(a: Array, b: Array) -> Array:
    return (quaternions.angle(a, b) if len(a) == 4 else vectors.length(a - b)) > 1e-9


def _curves_of(take: Take, layer: Layer, joint: int, like: Array) -> Sequence[Keys]:
    """A joint's three curves on the layer, or ones that change nothing."""
    channels = _channels(take, joint, like)
    if channels[0] in layer.curves:
        return [layer.curves[channel] for channel in channels]
    if layer.mode == "additive":
        return [Keys.constant(0.0)] * 3
    frames = np.arange(take.frames)
    below = _through(_up_to(take, layer), take, joint, frames, len(like) == 4)
    return refitted(Layer(layer.name, layer.mode).values_for(below, below, frames), [])


def _values(take: Take, layer: Layer, joint: int, frames: Array, wanted: Array, present: Array | None) -> Array:
    """For the layer's curves; a rotation vector is chosen near the one that is there."""
    turns = len(wanted) == 4
    values = layer.values_for(_through(_up_to(take, layer), take, joint, frames, turns), wanted, frames)
    if turns and present is not None and layer.mode == "override":
        other = values - 360 * vectors.unit(values)
        return other if vectors.length(other - present).sum() < vectors.length(values - present).sum() else values
    return values
