import json
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.errors import Cancelled, MocapError
from mocap_studio.formats import registry
from mocap_studio.library import FIELDS, Library, QueryError, refreshing
from mocap_studio.project.storage import write_project
from mocap_studio.review.checking import findings_of
from tests.builders import assert_same_motion, marker_take, swaying_take

SAMPLE = Path(__file__).parents[1] / "samples" / "about1.json"


@pytest.fixture
def share(tmp_path):
    (share := tmp_path / "share" / "Día 2").mkdir(parents=True)
    for name, frames, fps in (("walk_fast_01", 61, 30), ("WalkSlow12", 61, 120), ("剣の戦い", 181, 29.97)):
        registry.write([swaying_take(frames, fps, joints=2)], share / f"{name}.bvh")
    shutil.copy(SAMPLE, share / "walk_fast_01.bvh.about.json")
    os.utime(share / "WalkSlow12.bvh", (1e9, 1e9))
    os.utime(share / "剣の戦い.bvh", (1e9, 1e9))
    return share


@pytest.fixture
def library(share):
    library = Library()
    library.add(share.parent)
    library.refresh()
    return library


def names(library, text=""):
    return {record.name for record in library.search(text)}


FAST, SLOW, SWORD = "walk_fast_01", "WalkSlow12", "剣の戦い"
SEARCHES = {
    "wal": {FAST, SLOW},
    "WalkFast": {FAST},
    "walk_slow": {SLOW},
    "walkslow": {SLOW},
    "walk 1": {FAST},
    "walk -slow": {FAST},
    "戦い": {SWORD},
    "zoe LIMPS": {FAST},
    '"to the door"': {FAST},
    '"the to door"': set(),
    "door: turns": {FAST},
    "folder:dia2": {FAST, SLOW, SWORD},
    'performer:zoë tag:exit props:"long sword" character: kni': {FAST},
    "tag:knight": set(),
    "tag:none,exit": {FAST},
    "date:2026-03..": {FAST},
    "date:..2026-03": {FAST, SLOW, SWORD},
    "date:>2026-03": set(),
    "date:2001": {SLOW, SWORD},
    "format:.BVH rate:120": {SLOW},
    "rate:30": {FAST, SWORD},
    "rate:29.97": {SWORD},
    "length:>5": {SWORD},
    "length:1..2s": {FAST},
    "status:approved": {FAST},
    "-status:approved frames:<=61": {SLOW},
}


def test_words_and_fields_find_their_takes(library):
    assert {text: names(library, text) for text in SEARCHES} == SEARCHES
    assert all(library.count(text) == len(found) for text, found in SEARCHES.items())
    assert library.search("", 1, 1) == library.search()[1:2]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("perfomer:anna", "Did you mean performer"),
        ("rate:fast", "rate:120"),
        ("date:2026-13", "is no date"),
        ("length:9..2", "ends before"),
        ("status:done", "approved"),
        ("tag:", "needs a value"),
    ],
)
def test_a_bad_field_is_explained(text, said):
    with pytest.raises(QueryError, match=said):
        Library().search(text)


def test_any_text_is_answered_or_explained(library):
    pieces = [*"\"'*^-:(),.;%_\\ <>=\0\ud800é²٣ſ", " OR ", "NEAR", "walk", "1", "..", *(f" {name}:" for name in FIELDS)]
    chance = random.Random(0)
    for _ in range(400):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 7)))
        try:
            assert library.count(text) == len(library.search(text))
        except QueryError as error:
            assert str(error)
    assert library.count() == 3


@pytest.mark.parametrize(
    "harm", [Path.unlink, lambda index: index.write_bytes(index.read_bytes()[:9000] + b"x" * 9000)]
)
def test_losing_the_index_loses_nothing(library, harm):
    library.describe(library.search("slow")[0], tags="a, b", description='Says "hi"\n<b>', status="retake")
    before = library.search()
    harm(library.index)
    assert not library.is_listed()
    library.refresh()
    assert Library().search() == before and names(library, 'tag:b status:"needs retake"') == {SLOW}


def test_describing_keeps_unknown_keys_and_never_replaces_a_broken_file(library, share):
    record, about = library.search("slow")[0], share / f"{SLOW}.bvh.about.json"
    about.write_text('{"tags": "one, two", "studio": {"id": 7}, "date": "soon"}', "utf-16")
    assert "is no date" in library.refresh().problems[0] and names(library, "tag:two") == {SLOW}
    assert library.describe(record, performer="Anna", date="").tags == ("one", "two")
    assert json.loads(about.read_text())["studio"] == {"id": 7}
    for text, said in (('{\n"tags": [}', "line 2"), ('{"version": 2}', "newer")):
        about.write_text(text)
        assert said in library.refresh().problems[0] and SLOW in names(library)
        with pytest.raises(MocapError, match=said):
            library.describe(record, tags="x")
        assert about.read_text() == text


def test_a_read_only_description_is_refused_and_kept(library, monkeypatch):
    record = library.search("fast")[0]
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    with pytest.raises(MocapError, match="read-only"):
        library.describe(record, performer="Ben")
    assert library.record(record.id) == record


def test_a_refresh_reads_only_what_changed(library, share, monkeypatch):
    read, real = [], refreshing.contents
    monkeypatch.setattr(refreshing, "contents", lambda path, progress: read.append(path.stem) or real(path, progress))
    registry.write([swaying_take(9, 60, joints=2)], share / f"{SLOW}.bvh")
    (share / f"{FAST}.bvh.about.json").unlink()
    (share / f"{SWORD}.bvh").unlink()
    done = library.refresh()
    assert (done.added, done.changed, done.removed, done.takes) == (0, 2, 1, 2) and set(read) == {SLOW}
    assert names(library, "rate:60") == {SLOW} and not names(library, "zoe")


