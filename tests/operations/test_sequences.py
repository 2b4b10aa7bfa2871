import numpy as np
import pytest

from mocap_studio.algorithms.sequence.render import render_sequence
from mocap_studio.algorithms.sequence.sources import following
from mocap_studio.cli import main
from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.project.storage import read_takes
from tests.builders import do, marker_take, oracle_points, swaying_take
from tests.sequences import assert_seamless, walks


def cut(*steps, take=None):
    take = take or walks()["a"]
    for step in steps:
        take = do(take, step, **walks()).take
    return take


@pytest.fixture(scope="module")
def three():
    return cut("add-clip take=b", "add-clip take=c")


@pytest.mark.parametrize(
    "step",
    ["set-clip clip=2 match=root", "reorder-clip clip=3 place=1", "join-clip clip=2", "set-clip clip=2 middle=0.7"],
)
def test_joins_have_no_seam(three, step):
    assert_seamless(cut(step, take=three))


def test_the_first_clip_is_untouched_before_its_transition(three):
    frames = three.sequence.clip(2).start - 30
    np.testing.assert_array_equal(oracle_points(three)[:frames], oracle_points(walks()["a"])[:frames])


def test_a_split_changes_nothing(three):
    split = cut(f"split-clip clip=2 at={three.sequence.clip(2).start + 90}", take=three)
    assert len(split.sequence.clips) == 4
    np.testing.assert_allclose(oracle_points(split), oracle_points(three), atol=1e-6)


def test_a_gap_holds_the_pose():
    points = oracle_points(cut("add-clip take=b at=400"))
    assert np.ptp(points[260:360], axis=0).max() < 1e-9


def test_a_higher_track_covers_a_lower_one():
    nodding = do(walks()["b"], "set-value channels=Head.rx value=40").take
    take = do(walks()["a"], "add-clip take=b track=2 at=60 out=99", b=nodding).take
    head = next(samples for channel, samples in take.curves.items() if str(channel) == "Head.rx")
    assert take.frames == 240 and np.allclose(head[80:140], 40) and np.abs(head[np.r_[:60, 160:240]]).max() < 20


def test_repeats_travel_on():
    points = oracle_points(cut("trim-clip out=131", "set-clip repeats=3"))[:, 0]
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    assert len(points) == 396 and 0.6 * np.median(steps) < steps.min() < steps.max() < 1.4 * np.median(steps)


def test_a_clip_keeps_its_motion_when_its_take_is_trimmed():
    take = cut("trim-clip in=50")
    trimmed = following(take.sequence, {take.sequence.sources[0]: cut("trim start=20")})
    np.testing.assert_allclose(oracle_points(render_sequence(take, trimmed)), oracle_points(take), atol=1e-6)


def test_a_change_of_the_whole_bakes_it_and_says_so_but_a_named_range_does_not(three):
    result = do(three, "mirror")
    assert result.take.sequence is None and "baked" in result.warnings[0]
    assert cut("name-range name=x start=3 end=9", "slip-clip clip=3 in=2", take=three).ranges[0].name == "x"


@pytest.mark.parametrize(
    ("step", "words"),
    [("move-clip clip=9", "no clip 9"), ("add-clip take=x", "another skeleton"), ("add-clip take=s", "is a sequence")],
)
def test_refusals(three, step, words):
    with pytest.raises(MocapError, match=words):
        do(three, step, x=swaying_take(), s=three)


@pytest.mark.parametrize("seed", range(6))
def test_any_arrangement_renders_to_its_length(seed):
    random, take = np.random.default_rng(seed), swaying_take(40)
    for number in range(2, 8):
        at, track, out, repeats = (random.integers(*limits) for limits in ((0, 120), (1, 4), (0, 40), (1, 4)))
        take = do(take, f"add-clip take=x at={at} track={track} out={out}", x=swaying_take(40, seed=number)).take
        take = do(take, f"set-clip clip={number} repeats={repeats} fade={random.choice([0, 0.02, 0.3])}").take
        take = do(take, f"scale-clip clip={number} speed={random.choice([0.7, 1, 3])}").take
        assert {take.frames, *map(len, take.curves.values())} == {take.sequence.frames}


def test_on_the_command_line(tmp_path):
    for name, take in walks().items():
        registry.write(take, tmp_path / f"{name}.bvh")
    steps = [word for name in "bc" for word in ("--do", f"add-clip take='{tmp_path / name}.bvh'")]
    main(["apply", str(tmp_path / "a.bvh"), "-o", str(tmp_path / "shot.bvh"), *steps])
    assert_seamless(read_takes(tmp_path / "shot.bvh").takes[0])


@pytest.mark.parametrize("entry", range(0, 70, 10))
def test_a_walk_goes_straight_on_after_a_gap_whichever_foot_is_ahead(entry):
    hips = oracle_points(cut(f"add-clip take=a at=400 in={entry}"))[:, 0, ::2] @ [1, 1j]
    assert abs(np.angle((hips[-1] - hips[430]) / (hips[200] - hips[0]), deg=True)) < 20


@pytest.mark.parametrize(
    "step", ["set-clip repeats=2", "set-clip repeats=2 fade=0", "add-clip take=other at=50", "transition to=other"]
)
def test_takes_of_markers_alone_are_not_joined_into_nothing(step):
    with pytest.raises(MocapError, match="has no"):
        do(marker_take(), step, other=marker_take())
