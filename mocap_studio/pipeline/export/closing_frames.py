"""An engine wraps from a clip's last frame to its first in no time, so a loop must end with its first pose again."""

from __future__ import annotations

from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.take import Take

_LEAST_FRAMES = 3


def closed_for_an_engine(take: Take) -> Take:
    """An open loop with its closing frame, where it can have one. Any other take is itself."""
    if not _is_open(take) or _why_left_open(take):
        return take
    from mocap_studio.algorithms.blend.laps import with_closing_frame  # late: few takes are loops

    return with_closing_frame(flatten(take))


def left_open(take: Take) -> tuple[str, ...]:
    """A warning, if it is a loop that cannot be closed."""
    if not _is_open(take) or not (reason := _why_left_open(take)):
        return ()
    return (f"{take.name} is a loop without a closing frame, so an engine skips a frame each lap. {reason}",)


def _is_open(take: Take) -> bool:
    return take.loop == "open" and take.frames >= _LEAST_FRAMES and bool(len(take.skeleton))


def _why_left_open(take: Take) -> str:
    from mocap_studio.algorithms.measure.loop_seam import SEEN_CM, seam_gap

    if seam_gap(take) > SEEN_CM["open"]:  # a closing frame would hide that from those who judge the file
        return "Its ends do not meet, so none was added. Make a loop closes them."
    return "Adding one would bake its keys: make the loop with a closing frame before keying it." if take.keys else ""
