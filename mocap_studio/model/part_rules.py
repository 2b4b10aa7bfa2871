"""How each field of a take follows the edits in `restructure`. A new field needs a line in `RULES`."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.annotations import AcceptedFinding, Event, NamedRange, Note, Status
from mocap_studio.model.building import unique_names
from mocap_studio.model.channel_mixing import join_analog, join_samples, merge_analog, mix_analog, mix_curves
from mocap_studio.model.channels import CONFIDENCE, FILLED, MASKS, POSITIONS, SEEN, VALUE, Analog
from mocap_studio.model.contact import Contact
from mocap_studio.model.game_clip import GameClip, Looping
from mocap_studio.model.layers import Layer
from mocap_studio.model.media import Media
from mocap_studio.model.names import opposite_name
from mocap_studio.model.skeleton import Channel, Skeleton, correction_key
from mocap_studio.model.take import Take

_SAME_EVENT_SECONDS = 0.25
"""Takes that play together have one event, where theirs are alike and this near."""
Curves = Mapping[Channel, Array]
Faces = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class Renaming:
    """New names by old. A joint, a marker and a scalar channel may share a name."""

    joints: Mapping[str, str]
    markers: Mapping[str, str]
    scalars: Mapping[str, str]

    def joint(self, name: str) -> str:
        return self.joints.get(name, name)

    def marker(self, name: str) -> str:
        return self.markers.get(name, name)

    def target(self, name: str) -> str:
        return self.joints.get(name) or self.markers.get(name) or self.scalars.get(name, name)

    def channel(self, channel: Channel) -> Channel:
        names = _by_kind(channel, self.joints, self.markers, self.scalars)
        return Channel(names.get(channel.target, channel.target), channel.kind)


@dataclass(frozen=True)
class Removal:
    take: Take
    skeleton: Skeleton
    """What is left of it."""
    joints: Collection[str]
    markers: Collection[str]
    scalars: Collection[str]

    def keeps(self, channel: Channel) -> bool:
        return channel.target not in _by_kind(channel, self.joints, self.markers, self.scalars)


@dataclass(frozen=True)
class Shift:
    take: Take
    held: Take
    """The take, with its first and last frame repeated."""
    before: int
    after: int


@dataclass(frozen=True)
class Join:
    first: Take
    second: Take
    middle: Take
    """The joints' motion where the two overlap."""
    shares: Array
    """The second's, on each of those frames."""
    skeleton: Skeleton

    @property
    def start(self) -> int:
        """The frame on which the second starts."""
        return self.first.frames - len(self.shares)


@dataclass(frozen=True)
class Merger:
    first: Take
    second: Take
    skeleton: Skeleton


@dataclass(frozen=True)
class Mix:
    weights: Array
    """(takes, frames)."""
    fps: float


def _by_kind(channel: Channel, joints: Any, markers: Any, scalars: Any) -> Any:
    if channel.kind == VALUE:
        return scalars
    return markers if channel.kind in (*POSITIONS, FILLED, CONFIDENCE) else joints


class Rule:
    """A field that no edit changes. Of several takes, the first one's counts."""

    def rename(self, value: Any, names: Renaming) -> Any:
        return value

    def remove(self, value: Any, removal: Removal) -> Any:
        return value

    def mirror(self, value: Any, twins: Renaming) -> Any:
        return value

    def shift(self, value: Any, shift: Shift) -> Any:
        return value

    def concatenate(self, first: Any, second: Any, join: Join) -> Any:
        return first

    def merge(self, first: Any, second: Any, merger: Merger) -> Any:
        return first

    def mix(self, values: Sequence[Any], mix: Mix) -> Any:
        return values[0]

    def loop(self, lap: Any, repeated: Any) -> Any:
        return repeated

    def replace_motion(self, own: Any, given: Any, motion: Take) -> Any:
        return given


class _Identity(Rule):
    """It is about the take, whatever motion that holds."""

    def replace_motion(self, own: Any, given: Any, motion: Take) -> Any:
        return own


class _Status(Rule):
    def replace_motion(self, own: Status, given: Status, motion: Take) -> Status:
        return "in work" if own == "approved" else own


