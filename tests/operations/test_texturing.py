"""Texturing and synthesis, against walks that the sources do not hold."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from benchmarks.texturing import GROUPS, arm_errors, distance_cm, own_band_change, sketched, upper_energy, walk
from mocap_studio.algorithms.contacts import contact_points, contacts_of
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.maths import vectors
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from tests.builders import CORPUS, do, needs_corpus

SOURCE = replace(clean_walk(8), name="walk")
TRUTH = do(do(clean_walk(9), "trim start=530").take, "retime speed=1.1").take
SKETCH = sketched(TRUTH)
ARM, LEG = "LeftArm,LeftForeArm,LeftHand", "LeftUpLeg,LeftLeg,LeftFoot,LeftToeBase"


def filled(text, take=SKETCH, source=SOURCE):
    return do(take, f"{text} source=walk", walk=source)


def points(take):
    return world_pose(take).points


def lost(take, joints, start, end):
    """With noise in place of these joints' motion."""
    random, curves = np.random.default_rng(0), {}
    for channel in (channel for channel in take.curves if channel.target in joints.split(",")):
        curves[channel] = take.curves[channel].copy()
        curves[channel][start : end + 1] = random.uniform(-170, 170, end - start + 1)
    return take.with_curves(curves)


def test_synthesized_arms_are_near_the_truth_and_the_keyed_joints_stay():
    result = filled("synthesize")
    ours, mean = arm_errors(result.take, TRUTH)
    assert ours < mean / 4
    assert result.take.curves == SKETCH.curves and result.take.keys == SKETCH.keys
    assert {"LeftArm", "Head"} <= result.take.layer("Synthesis").joints
    assert result.take.layer("Synthesis").joints.isdisjoint({"Hips", "LeftUpLeg", "RightFoot"})
    assert (result.resolved.band, len(result.resolved.match)) == ("0.5-1", 4)
    assert not result.warnings


def test_texture_restores_the_upper_bands_and_leaves_the_sketchs_own():
    textured = filled("texture").take
    assert upper_energy(SKETCH, TRUTH) < 0.6
    assert upper_energy(textured, TRUTH) == pytest.approx(1, abs=0.3)
    assert own_band_change(textured, SKETCH) < 0.05
    assert "LeftArm" not in textured.layer("Texture").joints
    np.testing.assert_array_equal(points(do(textured, "edit-layer mute=yes").take), points(SKETCH))


def test_the_sketchs_rhythm_need_not_be_spared():
    spared, free = (filled(f"texture spare={word}").take for word in ("yes", "no"))
    assert own_band_change(free, SKETCH) > own_band_change(spared, SKETCH)


def test_fewer_bands_and_less_strength_change_less():
    sizes = [
        np.std(points(filled(f"texture {text}").take) - points(SKETCH)) for text in ("", "strength=0.5", "bands=1")
    ]
    assert sizes[1] == pytest.approx(sizes[0] / 2, rel=0.05)
    assert sizes[2] < sizes[0] / 4


def test_a_capture_as_its_own_sketch_is_one_stretch_and_comes_back():
    for text in ("texture", f"synthesize joints={ARM}"):
        result = filled(text, SOURCE)
        assert [str(place) for place in result.places] == ["Frames 0–959: walk 0–959"]
        np.testing.assert_allclose(points(result.take), points(SOURCE), atol=1e-4)


@pytest.mark.parametrize("text", ["texture", "synthesize", "synthesize joints=Hips,Spine contacts=no"])
def test_the_way_that_the_source_faces_and_its_units_do_not_matter(text):
    other = do(do(SOURCE, "transform turn=140 x=300").take, "convert-space units=m up=z").take
    np.testing.assert_allclose(points(filled(text, source=other).take), points(filled(text).take), atol=0.01)


def test_stretches_cover_the_take_and_count_frames_as_their_own_source_does():
    short = {name: clean_walk(2.5, 30) for name in ("a", "b")}
    result = do(SKETCH, "synthesize source=a,b", **short)
    assert [place.start for place in result.places] == [0, *(place.end for place in result.places[:-1])]
    assert result.places[-1].end == SKETCH.frames - 1 and len(result.places) > 1
    assert all(int(place.text.split("–")[1]) < 75 for place in result.places)
    ours, truth = (vectors.length(np.diff(points(take)[:, 9], 2)).max() for take in (result.take, TRUTH))
    assert ours < 3 * truth


def test_each_path_is_another_and_still_good_and_the_last_says_so():
    results = [filled(f"synthesize path={number}") for number in (1, 2, 3)]
    assert [step.label for step in results[1].alternatives] == ["Next path", "Previous path"]
    assert results[0].alternatives[0].operation.path == 2
    for a, b in combinations(results, 2):
        assert np.abs(points(a.take) - points(b.take)).max() > 1
    assert all(ours < mean / 2 for ours, mean in (arm_errors(result.take, TRUTH) for result in results))
    only = filled("synthesize path=3 matches=1")
    assert "Path 1 is the last" in only.warnings[0] and not only.alternatives


