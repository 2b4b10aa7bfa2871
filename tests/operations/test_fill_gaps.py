from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.demo.markers import worn_markers
from mocap_studio.demo.walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.model.markers import marker_curves, marker_filled, marker_positions, with_markers
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.operations.core.running import run
from mocap_studio.operations.markers.fill_gaps import FillGaps
from tests.builders import do

SECONDS = np.arange(400) / 100
PATH = np.array([60 * np.sin(3 * SECONDS), 100 + 20 * np.sin(7 * SECONDS), 40 * SECONDS])
SHAPE = np.array([[0, 0, 0], [12, 0, 0], [0, 9, 0], [3, 4, 11], [-6, 5, 2]], float)


def cloud(points):
    return Take(
        "cloud", points.shape[2], Timebase(Fraction(100)), Skeleton(), marker_curves("ABCDE"[: points.shape[1]], points)
    )


def prop(shape=SHAPE):
    turns = Rotation.from_rotvec(np.c_[np.sin(4 * SECONDS), 2 * SECONDS, np.cos(5 * SECONDS)]).as_matrix()
    return cloud(np.einsum("fab,nb->anf", turns, shape) + PATH[:, None])


def hidden(take, *gaps):
    points = marker_positions(take)
    for name, first, last in gaps:
        points[:, take.markers.index(name), first : last + 1] = np.nan
    return with_markers(take, take.markers, points)


def misses(take, truth):
    return np.linalg.norm(marker_positions(take) - marker_positions(truth), axis=0)


def expected(place):
    return float(place.text.split()[0].removeprefix("±"))


@pytest.fixture(scope="module")
def walk():
    return worn_markers(clean_walk(seconds=5), noise=0.05)


@pytest.mark.parametrize("method", ["rigid", "auto", "model"])
@pytest.mark.parametrize("gap", [(150, 260), (0, 80), (330, 399), (1, 1)])
def test_a_rigid_body_is_filled_exactly(method, gap):
    result = do(hidden(prop(), ("A", *gap), ("E", *gap)), f"fill-gaps method={method}")
    assert misses(result.take, prop()).max() < 1e-4 and not result.warnings


def test_a_spline_is_exact_on_a_cubic():
    truth = cloud(np.array([SECONDS**3, 5 * SECONDS**2, -SECONDS])[:, None])
    assert misses(do(hidden(truth, ("A", 100, 130)), "fill-gaps method=spline").take, truth).max() < 1e-5


def test_a_pattern_is_exact_under_translation_and_follows_the_named_donor():
    truth = cloud(np.stack([PATH, PATH * 1.01 + 2, PATH + 500], axis=1))
    result = do(hidden(truth, ("A", 100, 200)), "fill-gaps method=pattern donors=C")
    assert misses(result.take, truth).max() < 1e-6
    assert result.places[0].text.endswith("by pattern from C")


def test_a_walk_comes_back_as_well_as_it_says_and_what_was_seen_stays(walk):
    random = np.random.default_rng(0)
    starts = random.integers(0, 520, 20)
    gaps = [(str(name), a, a + random.integers(10, 70)) for name, a in zip(random.permutation(walk.markers), starts)]
    spoilt = hidden(walk, *gaps)
    result, lost = do(spoilt, "fill-gaps"), np.isnan(marker_positions(spoilt)[0])
    error = misses(result.take, walk)
    assert not error[~lost].any() and error[lost].mean() < 0.25
    assert np.array_equal(marker_filled(result.take), lost)
    ratios = [error[walk.markers.index(p.joint), p.start : p.end + 1].mean() / expected(p) for p in result.places]
    assert len(ratios) == 20 and 0.6 < np.median(ratios) < 1.4 and max(ratios) < 3
    assert do(result.take, "fill-gaps").take is result.take


def test_a_whole_foot_comes_back_without_a_jump_at_the_edges():
    truth = worn_markers(clean_walk(seconds=5), noise=0)
    take = do(hidden(truth, *[(name, 200, 260) for name in ("LTOE", "LHEE", "LANK", "LMT5")]), "fill-gaps").take
    assert misses(take, truth).max() < 1
    ours, true = (np.linalg.norm(np.diff(marker_positions(t), 2), axis=0) for t in (take, truth))
    assert (ours[:, [198, 260]].max(axis=1) <= true[:, 198:261].max(axis=1)).all()


def test_units_and_up_axis_change_nothing(walk):
    spoilt, space = hidden(walk, ("LKNE", 200, 260)), Space("z", 0.1)
    other = replace(with_markers(spoilt, walk.markers, space.from_stage(marker_positions(spoilt))), space=space)
    here, there = (do(take, "fill-gaps") for take in (spoilt, other))
    np.testing.assert_allclose(space.to_stage(marker_positions(there.take)), marker_positions(here.take), atol=0.01)
    assert here.places == there.places


def test_each_actor_lends_only_to_itself(walk):
    points = marker_positions(walk)
    both = with_markers(walk, [f"Bo:{name}" for name in walk.markers], points[..., ::-1] + 20)
    result = do(hidden(both, ("Bo:LKNE", 270, 330), ("LKNE", 270, 330)), "fill-gaps")
    assert {p.joint: "Bo:" in p.text for p in result.places} == {"Bo:LKNE": True, "LKNE": False}
    assert misses(result.take, both).max() < 1


