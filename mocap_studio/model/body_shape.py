"""The user's corrections to the capsules that stand for a body."""

from __future__ import annotations

from dataclasses import dataclass

from mocap_studio.model.skeleton import Vector


@dataclass(frozen=True)
class CapsuleEdit:
    segment: str
    """Such as `chest` or `left-forearm`, of every actor."""
    width: float = 1.0
    """Times its fitted radius."""
    shift: Vector = (0.0, 0.0, 0.0)
    """Centimetres, in its joint's axes."""


@dataclass(frozen=True)
class BodyShape:
    edits: tuple[CapsuleEdit, ...] = ()
    left_out: tuple[str, ...] = ()
    """Names of the character's meshes and joints that are no flesh, besides those that seem so."""
    kept: tuple[str, ...] = ()
    """Those that are flesh, though they seem not."""
