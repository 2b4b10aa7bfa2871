"""Restoring, editing the history, and replacing the source. The oracle is the same steps, run afresh."""

import json
import shlex
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.demo.faulty_walk import clean_walk, demo_take
from mocap_studio.errors import MocapError
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.markers import marker_filled, marker_positions
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.timebase import Timebase
from mocap_studio.operations.cleanup.rejecting import name_of
from mocap_studio.operations.core.parameters import parameters_of
from mocap_studio.operations.core.registry import operations
from mocap_studio.project.file.archive import ProjectFile
from tests.builders import do, marker_take, oracle_points, swaying_take
from tests.marked_walk import marked_walk

SWAY = swaying_take(300, 60)
WALK = clean_walk(3, 60)
FIRST, SECOND = "offset joints=Joint1 amount=10 start=100 end=200", "offset joints=Joint0 amount=-20 start=60 end=120"


def after(take, *steps):
    for step in steps:
        take = do(take, step).take
    return take


def apart(a, b):
    assert a.frames == b.frames
    return np.abs(oracle_points(flatten(a)) - oracle_points(flatten(b))).max()


def wandering(frames=300, fps=60):
    """No stretch of it is like another."""
    take, random = swaying_take(frames, fps), np.random.default_rng(5)
    paths = {c: np.convolve(random.normal(0, 60, frames + 29), np.hanning(30) / 15, "valid") for c in take.curves}
    return take.with_curves(paths)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, code=0):
        assert main(shlex.split(line)) == code
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "between",
    ["trim start=50 end=250", "retime speed=1.37", "resample fps=24", "reverse", "transform turn=40 scale=2",
     "convert-space units=m up=z", "rotation-order order=YZX", "hold at=150 frames=9",
     "delete-frames start=140 end=150"],
)  # fmt: skip
def test_restore_takes_back_one_joint_after_any_change_of_time_or_place(between):
    restored = after(SWAY, FIRST, SECOND, between, "restore joints=Joint1")
    assert apart(restored, after(SWAY, SECOND, between)) < 1e-6 < apart(restored, after(SWAY, between))


def test_restore_eases_inside_its_range_and_goes_back_to_any_step():
    edited, channel = (
        after(SWAY, "offset joints=Joint1 amount=10", "offset joints=Joint1 amount=20"),
        Channel("Joint1", "rx"),
    )
    for to, left in ((0, 0), (1, 10)):
        restored = do(edited, f"restore to={to} channels=Joint1.rx start=100 end=200 feather=0.2").take
        restored_whole = do(edited, f"restore to={to} joints=Joint1 start=100 end=200 feather=0.2").take
        offset = restored_whole.curves[channel] - SWAY.curves[channel]
        assert np.allclose(offset[113:188], left) and np.allclose(np.r_[offset[:100], offset[201:]], 30)
        assert np.abs(np.diff(offset)).max() < 5
        assert restored.changed_since(edited) == [channel]
    half = do(edited, "restore channels=Joint1.rx strength=0.5").take
    assert np.allclose(half.curves[channel] - SWAY.curves[channel], 15)
    with pytest.raises(MocapError, match="2 steps, and no step 3"):
        do(edited, "restore to=3")


def test_the_brush_restores_where_it_passes():
    edited = after(SWAY, "offset joints=Joint1 amount=10")
    dabs = ",".join(map(str, np.arange(100, 150, 1.5)))
    offset = (
        do(edited, f"restore-brush dabs={dabs}").take.curves[Channel("Joint1", "rx")]
        - SWAY.curves[Channel("Joint1", "rx")]
    )
    assert np.abs(offset[110:140]).max() < 0.5 and np.allclose(offset[:90], 10) and np.allclose(offset[160:], 10)


def test_restore_takes_back_what_is_on_layers_and_keeps_the_rest_of_them():
    steps = (
        "add-layer name=Fix",
        "turn-joint joints=Head at=90 y=30 layer=Fix",
        "turn-joint joints=LeftArm at=90 z=30 layer=Fix",
    )
    restored = after(WALK, *steps, "restore joints=Head")
    assert apart(restored, after(WALK, steps[0], steps[2])) < 0.01 < apart(restored, after(WALK, *steps))


