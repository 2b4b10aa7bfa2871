"""Root bones, IK bones and fingers, as a game needs them."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.demo.walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.model import restructure
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.media import Media
from mocap_studio.model.skeleton import Channel
from mocap_studio.review.checking import findings_of
from tests.builders import do
from tests.game_rigs import FOLLOWED, mannequin, paths
from tests.rigs import character

WALK = clean_walk(seconds=3, fps=60)


@pytest.fixture(scope="module")
def hero():
    return do(WALK, "retarget onto=rig", rig=mannequin()).take


def furthest_ik_bone(take):
    at = paths(flatten(take))
    return max(np.linalg.norm(at[bone] - at[end], axis=1).max() for bone, end in FOLLOWED.items())


def travel(path):
    return np.linalg.norm(path[-1] - path[0])


@pytest.mark.parametrize(
    "steps",
    [
        [],
        ["offset joints=thigh_l amount=20 start=40 end=80"],
        ["offset-limb joints=hand_r y=10 at=60"],
        ["smooth cutoff=2"],
        ["reduce tolerance=2"],
        ["mirror"],
        ["resample fps=25"],
        ["transform turn=40"],
        ["root-motion heading=yes", "offset joints=pelvis amount=5"],
        ["root-motion", "root-motion mode=remove"],
        ["cycle repeats=2", "retime speed=1.3"],
        ["convert-space units=cm up=y", "offset joints=spine_02 amount=9"],
    ],
    ids=str,
)
def test_ik_bones_stay_on_their_feet_and_hands(hero, steps):
    for step in steps:
        hero = do(hero, step).take
    assert furthest_ik_bone(hero) < 1e-3


def test_ik_bones_that_were_left_behind_catch_up_but_animated_ones_stay(hero):
    held = {c: np.full(hero.frames, v[0]) for c, v in hero.curves.items() if c.target in FOLLOWED}
    behind = hero.with_curves(held)
    assert furthest_ik_bone(behind) > 100
    result = do(behind, "offset joints=head amount=1")
    assert furthest_ik_bone(result.take) < 1e-3 and result.movement.distance < 1
    aimed = hero.with_curves({Channel("ik_foot_l", "tx"): np.linspace(50, 90, hero.frames)})
    after = do(aimed, "offset joints=thigh_l amount=9").take
    np.testing.assert_array_equal(paths(after)["ik_foot_l"], paths(aimed)["ik_foot_l"])


def test_a_follower_is_not_edited_or_blamed_until_it_is_freed(hero):
    result = do(hero, "offset channels=ik_foot_l.tx amount=9")
    assert "must follow" in result.warnings[0] and furthest_ik_bone(result.take) < 1e-3
    popped = do(hero, "offset joints=thigh_l amount=30 start=60 end=60 falloff=0").take
    targets = {found.target for found in findings_of(popped)}
    assert "thigh_l" in targets and not targets & FOLLOWED.keys()
    freed = do(hero, "follow joints=ik_foot_l").take
    assert furthest_ik_bone(do(freed, "offset channels=ik_foot_l.tx amount=9").take) == pytest.approx(9)


def test_any_joint_follows_with_its_offset_through_later_edits(hero):
    take = do(hero, "follow joints=ik_hand_root leader=head keep-offset=yes at=30").take
    apart = np.linalg.norm(paths(hero)["ik_hand_root"][30] - paths(hero)["head"][30])
    for step in ("offset joints=spine_01 amount=25", "rename-joints joints=head to=skull", "trim start=9 end=90"):
        take = do(take, step).take
    np.testing.assert_allclose(np.linalg.norm(paths(take)["ik_hand_root"] - paths(take)["skull"], axis=1), apart)
    assert furthest_ik_bone(take) < 1e-3
    with pytest.raises(MocapError, match="that it carries"):
        do(hero, "follow joints=spine_01 leader=head")


def test_the_root_bone_takes_the_travel_from_the_group_and_the_ik_roots_ride_on_it(hero):
    on_the_group = do(hero, "root-motion root=SK_Hero").take
    assert travel(paths(on_the_group)["SK_Hero"]) > 200
    for take in (hero, replace(on_the_group, root_bone="")):
        before, at = paths(take), paths(do(take, "root-motion heading=yes").take)
        assert not at["SK_Hero"].any()
        assert travel(at["root"]) == pytest.approx(travel(at["pelvis"]), rel=0.02)
        np.testing.assert_allclose(at["head"], before["head"], atol=1e-6)
    at = paths(do(hero, "root-motion").take)
    np.testing.assert_allclose(at["ik_foot_root"], at["root"], atol=1e-9)


def test_a_root_bone_is_added_beneath_a_group_and_by_the_users_name(hero):
    rootless = restructure.remove(hero, ["root", "ik_foot_root", "ik_hand_root", *FOLLOWED])
    for step, name in (("root-motion", "Root"), ("root-motion root=motion", "motion")):
        rooted = do(rootless, step).take
        line = rooted.skeleton.lineage(rooted.skeleton.index("pelvis"))
        assert [rooted.skeleton.names[joint] for joint in line] == ["SK_Hero", name, "pelvis"]
        assert travel(paths(rooted)[name]) > 200
        np.testing.assert_allclose(paths(rooted)["head"], paths(hero)["head"], atol=1e-6)
    with pytest.raises(MocapError, match="head is not above the hips"):
        do(hero, "root-motion root=head")


def test_a_character_goes_by_the_name_of_its_file():
    rig = replace(mannequin(), media=Media(character="/cast/knight.glb"))
    assert "joints of knight," in do(WALK, "retarget onto=Attack", Attack=rig).summary


@pytest.mark.parametrize("convention", ["unreal", "mixamo", "biped", "vrm"])
def test_stock_hand_poses_are_the_same_in_any_axes_and_on_both_sides(convention):
    def reach(pose, **build):
        rig, roles = character(convention, **build)
        at = paths(do(rig, f"hand-pose pose={pose}").take)
        ends = [name for name, children in zip(rig.skeleton.names, rig.skeleton.children) if not children]
        hands = [rig.skeleton.branch(rig.skeleton.index(roles[f"{side}-hand"])) for side in ("left", "right")]
        names = [[rig.skeleton.names[joint] for joint in hand] for hand in hands]
        return np.array([[np.linalg.norm(at[end] - at[own[0]]) for end in own if end in ends] for own in names])

    flat, fist, point = (reach(pose) for pose in ("flat", "fist", "point"))
    np.testing.assert_allclose(fist[0], fist[1], atol=1e-6)
    np.testing.assert_allclose(reach("fist", axes="oriented", droop=40), fist, atol=1e-4)
    assert (fist[:, 1:] < 0.75 * flat[:, 1:]).all()
    assert point[0, 1] > 0.98 * flat[0, 1] and point[0, 2] == pytest.approx(fist[0, 2])


def test_a_root_named_in_another_case_is_the_rigs_own(hero):
    rooted = do(hero, "root-motion root=Root").take
    assert (rooted.skeleton.names, rooted.root_bone) == (hero.skeleton.names, "root")
