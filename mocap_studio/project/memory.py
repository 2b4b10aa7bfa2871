"""Idle takes leave memory."""

from __future__ import annotations

from mocap_studio.project.document import Document
from mocap_studio.project.file.store import Stored
from mocap_studio.project.slot import Slot

BUDGET_BYTES = 1 << 30


def release_idle(document: Document, budget: int = BUDGET_BYTES) -> None:
    """Drop the states that were used longest ago, of those that are safely on disk, until the rest fit the budget."""
    entries = document.every_entry()
    sizes = {slot: _size(slot) for entry in entries for slot in entry.slots if slot.take is not None}
    kept = set(document.current.slots if document.current else ())
    # A source file can change at any time, so it is no safe place for the original of an edit.
    kept |= {slot for e in entries if e.has_edits for slot in e.slots if not isinstance(slot.fetch, Stored)}
    total = sum(sizes.values())
    # The last one used may be in a worker's hands, whose result is void if the take is read anew.
    for slot in sorted(sizes, key=lambda slot: slot.used)[:-1]:
        if total > budget and slot not in kept:
            slot.release()
            total -= sizes[slot] if slot.take is None else 0
    for entry in entries:
        entry.drop_stale_copy()


def _size(slot: Slot) -> int:
    """At most: curves that it shares with another state are counted in both."""
    take = slot.take
    return 8 * take.frames * len(take.curves) + (take.analog.values.nbytes if take.analog else 0) if take else 0
