"""Finds the performers among a take's markers, by the names that marker sets give."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from mocap_studio.algorithms.keypoints.anatomy import segment_of
from mocap_studio.algorithms.keypoints.recognition import KeypointSet, keypoint_sets_among
from mocap_studio.algorithms.markers.marker_sets.catalogue import MarkerSet, aliases, marker_sets, spelling
from mocap_studio.algorithms.markers.marker_sets.landmarks import landmarks
from mocap_studio.algorithms.markers.marker_sets.names import SEPARATORS, is_model_output, split_names
from mocap_studio.model.marker_labels import is_unlabelled
from mocap_studio.model.take import Take
from mocap_studio.wording import plural

FEWEST_NAMES = 3
"""Of one set, for it to be recognised."""
CUSTOM = "Custom"


@dataclass(frozen=True)
class Subject:
    name: str
    """The prefix of its markers, without the separator; empty if they have none."""
    marker_set: str
    """The title of the set that fits best."""
    roles: Mapping[str, str]
    """For each marker, by its whole name: a key of `landmarks()`. `take.marker_roles` overrule the set."""
    unknown: tuple[str, ...] = ()
    """Its labelled markers that have no role."""
    keypoints: bool = False
    """They are a tracker's joint centres, and `roles` has only their segments: see `algorithms.keypoints`."""

    def __str__(self) -> str:
        unknown = f", {len(self.unknown)} unknown" if self.unknown else ""
        count = plural(len(self.roles), "keypoint" if self.keypoints else "marker")
        return f"{self.name + ': ' if self.name else ''}{self.marker_set} ({count}{unknown})"


def subjects(take: Take) -> tuple[Subject, ...]:
    return subjects_among(take.markers, take.marker_roles)


def subjects_among(markers: tuple[str, ...], corrections: Mapping[str, str]) -> tuple[Subject, ...]:
    return _subjects(markers, tuple(corrections.items()))


@lru_cache(maxsize=256)
def _subjects(markers: tuple[str, ...], corrections: tuple[tuple[str, str], ...]) -> tuple[Subject, ...]:
    tracked = keypoint_sets_among(markers, dict(corrections))
    taken = {marker for one in tracked for marker in (*one.markers, *one.unknown)}
    markers = tuple(marker for marker in markers if marker not in taken)
    present = set(markers)
    given = {marker: role for marker, role in corrections if marker in present and (not role or role in landmarks())}
    found = (_subject(name, spellings, given) for name, spellings in _groups(markers, given).items())
    return tuple(subject for subject in (*found, *map(_tracked, tracked)) if subject.roles)


def _tracked(keypoints: KeypointSet) -> Subject:
    segments = {marker: segment_of(role) for marker, role in keypoints.roles.items()}
    return Subject(keypoints.name, keypoints.layout.title, segments, keypoints.unknown, keypoints=True)


def _groups(markers: tuple[str, ...], given: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """By subject: its markers, each with the spelling of its name."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for marker, (subject, name) in split_names(markers).items():
        if given.get(marker) or not (is_unlabelled(marker) or is_model_output(name)):
            groups[subject][marker] = spelling(name)
    bare = groups.get("", {})
    if not bare or _best_set(bare):
        return groups
    placed = [given[marker] for marker in bare if given.get(marker) and landmarks()[given[marker]].at]
    worn = [name for name, group in groups.items() if name and (_best_set(group) or any(map(given.get, group)))]
    if len(worn) == 1:  # a stray point that was given a role is the only performer's
        groups[worn[0]] |= {marker: bare.pop(marker) for marker in list(bare) if given.get(marker)}
    elif len(placed) >= len(set(placed)) + FEWEST_NAMES:  # landmarks twice over: several performers, in no known set
        for marker in list(bare):
            first, *rest = re.split(f"[{re.escape(SEPARATORS)}]", marker, maxsplit=1)
            if rest and first:
                groups[first][marker] = bare.pop(marker)
    return groups


def _best_set(spellings: Mapping[str, str]) -> MarkerSet | None:
    names = set(spellings.values())
    best = max(marker_sets(), key=lambda marker_set: len(names & marker_set.roles.keys()))
    return best if len(names & best.roles.keys()) >= FEWEST_NAMES else None


def _subject(name: str, spellings: Mapping[str, str], given: Mapping[str, str]) -> Subject:
    best = _best_set(spellings)
    outputs = best.outputs(spellings.values()) if best else frozenset()
    open_names = {marker: word for marker, word in spellings.items() if marker not in given and word not in outputs}
    roles = {marker: given[marker] for marker in spellings if given.get(marker)}
    for table in (best.roles, aliases()) if best else ():
        for marker, word in open_names.items():
            if marker not in roles and (role := table.get(word)):
                # A landmark has one marker. A second with the same meaning is at least on that segment.
                roles[marker] = landmarks()[role].segment if role in roles.values() else role
    return Subject(
        name,
        best.title if best else CUSTOM,
        {marker: roles[marker] for marker in spellings if marker in roles},
        tuple(marker for marker in open_names if marker not in roles),
    )
