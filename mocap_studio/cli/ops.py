"""`ops`: the operations' declarations as text, JSON and Markdown."""

from __future__ import annotations

import inspect
import shutil
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from mocap_studio.cli import console
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import Parameter, parameters_of
from mocap_studio.operations.core.registry import operation_named, operations
from mocap_studio.operations.core.steps import selectors_of

Declaration = type[Operation]
_KINDS = {OtherTake: "path", bool: "boolean", int: "integer", float: "number", str: "text"}
_MENUS = {"Place": "Take", "Contacts": "Clean", "Keys": "Curves › Keys", "Layers": "Pose › Layers", "Style": "Blend"}
_MENUS |= {"Game": "Blend › Game"}
"""Where the window lists the groups that have no menu of their own. A test of the manual compares the two."""
_INTRODUCTION = """# Operations

Each operation is in the window, on the [command line](command-line.md) as `--do 'NAME key=value ...'`, and in
[Python](../python.md) as `apply(take, "NAME", key=value)`. `mocap-studio ops --markdown` generates this page."""


def run(arguments: Namespace) -> int:
    listed = [operation_named(arguments.name)] if arguments.name else list(operations().values())
    if arguments.json:
        console.print_json(_facts(listed[0]) if arguments.name else list(map(_facts, listed)))
    elif arguments.markdown:
        print("\n\n".join(_section(listed[0]) if arguments.name else _page(listed)))
    else:
        print("\n".join(_manual(listed[0]) if arguments.name else _listing(listed)))
    return 0


def _paragraphs(declaration: Declaration) -> list[str]:
    return [" ".join(text.split()) for text in inspect.cleandoc(declaration.__doc__ or "").split("\n\n")]


def _all_parameters(declaration: Declaration) -> tuple[Parameter, ...]:
    return parameters_of(declaration) + selectors_of(declaration)


def _by_group(listed: list[Declaration]) -> dict[str, list[Declaration]]:
    return {group: [one for one in listed if one.group == group] for group in (one.group for one in listed)}


def _values(parameter: Parameter) -> str:
    words = ", ".join(parameter.choices) or ("true, false" if parameter.kind is bool else _KINDS[parameter.kind])
    low, high = (None if limit is None else f"{limit:.10g}" for limit in (parameter.low, parameter.high))
    if low or high:
        words += f", {low} to {high}" if low and high else f", from {low}" if low else f", up to {high}"
    words += f" ({parameter.unit})" if parameter.unit else ""
    words = f"list of {words}" if parameter.many else words
    return f"{words}, or {parameter.unset}" if parameter.optional else words


def _help(parameter: Parameter) -> str:
    if not parameter.when:
        return parameter.help
    other, values = parameter.when
    spelt = (str(value).lower() if isinstance(value, bool) else str(value) for value in values if value is not None)
    return f"{parameter.help} Only with {other.rstrip('_').replace('_', '-')} {' or '.join(spelt) or 'unset'}."


def _facts(declaration: Declaration) -> dict[str, Any]:
    def described(parameter: Parameter) -> dict[str, Any]:
        plain = ("default", "help", "unit", "low", "high", "choices", "optional", "many")
        return {"name": parameter.key, "type": _KINDS[parameter.kind]} | {key: getattr(parameter, key) for key in plain}

    return {
        "name": declaration.name,
        "label": declaration.label,
        "group": declaration.group,
        "summary": _paragraphs(declaration)[0],
        "help": "\n\n".join(_paragraphs(declaration)),
        "parameters": list(map(described, _all_parameters(declaration))),
    }


def _wrapped(text: str, first: str = "") -> str:
    width = max(60, min(shutil.get_terminal_size().columns, 120))
    return textwrap.fill(text, width, initial_indent=first, subsequent_indent=" " * len(first)) or first


def _listing(listed: list[Declaration]) -> Iterator[str]:
    width = max((len(one.name) for one in listed), default=0)
    for group, members in _by_group(listed).items():
        yield group
        yield from (_wrapped(_paragraphs(one)[0], f"  {one.name:{width}}  ") for one in members)
    yield "\n`mocap-studio ops NAME` describes one."


def _manual(declaration: Declaration) -> Iterator[str]:
    yield f"{declaration.name}\n"
    yield from (_wrapped(text) + "\n" for text in _paragraphs(declaration))
    for parameter in _all_parameters(declaration):
        yield f"  {parameter.key}={parameter.text(parameter.default)}  [{_values(parameter)}]"
        yield _wrapped(_help(parameter), " " * 6)


def _page(listed: list[Declaration]) -> Iterator[str]:
    yield _INTRODUCTION
    groups = _by_group(listed)
    links = {group: ", ".join(f"[{one.name}](#{one.name})" for one in members) for group, members in groups.items()}
    yield "\n".join(f"- **{group}**: {text}" for group, text in links.items())
    if selectors := {parameter.key: parameter for one in listed for parameter in selectors_of(one)}:
        yield "## Selection\n\nEach operation says which of these it takes."
        yield _table(tuple(selectors.values()))
    for group, members in groups.items():
        yield f"## {group}"
        for one in members:
            yield from _section(one)


def _section(declaration: Declaration) -> Iterator[str]:
    yield f"### {declaration.name}"
    yield from _paragraphs(declaration)
    if parameters := parameters_of(declaration):
        yield _table(parameters)
    notes = []
    if selectors := selectors_of(declaration):
        notes.append(f"Selection: {', '.join(f'`{parameter.key}`' for parameter in selectors)}.")
    if not declaration.by_hand:
        shortcut = f" ({declaration.shortcut})" if declaration.shortcut else ""
        menu = _MENUS.get(declaration.group, declaration.group)
        notes.append(f"Menu: **{menu} › {declaration.label}**{shortcut}.")
    if notes:
        yield " ".join(notes)


def _table(parameters: tuple[Parameter, ...]) -> str:
    rows = ["| parameter | default | values | meaning |", "|---|---|---|---|"]
    for parameter in parameters:
        cells = (f"`{parameter.key}`", parameter.text(parameter.default), _values(parameter), _help(parameter))
        rows.append("| " + " | ".join(cell.replace("|", "\\|").replace("*", "\\*") for cell in cells) + " |")
    return "\n".join(rows)
