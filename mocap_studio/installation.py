"""What differs between an installation by pip and the self-contained application, which has no `python`."""

import sys


def is_frozen() -> bool:
    return bool(getattr(sys, "frozen", False))


def own_command(*words: str) -> list[str]:
    """Runs `mocap-studio WORDS` from this installation. -P keeps the current folder's files from being imported."""
    return [sys.executable, *(() if is_frozen() else ("-P", "-m", "mocap_studio")), *words]


def install_advice(extra: str) -> str:
    if is_frozen():
        return "The manual's page on installing says how to add it"
    return f'Install it with `pip install "mocap-studio[{extra}]"`'
