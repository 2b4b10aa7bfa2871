"""The user's word on where markers are on the body."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from mocap_studio.algorithms.markers.marker_sets import SEGMENT_JOINTS, landmarks, subjects
from mocap_studio.algorithms.markers.marker_sets.names import split_names
from mocap_studio.algorithms.markers.marker_sets.suggesting import suggested_roles
from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.model.annotations import Place
from mocap_studio.model.marker_labels import is_unlabelled
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.pairs import AUTO, NONE, PairRow, PairTable, parse_pairs
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress
from mocap_studio.wording import listed, plural

_UNRECOGNISED = "No marker set is recognised"


@dataclass(frozen=True)
class MapMarkers(Operation):
    """Say where on the body the markers are that no marker set names.

    A role is a landmark such as left-heel, or a segment such as left-thigh. With none the solve leaves a marker out,
    and with auto its name decides again. A name without its subject's prefix stands for that marker of every subject.
    """

    name = "map-markers"
    label = "Map markers"
    group = "Markers"
    scope = Scope.NONE
    relabels_markers = True
    remembered = False
    menu_section = (4, 1)
    marker_toolbar = (8, "map-marker-outline")
    keeps_capture = True

    guess: bool = parameter(
        False, "Give the markers that are still unknown the roles suggested for them.", label="Accept all suggestions"
    )
    names: tuple[str, ...] = parameter((), "Pairs such as HEEL_L=left-heel, or a .toml file of them.", pairs=True)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not take.markers:
            raise MocapError(f"{take.name} has no markers.")
        mapped, absent = self._mapped(take)
        before, after = take.marker_roles, mapped.marker_roles
        changed = sum(before.get(marker) != after.get(marker) for marker in take.markers)
        suggested = suggested_roles(mapped)
        places = tuple(
            Place(marker, 0, take.frames - 1, f"may be {role}" if role else "has no role", timed=False)
            for subject in subjects(mapped)
            for marker in subject.unknown
            for role in [suggested.get(marker)]
        )
        warnings = _doubles(mapped)
        if absent:
            warnings.append(
                f"{take.name} has no marker named {listed(absent, 6)}.{did_you_mean(absent[0], take.markers)}"
            )
        summary = f"Changed the role of {plural(changed, 'marker')}." if changed else "No role changes."
        return Result(mapped if changed else take, f"{summary} {_recognised(mapped)}.", tuple(warnings), places)

    def pair_table(self, take: Take) -> PairTable:
        mapped = self._mapped(take)[0]
        found, given, suggested = subjects(mapped), mapped.marker_roles, suggested_roles(mapped)
        roles = {marker: role for subject in found for marker, role in subject.roles.items()}
        unknown = {marker for subject in found for marker in subject.unknown}
        if not found:
            unknown = {marker for marker in take.markers if not is_unlabelled(marker) and marker not in given}
        rows = (
            PairRow(marker, roles.get(marker, ""), marker in given, marker in unknown, suggested.get(marker, ""))
            for marker in take.markers
        )
        choices = {
            segment: (segment, *(role for role, mark in landmarks().items() if mark.at and mark.segment == segment))
            for segment in SEGMENT_JOINTS
        }
        return PairTable(_recognised(mapped), ("Marker", "Role"), tuple(rows), choices, _portable(mapped))

    def _mapped(self, take: Take) -> tuple[Take, list[str]]:
        """And the names that it lacks. A whole name overrules one without its prefix."""
        roles, absent, bare = dict(take.marker_roles), [], split_names(take.markers)
        for name, text in sorted(parse_pairs(self.names, "names").items(), key=lambda pair: pair[0] in bare):
            role, folded = _role(name, text), name.casefold()
            alike = (marker for marker in bare if folded in (marker.casefold(), bare[marker][1].casefold()))
            markers = [name] if name in bare else list(alike)
            if not markers:
                absent.append(name)
            roles |= dict.fromkeys(markers, role)
        mapped = replace(take, marker_roles={marker: role for marker, role in roles.items() if role != AUTO})
        if self.guess:
            mapped = replace(mapped, marker_roles={**mapped.marker_roles, **suggested_roles(mapped)})
        return mapped, absent


def _role(name: str, text: str) -> str:
    role = "-".join(text.lower().replace("_", " ").split())
    if role not in ("", NONE, AUTO, *landmarks()):
        hint = did_you_mean(role, landmarks()) or " Roles are such as left-heel, left-thigh, none or auto."
        raise MocapError(f"{name} cannot be {text}, which is not a role.{hint}")
    return "" if role == NONE else role


def _recognised(take: Take) -> str:
    return "; ".join(map(str, subjects(take))) or _UNRECOGNISED


def _doubles(take: Take) -> list[str]:
    return [
        f"{' and '.join(marker for marker, own in subject.roles.items() if own == role)} are all {role}, "
        f"which is one place. Give all but one the role {landmarks()[role].segment}."
        for subject in subjects(take)
        for role, count in Counter(subject.roles.values()).items()
        if count > 1 and landmarks()[role].at
    ]


def _portable(take: Take) -> dict[str, str]:
    """The corrections, without the prefix wherever all subjects agree, so that they fit other performers."""
    bare = {marker: name for marker, (_, name) in split_names(take.markers).items()}
    meanings = Counter(name for name, _ in {(name, take.marker_roles.get(marker)) for marker, name in bare.items()})
    return {
        name if meanings[name] == 1 else marker: take.marker_roles[marker] or NONE
        for marker, name in bare.items()
        if marker in take.marker_roles
    }
