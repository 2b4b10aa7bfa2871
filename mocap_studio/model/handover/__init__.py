"""The root and the feet where one take hands over to another. Mixed poses alone neither travel nor step right."""

from mocap_studio.model.handover.carrying import carry_through
from mocap_studio.model.handover.sides import Handover

__all__ = ["Handover", "carry_through"]
