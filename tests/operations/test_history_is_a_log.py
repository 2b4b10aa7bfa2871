"""What an edit needs to know of earlier ones is in the take, and holds without the history."""

import json
from dataclasses import dataclass, replace

import pytest

from mocap_studio.algorithms.markers.residuals import has_residuals
from mocap_studio.demo.markers import worn_markers
from mocap_studio.demo.walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.model.skeleton import Channel
from mocap_studio.operations.core.base import Operation, Result
from mocap_studio.operations.core.running import run
from mocap_studio.operations.solving.solve import Solve
from mocap_studio.project.file import codec
from tests.builders import do
from tests.faces import with_a_face

BODY = clean_walk(seconds=2, fps=60)
STATE = ("stabilized", "solves", "posed_off_markers", "rate_overruled")


def after(take, *steps, **others):
    for step in steps:
        take = replace(do(take, step, **others).take, history=())
    return take


@pytest.fixture(scope="module")
def face():
    take = with_a_face(clean_walk(seconds=4))
    return do(take, "stabilize head=Skull").take


@pytest.fixture(scope="module")
def solved():
    return do(worn_markers(BODY), "solve limits=no").take


def test_a_face_is_still_stabilized_once_its_head_is_renamed(face):
    with pytest.raises(MocapError, match="already stabilized: Kopf"):
        do(after(face, "rename-joints joints=Skull to=Kopf"), "stabilize")


def test_a_stabilized_face_drives_joints_in_the_body_that_it_is_merged_into(face, solved):
    both = after(solved, "merge with=face by=start", face=face)
    driven = do(both, "drive-joints").take.skeleton
    added = [joint for joint in driven.joints if joint.name not in both.skeleton.indices]
    assert len(added) == len(face.markers) and {driven.names[joint.parent] for joint in added} == {"Skull"}
    assert has_residuals(both) and not has_residuals(face)


def test_renamed_and_derived_markers_stay_with_their_face(face):
    a, b = face.markers[:2]
    take = after(face, f"virtual-marker markers={a},{b}", f"rename-marker markers={a} to=Brow")
    assert set(take.stabilized["Skull"]) == set(take.markers)


def test_solving_again_needs_no_history(solved):
    offers = do(after(solved, "trim start=1"), "cut-markers markers=LKNE start=20 end=30").follow_ups
    assert [offer.operation for offer in offers] == [Solve(limits=False)]


def test_posing_takes_the_bones_off_their_markers_until_the_next_solve(solved):
    posed = after(solved, "offset joints=Head amount=20", "trim start=1")
    assert posed.posed_off_markers and not after(posed, "solve").posed_off_markers
    assert not after(solved, "offset markers=LKNE amount=2", "auto-clean feet=no").posed_off_markers


@pytest.mark.parametrize(("menu", "declared"), [("Pose", False), ("Studio", True)])
def test_an_operations_declaration_counts_and_not_its_menu(solved, menu, declared):
    @dataclass(frozen=True)
    class Nod(Operation):
        name, label, group = "nod", "Nod", menu
        moves_pose_off_markers = declared

        def apply(self, take, selection, progress):
            return Result(take.with_curves({Channel("Head", "rx"): take.curves["Head", "rx"] + 10}))

    assert run(Nod(), solved).take.posed_off_markers == declared


def test_an_old_project_derives_the_state_from_its_history(face, solved):
    edited = do(do(solved, "offset joints=Head amount=20").take, "set-rate fps=50").take
    assert edited.rate_overruled
    for take in (face, do(face, "rename-joints joints=Skull to=Kopf").take, solved, edited):
        arrays = []
        data = json.loads(json.dumps(codec.encode(take, lambda array, kept=arrays: kept.append(array) or len(kept))))
        old = codec.decode({k: v for k, v in data.items() if k not in STATE}, lambda n, kept=arrays: kept[n - 1])
        assert [getattr(old, name) for name in STATE] == [getattr(take, name) for name in STATE]