def test_restore_brings_back_gaps_and_solved_joints():
    markers = marked_walk()
    cut = after(markers, "cut-markers markers=LTOE start=30 end=40")
    capture = replace(cut, history=(), origin=None)
    restored = after(capture, "fill-gaps", "smooth cutoff=3", "restore")
    assert np.array_equal(marker_positions(restored), marker_positions(capture), equal_nan=True)
    assert np.array_equal(marker_filled(restored), marker_filled(capture))
    solved = after(capture, "trim end=60", "fill-gaps", "solve")
    restored = after(solved, "offset joints=Head amount=20", "restore joints=Head")
    assert np.allclose(oracle_points(restored), oracle_points(solved))


def test_a_step_is_switched_changed_moved_and_deleted():
    scale = "scale joints=Joint1 factor=2"
    edited = after(SWAY, FIRST, scale, SECOND)
    off = after(edited, "edit-step step=1 on=false")
    assert [step.on for step in off.history] == [False, True, True]
    for found, steps in (
        (off, (scale, SECOND)),
        (after(off, "edit-step step=1 on=true"), (FIRST, scale, SECOND)),
        (
            after(edited, "edit-step step=1 set='amount=3 end=150'"),
            ("offset joints=Joint1 amount=3 start=100 end=150", scale, SECOND),
        ),
        (after(edited, "edit-step step=1 position=2"), (scale, FIRST, SECOND)),
        (after(edited, "remove-step step=2"), (FIRST, SECOND)),
        (after(edited, "remove-step", "remove-step", "remove-step"), ()),
    ):
        assert apart(found, after(SWAY, *steps)) < 1e-9
        assert [step.operation for step in found.history if step.on] == [text.split()[0] for text in steps]
    with pytest.raises(MocapError, match="no parameter size"):
        do(edited, "edit-step step=1 set=size=2")


def test_later_steps_stay_on_their_frames_when_time_changes_before_them():
    later = "offset joints=Joint1 amount=10 start=50 end=150", "add-note text=look start=70 end=70"
    edited = after(SWAY, "trim start=50", *later, "trim start=10 end=200", "brush joints=Joint2 dabs=20,22,24")
    wanted = after(SWAY, FIRST, "trim start=60 end=250", "brush joints=Joint2 dabs=20,22,24")
    untrimmed = after(edited, "edit-step step=1 on=false")
    assert apart(untrimmed, wanted) < 1e-9 and [note.start for note in untrimmed.notes] == [60]
    assert apart(after(untrimmed, "edit-step step=1 on=true"), edited) < 1e-9
    slower = after(after(SWAY, "resample fps=30", "add-note text=look start=70 end=80"), "edit-step step=1 set=fps=120")
    assert [(note.start, note.end) for note in slower.notes] == [(280, 320)]


def test_a_step_that_no_longer_applies_says_why_and_comes_back():
    edited = after(
        SWAY, "trim start=5", "rename-joints joints=Joint1 to=Arm", "offset joints=Arm amount=9 start=5 end=20"
    )
    for change, back, why in (
        ("step=2 on=false", "step=2 on=true", "no joint"),
        ("step=1 set=start=100", "step=1 set=start=5", "no longer in the take"),
    ):
        result = do(edited, f"edit-step {change}")
        assert why in result.take.history[2].problem and "Step 3, Offset, no longer applies" in result.warnings[0]
        assert apart(after(result.take, f"edit-step {back}"), edited) < 1e-9


def test_a_restore_keeps_its_step_when_others_move():
    edited = after(SWAY, SECOND, FIRST, "offset joints=Joint1 amount=30", "restore to=2 joints=Joint1")
    assert apart(after(edited, "remove-step step=1"), after(SWAY, FIRST)) < 1e-9


def test_an_approval_does_not_outlive_the_motion():
    approved = after(SWAY, FIRST, "add-note text=a", "set-status status=approved")
    assert after(approved, "remove-step step=2").status == "approved"
    changed = do(approved, "edit-step step=1 set=amount=2")
    assert changed.take.status == "in work" and "back in work" in changed.warnings[0]
    assert after(changed.take, "edit-step step=3 on=true").status == "approved"


