"""Numbers and switches that someone has put in quotes in a TOML file."""

from __future__ import annotations

from contextlib import suppress


def unquoted(value: object) -> object:
    """For a setting that holds no text: "30" is 30, and "true" is true. Anything else stays, to be refused."""
    if isinstance(value, str):
        for kind in (int, float):
            with suppress(ValueError):
                return kind(value)
        return {"true": True, "false": False}.get(value.strip().lower(), value)
    return value
