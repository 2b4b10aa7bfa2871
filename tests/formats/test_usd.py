import sys
from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from tests.builders import marker_take, swaying_take
from tests.formats.rigged_takes import LENGTHS_AND_RATES, awkward_take, stage_points


def opened(take, path):
    pytest.importorskip("pxr")
    from pxr import Usd, UsdSkel

    registry.write(take, path)
    stage = Usd.Stage.Open(str(path))
    return stage, UsdSkel.Skeleton(stage.GetDefaultPrim().GetChild("Skeleton"))


def assert_plays(take, path):
    stage, skeleton = opened(take, path)
    from pxr import UsdGeom, UsdSkel

    cache = UsdSkel.Cache()
    query, frames = cache.GetSkelQuery(skeleton), range(int(stage.GetEndTimeCode()) + 1)
    places = np.array([query.ComputeJointSkelTransforms(frame) for frame in frames])[:, :, 3, :3].T
    space = Space(UsdGeom.GetStageUpAxis(stage).lower(), 100 * UsdGeom.GetStageMetersPerUnit(stage))
    assert stage.GetTimeCodesPerSecond() == take.fps
    np.testing.assert_allclose(space.to_stage(places), stage_points(take)[:, : len(take.skeleton)], atol=1e-3)
    np.testing.assert_allclose(
        query.ComputeJointSkelTransforms(0, True), query.GetJointWorldBindTransforms(), atol=1e-9
    )


@pytest.mark.parametrize("suffix", [".usda", ".usd", ".usdc"])
@pytest.mark.parametrize("up", "xyz")
def test_openusd_plays_the_take(tmp_path, suffix, up):
    assert_plays(replace(awkward_take(2, (1.0, 2.0, 0.5)), space=Space(up, 2.54)), tmp_path / f"a{suffix}")
    assert (tmp_path / f"a{suffix}").read_bytes().startswith(b"#usda" if suffix == ".usda" else b"PXR-USDC")


@pytest.mark.parametrize(("frames", "rate"), LENGTHS_AND_RATES)
def test_the_count_and_the_last_pose_survive(tmp_path, frames, rate):
    assert_plays(swaying_take(frames, rate), tmp_path / "a.usda")


def test_scalar_channels_are_blend_shape_weights(tmp_path):
    take = marker_take(20)
    _stage, skeleton = opened(take, tmp_path / "a.usda")
    animation = skeleton.GetPrim().GetChild("Animation")
    assert list(animation.GetAttribute("blendShapes").Get()) == ["JawOpen"]
    weight = animation.GetAttribute("blendShapeWeights").Get(19)[0]
    assert weight == pytest.approx(take.curves[Channel("JawOpen", "value")][19])


def test_only_binary_needs_the_library(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pxr", None)
    assert "Zoé:Arm.L became Zoe_Arm_L" in registry.write(awkward_take(), tmp_path / "a.usda")[0]
    with pytest.raises(FileError, match=r"a\.usdc.*mocap-studio\[usd\].*\.usda"):
        registry.write(awkward_take(), tmp_path / "a.usdc")
    assert [path.name for path in tmp_path.iterdir()] == ["a.usda"]