def test_one_repair_of_an_auto_clean_is_rejected_and_the_others_stay():
    take = demo_take()
    cleaned = do(take, "auto-clean")
    place = next(place for place in cleaned.places if "pop" in place.text)
    result = do(cleaned.take, f"edit-step set=reject={name_of(place)}")
    left = {(f.kind, f.target) for f in mocap_studio.check(result.take) if f.severity != "note"}
    assert left == {("pop", place.joint)} and sum(one.text.endswith("rejected") for one in result.places) == 1
    joint, frames = take.skeleton.index(place.joint), slice(place.start, place.end + 1)
    assert all(
        np.allclose(result.take.curves[c][frames], take.curves[c][frames])
        for c in take.curves
        if c.target == place.joint
    )
    assert joint and apart(after(result.take, "edit-step set=reject="), cleaned.take) < 1e-9


@pytest.mark.parametrize("late", [-25, 0, 37])
@pytest.mark.parametrize("clock", [False, True])
def test_a_corrected_capture_goes_under_the_edits(late, clock):
    whole = wandering(400)
    whole = replace(whole, timebase=Timebase(Fraction(60), start=Fraction(3600))) if clock else whole

    def capture(first, *steps):
        take = after(whole, f"trim start={first} end=380", *steps)
        timebase = take.timebase if clock else whole.timebase
        return replace(
            take, history=(), origin=None, capture_frames=None, timebase=timebase, id=str(first) + "".join(steps)
        )

    def edits(shift):
        span = f"start={100 + shift} end={200 + shift}"
        return (
            f"offset joints=Joint1 amount=10 {span}",
            f"add-note text=look {span}",
            f"add-contact joints=Joint4 {span}",
        )

    edited = after(capture(30), *edits(0), "set-status status=approved")
    corrected = capture(30 + late, "offset joints=Joint5 amount=8")
    result = do(edited, "replace-source with=new", new=corrected)
    wanted = after(corrected, *edits(-late))
    assert apart(result.take, wanted) < 1e-9 and result.take.status == "in work"
    assert (result.take.notes, result.take.contacts) == (wanted.notes, wanted.contacts)
    assert ("by timecode" if clock else "by the motion") in result.summary and "captures differ by" in result.summary
    assert apart(after(result.take, "restore"), corrected) < 1e-9


def test_a_capture_at_another_rate_is_lined_up_and_another_performance_refused():
    take = wandering()
    edited = after(take, "add-note text=look start=100 end=120")
    faster = replace(after(take, "trim start=20", "resample fps=120"), history=(), origin=None, id="other")
    result = do(edited, "replace-source with=new", new=replace(faster, timebase=Timebase(Fraction(120))))
    assert [(note.start, note.end) for note in result.take.notes] == [(160, 200)] and "120 fps" in result.summary
    with pytest.raises(MocapError, match="do not move alike"):
        do(edited, "replace-source with=new", new=replace(SWAY, id="other"))
    with pytest.raises(MocapError, match="share no joint or marker"):
        do(edited, "replace-source with=new", new=replace(marker_take(), id="other"))


def test_a_reopened_project_is_revised_from_the_command_line(command):
    mocap_studio.save(WALK, "walk.bvh")
    mocap_studio.save(after(WALK, "transform scale=0.8"), "rig.bvh")
    command("apply walk.bvh -o p.mocap --do 'offset joints=Head amount=9' --do 'retarget onto=rig.bvh' --do set-status")
    assert json.loads(command("info p.mocap --json").out)["status"] == "approved"
    Path("elsewhere").mkdir()
    Path("p.mocap").rename("elsewhere/p.mocap")
    command("apply elsewhere/p.mocap -o q.mocap --do 'edit-step step=1 on=false'")
    assert "1 offset (off), 2 retarget" in command("info q.mocap").out
    mocap_studio.save(after(WALK, "transform scale=1.2"), "tall.bvh")
    mocap_studio.save(after(WALK, "offset joints=LeftArm amount=5"), "again.bvh")
    command("apply q.mocap -o q.mocap --do 'replace-source with=again.bvh rig=tall.bvh'")
    command("apply again.bvh -o wanted.mocap --do 'retarget onto=tall.bvh'")
    assert apart(mocap_studio.load("q.mocap"), mocap_studio.load("wanted.mocap")) < 1e-9
    (entry,) = ProjectFile(Path("q.mocap")).open().entries
    assert entry.source.path.name == "again.bvh" and apart(entry.original.load(), mocap_studio.load("again.bvh")) == 0


