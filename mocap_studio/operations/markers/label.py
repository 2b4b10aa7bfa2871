"""Labels for unlabelled fragments."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.algorithms.markers.labelling.propagation import propagate_labels
from mocap_studio.algorithms.markers.labelling.tracklets import Tracklet, pieces_of
from mocap_studio.algorithms.solver.examples import Example, examples
from mocap_studio.algorithms.solver.unlabelled import recognise
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, vectors
from mocap_studio.model.annotations import Place
from mocap_studio.model.marker_labels import is_unlabelled
from mocap_studio.model.markers import marker_filled, marker_positions, with_markers, without_markers
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Alternative, Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.markers.hand_edits import DeleteMarkers
from mocap_studio.progress import Progress, part
from mocap_studio.wording import plural

_FLICKER_SECONDS, _STILL_CM, _STILL_SECONDS = 0.05, 1.0, 0.25
_OFF_THE_BODY_CM = 60.0
_OF_A_BODY, _MOST_LABELS = 30, 400
_ADVICE = "Name the markers of one frame, or choose a labelled take: from=TAKE."
_OTHER_FITTING_CM = 0.5


def _measured(take: Take, names: list[str]) -> Array:
    """On the stage. NaN for a name that the take lacks, and for filled samples."""
    points = np.full((3, len(names), take.frames), np.nan)
    rows = [row for row, name in enumerate(names) if name in take.markers]
    own = [names[row] for row in rows]
    placed = take.space.to_stage(marker_positions(take, names=own))
    points[:, rows] = np.where(marker_filled(take, names=own), np.nan, placed)
    return points


def _borrowed(own: list[str], other: Take) -> dict[str, str]:
    """The other take's labels, by their names here: `Ann:LASI` is `LASI` if this take has just that one."""
    names = [name for name in other.markers if not is_unlabelled(name)]

    def spelt_here(name: str) -> str:
        here, there = ([n for n in among if n.rpartition(":")[2] == name.rpartition(":")[2]] for among in (own, names))
        return here[0] if len(here) == len(there) == 1 else name

    return {spelt_here(name): name for name in names}


def is_wholly_unlabelled(take: Take) -> bool:
    """And with markers enough for a whole body."""
    return len(take.markers) >= _OF_A_BODY and all(map(is_unlabelled, take.markers))


def _example_for(take: Take, progress: Progress) -> Example:
    if example := recognise(take.space.to_stage(marker_positions(take)), progress):
        return example
    raise MocapError(
        f"{take.name} has no label, and no one stands in it in a known marker set "
        f"({', '.join(one.title for one in examples())}). {_ADVICE}"
    )


