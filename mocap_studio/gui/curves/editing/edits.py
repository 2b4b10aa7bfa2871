"""The edits that take one key: a typed value, bridge, the other Euler solution, copy and paste."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.curves.editing.clipboard import CopiedSamples, KeyClip
from mocap_studio.gui.curves.editing.picking import jumped_stretch
from mocap_studio.gui.curves.tools import Tools
from mocap_studio.gui.curves.traces.content import Content
from mocap_studio.gui.curves.traces.layer_traces import NO_SAMPLES
from mocap_studio.gui.curves.traces.traces import ChannelTrace, Trace
from mocap_studio.maths.spans import Span
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.operations.curves.other_euler import OtherEuler
from mocap_studio.operations.curves.values import Offset, Scale, SetValue
from mocap_studio.operations.keys.adding import DeleteKeys, InsertKeys
from mocap_studio.operations.keys.editing import MoveKeys, ScaleKeys, SetKeyValue, SetTangents, TangentName
from mocap_studio.wording import plural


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


def _for_keys(typed: Operation) -> Operation:
    if isinstance(typed, Offset):
        return MoveKeys(amount=typed.amount)
    if isinstance(typed, Scale):
        return ScaleKeys(value=typed.factor)
    assert isinstance(typed, SetValue)
    return SetKeyValue(typed.value)


def _channels(traces: list[Trace]) -> list[Channel]:
    return [trace.channel for trace in traces if isinstance(trace, ChannelTrace)]


class Edits:
    def __init__(self, content: Content, editor: Editor, tools: Tools) -> None:
        self.content, self.editor, self.session, self.tools = content, editor, editor.session, tools
        self.clip: CopiedSamples | KeyClip | None = None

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
            if self._all_keyed(self.typing_targets):
                self._edit_keys(_for_keys(typed_operation(text)), self.typing_targets)
            else:
                self._perform(typed_operation(text), self.typing_targets)

    def insert_keys(self) -> None:
        self._edit_keys(InsertKeys(self.session.playhead), self.content.picked or self.content.visible)

    def set_tangents(self, mode: TangentName) -> None:
        self._edit_keys(SetTangents(mode), self.content.picked or self.content.visible)

    def delete(self) -> None:
        """Keys go; samples are bridged."""
        traces = self.content.picked or self.content.visible
        if not self._all_keyed(traces):
            self.bridge()
        elif self.content.picked or self.content.span:
            self._edit_keys(DeleteKeys(), traces)
        else:
            self.session.say("Select the keys to delete first: click one, or drag a box round some.", "warning")

    def _all_keyed(self, traces: list[Trace]) -> bool:
        return bool(traces) and self.content.keyed(traces) == traces

    def _edit_keys(self, operation: Operation, traces: list[Trace]) -> None:
        if keyed := self.content.keyed(traces):
            self.editor.perform(self.tools.held(operation), self.content.key_selection(keyed, self.span))
        else:
            self.session.say(
                "These curves have samples, not keys. Curves › Keys › Reduce makes keys of them.", "warning"
            )

    def bridge(self) -> None:
        with self._explained():
            if self.content.span is None:
                raise MocapError("Select the samples to cut first: drag a box round them, or Shift+drag a range.")
            self._perform(Bridge(), self.content.picked or self.content.visible)

    def other_euler(self) -> None:
        """On the range; without one, or with a single frame, on the stretch between the jumps on either side."""
        take, span = self.session.take, self.content.span
        joints = tuple(dict.fromkeys(trace.group for trace in self.content.picked or self.content.visible))
        with self._explained():
            if self.session.layer is not None:
                raise MocapError("A layer holds no Euler angles. Choose the capture in the layer list.")
            if take is None or not joints:
                raise MocapError("Select a joint first.")
            if span is None or span[0] == span[1]:
                stretches = {joint: jumped_stretch(take, joint, self.span[0]) for joint in joints}
                span = min(filter(None, stretches.values()), key=lambda span: span[1] - span[0], default=span)
                joints = tuple(joint for joint in joints if stretches[joint] == span) or joints
            if span is None:
                raise MocapError("These curves do not flip. Select the range that is to get its other solution.")
            self.editor.perform(OtherEuler(), Selection(joints, start=span[0], end=span[1]))

    def copy(self) -> None:
        take, channels = self.session.shown, _channels(self.content.picked or self.content.visible)
        if take is not None and self._all_keyed(traces := self.content.picked or self.content.visible):
            with self._explained():
                self.clip = KeyClip.of(take, self.content.key_selection(traces, self.span))
                self.session.say(f"Copied {plural(len(self.clip), 'key', commas=True)}.")
        elif take is not None and channels:
            with self._explained():
                self.clip, (start, end) = CopiedSamples.of(take, channels, self.span), self.span
                what = str(channels[0]) if len(channels) == 1 else f"{len(channels)} curves"
                self.session.say(f"Copied {what}, " + (f"frames {start}–{end}." if end > start else f"frame {end}."))

    def paste(self, join: bool) -> None:
        with self._explained():
            if self.clip is None:
                raise MocapError("Nothing has been copied yet.")
            shown, picked = _channels(self.content.visible), _channels(self.content.picked)
            frame, take = self.session.playhead, self.session.shown
            if isinstance(self.clip, KeyClip):
                if take is not None:
                    pasting = self.clip.paste(shown, picked, frame, join, take.fps)
                    self.editor.perform(pasting, self.content.key_selection([], None))
            elif self.session.layer is not None:
                raise MocapError(NO_SAMPLES)
            else:
                self.editor.perform(self.tools.held(self.clip.paste(shown, picked, frame, join)), Selection())

    def _perform(self, operation: Operation, traces: list[Trace]) -> None:
        if not traces:
            raise MocapError("Select samples first: click one, or drag a box round some.")
        request = traces[0].edit(operation, traces, self.span)
        self.editor.perform(self.tools.held(request.operation), request.selection)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except MocapError as error:
            self.session.say(str(error), "warning")
