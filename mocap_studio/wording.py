"""Phrases that messages in every layer share."""

from collections.abc import Iterable


def plural(count: int, noun: str, *, commas: bool = False) -> str:
    """`1 joint`, `3 joints`. commas: between thousands."""
    ending = "" if count == 1 else "es" if noun.endswith(("ch", "sh")) else "s"
    return f"{count:{',' if commas else ''}} {noun}{ending}"


def listed(names: Iterable[str], most: int = 3) -> str:
    """`a, b, c and 4 more`."""
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def all_of(phrases: Iterable[str]) -> str:
    """`a, b and c`."""
    phrases = list(phrases)
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}" if len(phrases) > 1 else "".join(phrases)


def frames_text(first: int, last: int) -> str:
    """`frame 7`, `frames 7–12`."""
    return f"frame {first}" if first == last else f"frames {first}–{last}"
