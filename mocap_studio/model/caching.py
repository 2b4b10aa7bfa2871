"""What is worked out from a take holds for as long as that take exists, since it never changes."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from mocap_studio.model.take import Take

Rest = ParamSpec("Rest")
Value = TypeVar("Value")


def per_take(function: Callable[Concatenate[Take, Rest], Value]) -> Callable[Concatenate[Take, Rest], Value]:
    """The other arguments must be hashable, and the result must not refer to the take, or neither is ever freed."""
    results: WeakKeyDictionary[Take, dict[Any, Value]] = WeakKeyDictionary()

    @wraps(function)
    def cached(take: Take, /, *arguments: Rest.args, **named: Rest.kwargs) -> Value:
        known, key = results.setdefault(take, {}), (arguments, *named.items())
        if key not in known:
            known[key] = function(take, *arguments, **named)
        return known[key]

    return cached
