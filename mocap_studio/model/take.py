"""The take: an immutable value, whose edits share every untouched array."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.annotations import AcceptedFinding, Event, Located, NamedRange, Note, Place, Status
from mocap_studio.model.body_shape import BodyShape
from mocap_studio.model.channels import NON_JOINT_KINDS, POSITIONS, SEEN, VALUE, Analog
from mocap_studio.model.contact import Contact
from mocap_studio.model.game_clip import GameClip, Looping
from mocap_studio.model.layers import Layer
from mocap_studio.model.media import Media
from mocap_studio.model.names import free_name
from mocap_studio.model.sequence import Clip, Sequence
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.model.space import Space
from mocap_studio.model.timebase import Timebase


def new_id() -> str:
    return uuid4().hex


class ClipMoment(NamedTuple):
    frame: float
    take: str
    family: float
    lap: float
    seconds: float
    """On that take's clock."""


@dataclass(frozen=True)
class Step:
    """One applied operation, with all that is needed to replay it."""

    operation: str
    parameters: Mapping[str, Any]
    """JSON values, the selection's among them."""
    label: str
    report: str = ""
    on: bool = True
    """False once it is switched off."""
    problem: str = ""
    """Why it no longer applies, since something before it has changed."""
    places: tuple[Place, ...] = ()
    """Where it acted, in the frames of the take that it gave."""
    files: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """By name, for each other take that it used and that was a file as read: the path and checksum."""
    others: Mapping[str, Callable[[], Take]] = field(default_factory=dict, compare=False, repr=False)
    """The way to those takes, until the project is closed."""
    methods: int = 0
    """The `running.METHODS` of the version that made it."""
    moved: float = 0.0
    """The furthest that it moved the body, in centimetres."""
    uncut: Mapping[str, int] = field(default_factory=dict)
    """Frames among its parameters that a replay cut to fit the take, as they were before that."""
    moments: tuple[ClipMoment, ...] = ()
    """While its frames are in no clip of the sequence: what played on them."""

    @property
    def in_effect(self) -> bool:
        return self.on and not self.problem


@dataclass(frozen=True)
class SolveSettings:
    """How a skeleton was fitted to its markers."""

    calibration: str = ""
    """The name of the take that gave its bones."""
    refit_markers: bool = False
    limits: bool = True


@dataclass(frozen=True, eq=False)
class Origin:
    """The way to a take as it was before its edits."""

    load: Callable[[], Take]

    def file(self) -> tuple[str, str] | None:
        """The path and checksum of the capture, where they are known."""
        return None

    def find(self, name: str, file: str = "") -> Take:
        """A take that a step names. file: where it was read from then."""
        raise MocapError(f"The take {name} is not open.")

    def replaced(self, capture: Take) -> Origin:
        """With another take beneath the edits."""
        return Origin(lambda: capture)


