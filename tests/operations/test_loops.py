from dataclasses import replace

import numpy as np
import pytest

from mocap_studio import load
from mocap_studio.algorithms.body.saved_pose import pose_text
from mocap_studio.algorithms.contacts import contact_points, contacts_of
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.layers import Layer
from mocap_studio.model.skeleton import ROTATIONS, Channel, Joint, Skeleton
from mocap_studio.model.time_map import retime
from mocap_studio.operations.core.running import run
from tests.builders import CORPUS, do, keyed_and_layered, needs_corpus, oracle_points, swaying_take

WALK = clean_walk(seconds=4, fps=60)


def limping(take):
    """It veers and its arm drifts, so that no two moments are alike."""
    seconds = np.arange(take.frames) / take.fps
    arm = Channel("LeftArm", "rx")
    take = take.with_curves({arm: take.curves[arm] + 6 * seconds + 2 * np.sin(2 * seconds)})
    return do(take, "transform turn=12 start=1 feather=3").take


def under_a_still_root(take):
    turned = (np.cos(0.3), np.sin(0.3), 0.0, 0.0)
    joints = [replace(joint, parent=joint.parent + 1) for joint in take.skeleton.joints]
    joints[0] = replace(joints[0], pre_rotation=turned)
    top = Joint("Reference", -1, pre_rotation=(turned[0], -turned[1], 0.0, 0.0))
    places = np.array([take.curves[Channel("Hips", kind)] for kind in ("ty", "tz")])
    y, z = np.array([[np.cos(0.6), -np.sin(0.6)], [np.sin(0.6), np.cos(0.6)]]) @ places
    curves = {**take.curves, Channel("Hips", "ty"): y, Channel("Hips", "tz"): z}
    return take.with_skeleton(Skeleton((top, *joints)), curves)


RIGS = {
    "plain": lambda take: take,
    "metres, Z up": lambda take: do(take, "convert-space units=m up=z").take,
    "still root": under_a_still_root,
    "moving root": lambda take: do(take, "root-motion heading=yes").take,
}


@pytest.fixture(scope="module", params=RIGS)
def walk(request):
    return RIGS[request.param](limping(WALK))


def staged(take):
    """(frames, points, 3) in centimetres with Y up, from the hips on."""
    points = oracle_points(flatten(take))[:, take.skeleton.index("Hips") :]
    return points @ take.space.stage_axes.T * take.space.cm_per_unit


def shape(points):
    return np.linalg.norm(points[..., None, :] - points[..., None, :, :], axis=-1)


def jolts(take):
    return np.linalg.norm(np.diff(staged(take), 2, axis=0), axis=-1).max(axis=0) * take.fps**2


def slide(take):
    paths = [contact_points(take, one, slice(one.start, one.end + 1)) for one in contacts_of(take)]
    return max(np.ptp(take.space.to_stage(path)[::2], axis=1).max() for path in paths)


@pytest.mark.parametrize("travel", ["keep", "straight"])
def test_laps_are_alike_with_no_seam_and_planted_feet(walk, travel):
    looped = do(walk, f"cycle repeats=3 travel={travel}").take
    points, period = staged(looped), looped.frames // 3
    np.testing.assert_allclose(shape(points[:period]), shape(points[-period:]), atol=1e-6)
    assert (jolts(looped) < 1.5 * (jolts(walk) + 300)).all()
    assert np.linalg.norm(np.diff(points[:, 0], axis=0), axis=-1).min() > 0.5
    assert slide(looped) < 0.3
    if travel == "straight":
        assert np.ptp(points[period:] - points[:-period], axis=(0, 1)).max() < 1e-6
    if "Reference" in looped.skeleton.names:
        assert looped.skeleton[0].channels == ()


def test_a_doubled_last_frame_is_not_played_twice():
    closed = do(clean_walk(seconds=3, fps=30), "cycle first=10 last=39 closing-frame=yes travel=in-place").take
    assert closed.frames == 31
    np.testing.assert_allclose(staged(closed)[0], staged(closed)[-1], atol=1e-9)
    twice = do(closed, "cycle repeats=2").take
    assert twice.frames == 60
    assert np.abs(np.diff(staged(twice), axis=0)).max(axis=(1, 2)).min() > 1


def test_a_loop_with_no_closing_frame_is_found_whole():
    lap = do(WALK, "cycle").take
    assert do(lap, "cycle repeats=2").take.frames == 2 * lap.frames


