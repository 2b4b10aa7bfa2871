import random
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pytest

from mocap_studio.algorithms.root_motion.placement import placed
from mocap_studio.algorithms.root_motion.root_joints import moved_on_floor
from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.pipeline.export.plan import ExportSettings, Planner
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import ProjectFile
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.file.recovery import Recovery
from mocap_studio.project.shot_list.shots import Shot, ShotList
from mocap_studio.shots.board import Board
from mocap_studio.shots.measuring import captured_volume, gap_between
from mocap_studio.shots.printing import schedule_html
from mocap_studio.shots.schedule import schedule_shots
from tests.builders import do, marker_take, oracle_points, replayed, swaying_take
from tests.projects import first_format_shots, nudge


def entry(name, status="raw", take=None):
    return Entry.holding(replace(take or swaying_take(), name=name, status=status))


def kinds(row):
    return [problem.kind for problem in row.problems]


@pytest.mark.parametrize(
    ("pattern", "take", "shot"),
    [
        ("{shot}_{take}", "sh1_03", "sh1"),
        ("{shot}_{take}", "SH10-take 2 copy", "sh10"),
        ("{shot}_{take}", "sh100_01", None),
        ("{shot}_{take}", "walk", "walk"),
        ("{shot}_{take}", "walk_fast_1", "Walk fast"),
        ("{shot}_{take}", "walk_slow_1", None),
        ("{shot}{take}", "sh12", None),
        ("*{shot}*", "day2_sh10_anna", "sh10"),
        ("*{shot}*", "sidewalk_1", None),
        ("{reference}.{take}", "A(1).2", "walk"),
    ],
)
def test_takes_match_whole_names(pattern, take, shot):
    shots = ShotList((Shot("sh1"), Shot("sh10"), Shot("walk", reference="a(1)"), Shot("Walk fast")), pattern)
    place = shots.matcher().place_of(take)
    assert (None if place is None else shots.shots[place].name) == shot


@pytest.mark.parametrize("bad", [{"pattern": "{take}"}, {"pattern": "{shoot}"}, {"naming": "a/{shot}"}, {"fps": 0}])
def test_unusable_settings_are_refused(bad):
    with pytest.raises(MocapError):
        ShotList(**bad)


def test_where_each_shot_stands():
    shots = (Shot("a", length="1", handles="0.5"), Shot("b", length="2 s", handles="6f"), Shot("c"))
    shots += (Shot("d", volume="5x7x2", blends_to="z"), Shot("e", volume="7x7", length="long"), Shot("E"))
    takes = [entry("a_1", "approved"), entry("a_2"), entry("b_2"), entry("b_10"), entry("c_1", "needs retake")]
    board = Board.measured(ShotList(shots, stage="8x6x3"), [*takes, entry("rom")])
    assert [row.state for row in board.rows] == ["approved", "in work", "needs retake", *["missing"] * 3]
    assert [row.takes[0].name for row in board.rows[:2]] == ["a_1", "b_10"]
    assert list(map(kinds, board.rows)) == [[], ["short"], [], ["link"], ["value", "stage", "file"], ["name"]]
    assert "0.40 s short" in board.rows[1].messages[0] and [take.name for take in board.strays] == ["rom"]


def test_the_captured_volume_is_the_box_of_the_joints_in_any_space():
    take = demo_take()
    width, height, depth = np.ptp(oracle_points(take).reshape(-1, 3), axis=0) * take.space.cm_per_unit
    assert captured_volume(take) == pytest.approx((width, depth, height))
    other = captured_volume(do(take, "convert-space units=m up=z").take)
    assert other == pytest.approx((width, depth, height))
    small = ShotList((Shot("a"),), stage=f"{width + 5} x {depth + 5} x {height - 5} cm")
    assert kinds(Board.measured(small, [entry("a", take=take)]).rows[0]) == ["stage"]


def test_linked_shots_meet_wherever_they_stand_but_not_at_another_height_or_phase():
    walk = demo_take()
    first, second = replayed(walk, np.arange(100)), replayed(walk, np.arange(99, 200))
    elsewhere = do(moved_on_floor(second, 2.0, np.array([300.0, 0, -50])), "convert-space units=m up=z").take
    assert gap_between(first, elsewhere, 0, 0).centimetres < 1e-6
    raised = placed(second, second.space.up_vector[:, None] * 7 / second.space.cm_per_unit)
    assert gap_between(first, raised, 0, 0).centimetres == pytest.approx(7)
    early = replayed(walk, np.arange(80, 200))
    assert gap_between(first, early, 0, 0).centimetres > 5
    within = gap_between(first, early, 0, 25 / walk.fps)
    assert within.centimetres < 1e-6 and (within.leaves, within.enters) == (99, 19)

    shots = ShotList((Shot("a", blends_to="b, c, d"), Shot("b", blends_from="A"), Shot("c"), Shot("d")))
    takes = [entry(name, take=take) for name, take in zip("abcd", (first, elsewhere, raised, marker_take()))]
    board = Board.measured(shots, takes)
    assert [link.meets for link in board.links] == [True, False, None]
    assert "7.00 cm" in board.rows[2].messages[0] and "cannot be compared" in board.rows[3].messages[0]


