"""The manual's examples parse, and its page on the command line names every command and flag."""

import re
import shlex

import pytest

from mocap_studio.cli import arguments
from mocap_studio.operations.core import steps
from mocap_studio.operations.core.registry import operations
from tests.manual import pages


def examples():
    """Lines with brackets are synopses, and two spaces or a redirection end a command."""
    for text in pages().values():
        for line in re.findall(r"^(?: {4}|\$ )?mocap-studio (.*)", re.sub(r" \\\n +", " ", text), re.MULTILINE):
            if not re.search(r"\[|\||^recipe \d|^--version", line):
                yield re.split(r"  | > ", line)[0]


def test_every_example_of_a_command_parses():
    lines = list(examples())
    assert len(lines) > 50
    for line in lines:
        parsed = arguments.parse(shlex.split(line))
        assert parsed.command, line
        for step in getattr(parsed, "steps", ()):
            steps.parse(step)


def test_every_step_in_the_text_parses():
    quoted = [found for text in pages().values() for found in re.findall(r"`([a-z-]+) ([a-z-]+=[^`]+)`", text)]
    assert len(quoted) > 30
    for name, values in quoted:
        assert name in operations(), name
        steps.parse(f"{name} {values}")


@pytest.mark.parametrize("command", arguments.COMMANDS)
def test_the_page_names_every_command_and_flag(command, capsys):
    def usage(*words):
        with pytest.raises(SystemExit):
            arguments.parse([command, *words, "--help"])
        return capsys.readouterr().out

    text = usage()
    if actions := re.search(r"\{([a-z,]+)\}\s+\.\.\.", text):
        text += "".join(map(usage, actions[1].split(",")))
    page = pages()["docs/reference/command-line.md"]
    flag = re.compile(r"--[a-z][a-z-]+[a-z]|--[a-z]{2}")
    assert f"mocap-studio {command} " in page
    assert not set(flag.findall(text)) - set(flag.findall(page))
