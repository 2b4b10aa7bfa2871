"""`apply`, and `convert`, which is `apply` with no steps."""

from __future__ import annotations

import shlex
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from mocap_studio.cli import console, outputs
from mocap_studio.cli.reading import read_input, read_options
from mocap_studio.errors import MocapError
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import rate_text
from mocap_studio.operations.core import steps
from mocap_studio.operations.core.base import Operation, Result
from mocap_studio.operations.core.steps import split
from mocap_studio.pipeline.export.output import OutputSettings, write_output
from mocap_studio.pipeline.export.replacing import Protection
from mocap_studio.pipeline.recipes import recipe as recipes
from mocap_studio.pipeline.recipes.references import files_named, resolved_step
from mocap_studio.project.document import Document
from mocap_studio.project.file.archive import ProjectFile, is_project
from mocap_studio.wording import plural

_LISTED_PLACES = 20


@dataclass
class _Report:
    """Printed only once the files are written, so that a closed pipe cannot cost the work."""

    lines: list[str] = field(default_factory=list)
    steps: list[dict[str, Any]] = field(default_factory=list)
    outputs: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    due: dict[str, list[dict[str, str]]] = field(default_factory=dict)
    """By operation: the follow-ups that no later step has done."""

    def warn(self, messages: Sequence[str]) -> None:
        console.warn(messages)
        self.warnings += messages

    def add_step(self, label: str, take: Take, operation: Operation, selection: Selection, result: Result) -> None:
        others = [{"label": one.label, "do": steps.to_text(one.operation, selection)} for one in result.alternatives]
        self.lines += [f"{label}: {result.report}", *(f"  {place}" for place in result.places[:_LISTED_PLACES])]
        if len(result.places) > _LISTED_PLACES:
            self.lines.append(f"  and {len(result.places) - _LISTED_PLACES} more; --json lists all")
        self.lines += [f"  {other['label']}: --do {shlex.quote(other['do'])}" for other in others]
        follow_ups = [
            {"label": one.label, "do": steps.to_text(one.operation, Selection())} for one in result.follow_ups
        ]
        self.due.pop(operation.name, None)
        for one, offer in zip(result.follow_ups, follow_ups):
            self.due.setdefault(one.operation.name, []).append(offer)
        self.warn([f"{label}: {warning}" for warning in result.warnings])
        moved = result.movement
        self.steps.append(
            {
                "take": take.name,
                "operation": operation.name,
                "parameters": steps.to_values(result.resolved or operation, selection),
                "report": result.report,
                "moved": moved and {"cm": moved.distance, "joint": moved.joint, "frame": moved.frame},
                "places": [asdict(place) for place in result.places],
                "alternatives": others,
                "follow_ups": follow_ups,
            }
        )

    def add_follow_ups(self) -> None:
        offers = (offer for alike in self.due.values() for offer in alike)
        self.lines += dict.fromkeys(f"{offer['label']}: add --do {shlex.quote(offer['do'])}" for offer in offers)

    def add_output(self, path: Path, take: Take) -> None:
        frames = plural(take.frames, "frame")
        self.lines.append(f"Wrote {path}: {frames} at {rate_text(take.timebase.rate)} fps.")
        self.outputs.append({"file": str(path), "take": take.name, "frames": take.frames, "fps": take.fps})


def run(arguments: Namespace) -> int:
    options = read_options(arguments)
    if arguments.command == "apply" and not (arguments.steps or arguments.recipe):
        raise MocapError("Say what to apply, with --do STEP or --recipe FILE.")
    saved = recipes.read(arguments.recipe) if arguments.recipe else recipes.Recipe(Path(), ())
    recipe = saved.resolved(options, lambda text: console.warn([text]))
    recipe += [resolved_step(*split(text), options, lambda text: console.warn([text])) for text in arguments.steps]
    settings = OutputSettings.of(
        outputs.checked_format(arguments.output, arguments.format), saved.overruled(vars(arguments))
    )
    read = [arguments.recipe, *saved.other_files(), *(f for text in arguments.steps for f in files_named(*split(text)))]
    protection = outputs.protection(arguments, [*read, saved.overruled(vars(arguments)).get("preset")])
    reading = read_input(arguments)
    report = _Report(warnings=list(reading.warnings))
    takes = list(reading.takes)
    for operation, selection in recipe:
        takes = [new for take in takes for new in _edited(take, operation, selection, report, len(takes) > 1)]
    project = ProjectFile(arguments.input).open() if is_project(arguments.input) else Document()
    unread = [entry for entry in project.entries if entry.name in reading.unread and not entry.edited]
    for path, group in outputs.planned(arguments.output, takes, arguments.input, settings.format).items():
        _write(path, group, settings, protection, Document(unread, shots=project.shots), report)
    report.add_follow_ups()
    report.warn(settings.notes)
    if arguments.json:
        console.print_json({"steps": report.steps, "outputs": report.outputs, "warnings": report.warnings})
    else:
        print("\n".join(report.lines))
    return 0


def _edited(take: Take, operation: Operation, selection: Selection, report: _Report, named: bool) -> tuple[Take, ...]:
    from mocap_studio.operations.core import running  # late: `convert` needs no operation

    label = f"{take.name}, {operation.name}" if named else operation.name
    try:
        with console.progress_line(label) as progress:
            result = running.run(operation, take, selection, progress)
    except MocapError as error:
        raise MocapError(f"{label}: {error}") from error
    report.add_step(label, take, operation, selection, result)
    return result.takes


def _write(
    path: Path,
    takes: list[Take],
    settings: OutputSettings,
    protection: Protection,
    rest: Document,
    report: _Report,
) -> None:
    """rest: what a project keeps of its input besides the takes."""
    for take in takes:
        if settings.rests_on_a_guess(take):
            console.tell(f"note: {take.name} was read as {take.space}; --in-units and --in-up overrule that.")
    with console.progress_line(f"Writing {path.name}") as progress:
        written = write_output(
            takes, path, settings, progress, protection=protection, shots=rest.shots, unread=rest.entries
        )
    report.warn(written.warnings)
    for take in written.takes:
        report.add_output(path, take)
