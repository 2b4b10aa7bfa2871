from dataclasses import replace
from datetime import time

import pytest
from openpyxl import Workbook, load_workbook

from mocap_studio.errors import FileError, MocapError
from mocap_studio.project.shot_list import quantities
from mocap_studio.project.shot_list.shots import FIELDS, Shot, ShotList
from mocap_studio.shots.board import Board
from mocap_studio.shots.reading import read_shots
from mocap_studio.shots.writing import write_shots

LENGTHS = {"4": 4, "4 s": 4, "4,5 sec": 4.5, "0:04": 4, "1:02.5": 62.5, "00:01:02": 62, "00:00:04:15": 4.5, "120f": 4}
LENGTHS |= {"120 frames @ 60 fps": 2, "1,200 fr": 40, "1m30s": 90, "1 min 30": 90, "~3-5 s": 5, "TBD": None}
LENGTHS |= {"4 s + 15f handles": 5, "4s ± 1s": 6, "４．５": 4.5, "4.5E+00": 4.5, "6 s incl. handles": 6, "1'30\"": 90}
LENGTHS |= {
    "1,200 ms": 1.2,
    "1.200 ms": 1.2,
    "1 200": 1200,
    "1'200 s": 1200,
    "0,500": 0.5,
    "1,25": 1.25,
    "1.125": 1.125,
}
VOLUMES = {"4x3x2.5 m": (400, 300, 250), "4 × 3": (400, 300, None), "4m x 3m x 2,5m": (400, 300, 250)}
VOLUMES |= {"400*300*250cm": (400, 300, 250), "10' x 5'": (304.8, 152.4, None), "H2 x W4 x D3": (400, 300, 200)}
VOLUMES |= {"4,000 x 3.000 x 2 500 mm": (400, 300, 250), "1,200 x 800 cm": (1200, 800, None)}
VOLUMES |= {"4,500 x 3,250 m": (450, 325, None)}


@pytest.mark.parametrize(("text", "seconds"), LENGTHS.items())
def test_lengths(text, seconds):
    assert ShotList().seconds_of(Shot(length=text)) == pytest.approx(seconds)


@pytest.mark.parametrize(("text", "sides"), VOLUMES.items())
def test_volumes(text, sides):
    assert tuple(quantities.volume(text)) == pytest.approx(sides)


@pytest.mark.parametrize("text", ["1,200", "1,200 s", "1-1,200 s", "4 s + 1,200 s handles"])
def test_a_comma_that_may_part_thousands_or_decimals_is_not_guessed_at(text):
    with pytest.raises(MocapError, match=r"could be 1200 or 1\.2|no length of handles"):
        ShotList().seconds_of(Shot(length=text))


def test_a_comma_in_a_rate_is_read_the_way_that_gives_a_rate():
    assert [quantities.rate(text) for text in ("1,000 Hz", "23,976", "29,970", "1.000")] == [1000, 23.976, 29.97, 1]


def test_stage_time_counts_minutes_and_hours():
    texts = ("15", "1:30", "1 h 30", "1.5h", "00:20:00", "1,250.5")
    assert [quantities.minutes(text) for text in texts] == [15, 90, 90, 90, 20, 1250.5]


