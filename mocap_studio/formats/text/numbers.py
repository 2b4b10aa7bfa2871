"""Numbers from text: in bulk where they are spelt plainly, and one by one where they are not."""

from __future__ import annotations

import math
import re

import numpy as np

from mocap_studio.maths import Array

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_MISSING = re.compile(r"[-+]?(nan(\(\w*\))?|inf(inity)?|∞|1\.#(QNAN|SNAN|IND|INF|QO|IO|J|R)\w*)", re.IGNORECASE)
_RUN_TOGETHER = re.compile(r"-(?<=[\d.]-)")
_COMMENT = re.compile(r"(^|(?<=\s))(#|//).*")
_POWERS = 10.0 ** np.arange(16)
_PADDING = {"\x1a": " ", "\0": " ", "\ufeff": " ", "\u200b": "", "\u2212": "-", ";": " "}


def number(word: str) -> float | None:
    """NaN for the spellings of a missing value; None for what is no number."""
    if _NUMBER.fullmatch(word):
        return float(word)
    return math.nan if _MISSING.fullmatch(word) else None


def plainly_spelt(text: str) -> str:
    """Rows with decimal points and spaces, without comments or padding, and with the same line count."""
    if "#" in text or "//" in text:
        text = _COMMENT.sub("", text)
    for odd, plain in _PADDING.items():
        text = text.replace(odd, plain)
    if "," in text:
        text = text.replace(", ", " ").replace(",", " " if "." in text else ".")
    return text


def separated(text: str) -> str:
    """`0.0-7.5` as two numbers; `4.0E-7` stays one."""
    return _RUN_TOGETHER.sub(" -", text)


def bulk_rows(text: str, width: int) -> Array | None:
    """(rows, width), or None unless every line is empty or holds that many plain numbers."""
    if not text or text.isspace():
        return np.empty((0, width))
    try:
        rows = _decimal_rows(text)
        if rows is None:
            rows = np.loadtxt(text.split("\n"), ndmin=2, comments=None) + 0.0  # no negative zeros
    except ValueError:
        return None
    return rows if rows.shape[1] == width else None


def _decimal_rows(text: str) -> Array | None:
    """Numbers that all have a point, read as whole numbers and divided: as exact as a float parser, and faster."""
    if not text.isascii() or not text.endswith("\n"):
        return None
    raw = text.encode()
    codes = np.frombuffer(raw, np.uint8)
    if codes.max() > ord("9"):
        return None
    blank = codes <= ord(" ")
    ends, points = np.flatnonzero(blank[1:] > blank[:-1]), np.flatnonzero(codes == ord("."))
    if len(ends) != len(points) or not len(ends):
        return None
    decimals = ends - points
    if decimals.min() < 1 or decimals.max() >= len(_POWERS) or (points[1:] <= ends[:-1]).any():
        return None
    if codes[1:].take(points).min() < ord("0"):
        return None
    digits = np.loadtxt(raw.translate(None, b".").decode().split("\n"), np.int64, ndmin=2, comments=None)
    if digits.size != len(ends) or max(int(digits.max()), -int(digits.min())) >= 1 << 53:
        return None
    return digits / _POWERS.take(decimals).reshape(digits.shape)
