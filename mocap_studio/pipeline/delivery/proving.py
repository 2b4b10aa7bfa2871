"""One take of a delivery: written to a scratch folder, read back from there, and judged. It may run in any process."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp

from mocap_studio.errors import Cancelled, FileError, MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.base import Format, ReadOptions
from mocap_studio.formats.client_file import copies
from mocap_studio.model.take import Take
from mocap_studio.operations.skeleton.renaming import renamed
from mocap_studio.pipeline.delivery.cuts import Cut, cuts, finish_cut
from mocap_studio.pipeline.delivery.originals import not_the_capture
from mocap_studio.pipeline.delivery.resolved_spec import ResolvedSpec
from mocap_studio.pipeline.delivery.way_back import WayBack
from mocap_studio.pipeline.export.closing_frames import closed_for_an_engine
from mocap_studio.pipeline.export.output import OutputSettings, write_output
from mocap_studio.pipeline.export.plan import ExportSettings, output_path
from mocap_studio.progress import Progress, part, silent
from mocap_studio.project.entry import Entry
from mocap_studio.project.source import file_checksum
from mocap_studio.review.conformance import Check, compared
from mocap_studio.review.read_back import counterparts, fidelity
from mocap_studio.review.spec import Spec
from mocap_studio.review.validation import ValidationResult, before_and_after, validate
from mocap_studio.user.error_log import record

TWICE = "would be written more than once. Add {take} or {index} to the naming."


@dataclass(frozen=True)
class Job:
    entry: Entry
    spec: Spec
    terms: ResolvedSpec
    pattern: str
    """The spec's naming, with the take's shot filled in."""
    number: int
    """The {index} of its first file."""
    scratch: Path


@dataclass
class Proof:
    verdicts: list[ValidationResult] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """Checksums, by path within the delivery."""
    drafts: dict[str, Path] = field(default_factory=dict)
    """Where those lie until they are placed."""
    clients: dict[str, str] = field(default_factory=dict)
    """The checksums of the files that they are copies of, by path."""


@dataclass(frozen=True)
class _Written:
    read: Take
    """As read back; for a format that cannot be read, as written."""
    path: Path
    files: list[str]
    checks: list[Check]
    warnings: Sequence[str]


def failure(entry: Entry, error: MocapError) -> ValidationResult:
    """Without the studio's own folders."""
    problem = FileError(error.path.name, error.cause, error.line) if isinstance(error, FileError) else error
    return _of_entry(ValidationResult.of_problem(entry.name, str(problem)), entry)


def prove(job: Job, progress: Progress = silent) -> Proof:
    """A take that cannot be read or written gets a verdict that says so."""
    prover = _Prover(job)
    try:
        for verdict in prover.verdicts(progress):
            prover.proof.verdicts.append(_of_entry(verdict, job.entry))
    except Cancelled:
        raise
    except MocapError as error:
        prover.proof.verdicts.append(failure(job.entry, error))
    except Exception as error:  # a plugin's fault, or no memory for this one take
        record(error)
        told = MocapError(f"Something went wrong ({type(error).__name__}: {error}).")
        prover.proof.verdicts.append(failure(job.entry, told))
    return prover.proof


