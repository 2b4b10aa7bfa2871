"""Checks many files on all cores. Only the results are kept, so memory does not grow with the takes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.model.take import Take
from mocap_studio.pipeline.delivery.resolved_spec import ResolvedSpec
from mocap_studio.pipeline.processes import in_processes
from mocap_studio.project.file.archive import is_project
from mocap_studio.project.storage import read_takes
from mocap_studio.review.conformance import Check, compared
from mocap_studio.review.validation import ValidationResult, validate
from mocap_studio.user.error_log import record


@dataclass(frozen=True)
class CheckedFile:
    path: Path
    verdicts: tuple[ValidationResult, ...] = ()
    warnings: tuple[str, ...] = ()
    problem: str = ""
    """Why it could not be checked."""
    unread: Mapping[str, str] = field(default_factory=dict)
    """As in `Reading`."""


def check_files(
    files: Sequence[Path], options: ReadOptions, terms: ResolvedSpec, illustrated: bool
) -> Iterator[CheckedFile]:
    """In the order given."""
    return in_processes(partial(_checked, options=options, terms=terms, illustrated=illustrated), files)


def _checked(path: Path, options: ReadOptions, terms: ResolvedSpec, illustrated: bool) -> CheckedFile:
    try:
        reading = read_takes(path, options)
        verdicts = tuple(_verdict(take, path, terms, illustrated) for take in reading.takes)
        return CheckedFile(path, verdicts, reading.warnings, unread=reading.unread)
    except MocapError as error:
        return CheckedFile(path, problem=str(error))
    except Exception as error:  # a plugin's fault, or no memory for this one file
        record(error)
        return CheckedFile(path, problem=f"{path}: something went wrong ({type(error).__name__}: {error}).")


def _verdict(take: Take, path: Path, terms: ResolvedSpec, illustrated: bool) -> ValidationResult:
    """A project's takes are not converted yet, so only their faults and status count."""
    spec, checks = terms.spec, list[Check]()
    if is_project(path):
        if spec.approved_only:
            checks.append(compared("Status", take.status, "approved"))
    else:
        format = registry.format_of(path)
        if take.space.up != terms.conversion.mirror:  # or it was not made for that program, and would be upended
            take = terms.seen(take, format)
        checks += terms.checks(take, path, format)
        if spec.handles:
            checks.append(Check("Handles", None, "the file does not say where the action is"))
    return replace(validate(take, spec, illustrated), files=(path.name,), checks=tuple(checks), source=path)
