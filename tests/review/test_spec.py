import re
from pathlib import Path

import pytest

from mocap_studio.errors import FileError
from mocap_studio.review.findings import Finding
from mocap_studio.review.spec import Spec, load_spec, parse_spec, save_spec


def test_the_manuals_spec_survives_saving_and_moving(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "guide" / "deliver.md").read_text("utf-8")
    spec = parse_spec(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1], tmp_path)
    assert spec.limits["foot-slide"] == 1 and spec.skeleton == str(tmp_path / "hero.fbx")
    save_spec(spec, tmp_path / "spec.toml")
    assert load_spec(tmp_path / "spec.toml") == spec
    assert 'skeleton = "hero.fbx"' in (tmp_path / "spec.toml").read_text()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("unit = 'cm'", "Did you mean units?"),
        ("fps = 'fast'", "fps must be a number"),
        ("fps = nan", "fps must be a number"),
        ("up = 3", "up must be one of y, z"),
        ("stages = 'cleaned'", "must be a list"),
        ("stages = ['original']", "include cleaned"),
        ("naming = '../{take}'", "the name of a file"),
        ("naming = '{scene}'", "is not a field"),
        ("[limits]\nfootslide = 1", "Did you mean foot-slide?"),
        ("[limits]\npop = 'few'", "none, notes, warnings, any"),
        ("[limits]\npop = [1]", "limits.pop must be a number"),
        ("[rename]\nHips = 1", "rename.Hips"),
        ("\nformat = fbx", "line 2"),
    ],
)
def test_a_bad_spec_names_its_file_and_the_cause(tmp_path, text, words):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(FileError, match=r"bad\.toml.*" + re.escape(words)):
        load_spec(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("limit", "allowed"),
    [("none", False), ("notes", False), ("warnings", True), ("any", True), (2, True), (1.9, False)],
)
def test_limits(limit, allowed):
    assert Spec(limits={"pop": limit}).allows(Finding("pop", "Hips", 1, 2, 2.0, "cm", "warning", "")) == allowed


def test_numbers_and_switches_may_stand_in_quotes():
    text = 'name = "12"\nfps = "29.97"\nhandles = "1"\ntolerance = " 0.5"\napproved_only = "True"\n'
    wanted = Spec("12", fps=29.97, handles=1, tolerance=0.5, approved_only=True, limits={"jitter": 2})
    assert parse_spec(text + '[limits]\njitter = "2"') == wanted
