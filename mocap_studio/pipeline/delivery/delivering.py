"""Writes takes to a spec, reads the files back, and judges those. One take's failure does not stop the others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from mocap_studio.errors import Cancelled, FileError, MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.base import Format, ReadOptions
from mocap_studio.formats.client_file import copies
from mocap_studio.model.take import Take
from mocap_studio.operations.skeleton.renaming import renamed
from mocap_studio.pipeline.delivery.cuts import Cut, cuts, finish_cut
from mocap_studio.pipeline.delivery.folder import REPORT, DeliveryFolder
from mocap_studio.pipeline.delivery.resolved_spec import ResolvedSpec
from mocap_studio.pipeline.export.output import OutputSettings
from mocap_studio.pipeline.export.plan import ExportSettings, output_path
from mocap_studio.progress import Progress, part, silent
from mocap_studio.project.entry import Entry
from mocap_studio.project.shot_list.shots import ShotList
from mocap_studio.review.conformance import Check, compared, some
from mocap_studio.review.read_back import counterparts, fidelity
from mocap_studio.review.report import tally, write_report
from mocap_studio.review.spec import Spec
from mocap_studio.review.validation import ValidationResult, before_and_after, validate
from mocap_studio.shots.file_names import ShotNames
from mocap_studio.user.error_log import record


@dataclass(frozen=True)
class _Written:
    read: Take
    """As read back; for a format that cannot be read, as written."""
    path: Path
    files: list[str]
    checks: list[Check]
    warnings: Sequence[str]


class Delivery:
    """Holds the takes as they were when it was made, so that it can run on any thread."""

    def __init__(
        self,
        spec: Spec,
        entries: Sequence[Entry],
        folder: Path,
        sources: Sequence[Path] = (),
        shots: ShotList | None = None,
    ) -> None:
        """sources: files that must not be replaced, besides those of these takes."""
        self.spec, self.folder, self.report = spec, folder, folder / REPORT
        self.verdicts: list[ValidationResult] = []
        self.problems: list[str] = []
        """What fails the delivery as a whole."""
        self.warnings: list[str] = []
        self._shots = ShotNames(shots or ShotList())
        self._entries = [replace(entry) for entry in entries]
        self._sources = [*sources, *(entry.source.path for entry in entries if entry.source)]

    @property
    def passed(self) -> bool:
        return not self.problems and all(verdict.passed for verdict in self.verdicts)

    def summary(self) -> str:
        return " ".join([tally(self.verdicts), *self.problems, *self.warnings])

    def as_json(self) -> dict[str, Any]:
        takes = [verdict.as_json() | {"files": verdict.files} for verdict in self.verdicts]
        return {"passed": self.passed, "problems": self.problems, "spec": self.spec.name, "takes": takes}

    def run(self, progress: Progress = silent) -> None:
        """If it is stopped, the manifest and report still tell what the folder holds, and that it is incomplete."""
        self._terms = ResolvedSpec.of(self.spec)
        if not self._terms.spec.format:
            raise MocapError("The spec needs a format or a preset.")
        if not self._entries:
            raise MocapError("There is nothing to deliver.")
        self._shots.check(self.spec.naming)
        self._out = DeliveryFolder(self.folder, self._sources)
        done, total = 0, len(self._entries)
        try:
            for entry in self._entries:
                self._deliver_or_fail(entry, part(progress, done / total, (done + 1) / total))
                done += 1
        finally:
            if done < total:
                self.problems.append(f"The delivery was stopped after {done} of {total} takes.")
            if old := list(self._out.left_over):
                self.warnings.append(f"The folder still holds files of an earlier delivery: {some(old)}.")
            self._out.write_manifest({"made": datetime.now().astimezone().isoformat("T", "seconds"), **self.as_json()})
            remarks = self.problems, self.warnings
            write_report(self.report, "Delivery", self._terms.spec, self.verdicts, self._out.checksums, *remarks)

    def _deliver_or_fail(self, entry: Entry, progress: Progress) -> None:
        try:
            for verdict in self._deliver(entry, progress):
                self.verdicts.append(verdict)
        except Cancelled:
            raise
        except MocapError as error:
            problem = FileError(error.path.name, error.cause, error.line) if isinstance(error, FileError) else error
            self.verdicts.append(ValidationResult.of_problem(entry.name, str(problem)))
        except Exception as error:  # a plugin's fault, or no memory for this one take
            record(error)
            problem_text = f"Something went wrong ({type(error).__name__}: {error})."
            self.verdicts.append(ValidationResult.of_problem(entry.name, problem_text))

    def _deliver(self, entry: Entry, progress: Progress) -> Iterator[ValidationResult]:
        progress(0)
        take = entry.peek(part(progress, 0, 0.1))
        original = replace(entry.original.peek(part(progress, 0.1, 0.1)), name=take.name) if entry.edited else take
        stages = {}
        if "original" in self.spec.stages:
            stages["original"] = self._write(original, "original", entry.name, "", part(progress, 0.1, 0.2))
        pieces = list(cuts(take, self.spec))
        for number, cut in enumerate(pieces):
            share = part(part(progress, 0.2, 1), number / len(pieces), (number + 1) / len(pieces))
            verdict = self._deliver_cut(cut, entry.name, stages, part(share, 0, 0.8))
            checks = (compared("Status", take.status, "approved"),) if self.spec.approved_only else ()
            yield replace(
                verdict,
                checks=verdict.checks + checks,
                warnings=verdict.warnings + _of_source(entry),
                before=before_and_after(original, cut.take, part(share, 0.8, 1)) if entry.edited else None,
            )

    def _deliver_cut(self, cut: Cut, name: str, stages: dict[str, _Written], progress: Progress) -> ValidationResult:
        meant = finish_cut(cut.take, self._terms.spec, part(progress, 0, 0.1))
        cleaned = self._write(meant, "cleaned", name, cut.clip, part(progress, 0.1, 0.5))
        if "markers" in self.spec.stages:
            stages = stages | {"markers": self._write(meant, "markers", name, cut.clip, part(progress, 0.5, 0.6))}
        checks = [*self._terms.checks(cleaned.read, cleaned.path, self._format("cleaned")), *cut.checks]
        checks += cleaned.checks
        checks += [replace(c, subject=f"{c.subject} ({stage})") for stage, one in stages.items() for c in one.checks]
        every = [cleaned, *stages.values()]
        return replace(
            validate(
                _annotated(cleaned.read, meant, cut.take), self.spec, progress=part(progress, 0.6, 1), edited=cut.take
            ),
            files=tuple(file for one in every for file in one.files),
            checks=tuple(checks),
            warnings=tuple(dict.fromkeys(warning for one in every for warning in one.warnings)),
        )

    def _format(self, stage: str) -> Format:
        return registry.format_named(self.spec.marker_format if stage == "markers" else self._terms.spec.format)

    def _write(self, take: Take, stage: str, name: str, clip: str, progress: Progress) -> _Written:
        """At the take's own rate: the original keeps every frame that was captured."""
        format, folder = self._format(stage), self.folder / stage if len(set(self.spec.stages)) > 1 else self.folder
        into = self.spec.into if stage == "cleaned" else ""  # the original may be on another skeleton
        if into:
            self._out.protect(copies.client_of(take, into, format))
        settings = OutputSettings.converting(format, replace(self._terms.conversion, fps=None), into)
        format = settings.writer or format
        pattern = self._shots.for_take(self.spec.naming, name)
        path = output_path(ExportSettings(folder, format, pattern), name, clip, len(self.verdicts) + 1)
        files, ((converted,), warnings) = self._out.write(take, path, settings, part(progress, 0, 0.6))
        if format.read is None or (files[1:] and "hierarchy" not in format.holds):  # or it has a file for each joint
            checks = [Check("Reading back", None, f"{format.name} cannot be read as one take, so the take was judged")]
            return _Written(self._terms.seen(converted, format), path, files, checks, warnings)
        read = registry.read(path, progress=part(progress, 0.6, 1)).takes[0]
        if read.space.guessed:
            read = registry.overruled(read, ReadOptions(converted.space.cm_per_unit, converted.space.up))
        read = self._terms.seen(read, format)
        return _Written(read, path, files, list(fidelity(read, take, format, self.spec.tolerance)), warnings)


def _of_source(entry: Entry) -> tuple[str, ...]:
    """The reader's warnings, without the studio's own folders."""
    source = entry.source
    return tuple(text.replace(str(source.path), source.path.name) for text in source.warnings) if source else ()


def _annotated(read: Take, meant: Take, edited: Take) -> Take:
    """With what files do not hold: the editor's corrections, notes and accepted faults."""
    names = counterparts(meant.skeleton.names, read.skeleton.names)
    if read.frames == meant.frames:
        meant = renamed(meant, names)
        read = replace(read, accepted=meant.accepted, notes=meant.notes)
        if len(names) == len(meant.skeleton):
            read = replace(read, roles=meant.roles, contacts=meant.contacts)
    return replace(read, name=edited.name, history=edited.history, status=edited.status)
