"""Faint poses before and after the playhead. They are solids, so the composer makes them."""

from mocap_studio.gui.viewport.overlays.base import ViewportOverlay

ONION_SKINS = ViewportOverlay(
    "onion_skins",
    "Onion skins",
    shortcut="Shift+T",
    icon="animation-outline",
    tip="Onion skins: earlier poses blue, later green",
)
