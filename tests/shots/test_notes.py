"""A supervisor's notes, as people and spreadsheets save them."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.errors import FileError
from mocap_studio.model.annotations import Note
from mocap_studio.model.timebase import Timebase
from mocap_studio.project.entry import Entry
from mocap_studio.project.storage import read_takes, write_project
from mocap_studio.shots.notes.placing import place_notes, with_notes
from mocap_studio.shots.notes.reading import read_notes
from tests.builders import do, swaying_take


def timed(name, seconds, rate=Fraction(120), drop=False):
    return replace(swaying_take(1500), name=name, id=name, timebase=Timebase(rate, 0, Fraction(seconds), drop))


WALK, RUN = timed("walk_007", 3600), timed("run", 7200)


@pytest.fixture
def placed(tmp_path):
    def place(text, takes=(WALK, RUN), encoding="utf-8"):
        (path := tmp_path / "notes.csv").write_bytes(text.encode(encoding))
        return place_notes(read_notes(path), [Entry.holding(take) for take in takes])

    return place


def new(placed):
    return [(entry.name, note.start, note.end, note.text) for entry, notes in placed.new.items() for note in notes]


@pytest.mark.parametrize(
    "text",
    [
        "Take,Frame,Note\nwalk_007,1200-1320,Füße, late\n",
        "Notes\nDay 3,,\n\nCLIP NAME ,Start Frame,End Frame,Comments\n"
        'C:\\day\\Walk_007.fbx,"1,200",1320.0,"Füße, late"\n,,,\n',
        "sep=;\r\nTake;In;Out;Feedback\r\nwalk 7;1.200;1320,0;Füße, late\r\n",
        "TC In\tTC Out\tNote\n01:00:10:00\t1:00:11:00\tFüße, late\n",
        "Take,Time (s),Note\nwalk_007,10-11 s,Füße, late\n",
        "Take,Start (seconds),End (seconds),Note\nwalk_007,0:10,11,Füße, late\n",
        "Take,Frame,Timecode,Note\nwalk_007,f1200 to f1320,01:00:10:00,Füße, late\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_every_spelling_gives_the_same_note(placed, text, encoding):
    result = placed(text, encoding=encoding)
    assert (new(result), result.problems) == ([("walk_007", 1200, 1320, "Füße, late")], [])


def test_each_row_that_cannot_be_placed_is_named_and_the_rest_come_in(placed):
    rows = ["rum,1,,a", "run,1500,,b", "run,20-10,,c", "run,,01:00:00:00,d", ",5,,e", "run,soon,,f", "run,7,,"]
    rows += ["run,10,02:00:05:00,g", "run,,02:00:00:45,h", ",,05:00:00:00,i", "run,-4,,j", "run,,,whole"]
    result = placed("\n".join(["Take,Frame,Timecode,Note", *rows]))
    causes = ["mean run?", "last frame, 1499", "before its start", "outside the take", "names no take", "“soon”"]
    causes += ["no note", "disagree", "30 frames a second", "no take holds", "“-4”"]
    assert len(result.problems) == len(causes) and new(result) == [("run", 0, 1499, "whole")]
    for number, (problem, cause) in enumerate(zip(result.problems, causes), 2):
        assert problem.startswith(f"row {number}: ") and cause in problem


def test_timecode_counts_dropped_frames_and_passes_midnight(placed):
    rate = Fraction(30000, 1001)
    for take in (timed("drop", 50, rate, True), timed("late", 86395, Fraction(25))):
        rows = "".join(f"{take.timebase.timecode(frame)},n{frame}\n" for frame in (0, 700, 1499))
        assert [note[1] for note in new(placed(f"Timecode,Note\n{rows}", [take]))] == [0, 700, 1499]


def test_a_second_import_doubles_nothing_even_after_a_trim(placed):
    text = "Take,Frame,Timecode,Note\nrun,1400,,a\nrun,,02:00:05:00,b\nrun,1400,,a\nrun,1400,,c\nrun,,,d\n"
    first = placed(text)
    noted = with_notes(RUN, *first.new.values()).take
    assert [note.text for note in noted.notes] == [*"dbac"] and first.known == 1
    for take in (noted, do(noted, "trim start=200").take):
        again = placed(text, [take])
        assert (again.new, again.known, again.problems) == ({}, 5, [])


def test_a_sheet_without_notes_is_refused(placed):
    with pytest.raises(FileError, match="has no column of notes"):
        placed("Take,Frame\nrun,1\n")


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_the_command_writes_notes_that_read_back_as_they_were(tmp_path, capsys, name):
    notes = (Note(3, 3, "=SUM(A1)"), Note(3, 3, "'quoted\"; x"), Note(7, 90, "-two\nlines, 歩く"), Note(9, 9, "007"))
    write_project([replace(RUN, notes=tuple(sorted(notes))), WALK], noted := tmp_path / "noted.mocap")
    write_project([RUN, WALK], bare := tmp_path / "bare.mocap")
    assert main(["notes", str(noted), "-o", str(sheet := tmp_path / name)]) == 0
    for added in (4, 0):
        capsys.readouterr()
        assert main(["notes", str(bare), "--add", str(sheet), "-o", str(bare), "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["added"] == added
    assert [take.notes for take in read_takes(bare).takes] == [tuple(sorted(notes)), ()]
    assert name.endswith("xlsx") or ",'=SUM(A1)" in sheet.read_text("utf-8")


def test_the_command_names_a_bad_row_and_spares_the_supervisors_sheet(tmp_path, capsys):
    mocap_studio.save(timed("run", 0), take := tmp_path / "run.bvh")
    (sheet := tmp_path / "notes.csv").write_text("Frame,Note\n5,good\n9000,bad\n")
    assert main(["notes", str(take), "--add", str(sheet)]) == 1
    out, err = capsys.readouterr()
    assert "run, frame 5: good" in out and "notes.csv, row 3: frame 9000" in err and "nothing was saved" in err
    assert main(["notes", str(take), "--add", str(sheet), "-o", str(sheet)]) == 2 and "bad" in sheet.read_text()
