"""The viewport's overlays, in the order of the View menu."""

from __future__ import annotations

from PySide6.QtGui import QPainter

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.overlays import marks
from mocap_studio.gui.viewport.overlays.bodies import CAPSULES, CENTRE_OF_MASS, MANNEQUIN, draw_capsules
from mocap_studio.gui.viewport.overlays.local_axes import LOCAL_AXES
from mocap_studio.gui.viewport.overlays.marker_marks import LINKS, RESIDUALS
from mocap_studio.gui.viewport.overlays.names import NAMES, draw_hovered
from mocap_studio.gui.viewport.overlays.onion_skins import ONION_SKINS
from mocap_studio.gui.viewport.overlays.seam import SEAMS
from mocap_studio.gui.viewport.overlays.trails import TRAILS
from mocap_studio.gui.viewport.scene.scene import OverlayOptions, Scene

OVERLAYS = [TRAILS, SEAMS, ONION_SKINS, MANNEQUIN, CAPSULES, CENTRE_OF_MASS, LOCAL_AXES, NAMES, LINKS, RESIDUALS]


def default_options() -> OverlayOptions:
    return OverlayOptions(frozenset(overlay.id for overlay in OVERLAYS if overlay.default))


def draw_overlays(painter: QPainter, scene: Scene, camera: Camera, options: OverlayOptions) -> None:
    ids = options.shown | {TRAILS.id} if scene.trails else options.shown
    shown = [(overlay.z, overlay.draw) for overlay in OVERLAYS if overlay.draw and overlay.id in ids]
    for _, draw in sorted([(0, marks.draw), (0, draw_capsules), *shown], key=lambda pair: pair[0]):
        draw(painter, scene, camera)
    if NAMES.id not in options.shown:
        draw_hovered(painter, scene, camera)
