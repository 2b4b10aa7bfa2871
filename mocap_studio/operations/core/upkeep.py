"""What holds after every edit: props stay held, followers follow, and a loop is closed or says that it is not."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.blend import laps
from mocap_studio.algorithms.body.followers import follower_names, is_left_behind, keep_following
from mocap_studio.algorithms.measure.loop_seam import SEEN_CM, seam_gap
from mocap_studio.algorithms.measure.movement import centimetres, changed_frames
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take, same_motion
from mocap_studio.operations.core.base import Operation, Result
from mocap_studio.operations.core.holding import still_held
from mocap_studio.wording import listed

_CLOSED_CM = 1e-3


def kept_up(operation: Operation, take: Take, selection: Selection, result: Result, catch_up: bool) -> Result:
    """catch_up: False where IK bones that the take has left behind must stay there, as in a mere conversion."""
    if operation.revises or not len(result.take.skeleton) or (not result.pieces and same_motion(take, result.take)):
        return result
    if operation.keeps_holds:
        result = still_held(take, result, selection)
    if take.loop and not result.pieces:
        result = _with_loop(operation, take, selection, result)
    behind = is_left_behind(take)
    if behind and not catch_up:
        return result
    if result.pieces:
        return replace(result, pieces=tuple(keep_following(take, piece) for piece in result.pieces))
    return _with_followers(take, result, behind)


def _with_followers(take: Take, result: Result, behind: bool) -> Result:
    edited, frames = result.take, slice(None)
    following = follower_names(take)
    if following and edited.frames == take.frames:
        touched = {channel.target for channel in edited.changed_since(take)}
        if touched and touched <= following and (edited.follows, edited.layers) == (take.follows, take.layers):
            held = f"{listed(sorted(touched), 4)} must follow another joint. Follow a joint, with no leader, frees it."
            result = replace(result, warnings=(*result.warnings, held))
        if len(changed := np.flatnonzero(changed_frames(take, edited))) and not behind:
            frames = slice(int(changed[0]), int(changed[-1]) + 1)
    return replace(result, take=keep_following(take, edited, frames))


def _with_loop(operation: Operation, take: Take, selection: Selection, result: Result) -> Result:
    """An edit of all frames is closed again. One of some frames is the user's to mend."""
    edited = result.take
    if edited.loop and (gap := seam_gap(edited)) > seam_gap(take) + _CLOSED_CM:
        whole = not (selection.has_range or operation.by_hand or edited.layers or edited.keys)
        if edited.frames == take.frames and edited.loop == "closed" and whole:
            return replace(result, take=laps.close_again(edited))
        if gap > seam_gap(take) + SEEN_CM[edited.loop]:
            if edited.frames == take.frames:
                told = f"This opens the loop by {centimetres(gap)}. Make a loop closes it again."
                return replace(result, warnings=(*result.warnings, told))
            edited = replace(edited, loop="")
    if edited.loop or result.kept:
        return result
    return replace(result, take=edited, warnings=(*result.warnings, f"{take.name} is no longer a loop."))
