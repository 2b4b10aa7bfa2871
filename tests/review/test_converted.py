"""Verdicts on a file whose rate or rotation order is not the edited take's."""

import numpy as np

from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.model.skeleton import Channel
from mocap_studio.review.spec import Spec
from mocap_studio.review.validation import validate
from tests.builders import do


def of_kind(verdict, kind):
    return [ruling for ruling in verdict.rulings if ruling.finding.kind == kind]


def test_a_warning_that_the_rate_blurs_is_still_listed():
    walk, channel = clean_walk(3, 120), Channel("LeftForeArm", "rx")
    edited = walk.with_curves({channel: walk.curves[channel] + 6 * (np.arange(walk.frames) == 150)})
    delivered = do(edited, "resample fps=30").take
    assert not of_kind(validate(delivered, Spec(), False), "pop")
    verdict = validate(delivered, Spec(), False, edited=edited)
    (ruling,) = of_kind(verdict, "pop")
    assert (ruling.outcome, ruling.finding.severity, ruling.finding.start) == ("allowed", "warning", 38)
    assert verdict.passed


def test_a_gimbal_lock_that_only_the_file_has_names_its_cause():
    walk, spec = clean_walk(3, 30), Spec(limits={"gimbal": "none"})
    edited = do(walk, "rotation-order order=YXZ joints=LeftArm").take
    swing = {"ry": np.linspace(0, 180, walk.frames), "rx": np.full(walk.frames, 2.0), "rz": np.full(walk.frames, -60.0)}
    edited = edited.with_curves({Channel("LeftArm", kind): angles for kind, angles in swing.items()})
    delivered = do(edited, "rotation-order order=XYZ joints=LeftArm").take
    assert validate(edited, spec, False).passed
    assert "rotation order" in validate(delivered, spec, False, edited=edited).remark
    own = validate(delivered, spec, False, edited=delivered)
    assert not own.passed and "rotation order" not in own.remark
