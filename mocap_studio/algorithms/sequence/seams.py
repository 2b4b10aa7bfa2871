"""Where one clip hands over to the next: each as it would play on alone, and how well the two match."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mocap_studio.algorithms.measure import point_clouds
from mocap_studio.algorithms.measure.pose_distance import joint_weights, pose_clouds
from mocap_studio.algorithms.root_motion.root_joints import moved_on_floor
from mocap_studio.algorithms.sequence.render import clip_motion
from mocap_studio.algorithms.sequence.segments import ClipSegment, stints
from mocap_studio.algorithms.sequence.timing import timed
from mocap_studio.model.caching import per_take
from mocap_studio.model.sequence import Sequence
from mocap_studio.model.take import Take

_MARGIN_SECONDS = 0.2
GOOD_CM, POOR_CM = 6.0, 15.0
"""Two strides of one walk differ by less than the first, and opposite feet by more than the second."""


@dataclass(frozen=True, eq=False)
class Seam:
    clips: tuple[int, int]
    """The numbers of the clip that ends and of the one that starts."""
    frame: int
    """At which they have equal weight."""
    start: int
    sides: tuple[Take, Take]
    """Both clips from frame `start`, each standing where the sequence has it on its own side of the seam."""
    pose_cm: float
    """The RMS distance of the main joints through the overlap, with one body laid on the other."""
    apart_cm: float
    """How far apart the two stand on the floor, at `frame`."""

    def shows(self, frame: int) -> bool:
        return 0 <= frame - self.start < self.sides[0].frames


@per_take
def seams_of(take: Take) -> tuple[Seam, ...]:
    if take.sequence is None:
        return ()
    sequence, bare, found = take.sequence, replace(take, layers=()), []
    margin, weights = round(_MARGIN_SECONDS * take.fps), joint_weights(take)
    for old, new in pairwise(timed(sequence, stints(sequence))):
        stint, clip = new.stint, new.stint.clip
        if old.stint.stop < stint.start:
            continue
        eased = 0 if stint.overlap else round(clip.fade * take.fps / 2)
        first = max(new.join[0] - eased - 1, old.stint.start)
        last = min(new.join[1] + eased + 1, stint.stop - 1)
        start, stop = max(first - margin, 0), min(last + margin + 1, take.frames)
        ending = _laid(bare, sequence, old.stint, range(start, stop), first)
        opening = _laid(bare, sequence, stint, range(start, stop), last)
        shared = np.arange(stint.start, stint.start + max(stint.overlap, 1)) - start
        ours, theirs = (pose_clouds(side, shared, weights, 0) for side in (ending, opening))
        middle = int(stint.overlap * clip.middle)
        pose = float(point_clouds.alignment(ours, theirs)[0].mean())
        apart = float(np.linalg.norm((ours.centres - theirs.centres)[:, middle]))
        numbers = old.stint.clip.number, clip.number
        found.append(Seam(numbers, stint.start + middle, start, (ending, opening), pose, apart))
    return tuple(found)


def _laid(take: Take, sequence: Sequence, stint: ClipSegment, frames: range, at: int) -> Take:
    """The stint's clip on these frames of the sequence, standing where the take does on one of them."""
    side, weights = clip_motion(sequence, stint.clip, np.array(frames) - float(stint.origin)), joint_weights(take)
    clouds = (pose_clouds(one, np.array([frame]), weights, 0) for one, frame in ((take, at), (side, at - frames[0])))
    _, yaws, shift = point_clouds.alignment(*clouds)
    return moved_on_floor(side, float(yaws[0]), shift[:, 0])