class _Prover:
    def __init__(self, job: Job) -> None:
        self.proof = Proof()
        self._job, self._spec, self._terms = job, job.spec, job.terms

    def verdicts(self, progress: Progress) -> Iterator[ValidationResult]:
        progress(0)
        entry = self._job.entry
        take = entry.peek(part(progress, 0, 0.1))
        original = replace(entry.original.peek(part(progress, 0.1, 0.1)), name=take.name) if entry.edited else take
        stages, checks = {}, list[Check]()
        if "original" in self._spec.stages:
            if lacking := not_the_capture(original):
                checks.append(lacking)
            else:
                stages["original"] = self._write(original, "original", "", part(progress, 0.1, 0.2))
        if self._spec.approved_only:
            checks.append(compared("Status", take.status, "approved"))
        pieces = list(cuts(take, self._spec))
        for number, cut in enumerate(pieces):
            share = part(part(progress, 0.2, 1), number / len(pieces), (number + 1) / len(pieces))
            verdict = self._verdict(cut, stages, part(share, 0, 0.8))
            yield replace(
                verdict,
                checks=(*verdict.checks, *checks),
                warnings=verdict.warnings + _of_source(entry),
                before=before_and_after(original, cut.take, part(share, 0.8, 1)) if entry.edited else None,
            )

    def _verdict(self, cut: Cut, stages: dict[str, _Written], progress: Progress) -> ValidationResult:
        whole = closed_for_an_engine(cut.take) if self._terms.conversion.engine else cut.take
        meant = finish_cut(whole, self._terms.spec, part(progress, 0, 0.1))
        cleaned = self._write(meant, "cleaned", cut.clip, part(progress, 0.1, 0.5))
        if "markers" in self._spec.stages:
            stages = stages | {"markers": self._write(meant, "markers", cut.clip, part(progress, 0.5, 0.6))}
        way_back = WayBack(cut, meant, cleaned.read, self._terms.spec)
        of_the_file = self._terms.checks(cleaned.read, cleaned.path, self._format("cleaned"), meant)
        checks = [*map(way_back.check, of_the_file), *cut.checks, *map(way_back.check, cleaned.checks)]
        for stage, written in stages.items():
            checks += [replace(check, subject=f"{check.subject} ({stage})", at=None) for check in written.checks]
        every = [cleaned, *stages.values()]
        read = _annotated(cleaned.read, meant, cut.take)
        verdict = validate(read, self._spec, progress=part(progress, 0.6, 1), edited=cut.take)
        return replace(
            verdict,
            rulings=tuple(map(way_back.ruling, verdict.rulings)),
            files=tuple(file for one in every for file in one.files),
            checks=tuple(checks),
            warnings=tuple(dict.fromkeys(warning for one in every for warning in one.warnings)),
        )

    def _format(self, stage: str) -> Format:
        return registry.format_named(self._spec.marker_format if stage == "markers" else self._terms.spec.format)

    def _write(self, take: Take, stage: str, clip: str, progress: Progress) -> _Written:
        """At the take's own rate: the original keeps every frame that was captured."""
        format, job = self._format(stage), self._job
        into = self._spec.into if stage == "cleaned" else ""  # the original may be on another skeleton
        if into:
            client = copies.client_of(take, into, format)
            self.proof.clients[str(client)] = file_checksum(client)
        settings = OutputSettings.converting(format, replace(self._terms.conversion, fps=None), into)
        settings = replace(settings, closes_loops=False)
        format, number = settings.writer or format, job.number + len(self.proof.verdicts)
        path = output_path(ExportSettings(_new_folder(job.scratch), format, job.pattern), job.entry.name, clip, number)
        try:
            (converted,), warnings = write_output([take], path, settings, part(progress, 0, 0.6))
        except FileError as error:
            raise FileError(path.name if error.path.parent == path.parent else error.path, error.cause) from error
        warnings = tuple(text.removeprefix(f"{path}: ") for text in warnings)
        files = self._listed(path.parent, f"{stage}/" if len(set(self._spec.stages)) > 1 else "")
        if format.read is None or (files[1:] and "hierarchy" not in format.holds):  # or it has a file for each joint
            checks = [Check("Reading back", None, f"{format.name} cannot be read as one take, so the take was judged")]
            return _Written(self._terms.seen(converted, format, take), path, files, checks, warnings)
        read = registry.read(path, progress=part(progress, 0.6, 1)).takes[0]
        if read.space.guessed:
            read = registry.overruled(read, ReadOptions(converted.space.cm_per_unit, converted.space.up))
        read = self._terms.seen(read, format, take)
        return _Written(read, path, files, list(fidelity(read, take, format, self._spec.tolerance)), warnings)

    def _listed(self, folder: Path, prefix: str) -> list[str]:
        """Some formats write several files."""
        drafts = {prefix + file.name: file for file in sorted(folder.iterdir())}
        for name, draft in drafts.items():
            if name.casefold() in map(str.casefold, self.proof.files):
                raise FileError(name, TWICE)
            self.proof.files[name], self.proof.drafts[name] = file_checksum(draft), draft
        return list(drafts)


def _new_folder(scratch: Path) -> Path:
    try:
        return Path(mkdtemp(dir=scratch))
    except OSError as error:
        raise FileError.failed(scratch, "written", error) from error


def _of_entry(verdict: ValidationResult, entry: Entry) -> ValidationResult:
    """So that the report can tell takes of one name apart."""
    return replace(verdict, source=entry.source.path if entry.source else None, take=entry.name)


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
