"""Points (3, points, frames) that have one another's labels. Lengths are centimetres, and NaN is unseen."""

from mocap_studio.algorithms.markers.swaps.search import Move, Swap, find_swaps, sources_of

__all__ = ["Move", "Swap", "find_swaps", "sources_of"]
