"""What other programs call our commands. The manual's glossary is the one list of it."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache

from mocap_studio.installation import MANUAL

_ROW = re.compile(r"^\|([^|\n]+)\|[^|\n]*\|[^|\n]*?\*\*(.+?)\*\*", re.MULTILINE)


@cache
def glossary() -> dict[str, list[str]]:
    """The terms for each command's label. Empty if the manual is missing."""
    try:
        page = (MANUAL / "glossary.md").read_text(encoding="utf-8")
    except OSError:
        return {}
    terms = defaultdict(list)
    for term, label in _ROW.findall(page):
        terms[label.rstrip("…")].append(term.strip())
    return dict(terms)


def synonyms(label: str) -> list[str]:
    return glossary().get(label.rstrip("…"), [])
