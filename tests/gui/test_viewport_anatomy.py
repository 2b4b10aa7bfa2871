"""How skeletons of any rig are read as bodies."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.formats.registry import read
from mocap_studio.gui.viewport.scene.bone_shapes import SIDES, Anatomy
from mocap_studio.gui.viewport.scene.figure import figures
from mocap_studio.model.skeleton import TRANSLATIONS, Joint, Skeleton
from tests.builders import CORPUS, needs_corpus

WALK = clean_walk()


def test_a_root_left_at_the_origin_is_no_bone_and_no_part_of_the_body():
    moved = (replace(joint, parent=joint.parent + 1) for joint in WALK.skeleton.joints)
    anatomy = Anatomy(replace(WALK, skeleton=Skeleton((Joint("Origin", -1), *moved))))
    assert anatomy.hips == 1
    assert 0 not in anatomy.starts
    assert 0 not in anatomy.body
    assert anatomy.height == pytest.approx(Anatomy(WALK).height)


def test_a_spine_with_position_channels_is_still_a_spine():
    joints = tuple(joint.with_channels(TRANSLATIONS) for joint in WALK.skeleton.joints)
    curves = {channel: np.array(WALK.samples(channel)) for channel in Skeleton(joints).channels}
    anatomy = Anatomy(replace(WALK, skeleton=Skeleton(joints), curves=curves))
    assert anatomy.hips == 0
    assert anatomy.tethers.size == 0


def test_a_joint_without_a_side_in_its_name_inherits_one():
    skeleton = Skeleton((*WALK.skeleton.joints, Joint("Sword", WALK.skeleton.index("RightHand"), (30, 0, 0))))
    assert SIDES[Anatomy(replace(WALK, skeleton=skeleton)).sides[-1]] == "right"


@needs_corpus
@pytest.mark.parametrize("name", ["mixamo_samba", "bandai_namco_walk", "makehuman_walk", "brekel_kinect", "sfu_hop"])
def test_real_rigs_get_an_upright_head_that_faces_forward(name):
    take = read(CORPUS / "bvh" / f"{name}.bvh").takes[0]
    anatomy = Anatomy(take)
    (figure,) = figures(take, anatomy, [1])
    ((_, up, forward, _),) = figure.heads().swapaxes(1, 2)
    heading = anatomy.heading(figure.points)
    assert 140 < anatomy.height < 210
    assert up[1] > 0.7 * np.linalg.norm(up)
    assert forward @ [np.sin(heading), 0, np.cos(heading)] > 0.6 * np.linalg.norm(forward)
