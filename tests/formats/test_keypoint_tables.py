import warnings
from contextlib import suppress

import numpy as np
import pytest

import mocap_studio as ms
from mocap_studio.demo.walk import clean_walk
from mocap_studio.formats.base import ReadOptions
from mocap_studio.formats.registry import read
from mocap_studio.model.markers import marker_confidences, marker_positions
from tests.builders import do
from tests.keypoints import keypoints_of, moved, table_of

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
WALK = keypoints_of(clean_walk(seconds=2, fps=30), "mediapipe_33")
SCORES = np.random.default_rng(0).uniform(0.2, 1, (33, WALK.frames)).round(3)


def staged(take):
    return take.space.to_stage(marker_positions(take))


def test_a_table_without_a_clock_gets_a_usual_rate_and_says_how_to_change_it(tmp_path):
    path = table_of(WALK, tmp_path / "a.csv")
    (take,), (warning,) = (reading := read(path)).takes, reading.warnings
    assert take.fps == 30 and "--in-fps" in warning
    np.testing.assert_allclose(staged(take), staged(WALK), atol=1e-3)
    assert (given := read(path, ReadOptions(fps=50))).takes[0].fps == 50 and not given.warnings


@pytest.mark.parametrize("caption", ["{name}_{axis}", "{name}.{axis}", "landmark_{row}_{axis}", "{axis}{row}"])
@pytest.mark.parametrize("most", [1, 100])
def test_visibilities_become_confidences(tmp_path, caption, most):
    scores = SCORES / SCORES.max()
    take = ms.load(table_of(WALK, tmp_path / "a.csv", scores=scores * most, caption=caption))
    assert take.markers == WALK.markers and not take.scalars
    np.testing.assert_allclose(marker_confidences(take, take.markers), scores, atol=1e-4)


def test_a_point_that_was_not_found_is_a_gap_and_not_at_the_origin(tmp_path):
    scores = SCORES.copy()
    scores[15, 10:14] = 0
    take = ms.load(table_of(WALK, tmp_path / "a.csv", lambda points: points / 100 * (scores > 0), scores))
    assert np.array_equal(np.isnan(marker_positions(take)[0]), scores == 0)


def test_a_title_may_precede_a_table_without_a_clock_and_a_blank_visibility_doubts_nothing(tmp_path):
    path = table_of(WALK, tmp_path / "a.csv", scores=SCORES * np.nan)
    path.write_text("Session 3\n" + path.read_text().replace("nan", ""))
    take = ms.load(path)
    assert take.frames == WALK.frames and (marker_confidences(take, take.markers) == 1).all()


def test_the_scores_of_other_markers_stay_scalar_channels(tmp_path):
    take = ms.load(table_of(WALK, tmp_path / "a.csv", scores=SCORES, caption="rod{name}_{axis}"))
    assert len(take.scalars) == 33


@pytest.mark.parametrize("suffix", [".mocap", ".csv"])
def test_confidences_follow_edits_and_are_stored(tmp_path, suffix):
    take = ms.load(table_of(WALK, tmp_path / "a.csv", scores=SCORES))
    steps = ("trim start=10", "convert-space up=z", "swap-markers joints=left_knee,right_knee at=0")
    for step in (*steps, "delete-markers joints=mouth_left", "rename-marker joints=nose to=beak"):
        take = do(take, step).take
    ms.save(take, tmp_path / f"b{suffix}")
    stored = ms.load(tmp_path / f"b{suffix}")
    assert not stored.scalars and "mouth_left" not in {channel.target for channel in stored.curves}
    np.testing.assert_allclose(marker_confidences(stored, ["beak", "left_knee"]), SCORES[[0, 26], 10:], atol=1e-6)


def test_a_format_that_has_no_confidences_says_so(tmp_path):
    take = ms.load(table_of(WALK, tmp_path / "a.csv", scores=SCORES))
    with pytest.warns(ms.MocapWarning, match="confidences"):
        ms.save(take, tmp_path / "b.trc")