def test_names_come_first_and_a_cancelled_refresh_carries_on(library):
    whole = library.search()
    for stop in (0.05, 0.2, 0.6):
        library.index.unlink()

        def progress(share, stop=stop):
            if share >= stop:
                raise Cancelled

        with pytest.raises(Cancelled):
            library.refresh(progress)
        assert names(library, "zoe") == {FAST} and library.unread()
        assert library.refresh().added == 0 and library.search() == whole and not library.unread()


def test_an_offline_share_keeps_its_takes_and_an_emptied_folder_does_not(library, share, tmp_path):
    share.parent.rename(tmp_path / "away")
    assert "cannot be reached" in library.refresh().problems[0] and library.count() == 3
    with pytest.raises(MocapError, match="cannot be reached"):
        library.describe(library.search()[0], tags="x")
    share.parent.mkdir()
    assert "not mounted" in library.refresh().problems[0] and library.count() == 3
    share.parent.rmdir()
    (tmp_path / "away").rename(share.parent)
    assert library.refresh().added == 0
    shutil.rmtree(share)
    assert library.refresh().takes == 0


def test_broken_files_are_told_of_and_other_documents_are_not(library, share):
    (share / "cut.bvh").write_text("HIERARCHY\nROOT")
    (share / "lunch.csv").write_text("who,what\nA,soup\n")
    done = library.refresh()
    assert done.takes == 4 and done.problems == (library.search("cut")[0].problem,)


def test_links_bring_in_nothing_from_outside(library, share, tmp_path):
    record = library.search("slow")[0]
    record.path.rename(tmp_path / "private.bvh")
    record.path.symlink_to(tmp_path / "private.bvh")
    with pytest.raises(MocapError, match="no longer in the library"):
        library.load(record)
    assert "link" in library.refresh().problems[0] and library.record(record.id) is None


def test_nested_folders_list_a_take_once(library, share):
    library.add(share)
    assert library.refresh().takes == 3
    library.remove(share.parent)
    assert library.count() == 3
    library.remove(share)
    assert library.count() == 0 and not library.folders() and (share / f"{FAST}.bvh.about.json").exists()


def test_each_take_of_a_project_has_its_own_record(library, share):
    first = replace(swaying_take(20), name="first")
    second = replace(swaying_take(30, seed=1), name="second", status="in work")
    write_project([first, second], share / "day.mocap")
    shutil.copy(SAMPLE, share / "day.mocap.about.json")
    library.refresh()
    one, two = library.search("format:mocap")
    assert (one.performer, one.status) == ("Zoë", "raw")
    assert (two.performer, two.status, two.tags, two.character) == ("", "in work", ("alternative",), "Knight")
    library.describe(one, character="Queen")
    assert names(library, "queen") == {"day / first"}
    write_project([second, first], share / "day.mocap")
    assert_same_motion(library.load(two), second)
    library.refresh()
    assert library.record(two.id) == two


def test_findings_are_counted(library, share):
    write_project([demo_take()], share / "demo.mocap")
    library.refresh()
    faults = sum(found.severity != "note" for found in findings_of(demo_take()))
    assert faults and library.count(f"demo findings:{faults}") == 1 and not library.count("demo findings:0")


def test_threads_lose_none_of_each_others_work(library):
    record = library.search("slow")[0]
    library.index.unlink()
    said = {"performer": "A", "character": "B", "description": "C", "date": "2020"}

    def work(name):
        Library().refresh()
        Library().describe(record, **{name: said[name]})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, said))
    assert library.refresh().takes == 3 and library.record(record.id) == replace(record, **said)


def test_the_status_format_and_day_that_are_shown_can_be_searched_for(library, share):
    registry.write([marker_take(30, 30)], share / "dots.c3d")
    shutil.copy(share / "dots.c3d", share / "approved_by_nobody.c3d")
    library.refresh(quick=True)
    for name, status in ((FAST, "in work"), (SLOW, "approved"), (SWORD, "needs retake")):
        library.describe(library.search(f"name:{name}")[0], status=status, date="1999-03-14" if name == SLOW else "")
    assert names(library, "approved") == names(library, "Appr") == {SLOW, "approved_by_nobody"}
    assert names(library, "approved walk") == names(library, "1999-03-14") == {SLOW}
    assert names(library, "needs retake") == names(library, '"needs retake"') == {SWORD}
    assert names(library, "in work") == names(library, "walk -approved") == {FAST}
    assert names(library, "C3D") == names(library, ".c3d") == names(library, "raw") == {"dots", "approved_by_nobody"}
    assert names(library, "-c3d") == {FAST, SLOW, SWORD}
    assert "dots" not in names(library, "3")


def test_no_file_is_open_while_its_takes_are_studied_or_progress_is_told(share, monkeypatch):
    write_project([replace(swaying_take(30), name=name) for name in "ab"], share / "day.mocap")
    held, study = set(), refreshing.motions_of

    def look(*_):
        held.update(file.path for file in psutil.Process().open_files() if Path(file.path).parent == share)

    monkeypatch.setattr(refreshing, "motions_of", lambda take: look() or study(take))
    (library := Library()).add(share)
    library.refresh(look)
    assert library.count("day errors:>=0") == 2
    assert not held