def test_a_donor_serves_through_a_short_gap_of_its_own():
    truth = prop(SHAPE[:4])
    result = do(hidden(truth, ("A", 100, 200), ("B", 150, 152)), "fill-gaps markers=A")
    assert misses(result.take, truth)[0].max() < 0.05
    assert np.isnan(marker_positions(result.take)[:, 1, 150:153]).all()


def test_earlier_fills_are_never_learnt_from_and_can_be_redone_or_cleared(walk):
    spoilt = hidden(walk, ("LKNE", 200, 260), ("LSHN", 100, 300))
    good, points = do(spoilt, "fill-gaps").take, marker_positions(spoilt)
    bad = with_markers(spoilt, walk.markers, np.nan_to_num(points), np.isnan(points[0]))
    assert do(bad, "fill-gaps").take is bad
    assert not misses(do(bad, "fill-gaps filled=refill").take, good).any()
    cleared = do(good, "fill-gaps filled=clear").take
    assert cleared.curves.keys() == spoilt.curves.keys()
    np.testing.assert_array_equal(marker_positions(cleared), points)


def test_only_the_selection_is_filled():
    take = do(
        hidden(prop(), ("A", 100, 200), ("B", 150, 160), ("A", 300, 310)), "fill-gaps markers=A start=150 end=250"
    ).take
    assert np.argwhere(marker_filled(take)).tolist() == [[0, frame] for frame in range(150, 201)]


@pytest.mark.parametrize(
    ("gaps", "settings", "reason"),
    [
        ([("A", 0, 399)], "", "never seen"),
        ([("A", 20, 399)], "", "too little was seen"),
        ([("A", 100, 150)], "longest=0.5", "longer than 0.5 s"),
        ([("A", 0, 20)], "method=spline", "both sides"),
        ([(name, 100, 150) for name in "ABC"], "method=rigid", "three donors"),
        ([(name, 100, 250) for name in "ABCDE"], "", "would miss by about"),
    ],
)
def test_what_cannot_be_known_stays_a_gap_with_the_reason(gaps, settings, reason):
    take = hidden(prop(), *gaps)
    result = do(take, f"fill-gaps {settings}")
    assert result.take is take and reason in result.warnings[0] and len(result.places) == len(gaps)


def test_a_lost_marker_is_followed_until_the_others_leave_too():
    result = do(hidden(prop(), ("A", 200, 399), *[(name, 350, 399) for name in "BCDE"]), "fill-gaps markers=A")
    assert [(place.start, place.end) for place in result.places] == [(349, 399), (200, 348)]
    assert misses(result.take, prop())[0, :349].max() < 1e-4 and "stays a gap" in result.warnings[0]


def test_frames_with_nothing_in_view_are_told_once():
    result = do(hidden(prop(), *[(name, 0, 20) for name in "ABCDE"]), "fill-gaps")
    assert [str(place) for place in result.places] == ["Frames 0–20: stays a gap: no marker at all was seen"]


def test_a_doubtful_fill_is_offered_and_flagged():
    take = hidden(prop(), *[(name, 100, 250) for name in "ABCDE"])
    result = run(do(take, "fill-gaps").alternatives[0].operation, take)
    assert np.isfinite(marker_positions(result.take)).all() and "5 fills may miss" in result.warnings[0]


def test_any_pattern_of_gaps_in_a_short_or_still_take_is_survived():
    random = np.random.default_rng(1)
    for _ in range(40):
        points = marker_positions(prop())[:, : random.integers(1, 6), : random.choice([1, 2, 3, 6, 30])]
        points = points * random.integers(2) + np.where(random.random(points.shape[1:]) < random.random(), np.nan, 0)
        method = str(random.choice(["auto", "spline", "rigid", "pattern", "model"]))
        take = run(FillGaps(method, max_error=None), cloud(points)).take
        np.testing.assert_array_equal(np.where(marker_filled(take), np.nan, marker_positions(take)), points)


def test_progress_rises():
    shares = []
    FillGaps().apply(hidden(prop(), ("A", 10, 20), ("B", 50, 60)), Selection(), shares.append)
    assert shares == [0, 0.5]


@pytest.mark.parametrize(
    ("settings", "message"),
    [("donors=Q", "no marker named Q"), ("method=rigid donors=B,C", "three donors"), ("markers=Q", "named Q")],
)
def test_bad_settings_are_explained(settings, message):
    with pytest.raises(MocapError, match=message):
        do(prop(), f"fill-gaps {settings}")


@pytest.mark.parametrize(
    "step", ["bridge markers=A start=95 end=105", "paste curves=A.px,A.py,A.pz values=1,1,2,2,3,3 at=99"]
)
def test_a_hand_edit_over_a_gap_marks_it_filled(step):
    take = do(hidden(prop(), ("A", 100, 100), ("A", 300, 300)), "fill-gaps start=300").take
    result = do(take, step)
    assert np.argwhere(marker_filled(result.take)).tolist() == [[0, 100], [0, 300]]
    assert "3 curves" in result.summary