@pytest.mark.parametrize("text", ["long", "-4", "4 4", "4 cubits", "nan", "4x", "0x3", "1,2,3 f"])
def test_nonsense_is_refused_by_name(text):
    for read in (quantities.volume, quantities.minutes, lambda text: quantities.seconds(text, 30)):
        with pytest.raises(MocapError, match=text):
            read(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("mark", [";", "\t", "|"])
def test_a_list_as_a_spreadsheet_saves_it(tmp_path, encoding, mark):
    text = (
        "Night Raid, day 1;;\r\n;;\r\n#;Talent;Duration (frames @ 60 fps);Shot Name;W (cm);D (cm);Dept\r\n"
        '1;Zoë, Ben, Al;120;sh010;400;300;"two\r\nlines"\r\n;;\r\n2;;3 s; sh020 \r\nTotal;;300\r\n'
    )
    (path := tmp_path / "a.csv").write_bytes(text.replace(";", mark).encode(encoding))
    imported = read_shots(path)
    first, second = imported.shots
    assert (first.name, first.performers, second.name) == ("sh010", "Zoë, Ben, Al", "sh020")
    assert [ShotList().seconds_of(shot) for shot in imported.shots] == [2, 3]
    assert quantities.volume(first.volume) == (400, 300, None)
    assert first.others == (("#", "1"), ("Dept", "two\nlines"))
    assert len(imported.warnings) == 1 and "Total" in imported.warnings[0]


def test_beside_a_width_length_is_of_the_floor(tmp_path):
    (path := tmp_path / "a.csv").write_text("Shot,Width (m),Length (m),Height (m),Duration\na,4,3,2,10\n")
    [shot] = read_shots(path).shots
    assert (quantities.volume(shot.volume), shot.length) == ((400, 300, 200), "10")


def test_a_workbook_with_merged_cells_and_several_sheets(tmp_path):
    book = Workbook()
    for row in (["Name", "Character", "Notes"], ["Anna", "Guard", "tall"]):
        book.active.append(row)
    one, two, old = (book.create_sheet(name) for name in ("Day 1", "Day 2", "Old"))
    rows = [["Shots"], ["Move", "Stage", "Actor", "Length with handles", "Handles"], ["ACT ONE"]]
    for row in [*rows, [10, "Flat", "Anna", time(0, 4), 1], [None, None, "Ben"], ["run", None, "Al", 2.5]]:
        one.append(row)
    for cells in ("A1:D1", "A3:D3", "A4:A5", "B4:B6"):
        one.merge_cells(cells)
    one["A4"].number_format, one["D4"].number_format, one["A1000000"].number_format = "000", "h:mm", "0"
    for page in (two, old):
        page.append(["Length", "Shot", "Props"])
        page.append([7, f"jump {page.title}"])
    old.sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    imported = read_shots(tmp_path / "a.xlsx")
    assert [
        (s.name, s.stage_setup, s.performers, ShotList().seconds_of(s), s.other("Sheet")) for s in imported.shots
    ] == [
        ("010", "Flat", "Anna; Ben", 4, "Day 1"),
        ("run", "Flat", "Al", 2.5, "Day 1"),
        ("jump Day 2", "", "", 7, "Day 2"),
    ]
    assert len(imported.warnings) == 2 and "ACT ONE" in imported.warnings[1]


@pytest.mark.parametrize("extension", [".csv", ".xlsx"])
def test_an_export_reads_back_the_same_and_holds_no_formula(tmp_path, extension):
    full = Shot(**{field: f"{field}, é" for field in FIELDS}, others=(("=Dept", "@home"),))
    shots = (full, replace(full, name="007", description="=1+1", notes='-a "b"\nc', props="'=x", reference="#N/A"))
    write_shots(Board.measured(ShotList(shots), []), path := tmp_path / f"a{extension}")
    assert read_shots(path).shots == shots
    if extension == ".csv":
        assert ",'=1+1," in path.read_text("utf-8") and ",'=Dept," in path.read_text("utf-8")
    else:
        assert {cell.data_type for row in load_workbook(path).active for cell in row if cell.value} == {"s"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no column of shots"),
        (b"a,b\n1,2\n", "no column of shots"),
        (b"Shot,Length\n", "no shots below"),
        (b'Shot,Notes\na,"open\nb,c\n', "quote"),
        (b"PK\x03\x04 cut off", "no readable XLSX"),
        (b"\xd0\xcf\x11\xe0", "old or password"),
    ],
)
def test_what_is_no_list_is_refused_with_its_cause(tmp_path, content, cause):
    (path := tmp_path / "a.xlsx").write_bytes(content)
    with pytest.raises(FileError, match=cause):
        read_shots(path)
