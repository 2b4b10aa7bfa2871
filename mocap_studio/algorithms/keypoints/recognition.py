"""Tells keypoints from skin markers, by their names."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from mocap_studio.algorithms.keypoints.layouts import SIDES, Layout, layouts, spelling
from mocap_studio.model.marker_labels import is_unlabelled
from mocap_studio.model.take import Take

_LIMB_JOINTS = frozenset(
    f"{side}-{joint}" for side in SIDES for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
)
_FEWEST_LIMB_JOINTS, _FEWEST_WITH_A_FACE, _FEWEST_OF_A_HAND = 10, 6, 11
_PART = re.compile(r"^(mediapipe[\W_]*)?((body|pose)[\W_]+)?", re.IGNORECASE)
"""What FreeMoCap puts before a name."""
_FACE_MESH = re.compile(r"face\d+|[lr]?(jaw|eye(brow)?|nose|mouth)\d+")
_SHOULDER = re.compile(r"(.+[\W_])l(?:eft)?[\W_]?shoulder", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class KeypointSet:
    """One performer's keypoints."""

    name: str
    """Their prefix, without the separator."""
    layout: Layout
    roles: Mapping[str, str]
    """By marker, for those that are solved from."""
    markers: tuple[str, ...]
    """With those that the solver has no use for, such as the corners of the mouth."""
    unknown: tuple[str, ...]
    bones: tuple[tuple[str, str], ...]
    """Pairs of markers."""


def keypoint_sets(take: Take) -> tuple[KeypointSet, ...]:
    return keypoint_sets_among(take.markers, take.marker_roles)


def keypoint_names(take: Take) -> frozenset[str]:
    return frozenset(marker for one in keypoint_sets(take) for marker in one.markers)


def keypoint_sets_among(markers: tuple[str, ...], corrections: Mapping[str, str]) -> tuple[KeypointSet, ...]:
    """A point that the user gave no role is not used. To give one a role on the skin says that all are markers."""
    return _sets(markers, tuple(corrections.items()))


@lru_cache(maxsize=256)
def _sets(markers: tuple[str, ...], corrections: tuple[tuple[str, str], ...]) -> tuple[KeypointSet, ...]:
    unused = {marker for marker, role in corrections if not role}
    on_skin = {marker for marker, role in corrections if role}
    found = (_recognised(name, words, unused) for name, words in _performers(markers).items())
    return tuple(one for one in found if one and on_skin.isdisjoint(one.roles))


def _performers(markers: tuple[str, ...]) -> dict[str, dict[str, str]]:
    """By prefix: the markers, each with the spelling of the rest of its name."""
    before = [found[1] for marker in markers if (found := _SHOULDER.fullmatch(marker))]
    prefixes = [prefix for prefix in before if not _PART.fullmatch(prefix)]
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for marker in (marker for marker in markers if not is_unlabelled(marker)):
        prefix = marker[: marker.rfind(":") + 1] or max(filter(marker.startswith, prefixes), key=len, default="")
        groups[prefix[:-1]][marker] = spelling(_PART.sub("", marker[len(prefix) :]))
    return groups


def _recognised(name: str, words: Mapping[str, str], unused: Collection[str]) -> KeypointSet | None:
    hands = dict(_hand_points(words))
    rest = {marker: word for marker, word in words.items() if marker not in hands}
    layout = max((one for one in layouts().values() if not one.hand), key=lambda one: _likeness(one, rest.values()))
    points = {layout.spellings[word]: marker for marker, word in reversed(rest.items()) if word in layout.spellings}
    roles = {marker: layout.roles[point] for point, marker in sorted(points.items())}
    derived = spelling(layout.derived)
    spare = {m for m, word in rest.items() if _FACE_MESH.fullmatch(word) or (derived and word.endswith(derived))}
    unknown = tuple(marker for marker in rest if marker not in roles and marker not in spare)
    # Skin markers may be named after joints too, but have others among them, and none on the nose.
    faced = "nose" in roles.values()
    enough = len(_LIMB_JOINTS & {*roles.values()}) >= (_FEWEST_WITH_A_FACE if faced else _FEWEST_LIMB_JOINTS)
    if not (enough and len(unknown) <= (len(roles) // 2 if faced else 1)):
        if not hands or rest:
            return None
        layout = _hand_layout()
    used = {marker: role for marker, role in (roles | hands).items() if role and marker not in unused}
    markers = tuple(marker for marker in words if marker not in unknown)
    return KeypointSet(name, layout, used, markers, unknown, tuple(_bones(layout, used)))


def _likeness(layout: Layout, words: Collection[str]) -> tuple[int, int]:
    """The names that it explains, and then how few of its own are missing."""
    named = {layout.spellings[word] for word in words if word in layout.spellings}
    derived = sum(word.endswith(spelling(layout.derived)) for word in words) if layout.derived else 0
    return len(named) + derived, -len(layout.names)


def _hand_layout() -> Layout:
    return next(layout for layout in layouts().values() if layout.hand)


def _hand_points(words: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Markers with their roles, of the hands that have most of their points."""
    layout, found = _hand_layout(), list[tuple[str, str, str]]()
    for marker, word in words.items():
        if named := re.fullmatch(r"([lr])hand(?:0*(\d\d?)|(.+))", word):
            point = int(named[2]) if named[2] else layout.spellings.get(named[3], len(layout.roles))
            if point < len(layout.roles):
                found.append((marker, SIDES["lr".index(named[1])], layout.roles[point]))
    counts = Counter(side for _, side, _ in found)
    return ((marker, f"{side}-{role}") for marker, side, role in found if counts[side] >= _FEWEST_OF_A_HAND)


def _bones(layout: Layout, roles: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    hand, named = _hand_layout(), {role: marker for marker, role in roles.items()}
    pairs = [(layout.roles[a], layout.roles[b]) for a, b in layout.bones]
    pairs += [(f"{side}-{hand.roles[a]}", f"{side}-{hand.roles[b]}") for side in SIDES for a, b in hand.bones]
    if "mid-hip" not in named:
        pairs += [("left-hip", "right-hip"), *((f"{side}-hip", f"{side}-shoulder") for side in SIDES)]
    return iter(dict.fromkeys((named[a], named[b]) for a, b in pairs if a in named and b in named))