@pytest.mark.parametrize("seed", range(5))
def test_a_schedule_holds_each_shot_once_and_returns_to_no_setup(seed):
    pick = random.Random(seed).choice
    cells = {"stage_setup": "AB", "marker_setup": "xy", "performers": "PQR", "priority": "123", "minutes": ["", "50"]}
    shots = ShotList(tuple(Shot(f"s{n}", **{key: pick(some) for key, some in cells.items()}) for n in range(60)))
    days = schedule_shots(Board.measured(shots, []).rows, shots)
    order = [strip.row.shot for day in days for block in day for strip in block.strips]
    assert sorted(shot.name for shot in order) == sorted(shot.name for shot in shots.shots)
    for depth in (1, 2, 3):
        runs = [key for key, _ in groupby((s.stage_setup, s.marker_setup, s.performers)[:depth] for s in order)]
        assert len(runs) == len(set(runs))
    assert order[0].priority == "1" and len(days) > 1
    for day in days:
        strips = [strip for block in day for strip in block.strips]
        assert strips[0].start == 0 and strips[-1].start + strips[-1].minutes <= 480
        for a, b in pairwise(strips):
            costs = {"stage_setup": 30, "marker_setup": 20, "performers": 10}
            change = sum(cost for key, cost in costs.items() if getattr(a.row.shot, key) != getattr(b.row.shot, key))
            assert b.start == a.start + a.minutes + change


def test_users_text_stays_text_in_the_schedule():
    shot = Shot(**{key: "<i>x" for key in vars(Shot()) if key != "others"})
    board = Board.measured(ShotList((shot,)), [])
    html = schedule_html(board, board.rows, "<i>x")
    assert "<i>x" not in html and html.count("&lt;i&gt;x") > 15


def test_the_list_is_work_that_is_undone_recovered_and_saved(tmp_path):
    document, shots = Document(), first_format_shots()
    document.set_shots(shots, "Import shots")
    assert document.modified
    document.add([take := entry("a")])
    nudge(document, take)
    assert not document.list_is_next_to_undo()
    recovery, project = Recovery(tmp_path / "recovery"), ProjectFile(tmp_path / "a.mocap")
    recovery.write(Snapshot.of(document))
    assert recovery.restore()[0].shots == shots
    recovery.discard()
    project.save(Snapshot.of(document))
    document.mark_saved(project.path, document.state())
    assert project.open().shots == shots
    project.close()
    document.set_shots(replace(shots, stage="1x1"), "Settings")
    assert document.modified and document.undo_list() == "Settings"
    assert not document.modified and document.entries == [take]


def test_exports_are_named_after_shots(tmp_path):
    shots = ShotList((Shot("a", reference="NR/{take}"), Shot("b")))
    document = Document([entry("a_1"), entry("b_1"), entry("rom")], shots=shots)
    settings = ExportSettings(tmp_path, registry.format_named("BVH"), "{reference}-{shot}")
    plan = Planner(document).plan(document.entries, settings)
    assert [output.path for output in plan.outputs] == [tmp_path / "NR_{take}-a.bvh"]
    assert [name for name, _ in plan.skipped] == ["b_1", "rom"]
    with pytest.raises(MocapError, match="needs a shot list"):
        Planner(Document(document.entries)).plan(document.entries, settings)


def test_the_highest_take_number_is_best_however_it_is_spelt():
    takes = [entry(name) for name in ("sh1_02", "SH1-take3", "sh1_t1")]
    (row,) = Board.measured(ShotList((Shot("sh1"),)), takes).rows
    assert [take.name for take in row.takes] == ["SH1-take3", "sh1_02", "sh1_t1"]


def test_an_open_loop_is_called_a_loop():
    (row,) = Board.measured(ShotList((Shot("a", blends_to="loop"),), tolerance=0.1), [entry("a")]).rows
    (problem,) = row.problems
    assert problem.brief.endswith("cm to its own start") and problem.text.startswith("The loop of a is ")