class _Frames(Rule):
    def shift(self, value: int, shift: Shift) -> int:
        return shift.held.frames

    def concatenate(self, first: int, second: int, join: Join) -> int:
        return join.start + second


class _CaptureFrames(Rule):
    def shift(self, value: Array | None, shift: Shift) -> Array:
        captured = np.arange(float(shift.take.frames)) if value is None else value
        return np.pad(captured, (shift.before, shift.after), constant_values=np.nan)

    def concatenate(self, first: Array | None, second: Array | None, join: Join) -> Array:
        captured = np.arange(join.first.frames) if first is None else first
        return np.concatenate([captured, np.full(join.second.frames - len(join.shares), np.nan)])

    def replace_motion(self, own: Array | None, given: Array | None, motion: Take) -> Array:
        return np.arange(motion.frames, dtype=float)


class _Skeleton(Rule):
    def rename(self, value: Skeleton, names: Renaming) -> Skeleton:
        if not names.joints:
            return value
        new = names.joints
        return Skeleton(
            tuple(replace(j, name=new[j.name], file_name=None) if j.name in new else j for j in value.joints)
        )

    def remove(self, value: Skeleton, removal: Removal) -> Skeleton:
        return removal.skeleton

    def concatenate(self, first: Skeleton, second: Skeleton, join: Join) -> Skeleton:
        return join.skeleton

    def merge(self, first: Skeleton, second: Skeleton, merger: Merger) -> Skeleton:
        return merger.skeleton


class _ByChannel(Rule):
    def rename(self, value: Mapping[Channel, Any], names: Renaming) -> Mapping[Channel, Any]:
        return {names.channel(channel): curve for channel, curve in value.items()}

    def remove(self, value: Mapping[Channel, Any], removal: Removal) -> Mapping[Channel, Any]:
        return {channel: curve for channel, curve in value.items() if removal.keeps(channel)}

    def mirror(self, value: Mapping[Channel, Any], twins: Renaming) -> Mapping[Channel, Any]:
        """Of scalar channels and masks, which keep their order in the list."""
        swapped = {twins.channel(c) if c.kind in (VALUE, SEEN) else c: curve for c, curve in value.items()}
        return {channel: swapped[channel] for channel in value if channel in swapped} | swapped

    def merge(self, first: Mapping[Channel, Any], second: Mapping[Channel, Any], merger: Merger) -> Any:
        return {**first, **second}


class _Curves(_ByChannel):
    def shift(self, value: Curves, shift: Shift) -> Curves:
        """Joints hold their first and last pose, and what was not recorded is a gap."""
        unseen = {
            channel: np.pad(
                samples, (shift.before, shift.after), constant_values=0 if channel.kind in MASKS else np.nan
            )
            for channel, samples in shift.take.non_joint_curves.items()
            if channel not in shift.held.keys
        }
        return {**shift.held.curves, **unseen}

    def concatenate(self, first: Curves, second: Curves, join: Join) -> Curves:
        ours, middle, theirs, overlap = join.first, join.middle, join.second, len(join.shares)
        curves = {
            c: np.concatenate([ours.samples(c)[: join.start], middle.samples(c), theirs.samples(c)[overlap:]])
            for c in join.skeleton.channels
        }
        for channel in ours.non_joint_curves | theirs.non_joint_curves:
            absent = {SEEN: 1.0, FILLED: 0.0, CONFIDENCE: 1.0}.get(channel.kind, np.nan)
            a, b = (take.curves.get(channel, np.broadcast_to(absent, take.frames)) for take in (ours, theirs))
            joined = join_samples(a, b, join.shares)
            curves[channel] = joined.round() if channel.kind in (SEEN, FILLED) else joined
        return curves

    def mix(self, values: Sequence[Curves], mix: Mix) -> Curves:
        return {**values[0], **mix_curves(values, mix.weights)}


class _Keys(_ByChannel):
    def shift(self, value: Any, shift: Shift) -> Any:
        return shift.held.keys

    def concatenate(self, first: Any, second: Any, join: Join) -> Any:
        return {}

    def mix(self, values: Sequence[Any], mix: Mix) -> Any:
        return {channel: keys for channel, keys in values[0].items() if channel.kind not in (*POSITIONS, VALUE)}


