from pathlib import Path

import pytest

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.errors import FileError
from mocap_studio.pipeline.recipes import recipe as recipes
from tests.builders import assert_same_motion, do, swaying_take

SAMPLE = Path(__file__).parents[1] / "samples" / "recipes" / "version1.recipe"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mocap_studio.save(swaying_take(), "sway.bvh")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_version_1_reads_however_it_was_saved(encoding, ending):
    text = SAMPLE.read_text(encoding="utf-8") + "# café"
    Path("r.recipe").write_bytes(text.replace("\n", ending).encode(encoding))
    recipe = recipes.read(Path("r.recipe"))
    assert recipe.settings == {"format": "FBX", "name": "{take}_clean", "fps": 30}
    expected = do(do(swaying_take(), "trim start=10 end=109").take, "smooth cutoff=2 joints=Joint1,Joint2").take
    assert_same_motion(recipe.replay(swaying_take())[0][0], expected)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("smoth", "Did you mean smooth"),
        ("smooth cutof=2", "Did you mean cutoff"),
        ("smooth joints='Left", "not closed"),
        ("formt: bvh", "Did you mean format"),
        ("format: doc", "No format"),
        ("fps: fast", "a number"),
        ("units: yards", "units"),
        ("name: ../{take}", "name of a file"),
        ("transition to=gone.bvh", "no such file"),
        ("mocap-studio recipe 2", "newer"),
    ],
)
def test_errors_name_the_line(line, words):
    Path("r.recipe").write_text(f"despike\n\n{line}\n")
    with pytest.raises(FileError, match=f"r.recipe, line 3: .*{words}"):
        recipes.read(Path("r.recipe"))


def test_a_hash_inside_a_value_is_no_comment():
    Path("r.recipe").write_text("smooth joints='Arm #2'  # it's a comment\nsmooth joints=Arm#3")
    assert [line.values["joints"] for line in recipes.read(Path("r.recipe")).lines] == [["Arm #2"], ["Arm#3"]]


def test_a_saved_history_replays_from_another_folder(monkeypatch, tmp_path):
    mocap_studio.save(swaying_take(seed=1), "other take.bvh")
    steps = ["--do", "smooth cutoff=2 start=5", "--do", "transition to='other take.bvh'"]
    assert main(["apply", "sway.bvh", "-o", "edited.mocap", *steps]) == 0
    assert main(["recipe", "edited.mocap", "-o", "r.recipe"]) == 0
    assert "\nsmooth cutoff=2 start=5\n" in Path("r.recipe").read_text()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert main(["apply", "../sway.bvh", "-o", "again.mocap", "--recipe", "../r.recipe"]) == 0
    assert_same_motion(mocap_studio.load("again.mocap"), mocap_studio.load(tmp_path / "edited.mocap"))


def test_apply_takes_a_recipes_settings_unless_flags_overrule_them():
    for flags, fps in (([], 30), (["--fps", "60"], 60)):
        assert main(["apply", "sway.bvh", "-o", "out.bvh", "--recipe", str(SAMPLE), *flags]) == 0
        assert mocap_studio.load("out.bvh").fps == fps


def test_a_recipe_never_replaces_its_project():
    assert main(["apply", "sway.bvh", "-o", "p.mocap", "--do", "smooth"]) == 0
    assert main(["recipe", "p.mocap", "-o", "p.mocap"]) == main(["recipe", "p.mocap", "-o", "sway.bvh"]) == 2
    assert mocap_studio.load("p.mocap").frames == mocap_studio.load("sway.bvh").frames
