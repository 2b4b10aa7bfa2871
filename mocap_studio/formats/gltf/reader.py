"""Each animation of a glTF file as a take."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.base import RATE_LIMITS, Reading, ReadOptions
from mocap_studio.formats.gltf.accessors import Accessors
from mocap_studio.formats.gltf.clip_extras import with_extras
from mocap_studio.formats.gltf.container import Container
from mocap_studio.formats.gltf.items import Item, printable
from mocap_studio.formats.gltf.joints import joints_of
from mocap_studio.formats.gltf.nodes import Rig, Tree
from mocap_studio.formats.gltf.sampling import Sampler, key_frames, on_frames, read_track, recovered_rate
from mocap_studio.maths import Array
from mocap_studio.model.building import unique_names
from mocap_studio.model.channels import VALUE
from mocap_studio.model.limits import MAX_FRAMES
from mocap_studio.model.media import Media
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase, exact_rate, rate_text
from mocap_studio.progress import Progress, counted, part

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "weights": 1}
_STILL = 1e-6
_LEAST_COST = 30
"""A curve costs as much as this many frames, however short it is."""


@dataclass(frozen=True)
class Animation:
    item: Item
    tracks: dict[tuple[int, str], Sampler]
    """By node and path."""
    times: Array
    """Of all keys."""
    rate: Fraction | None

    @property
    def moved(self) -> set[int]:
        return {node for node, path in self.tracks if path != "weights"}

    @property
    def changed(self) -> set[int]:
        """Exporters also key what stands still."""
        tracks = ((node, track) for (node, path), track in self.tracks.items() if path != "weights")
        return {node for node, track in tracks if np.ptp(track.values, axis=1).max() > _STILL}


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with np.errstate(over="ignore", invalid="ignore"):  # absurd scales end in curves that the registry refuses
        return Reader(path).reading(options, progress)


def target_of(channel: Item) -> tuple[int, str] | None:
    """The node and path that an animation's channel drives, if a take can hold that."""
    target = channel.child("target")
    held = "node" in target and target.get("path", str) in _WIDTHS
    return (target.get("node", int), target.get("path", str)) if held else None