class _Layers(Rule):
    def rename(self, value: tuple[Layer, ...], names: Renaming) -> tuple[Layer, ...]:
        if not names.joints:
            return value
        return tuple(
            replace(
                x,
                curves=_ByChannel().rename(x.curves, names),
                mask=x.mask and tuple(map(names.joint, x.mask)),
                chains=tuple(chain.renamed(names.joint) for chain in x.chains),
            )
            for x in value
        )

    def remove(self, value: tuple[Layer, ...], removal: Removal) -> tuple[Layer, ...]:
        if not removal.joints:
            return value
        return tuple(
            replace(
                layer,
                curves=_ByChannel().remove(layer.curves, removal),
                mask=layer.mask and tuple(name for name in layer.mask if name not in removal.joints),
            )
            for layer in value
        )

    def shift(self, value: tuple[Layer, ...], shift: Shift) -> tuple[Layer, ...]:
        return shift.held.layers

    def merge(self, first: tuple[Layer, ...], second: tuple[Layer, ...], merger: Merger) -> tuple[Layer, ...]:
        """A solo would silence the other take's layers, so it becomes mutes."""
        if not (first and second):
            return first or second
        owners = (merger.first, merger.second)
        layers = [replace(x, solo=False, muted=x not in owner.playing) for owner in owners for x in owner.layers]
        return tuple(replace(layer, name=name) for layer, name in zip(layers, unique_names(x.name for x in layers)))


class _Roles(Rule):
    def rename(self, value: Mapping[str, str], names: Renaming) -> Mapping[str, str]:
        return {role: names.joint(joint) for role, joint in value.items()}

    def remove(self, value: Mapping[str, str], removal: Removal) -> Mapping[str, str]:
        return self._renumber(removal.take, removal.skeleton)

    def merge(self, first: Mapping[str, str], second: Mapping[str, str], merger: Merger) -> Mapping[str, str]:
        return self._renumber(merger.first, merger.skeleton) | self._renumber(merger.second, merger.skeleton)

    def _renumber(self, take: Take, skeleton: Skeleton) -> dict[str, str]:
        """A correction is kept under the number of its root, which has another place in this skeleton."""
        old, roles = take.skeleton, {}
        for key, joint in take.roles.items():
            role = key.partition("@")[0]
            owned = (j for root in old.roots if correction_key(old, root, role) == key for j in old.branch(root))
            left = [name for name in ([joint] if joint else (old.names[j] for j in owned)) if name in skeleton.indices]
            if left:
                roles[correction_key(skeleton, skeleton.lineage(skeleton.index(left[0]))[0], role)] = joint
        return roles


