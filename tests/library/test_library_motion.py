import json
from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.library import Library, matching, sketch
from mocap_studio.model.space import Space
from mocap_studio.model.time_map import retime
from tests.builders import do, oracle_points, swaying_take
from tests.gestures import WALK, clapping, reshaped, resting_at
from tests.marked_walk import marked_walk


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    share = tmp_path_factory.mktemp("share")
    for name, take in {"walk": WALK, "clap": clapping(), "reach": resting_at((20, 170, 20))}.items():
        registry.write([take], share / f"{name}.bvh")
    library = Library(share / "index.sqlite")
    library.add(share)
    library.refresh()
    return library


def test_a_range_finds_itself(library):
    best, second, _ = library.like(resting_at((20, 170, 20)), (180, 420))
    assert best.record.name == "reach" and best.distance < second.distance / 3
    assert abs(best.start - 180) <= 24 and abs(best.end - 420) <= 24


def test_heading_size_build_and_rate_do_not_matter(library):
    other = reshaped(do(do(WALK, "transform turn=115").take, "resample fps=25").take, arms=1.3)
    best, second = library.like(replace(other, space=Space(cm_per_unit=0.6)), (25, 75), 2)
    assert best.record.name == "walk" and best.distance < 0.4 < 2 < second.distance


def test_a_slower_performance_and_markers_are_recognised(library):
    assert library.like(retime(clapping(), np.arange(0, 400, 0.7)))[0].record.name == "clap"
    assert library.like(marked_walk())[0].record.name == "walk"


def test_words_narrow_an_example(library):
    assert [match.record.name for match in library.like(WALK, text="clap")] == ["clap"]


@pytest.mark.parametrize(
    ("take", "span", "said"),
    [(WALK, (5, 6), "at least"), (WALK, (0, 9999), "no range"), (swaying_take(joints=2), None, "no hips")],
)
def test_a_useless_example_is_refused(library, take, span, said):
    with pytest.raises(MocapError, match=said):
        library.like(take, span)


def test_a_sketch_is_the_body_in_centimetres():
    drawn = sketch(replace(WALK, space=Space(cm_per_unit=2)))
    assert drawn.fps == 15 and drawn.sides.count("left") == drawn.sides.count("right") > 0
    assert len(drawn.bones) == drawn.points.shape[1] - 1
    assert np.allclose(drawn.points, 2 * oracle_points(WALK)[drawn.frames].T, atol=1e-3)


def test_a_sketch_of_markers_has_links_and_gaps():
    data = json.loads(json.dumps(sketch(marked_walk()).as_json(), allow_nan=False))
    assert data["bones"] and any(None in pose for pose in data["points"])


@pytest.mark.parametrize("seed", range(5))
def test_a_match_is_at_most_twice_as_fast_or_slow(seed):
    random = np.random.default_rng(seed)
    motion = random.integers(-60, 60, (80, 6), np.int8)
    still, racing = np.repeat(motion[40:41], 12, axis=0), motion[::6][:12]
    for example in (still, racing):
        first, last = matching.best_span([example], motion)
        assert 5 <= last - first <= 22
    assert np.isfinite(matching.distances([still], [motion[:5], motion[:6]])).tolist() == [False, True]
    assert matching.best_span([np.repeat(motion[20:26], 2, axis=0)], motion) == (20, 25)
    assert matching.best_span([motion[20:44:2]], motion) == (20, 42)