@pytest.mark.parametrize(
    "axes", [np.diag([1, -1, -1]), np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])], ids=["Y down", "Z up"]
)
@pytest.mark.parametrize("unit", [0.01, 10])
def test_points_about_the_hips_open_upright_and_at_their_size(tmp_path, axes, unit):
    centred = moved(WALK, lambda points: points - points[:, 23:25].mean(axis=1, keepdims=True))
    take = ms.load(table_of(centred, tmp_path / "a.csv", lambda points: np.tensordot(axes, points, 1) * unit))
    np.testing.assert_allclose(staged(take)[1], staged(centred)[1], atol=0.01)


@pytest.mark.parametrize(("width", "height", "axes"), [(225, 400, "xyz"), (480, 270, "xyz"), (0.2, 0.2, "xy")])
def test_image_coordinates_open_upright_and_in_proportion_and_are_called_a_guess(tmp_path, width, height, axes):
    def filmed(points):
        depth = points[2, 23:25].mean(axis=0) - points[2]
        return np.array([(points[0] + 110) / width, (220 - points[1]) / height, depth / width])

    reading = read(table_of(WALK, tmp_path / "a.csv", filmed, axes=axes))
    assert any("image coordinates" in warning and "guess" in warning for warning in reading.warnings)
    ours, true = (staged(take)[:2, 11] - staged(take)[:2, 28] for take in (reading.takes[0], WALK))
    np.testing.assert_allclose(ours.mean(axis=1), true.mean(axis=1), rtol=0.1)
    across, heights, _ = staged(reading.takes[0])
    assert abs(np.median(heights.min(axis=0))) < 1 and abs(np.median(across[23:25])) < 5


@pytest.mark.parametrize("seed", range(40))
def test_a_cut_or_altered_table_opens_or_is_refused_plainly(tmp_path, seed):
    random, path = np.random.default_rng(seed), table_of(WALK, tmp_path / "a.csv", scores=SCORES)
    data = bytearray(path.read_bytes()[: random.integers(1, 12_000)])
    for at in random.integers(len(data), size=seed % 4 * 3):
        data[at] = random.choice(list(b",\n-e9x_. \0"))
    path.write_bytes(data)
    with suppress(ms.MocapError), warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        take = ms.load(path)
        ms.check(take)
        assert np.isfinite(ms.world_positions(do(do(take, "auto-clean").take, "solve").take)).all()


@pytest.mark.parametrize("axes", ["xyz", "xy"])
@pytest.mark.parametrize("caption", ["{axis}{row}", "joint{row}_{axis}", "my{name}point_{axis}"])
@pytest.mark.parametrize("layout", ["coco_17", "h36m_17"])
def test_a_stated_layout_names_the_points(tmp_path, layout, caption, axes):
    truth = keypoints_of(clean_walk(seconds=2, fps=30), layout)
    path = table_of(truth, tmp_path / "a.csv", scores=SCORES[:17], caption=caption, axes=axes)
    assert ms.load(path).markers != truth.markers
    take = ms.load(path, layout=layout)
    assert take.markers == truth.markers
    np.testing.assert_allclose(staged(take)[:2], staged(truth)[:2], atol=1e-3)
    np.testing.assert_allclose(marker_confidences(take, take.markers), SCORES[:17])


def test_a_stated_layout_must_fit_and_yields_to_the_table_s_own_names(tmp_path):
    reading = read(table_of(WALK, tmp_path / "a.csv"), ReadOptions(layout="coco_17", fps=30))
    assert reading.takes[0].markers == WALK.markers and "not read as COCO 17" in reading.warnings[0]
    few = table_of(keypoints_of(clean_walk(seconds=1), "coco_17"), tmp_path / "b.csv", caption="{axis}{row}")
    with pytest.raises(ms.FileError, match="has 17 points, and the layout body_25 has 25"):
        ms.load(few, layout="body_25")
    numbered = table_of(WALK, tmp_path / "c.csv", caption="landmark{row}_{axis}")
    assert ms.load(numbered).markers == WALK.markers and ms.load(numbered, layout="none").markers[0] == "landmark0"
