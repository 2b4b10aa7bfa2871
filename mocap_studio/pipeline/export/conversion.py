"""The changes that a take gets on its way out."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from mocap_studio.algorithms.root_motion.placement import placed
from mocap_studio.algorithms.space.space_change import reflected
from mocap_studio.errors import MocapError
from mocap_studio.formats.base import Format
from mocap_studio.maths import AXES, quaternions
from mocap_studio.model.selection import Selection
from mocap_studio.model.space import Space, UpAxis
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import with_timebase
from mocap_studio.model.timebase import Timebase
from mocap_studio.operations.core.steps import from_values
from mocap_studio.progress import Progress, part, silent
from mocap_studio.wording import listed

_FACINGS = tuple(sign + axis for axis in "xyz" for sign in ("", "+", "-"))
SWITCHES = ("bake_keys", "from_zero", "keep_orders", "whole_frames", "engine")
_NOT_IN_LEDGERS = ("keep_orders", "whole_frames", "engine")
_ALONG_AN_AXIS = 10
"""Degrees. A body that faces so nearly along an axis gets quarter turns, which keep the lab's force plates square."""


@dataclass(frozen=True)
class Conversion:
    """None keeps what the take has. A value that cannot be used is refused at once."""

    fps: float | None = None
    units: str | None = None
    """mm, cm, m or in."""
    up: str | None = None
    """y or z."""
    order: str | None = None
    """The rotation order of all joints, in the new axes."""
    bake_keys: bool = False
    mirror: str | None = None
    """The axis that a left-handed program has reversed."""
    turn: float = 0.0
    """Degrees about the up axis, for a program whose figures face another way."""
    from_zero: bool = False
    """The take starts at time 0, not at its timecode."""
    facing: str | None = None
    """The written axis, such as x or -z, that the body is turned to face before any `turn`."""
    keep_orders: bool = False
    """`order` is not for formats with joint axes, where the program turns each joint's own order into quaternions."""
    whole_frames: bool = False
    """The program refuses a clip that does not last a whole number of the file's frames, at least one."""
    engine: bool = False
    """The program is a game engine, which learns of loops and events from a sidecar."""

    def __post_init__(self) -> None:
        for name, values in self._steps().items():
            from_values(name, values)
        if self.mirror not in (None, "x", "y", "z"):
            raise MocapError(f"mirror must be x, y or z, not {self.mirror}.")
        if self.facing not in (None, *_FACINGS) or (self.facing and self.facing[-1] == self.up):
            raise MocapError(f"facing must be an axis along the floor, such as x or -z, not {self.facing}.")
        if (
            any(type(getattr(self, name)) is not bool for name in SWITCHES)
            or not isinstance(self.turn, int | float)
            or not np.isfinite(self.turn)
        ):
            raise MocapError(f"{listed(SWITCHES, 5)} must be true or false, and turn a number of degrees.")

    def __repr__(self) -> str:
        """Batch ledgers know their work by this, so those written before a field was added must still match."""
        known = {key: value for key, value in vars(self).items() if key not in _NOT_IN_LEDGERS}
        stated = (f"{key}={value!r}" for key, value in known.items() if key != "facing" or value)
        return f"Conversion({', '.join(stated)})"

    def overruled(self, **given: Any) -> Conversion:
        """With those of these values that are not None. A floor axis that becomes up gives way to the old up axis."""
        changed = {name: value for name, value in given.items() if value is not None}
        if "order" in changed:
            changed["keep_orders"] = False
        if self.up and (up := changed.get("up", self.up)) != self.up:
            floor = {name: getattr(self, name) for name in ("mirror", "facing")}
            changed = {name: axis.replace(up, self.up) for name, axis in floor.items() if axis} | changed
        return replace(self, **changed)

    def for_a_copy(self) -> Conversion:
        """A copy of a client's file keeps that file's units, axes and rotation orders."""
        return replace(self, units=None, up=None, order=None)

    def suited_to(self, format: Format | None) -> Conversion:
        """A file that states its own axes is converted by the program that opens it, and would be mirrored twice."""
        if format is not None and format.raw_axes:
            return self
        order = None if self.keep_orders and format is not None and format.joint_axes else self.order
        return replace(self, mirror=None, turn=0.0, facing=None, order=order)

    def turn_of(self, take: Take) -> float:
        """All the degrees by which this take is turned about the up axis."""
        return self.turn + (self._turn_to_face(take) or 0.0)

    def remarks(self, take: Take, format: Format | None) -> tuple[str, ...]:
        """What `applied` decides by looking at the take."""
        if not (facing := self.suited_to(format).facing):
            return ()
        axis, degrees = facing.upper().rjust(2, "+"), self._turn_to_face(take)
        if degrees is None:
            return (f"Nothing tells which way {take.name} faces, so it was not turned to face {axis}.",)
        return (f"{take.name} was turned by {degrees:.0f}° about the up axis, to face {axis}.",) if degrees else ()

    def _turn_to_face(self, take: Take) -> float | None:
        if not self.facing:
            return 0.0
        from mocap_studio.algorithms.markers.heading import body_heading  # late: few presets need it

        if (heading := body_heading(take)) is None:
            return None
        axis = self.facing[-1]
        sign = -1 if self.facing.startswith("-") != (self.mirror == axis) else 1
        written = Space(cast(UpAxis, (self.up or take.space.up).lower()))
        x, _, z = written.to_stage(sign * AXES["xyz".index(axis)])
        degrees = float(np.degrees(np.arctan2(x, z) - heading) + 180) % 360 - 180
        square = 90.0 * round(degrees / 90)
        return (180.0 if square == -180 else square) if abs(degrees - square) <= _ALONG_AN_AXIS else degrees

    def applied(
        self, take: Take, progress: Progress = silent, recorded: bool = False, format: Format | None = None
    ) -> Take:
        """recorded: measure the steps and add them to the history. format: where it is going; None for a project."""
        suited = self.suited_to(format)
        steps = suited._steps(format is not None and format.joint_axes)
        if degrees := suited.turn_of(take):
            take = placed(take, np.zeros((3, 1)), quaternions.exp(take.space.up_vector[:, None] * np.radians(degrees)))
        for done, (name, values) in enumerate(steps.items()):
            from mocap_studio.operations.core.running import attempt, run  # late: a plain copy needs no operation

            operation, selection = from_values(name, values)
            if name == "rotation-order":
                if not (joints := self._reordered(take, format)):
                    continue
                selection = Selection(joints)
            stage = part(progress, done / len(steps), (done + 1) / len(steps))
            take = (run if recorded else attempt)(operation, take, selection, stage).take
        take = reflected(take, "xyz".index(suited.mirror)) if suited.mirror else take
        take = with_timebase(take, Timebase(take.timebase.rate)) if self.from_zero else take
        return replace(take, keys={}) if self.bake_keys else take

    def _reordered(self, take: Take, format: Format | None) -> tuple[str, ...]:
        """Another order would bake a joint's keys, and a format that holds keys states each joint's order."""
        keeps_keys = not self.bake_keys and (format is None or "keys" in format.holds)
        keyed = {channel.target for channel in take.keys if keeps_keys and channel.kind[0] == "r"}
        return tuple(name for name in take.skeleton.names if name not in keyed)

    def _steps(self, keep_joint_axes: bool = False) -> dict[str, dict[str, object]]:
        steps: dict[str, dict[str, object]] = {}
        if self.fps is not None:
            steps["resample"] = {"fps": self.fps}
        if self.units is not None or self.up is not None:
            steps["convert-space"] = {"units": self.units, "up": self.up, "keep_joint_axes": keep_joint_axes}
        if self.order is not None:
            steps["rotation-order"] = {"order": self.order}
        return steps
