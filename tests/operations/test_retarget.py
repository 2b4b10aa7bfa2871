"""Retargeting, judged on world positions from the scipy oracle."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.body import bodies, body_of
from mocap_studio.algorithms.contacts import contact_points, contacts_of
from mocap_studio.algorithms.retarget import joint_map, retarget
from mocap_studio.algorithms.retarget.ik_foot_rigs import with_feet_on_shins
from mocap_studio.cli import main
from mocap_studio.demo.walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.formats.registry import read
from mocap_studio.maths import quaternions
from mocap_studio.model import tracks
from mocap_studio.model.annotations import NamedRange, Note
from mocap_studio.model.media import Media
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from tests.builders import CORPUS, do, needs_corpus, oracle_points, swaying_take, with_recordings
from tests.rigs import CONVENTIONS, character

WALK = clean_walk(3, 60)


def on_stage(take):
    """The oracle knows no scale, and is slow on the corpus's long takes."""
    plain = take.frames <= WALK.frames and not any(joint.scales for joint in take.skeleton.joints)
    return take.space.to_stage(oracle_points(take).T if plain else world_pose(take).points)


def degrees_apart(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b, axis=0), axis=0), (a * b).sum(axis=0)))


def limb_errors(source, result):
    """Mean degrees between the bones of the legs, then between those of the arms."""
    bones = []
    for take in (source, result):
        points = on_stage(take)
        bones.append(np.hstack([np.diff(points[:, [x.upper, x.lower, x.end]], axis=1) for x in body_of(take).limbs]))
    errors = degrees_apart(*bones).mean(axis=1)
    return errors[:4].max(), errors[4:].max()


