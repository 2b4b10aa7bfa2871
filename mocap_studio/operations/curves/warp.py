"""Exaggerates or calms a motion by keyed curves."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mocap_studio.maths import Array, euler, quaternions, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result
from mocap_studio.operations.core.keyed_values import parse_keys
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.common import chosen_channels, reported, unit_size, whole_rotations
from mocap_studio.operations.curves.holding import hold_parameter, holding
from mocap_studio.progress import Progress, counted


@dataclass(frozen=True)
class ValueWarp(Operation):
    """Exaggerate or calm a motion, with a scale and an offset that can change over time.

    Each is one number, or frame:value pairs such as 0:1,60:1.5,120:1. A joint with all three rotation curves
    selected is scaled as one rotation.
    """

    name = "value-warp"
    label = "Value warp"
    group = "Curves"
    moves_pose_off_markers = True

    scale: str = parameter("1", "Above 1 exaggerates, and below 1 calms.", slider=(0, 2), curve=True)
    offset: str = parameter("0", "Degrees or centimetres to add to each curve.", slider=(-45, 45), curve=True)
    about: Literal["mean", "trend", "zero"] = parameter(
        "mean", "What stays: the mean over the range, the slow part of the motion, or zero."
    )
    cutoff: float = parameter(
        0.5, "Slower motion is the trend.", unit="Hz", low=0.05, high=30, slider=(0.1, 5), when=("about", ("trend",))
    )
    hold: bool = hold_parameter()

    @holding
    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        channels, weights, frames = chosen_channels(take, selection), selection.weights(take), selection.frames(take)
        gains = (parse_keys(self.scale).sampled(take.frames) - 1) * weights
        shifts = parse_keys(self.offset).sampled(take.frames) * weights
        whole, turned = whole_rotations(channels), dict[Channel, Array]()
        curves = {}
        for channel in counted(channels, progress):
            samples = take.curves[channel]
            if channel.kind in ROTATIONS and channel.target in whole:
                if channel == next(c for c in channels if c.target == channel.target and c.kind in ROTATIONS):
                    turned = self._turned(take, take.skeleton.index(channel.target), gains, frames)
                samples, change = turned.get(channel, samples), np.zeros(take.frames)
            else:
                smooth = euler.unwrap(samples) if channel.kind in ROTATIONS else samples
                change = gains * (smooth - self._centre(smooth[None], take, frames)[0])
            change = change + shifts / unit_size(take, channel)
            curves[channel] = np.where(change == 0, samples, samples + change)
        return reported(take, take.with_curves(curves), "Warped", selection.span(take))

    def _centre(self, values: Array, take: Take, frames: slice) -> Array:
        if self.about == "trend" and take.frames > 2:
            return filters.butterworth(values, take.fps, self.cutoff)
        return values[:, frames].mean(axis=1, keepdims=True) * (self.about != "zero")

    def _turned(self, take: Take, joint: int, gains: Array, frames: slice) -> dict[Channel, Array]:
        q = quaternions.continuous(tracks.rotations(take, joint))
        centre = quaternions.identity(1) if self.about == "zero" else vectors.unit(self._centre(q, take, frames))
        away = quaternions.continuous_log(quaternions.between(centre, q)[:, frames])
        wanted = quaternions.multiply(q[:, frames], quaternions.exp(away * gains[frames]))
        return tracks.rotation_curves(take, joint, wanted, frames.start)
