"""Text becomes the words that are indexed and searched for."""

from __future__ import annotations

import re
import unicodedata

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Scripts that put no spaces between words; each sign counts as one."""
_WORD = re.compile(rf"\d+|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def words_of(text: str, humps: bool = True) -> list[str]:
    """In lower case, without accents or leading zeros. humps: WalkFast is two words."""
    if not text.isascii():
        text = "".join(sign for sign in unicodedata.normalize("NFKD", text) if unicodedata.category(sign)[0] != "M")
    found = _WORD.findall((_HUMP.sub(" ", text) if humps else text).casefold().translate(_STROKED))
    return [word.lstrip("0") or "0" for word in found]


def indexed(text: str) -> str:
    """The words, and after them the unsplit ones, so that mcdonald finds McDonald."""
    split = words_of(text)
    return " ".join(split + [word for word in words_of(text, humps=False) if word not in split])


def storable(text: str) -> str:
    """Without the stray bytes that a file's name can have."""
    return text.encode(errors="replace").decode()