@dataclass(frozen=True)
class Label(Operation):
    """Carry labels to the unlabelled fragments, and drop ghosts.

    The labels come from this take's labelled samples, of which one frame is enough, or from another take of the same
    markers in any pose and place. With neither, a known marker set is told by the body's shape. Fragments are cut
    where they change identity. What is not sure stays unlabelled, and is listed. Measured samples that have a label
    are never changed.
    """

    name = "label"
    label = "Label markers"
    group = "Markers"
    scope = Scope.NONE
    menu_section = (1, 1)
    marker_toolbar = (2, "tag-outline")
    relabels_markers = True
    reframes = True

    from_: OtherTake | None = parameter(
        None, "A labelled take of the same markers.", unset="this take", suggested=False
    )
    ghosts: Literal["drop", "drop-all", "keep"] = parameter(
        "drop", "Of the fragments that fit no label: drop those that stand still or flicker, drop all, or keep all."
    )

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return False

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not take.markers:
            raise MocapError(f"{take.name} has no markers.")
        if not (tracks := list(filter(is_unlabelled, take.markers))):
            return Result(take, f"{take.name} has no unlabelled markers.")
        names = [name for name in take.markers if not is_unlabelled(name)]
        other, known, example = None, None, None
        if self.from_ is not None:
            other = self.from_.load()
            borrowed = _borrowed(names, other)
            names = list(dict.fromkeys([*names, *borrowed]))
            known = _measured(other, [borrowed.get(name, "") for name in names])
        elif not names:
            example = _example_for(take, part(progress, 0, 0.3))
            names, known, progress = list(example.names), example.points, part(progress, 0.3, 1)
        given = _measured(take, names)
        if np.isfinite((given if known is None else known)[0]).sum(axis=0).max() < 3:
            raise MocapError(f"No frame of {(other or take).name} has three labelled markers. {_ADVICE}")
        if len(names) > _MOST_LABELS:
            raise MocapError(f"There are {len(names):,} labels, and at most {_MOST_LABELS} can be carried.")
        pieces = pieces_of((take.space.to_stage(marker_positions(take, names=[n])[:, 0]) for n in tracks), take.fps)
        found = propagate_labels(given, pieces, known, take.fps, progress)

        positions, filled = np.full(given.shape, np.nan), np.zeros(given.shape[1:], bool)
        own = [name for name in names if name in take.markers]
        positions[:, : len(own)], filled[: len(own)] = marker_positions(take, names=own), marker_filled(take, names=own)
        covered = np.isfinite(given[0])
        for piece, label in zip(pieces, found.labels):
            if label >= 0:
                positions[:, label, piece.frames] = marker_positions(take, piece.frames, [tracks[piece.track]])[:, 0]
                filled[label, piece.frames] = marker_filled(take, piece.frames, [tracks[piece.track]])[0]
                covered[label, piece.frames] = True
        # Where little has a label, fitting none says nothing about a fragment.
        shown = covered.sum(axis=0)
        judged = shown >= max(3, shown.max() / 2, len(names) / 4)
        left, ghosts = list[tuple[Tracklet, int]](), list[Tracklet]()
        for piece, label, guess in zip(pieces, found.labels, found.guesses):
            if label < 0 and guess < 0 and judged[piece.frames].all() and self._drops(piece, take, positions):
                ghosts.append(piece)
            elif label < 0:
                left.append((piece, guess))
        done = int((found.labels >= 0).sum())
        places = [
            Place(tracks[p.track], p.start, p.stop - 1, f"may be {names[guess]}" if guess >= 0 else "fits no label")
            for p, guess in sorted(left, key=lambda item: item[0].start - item[0].stop)
        ]
        if not done and not ghosts:
            offer = Alternative("Delete the unlabelled markers", DeleteMarkers(which="unlabelled"))
            return Result(take, "No fragment could be labelled with confidence.", (), tuple(places), (offer,))
        places += [Place("", p.start, p.stop - 1, f"dropped {tracks[p.track]} as a ghost") for p in ghosts]
        edited = _with_only(take, tracks, [piece for piece, _ in left])
        rows = np.flatnonzero(np.isfinite(positions[0]).any(axis=1))
        edited = with_markers(edited, [names[row] for row in rows], positions[:, rows], filled[rows])
        if other is not None:
            roles = {n: other.marker_roles[o] for n, o in borrowed.items() if o in other.marker_roles}
            roles = {name: role for name, role in roles.items() if name in edited.markers}
            edited = replace(edited, marker_roles={**roles, **edited.marker_roles})
        dropped = f" and dropped {plural(len(ghosts), 'ghost', commas=True)}" if self.ghosts != "keep" else ""
        summary = f"Labelled {plural(done, 'fragment', commas=True)}{dropped}."
        warnings = [f"Not sure of {plural(len(left), 'fragment', commas=True)}, left unlabelled."] if left else []
        if example:
            warnings.append(f"The labels are those of the {example.title} set, told by the body's shape. Check them.")
        elif found.difference > _OTHER_FITTING_CM:
            warnings.append(
                f"The markers sit about {found.difference:.1f} cm otherwise than in {self.from_}. "
                "Check the labels on the hands and feet."
            )
        if missing := [name for name in names if name not in edited.markers]:
            warnings.append(f"Not found: {', '.join(missing[:8])}{' and more' if len(missing) > 8 else ''}.")
        return Result(edited, summary, tuple(warnings), tuple(places))

    def _drops(self, piece: Tracklet, take: Take, positions: Array) -> bool:
        seconds = (piece.stop - piece.start) / take.fps
        still = seconds >= _STILL_SECONDS and np.ptp(piece.points, axis=1).max() < _STILL_CM
        if still:  # so is a planted foot, but that stays by the body and has a label free for it
            apart = vectors.length(take.space.to_stage(positions[..., piece.frames]) - piece.points[:, None])
            still = np.fmin.reduce(apart).max() > _OFF_THE_BODY_CM or np.isfinite(apart).any(axis=1).all()
        return self.ghosts == "drop-all" or (self.ghosts == "drop" and (bool(still) or seconds <= _FLICKER_SECONDS))


def _with_only(take: Take, tracks: list[str], pieces: list[Tracklet]) -> Take:
    """With the tracks cut down to these pieces."""
    numbers = sorted({piece.track for piece in pieces})
    names, kept = [tracks[number] for number in numbers], np.zeros((len(numbers), take.frames), bool)
    for piece in pieces:
        kept[numbers.index(piece.track), piece.frames] = True
    take = without_markers(take, set(tracks) - set(names))
    return with_markers(take, names, np.where(kept, marker_positions(take, names=names), np.nan))
