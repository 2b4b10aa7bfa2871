import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

import mocap_studio
from mocap_studio.demo.markers import worn_markers
from mocap_studio.demo.walk import clean_walk
from mocap_studio.model.markers import marker_filled, marker_positions, with_markers
from mocap_studio.model.pose import world_pose

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
ENDS = ["LeftLeg", "RightLeg", "LeftFoot", "RightFoot", "LeftHand", "RightHand"]


def spoilt(take):
    """With a gap, a swap, a stretch that lost its label, and a ghost."""
    points, row = marker_positions(take), take.markers.index
    points[:, row("LKNE"), 60:90] = np.nan
    pair = [row("RHEE"), row("RANK")]
    points[:, pair, 100:150] = points[:, pair[::-1], 100:150]
    strays = np.full((3, 2, take.frames), np.nan)
    strays[:, 0, 170:210], points[:, row("LELB"), 168:212] = points[:, row("LELB"), 170:210], np.nan
    strays[:, 1, 30:36] = [[150], [20], [40]]
    return with_markers(take, (*take.markers, "*41", "*42"), np.concatenate([points, strays], axis=1))


def ends(take):
    return take.space.to_stage(world_pose(take).positions[:, [take.skeleton.index(name) for name in ENDS]])


def test_a_spoilt_c3d_is_cleaned_solved_and_exported_as_a_skeleton(user, tmp_path):
    truth = clean_walk(seconds=4, fps=60)
    worn = worn_markers(truth)
    mocap_studio.save(spoilt(worn), tmp_path / "raw.c3d")
    user.window.files.open_paths([tmp_path / "raw.c3d"])
    user.settle()
    assert {"gap", "swap", "ghost"} <= {finding.kind for finding in user.session.marks}

    for command in ("Label", "Fix swaps", "Fill gaps"):
        user.command(command)
        user.press("Return")
    assert [step.operation for step in user.take.history] == ["label", "fix-swaps", "fill-gaps"]
    assert not {"gap", "swap"} & {finding.kind for finding in user.session.marks}
    cleaned = user.take.space.to_stage(marker_positions(user.take, names=worn.markers))
    assert np.linalg.norm(cleaned - marker_positions(worn), axis=0).max() < 1
    assert list(np.flatnonzero(marker_filled(user.take, names=["LKNE"]))) == list(range(60, 90))

    user.command("Solve skeleton")
    user.press("Return")
    user.export_to(tmp_path, lambda form: QTest.keyClicks(form.format, "fbx"))
    delivered = mocap_studio.load(tmp_path / "raw.fbx")
    assert delivered.frames == truth.frames
    assert np.linalg.norm(ends(delivered) - ends(truth), axis=0).mean() < 1.5


@pytest.mark.parametrize("calibrated", [False, True])
def test_a_mended_marker_offers_to_solve_again_once_the_repair_is_applied(user, tmp_path, calibrated):
    worn = worn_markers(clean_walk(seconds=2, fps=60))
    points = marker_positions(worn, names=["LKNE"])
    points[..., 60:80] = np.nan
    settings = {"calibration": mocap_studio.apply(worn, "calibrate").takes[0]} if calibrated else {}
    solved = mocap_studio.apply(with_markers(worn, ["LKNE"], points), "solve", **settings).take
    mocap_studio.save([solved, *settings.values()], tmp_path / "solved.mocap")
    user.window.files.open_paths([tmp_path / "solved.mocap"])
    user.settle()

    def offers():
        return [b for b in user.window.findChildren(QPushButton) if b.text() == "Solve again" and b.isVisible()]

    for _ in user.session.marks:
        user.press("N")
        if user.session.selection.joints == ("LKNE",):
            break
    user.press("P")
    assert user.window.operation.is_open and not offers()
    user.press("Return")
    (offer,) = offers()
    offer.click()
    user.settle()
    user.press("Return")
    first, *_, again = user.take.history
    assert [step.operation for step in user.take.history] == ["solve", "fill-gaps", "solve"]
    assert again.parameters == first.parameters and not offers()
