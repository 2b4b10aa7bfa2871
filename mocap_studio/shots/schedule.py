"""The order of capture that changes the stage least, then the markers, then the performers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil

from mocap_studio.project.shot_list import patterns, quantities
from mocap_studio.project.shot_list.shots import Shot, ShotList, items
from mocap_studio.shots.board import Row

_SLATE_MINUTES, _TRIES, _MINUTES_A_THING = 5, 3, 2
_GROUPS: tuple[Callable[[Shot], object], ...] = (
    lambda shot: _setup(shot.stage_setup),
    lambda shot: _setup(shot.marker_setup),
    lambda shot: frozenset(map(patterns.key, items(shot.performers))),
)


@dataclass(frozen=True)
class Strip:
    row: Row
    start: float
    """Minutes into the day."""
    minutes: float


@dataclass
class Block:
    """Shots of one day that share stage set-up, marker set-up and performers."""

    changes: tuple[str, ...]
    """What is changed before it: stage, markers, performers."""
    start: float
    changeover: float
    strips: list[Strip] = field(default_factory=list)

    @property
    def end(self) -> float:
        return self.start + self.changeover + sum(strip.minutes for strip in self.strips)


Day = list[Block]


def estimate(row: Row) -> float:
    """Minutes: the list's own, or else a rule of thumb."""
    if row.minutes is not None:
        return row.minutes
    shot = row.shot
    things = len(items(shot.performers)[1:]) + len(items(shot.props)) + len(items(shot.interactions))
    return ceil(_SLATE_MINUTES + _TRIES * (row.seconds or 0) / 60 + _MINUTES_A_THING * things)


def schedule_shots(rows: Sequence[Row], shots: ShotList) -> list[Day]:
    """Each day starts set up: its first changeover is made before the clock runs."""
    costs = {"stage": shots.stage_change, "markers": shots.marker_change, "performers": shots.performer_change}
    days: list[Day] = []
    for row in _grouped(sorted(rows, key=lambda row: quantities.rank(row.shot.priority)), _GROUPS):
        minutes, now, changes = estimate(row), 0.0, tuple[str, ...]()
        if days:
            now, before = days[-1][-1].end, days[-1][-1].strips[-1].row.shot
            changes = tuple(name for name, group in zip(costs, _GROUPS) if group(row.shot) != group(before))
        changeover = sum(costs[name] for name in changes)
        if not days or now + changeover + minutes > shots.day_hours * 60:
            days.append([Block((), 0, 0)])
        elif changes:
            days[-1].append(Block(changes, now, changeover))
        block = days[-1][-1]
        block.strips.append(Strip(row, block.end, minutes))
    return days


def _setup(text: str) -> str:
    return "" if quantities.is_blank(text) else patterns.key(text)


def _grouped(rows: Sequence[Row], groups: Sequence[Callable[[Shot], object]]) -> Iterator[Row]:
    """A group comes where its first shot does, so the most urgent leads."""
    if not groups:
        yield from rows
        return
    members: dict[object, list[Row]] = {}
    for row in rows:
        members.setdefault(groups[0](row.shot), []).append(row)
    for own in members.values():
        yield from _grouped(own, groups[1:])
