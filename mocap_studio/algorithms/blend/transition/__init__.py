"""The root and the feet where one take hands over to another. Mixed poses alone neither travel nor step right."""

from mocap_studio.algorithms.blend.transition.planning import carry_through
from mocap_studio.algorithms.blend.transition.sides import Handover

__all__ = ["Handover", "carry_through"]
