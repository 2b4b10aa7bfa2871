"""The text of the README and the manual."""

from pathlib import Path

ROOT = Path(__file__).parents[1]


def pages():
    paths = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    return {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in paths}
