"""Everything that a program may rely on, one fact to a line.

At a release, from its own tree: `python tests/releases/interface.py > tests/releases/COMMIT.txt`. Never rewrite one.
"""

import inspect
import json
import os
from argparse import ArgumentParser
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import fields, is_dataclass
from importlib import import_module
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import mocap_studio as ms
from mocap_studio.cli import main
from mocap_studio.cli.arguments import COMMANDS, parse
from mocap_studio.demo.faulty_walk import demo_take

IN_THE_MANUAL = [("mocap_studio.operations.cleanup.pop_finding", "find_pops")]
FILES = {
    "spec.toml": 'format = "bvh"\n',
    "steps.recipe": "euler-repair\n",
    "shots.csv": "Shot,Description,Length\nwalk,A walk,2\nrun,A run,3\n",
}
RUNS = [
    "info takes/walk_01.bvh",
    "info markers.trc",
    "convert takes/walk_01.bvh out.fbx",
    "apply takes/walk_01.bvh -o out.bvh --do despike",
    "check takes",
    "check takes --spec spec.toml",
    "markers markers.trc",
    "compare takes/walk_01.bvh out.bvh",
    "deliver spec.toml takes -o delivery",
    "batch steps.recipe takes -o batch",
    "shots shots.csv takes",
    "ops",
    "library add takes",
    "library search walk",
    "library describe takes/walk_01.bvh",
]


def signature(name, function):
    yield name
    for index, one in enumerate(inspect.signature(function).parameters.values()):
        plain = isinstance(one.default, bool | int | float | str | tuple | None)
        yield f"{name}({one.name}{f'={one.default!r}' if plain else ''})"
        if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD):
            yield f"{name}({one.name}) at {index}"
        if one.default is not one.empty:
            yield f"{name}({one.name}) is optional"


def members(name, kind):
    yield name
    declared = {*vars(kind), *getattr(kind, "__annotations__", ())}
    for member in sorted(member for member in declared if not member.startswith("_")):
        function = getattr(kind, member, None)
        yield from signature(f"{name}.{member}", function) if inspect.isroutine(function) and callable(function) else ()
        yield f"{name}.{member}"
    if is_dataclass(kind) and fields(kind):
        yield from signature(name, kind)


def python():
    for name in ms.__all__:
        value = getattr(ms, name)
        yield from (
            members(name, value) if inspect.isclass(value) else signature(name, value) if callable(value) else [name]
        )
    for module, name in IN_THE_MANUAL:
        yield from signature(f"{module}.{name}", getattr(import_module(module), name))
    take = demo_take()
    result = ms.apply(take, "transform x=1")
    for name, value in {"take.skeleton": take.skeleton, "take.space": take.space, "movement": result.movement}.items():
        yield from members(name, type(value))


def flags(name, parser):
    yield name
    for index, action in enumerate(parser._get_positional_actions()):
        yield f"{name} argument {index} nargs={action.nargs}"
        for word, inner in action.choices.items() if isinstance(action.choices, dict) else ():
            yield from flags(f"{name} {word}", inner)
    for action in parser._get_optional_actions():
        for flag in action.option_strings:
            yield from (f"{name} {flag} {choice}" for choice in action.choices or [f"nargs={action.nargs}"])


def commands():
    def itself(parser, *_):
        return parser

    with patch.multiple(ArgumentParser, parse_args=itself, parse_intermixed_args=itself):
        for words in ([], *([command] for command in COMMANDS)):
            yield from flags(" ".join(["mocap-studio", *words]), parse(words))


def printed(line):
    with redirect_stdout(output := StringIO()), redirect_stderr(errors := StringIO()):
        assert main([*line.split(), "--json"]) in (0, 1), errors.getvalue()
    text = output.getvalue()
    return list(map(json.loads, text.splitlines())) if line.startswith("batch") else json.loads(text)


def keys(path, value):
    yield path
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield from keys(f"{path}.{key}", inner)
    for inner in value if isinstance(value, list) else ():
        yield from keys(f"{path}[]", inner)


def json_fields():
    Path("takes").mkdir()
    walk = demo_take()
    ms.save(walk, "takes/walk_01.bvh")
    ms.save(walk, "markers.trc")
    for name, text in FILES.items():
        Path(name).write_text(text)
    for line in RUNS:
        yield from keys(f"json {line}: ", printed(line))


def operations():
    listing = printed("ops")
    for operation in listing["operations"] if isinstance(listing, dict) else listing:
        yield (name := f"operation {operation['name']}")
        for one in operation["parameters"]:
            yield f"{name} {one['name']}: {one['type']}{'s' * one['many']} = {json.dumps(one['default'])}"
            yield from (f"{name} {one['name']}={choice}" for choice in one["choices"])


def interface():
    with TemporaryDirectory() as folder, chdir(folder), patch.dict(os.environ, MOCAP_STUDIO_HOME=f"{folder}/home"):
        return {*python(), *commands(), *json_fields(), *operations()}


if __name__ == "__main__":
    print("\n".join(sorted(interface())))
