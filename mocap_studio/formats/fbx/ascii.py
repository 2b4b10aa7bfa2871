"""ASCII FBX as a tree of nodes."""

from __future__ import annotations

import re

from mocap_studio.formats.fbx.nodes import MAX_NESTING, Damaged, FbxFile, Node, Spelt
from mocap_studio.progress import Progress, silent

_TOKEN = r"""
    ;[^\n]*
  | "(?P<text>[^"\n]*)"
  | \*\d+\s*\{\s*(?:a:(?P<array>[^{}]*))?\}
  | (?P<name>[A-Za-z_][\w|-]*)[ \t]*:
  | (?P<whole>[-+]?\d{1,19})(?![^\s,{};])
  | (?P<word>[^\s,{};"]+)
  | (?P<open>\{) | (?P<close>\}) | (?P<quote>")
"""
_TOKENS_BETWEEN_REPORTS = 4096


def parse(text: str, progress: Progress = silent) -> FbxFile:
    root = node = Node("the file", children=[], place="line 1")
    opened, line, counted_to = [root], 1, 0
    for count, match in enumerate(re.finditer(_TOKEN, text, re.VERBOSE | re.ASCII)):
        if not count % _TOKENS_BETWEEN_REPORTS:
            progress(match.start() / len(text))
        kind = match.lastgroup
        if kind == "name":
            line, counted_to = line + text.count("\n", counted_to, match.start()), match.start()
            node = Node(match[kind], place=f"line {line}")
            assert opened[-1].children is not None
            opened[-1].children.append(node)
        elif kind == "open" and node.children is None and len(opened) < MAX_NESTING:
            node.children = []
            opened.append(node)
        elif kind == "close" and len(opened) > 1:
            node = opened.pop()
        elif kind in ("open", "close", "quote"):
            raise node.damaged(f"is followed by a stray {match[kind]}")
        elif kind:
            node.values.append(_value(kind, match[kind]))
    if len(opened) > 1:
        raise opened[-1].damaged("is not closed: the file is cut off")
    version = int(root.child("FBXHeaderExtension").child("FBXVersion").number())
    if not version:
        raise Damaged("is not an FBX file: it states no FBXVersion.")
    return FbxFile(version, root, is_text=True)


def _value(kind: str, word: str) -> object:
    if kind == "whole":
        return int(word)
    if kind == "array":
        return Spelt(word)
    if kind == "text":
        return word.replace("&quot;", '"')
    try:
        return float(word)
    except ValueError:
        return word
