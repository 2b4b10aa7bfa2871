"""Quadrupeds, a depth camera's star of a trunk, and rigs whose bones all lie along one axis."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.algorithms.space.space_guess import guess_space
from mocap_studio.demo.walk import clean_walk
from mocap_studio.formats.registry import read
from mocap_studio.model import restructure, tracks
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel, Joint, Skeleton
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.review.checking import findings_of
from tests.builders import CASES, CORPUS, do, needs_corpus
from tests.game_rigs import paths

FPS, SECONDS, STRIDE_SECONDS, SPEED, BONE = 60, 4, 0.8, 50.0, 26.0
PAWS = {"LeftHind": 0.0, "RightHind": 0.5, "LeftFront": 0.5, "RightFront": 0.0}
"""When each strikes, as a share of the stride."""
TIMES = np.arange(SECONDS * FPS) / FPS


def dog(pace=1.0):
    """It trots along Z on planted paws. pace: of its body, over that of its steps."""
    joints = [Joint("Hips", -1, (0, 46, 0), TRANSLATIONS + ROTATIONS, "XYZ")]

    def add(name, parent, offset, tip=None):
        joints.append(
            Joint(name, [j.name for j in joints].index(parent), offset, ROTATIONS, "XYZ", (tip,) if tip else ())
        )

    add("Spine", "Hips", (0, 0, 25))
    add("Chest", "Spine", (0, 0, 25))
    add("Head", "Chest", (0, 12, 14), (0, 0, 15))
    add("Tail", "Hips", (0, 2, -8), (0, 0, -20))
    curves = {Channel("Hips", "ty"): np.full(len(TIMES), 46.0), Channel("Hips", "tz"): pace * SPEED * TIMES}
    for paw, start in PAWS.items():
        add(f"{paw}Upper", "Hips" if "Hind" in paw else "Chest", (8 if "Left" in paw else -8, 0, 0))
        add(f"{paw}Lower", f"{paw}Upper", (0, -BONE, 0))
        add(f"{paw}Foot", f"{paw}Lower", (0, -BONE, 0), (0, -2, 4))
        swing = np.clip(((TIMES / STRIDE_SECONDS + start) % 1 - 0.6) / 0.4, 0, 1)
        steps = np.floor(TIMES / STRIDE_SECONDS + start) - start + swing - np.sin(2 * np.pi * swing) / (2 * np.pi)
        ahead, below = SPEED * (STRIDE_SECONDS * (steps + 0.3) - TIMES), 44 - 7 * np.sin(np.pi * swing) ** 2
        bend = np.degrees(np.arccos(np.hypot(ahead, below) / 2 / BONE)) * (1 if "Hind" in paw else -1)
        way = -np.degrees(np.arctan2(ahead, below))
        for part, angles in (("Upper", way + bend), ("Lower", -2 * bend), ("Foot", bend - way)):
            curves[Channel(paw + part, "rx")] = angles
    skeleton = Skeleton(tuple(joints))
    curves = {channel: curves.get(channel, np.zeros(len(TIMES))) for channel in skeleton.channels}
    return Take("dog", len(TIMES), Timebase(Fraction(FPS)), skeleton, curves)


def slide(take):
    """The furthest that any paw moves in the middle of a stance."""
    at, furthest = paths(take), 0
    for paw, start in PAWS.items():
        laps, shares = np.divmod(TIMES / STRIDE_SECONDS + start, 1)
        for lap in (1, 2, 3):
            furthest = max(furthest, np.ptp(at[f"{paw}Foot"][(laps == lap) & (abs(shares - 0.3) < 0.2), 2]))
    return furthest


def test_a_dog_stands_on_four_legs_that_bend_either_way():
    (body,) = bodies(dog())
    assert body.is_quadruped and [dog().skeleton.names[leg.end] for leg in body.legs] == [f"{paw}Foot" for paw in PAWS]
    assert guess_space(dog()).up == "y"
    assert [found for found in findings_of(dog()) if found.severity != "note"] == []


def test_its_four_feet_lock():
    assert slide(dog(pace=1.12)) > 1.5 and slide(do(dog(pace=1.12), "foot-lock").take) < 0.1


def test_it_mirrors_loops_and_has_four_kinds_of_footstep():
    take = dog()
    ours, mirrored = paths(take), paths(do(take, "mirror").take)
    np.testing.assert_allclose(mirrored["LeftFrontFoot"], ours["RightFrontFoot"] * [-1, 1, 1], atol=1e-3)
    loop = do(do(take, "cycle").take, "footsteps").take
    assert loop.frames % (STRIDE_SECONDS * FPS) == 0
    assert {event.context for event in loop.events} == {"Left", "Right", "LeftFront", "RightFront"}


@needs_corpus
def test_real_ones():
    wild = CORPUS.with_name("wild") / "bvh"
    real, nite = (read(wild / name).takes[0] for name in ("dog_walk_run.bvh", "kinect_nite_wave.bvh"))
    assert real.space.up == "y" and "joint-limit" not in {found.kind for found in findings_of(real)}
    assert len({contact.joint for contact in contacts_of(real)}) == 4
    assert len(bodies(nite)[0].arms) == 2
    hands = paths(do(read(CASES / "collapsed_rest.bvh").takes[0], "add-t-pose").take)
    assert np.linalg.norm(hands["LeftHand"][0] - hands["RightHand"][0]) == pytest.approx(142, abs=0.5)


@needs_corpus
def test_locking_noisy_feet_again_and_again_kicks_no_knee():
    take = read(CORPUS.with_name("wild") / "bvh" / "kinect_nite_wave.bvh").takes[0]
    knees = (paths(one)["RIGHT_KNEE"][60:75] for one in (take, do(take, "auto-clean").take))
    before, after = (np.linalg.norm(np.diff(knee, 2, axis=0), axis=1).max() for knee in knees)
    assert after < before


def test_a_human_who_crawls_is_no_quadruped():
    walk = clean_walk(seconds=1, fps=30)
    angles = {"Hips": 90, "LeftUpLeg": -90, "RightUpLeg": -90}
    crawling = walk.with_curves({Channel(joint, "rx"): np.full(walk.frames, angle) for joint, angle in angles.items()})
    assert not bodies(replace(crawling, id="crawl"))[0].is_quadruped


def test_a_trunk_that_is_a_star_is_a_humanoid():
    walk = clean_walk(seconds=1, fps=30)
    spine = [walk.skeleton.names[joint] for joint in bodies(walk)[0].spine]
    star = do(walk, f"remove-joints joints={','.join(spine)}").take
    roles = {role: star.skeleton.names[joint] for role, joint in bodies(star)[0].roles.items()}
    assert (roles["left-hand"], roles["right-foot"], roles["head"]) == ("LeftHand", "RightFoot", "Head")
    unnamed = restructure.rename(star, {name: f"j{number}" for number, name in enumerate(star.skeleton.names)})
    assert not bodies(unnamed)


def along_x(take):
    """The same motion on a rig whose every bone lies along X at rest."""
    skeleton, axes = take.skeleton, {-1: Rotation.identity()}
    for index, joint in enumerate(skeleton.joints):
        bone = next(iter([skeleton[child].offset for child in skeleton.children[index]] or joint.tips))
        axes[index] = Rotation.align_vectors([bone], [[1, 0, 0]])[0]
    joints = [
        replace(
            j,
            offset=tuple(axes[j.parent].inv().apply(j.offset)),
            tips=tuple(tuple(axes[n].inv().apply(t)) for t in j.tips),
        )
        for n, j in enumerate(skeleton.joints)
    ]
    turned = {
        n: (axes[j.parent].inv() * Rotation.from_quat(tracks.rotations(take, n).T, scalar_first=True) * axes[n])
        .as_quat(scalar_first=True)
        .T
        for n, j in enumerate(skeleton.joints)
    }
    return tracks.with_tracks(replace(take, skeleton=Skeleton(tuple(joints))), turned)


def test_a_rig_whose_bones_lie_along_one_axis_gets_a_true_t_pose():
    walk = clean_walk(seconds=3, fps=30)
    ours, true = (paths(do(take, "add-t-pose").take) for take in (along_x(walk), walk))
    for name, path in true.items():
        assert ours[name][0] == pytest.approx(path[0], abs=4), name
