"""Repairs are judged by the body's paths in the world, which scipy works out."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio import load
from mocap_studio.algorithms.body import bodies
from mocap_studio.demo.faulty_walk import clean_walk, demo_take
from mocap_studio.model.skeleton import ROTATIONS
from mocap_studio.operations.cleanup.auto_clean import AutoClean
from mocap_studio.operations.core.registry import operations
from mocap_studio.operations.core.running import run
from mocap_studio.review.checking import findings_of
from tests import faults
from tests.builders import CORPUS, do, frozen, marker_take, needs_corpus, oracle_points, swaying_take
from tests.faults import added_shake, apart, during, raised, shake, swell

WALK = clean_walk(4, 120)
NOISE = np.random.default_rng(3).normal(0, 5, WALK.frames)
SPOILT = {
    "swivel": lambda: faults.swivelled(WALK, 70 * during(WALK, 200, 240)),
    "half turns": lambda: faults.swivelled(WALK, 178 * (during(WALK, 200, 215) + during(WALK, 226, 236))),
    "trembling knee": lambda: faults.swivelled(WALK, NOISE * during(WALK, 200, 260)),
    "pelvis pop": lambda: faults.with_pelvis_pop(WALK, 200, 202),
    "stuck arm": lambda: faults.with_stuck_arm(WALK, 215, 230),
    "freeze": lambda: frozen(WALK, (200, 209)),
    "junk start": lambda: faults.with_junk_start(WALK),
    "steady noise": lambda: faults.with_noise(WALK),
    "stretch": lambda: faults.stretched(WALK),
    "backward knee": lambda: faults.bent_backwards(WALK),
    "dip": lambda: raised(WALK, "Hips.ty", -9 * swell(WALK, 170, 250)),
    "sunk": lambda: raised(WALK, "Hips.ty", -20),
    "drift": lambda: raised(WALK, "Hips.tx", np.arange(WALK.frames) / 10),
}
GUARDED = [name for name, operation in operations().items() if operation.guarded]


def serious(take):
    return [finding for finding in findings_of(take) if finding.severity != "note"]


def point(name):
    return WALK.skeleton.index(name)


@pytest.fixture(scope="module", params=SPOILT)
def spoilt(request):
    return SPOILT[request.param]()


def test_the_repairs_of_the_body_are_all_guarded():
    mending = {"despike", "mend-jitter", "mend-freezes", "mend-ends", "fix-bone-lengths", "limit-joints", "clear-floor"}
    assert set(GUARDED) >= {*mending, "auto-clean", "foot-lock"}


@pytest.mark.parametrize("repair", GUARDED)
def test_no_repair_adds_shake(spoilt, repair):
    assert added_shake(spoilt, do(spoilt, repair).take) < 0.5


def test_each_finding_has_a_repair_that_clears_it(spoilt):
    assert serious(spoilt)
    for finding in serious(spoilt):
        left = serious(run(finding.repair[0], spoilt, finding.repair[1]).take)
        same = [one for one in left if (one.kind, one.target) == (finding.kind, finding.target)]
        assert not [one for one in same if one.start <= finding.end and finding.start <= one.end]


def test_auto_clean_leaves_no_fault_and_then_has_nothing_to_do(spoilt):
    cleaned = do(spoilt, "auto-clean").take
    assert cleaned.frames == spoilt.frames and serious(cleaned) == []
    assert apart(do(replace(cleaned, contacts=None), "auto-clean").take, cleaned).max() < 0.1


@pytest.mark.parametrize(
    ("case", "share"), [("swivel", 0.05), ("half turns", 0.05), ("pelvis pop", 0.1), ("stuck arm", 0.15)]
)
def test_a_fault_that_cancels_down_a_chain_is_put_back(case, share):
    take = SPOILT[case]()
    cleaned = do(take, "auto-clean feet=no").take
    assert apart(cleaned, WALK).max() < share * apart(take, WALK).max()
    assert not apart(cleaned, take)[np.r_[:180, 260 : WALK.frames]].any()


@pytest.mark.parametrize("case", ["swivel", "half turns", "trembling knee"])
def test_a_foot_that_was_sound_stays(case):
    cleaned = do(SPOILT[case](), "auto-clean feet=no").take
    assert apart(cleaned, WALK)[:, [point("RightFoot"), point("RightToeBase")]].max() < 0.3


@pytest.mark.parametrize("case", ["swivel", "pelvis pop", "junk start"])
def test_a_finding_is_as_large_as_what_its_repair_moves(case):
    (finding,) = serious(take := SPOILT[case]())
    assert finding.size == pytest.approx(run(finding.repair[0], take, finding.repair[1]).movement.distance, rel=0.25)


def test_steady_noise_is_one_finding_and_has_its_own_switch():
    (finding,) = serious(take := SPOILT["steady noise"]())
    assert (finding.kind, finding.start, finding.end) == ("jitter", 0, WALK.frames - 1)
    assert shake(do(take, "auto-clean feet=no").take).mean() < 0.2 * shake(take).mean()
    assert apart(do(take, "mend-jitter steady=no").take, WALK).max() < 1.2 * apart(take, WALK).max()
    assert shake(do(take, "auto-clean feet=no noise=no").take).mean() > 0.8 * shake(take).mean()


def test_the_motion_is_carried_on_over_junk_and_a_t_pose_is_kept():
    junk, first = faults.with_junk_start(WALK, 4), np.arange(WALK.frames) == 0
    take = junk.with_curves({c: np.where(first, 0, v) for c, v in junk.curves.items() if c.kind in ROTATIONS})
    cleaned = do(take, "auto-clean feet=no").take
    assert apart(cleaned, WALK)[1:].max() < 1 and not apart(cleaned, take)[0].any()
    assert apart(do(take, "auto-clean feet=no t-pose=yes").take, WALK).max() < 2
    assert not apart(do(take, "auto-clean feet=no ends=no").take, take).any()


def test_without_the_feet_the_body_is_not_moved_onto_the_floor():
    for take in (SPOILT["sunk"](), SPOILT["dip"](), SPOILT["drift"]()):
        assert do(take, "auto-clean feet=no").take is take


def test_a_hand_is_lifted_out_of_the_floor_and_the_feet_stay():
    bowed = faults.turned_in_world(WALK, "Spine", np.outer([100, 0, 0], swell(WALK, 100, 400)), ["LeftArm"])
    take = raised(bowed, "LeftHand.tx", 50 * swell(WALK, 150, 350))
    assert oracle_points(take)[..., 1].min() < -5
    lifted = do(take, "clear-floor").take
    assert oracle_points(lifted)[..., 1].min() > -1
    standing = oracle_points(take)[:, point("LeftFoot"), 1] < 12
    assert apart(lifted, take)[standing, point("LeftFoot")].max() < 0.5


def test_a_body_that_floats_for_long_is_lowered_only_when_asked():
    take = raised(WALK, "Hips.ty", 30 * np.minimum(2 * swell(WALK, 60, 420), 1))
    (finding,) = (one for one in findings_of(take) if one.kind == "floor")
    assert do(take, "clear-floor").take is take
    assert apart(run(finding.repair[0], take, finding.repair[1]).take, WALK).max() < 5


def test_a_body_stands_on_the_foot_that_bears_it_however_deep_its_toes_dip():
    take = raised(WALK, "Hips.ty", -5 - 6 * np.minimum(3 * swell(WALK, 40, 200), 1))
    assert np.median(oracle_points(do(take, "clear-floor").take)[260:, :, 1].min(axis=1)) < 1


def test_a_somersault_of_a_few_frames_is_redrawn_and_not_blurred():
    truth = clean_walk(4, 30)
    take = faults.turned_in_world(truth, "Hips", np.outer([360, 0, 0], np.clip((np.arange(120) - 60) / 6, 0, 1) % 1))
    assert apart(do(take, "auto-clean feet=no").take, truth).max() < 0.15 * apart(take, truth).max()


def test_a_quick_roll_of_a_limb_is_no_swivel():
    truth = clean_walk(4, 30)
    take = faults.swivelled(truth, 70 * np.minimum(2 * swell(truth, 50, 60), 1))
    assert not [place for place in do(take, "despike").places if "swivel" in place.text]


def test_a_stretched_bone_gets_its_length():
    points = oracle_points(do(SPOILT["stretch"](), "fix-bone-lengths").take)
    assert np.ptp(np.linalg.norm(points[:, point("LeftHand")] - points[:, point("LeftForeArm")], axis=1)) < 0.2


def test_a_repair_of_what_plays_goes_on_a_layer():
    take = do(do(WALK, "add-layer name=Lower").take, "move-joint joints=Hips y=-8 at=200 layer=Lower").take
    take = raised(take, "Hips.ty", -9 * swell(WALK, 170, 250))
    lifted = do(take, "clear-floor stand=no").take
    assert len(lifted.layers) == len(take.layers) + 1
    assert all(lifted.curves[channel] is samples for channel, samples in take.curves.items())


def test_an_edit_that_adds_a_pop_says_so_and_stands():
    result = do(WALK, "offset channels=LeftArm.rz amount=20 start=200 end=230 falloff=0")
    assert apart(result.take, WALK).max() > 10 and "adds a pop at LeftArm" in result.warnings[0]
    assert do(WALK, "offset channels=LeftArm.rz amount=20 start=200 end=230 falloff=0.4").warnings == ()


def test_only_the_switches_that_suit_a_take_are_offered():
    assert AutoClean.unsuited(demo_take()) == {"labels", "swaps", "gaps", "strays", "stretch"}
    assert {"feet", "limits", "floor"} < AutoClean.unsuited(swaying_take())
    assert {"flips", "ends"} < AutoClean.unsuited(marker_take()) and "gaps" not in AutoClean.unsuited(marker_take())


@needs_corpus
@pytest.mark.parametrize("name", ["cmu_02_02_walk", "cmu_05_06_dance", "cmu_49_07_cartwheel"])
def test_a_real_capture_comes_out_calm(name):
    take = load(CORPUS / "bvh" / f"{name}.bvh")
    cleaned = do(take, "auto-clean").take
    assert bodies(take) and added_shake(take, cleaned) < 0.5 and shake(cleaned)[6:-6, : len(take.skeleton)].max() < 1.5


def test_a_pelvis_that_is_off_in_the_world_during_a_spin_is_put_back():
    truth = faults.turned_in_world(WALK, "Hips", np.outer([0, 3, 0], np.arange(WALK.frames)))
    take = faults.with_pelvis_pop(truth, 200, 216)
    assert apart(do(take, "despike").take, truth).max() < 0.1 * apart(take, truth).max()
