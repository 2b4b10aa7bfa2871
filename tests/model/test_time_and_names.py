from fractions import Fraction

import pytest

from mocap_studio.model.names import side_of
from mocap_studio.model.timebase import Timebase, exact_rate

NTSC = Fraction(30000, 1001)


@pytest.mark.parametrize(
    ("frame", "label"),
    [(1799, "00:00:59;29"), (1800, "00:01:00;02"), (17982, "00:10:00;00"), (2589407, "23:59:59;29")],
)
def test_drop_frame_timecode(frame, label):
    assert Timebase(NTSC, drop_frame=True).timecode(frame) == label


def test_fast_capture_counts_subframes_and_a_later_start_keeps_timecode():
    timebase = Timebase(Fraction(120))
    assert timebase.timecode(171) == "00:00:01:12.3" == timebase.from_frame(100).timecode(71)


def test_rates_snap_without_confusing_ntsc_with_whole():
    assert [exact_rate(fps) for fps in (1 / 0.008333, 29.97, 30.001, 12.5)] == [120, NTSC, 30, Fraction(25, 2)]


def test_sides_are_read_from_the_common_namings():
    assert {side_of(name) for name in ("LeftArm", "lShin", "Arm.L", "Bip01 L Hand", "LHipJoint", "lfemur")} == {"left"}
    assert {side_of(name) for name in ("rig:RightFoot", "thigh_r", "R_Wrist_End", "rradius")} == {"right"}
    assert {side_of(name) for name in ("Root", "LowerBack", "lowerneck", "Spine1", "L:Hips")} == {None}