def test_in_place_keeps_the_sway_and_tells_the_speed(walk):
    result = do(walk, "cycle travel=in-place centre=yes closing-frame=yes")
    hips, speed = staged(result.take)[:, 0], float(result.summary.split("move it at ")[1].split()[0])
    np.testing.assert_allclose(hips[:-1, ::2].mean(axis=0), 0, atol=1e-6)
    assert 1 < np.ptp(hips[:, 0]) < 15
    assert speed == pytest.approx(np.ptp(staged(WALK)[:, 0, 2]) / WALK.duration, rel=0.08)


def test_a_loop_on_the_spot_can_be_made_to_travel():
    treadmill = do(WALK, "root-motion mode=remove path=straight").take
    assert np.ptp(staged(do(treadmill, "cycle repeats=2").take)[:, 0, 2]) < 15
    walking = do(treadmill, "cycle repeats=2 travel=straight").take
    assert np.ptp(staged(walking)[:, 0, 2]) > 150 and slide(walking) < 1


def test_stored_contacts_are_the_ones_held_and_they_run_across_seams():
    left = tuple(one for one in contacts_of(WALK) if one.joint == "LeftFoot")
    looped = do(replace(WALK, contacts=left), "cycle first=15 last=81 repeats=3").take
    assert {one.joint for one in looped.contacts} == {"LeftFoot"} and slide(looped) < 0.3
    assert any(one.start < 66 and one.end > 67 for one in looped.contacts)


def test_a_pause_does_not_win():
    paused = retime(limping(WALK), np.minimum(np.arange(500.0), WALK.frames - 1))
    assert do(paused, "cycle").resolved.last < WALK.frames


def test_an_idle_gets_a_long_loop_and_stays_where_it_is():
    still, seconds = retime(WALK, np.zeros(480)), np.arange(480) / 60
    spine, drift = Channel("Spine", "rx"), Channel("Hips", "tx")
    idle = still.with_curves({spine: 4 * np.sin(2 * np.pi * seconds / 3), drift: still.curves[drift] + 0.2 * seconds})
    looped = do(idle, "cycle repeats=2").take
    assert looped.frames // 2 in (179, 180, 181, 359, 360, 361)
    np.testing.assert_allclose(*np.split(staged(looped), 2), atol=1e-6)


def test_the_search_heeds_range_lengths_and_chosen_ends():
    take = limping(WALK)
    result = do(take, "cycle start=30 end=220 shortest=1.5 longest=2.6")
    offered = [result.resolved, *(other.operation for other in result.alternatives)]
    assert len({(one.first, one.last) for one in offered}) == len(offered) > 1
    assert all(one.first >= 30 and one.last < 220 and 90 <= one.last + 1 - one.first <= 156 for one in offered)
    assert run(offered[1], take).take.frames == offered[1].last + 1 - offered[1].first
    assert do(take, "cycle first=41 last=110").alternatives
    assert do(take, "cycle first=41").resolved.first == 41
    assert do(take, "cycle last=201").resolved.last == 201


def test_no_runner_up_is_offered_whose_seam_would_show():
    result = do(WALK, "cycle shortest=0.3 end=100")
    assert not result.warnings
    assert not any(run(other.operation, WALK).warnings for other in result.alternatives)


@pytest.mark.parametrize("settings", ["first=9 last=10", "last=240", "first=900", "shortest=9", "shortest=2 longest=1"])
def test_an_impossible_loop_is_refused(settings):
    with pytest.raises(MocapError, match="loop"):
        do(WALK, f"cycle {settings}")


def test_any_skeleton_loops():
    first, second = np.split(oracle_points(do(swaying_take(), "cycle repeats=2").take), 2)
    np.testing.assert_allclose(shape(first), shape(second), atol=1e-6)


@pytest.mark.parametrize("heading", ["no", "yes"])
def test_extracting_and_merging_root_motion_move_nothing(walk, heading):
    rooted = do(walk, f"root-motion heading={heading}").take
    assert rooted.skeleton.index("Hips") == 1
    np.testing.assert_allclose(staged(rooted), staged(walk), atol=1e-6)
    root = rooted.space.to_stage(oracle_points(rooted)[:, 0].T).T
    assert np.abs(root[:, 1]).max() < 1e-6 and np.abs(root - staged(walk)[:, 0])[:, ::2].max() < 10
    merged = do(rooted, "root-motion mode=merge").take
    np.testing.assert_allclose(staged(merged), staged(walk), atol=1e-6)
    assert np.abs(oracle_points(merged)[:, 0]).max() < 1e-6


