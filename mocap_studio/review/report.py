"""The report that goes to the client: one HTML file that needs no other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from mocap_studio.formats.atomic import atomic_write
from mocap_studio.installation import RESOURCES
from mocap_studio.review.detectors.registry import kinds
from mocap_studio.review.spec import USUAL_LIMIT, Spec
from mocap_studio.review.validation import ValidationResult, frames_text


def tally(verdicts: Sequence[ValidationResult]) -> str:
    total, passed = len(verdicts), sum(verdict.passed for verdict in verdicts)
    return f"{passed} of {total} {'take passes' if total == 1 else 'takes pass'}."


def write_report(
    path: Path,
    title: str,
    spec: Spec,
    verdicts: Sequence[ValidationResult],
    checksums: Mapping[str, str] = {},
    problems: Sequence[str] = (),
    warnings: Sequence[str] = (),
) -> None:
    """checksums: by the names in the verdicts' `files`. problems: what fails the whole, whatever the verdicts."""
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string((RESOURCES / "report.html").read_text("utf-8"))
    pieces = template.generate(
        title=f"{title}: {spec.name}" if spec.name else title,
        made=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}, Mocap Studio {version('mocap-studio')}",
        passed=not problems and all(verdict.passed for verdict in verdicts),
        tally=tally(verdicts),
        terms=_terms(spec),
        verdicts=verdicts,
        checksums=checksums,
        problems=problems,
        warnings=warnings,
        kinds=kinds(),
        frames_text=frames_text,
    )
    with atomic_write(path) as stream:
        stream.writelines(piece.encode("utf-8", "replace") for piece in pieces)


def _terms(spec: Spec) -> dict[str, str]:
    limits = [
        f"{kind}: {limit if isinstance(limit, str) else f'up to {limit:g}'}" for kind, limit in spec.limits.items()
    ]
    terms = {
        "Preset": Path(spec.preset).stem,
        "Format": spec.format,
        "Rate": f"{spec.fps:g} fps" if spec.fps else "",
        "Units": spec.units,
        "Up axis": spec.up.upper(),
        "Rotation order": spec.order,
        "Skeleton": Path(spec.skeleton).name,
        "File names": (spec.naming if spec.naming != "{take}" else ""),
        "Handles": f"{spec.handles:g} s" if spec.handles else "",
        "T-pose": {"add": "on frame 0", "remove": "none"}.get(spec.t_pose, ""),
        "Stages": (", ".join(spec.stages) if len(spec.stages) > 1 else ""),
        "Findings allowed": "; ".join([*limits, f"{'others: ' if limits else ''}notes and {USUAL_LIMIT}"]),
    }
    return {subject: text for subject, text in terms.items() if text}
