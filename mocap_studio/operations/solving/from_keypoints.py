"""What `solve` does for the performers whose points are keypoints."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.keypoints.figure import Figure
from mocap_studio.algorithms.keypoints.recognition import KeypointSet
from mocap_studio.algorithms.keypoints.sides import find_exchanges
from mocap_studio.algorithms.markers.marker_sets import subjects
from mocap_studio.algorithms.solver.keypoints.fingers import solve_fingers
from mocap_studio.algorithms.solver.keypoints.problem import Tracked
from mocap_studio.algorithms.solver.keypoints.solving import Fit, fit_keypoints, on_their_feet
from mocap_studio.algorithms.solver.keypoints.standing import Standing
from mocap_studio.algorithms.solver.takes import bones_in, joint_names, skeleton_take
from mocap_studio.algorithms.solver.template_skeleton import HEIGHT_CM, NAMES, PARENTS
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.spans import closed, runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.markers import marker_positions, with_markers
from mocap_studio.model.space import CM_PER_UNIT
from mocap_studio.model.take import SolveSettings, Take
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.solving.report import rms, unseen_places
from mocap_studio.operations.solving.subjects import prefix_of, size_warnings, with_actor
from mocap_studio.progress import Progress, part
from mocap_studio.wording import all_of, listed, plural

_SIZES = (0.3, 2.0)
_POOR_RMS_CM, _FAR_CM, _TIMES_USUAL, _MOST_PLACES = 6.0, 8.0, 3.0, 30


def solved_from_keypoints(
    take: Take,
    cast: Sequence[KeypointSet],
    source: Take | None,
    settings: SolveSettings,
    stand: bool,
    progress: Progress,
) -> Result:
    """source: a solved take whose bones are used. One performer who cannot be placed does not stop the others."""
    fits, warnings = dict[KeypointSet, Fit](), []
    for index, keypoints in enumerate(cast):
        own, tracked = part(progress, index / len(cast), (index + 1) / len(cast)), Tracked(Figure.of(take, keypoints))
        if refusal := _refusal(keypoints, tracked):
            warnings.append(refusal)
            continue
        known = bones_in(source, keypoints.name) if source else None
        fits[keypoints] = fit_keypoints(tracked, known, settings.limits, own)
    if not fits:
        raise MocapError(f"{take.name} cannot be solved. {warnings[0]}")
    calibrated = take.space.cm_per_unit in CM_PER_UNIT.values()  # a picture's coordinates are in no unit
    # Others who are not solved now must keep their place beside these.
    stood, standing = on_their_feet(list(fits.values()), stand and len(fits) == len(subjects(take)), calibrated)
    solved, told, places = _stood(take, standing), [], []
    for keypoints, fit in zip(fits, stood):
        tracked, motion, prefix = fit.tracked, fit.motion, prefix_of(take, keypoints.name)
        fingers = list(solve_fingers(tracked.paths, fits[keypoints].turns, settings.limits))
        solved, names = with_actor(solved, skeleton_take(take, prefix, fit.build, motion, fingers)), joint_names(prefix)
        solved = replace(solved, solves={**solved.solves, names[0]: settings})
        told.append(
            f"Solved{' again' if names[0] in take.skeleton.indices else ''}{' ' if prefix else ''}{prefix}: "
            f"{len(tracked.rows)} keypoints of {keypoints.layout.title} fit within {rms(motion.residuals):.2f} cm RMS"
            f"{', with ' + plural(len(fingers), 'finger') if fingers else ''}."
        )
        warnings += _warnings(keypoints, tracked, motion.residuals)
        places += _far_places(tracked, motion.residuals)
        places += unseen_places(tracked.problem.tree.moves @ (tracked.problem.weights > 0), names, take.fps)
    return Result(solved, " ".join([*told, *_moved(standing)]), tuple(warnings), tuple(places))


def _refusal(keypoints: KeypointSet, tracked: Tracked) -> str:
    who, size = keypoints.name or "The performer", tracked.figure.size
    if keypoints.layout.hand:
        return "It has only the points of hands. Merge it with the take of the body's keypoints."
    if size > 0 and not _SIZES[0] < size < _SIZES[1]:
        return f"{who} would be about {HEIGHT_CM * size:,.0f} cm tall. Check the take's units."
    if not size > 0 or tracked.heading is None:
        return f"{who} never shows a limb, and three of the hips and shoulders together, so the body cannot be placed."
    return ""


def _stood(take: Take, standing: Standing) -> Take:
    if not (standing.degrees or standing.lift):
        return take
    points = standing.of_points(take.space.to_stage(marker_positions(take)))
    return with_markers(take, take.markers, take.space.from_stage(points))


def _moved(standing: Standing) -> list[str]:
    if not (standing.degrees or standing.lift):
        return []
    moves = [f"turned upright by {standing.degrees:.0f}°"] if standing.degrees else []
    moves += [f"{'raised' if standing.lift > 0 else 'lowered'} by {abs(standing.lift):.0f} cm"] if standing.lift else []
    return [f"To stand on the floor, the take was {all_of(moves)}, with its keypoints."]


def _warnings(keypoints: KeypointSet, tracked: Tracked, residuals: Array) -> list[str]:
    who, warnings = f"{keypoints.name}: " if keypoints.name else "", size_warnings(keypoints.name, tracked.figure.size)
    if exchanges := find_exchanges(tracked.figure):
        stretches = plural(len(exchanges), "stretch")
        warnings.append(f"{who}Left and right are exchanged on {stretches}. Run Auto clean, and solve again.")
    if rms(residuals) > _POOR_RMS_CM:
        warnings.append(f"{who}The keypoints keep their distances badly, as depth from a single camera does.")
    free = tracked.driven
    bare = [name for name, own, parent in zip(NAMES, free, PARENTS) if not own and free[parent]]
    if bare := [name for name in bare if not name.endswith("ToeBase")]:
        warnings.append(f"{who}No keypoint shows how {listed(bare, 8)} turn, so those joints stay neutral.")
    if keypoints.unknown:
        warnings.append(f"These points have no role, and were not used: {listed(keypoints.unknown, 8)}.")
    return warnings


def _far_places(tracked: Tracked, residuals: Array) -> list[Place]:
    limit, found = max(_FAR_CM, _TIMES_USUAL * rms(residuals)), []
    for row, errors in zip(tracked.rows, np.nan_to_num(residuals)):
        spans = runs(closed(errors > limit, tracked.figure.fps / 4))
        found += [(errors[start : end + 1].max(), tracked.figure.markers[row], start, end) for start, end in spans]
    worst = sorted(found, reverse=True)[:_MOST_PLACES]
    return [Place(name, start, end, f"up to {off:.1f} cm from the skeleton") for off, name, start, end in worst]
