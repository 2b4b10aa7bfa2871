"""The markers that an edit by hand is about, and the names that it may give."""

from __future__ import annotations

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take


def picked(take: Take, selection: Selection, wanted: str, least: int = 1, most: int | None = None) -> list[str]:
    """The selected markers, in the order in which they were named. wanted: for the refusal, as in "two markers"."""
    if not take.markers:
        raise MocapError(f"{take.name} has no markers.")
    names: dict[str, None] = {}
    for pattern in (*(name for name in selection.joints if name not in take.skeleton.indices), *selection.markers):
        matches = Selection(markers=(pattern,)).non_joint_channels(take)
        names |= dict.fromkeys(channel.target for channel in matches if channel.target in take.markers)
    if not least <= len(names) <= (most or len(names)):
        now = {0: "None is", 1: "One is"}.get(len(names), f"{len(names)} are")
        raise MocapError(f"Select {wanted}, or name them with markers=. {now} selected.")
    return list(names)


def existing(take: Take, name: str) -> str:
    if name not in take.markers:
        raise MocapError(f"{take.name} has no marker named {name}.{did_you_mean(name, take.markers)}")
    return name


def new_name(take: Take, name: str, advice: str = "") -> str:
    name = name.strip()
    if not name or not name.isprintable():
        raise MocapError("Give a name of printable text.")
    if name in take.non_joint_names or name in take.skeleton.indices:
        raise MocapError(f"{take.name} already has something named {name}. {advice}".strip())
    return name