def planted_balls(take):
    """(3, frames) on the stage, for the middle of each contact of a toe."""
    paths = [
        take.space.to_stage(contact_points(take, c))[:, c.start : c.end + 1] for c in take.contacts if c.part == "toe"
    ]
    return [path[:, path.shape[1] // 5 : -path.shape[1] // 5] for path in paths if path.shape[1] > 5]


def assert_planted(take, height, within=0.7, slide=0.1):
    balls = planted_balls(take)
    assert balls
    assert max(np.ptp(ball[::2], axis=1).max() for ball in balls) < slide
    np.testing.assert_allclose([np.median(ball[1]) for ball in balls], height, atol=within)


def travel(take):
    thighs = on_stage(take)[::2, [leg.upper for leg in body_of(take).legs]].mean(axis=1)
    return np.linalg.norm(thighs[:, -1] - thighs[:, 0])


def leg_length(take):
    leg = body_of(take).legs[0]
    return np.linalg.norm(np.diff(on_stage(take)[:, [leg.upper, leg.lower, leg.end], 0]), axis=0).sum()


def performing(rig, **angles):
    """The rig, still, with these curves going from zero to so many degrees."""
    take = replace(rig, frames=30, curves={c: np.repeat(values, 30) for c, values in rig.curves.items()})
    return take.with_curves({Channel.parse(name): np.linspace(0, end, 30) for name, end in angles.items()})


@pytest.mark.parametrize("source", CONVENTIONS)
def test_every_convention_maps_to_every_other_by_role(source):
    theirs, their_roles = character(source)
    for convention in CONVENTIONS:
        rig, roles = character(convention, droop=45)
        found = joint_map(theirs, rig)
        shared = [role for role in roles if role in their_roles and not role.endswith("twist")]
        assert {role: found.get(roles[role]) for role in shared} == {role: their_roles[role] for role in shared}


@pytest.mark.parametrize("number, convention", list(enumerate(CONVENTIONS)))
def test_a_walk_keeps_its_limbs_and_its_footing_on_any_rig(number, convention):
    space, axes = (Space(), Space("z", 100.0))[number % 2], ("world", "oriented", "keyed")[number % 3]
    rig, _ = character(convention, (0.7, 1.3)[number % 2], 1.1, 45 * (number > 1), axes, space)
    result = retarget(WALK, rig)
    assert (result.skeleton, result.space, result.frames) == (rig.skeleton, rig.space, WALK.frames)
    legs, arms = limb_errors(WALK, result)
    assert legs < 6 and arms < 0.01
    assert_planted(result, 2)
    assert travel(result) / travel(WALK) == pytest.approx(leg_length(rig) / leg_length(WALK), rel=0.01)
    assert max(np.abs(np.diff(values)).max() for c, values in result.curves.items() if c.kind[0] == "r") < 179


@pytest.mark.parametrize("axes", ["world", "oriented", "keyed"])
def test_rest_pose_axes_and_units_do_not_change_the_result(axes):
    plain = retarget(WALK, character("vrm")[0])
    other = retarget(WALK, character("vrm", droop=50, axes=axes, space=Space("z", 2.54))[0])
    np.testing.assert_allclose(on_stage(other), on_stage(plain), atol=0.05)


@pytest.mark.parametrize("size", [1, 0.4])
def test_its_own_skeleton_gives_the_take_back_at_any_size(size):
    joints = (replace(j, offset=tuple(size * x for x in j.offset)) for j in WALK.skeleton.joints)
    rig = replace(WALK, skeleton=Skeleton(tuple(joints)))
    result = retarget(WALK, rig)
    assert quaternions.angle(world_pose(result).rotations, world_pose(WALK).rotations).max() < 1e-7
    np.testing.assert_allclose(
        np.diff(tracks.translations(result, 0)), size * np.diff(tracks.translations(WALK, 0)), atol=1e-7
    )


@pytest.mark.parametrize("floor, kept", [(-90, 0), (8, 0), (60, 60)])
def test_a_wrong_floor_is_the_floor_and_a_platform_stays(floor, kept):
    raised = WALK.with_curves({Channel("Hips", "ty"): WALK.curves[Channel("Hips", "ty")] + floor})
    result = retarget(raised, character("cmu")[0], scale_travel=False)
    assert_planted(result, 2 + kept, within=2.5 if kept else 0.7)


def test_unscaled_travel_hits_the_marks():
    result = do(WALK, "retarget onto=rig travel=unscaled", rig=character("mixamo", legs=0.85)[0]).take
    assert travel(result) == pytest.approx(travel(WALK), abs=0.5)
    assert_planted(result, 2, within=1, slide=0.5)


def test_a_bend_is_shared_among_more_spine_joints():
    source = performing(character("humanik")[0], **{"Hero:Spine.rx": 30, "Hero:Spine1.rx": 30})
    result = retarget(source, character("unreal")[0])
    bends = [result.curves[Channel(f"spine_0{n}", "rx")][-1] for n in range(1, 6)]
    assert sum(bends) == pytest.approx(60) and min(bends) > 4 and max(bends) < 22


def test_fingers_curl_alike_and_twist_joints_take_their_share():
    source = performing(character("mixamo")[0], **{"mixamorig:LeftHandRing2.rz": -70, "mixamorig:LeftHand.rx": 80})
    result = retarget(source, character("unreal")[0])
    assert result.curves[Channel("ring_02_l", "rz")][-1] == pytest.approx(-70, abs=0.5)
    assert result.curves[Channel("lowerarm_twist_01_l", "rx")][-1] == pytest.approx(40, abs=0.5)
    assert not result.curves[Channel("middle_02_l", "rz")].round(6).any()


def test_a_twist_joint_beside_the_forearm_follows_it():
    rig, roles = character("biped", droop=45)
    result = retarget(WALK, rig)
    twist, hand = (rig.skeleton.index(roles[role]) for role in ("left-hand-twist", "left-hand"))
    points, tip = on_stage(result), rig.skeleton.point_joints.index(twist, len(rig.skeleton))
    assert degrees_apart(points[:, tip] - points[:, twist], points[:, hand] - points[:, twist]).max() < 0.01


def test_what_belongs_to_time_stays_and_the_character_is_the_rigs():
    source = replace(with_recordings(WALK), notes=(Note(3, 9, "late"),), ranges=(NamedRange("step", 5, 40),))
    rig = replace(character("unreal")[0], media=Media(character="hero.fbx"))
    result = do(source, "retarget onto=rig", rig=rig)
    for name in ("timebase", "notes", "ranges", "events", "scalars"):
        assert getattr(result.take, name) == getattr(source, name)
    assert sorted((c.start, c.end) for c in result.take.contacts) == sorted(
        (c.start, c.end) for c in contacts_of(source)
    )
    assert {contact.joint for contact in result.take.contacts} == {"foot_l", "foot_r"}
    assert result.take.media.character == "hero.fbx"
    assert not result.take.markers and "Markers were left out" in result.warnings[0]


def test_corrections_overrule_the_map_whatever_the_namespace():
    rig = character("mixamo")[0]
    result = do(WALK, "retarget onto=rig hands=no names=LeftForeArm=none,mixamorig:Head=Neck", rig=rig).take
    assert not tracks.angles(result, rig.skeleton.index("mixamorig:LeftForeArm")).any()
    assert not tracks.angles(result, rig.skeleton.index("mixamorig:Head")).round(6).any()
    with pytest.raises(MocapError, match=r"no joint named Nekc\. Did you mean Neck"):
        joint_map(WALK, rig, {"Head": "Nekc"})


def test_what_is_no_humanoid_works_through_a_map():
    source = swaying_take()
    joints = [
        replace(j, name=f"bone {n}", offset=tuple(2 * x for x in j.offset))
        for n, j in enumerate(source.skeleton.joints)
    ]
    skeleton = Skeleton(tuple(joints))
    rig = replace(
        source,
        name="beast",
        frames=1,
        skeleton=skeleton,
        curves={c: np.array([skeleton[skeleton.index(c.target)].rest_value(c.kind)]) for c in skeleton.channels},
    )
    with pytest.raises(MocapError, match="beast does not look like a humanoid"):
        retarget(source, rig)
    result = retarget(source, rig, dict(zip(skeleton.names, source.skeleton.names)))
    ours, theirs = (points[:, 1 : len(skeleton)] - points[:, :1] for points in map(on_stage, (result, source)))
    np.testing.assert_allclose(ours, 2 * theirs, atol=1e-6)


def test_an_actor_is_chosen_from_several():
    count, other = len(WALK.skeleton), do(WALK, "transform turn=90").take
    second = (replace(j, name=f"Bo:{j.name}", parent=j.parent + count * (j.parent >= 0)) for j in WALK.skeleton.joints)
    curves = {Channel(f"Bo:{c.target}", c.kind): values for c, values in other.curves.items()}
    both = WALK.with_skeleton(Skeleton((*WALK.skeleton.joints, *second)), {**WALK.curves, **curves})
    rig = character("vrm")[0]
    chosen = do(both, "retarget onto=rig actor=Bo hands=no", rig=rig).take
    np.testing.assert_allclose(on_stage(chosen), on_stage(retarget(other, rig)), atol=1e-6)
    with pytest.raises(MocapError, match="no actor named Al"):
        retarget(both, rig, actor="Al")


def test_a_scene_keeps_its_actors_together_and_a_prop_in_the_hand():
    partner = replace(do(WALK, "transform x=120").take, name="Bo")
    hand = oracle_points(WALK)[:, WALK.skeleton.index("RightHand")]
    prop = Skeleton((Joint("Sword", -1, channels=TRANSLATIONS), Joint("Crate", -1, channels=TRANSLATIONS)))
    curves = dict(zip(prop.channels, (*(hand - np.array([0, 8, 0])).T, *np.outer([300, 0, 0], np.ones(WALK.frames)))))
    props = Take("props", WALK.frames, WALK.timebase, prop, {c: v.copy() for c, v in curves.items()})
    scene = do(WALK, "merge with=Bo,props by=start", Bo=partner, props=props).take
    rig, roles = character("vrm", legs=0.6, arms=0.8)
    result = do(scene, "retarget onto=rig", rig=rig)
    at = dict(zip(result.take.skeleton.names, oracle_points(result.take).swapaxes(0, 1)))
    assert len(at) == 2 * len(rig.skeleton) + 2
    apart = at[f"Bo:{roles['hips']}"] - at[roles["hips"]]
    scale = np.ptp(at[roles["hips"]][:, 2]) / np.ptp(oracle_points(WALK)[:, 0, 2])
    assert scale < 0.8
    np.testing.assert_allclose(apart, np.tile([120 * scale, 0, 0], (WALK.frames, 1)), atol=1)
    np.testing.assert_allclose(at["Sword"] - at[roles["right-hand"]], np.tile([0, -8, 0], (WALK.frames, 1)), atol=0.5)
    assert not np.ptp(at["Crate"], axis=0).any() and at["Crate"][0, 0] == pytest.approx(60 + 240 * scale, abs=3)


def test_feet_that_hang_from_controls_stay_on_their_shins():
    rig, roles = character("vrm")
    places, joints = oracle_points(rig)[0], []
    for joint in rig.skeleton.joints:
        place = {name.name: n for n, name in enumerate(joints)}
        parent = place.get(rig.skeleton.names[joint.parent], -1)
        if joint.name.endswith("Foot"):
            where = tuple(places[rig.skeleton.index(joint.name)])
            joints.append(Joint(f"{joint.name}Control", -1, where, TRANSLATIONS + joint.channels, joint.order))
            joint, parent = replace(joint, offset=(0.0, 0.0, 0.0)), len(joints) - 1
        joints.append(replace(joint, parent=parent))
    skeleton = Skeleton(tuple(joints))
    loose = rig.with_skeleton(
        skeleton, {c: np.array([skeleton[skeleton.index(c.target)].rest_value(c.kind)]) for c in skeleton.channels}
    )
    result, whole = retarget(WALK, loose), retarget(WALK, rig)
    assert result.skeleton == skeleton
    for name in roles.values():
        np.testing.assert_allclose(
            world_pose(result, joints=[skeleton.index(name)]).positions,
            world_pose(whole, joints=[rig.skeleton.index(name)]).positions,
            atol=1e-4,
        )


@needs_corpus
def test_a_map_file_serves_from_the_command_line(tmp_path):
    (tmp_path / "map.toml").write_text('[names]\nHead = "none"\n')
    step = f"retarget onto={CORPUS / 'fbx' / 'mixamo_walk_binary.fbx'} names={tmp_path / 'map.toml'}"
    assert (
        main(["apply", str(CORPUS / "bvh" / "cmu_02_01_walk.bvh"), "--do", step, "-o", str(tmp_path / "out.bvh")]) == 0
    )
    result = read(tmp_path / "out.bvh").takes[0]
    assert len(result.skeleton) == 65 and not np.ptp(tracks.angles(result, body_of(result).head), axis=1).any()


@needs_corpus
def test_every_humanoid_of_the_corpus_takes_a_walk():
    walk, received = do(read(CORPUS / "bvh" / "cmu_16_15_walk.bvh").takes[0], "trim start=1 end=240").take, 0
    for path in sorted(
        path for kind in ("bvh/*.bvh", "fbx/*.fbx", "gltf/*.glb", "acclaim/*.amc") for path in CORPUS.glob(kind)
    ):
        if path.name.startswith("cmu") and "02_01" not in path.name:  # one skeleton in many sizes
            continue
        rig = read(path).takes[0]
        if not any(body.arms for body in bodies(with_feet_on_shins(rig))):
            continue
        result = retarget(walk, rig)
        assert result.skeleton == rig.skeleton, path.name
        result, received = with_feet_on_shins(result), received + 1
        legs, arms = limb_errors(walk, result)
        assert legs < 8 and arms < 2, path.name
        size = leg_length(result) / 85
        leg = body_of(result).legs[0]
        highest = 10 if leg.toe is not None or result.skeleton[leg.end].tips else 15  # of a ball, or else of an ankle
        assert_planted(result, (highest - 1) / 2 * size, within=(highest + 1) / 2 * size, slide=0.5 * size)
    assert received >= 24


@needs_corpus
@pytest.mark.parametrize("end", [240, 400])
def test_a_dance_on_the_spot_is_no_treadmill(end):
    dance = do(read(CORPUS / "bvh" / "rokoko_dance.bvh").takes[0], f"trim start=0 end={end}").take
    balls = planted_balls(retarget(dance, character("mixamo")[0]))
    assert max(np.ptp(ball[::2], axis=1).max() for ball in balls) < 0.1


def test_a_move_that_cannot_be_measured_is_not_called_none():
    result = do(clean_walk(seconds=1), "retarget onto=rig names=Joint0=Hips", rig=swaying_take())
    assert result.movement.unrelated and "did not move" not in result.report
