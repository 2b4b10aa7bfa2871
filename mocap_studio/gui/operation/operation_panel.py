"""The open operation: its parameters, a live preview, and Apply."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from inspect import getdoc
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.editor import Editor, Request
from mocap_studio.gui.core.key_hints import KeyHint, key
from mocap_studio.gui.core.saved_menu import SavedButton
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.fields import Text
from mocap_studio.gui.operation.form_and_report import FormAndReport
from mocap_studio.gui.operation.parameter_form import ParameterForm
from mocap_studio.gui.operation.report import Report
from mocap_studio.gui.operation.scope_form import ScopeForm, selection_for
from mocap_studio.gui.operation.step_form import StepForm
from mocap_studio.gui.widgets.basic import box, label, plain_tip
from mocap_studio.gui.widgets.elided_label import ElidedLabel
from mocap_studio.maths.spans import Span
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Step, Take
from mocap_studio.operations.cleanup.auto_clean import AutoClean
from mocap_studio.operations.cleanup.rejecting import toggled
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import parameters_of
from mocap_studio.operations.core.steps import from_values, to_text, to_values, within_scope
from mocap_studio.operations.history.replay import parameters_by_key
from mocap_studio.project.entry import Entry
from mocap_studio.user.preferences import Preferences
from mocap_studio.wording import frames_text

_FINDING_MARGIN_SECONDS = 0.1
"""Room for a feather, or for a repair to see what is sound."""
ROOM_UNDER_FORM = 230
"""Pixels for a usual report and the buttons."""


def at_playhead(operation: Operation, frame: int) -> Operation:
    """And without what was about the frames of its last use, such as a rejected repair."""
    timed = (p for p in parameters_of(type(operation)) if p.playhead or (p.frames and p.hidden))
    return replace(operation, **{p.name: frame if p.playhead else p.default for p in timed})


def _within_limits(step: Step) -> dict[str, Any]:
    """A step that lost its frames has some before the take's first."""
    timed = {key for key, one in parameters_by_key(step).items() if one.frames and one.low == 0}
    return {key: max(v, 0) if key in timed and isinstance(v, int) else v for key, v in step.parameters.items()}


