"""The menu paths and keys that the manual names are those of the window."""

import re

from PySide6.QtGui import QAction, QKeySequence

from mocap_studio.gui.core.commands import plain_text
from tests.manual import pages

PATH = re.compile(r"\*\*([^*]+›[^*]+)\*\*(?: \(((?:\w+\+)*\S)\))?")


def entries(menu, above=()):
    for action in menu.actions():
        path = (*above, plain_text(action.text()).rstrip("…"))
        yield " › ".join(path), action
        if action.menu():
            yield from entries(action.menu(), path)


def test_every_menu_path_and_key_is_in_the_window(user):
    actions = dict(entries(user.window.menuBar()))
    named = [(page, " ".join(path.split()), key) for page, text in pages().items() for path, key in PATH.findall(text)]
    assert len(named) > 100
    assert not [(page, path) for page, path, _ in named if path not in actions]
    assert not [(page, path) for page, path, key in named if key and QKeySequence(key) not in actions[path].shortcuts()]

    bound = {key.toString() for action in user.window.findChildren(QAction) for key in action.shortcuts()}
    chords = re.compile(r'(?<!["+])\b(?:(?:Ctrl|Alt|Shift)\+)+[A-Z0-9]\b')
    assert not [(page, key) for page, text in pages().items() for key in chords.findall(text) if key not in bound]


def test_menu_paths_are_written_one_way():
    other_ways = re.compile(r"\b[A-Z]\w+ [>▸]\s[A-Z]\w+|\w+ ›")
    assert not [(page, found) for page, text in pages().items() for found in other_ways.findall(PATH.sub("", text))]
