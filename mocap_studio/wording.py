"""Phrases that messages in every layer share."""


def plural(count: int, noun: str, *, commas: bool = False) -> str:
    """`1 joint`, `3 joints`. commas: between thousands."""
    return f"{count:{',' * commas}} {noun}{'s' * (count != 1)}"