def test_a_new_take_keyed_on_two_joints_gets_the_rest_but_for_what_was_posed():
    take = do(SOURCE, "new-take length=2").pieces[0]
    take = do(take, "turn-joint joints=Head y=30 at=0 layer=Animation").take
    layer, times = take.layer("Animation"), np.arange(0, 241, 60)
    swings = {
        Channel(f"{side}UpLeg", "rx"): Keys.of(times, sign * np.array([-25, 15, -25, 15, -25]) - 10 * (sign < 0))
        for side, sign in (("Left", 1), ("Right", -1))
    }
    result = filled("synthesize", take.with_layer(replace(layer, curves={**layer.curves, **swings})))
    invented = result.take.layer("Synthesis").joints
    assert {"LeftLeg", "RightArm"} <= invented and invented.isdisjoint({"Head", "LeftUpLeg", "Hips"})
    left_knee, left_hand, right_hand = (
        points(result.take)[2, take.skeleton.index(name)] for name in ("LeftLeg", "LeftHand", "RightHand")
    )
    assert np.corrcoef(left_knee, right_hand)[0, 1] > 0.7 and np.corrcoef(left_knee, left_hand)[0, 1] < -0.7


def test_single_angles_can_be_matched():
    ours, mean = arm_errors(filled("synthesize match=LeftUpLeg.rx,Right*Leg band=1-2").take, TRUTH)
    assert ours < mean / 2


def test_kept_contacts_stay_where_the_sketch_has_them():
    sketch = do(do(TRUTH, "smooth cutoff=2.5").take, "foot-lock").take
    ankles = [sketch.skeleton.index(name) for name in ("LeftFoot", "RightFoot")]

    def strays(take):
        gaps = vectors.length(points(take) - points(sketch))
        return [gaps[sketch.skeleton.index(c.joint), c.start : c.end + 1] for c in contacts_of(sketch)]

    free, kept = (filled(f"texture contacts={word}", sketch) for word in ("no", "yes"))
    assert np.concatenate(strays(free.take)).mean() > 0.3
    assert np.concatenate(strays(kept.take)).mean() < 0.05
    assert np.abs(points(kept.take) - points(sketch))[:, ankles].max() > 0.3


@pytest.mark.parametrize("joints", [ARM, LEG])
def test_a_lost_limb_is_repaired_from_the_rest_of_the_take(joints):
    broken = lost(SOURCE, joints, 300, 600)
    mended = do(broken, f"synthesize joints={joints} start=300 end=600").take
    limb = [SOURCE.skeleton.index(name) for name in joints.split(",")]
    assert distance_cm(mended, SOURCE, limb[1:], slice(300, 601)) < 2.5
    changed = np.abs(points(mended) - points(broken)).max(axis=0) > 0
    assert not changed[:, :300].any() and not changed[:, 601:].any()
    assert mended.layer("Synthesis").joints <= set(joints.split(","))
    ours, truth = (vectors.length(np.diff(points(take)[:, limb[2]], 2)) for take in (mended, SOURCE))
    assert max(ours[295:305].max(), ours[595:605].max()) < 1.5 * truth.max()


def test_an_invented_leg_is_planted():
    broken = do(lost(SOURCE, LEG, 300, 600), "transform turn=20").take
    slower = do(SOURCE, "scale joints=LeftUpLeg channels=rx factor=0.9").take

    def slide(word):
        take = flatten(filled(f"synthesize joints={LEG} start=300 end=600 contacts={word}", broken, slower).take)
        held = [c for c in contacts_of(SOURCE) if c.point == ("LeftFoot", "toe") and 330 < c.start < c.end < 570]
        return max(np.ptp(contact_points(take, c.point)[2, c.start + 5 : c.end - 5]) for c in held)

    assert slide("yes") < slide("no") / 2


def test_a_take_never_lends_itself_the_lost_frames():
    broken = lost(SOURCE, ARM, 300, 600)
    for place in filled(f"synthesize joints={ARM} start=300 end=600", broken, broken).places:
        first, last = map(int, place.text.split()[-1].split("–"))
        assert last < 300 or first > 600


@pytest.mark.parametrize(
    "text, take, words",
    [
        ("texture", SKETCH, "source=PATH"),
        ("synthesize", SKETCH, "Choose a capture"),
        ("synthesize source=walk", TRUTH, "no unkeyed joint"),
        ("synthesize source=walk joints=*", TRUTH, "nothing to match"),
        ("synthesize source=walk match=Head", SKETCH, "do not move"),
        ("synthesize source=walk match=LeftLge", SKETCH, "LeftLeg"),
        (f"synthesize joints={ARM} start=3", TRUTH, "Too little"),
    ],
)
def test_refusals_say_what_to_do(text, take, words):
    with pytest.raises(MocapError, match=words):
        do(take, text, walk=SOURCE)


@needs_corpus
@pytest.mark.parametrize("names", GROUPS)
def test_real_walks_held_out_in_turn(names):
    walks, gains = {name: walk(CORPUS / "bvh" / f"{name}.bvh") for name in names}, []
    for name, truth in walks.items():
        sketch, sources = sketched(truth), ",".join(other for other in names if other != name)
        ours, mean = arm_errors(do(sketch, f"synthesize source={sources}", **walks).take, truth)
        gains.append(mean / ours)
        textured = do(sketch, f"texture source={sources}", **walks).take
        assert upper_energy(textured, truth) == pytest.approx(1, abs=0.3)
        assert own_band_change(textured, sketch) < 0.05
    # No choice of matches brings the arms of 16_31 twice as near.
    assert all(gain > (1.55 if "16_31" in name else 2) for name, gain in zip(names, gains))


def test_a_selection_left_over_from_posing_is_pointed_out():
    posed = do(SKETCH, "reach joints=LeftFoot y=10 at=0 write=key").take
    assert "Only LeftFoot is selected" in filled("synthesize joints=LeftFoot", posed).warnings[0]
    assert not any("selected" in warning for warning in filled("synthesize joints=Head", posed).warnings)
