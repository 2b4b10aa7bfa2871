"""The report that goes to the client: one HTML file that needs no other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from importlib.metadata import version
from math import inf
from pathlib import Path

from mocap_studio.formats.atomic import atomic_write
from mocap_studio.installation import RESOURCES
from mocap_studio.private_paths import telling_ends, without_opening_path, without_paths
from mocap_studio.review.explanations import against_the_limit, allowance, kind_named
from mocap_studio.review.findings import SEVERITIES
from mocap_studio.review.spec import Spec
from mocap_studio.review.validation import FindingResult, ValidationResult, frames_text

_OUTCOMES = ("fails", "accepted", "allowed")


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
    findings = [ruling.finding for verdict in verdicts for ruling in verdict.rulings]
    findings += [found for verdict in verdicts if verdict.before for found in verdict.before.findings]
    units = {found.kind: found.unit for found in findings}
    pieces = template.generate(
        title=f"{title}: {spec.name}" if spec.name else title,
        made=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}, Mocap Studio {version('mocap-studio')}",
        passed=not problems and all(verdict.passed for verdict in verdicts),
        tally=tally(verdicts),
        terms=_terms(spec, units),
        verdicts=sorted(map(_for_the_client, named_apart(verdicts)), key=lambda verdict: verdict.passed),
        checksums=checksums,
        problems=list(map(without_opening_path, problems)),
        warnings=list(map(without_paths, warnings)),
        kinds={kind: kind_named(kind) for kind in sorted(units)},
        limit_text=lambda finding: against_the_limit(finding, spec),
        failing=lambda verdict: {ruling.finding for ruling in verdict.rulings if ruling.outcome == "fails"},
        frames_text=frames_text,
    )
    with atomic_write(path) as stream:
        stream.writelines(piece.encode("utf-8", "replace") for piece in pieces)


def named_apart(verdicts: Sequence[ValidationResult]) -> list[ValidationResult]:
    sources = defaultdict[str, set[Path]](set)
    for verdict in verdicts:
        sources[verdict.name] |= {verdict.source} if verdict.source else set()
    ends = {name: telling_ends(paths) for name, paths in sources.items() if len(paths) > 1}
    return [
        replace(one, name=f"{one.name} ({ends[one.name][one.source]})") if one.source and one.name in ends else one
        for one in verdicts
    ]


def _for_the_client(verdict: ValidationResult) -> ValidationResult:
    """Failures first, and without the studio's folders."""

    def private(text: str) -> str:
        return without_paths(text, filter(None, [verdict.source]))

    checks = sorted(verdict.checks, key=lambda check: (False, None, True).index(check.passed))
    rulings = sorted(verdict.rulings, key=_rank)
    return replace(
        verdict,
        checks=tuple(replace(check, text=private(check.text)) for check in checks),
        rulings=tuple(rulings),
        warnings=tuple(map(private, verdict.warnings)),
        history=tuple((private(step), private(report)) for step, report in verdict.history),
    )


def _rank(ruling: FindingResult) -> tuple[int, int, float]:
    """Of failures the largest come first, and before them what has no size, as markers missing at an end."""
    size = (ruling.finding.size or inf) if ruling.outcome == "fails" else 0
    return _OUTCOMES.index(ruling.outcome), SEVERITIES.index(ruling.finding.severity), -size


def _terms(spec: Spec, units: Mapping[str, str]) -> dict[str, str]:
    """units: by kind, as its findings have them."""
    limits = [
        f"{kind_named(kind).title}: {allowance(limit, units.get(kind) or kind_named(kind).unit)}"
        for kind, limit in spec.limits.items()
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
        "Findings allowed": "; ".join(
            [*limits, f"{'other kinds: ' if limits else ''}notes and warnings, but no errors"]
        ),
    }
    return {subject: text for subject, text in terms.items() if text}
