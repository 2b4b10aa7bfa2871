"""Messages are worded once, for the command line. In the window, its syntax gives way to the labels."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache

from mocap_studio.operations.core.parameters import parameters_of
from mocap_studio.operations.core.registry import operations
from mocap_studio.operations.core.steps import selectors_of

_USERS_TEXT = re.compile(r"(“[^”]*”)")
_ONLY_FOR_COMMANDS = re.compile(
    r", or (?:give|name|with) [^.=]*(?:=\w*|set-role|--[a-z-]+)"
    r"| \(\w+=[A-Z]+\)|: \w+=[A-Z]+|, as in \w+=[A-Z=]+|; `mocap-studio [^.]*"
)
_HOW_TO_OVERRULE = re.compile(r" \([^()]*--in-[a-z]+[^()]*\)|(?<=\.) --in-[a-z]+ [^.]*\.")
_READING_FLAG = re.compile(r"(?<=with )--in-(?:fps|units)(?=\.)")
_READ_AS = "File › Read as"
_SETTING = re.compile(r"(with )?(?<![\w./\\-])([a-z][a-z_-]*)=(-?\w+(?:\.\w+)*|)")
_OPERATION = re.compile(r"(?<=with )[a-z]+(?:-[a-z]+)+\b|(?<=with: )[a-z-]+|^[a-z-]+(?=: | needs | would )")


@cache
def _titles() -> Mapping[str, str]:
    every = (one for kind in operations().values() for one in (*parameters_of(kind), *selectors_of(kind)))
    return {one.key: one.key.replace("-", " ").capitalize() for one in every}


def in_window_words(text: str, *, advice: bool = True) -> str:
    """advice: after a reader's guesses, say once where they are overruled."""
    pieces = _USERS_TEXT.split(text)
    guessed = any(_HOW_TO_OVERRULE.search(piece) for piece in pieces[::2])
    worded = "".join(piece if piece.startswith("“") else _reworded(piece) for piece in pieces)
    return f"{worded} {_READ_AS} overrules a guess." if guessed and advice else worded


def _reworded(text: str) -> str:
    text = _READING_FLAG.sub(_READ_AS, _HOW_TO_OVERRULE.sub("", text))
    text = _SETTING.sub(_setting, _ONLY_FOR_COMMANDS.sub("", text))
    return _OPERATION.sub(lambda found: getattr(operations().get(found[0]), "label", found[0]), text)


def _setting(found: re.Match[str]) -> str:
    lead, key, value = found.groups(default="")
    if key not in _titles():
        return found[0]
    if not value or value.isupper():  # it stands for the user's own
        return f"{'under ' if lead else ''}{_titles()[key]}"
    return f"{lead}{_titles()[key]} set to {value.capitalize() if value.isalpha() else value}"