class Reader:
    def __init__(self, path: Path) -> None:
        container = Container(path)
        self.path, self.root, self.accessors = path, container.root, Accessors(container)
        self.tree, self.meshes = Tree(self.root), self.root.children("meshes")
        self.warnings: list[str] = []
        self.groups: set[int] = set()
        self.bone_nodes, self.value_nodes = set[int](), set[int]()
        """What an extension says: which nodes are joints besides the skins', and which only carry numbers."""

    def reading(self, options: ReadOptions, progress: Progress) -> Reading:
        listed = counted(self.root.children("animations"), part(progress, 0, 0.1))
        animations = [found for found in map(self._animation, listed) if found.tracks]
        skinned = self.bone_nodes.union(*self.tree.skins)
        moved = set[int]().union(*(a.moved for a in animations)) - self.value_nodes
        if not animations:
            if not skinned:
                raise FileError(self.path, "holds neither a skeleton nor an animation.")
            self.warnings.append("holds no motion, so the take is one frame of the rest pose.")
            animations = [Animation(self.root, {}, np.zeros(1), None)]
        self.groups = self.tree.groups(set[int]().union(*(a.changed for a in animations)))
        usual = next((animation.rate for animation in animations if animation.rate), Fraction(30))
        names = unique_names((animation.item.name for animation in animations), self.path.stem)
        shared, takes = self.tree.rig(skinned, moved), []
        for index, (name, animation) in enumerate(zip(names, animations)):
            rate = exact_rate(options.fps) if options.fps else animation.rate or usual
            share = part(part(progress, 0.1, 1), index / len(names), (index + 1) / len(names))
            takes.append(self.take(name, animation, self._own_rig(animation) or shared, rate, share))
        if any("skin" in node and "mesh" in node for node in self.tree.nodes):
            takes = [replace(take, media=Media(character=str(self.path.absolute()))) for take in takes]
        return Reading(tuple(takes), tuple(f"{self.path}: {warning}" for warning in dict.fromkeys(self.warnings)))

    def _own_rig(self, animation: Animation) -> Rig | None:
        """Takes of different actors that we wrote to one file come back apart."""
        if "skins" not in animation.item.ours:
            return None
        skins = animation.item.ours.indices("skins", len(self.tree.skins))
        return self.tree.rig({node for skin in skins for node in self.tree.skins[skin]}, animation.moved)

    def _animation(self, item: Item) -> Animation:
        samplers, tracks = item.children("samplers"), {}
        for channel in item.children("channels"):
            if target_of(channel):
                path = (target := channel.child("target")).get("path", str)
                track = read_track(self.accessors, channel.pick("sampler", samplers), _WIDTHS[path])
                tracks[target.index("node", len(self.tree.nodes)), path] = track
            else:
                self.warnings.append("animation of materials, cameras and the like was left out.")
        if not tracks:
            return Animation(item, {}, np.zeros(1), None)
        inputs = {id(track.times.base): track.times for track in tracks.values()}
        times = np.unique(np.concatenate(list(inputs.values())))
        return Animation(item, tracks, times, _noted_rate(item, times) or recovered_rate([*tracks.values()], times))

    def take(self, name: str, animation: Animation, rig: Rig, rate: Fraction, progress: Progress) -> Take:
        start, fps = float(animation.times[0]), float(rate)
        frames = ceil(key_frames(animation.times, start, fps)[-1]) + 1
        if frames > MAX_FRAMES:
            raise animation.item.error(f"has more than {MAX_FRAMES:,} frames, which is the limit.")
        rows = 3 * len(rig.parents) + sum(len(track.values) for track in animation.tracks.values())
        self.accessors.spend(animation.item, rows * max(frames, _LEAST_COST) / 2, f"{frames:,} frames")
        if not on_frames(animation.times, rate):
            self.warnings.append(f"{name} has keys between frames, and was sampled at {rate_text(rate)} fps.")
        motion, scalars = dict[int, dict[str, Array]](), dict[Channel, Array]()
        for (node, path), track in counted(list(animation.tracks.items()), part(progress, 0, 0.4)):
            samples = track.sampled(start, fps, frames)
            if path == "weights":
                self._add_weights(scalars, node, samples)
            else:
                motion.setdefault(node, {})[path] = samples
        skeleton, curves, sheared = joints_of(self.tree.nodes, rig, self.groups, motion, frames, part(progress, 0.4, 1))
        if sheared:
            self.warnings.append("an uneven scale shears the joints below it; they keep their places, but no shear.")
        timebase = Timebase(rate).from_frame(max(0, round(start * fps)))
        take = Take(name, frames, timebase, skeleton, curves | scalars, Space("y", float(f"{100 * rig.unit:.6g}")))
        return with_extras(take, animation.item.ours, lambda text: self.warnings.append(f"{name} {text}"))

    def _add_weights(self, scalars: dict[Channel, Array], node: int, samples: Array) -> None:
        """A shape that several meshes share, such as a head's and its teeth's, is one channel if they agree."""
        item = self.tree.nodes[node]
        owner = item.name or f"Node{node}"
        names = item.pick("mesh", self.meshes).extras.get("targetNames", list, []) if "mesh" in item else []
        for number, row in enumerate(samples):
            name = (printable(str(names[number])) if number < len(names) else "") or f"{owner}:Shape{number + 1}"
            for free in (name, f"{owner}:{name}", f"{owner}:{name}#{node}-{number}"):
                if np.array_equal(scalars.setdefault(Channel(free, VALUE), row.copy()), row):
                    break


def _noted_rate(animation: Item, times: Array) -> Fraction | None:
    """Unless another program has retimed the keys since."""
    frames, seconds = animation.ours.numbers("rate", (0, 0)).tolist()
    if seconds <= 0 or not RATE_LIMITS[0] <= frames / seconds <= RATE_LIMITS[1]:
        return None
    rate = Fraction(frames) / Fraction(seconds)
    return rate if on_frames(times, rate) else None
