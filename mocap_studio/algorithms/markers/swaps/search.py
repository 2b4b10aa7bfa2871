"""Exchanges pairs of labels, the surest first, until no exchange makes the points steadier and smoother."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.markers.swaps.continuity import handovers, switch_costs
from mocap_studio.algorithms.markers.swaps.distances import Distances
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span

_FEWEST_FRAMES, _MOST_ROUNDS = 10, 8
_EVIDENCE_SECONDS = 0.03
"""Frames so close together count as one witness."""
_DOUBT, _LEAST_GAIN = 0.1, 3.0
"""What an exchange must gain on each frame, and in all."""


class Move(NamedTuple):
    """On these frames, a label's samples are found under another."""

    label: int
    source: int
    span: Span


class Swap(NamedTuple):
    """Two or more labels that are mixed up among themselves."""

    labels: tuple[int, ...]
    span: Span
    """From the first wrong sample to the last."""
    moves: tuple[Move, ...]
    part: str = ""
    """Of keypoints: what has changed sides as a whole, such as the legs."""


def find_swaps(
    points: Array, fps: float, rigid: bool, progress: Callable[[float], None], trusted: int | None = None
) -> list[Swap]:
    """In order of time. A trajectory has the label that it wears longest, or wears on the `trusted` frame.

    rigid: the points keep their distances from some of the others, as markers on a body do.
    """
    if points.shape[1] < 2 or points.shape[2] < _FEWEST_FRAMES:
        return []
    mended, sources = points.astype(np.float32, order="C"), sources_of([], points.shape[1:])
    for number in range(_MOST_ROUNDS):
        if not _improve(mended, sources, fps, rigid, partial(_report, progress, number)):
            break
    seen = np.isfinite(mended[0])
    order = _naming(sources, seen, trusted)
    return sorted(_swaps(sources[order], seen[order]), key=lambda swap: (swap.span, swap.labels))


def sources_of(swaps: Iterable[Swap], shape: tuple[int, ...]) -> Array:
    """(points, frames): the row in which each label's right sample lies."""
    sources = np.repeat(np.arange(shape[0])[:, None], shape[1], axis=1)
    for swap in swaps:
        for label, source, (first, last) in swap.moves:
            sources[label, first : last + 1] = source
    return sources


def _report(progress: Callable[[float], None], number: int, share: float) -> None:
    """Each round gets half of what is left."""
    progress(1 - 0.5**number * (1 - share / 2))


def _naming(sources: Array, seen: Array, trusted: int | None) -> Array:
    """For each label, the mended trajectory that has most right to it."""
    labels = np.arange(len(sources))
    votes = np.array([np.bincount(row[mask], minlength=len(labels)) for row, mask in zip(sources, seen)]) * 2
    votes[labels, labels] += 1
    if trusted is not None:
        votes[labels, sources[:, trusted]] += seen[:, trusted] * 4 * sources.size
    if (votes.argmax(axis=1) == labels).all():
        return labels
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(votes.T, maximize=True)[1]


def _improve(points: Array, sources: Array, fps: float, rigid: bool, progress: Callable[[float], None]) -> bool:
    """One round, in place, with the usual distances learnt anew. Whether it changed anything."""
    distances, pairs = Distances(points) if rigid else None, set(handovers(points, fps))
    for label in range(points.shape[1]):
        progress(label / points.shape[1] / 2)
        pairs.update((label, other) for other in (distances.partners(label, fps) if distances else ()))
    queue = sorted({(-np.inf, min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})
    changed, size = False, len(queue)
    while queue:
        progress(1 - len(queue) / size / 2)
        _, one, other = heappop(queue)
        gain, frames = _best_exchange(points, one, other, distances, fps)
        if gain < _LEAST_GAIN:
            continue
        if queue and gain < -queue[0][0]:  # a surer exchange may explain this one away
            heappush(queue, (-gain, one, other))
            continue
        for table in (*points, sources):
            table[one, frames], table[other, frames] = table[other, frames], table[one, frames]
        changed = True
    return changed


def _best_exchange(points: Array, one: int, other: int, distances: Distances | None, fps: float) -> tuple[float, Array]:
    """The gain of the best exchange of two labels, and a mask of its frames."""
    costs, frames = switch_costs(points[:, one], points[:, other], fps), np.arange(points.shape[2])
    steps = np.flatnonzero(np.isfinite(costs))
    if not len(steps):
        return 0.0, frames < 0
    gains = distances.gains(one, np.array([other]), frames)[0] + distances.mirrored(one, other) if distances else 0.0
    gains = (gains - _DOUBT) * np.isfinite(points[0, [one, other]]).any(axis=0) / max(_EVIDENCE_SECONDS * fps, 1)
    starts = np.concatenate([[0], steps + 1])
    gain, exchanged = _viterbi(np.add.reduceat(gains, starts).tolist(), costs[steps].tolist())
    return gain, np.repeat(exchanged, np.diff(starts, append=len(frames)))


def _viterbi(gains: list[float], costs: list[float]) -> tuple[float, list[bool]]:
    """Which stretches to exchange, given the gain of each and the cost of a switch between each two."""
    kept, exchanged, switched = 0.0, gains[0], []
    for gain, cost in zip(gains[1:], costs):
        switched.append((exchanged - cost > kept, kept - cost > exchanged))
        kept, exchanged = max(kept, exchanged - cost), max(exchanged, kept - cost) + gain
    states = [exchanged > kept]
    for into in reversed(switched):
        states.append(states[-1] != into[states[-1]])
    return max(kept, exchanged), states[::-1]


def _swaps(sources: Array, seen: Array) -> Iterator[Swap]:
    """Moves that need one another make one swap, so that any swap can be undone by itself."""
    groups: list[list[Move]] = []
    for label, row in enumerate(sources):
        starts = np.flatnonzero(np.diff(row, prepend=-1)).tolist()
        for first, stop in zip(starts, [*starts[1:], len(row)]):
            if row[first] != label:
                move = Move(label, int(row[first]), (first, stop - 1))
                joined = [group for group in groups if any(_entangled(move, other) for other in group)]
                groups = [group for group in groups if group not in joined]
                groups.append([*(other for group in joined for other in group), move])
    for group in groups:
        wrong = np.concatenate([first + np.flatnonzero(seen[m, first : last + 1]) for m, _, (first, last) in group])
        if len(wrong):
            yield Swap(tuple(sorted({m.label for m in group})), (int(wrong.min()), int(wrong.max())), tuple(group))


def _entangled(one: Move, other: Move) -> bool:
    return one.span[0] <= other.span[1] and other.span[0] <= one.span[1] and not {*one[:2]}.isdisjoint(other[:2])
