"""A verdict names the file's frames and joints, and knows the take's."""

from dataclasses import replace

import pytest

from mocap_studio.demo.faulty_walk import FLIP, POP, demo_take
from mocap_studio.model.annotations import NamedRange
from mocap_studio.operations.skeleton.renaming import renamed
from mocap_studio.pipeline.delivery.cuts import cuts, finish_cut
from mocap_studio.pipeline.delivery.delivering import Delivery
from mocap_studio.pipeline.delivery.way_back import WayBack
from mocap_studio.progress import silent
from mocap_studio.project.entry import Entry
from mocap_studio.review.findings import Finding
from mocap_studio.review.spec import Spec
from mocap_studio.review.validation import FindingResult
from tests.builders import do


def verdict_of(take, folder, **terms):
    delivery = Delivery(Spec(format="BVH", **terms), [Entry.holding(take)], folder)
    delivery.run()
    return delivery.verdicts[0]


@pytest.mark.parametrize(
    "terms",
    [
        {},
        {"fps": 25},
        {"fps": 240, "t_pose": "add"},
        {"t_pose": "remove"},
        {"handles": 0.5, "t_pose": "add"},
        {"handles": 0.5, "fps": 30},
    ],
    ids=str,
)
def test_a_fault_leads_to_the_takes_own_frame_and_joint(tmp_path, terms):
    take = replace(renamed(demo_take(), {FLIP.joint: "left fore arm"}), ranges=(NamedRange("mid", 130, 400),))
    verdict = verdict_of(do(take, "add-t-pose").take, tmp_path, rename={POP.joint: "arm_r"}, **terms)
    places = {
        one.finding.kind: one.at
        for one in verdict.rulings
        if one.finding.target != "Hips" and one.outcome == "fails" and one.finding.kind != "stray-pose"
    }
    assert (places["pop"].joint, places["pop"].start) == (POP.joint, POP.start + 1) and verdict.take == take.name
    if "fps" not in terms:  # resampling mends a flip
        assert places["flip"].joint == "left fore arm" and abs(places["flip"].start - FLIP.start - 1) <= 1


def test_a_fault_that_only_the_file_has_is_traced_through_rate_handles_and_t_pose():
    spec = Spec(fps=30, handles=0.5, t_pose="add", rename={POP.joint: "arm r"})
    (cut,) = cuts(replace(demo_take(), ranges=(NamedRange("mid", 160, 400),)), spec)
    meant = finish_cut(cut.take, spec, silent)
    way_back = WayBack(cut, meant, renamed(meant, {"arm r": "arm_r"}), spec)
    at = way_back.ruling(FindingResult(Finding("gimbal", "arm_r", 11, 13, 1, "°", "error", ""), "fails")).at
    assert (at.joint, at.start, at.end) == (POP.joint, 140, 148)


def test_a_short_handle_leads_to_that_end_of_the_action(tmp_path):
    verdict = verdict_of(replace(demo_take(), ranges=(NamedRange("late", 400, 700),)), tmp_path, handles=2)
    assert next(at for text, at in verdict.located_reasons if text.startswith("Handles")).start == 700