class _Table(Rule):
    """A mapping. Of several takes, all entries count, and the first one's where they differ."""

    def concatenate(self, first: Mapping[str, Any], second: Mapping[str, Any], join: Join) -> Mapping[str, Any]:
        return self._unite([first, second])

    def merge(self, first: Mapping[str, Any], second: Mapping[str, Any], merger: Merger) -> Mapping[str, Any]:
        return self._unite([first, second])

    def mix(self, values: Sequence[Mapping[str, Any]], mix: Mix) -> Mapping[str, Any]:
        return self._unite(values)

    def _unite(self, values: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
        return {key: entry for value in reversed(values) for key, entry in value.items()}


class _Extras(Rule):
    def merge(self, first: Mapping[str, Any], second: Mapping[str, Any], merger: Merger) -> Mapping[str, Any]:
        return {**second, **first}


class _MarkerRoles(_Table):
    def rename(self, value: Mapping[str, str], names: Renaming) -> Mapping[str, str]:
        return {names.marker(marker): role for marker, role in value.items()}

    def remove(self, value: Mapping[str, str], removal: Removal) -> Mapping[str, str]:
        return {marker: role for marker, role in value.items() if marker not in removal.markers}


class _Solves(_Table):
    def rename(self, value: Mapping[str, Any], names: Renaming) -> Mapping[str, Any]:
        return {names.joint(root): settings for root, settings in value.items()}

    def remove(self, value: Mapping[str, Any], removal: Removal) -> Mapping[str, Any]:
        return {root: settings for root, settings in value.items() if root not in removal.joints}


class _Stabilized(_Table):
    def rename(self, value: Faces, names: Renaming) -> Faces:
        return {names.joint(head): tuple(map(names.marker, markers)) for head, markers in value.items()}

    def remove(self, value: Faces, removal: Removal) -> Faces:
        left = {head: tuple(name for name in markers if name not in removal.markers) for head, markers in value.items()}
        return {head: markers for head, markers in left.items() if markers and head not in removal.joints}

    def merge(self, first: Faces, second: Faces, merger: Merger) -> Faces:
        return {**first, **second}


class _PosedOffMarkers(Rule):
    def remove(self, value: bool, removal: Removal) -> bool:
        return value and len(removal.skeleton) > 0 and any(m not in removal.markers for m in removal.take.markers)

    def concatenate(self, first: bool, second: bool, join: Join) -> bool:
        return first or second

    def merge(self, first: bool, second: bool, merger: Merger) -> bool:
        return first or second

    def mix(self, values: Sequence[bool], mix: Mix) -> bool:
        return any(values)


def _delay(spans: Sequence[Any], frames: int) -> tuple[Any, ...]:
    return tuple(replace(span, start=span.start + frames, end=span.end + frames) for span in spans)


class _Spans(Rule):
    """What the user has said about some frames. A loop has it on its first lap only."""

    def shift(self, value: tuple[Any, ...], shift: Shift) -> tuple[Any, ...]:
        return _delay(value, shift.before)

    def concatenate(self, first: tuple[Any, ...], second: tuple[Any, ...], join: Join) -> tuple[Any, ...]:
        return (*first, *_delay(second, join.start))

    def merge(self, first: tuple[Any, ...], second: tuple[Any, ...], merger: Merger) -> tuple[Any, ...]:
        return tuple(dict.fromkeys((*first, *second)))

    def loop(self, lap: tuple[Any, ...], repeated: tuple[Any, ...]) -> tuple[Any, ...]:
        return lap

    def replace_motion(self, own: tuple[Any, ...], given: tuple[Any, ...], motion: Take) -> tuple[Any, ...]:
        last = motion.frames - 1
        return tuple(replace(span, end=min(span.end, last)) for span in own if span.start <= last)


class _Ranges(_Spans):
    def concatenate(self, first: tuple[NamedRange, ...], second: tuple[NamedRange, ...], join: Join) -> Any:
        ranges = {named.name: named for named in first}
        for named in _delay(second, join.start):
            name = named.name
            while name in ranges:
                name += f" ({join.second.name})"
            ranges[name] = replace(named, name=name)
        return tuple(ranges.values())

    def merge(self, first: tuple[NamedRange, ...], second: tuple[NamedRange, ...], merger: Merger) -> Any:
        ranges = super().merge(first, second, merger)
        return tuple(replace(named, name=name) for named, name in zip(ranges, unique_names(r.name for r in ranges)))


class _Notes(_Spans):
    def merge(self, first: tuple[Note, ...], second: tuple[Note, ...], merger: Merger) -> tuple[Note, ...]:
        return tuple(sorted({*first, *second}))

    def replace_motion(self, own: tuple[Note, ...], given: tuple[Note, ...], motion: Take) -> tuple[Note, ...]:
        """One past the end moves to the last frame, so that its text is not lost."""
        last = motion.frames - 1
        return tuple(replace(note, start=min(note.start, last), end=min(note.end, last)) for note in own)


class _Accepted(_Spans):
    def rename(self, value: tuple[AcceptedFinding, ...], names: Renaming) -> tuple[AcceptedFinding, ...]:
        return tuple(replace(finding, target=names.target(finding.target)) for finding in value)

    def mirror(self, value: tuple[AcceptedFinding, ...], twins: Renaming) -> tuple[AcceptedFinding, ...]:
        return self.rename(value, twins)

    def remove(self, value: tuple[AcceptedFinding, ...], removal: Removal) -> tuple[AcceptedFinding, ...]:
        left = {channel.target for channel in removal.take.curves if removal.keeps(channel)} if value else set()
        gone = {*removal.joints, *removal.markers, *removal.scalars} - left
        return tuple(finding for finding in value if finding.target not in gone)

    def replace_motion(self, own: tuple[Any, ...], given: tuple[Any, ...], motion: Take) -> tuple[Any, ...]:
        return own


Contacts = tuple[Contact, ...] | None


class _Contacts(Rule):
    """They stay undetected if those of any take are."""

    def rename(self, value: Contacts, names: Renaming) -> Contacts:
        return value and tuple(replace(contact, joint=names.joint(contact.joint)) for contact in value)

    def remove(self, value: Contacts, removal: Removal) -> Contacts:
        if not removal.joints:
            return value
        return value and tuple(contact for contact in value if contact.joint not in removal.joints)

    def mirror(self, value: Contacts, twins: Renaming) -> Contacts:
        return value and tuple(sorted(self.rename(value, twins) or ()))

    def shift(self, value: Contacts, shift: Shift) -> Contacts:
        return value and _delay(value, shift.before)

    def concatenate(self, first: Contacts, second: Contacts, join: Join) -> Contacts:
        return None if first is None or second is None else tuple(sorted((*first, *_delay(second, join.start))))

    def merge(self, first: Contacts, second: Contacts, merger: Merger) -> Contacts:
        return None if first is None or second is None else tuple(sorted((*first, *second)))


Events = tuple[Event, ...]


class _Events(Rule):
    def mirror(self, value: Events, twins: Renaming) -> Events:
        return tuple(replace(e, label=opposite_name(e.label), context=opposite_name(e.context)) for e in value)

    def shift(self, value: Events, shift: Shift) -> Events:
        return tuple(replace(event, frame=event.frame + shift.before) for event in value)

    def concatenate(self, first: Events, second: Events, join: Join) -> Events:
        shares = np.concatenate([np.zeros(join.start), join.shares, np.ones(join.second.frames - len(join.shares))])
        later = tuple(replace(event, frame=event.frame + join.start) for event in second)
        return self.mix([first, later], Mix(np.array([1 - shares, shares]), join.first.fps))

    def merge(self, first: Events, second: Events, merger: Merger) -> Events:
        return (*first, *(event for event in second if event not in first))

    def mix(self, values: Sequence[Events], mix: Mix) -> Events:
        """A foot strike that two takes have is one strike, at their weighted time."""

        def weight(take: int, event: Event) -> float:
            return float(mix.weights[take, np.clip(round(event.frame), 0, mix.weights.shape[1] - 1)])

        groups = [{0: event} for event in values[0]]
        for take, event in ((n, e) for n in range(1, len(values)) for e in values[n] if weight(n, e) > 0):
            alike = [
                (abs(own.frame - event.frame), index)
                for index, group in enumerate(groups)
                for owner, own in group.items()
                if take not in group and (own.label, own.context) == (event.label, event.context)
                if weight(take, own) > 0 or weight(owner, event) > 0
            ]
            if alike and min(alike)[0] <= _SAME_EVENT_SECONDS * mix.fps:
                groups[min(alike)[1]][take] = event
            else:
                groups.append({take: event})
        events = []
        for group in groups:
            event, *others = group.values()
            if others:
                frames, weights = zip(*((own.frame, weight(take, own)) for take, own in group.items()))
                event = replace(event, frame=float(np.average(frames, weights=weights)))
            events.append(event)
        return tuple(sorted(events, key=lambda event: event.frame)) if any(values[1:]) else values[0]


class _Analog(Rule):
    """Zero where nothing was recorded."""

    def shift(self, value: Analog | None, shift: Shift) -> Analog | None:
        return value and replace(value, values=np.pad(value.values, ((0, 0), (shift.before, shift.after), (0, 0))))

    def concatenate(self, first: Analog | None, second: Analog | None, join: Join) -> Analog | None:
        return join_analog([first, second], [join.first.frames, join.second.frames], join.shares)

    def merge(self, first: Analog | None, second: Analog | None, merger: Merger) -> Analog | None:
        return merge_analog(first, second) if first and second else first or second

    def mix(self, values: Sequence[Analog | None], mix: Mix) -> Analog | None:
        return mix_analog(values, mix.weights)


class _Media(Rule):
    def replace_motion(self, own: Media, given: Media, motion: Take) -> Media:
        """Files that came with a clip follow that clip; those that were attached to the take itself stay."""
        sources = [source.media for source in (motion.sequence.sources if motion.sequence else ())]
        paths = {file.path for media in sources for file in (media.video, media.sound) if file}
        video, sound = (
            mine if mine and (theirs is None or mine.path not in paths) else theirs
            for mine, theirs in ((own.video, given.video), (own.sound, given.sound))
        )
        scenery = tuple(dict.fromkeys((*own.scenery, *given.scenery)))
        return replace(given, video=video, sound=sound, camera=own.camera or given.camera, scenery=scenery)


class _Looping(Rule):
    def shift(self, value: Looping, shift: Shift) -> Looping:
        return ""

    def concatenate(self, first: Looping, second: Looping, join: Join) -> Looping:
        return ""

    def merge(self, first: Looping, second: Looping, merger: Merger) -> Looping:
        return first if first == second else ""

    def mix(self, values: Sequence[Looping], mix: Mix) -> Looping:
        steady = not np.ptp(mix.weights, axis=1).any()
        return values[0] if steady and len(set(values)) == 1 else ""


class _RootBone(Rule):
    def rename(self, value: str, names: Renaming) -> str:
        return names.joint(value)

    def remove(self, value: str, removal: Removal) -> str:
        return "" if value in removal.joints else value

    def merge(self, first: str, second: str, merger: Merger) -> str:
        return first or second


class _Follows(_Table):
    def rename(self, value: Mapping[str, str], names: Renaming) -> Mapping[str, str]:
        return {names.joint(joint): names.joint(leader) for joint, leader in value.items()}

    def remove(self, value: Mapping[str, str], removal: Removal) -> Mapping[str, str]:
        gone = removal.joints
        return {joint: "" if leader in gone else leader for joint, leader in value.items() if joint not in gone}


class _GameClip(Rule):
    def rename(self, value: GameClip, names: Renaming) -> GameClip:
        curves = tuple(names.scalars.get(name, name) for name in value.curves)
        return replace(value, bones=tuple(map(names.joint, value.bones)), curves=curves)

    def remove(self, value: GameClip, removal: Removal) -> GameClip:
        bones = tuple(name for name in value.bones if name not in removal.joints)
        return replace(value, bones=bones, curves=tuple(name for name in value.curves if name not in removal.scalars))

    def mirror(self, value: GameClip, twins: Renaming) -> GameClip:
        return self.rename(value, twins)

    def shift(self, value: GameClip, shift: Shift) -> GameClip:
        return value.retime(np.arange(-shift.before, shift.take.frames + shift.after))

    def concatenate(self, first: GameClip, second: GameClip, join: Join) -> GameClip:
        return self._unite([first, second])

    def merge(self, first: GameClip, second: GameClip, merger: Merger) -> GameClip:
        return self._unite([first, second])

    def mix(self, values: Sequence[GameClip], mix: Mix) -> GameClip:
        return self._unite(values)

    def replace_motion(self, own: GameClip, given: GameClip, motion: Take) -> GameClip:
        return replace(own, curves=given.curves).retime(np.arange(motion.frames))

    def _unite(self, values: Sequence[GameClip]) -> GameClip:
        return replace(values[0], curves=tuple(dict.fromkeys(name for value in values for name in value.curves)))


RULES: Mapping[str, Rule] = {
    "name": _Identity(),
    "frames": _Frames(),
    "timebase": Rule(),
    "skeleton": _Skeleton(),
    "curves": _Curves(),
    "space": Rule(),
    "ranges": _Ranges(),
    "history": _Identity(),
    "capture_frames": _CaptureFrames(),
    "keys": _Keys(),
    "layers": _Layers(),
    "roles": _Roles(),
    "marker_roles": _MarkerRoles(),
    "contacts": _Contacts(),
    "sequence": Rule(),
    "events": _Events(),
    "analog": _Analog(),
    "extras": _Extras(),
    "notes": _Notes(),
    "accepted": _Accepted(),
    "status": _Status(),
    "media": _Media(),
    "id": _Identity(),
    "stabilized": _Stabilized(),
    "solves": _Solves(),
    "posed_off_markers": _PosedOffMarkers(),
    "rate_overruled": _Identity(),
    "origin": _Identity(),
    "loop": _Looping(),
    "root_bone": _RootBone(),
    "follows": _Follows(),
    "game": _GameClip(),
    "shape": _Identity(),
}
