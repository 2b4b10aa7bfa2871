"""Takes of one skeleton as a binary FBX 7.4 file."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np

from mocap_studio.algorithms.space.space_change import in_space, stood_in
from mocap_studio.errors import FileError
from mocap_studio.formats.base import Output
from mocap_studio.formats.client_file.rig_nodes import Local
from mocap_studio.formats.fbx import binary
from mocap_studio.formats.fbx.curves import STEPPED, key_nodes, sample_nodes
from mocap_studio.formats.fbx.models import Models
from mocap_studio.formats.fbx.nodes import Node, Packed
from mocap_studio.formats.fbx.objects import Objects, entry, properties
from mocap_studio.formats.fbx.scene import (
    DROP_FRAME,
    NOTE,
    PERCENT,
    ROTATION,
    SCALING,
    TIMECODE_RATE,
    TRANSLATION,
    VISIBILITY,
)
from mocap_studio.formats.fbx.settings import TICKS_PER_SECOND
from mocap_studio.formats.fbx.user_numbers import warn_of_renamed
from mocap_studio.formats.game_notes import game_curves, is_written, note_of
from mocap_studio.formats.rigs import clip_names
from mocap_studio.maths import Array, gaps, quaternions
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.channels import POSITIONS, VALUE
from mocap_studio.model.layer_evaluation import full_rotations, local_translations
from mocap_studio.model.skeleton import ROTATIONS, SCALES, TRANSLATIONS, Channel, Joint
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import rate_text
from mocap_studio.progress import Progress, counted, part

_SHORT_NAMES = {TRANSLATION: "T", ROTATION: "R", SCALING: "S"}


def write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    first = takes[0]
    takes = [first, *(_like(take, first, output) for take in takes[1:])]
    objects, spans = Objects(), {}
    models = Models(objects, takes)
    warn_of_renamed(models.scalars, output.warn)
    for index, (name, take) in enumerate(zip(clip_names(takes), takes)):
        stack = StackWriter(objects, name, take)
        spans[name] = stack.span
        stack.animate_joints(models, first, part(progress, 0.7 * index / len(takes), 0.7 * (index + 1) / len(takes)))
        stack.animate_markers(models)
        stack.animate_scalars(models, output)
    try:
        pieces = binary.serialized(objects.document(first, spans))
    except OverflowError:
        raise FileError(output.path, "FBX 7.4 holds up to 4 GiB. Write fewer takes, or a range.") from None
    output.open().writelines(counted(pieces, part(progress, 0.7, 1)))


def _like(take: Take, first: Take, output: Output) -> Take:
    """In the first take's space. Another up axis may have come with other joint axes, or without."""

    def rig(joint: Joint) -> object:
        fixed = quaternions.to_matrix(np.array([joint.pre_rotation, joint.post_rotation]).T).round(7).tolist()
        return joint.name, joint.parent, joint.order, fixed

    warn_of_rates(take, first.timebase.rate, output)
    for convert in (stood_in, in_space):
        converted = convert(take, first.space)
        if list(map(rig, converted.skeleton.joints)) == list(map(rig, first.skeleton.joints)):
            return converted
    cause = f"{take.name} has other joints, joint axes or rotation orders than {first.name}"
    raise FileError(output.path, f"the takes of an FBX file share one skeleton, but {cause}. Write each by itself.")


def _is_idle_group(take: Take, index: int, rest: Joint) -> bool:
    """It gets no curves: three.js stands a scene upright by turning its group, which they would undo."""
    if not rest.is_group:
        return False
    stated = Local(np.array(rest.offset)[:, None], rest.at_rest()[:, None], np.array(rest.scale)[:, None])
    scales = np.array([take.samples(Channel(rest.name, kind)) for kind in SCALES])
    return Local(local_translations(take, index), full_rotations(take, index), scales).stays_at(stated)


def warn_of_rates(take: Take, stated: Fraction, output: Output) -> None:
    if rate_text(take.timebase.rate) != rate_text(stated):
        rates = rate_text(stated), rate_text(take.timebase.rate)
        output.warn(
            f"The file states one rate, {rates[0]} fps; {take.name} keeps its speed and keys at {rates[1]} fps."
        )


