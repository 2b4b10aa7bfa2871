"""What there is to draw on the present frame, whichever way the camera looks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from mocap_studio.algorithms.sequence.seams import Seam
from mocap_studio.gui.viewport.scene.bodies import PosedCapsule, Weight
from mocap_studio.gui.viewport.scene.cloud import Markers
from mocap_studio.gui.viewport.scene.figure import Figure, Solids
from mocap_studio.gui.viewport.scene.other_takes import SecondaryTake
from mocap_studio.gui.viewport.scene.skinned_mesh import Posed
from mocap_studio.maths import Array
from mocap_studio.model.space import Space

SEAM_TONES = ("accent", "good")
"""Of the ghosts of the clip that ends and the clip that starts: earlier and later, as in onion skins."""


@dataclass(frozen=True)
class OverlayOptions:
    shown: frozenset[str] = frozenset()
    """The ids of the overlays that are on."""
    character: Literal["mesh", "x-ray", "skeleton"] = "mesh"
    scenery: bool = True


@dataclass(frozen=True, eq=False)
class Trail:
    joint: int
    """Or marker."""
    frames: Array
    points: Array
    """(3, frames)."""
    tone: str
    """A colour of the theme."""
    filled: Array | None = None
    """A mask of the frames."""


@dataclass(frozen=True, eq=False)
class Scene:
    figure: Figure | None = None
    frame: int = 0
    selected: Sequence[int] = ()
    """The last is the active one."""
    hovered: int | None = None
    solid: Solids = field(default_factory=lambda: Solids.joined([]))
    translucent: Solids = field(default_factory=lambda: Solids.joined([]))
    trails: Sequence[Trail] = ()
    secondary_takes: Sequence[SecondaryTake] = ()
    space: Space = field(default_factory=Space)
    markers: Markers | None = None
    marker_trails: Sequence[Trail] = ()
    meshes: Sequence[Posed] = ()
    seam: Seam | None = None
    capsules: Sequence[PosedCapsule] = ()
    weights: Sequence[Weight] = ()

    @property
    def has_character(self) -> bool:
        return any(not posed.is_set for posed in self.meshes)

    def joined_by(self, secondary_takes: Sequence[SecondaryTake]) -> Scene:
        if not secondary_takes:
            return self
        solid = Solids.joined([self.solid, *(secondary.solids for secondary in secondary_takes)])
        return replace(self, solid=solid, secondary_takes=secondary_takes)
