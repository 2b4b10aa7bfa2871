"""Buffer curves: a snapshot of some curves, to compare with and to swap back in."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.editor import Editor, Request
from mocap_studio.gui.curves.editing.clipboard import MOST_SAMPLES, CopiedSamples
from mocap_studio.gui.curves.traces.content import Content
from mocap_studio.gui.curves.traces.traces import ChannelTrace, Trace
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.curves.common import unit_size
from mocap_studio.operations.curves.swap import SwapBuffer, SwapBufferKeys
from mocap_studio.progress import Progress
from mocap_studio.project.entry import Entry
from mocap_studio.wording import plural


@dataclass(frozen=True)
class _Swap:
    """The last one, with the buffers that go with the entry's revision before it and after it."""

    entry: Entry
    after: int
    buffers: dict[int, dict[ChannelTrace, Take]]


class Buffers(QObject):
    """They last until another take is current. While the take has other frames or joints, they wait out of sight."""

    taken = Signal()

    def __init__(self, content: Content, editor: Editor) -> None:
        super().__init__(content)
        self.content, self.editor, self.session = content, editor, editor.session
        self._takes: dict[Trace, Take] = {}
        """For each curve, the take as it was at its snapshot."""
        self._swapping: tuple[Take, int, dict[ChannelTrace, Take]] | None = None
        """The take, its revision and the buffers of the swap that is under way."""
        self._again = False
        """The user has asked meanwhile to swap back."""
        self._last: _Swap | None = None
        self.session.current_changed.connect(self._forget)
        self.session.entry_changed.connect(self._follow_undo)
        editor.applied.connect(self._swapped)
        self.show(True)

    def show(self, on: bool) -> None:
        self.content.buffered = self._snapshot_of if on else lambda trace: None
        self.content.refresh()

    def snapshot(self) -> None:
        if (take := self.session.take) is None or not (traces := [t for t in self._targets() if t.read(take)]):
            self.session.say("Select a joint first: a snapshot is of its own curves.", "warning")
            return
        self._takes.update(dict.fromkeys(traces, take))
        self._last = None
        self.taken.emit()
        self.content.refresh()
        self.session.say(f"Took a snapshot of {plural(len(traces), 'curve')}.")

    def swap(self) -> None:
        """Swapping straight back undoes the step, which would otherwise hide all earlier edits of these curves."""
        if self._swapping and self.session.queue.busy:
            self._again = not self._again
            return
        entry, take, layer = self.session.entry, self.session.take, self.session.selection.layer
        kept = {trace: then for trace in self._targets() if (then := self._snapshot_of(trace))}
        if entry is None or take is None or not kept:
            self.session.say("These curves have no buffer yet. Take a snapshot first.", "warning")
            return
        last = self._last
        if last and entry.revision == last.after and entry.undo.done and kept.keys() == last.buffers[last.after].keys():
            self.session.document.undo(entry)
            self.session.say("Swapped back. The history is as it was.")
            return
        self._swapping, self._again = (take, entry.revision, kept), False

        def done(request: Request | None) -> None:
            if request is None:
                self._swapping = None
                self.session.say("The curves are the same as their buffers.")
            elif take is self.session.take:
                self.editor.perform(request.operation, request.selection)

        work: Callable[[Progress], Request | None] = partial(_putting_back, take, kept, layer)
        self.session.queue.submit("Swapping with the buffer", work, done, self.session.complain)

    def _swapped(self, result: Result) -> None:
        swapping, self._swapping, entry = self._swapping, None, self.session.entry
        if not (swapping and entry and result.label == SwapBuffer.label):
            return
        take, revision, kept = swapping
        if result.take.history[:-1] == take.history:
            buffers = {revision: kept, entry.revision: dict.fromkeys(kept, take)}
            self._last = _Swap(entry, entry.revision, buffers)
            self._follow_undo(entry)
            if self._again:
                self.swap()

    def _follow_undo(self, entry: Entry) -> None:
        if self._last and entry is self._last.entry and entry.revision in self._last.buffers:
            self._takes.update(self._last.buffers[entry.revision].items())
            self.content.refresh()

    def _forget(self) -> None:
        self._takes.clear()
        self._last = self._swapping = None

    def _targets(self) -> list[ChannelTrace]:
        return [trace for trace in self.content.picked or self.content.visible if isinstance(trace, ChannelTrace)]

    def _snapshot_of(self, trace: Trace) -> Take | None:
        then, now = self._takes.get(trace), self.session.shown
        if then is None or now is None or (then.frames, then.timebase) != (now.frames, now.timebase):
            return None
        return then if then.space == now.space and then.skeleton == now.skeleton else None


def _putting_back(take: Take, kept: dict[ChannelTrace, Take], layer: str | None, progress: Progress) -> Request | None:
    """The step holds the values themselves, so that it replays without the buffer. None if nothing differs."""
    kept = {trace: then for trace, then in kept.items() if _differs(trace, take, then)}
    keyed = {trace: keys for trace, then in kept.items() if (keys := trace.keys(then)) is not None}
    if kept and len(keyed) == len(kept):
        sizes = (unit_size(take, trace.channel) for trace in keyed)
        tables = [np.column_stack(keys.columns) * [1, size, size, size, 1] for keys, size in zip(keyed.values(), sizes)]
        _check_size(len(numbers := np.concatenate(tables).ravel()))
        names, counts = tuple(trace.key for trace in keyed), tuple(map(len, tables))
        return Request(SwapBufferKeys(names, counts, tuple(numbers.tolist()), whole=True), Selection(layer=layer))
    rows = {trace.channel: then.curves[trace.channel] for trace, then in kept.items()}
    differing = {c: np.flatnonzero((row != take.curves[c]) & ~np.isnan(row)) for c, row in rows.items()}
    if not (differing := {channel: frames for channel, frames in differing.items() if len(frames)}):
        return None
    first, last = min(f[0] for f in differing.values()), max(f[-1] for f in differing.values())
    _check_size(len(differing) * (last - first + 1))
    channels = list(differing)
    copied = CopiedSamples.of(take.with_curves(rows), channels, (first, last))
    return Request(SwapBuffer(**vars(copied.paste(channels, [], int(first), join=False))), Selection())


def _differs(trace: ChannelTrace, now: Take, then: Take) -> bool:
    new, old = trace.keys(now), trace.keys(then)
    if old is not None:
        return new is None or not old.same_as(new)
    return not np.array_equal(now.curves[trace.channel], then.curves[trace.channel], equal_nan=True)


def _check_size(count: int) -> None:
    if count > MOST_SAMPLES:
        raise MocapError(f"{count:,} values differ, and a swap holds {MOST_SAMPLES:,}. Select fewer curves.")