def test_removing_root_motion_keeps_pose_height_and_sway(walk):
    before, after = staged(walk), staged(do(walk, "root-motion mode=remove heading=yes").take)
    np.testing.assert_allclose(shape(after), shape(before), atol=1e-6)
    np.testing.assert_allclose(after[..., 1], before[..., 1], atol=1e-6)
    assert 1 < np.abs(after[:, 0, ::2]).max() < 10


@pytest.mark.parametrize("step", ["root-motion heading=yes", "root-motion mode=remove", "mirror"])
def test_layers_play_as_if_they_had_been_merged(step):
    layered = keyed_and_layered(WALK)
    result = do(layered, step)
    np.testing.assert_allclose(staged(result.take), staged(do(flatten(layered), step).take), atol=0.15)
    assert len(result.take.layers) == 2 or "merged" in result.warnings[0]


def test_a_mirror_across_the_origin_reflects_every_joint(walk):
    names = walk.skeleton.names[walk.skeleton.index("Hips") :]
    twins = [names.index(name.replace("Left", "@").replace("Right", "Left").replace("@", "Right")) for name in names]
    image = staged(do(walk, "mirror across=origin").take)[:, : len(names)]
    np.testing.assert_allclose(image, staged(walk)[:, twins] * [-1, 1, 1], atol=1e-6)


def test_a_mirrored_take_stays_in_its_place_and_mirrors_back(walk):
    walk = do(walk, "transform turn=70 x=200").take
    image = do(walk, "mirror").take
    np.testing.assert_allclose(staged(image)[0, 0], staged(walk)[0, 0], atol=1e-6)
    np.testing.assert_allclose(staged(do(image, "mirror").take), staged(walk), atol=1e-5)


def test_a_mirrored_walk_goes_the_same_way():
    walk = do(WALK, "transform turn=70").take
    assert np.linalg.norm(staged(do(walk, "mirror").take)[-1, 0] - staged(walk)[-1, 0]) < 15


def test_contacts_layers_and_masks_change_sides():
    curves = {Channel("LeftArm", kind): Keys.of([0, 100], [0, 20]) for kind in ROTATIONS}
    take = replace(WALK, contacts=contacts_of(WALK), layers=(Layer("Wave", "override", curves, mask=("LeftArm",)),))
    image = do(take, "mirror").take
    assert (image.layers[0].joints, image.layers[0].mask) == ({"RightArm"}, ("RightArm",))
    assert image.contacts == contacts_of(replace(image, contacts=None)) != take.contacts


def test_both_ends_get_the_pose_at_their_own_place(walk):
    other = do(WALK, "transform turn=100 x=500").take
    before, after = staged(walk), staged(do(walk, "match-pose to=other frame=25", other=other).take)
    for end in (0, -1):
        np.testing.assert_allclose(shape(after[end]), shape(staged(other)[25]), atol=1e-3)
        np.testing.assert_allclose(after[end, 0, ::2], before[end, 0, ::2], atol=1e-6)
        np.testing.assert_allclose(after[end, :, 1], staged(other)[25, :, 1], atol=1)
    np.testing.assert_allclose(after[30:-30], before[30:-30], atol=1e-3)


def test_a_planted_foot_waits_for_its_step():
    def skate(settings):
        matched = do(WALK, f"match-pose at=start frame=12 fade=1 {settings}").take
        return slide(replace(matched, contacts=tuple(one for one in contacts_of(WALK) if one.part == "toe")))

    assert skate("") < 1 and skate("keep-feet=no") > 5


@pytest.mark.parametrize("frame", range(0, 66, 11))
def test_no_knee_is_bent_backwards(frame):
    matched = do(WALK, f"match-pose frame={frame}").take
    assert min(matched.curves[Channel(name, "rx")].min() for name in ("LeftLeg", "RightLeg")) > 0


def test_feet_that_never_lift_take_a_step_to_a_library_pose():
    standing = retime(WALK, np.full(120, 59.0))
    pose = pose_text(WALK, 26, range(len(WALK.skeleton)))
    result = do(standing, f"match-pose at=end use=library data='{pose}'")
    np.testing.assert_allclose(shape(staged(result.take)[-1]), shape(staged(WALK)[26]), atol=1e-3)
    assert result.places and all("step" in place.text for place in result.places)


@needs_corpus
@pytest.mark.parametrize("name", ["bandai_namco_walk", "makehuman_walk", "cmu_09_01_run"])
def test_takes_of_other_producers(name):
    take = load(CORPUS / "bvh" / f"{name}.bvh")
    result = do(take, "cycle repeats=3 travel=straight")
    assert not result.warnings and slide(result.take) < 1.5
    assert do(take, "root-motion heading=yes").movement.distance < 1e-6