@dataclass(frozen=True, eq=False)
class Take:
    name: str
    frames: int
    timebase: Timebase
    skeleton: Skeleton
    curves: Mapping[Channel, Array]
    """A read-only float64 array of `frames` samples for each of `skeleton.channels`: degrees, or the take's units.

    Markers and scalar channels are here too: see `recordings`.
    """
    space: Space = field(default_factory=Space)
    ranges: tuple[NamedRange, ...] = ()
    history: tuple[Step, ...] = ()
    """To show, to edit and to replay. What an edit needs to know of earlier ones is in the other fields."""
    capture_frames: Array | None = None
    """Once time has changed: each frame's time in the original capture, in its frames; NaN for an invented one."""
    keys: Mapping[Channel, Keys] = field(default_factory=dict)
    """For the curves that are keyed. Their samples are still in `curves`, so readers need not tell the two apart."""
    layers: tuple[Layer, ...] = ()
    """From the bottom up. `curves` are the capture beneath them; poses and exports are of all together."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The user's corrections to the body roles: a role's joint, or "" for none."""
    marker_roles: Mapping[str, str] = field(default_factory=dict)
    """The user's corrections to the marker set: a marker's role on the body, or "" for none."""
    contacts: tuple[Contact, ...] | None = None
    """None until they are edited or used; `contacts.contacts_of` then detects them."""
    sequence: Sequence[Take] | None = None
    """The clips that the curves were rendered from, if this take is a sequence."""
    events: tuple[Event, ...] = ()
    analog: Analog | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)
    """JSON values by format, such as a C3D's unknown parameters, which that format's writer puts back."""
    notes: tuple[Note, ...] = ()
    accepted: tuple[AcceptedFinding, ...] = ()
    status: Status = "raw"
    media: Media = field(default_factory=Media)
    id: str = field(default_factory=new_id)
    stabilized: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each joint that has a head's motion, the latest last: the face markers that it was taken out of."""
    solves: Mapping[str, SolveSettings] = field(default_factory=dict)
    """By the root joint of each solved skeleton, the latest last."""
    posed_off_markers: bool = False
    """Since the solve, the bones have been moved off their markers on purpose."""
    rate_overruled: bool = False
    """The frames play at another rate than their file states, so their start time says nothing of a timecode."""
    origin: Origin | None = field(default=None, compare=False)
    """None for a take that is its own. It is no part of the value: a project stores the original beside the take."""
    loop: Looping = ""
    root_bone: str = ""
    """The joint that the user has named to carry the travel: see `root_motion.root_joints.root_bone`."""
    follows: Mapping[str, str] = field(default_factory=dict)
    """The user's corrections to which joint follows which: a follower's leader, or "" for none."""
    game: GameClip = field(default_factory=GameClip)
    shape: BodyShape = field(default_factory=BodyShape)

    def __post_init__(self) -> None:
        for samples in self.curves.values():
            samples.flags.writeable = False
        for name in ("curves", "keys", "roles", "marker_roles", "extras", "stabilized", "solves", "follows"):
            object.__setattr__(self, name, MappingProxyType(dict(getattr(self, name))))

    def __repr__(self) -> str:
        return f"<Take {self.name!r}: {len(self.skeleton)} joints, {self.frames} frames at {self.fps:g} fps>"

    @property
    def fps(self) -> float:
        return self.timebase.fps

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last."""
        return self.timebase.seconds(self.frames - 1)

    @cached_property
    def markers(self) -> tuple[str, ...]:
        return tuple(channel.target for channel in self.curves if channel.kind == POSITIONS[0])

    @cached_property
    def stabilized_markers(self) -> frozenset[str]:
        return frozenset(marker for markers in self.stabilized.values() for marker in markers)

    @cached_property
    def scalars(self) -> tuple[str, ...]:
        return tuple(channel.target for channel in self.curves if channel.kind == VALUE)

    @cached_property
    def non_joint_names(self) -> frozenset[str]:
        """Of markers, scalar channels and analog channels: all that can be selected besides joints."""
        return frozenset((*self.markers, *self.scalars, *(self.analog.names if self.analog else ())))

    @property
    def non_joint_curves(self) -> dict[Channel, Array]:
        """Those that do not pose the skeleton."""
        return {channel: samples for channel, samples in self.curves.items() if channel.kind in NON_JOINT_KINDS}

    @property
    def loose_names(self) -> frozenset[str]:
        """The released name of `non_joint_names`."""
        return self.non_joint_names

    loose_curves = non_joint_curves

    @property
    def key_count(self) -> int:
        """A sampled curve has a key on every frame."""
        layered = sum(len(keys) for layer in self.layers for keys in layer.curves.values())
        return sum(len(self.keys.get(channel, samples)) for channel, samples in self.curves.items()) + layered

    def samples(self, channel: Channel) -> Array:
        """A channel's curve, or its rest value on every frame where it has none."""
        if channel in self.curves:
            return self.curves[channel]
        joint = self.skeleton[self.skeleton.index(channel.target)]
        return np.broadcast_to(joint.rest_value(channel.kind), self.frames)

    def changed_since(self, before: Take) -> list[Channel]:
        """The curves that an edit replaced or added: the others are shared."""
        return [channel for channel, samples in self.curves.items() if samples is not before.curves.get(channel)]

    def check_frame(self, frame: int, key: str = "at") -> None:
        """key: the parameter that gave the frame."""
        if not 0 <= frame < self.frames:
            raise MocapError(f"{key}={frame} lies outside {self.name}, whose frames are 0 to {self.frames - 1}.")

    def with_curves(self, changed: Mapping[Channel, Array]) -> Take:
        """With these curves replaced. A joint gains a channel that it lacks, if that leaves its rest value.

        A keyed curve is baked, unless it was only scaled and offset.
        """
        skeleton, curves = self.skeleton, {}
        for channel, samples in changed.items():
            if samples.shape != (self.frames,):
                raise ValueError(f"{channel} needs {self.frames} samples, not {samples.shape}")
            if channel in self.curves:
                if np.array_equal(samples, self.curves[channel], equal_nan=channel.kind in NON_JOINT_KINDS):
                    continue
            elif np.allclose(samples, self.samples(channel), rtol=0, atol=1e-7):
                continue
            else:
                index = skeleton.index(channel.target)
                skeleton = skeleton.with_joint(index, skeleton[index].with_channels([channel.kind]))
            # A view would keep its whole parent array alive, and writable.
            curves[channel] = np.array(samples, float, copy=True if samples.base is not None else None)
        if not curves:
            return self
        followed = {c: _followed(self.keys[c], self.curves[c], curves[c]) for c in curves.keys() & self.keys.keys()}
        return self.with_skeleton(skeleton, {**self.curves, **curves}).with_keys(
            {c: k for c, k in followed.items() if k}
        )

    def with_skeleton(self, skeleton: Skeleton, curves: Mapping[Channel, Array]) -> Take:
        """With all the joints' curves given anew; those that are not the same arrays lose their keys."""
        loose = (
            c for c in self.non_joint_curves if c not in curves and (c.kind != SEEN or c.target in skeleton.indices)
        )
        curves = {**curves, **{channel: self.curves[channel] for channel in loose}}
        keys = {channel: keys for channel, keys in self.keys.items() if curves.get(channel) is self.curves[channel]}
        return replace(self, skeleton=skeleton, curves=curves, keys=keys)

    def with_keys(self, changed: Mapping[Channel, Keys]) -> Take:
        """With these curves of the capture keyed."""
        changed = {c: keys for c, keys in changed.items() if not (c in self.keys and keys.same_as(self.keys[c]))}
        if not changed:
            return self
        curves = {channel: keys.sampled(self.frames) for channel, keys in changed.items()}
        return replace(self, curves={**self.curves, **curves}, keys={**self.keys, **changed})

    @property
    def playing(self) -> tuple[Layer, ...]:
        """The layers that are not muted; if any of those is solo, just the solo ones."""
        audible = tuple(layer for layer in self.layers if not layer.muted)
        return tuple(layer for layer in audible if layer.solo) or audible

    def layer(self, name: str) -> Layer:
        by_name = {layer.name: layer for layer in self.layers}
        if name not in by_name:
            raise MocapError(f"{self.name} has no layer named {name}.{did_you_mean(name, by_name)}")
        return by_name[name]

    def free_layer_name(self, stem: str) -> str:
        return free_name(stem, {layer.name for layer in self.layers})

    def with_layer(self, layer: Layer) -> Take:
        """In place of the layer of its name, or else on top."""
        layers = {own.name: own for own in self.layers} | {layer.name: layer}
        return replace(self, layers=tuple(layers.values()))