class OperationPanel(QWidget):
    open_changed = Signal(bool)

    def __init__(self, session: Session, editor: Editor, preferences: Preferences) -> None:
        super().__init__()
        self.session, self.editor = session, editor
        self.form: ParameterForm | None = None
        self.step: StepForm | None = None
        """Set while the form is that of a step of the history."""
        self.counterpart: Callable[[type[Operation]], type[Operation]] = lambda declaration: declaration
        self.aimed: Callable[[Operation], Operation] = lambda operation: operation
        """With these two, a view makes a command act on what that view shows."""
        self.is_borrowed: Callable[[], bool] = lambda: False
        """Whether the settings are for one finding, and so not the user's own to come back to."""
        self._last_used: dict[str, Operation] = {}
        self._previewing: tuple[Take, Request] | None = None
        self._lent: tuple[Entry | None, Span | None] | None = None
        """The range that a finding gave the open operation."""
        self._refusal = ""
        """Why the last preview failed."""
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._preview)

        self.title, self.help = label(tone="title"), label(tone="muted", wrap=True)
        self.presets = SavedButton(preferences, "preset", self._preset_to_save, self._use_preset)
        self.scope, self.report = ScopeForm(session), Report(session)
        self.apply_button, self.cancel_button = QPushButton("Apply"), QPushButton("Cancel")
        self.apply_button.setProperty("primary", True)
        for button, default in ((self.apply_button, "Return"), (self.cancel_button, "Esc")):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            KeyHint(button, button.setToolTip, partial(key, default))
        self._form_place = box(QVBoxLayout())
        self.range = ElidedLabel()
        """The form's own row for it may be scrolled out of sight."""
        self.range.setProperty("tone", "warning")
        heading = box(QHBoxLayout(), self.title, self.range, self.presets, spacing=0)
        heading.setStretch(1, 1)
        self._page = box(QVBoxLayout(), heading, self.help, self._form_place, self.scope, None, margin=8, spacing=8)
        buttons = box(QHBoxLayout(), self.cancel_button, self.apply_button, margin=8)
        self._halves = FormAndReport(self._page, self.report)
        box(QVBoxLayout(self), self._halves, buttons, spacing=0)

        self.apply_button.clicked.connect(self.apply)
        self.cancel_button.clicked.connect(self.cancel)
        self.open_changed.connect(self._take_range_back)
        self.scope.changed.connect(self._soon.start)
        self.report.alternative_chosen.connect(self.start)
        self.report.places.toggled.connect(self._toggle_repair)
        editor.previewed.connect(self._show_outcome)
        session.entry_changed.connect(lambda entry: self.cancel() if self.step and entry is session.entry else None)
        session.chosen_changed.connect(self._show_count)
        session.current_changed.connect(self._preview_again)

    @property
    def is_open(self) -> bool:
        return self.form is not None

    @property
    def wanted_height(self) -> int:
        return self._page.sizeHint().height() + ROOM_UNDER_FORM

    def open(self, declaration: type[Operation]) -> None:
        """With the settings that it had last time, or has now if it is open."""
        declaration = self.counterpart(declaration)
        if declaration.immediate:
            self.editor.perform(at_playhead(declaration(), self.session.playhead), self.session.selection)
            return
        if declaration.sweeping and self.session.visiting:
            self.session.select_joints(())
        self._frame_the_finding(declaration)
        last = self._last_used.get(declaration.name) if declaration.remembered else None
        take = self.session.take
        last = self._with_last_sources(last or (declaration() if take is None else declaration.opening_on(take)))
        if self.form and self.form.declaration is declaration and not self.step and (request := self._request()):
            last = request.operation
        self.start(self.aimed(at_playhead(last, self.session.playhead)))

    def start(self, operation: Operation) -> None:
        if self.form is not None and self.form.declaration is type(operation) and not self.step:
            self.form.show_operation(operation)
        else:
            self._show_form(operation)

    def _frame_the_finding(self, declaration: type[Operation]) -> None:
        """An edit of the joint that a finding led to starts on that finding's frames, for as long as it is open."""
        session, place = self.session, self.session.visited
        on_joints = Scope.JOINTS in declaration.scope and Scope.RANGE in declaration.scope and not declaration.reframes
        if not (on_joints and session.visiting and session.take and place and place.timed):
            return
        margin = round(_FINDING_MARGIN_SECONDS * session.take.fps) if place.end - place.start < session.take.fps else 0
        if not session.selection.has_range and place.start - margin <= session.playhead <= place.end + margin:
            margin = margin if declaration.guarded or Scope.FEATHER in declaration.scope else 0
            session.select_range((place.start - margin, place.end + margin))
            self._lent = session.entry, session.span

    def _take_range_back(self, is_open: bool) -> None:
        if self._lent and not is_open:
            (entry, span), self._lent = self._lent, None
            if entry is self.session.entry and entry and entry.range == span:
                self.session.select_range(None)
            elif entry and entry.range == span:
                entry.range = None, None

    def open_step(self, number: int) -> None:
        """The settings of a step of the current take's history. The preview replays the later ones."""
        if (take := self.session.take) is None:
            return
        step = take.history[number - 1]
        try:
            operation, selection = from_values(step.operation, _within_limits(step))
        except MocapError as error:
            self.session.complain(str(error))
            return
        if self.is_open:
            self.cancel()
        self._show_form(operation, (number, selection))

    def _show_form(self, operation: Operation, step: tuple[int, Selection] | None = None) -> None:
        self._drop_form()
        self.form = ParameterForm(operation, self.session, of_a_step=step is not None)
        self.form.changed.connect(self._soon.start)
        self._form_place.addWidget(self.form)
        self.form.setVisible(bool(self.form.fields))
        if step:
            self.step = StepForm(step[0], self.form, step[1])
            self.step.changed.connect(self._soon.start)
            self._form_place.addWidget(self.step)
        self.scope.setVisible(not step)
        text = getdoc(operation) or ""
        self.title.setText(f"Step {step[0]}: {operation.label}" if step else operation.label)
        self.help.setText(" ".join(text.split("\n\n")[0].split()))
        self.help.setToolTip(plain_tip("\n\n".join(" ".join(part.split()) for part in text.split("\n\n"))))
        self.presets.key = f"presets/{operation.name}"
        self.presets.setVisible(bool(self.form.fields) and not step)
        self.report.show_text("Working…", "muted")
        self.scope.set_scope(operation.scope)
        self._show_count()
        self._halves.show_top()
        self.open_changed.emit(True)
        first = next(iter(self.form.fields.values()), None)
        if isinstance(first, Text):
            first.setFocus()

    def apply(self) -> None:
        if (focused := QApplication.focusWidget()) and self.isAncestorOf(focused):
            focused.clearFocus()  # commits a half-typed number
        if (request := self._request()) is not None:
            if self._is_refused(request):
                self.session.complain(self._refusal)
                return
            entries = None if self.step else self.session.chosen
            if not self.is_borrowed() and not self.step:
                self._last_used.pop(request.operation.name, None)  # the latest comes last
                self._last_used[request.operation.name] = request.operation
            self._drop_form()
            self.editor.perform(request.operation, request.selection, entries)
            self.open_changed.emit(False)

    def cancel(self) -> None:
        self._drop_form()
        self.editor.cancel_preview()
        self.open_changed.emit(False)

    def repeat(self) -> None:
        """The last operation again, on what is selected now."""
        if (last := self.editor.last) is None:
            self.session.say("There is no operation to repeat yet.")
            return
        self.cancel()
        selection = replace(selection_for(last.operation.scope, self.session), feather=last.selection.feather)
        self.editor.perform(at_playhead(last.operation, self.session.playhead), selection, self.session.chosen)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A text field keeps Enter from the window's shortcuts, and passes it up to here."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.apply()
        else:
            super().keyPressEvent(event)

    def _is_refused(self, request: Request) -> bool:
        """The form then stays open, to be corrected. Other selected takes might accept it."""
        settled = self._previewing == (self.session.take, request) and not self.session.queue.busy
        return settled and bool(self._refusal) and len(self.session.chosen) == 1

    def _with_last_sources(self, operation: Operation) -> Operation:
        """Operations that borrow from several takes, as synthesis and then texturing, go on with the same ones."""
        for wanted in parameters_of(type(operation)):
            if wanted.kind is OtherTake and wanted.many and wanted.suggested:
                kin = (used for used in reversed(self._last_used.values()) if used.group == operation.group)
                sources = next(filter(None, (getattr(used, wanted.name, ()) for used in kin)), ())
                if isinstance(sources, tuple) and sources:
                    operation = replace(operation, **{wanted.name: sources})
        return operation

    def _drop_form(self) -> None:
        for form in filter(None, (self.form, self.step)):
            form.hide()
            form.deleteLater()
        self.form = self.step = self._previewing = None

    def _toggle_repair(self, place: Place) -> None:
        if self.form is not None and isinstance(operation := self.form.operation(), AutoClean):
            self.form.show_operation(replace(operation, reject=toggled(operation.reject, place)))

    def _request(self) -> Request | None:
        if self.form is None:
            return None
        try:
            if self.step:
                return Request(self.step.operation(), Selection())
            return Request(self.form.operation(), within_scope(self.form.declaration, self.scope.selection()))
        except MocapError as error:
            self._previewing = None
            self.editor.cancel_preview()
            self.report.show_text(str(error), "error")
            return None

    def _preview_again(self) -> None:
        if self.step:
            self.cancel()
        self._previewing = None
        self._soon.start()

    def _preview(self) -> None:
        take, request = self.session.take, self._request()
        span = request.selection.span(take) if take and request and request.selection.has_range else None
        self.range.set_texts(*((frames_text(*span), f"{span[0]}–{span[1]}") if span else ("", "")))
        if take is None:
            self.report.show_text(self.session.empty_text, "muted")
        elif request is not None and (take, request) != self._previewing:
            self._previewing = (take, request)
            self.title.setToolTip(plain_tip(f"--do '{to_text(request.operation, request.selection)}'"))
            self.editor.preview(request.operation, request.selection)

    def _show_outcome(self, outcome: Result | str) -> None:
        self._refusal = outcome if isinstance(outcome, str) else ""
        if isinstance(outcome, str):
            self.report.show_text(outcome, "warning")
        else:
            alone = self.step is not None or len(self.session.chosen) == 1
            self.report.show_result(
                outcome, rejectable=alone and bool(self.form and self.form.declaration is AutoClean)
            )

    def _show_count(self) -> None:
        count = 1 if self.step else len(self.session.chosen)
        self.apply_button.setText(f"Apply to {count} takes" if count > 1 else "Apply")

    def _preset_to_save(self) -> dict[str, Any] | None:
        if (request := self._request()) is None:
            return None
        values = to_values(request.operation, Selection())
        return {p.key: values[p.key] for p in parameters_of(type(request.operation)) if not p.playhead}

    def _use_preset(self, values: dict[str, Any]) -> None:
        if self.form is not None:
            try:
                self.start(at_playhead(from_values(self.form.declaration.name, values)[0], self.session.playhead))
            except MocapError as error:
                self.session.complain(f"That preset cannot be used. {error}")
