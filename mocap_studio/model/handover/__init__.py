"""The root and the feet where one take hands over to another. Mixed poses alone neither travel nor step right."""

from mocap_studio.model.handover.footsteps import with_footsteps
from mocap_studio.model.handover.root_path import with_root_path
from mocap_studio.model.handover.sides import Handover

__all__ = ["Handover", "with_footsteps", "with_root_path"]
