"""Writes copied samples into curves."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, euler, gaps, interpolation
from mocap_studio.maths.signals import curve_edits
from mocap_studio.model import tracks
from mocap_studio.model.channels import MASKS, NON_JOINT_KINDS, POSITIONS
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.common import reported, whole_rotations, with_whole_markers
from mocap_studio.operations.curves.fills import with_fills_marked
from mocap_studio.operations.curves.holding import hold_parameter, holding
from mocap_studio.operations.curves.values import LARGEST
from mocap_studio.progress import Progress, counted


@dataclass(frozen=True)
class Paste(Operation):
    """Write copied samples over curves, converting their units, rate and rotation order to the take's."""

    name = "paste"
    label = "Paste"
    group = "Curves"
    scope = Scope.NONE
    moves_pose_off_markers = True
    by_hand = True

    curves: tuple[str, ...] = parameter((), "The curves to write, such as Hips.ty.")
    values: tuple[float, ...] = parameter(
        (), "All samples of the first curve, then as many of the next, and so on.", low=-LARGEST, high=LARGEST
    )
    at: int = parameter(0, "The frame of the first sample.", low=0, frames=True)
    rate: float | None = parameter(None, "The samples' rate. Default: the take's.", unit="fps", low=1e-3, high=1e6)
    unit: float = parameter(1.0, "The size of one unit of the translations.", unit="cm", low=1e-9, high=LARGEST)
    orders: tuple[str, ...] = parameter((), "For each curve, the rotation order that it had. Default: its joint's.")
    join: bool = parameter(False, "Shift and tilt the piece so that it meets the frames on both sides.")
    unseen: tuple[int, ...] = parameter(
        (), "The places in values that were gaps. They leave the curve as it is.", low=0
    )
    hold: bool = hold_parameter()

    @holding
    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        rows = self._rows(take)
        step = (self.rate or take.fps) / take.fps
        count = int((len(self.values) // len(rows) - 1) / step + 1e-6) + 1
        times = np.arange(min(count, take.frames - self.at)) * step
        whole, curves = set(whole_rotations(rows)), dict[Channel, Array]()
        for channel in counted(list(rows), progress):
            if channel.kind in NON_JOINT_KINDS:
                curves[channel] = self._loose(take, channel, rows[channel], times)
                continue
            joint, kinds = take.skeleton.index(channel.target), [channel.kind]
            if not (channel.kind in ROTATIONS and channel.target in whole):
                piece = self._values(take, channel, rows[channel][None], times)
            elif channel.kind == "rx":
                kinds = list(rotation_kinds(take.skeleton[joint].order))
                piece = self._angles(take, joint, rows, times)
            else:
                continue
            if self.join:
                piece = curve_edits.joined(piece, tracks.track(take, joint, kinds), self.at)
            curves |= tracks.track_curves(take, joint, kinds, piece, self.at)
        cut = (f"The last {count - len(times)} frames fell after the take's end.",) if count > len(times) else ()
        edited = with_fills_marked(take, with_whole_markers(take, curves))
        return reported(take, edited, "Pasted", (self.at, self.at + len(times) - 1), cut)

    def _rows(self, take: Take) -> dict[Channel, Array]:
        channels = [Channel.parse(text) for text in self.curves]
        if not channels or not self.values or len(self.values) % len(channels):
            raise MocapError("paste needs curves, and the same number of values for each of them.")
        for text, channel in zip(self.curves, channels):
            if channel not in take.curves or channel.kind in MASKS:
                raise MocapError(f"{take.name} has no curve {text}. Curves are written like Hips.ty.")
        if len(set(channels)) < len(channels):
            raise MocapError("paste names a curve twice.")
        if self.orders and (len(self.orders) != len(channels) or not set(self.orders) <= set(euler.ORDERS)):
            raise MocapError(f"orders needs one of {', '.join(euler.ORDERS)} for each curve.")
        take.check_frame(self.at)
        values, size = np.array(self.values), len(self.values) // len(channels)
        if any(place >= len(values) or channels[place // size].kind not in NON_JOINT_KINDS for place in self.unseen):
            raise MocapError("unseen must list places in values, and only of markers and scalar channels.")
        values[list(self.unseen)] = np.nan
        return dict(zip(channels, values.reshape(len(channels), -1)))

    def _loose(self, take: Take, channel: Channel, row: Array, times: Array) -> Array:
        """The whole curve of a marker or scalar channel."""
        row = row * (self.unit / take.space.cm_per_unit if channel.kind in POSITIONS else 1)
        piece = row[None, times.astype(int)] if _on_samples(times) else gaps.interpolated(row[None], times)
        curve, known = take.curves[channel].copy(), gaps.seen(piece)
        if self.join and not np.isnan(curve).all():
            piece = curve_edits.joined(gaps.bridged(piece), gaps.bridged(curve[None]), self.at)
        np.copyto(curve[self.at : self.at + len(times)], piece[0], where=known)
        return curve

    def _values(self, take: Take, channel: Channel, row: Array, times: Array) -> Array:
        if channel.kind in TRANSLATIONS:
            row = row * (self.unit / take.space.cm_per_unit)
        if _on_samples(times):
            return row[:, times.astype(int)]
        return interpolation.cubic(np.unwrap(row, period=360) if channel.kind in ROTATIONS else row, times)

    def _angles(self, take: Take, joint: int, rows: dict[Channel, Array], times: Array) -> Array:
        name, wanted = take.skeleton[joint].name, take.skeleton[joint].order
        order = self.orders[list(rows).index(Channel(name, "rx"))] if self.orders else wanted
        angles = np.array([rows[Channel(name, kind)] for kind in rotation_kinds(order)])
        angles = (
            angles[:, times.astype(int)] if _on_samples(times) else interpolation.euler_angles(angles, order, times)
        )
        if order == wanted and not self.join:
            return angles
        existing = tracks.angles(take, joint, slice(self.at, self.at + len(times)))
        return euler.nearest_curve(euler.to_quaternions(angles, order), wanted, existing)


def _on_samples(times: Array) -> bool:
    return bool((times == times.round()).all())
