"""What differs between a checkout, an installation by pip, and the self-contained application."""

import sys
from pathlib import Path

_PACKAGE = Path(__file__).parent
_SHIPPED = _PACKAGE / "resources"
RESOURCES, MANUAL = (
    (_SHIPPED, _SHIPPED / "manual") if _SHIPPED.is_dir() else (_PACKAGE.parent / "resources", _PACKAGE.parent / "docs")
)
"""A wheel holds them inside the package, and a checkout beside it."""


def is_frozen() -> bool:
    return bool(getattr(sys, "frozen", False))


def own_command(*words: str) -> list[str]:
    """Runs `mocap-studio WORDS` from this installation. -P keeps the current folder's files from being imported."""
    return [sys.executable, *(() if is_frozen() else ("-P", "-m", "mocap_studio")), *words]


def install_advice(extra: str) -> str:
    if is_frozen():
        return "The manual's page on installing says how to add it"
    return f'Install it with `pip install "mocap-studio[{extra}]"`'
