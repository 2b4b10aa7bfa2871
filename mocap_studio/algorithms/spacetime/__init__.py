"""The whole-body space-time solver: the smallest smooth correction that meets a set of terms."""

from mocap_studio.algorithms.spacetime.solver import Term, solve
from mocap_studio.algorithms.spacetime.terms import Floor, HingeLimit, PointTarget, RotationTarget
from mocap_studio.algorithms.spacetime.unknowns import Linearised, Unknowns

__all__ = ["Floor", "HingeLimit", "Linearised", "PointTarget", "RotationTarget", "Term", "Unknowns", "solve"]
