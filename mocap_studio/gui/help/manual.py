"""The manual's pages: where they are, their contents, their HTML, and a search of them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from mocap_studio.installation import MANUAL

HOME = "index.md"
_LINK = re.compile(r"!?\[([^\]]*)\]\(([^)]*)\)")
_HEADING = re.compile(r"#{1,6} +(.*)")
_EXCERPT = 90


@dataclass(frozen=True)
class Section:
    page: str
    anchor: str
    heading: str
    text: str

    @property
    def address(self) -> str:
        return f"{self.page}#{self.anchor}"

    def excerpt(self, word: str) -> str:
        start = self.text.rfind(" ", 0, max(self.text.casefold().find(word.casefold()) - 16, 0)) + 1
        return ("…" if start else "") + self.text[start : start + _EXCERPT]


class Manual:
    """A page is named by its path in the folder, as `guide/clean.md`. An address may add `#heading`."""

    def __init__(self, folder: Path | None = None) -> None:
        from markdown_it import MarkdownIt

        self.folder = folder or MANUAL
        self.pages = {
            path.relative_to(self.folder).as_posix(): path.read_text(encoding="utf-8")
            for path in sorted(self.folder.rglob("*.md"))
        }
        self._markdown = MarkdownIt("commonmark", {"html": False}).enable("table")

    def title(self, page: str) -> str:
        return _plain(self.pages[page].partition("\n")[0].lstrip("# "))

    def contents(self) -> dict[str, dict[str, str]]:
        """Chapters with their pages and titles: the rows of the home page's table, and then any page that it lacks."""
        chapters = {}
        for row in self.pages.get(HOME, "").splitlines():
            pages = {page: title for title, page in _LINK.findall(row) if page in self.pages}
            if row.startswith("|") and pages:
                chapters[row.split("|")[1].strip()] = pages
        listed = {HOME}.union(*chapters.values())
        rest = {page: self.title(page) for page in self.pages if page not in listed}
        return chapters | ({"More": rest} if rest else {})

    def resolve(self, page: str, link: str) -> str:
        """The address that a link on this page leads to."""
        path, mark, anchor = link.partition("#")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) if path else page
        return target + mark + anchor

    def html(self, page: str) -> str:
        tokens, used = self._markdown.parse(self.pages[page]), list[str]()
        for token, following in pairwise(tokens):
            if token.type == "heading_open":
                token.attrSet("id", _anchor(following.content, used))
        return self._markdown.renderer.render(tokens, self._markdown.options, {})

    def search(self, query: str) -> list[Section]:
        """The sections that hold every word; first those whose heading or page is about it."""
        words, ranked = query.casefold().split(), []
        for section in self._sections if words else ():
            heading, text = section.heading.casefold().replace("-", " "), section.text.casefold()
            title = self.title(section.page).casefold()
            if all(word in f"{title} {section.heading.casefold()} {text}" for word in words):
                score = sum(8 * (w in heading) + 3 * (w in title) + min(text.count(w), 4) for w in words)
                ranked.append((score + 5 * (" ".join(words) in f"{heading} {text}"), section))
        return [section for _, section in sorted(ranked, key=lambda found: -found[0])]

    @cached_property
    def _sections(self) -> list[Section]:
        return [section for page in self.pages for section in self._split(page)]

    def _split(self, page: str) -> Iterator[Section]:
        parts: list[tuple[str, list[str]]] = []
        used: list[str] = []
        in_code = False
        for line in self.pages[page].splitlines():
            in_code ^= line.startswith("```")
            if not in_code and (heading := _HEADING.match(line)):
                parts.append((heading[1], []))
            elif parts:
                parts[-1][1].append(line)
        for title, lines in parts:
            yield Section(page, _anchor(title, used), _plain(title), _plain(" ".join(lines)))


def _plain(markdown: str) -> str:
    return " ".join(re.sub(r"[`*\\]|:?-{3,}:?", "", _LINK.sub(r"\1", markdown)).replace("|", " ").split())


def _anchor(heading: str, used: list[str]) -> str:
    """As GitHub makes them, so that one link works in both places."""
    name = re.sub(r"[^\w\- ]", "", _plain(heading).lower()).replace(" ", "-")
    repeats = used.count(name)
    used.append(name)
    return f"{name}-{repeats}" if repeats else name
