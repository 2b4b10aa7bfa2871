from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mocap_studio import load
from mocap_studio.algorithms.body import bodies, body_of
from mocap_studio.algorithms.body.mirroring import mirror_motion
from mocap_studio.algorithms.body.saved_pose import pose_text, read_pose
from mocap_studio.cli import main
from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.errors import MocapError
from mocap_studio.formats.base import ReadOptions
from mocap_studio.model import tracks
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.pipeline.recipes.references import resolved_step
from mocap_studio.user import pose_library
from tests.builders import CORPUS, do, needs_corpus, oracle_points, swaying_take

RIGS = ["bandai_namco_walk", "cmu_02_01_walk", "makehuman_walk", "mixamo_samba", "poser_pirouette", "pybvh_test3"]


def real(name):
    take = load(CORPUS / "bvh" / f"{name}.bvh")
    return do(take, f"trim end={min(take.frames - 1, 60)}").take


def mirror(take):
    return tracks.with_tracks(take, *mirror_motion(take, body_of(take)))


def test_roles_do_not_need_names():
    take = demo_take()
    joints = tuple(replace(joint, name=f"j{n}") for n, joint in enumerate(take.skeleton.joints))
    curves = {Channel(f"j{take.skeleton.index(c.target)}", c.kind): values for c, values in take.curves.items()}
    assert body_of(take.with_skeleton(Skeleton(joints), curves)) == body_of(take)
    assert take.skeleton.names[body_of(take).roles["left-thigh"]] == "LeftUpLeg"


def test_other_skeletons_are_refused_and_roles_can_be_corrected():
    with pytest.raises(MocapError, match="Body panel"):
        body_of(swaying_take())
    lame = do(demo_take(), "set-role role=left-foot to=none").take
    assert not bodies(lame) and bodies(do(lame, "set-role to=auto").take)


@needs_corpus
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", RIGS)
def test_a_mirror_swaps_the_sides_and_undoes_itself(name):
    take = real(name)
    body, before = body_of(take), oracle_points(take)
    joints = list(body.roles.values())
    gaps = oracle_points(mirror(take))[:, joints] - before[:, [body.opposite(j) for j in joints]] * [-1, 1, 1]
    assert np.abs(gaps).max() * take.space.cm_per_unit < 6  # real skeletons are not quite symmetric
    np.testing.assert_allclose(oracle_points(mirror(mirror(take))), before, atol=1e-5)


@pytest.mark.parametrize("swapped", [False, True])
def test_a_library_pose_is_put_on_another_frame(swapped):
    take = demo_take()
    pose_library.save("step", pose_text(take, 90, range(len(take.skeleton))))
    operation, selection = resolved_step(
        "apply-pose", {"pose": "step", "at": 10, "mirror": swapped}, ReadOptions(), print
    )
    posed = flatten(operation.apply(take, selection, lambda share: None).take)
    ours, theirs = oracle_points(posed)[10], oracle_points(mirror(take) if swapped else take)[90]
    np.testing.assert_allclose(*(np.linalg.norm(p - p[:, None], axis=2) for p in (ours, theirs)), atol=1e-3)
    np.testing.assert_allclose(ours[0, ::2], oracle_points(take)[10, 0, ::2], atol=1e-6)


@pytest.mark.parametrize("where", ["at=10", "start=0 end=30"])
def test_a_crouch_lowers_the_hips_and_does_not_lift_the_feet(where):
    take = demo_take()
    crouch = pose_text(do(take, "reach joints=Hips y=-30 at=90").take, 90, range(len(take.skeleton)))
    steps = (f"apply-pose data='{crouch}' {where} grounded={choice}" for choice in ("yes", "no"))
    grounded, floating = (oracle_points(flatten(do(take, step).take))[10, :, 1] for step in steps)
    before = oracle_points(take)[10, :, 1]
    assert grounded.min() == pytest.approx(before.min(), abs=0.05) and grounded[0] < before[0] - 20
    assert floating[0] == pytest.approx(before[0])


def test_a_damaged_pose_is_reported_and_an_old_one_still_reads(private_user_folder, capsys):
    sample = (Path(__file__).parents[1] / "samples" / "pose1.json").read_text(encoding="utf-8")
    assert bodies(read_pose(sample).take)
    pose_library.save("old", sample)
    (private_user_folder / "poses" / "bad.json").write_text(sample[:99])
    assert main(["poses", "list"]) == 0
    out, err = capsys.readouterr()
    assert out == "old\n" and "bad.json" in err


@needs_corpus
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", RIGS)
def test_limbs_bend_alike_on_another_skeleton(name):
    def angles(take, frame):
        points = oracle_points(flatten(take))[frame]
        bones = np.array([points[j] - points[x.lower] for x in body_of(take).limbs for j in (x.upper, x.end)])
        bones /= np.linalg.norm(bones, axis=1)[:, None]
        return bones @ bones.T

    source = demo_take()
    posed = do(real(name), f"apply-pose data='{pose_text(source, 90, range(len(source.skeleton)))}'").take
    np.testing.assert_allclose(angles(posed, 0), angles(source, 90), atol=1e-3)