def _followed(keys: Keys, before: Array, after: Array) -> Keys | None:
    """The keys of `after`, if that is `before` scaled and offset."""
    low, high = before.argmin(), before.argmax()
    factor = (after[high] - after[low]) / (before[high] - before[low]) if before[high] > before[low] else 1.0
    offset = after[low] - factor * before[low]
    return keys.scaled(factor, offset) if np.allclose(before * factor + offset, after, rtol=0, atol=1e-9) else None


def acceptance_of(take: Take, finding: Located) -> AcceptedFinding | None:
    return next((accepted for accepted in take.accepted if accepted.covers(finding)), None)


def is_accepted(take: Take, finding: Located) -> bool:
    return acceptance_of(take, finding) is not None


def same_motion(take: Take, other: Take) -> bool:
    """Whether the two share all that a client would see. Quick, as it compares no samples."""
    same = all(getattr(take, name) is getattr(other, name) for name in ("skeleton", "analog"))
    same = same and (take.layers, take.timebase, take.space) == (other.layers, other.timebase, other.space)
    same = same and take.curves.keys() == other.curves.keys()
    return same and all(other.curves[channel] is samples for channel, samples in take.curves.items())


def as_source(take: Take) -> Take:
    """What a clip keeps of a take."""
    if take.sequence is not None:
        raise MocapError(f"{take.name} is a sequence. Bake it to a take to use it as a clip.")
    return replace(take, history=(), capture_frames=None, origin=None)


def sequence_of(take: Take) -> Sequence[Take]:
    """A plain take counts as a sequence of one clip."""
    return take.sequence or Sequence(take.fps, (Clip(1, as_source(take), 0, take.frames),))
