"""What a solve tells: how well the markers fit, and where to look."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.solver.subject import Performer
from mocap_studio.algorithms.solver.template_skeleton import NAMES, PARENTS
from mocap_studio.maths import Array
from mocap_studio.maths.spans import closed, runs
from mocap_studio.model.annotations import Place
from mocap_studio.wording import listed, plural

_POOR_RMS_CM = 2.0
_STRAY_CM = 4.0
_MOST_STRAYS = 30
_WORST_MARKERS = 3
_HIDDEN_SECONDS = 0.1


def rms(residuals: Array) -> float:
    return float(np.sqrt(np.nansum(residuals**2) / max(np.isfinite(residuals).sum(), 1)))


def _posed(performer: Performer) -> Array:
    """A mask of the frames that show enough markers to be solved."""
    return np.asarray(performer.problem.weights.any(axis=0))


def fit_summary(performer: Performer, residuals: Array) -> str:
    row, frame = np.unravel_index(np.nanargmax(residuals), residuals.shape)
    return (
        f"{len(performer.markers)} markers fit within {rms(residuals):.2f} cm RMS; "
        f"the worst is {performer.markers[row]}, {residuals[row, frame]:.1f} cm on frame {frame}."
    )


def fit_warnings(performer: Performer, residuals: Array) -> list[str]:
    who, warnings = (f"{performer.name}: " if performer.name else ""), []
    posed = _posed(performer)
    if rms(residuals[:, posed]) > _POOR_RMS_CM:
        warnings.append(f"{who}The fit is poor. Look for swapped markers and wrong roles, or another's calibration.")
    if (furthest := np.nan_to_num(residuals[:, ~posed]).max(initial=0)) > _STRAY_CM:
        frames = plural(int(np.isfinite(residuals[:, ~posed]).any(axis=0).sum()), "frame")
        warnings.append(
            f"{who}The skeleton does not follow the one or two markers seen on {frames}, and is up to "
            f"{furthest:.1f} cm from them. Fill the gaps there, or trim the take."
        )
    moved = [row.any() for row in performer.problem.tree.moves]
    bare = [name for name, own, parent in zip(NAMES, moved, PARENTS) if not own and moved[parent]]
    if bare := [name for name in bare if not name.endswith("ToeBase")]:
        warnings.append(f"{who}No marker is on or below {listed(bare, 8)}, so those joints stay at rest.")
    return warnings


def fit_places(performer: Performer, joints: list[str], residuals: Array) -> list[Place]:
    """The stretches where a marker strays, worst first; those where a limb is unseen; and the loosest markers."""
    errors, strays = np.nan_to_num(residuals), []
    for name, row in zip(performer.markers, errors):
        spans = runs(closed(row > _STRAY_CM, performer.fps / 4))
        strays += [(row[start : end + 1].max(), name, start, end) for start, end in spans]
    places = [
        Place(name, start, end, f"up to {off:.1f} cm off its bone")
        for off, name, start, end in sorted(strays, reverse=True)[:_MOST_STRAYS]
    ]
    seen = performer.problem.tree.moves @ (np.isfinite(residuals) & _posed(performer))
    places += unseen_places(seen, joints, performer.fps)
    for row in np.argsort([-rms(own) for own in residuals])[:_WORST_MARKERS]:
        frame = int(errors[row].argmax())
        text = f"{errors[row, frame]:.1f} cm off at its worst, {rms(residuals[row]):.2f} cm RMS"
        places.append(Place(performer.markers[row], frame, frame, text))
    return places


def unseen_places(seen: Array, joints: list[str], fps: float) -> list[Place]:
    """seen: a mask (joints, frames) of where any point on or below each is."""
    places = []
    for joint, parent in enumerate(PARENTS):
        if seen[joint].any():
            spans = runs(~seen[joint] & (seen[parent] if parent >= 0 else True))
            long = [(start, end) for start, end in spans if end - start >= _HIDDEN_SECONDS * fps]
            places += [Place(joints[joint], *span, "no marker seen, so bridged") for span in long]
    return places