class StackWriter:
    """One take's objects."""

    def __init__(self, objects: Objects, name: str, take: Take, second: int = TICKS_PER_SECOND) -> None:
        self.objects, self.take, self._second = objects, take, second
        ticks = self._ticks(np.arange(take.frames))
        self.span = int(ticks[0]), int(ticks[-1])
        self._every_frame, self._ends = Packed.of("l", ticks, compressed=True), Packed.of("l", sorted({*self.span}))
        names = ("LocalStart", "LocalStop", "ReferenceStart", "ReferenceStop")
        times = [entry(kind, "KTime", tick) for kind, tick in zip(names, self.span * 2)]
        if take.timebase.has_timecode or take.timebase.own_timecode_rate or take.timebase.drop_frame:
            times.append(entry(TIMECODE_RATE, "double", float(take.timebase.timecode_rate), flags="U"))
            times.append(entry(DROP_FRAME, "int", int(take.timebase.drop_frame), flags="U"))
        self._properties = properties(*times)
        self.id = objects.add("AnimationStack", name, "", [self._properties])
        self.layer = objects.add("AnimationLayer", "BaseLayer", "", [])
        objects.connect(self.layer, self.id)
        self.driven: set[tuple[int, str]] = set()
        """The id of each object that it animates or leaves at rest on purpose, with the property."""

    def _ticks(self, frames: Array) -> Array:
        timebase = self.take.timebase
        since_start = np.round(frames * float(self._second / timebase.rate)).astype(np.int64)
        return round(timebase.start * self._second) + since_start

    def animate_joints(self, models: Models, first: Take, progress: Progress) -> None:
        """first: the take whose offsets and scales the models have."""
        for index, joint in enumerate(counted(self.take.skeleton.joints, progress)):
            if not is_written(self.take, index) or _is_idle_group(self.take, index, first.skeleton[index]):
                continue
            rest = first.skeleton[index]
            for name, kinds in ((TRANSLATION, TRANSLATIONS), (ROTATION, ROTATIONS), (SCALING, SCALES)):
                if name == ROTATION or any(
                    k in joint.channels or joint.rest_value(k) != rest.rest_value(k) for k in kinds
                ):
                    self._animate_vector(models.joints[index], name, [Channel(joint.name, kind) for kind in kinds])

    def animate_markers(self, models: Models) -> None:
        """FBX has no gaps, so a marker is hidden while it is unseen."""
        for name, model in models.markers.items():
            channels, seen = [Channel(name, kind) for kind in POSITIONS], np.zeros(self.take.frames, bool)
            if channels[0] in self.take.curves:
                self._animate_vector(model, TRANSLATION, channels)
                seen = gaps.seen(self.take.curves[channels[0]])
            if not seen.all():
                self.animate_visibility(model, seen)

    def animate_visibility(self, model: int, seen: Array) -> None:
        changes = np.flatnonzero(np.r_[True, seen[1:] != seen[:-1]])
        curve = sample_nodes(Packed.of("l", self._ticks(changes)), seen[changes], STEPPED)
        self.animate(model, VISIBILITY, {VISIBILITY: curve})

    def animate_scalars(self, models: Models, output: Output) -> None:
        for name in self.take.scalars:
            channel, written = Channel(name, VALUE), models.scalars[name]
            self.warn_of_gaps(name, output)
            self.animate(models.holder, written, {written: self.curve(channel)})
            if name in models.shapes:
                self.animate(models.shapes[name], PERCENT, {PERCENT: self.curve(channel, 100)})
        self.add_note(models.scalars[name] for name in game_curves(self.take))

    def add_note(self, curves: Iterable[str]) -> None:
        if note := note_of(self.take, curves):
            text = json.dumps(note).replace("&", r"\u0026")  # an ASCII copy spells quotation marks with it
            self._properties.children = [*(self._properties.children or ()), entry(NOTE, "KString", text, flags="U")]

    def warn_of_gaps(self, scalar: str, output: Output) -> None:
        if not gaps.seen(self.take.curves[Channel(scalar, VALUE)]).all():
            output.warn("FBX cannot hold the gaps of scalar channels; they are bridged.")

    def curve(self, channel: Channel, factor: float = 1) -> list[Node]:
        if keys := self.take.keys.get(channel):
            return self.keyed(keys.scaled(factor))
        return self.sampled(gaps.bridged(self.take.samples(channel)) * factor)

    def keyed(self, keys: Keys) -> list[Node]:
        return key_nodes(Packed.of("l", self._ticks(keys.times)), keys, self.take.fps)

    def sampled(self, samples: Array) -> list[Node]:
        if samples.min() == samples.max():
            return sample_nodes(self._ends, samples[: self._ends.count])
        return sample_nodes(self._every_frame, samples)

    def _animate_vector(self, model: int, name: str, channels: Sequence[Channel]) -> None:
        self.animate(model, name, {axis: self.curve(channel) for axis, channel in zip("XYZ", channels)})

    def animate(self, model: int, name: str, curves: Mapping[str, list[Node]]) -> None:
        defaults = (entry(f"d|{part}", "Number", nodes[0].number(), flags="A") for part, nodes in curves.items())
        group = self.objects.add("AnimationCurveNode", _SHORT_NAMES.get(name, name), "", [properties(*defaults)])
        self.objects.connect(group, self.layer)
        self.objects.connect(group, model, name)
        self.driven.add((model, name))
        for component, nodes in curves.items():
            self.objects.connect(self.objects.add("AnimationCurve", "", "", nodes), group, f"d|{component}")
