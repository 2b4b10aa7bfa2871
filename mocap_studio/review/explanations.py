"""Findings and limits in words, for a reader who does not know the program."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from functools import cache

from mocap_studio.installation import RESOURCES
from mocap_studio.review.findings import Finding
from mocap_studio.review.spec import USUAL_LIMIT, Spec

_ALLOWANCES = {"none": "nothing", "notes": "only notes", "warnings": "no errors", "any": "any"}


@dataclass(frozen=True)
class Kind:
    title: str
    meaning: str = "Found by a check that the studio has added."
    size: str = ""
    """What a finding's size measures."""
    unit: str = ""
    error_from: str = ""


@cache
def _built_in() -> dict[str, Kind]:
    described = tomllib.loads((RESOURCES / "finding_kinds.toml").read_text("utf-8"))
    return {name: Kind(**words) for name, words in described.items()}


def kind_named(name: str) -> Kind:
    return _built_in().get(name) or Kind(name.replace("-", " ").capitalize())


def allowance(limit: float | str, unit: str = "") -> str:
    """What follows "the spec allows"."""
    return _ALLOWANCES[limit] if isinstance(limit, str) else f"up to {_amount(f'{limit:g}', unit)}"


def against_the_limit(finding: Finding, spec: Spec) -> str:
    """Why the spec fails it, or lets it pass."""
    limit, allowed = spec.limits.get(finding.kind, USUAL_LIMIT), spec.allows(finding)
    if not isinstance(limit, str):
        size = _amount(_told_apart(finding.size, limit), finding.unit)
        measured = f"It measures {size}" if finding.size else "It has no size to measure"
        return f"{measured}; the spec allows {allowance(limit, finding.unit)}."
    graded = {"error": "An error", "warning": "A warning", "note": "A note"}[finding.severity]
    if allowed:
        return f"{graded}, which the spec allows."
    start = kind_named(finding.kind).error_from if limit == USUAL_LIMIT else ""
    if finding.size and (not start or finding.unit in start):  # some are sized in degrees, and graded in centimetres
        graded += f" that measures {_amount(f'{finding.size:.2f}', finding.unit)}"
    return f"{graded}; the spec allows {allowance(limit)} of this kind." + (
        f" Errors start at {start}." if start else ""
    )


def _amount(number: str, unit: str) -> str:
    return f"{number}{unit}" if unit in ("", "°") else f"{number} {unit}"


def _told_apart(size: float, limit: float) -> str:
    """With enough decimals that a size over the limit looks it."""
    texts = (f"{size:.{decimals}f}" for decimals in range(2, 9))
    return next((text for text in texts if (float(text) > limit) == (size > limit)), str(size))
