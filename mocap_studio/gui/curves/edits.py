"""The edits that take one key: a typed value, bridge, copy and paste."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from mocap_studio.errors import MocapError
from mocap_studio.gui.curves.clipboard import Clip
from mocap_studio.gui.curves.content import Content
from mocap_studio.gui.curves.traces import ChannelTrace, Trace
from mocap_studio.gui.editor import Editor
from mocap_studio.maths.spans import Span
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.operations.base import Operation
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.operations.curves.values import Offset, Scale, SetValue


def typed_operation(text: str) -> Operation:
    """`12` sets, `+=2` and `-=2` offset, and `*=2` scales about the mean."""
    text = text.replace(" ", "").replace(",", ".").replace("−", "-").removesuffix("°").removesuffix("cm")
    sign = text[:2] if text[:2] in ("+=", "-=", "*=") else ""
    try:
        number = float(text.removeprefix(sign))
    except ValueError:
        raise MocapError("Type a number, or +=, -= or *= and a number.") from None
    if not sign:
        return SetValue(value=number)
    return Scale(factor=number) if sign == "*=" else Offset(amount=number if sign == "+=" else -number)


def _channels(traces: list[Trace]) -> list[Channel]:
    return [trace.channel for trace in traces if isinstance(trace, ChannelTrace)]


class Edits:
    def __init__(self, content: Content, editor: Editor) -> None:
        self.content, self.editor, self.session = content, editor, editor.session
        self.clip: Clip | None = None

    @property
    def typing_targets(self) -> list[Trace]:
        content = self.content
        return content.picked or (content.visible if len(content.visible) == 1 else [])

    @property
    def span(self) -> Span:
        """The range, or else the frame at the playhead."""
        return self.content.span or (self.session.playhead, self.session.playhead)

    def type_value(self, text: str) -> None:
        with self._explained():
            self._perform(typed_operation(text), self.typing_targets)

    def bridge(self) -> None:
        with self._explained():
            if self.content.span is None:
                raise MocapError("Select the samples to cut first: drag a box round them, or Shift+drag a range.")
            self._perform(Bridge(), self.content.picked or self.content.visible)

    def copy(self) -> None:
        take, channels = self.session.shown, _channels(self.content.picked or self.content.visible)
        if take is not None and channels:
            with self._explained():
                self.clip, (start, end) = Clip.of(take, channels, self.span), self.span
                what = str(channels[0]) if len(channels) == 1 else f"{len(channels)} curves"
                self.session.say(f"Copied {what}, " + (f"frames {start}–{end}." if end > start else f"frame {end}."))

    def paste(self, join: bool) -> None:
        with self._explained():
            if self.clip is None:
                raise MocapError("Nothing has been copied yet.")
            shown, picked = _channels(self.content.visible), _channels(self.content.picked)
            self.editor.perform(self.clip.paste(shown, picked, self.session.playhead, join), Selection())

    def _perform(self, operation: Operation, traces: list[Trace]) -> None:
        if not traces:
            raise MocapError("Select samples first: click one, or drag a box round some.")
        request = traces[0].edit(operation, traces, self.span)
        self.editor.perform(request.operation, request.selection)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except MocapError as error:
            self.session.say(str(error), "warning")
