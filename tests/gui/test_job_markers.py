import numpy as np
import pytest
from PySide6.QtTest import QTest

import mocap_studio
from mocap_studio.model.markers import marker_filled, marker_positions, with_markers
from mocap_studio.model.pose import world_pose
from mocap_studio.workspace.demo_markers import worn_markers
from mocap_studio.workspace.walk import clean_walk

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
