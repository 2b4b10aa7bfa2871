"""Xsens MVNX."""

import numpy as np
import pytest

from mocap_studio.errors import FileError
from mocap_studio.model.contact import Contact
from tests.formats.generators.files import PLACES, WALK, mvnx, opened, staged_points


@pytest.fixture
def path(tmp_path):
    return tmp_path / "suit.mvnx"


def test_the_skeleton_poses_as_the_file_says_and_keeps_its_contacts(path):
    reading = opened(path, mvnx())
    (take,) = reading.takes
    truth = np.stack(list(PLACES.values()), axis=1)
    np.testing.assert_allclose(staged_points(take), truth[..., [2, 1, 0]] * [1, 1, -1], atol=1e-5)
    assert take.skeleton.parents == WALK.skeleton.parents and not reading.warnings
    assert [joint.name for joint in take.skeleton.joints if joint.translates] == ["Hips"]
    assert take.skeleton[take.skeleton.index("Head")].tips == ((0, 0, 0.2),)
    assert take.contacts == (Contact("LeftFoot", 0, 1, "heel"), Contact("RightFoot", 4, WALK.frames - 1, "toe"))
    assert (take.fps, take.timebase.timecode(0)) == (30, "01:00:00:00")


def test_a_cut_off_file_gives_its_whole_frames(path):
    reading = opened(path, mvnx(6)[:-200])
    assert reading.takes[0].frames == 5 and "cut off on line" in reading.warnings[0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"<mvnx ", b'<!DOCTYPE mvnx [<!ENTITY a "b">]><mvnx ', "DOCTYPE"),
        (b"</position>", b" 1</position>", "numbers of position"),
        (b"</position>", b"x</position>", "other than numbers"),
        (b"<segments>", b"<a>" * 40, "nested"),
        (b"<connector1>Hips", b"<connector1>Head", "no earlier segment"),
        (b'"normal"', b'"npose"', "no frames"),
    ],
)
def test_faults_are_named(path, old, new, cause):
    with pytest.raises(FileError, match=cause):
        opened(path, mvnx(3).replace(old, new))