def test_a_recipe_approves_and_accepts_nothing(command):
    mocap_studio.save(SWAY, "a.bvh")
    command("apply a.bvh -o p.mocap --do reverse --do 'accept kind=pop target=Joint1' --do set-status")
    assert "left out" in command("recipe p.mocap -o r.recipe").err
    assert Path("r.recipe").read_text().splitlines()[3:] == ["reverse"]
    Path("r.recipe").write_text("reverse\naccept kind=pop target=Joint1\nset-status status=approved\n")
    assert "lines 2, 3: passed over" in command("apply a.bvh -o q.mocap --recipe r.recipe").err.replace(" and", ",")
    take = mocap_studio.load("q.mocap")
    assert (take.status, take.accepted) == ("in work", ())


def test_every_parameter_that_looks_like_a_frame_is_declared_as_one_or_belongs_to_another_take():
    elsewhere = {"match-pose": "at", "add-clip": "at", "move-clip": "at"}
    for name, declaration in operations().items():
        for one in parameters_of(declaration):
            if one.name in ("at", "first", "last", "dabs", "leave"):
                assert one.frames or elsewhere.get(name) == one.name, (name, one.name)


def test_the_replay_of_an_older_versions_repair_says_so_once():
    edited = after(demo_take(), "despike", "add-note text=a", "add-note text=b end=9")
    older = replace(edited, history=tuple(replace(step, methods=0) for step in edited.history))
    result = do(older, "remove-step")
    assert "An older version did Despike" in result.warnings[0]
    assert not do(result.take, "remove-step").warnings and not do(edited, "remove-step").warnings


def test_a_range_that_a_trim_cut_grows_back_with_it():
    edited = after(SWAY, "trim start=50", FIRST)
    narrowed = after(edited, "edit-step step=1 set=start=200")
    assert (narrowed.history[1].parameters["start"], narrowed.history[1].parameters["end"]) == (0, 50)
    assert apart(after(narrowed, "edit-step step=1 set=start=50"), edited) < 1e-9
    chosen = after(narrowed, "edit-step set=start=10", "edit-step step=1 set=start=50")
    assert chosen.history[1].parameters["start"] == 160


def test_steps_on_a_clip_that_is_switched_off_come_back_with_it():
    steps = (
        "offset-limb joints=LeftHand y=12 at=260",
        "redraw channels=Head.rx at=250,260,270 values=0,20,0",
        "offset joints=Head amount=9 start=250 end=270",
    )
    edited = after(do(WALK, "add-clip take=b", b=after(WALK, "mirror")).take, *steps)
    without = after(edited, "edit-step step=1 on=false")
    assert all(step.problem for step in without.history[1:])
    assert apart(after(without, "edit-step step=1 on=true"), edited) < 1e-9
    three = do(do(WALK, "add-clip take=a", a=WALK).take, "add-clip take=b", b=after(WALK, "mirror")).take
    edited = after(
        three, "offset-limb joints=LeftHand y=12 at=420", "redraw channels=Head.rx at=410,420,430 values=0,20,0"
    )
    without = after(edited, "edit-step step=2 on=false")
    assert all(step.problem for step in without.history[2:])
    assert apart(after(without, "edit-step step=2 on=true"), edited) < 1e-9


def test_a_pencil_stroke_is_replayed_in_the_angles_that_it_meets():
    flipped = after(SWAY, "other-euler joints=Joint1")
    for kind in ("rx", "ry", "rz"):
        values = ",".join(str(flipped.curves[Channel("Joint1", kind)][frame] + 2) for frame in range(100, 131, 5))
        edited = after(flipped, f"redraw channels=Joint1.{kind} at=100,105,110,115,120,125,130 values={values}")
        assert apart(after(edited, "edit-step step=1 on=false"), edited) < 0.1 < apart(edited, SWAY)


def test_a_step_that_now_moves_the_body_far_says_so():
    level = SWAY.curves[Channel("Joint1", "rx")][100] + 91
    edited = after(
        SWAY, "offset channels=Joint1.rx amount=90", f"set-value channels=Joint1.rx value={level} start=100 end=100"
    )
    assert any("Step 2, Set value, now moves" in text for text in do(edited, "edit-step step=1 on=false").warnings)


def test_an_offset_whose_peak_is_cut_away_keeps_its_ease():
    edited = after(WALK, "trim start=1", "offset-limb joints=LeftHand y=12 at=59")
    wanted = after(WALK, "offset-limb joints=LeftHand y=12 at=60", "trim start=70")
    assert (
        apart(after(edited, "edit-step step=1 set=start=70"), wanted)
        < 0.01
        < apart(wanted, after(WALK, "trim start=70"))
    )
