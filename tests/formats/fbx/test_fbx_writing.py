from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.fbx import binary
from mocap_studio.formats.fbx.scene import FbxScene
from mocap_studio.maths import quaternions
from mocap_studio.maths.keys.hermite import Keys, Tangent
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.model.space import Space
from mocap_studio.model.timebase import Timebase, exact_rate
from tests.builders import marker_take, swaying_take, with_recordings
from tests.formats.fbx.helpers import assert_placed_as, by_ufbx, needs_ufbx, swinging_chain


@pytest.fixture
def path(tmp_path):
    return tmp_path / "take.fbx"


def returned(take, path):
    registry.write(take, path)
    reading = registry.read(path)
    assert not reading.warnings
    return reading.takes[0]


def oriented_take():
    take, random = swaying_take(20), np.random.default_rng(0)

    def turn():
        return tuple(quaternions.exp(random.normal(size=3)).tolist())

    joints = (replace(j, pre_rotation=turn(), post_rotation=turn(), scale=(1, 1.1, 0.9)) for j in take.skeleton.joints)
    return replace(take, skeleton=Skeleton(tuple(joints)))


def assert_same_curves(take, back):
    assert back.curves.keys() == take.curves.keys()
    for channel, samples in take.curves.items():
        assert np.allclose(back.curves[channel], samples, atol=1e-4, equal_nan=True)


@needs_ufbx
@pytest.mark.parametrize(
    ("space", "axes"), [(Space(), [0, 2, 4]), (Space("z", 100.0), [0, 4, 3]), (Space("x", 2.54), [3, 0, 4])]
)
def test_ufbx_sees_the_pose_units_axes_and_rate(space, axes, path):
    take = in_space(with_recordings(oriented_take()), space)
    back, seen = returned(take, path), by_ufbx(path)
    assert (seen["fps"], seen["metres"], seen["axes"]) == (120, pytest.approx(space.cm_per_unit / 100), axes)
    assert_placed_as(take, seen["takes"][take.name]["positions"], 1e-4)
    assert back.space == space
    assert np.allclose(world_pose(back).points, world_pose(take).points, atol=1e-4)


@pytest.mark.parametrize("take", [with_recordings(swaying_take()), marker_take()])
def test_joints_end_sites_markers_gaps_and_scalars_return(take, path):
    back = returned(take, path)
    assert (back.skeleton, back.markers, back.scalars) == (take.skeleton, take.markers, take.scalars)
    assert_same_curves(take, back)
    assert not back.keys


def test_scalars_alone_return_and_a_reserved_name_is_changed(path):
    curves = {Channel(name, "value"): np.linspace(0, 1, 240) for name in ("jawOpen", "Visibility")}
    assert "Visibility#2" in registry.write(replace(swaying_take(), skeleton=Skeleton(), curves=curves), path)[0]
    back = registry.read(path).takes[0]
    assert (back.scalars, back.markers, len(back.skeleton)) == (("jawOpen", "Visibility#2"), (), 0)


@needs_ufbx
def test_keys_leave_as_keys_with_their_tangents(path):
    take, random = swaying_take(40, 30), np.random.default_rng(0)
    root, times = take.skeleton.names[0], [0, 5, 11.5, 17, 22, 30, 39]
    keys = {
        Channel(root, kind): Keys.of(times, 9 * random.normal(size=7), random.permutation([*Tangent, 1]), *slopes)
        for kind, slopes in zip(("tx", "ty", "tz"), random.normal(size=(3, 2, 7)))
    }
    take = take.with_keys(keys)
    back = returned(take, path)
    theirs = np.array(by_ufbx(path, samples_per_frame=3)["takes"][take.name]["positions"][root]).T
    thirds = np.arange(118) / 3
    between = ~np.isin(thirds, times)
    for (channel, wanted), row in zip(keys.items(), theirs):
        assert np.allclose(row[between], wanted.at(thirds)[between], atol=1e-4)
        assert np.allclose(back.keys[channel].times, times)
        assert np.allclose(back.keys[channel].at(thirds), wanted.at(thirds), atol=1e-4)


@pytest.mark.parametrize("fps", [29.97, 30, 120, 90, 23.976, 47.3])
def test_the_count_the_last_pose_and_the_timecode_survive(fps, path):
    rate = exact_rate(fps)
    for frames in (1, 2, 3, 31, 100, 199, 200):
        timebase = Timebase(rate, start=1_234_567 / rate, drop_frame=fps == 29.97)
        take = replace(swaying_take(frames, joints=2), timebase=timebase)
        back = returned(take, path)
        assert (back.frames, back.timebase) == (frames, timebase)
        assert np.allclose(world_pose(back).points[..., -1], world_pose(take).points[..., -1], atol=1e-4)


@needs_ufbx
def test_several_takes_share_a_skeleton(path):
    walk = replace(swaying_take(20), name="walk")
    taller = Skeleton(tuple(replace(j, offset=tuple(2 * x for x in j.offset)) for j in walk.skeleton.joints))
    run = replace(swaying_take(30), name="run", skeleton=taller, timebase=Timebase(Fraction(120), start=Fraction(5)))
    registry.write([walk, in_space(run, Space("y", 100.0))], path)
    theirs = by_ufbx(path)["takes"]
    for take, back in zip((walk, run), registry.read(path).takes, strict=True):
        assert (back.name, back.timebase, theirs[take.name]["start"]) == (take.name, take.timebase, take.timebase.start)
        assert_placed_as(take, theirs[take.name]["positions"], 1e-4)
        assert_placed_as(back, theirs[take.name]["positions"], 1e-4)


def test_takes_of_other_skeletons_are_refused(path):
    with pytest.raises(FileError, match="share one skeleton"):
        registry.write([swaying_take(), swaying_take(joints=3)], path)
    assert not path.exists()


def test_a_rig_goes_back_with_its_rest_pose(path):
    returned(registry.read(swinging_chain(lambda i, r: {"turned": (10, 20, i)})[0].saved(path)).takes[0], path)
    models = FbxScene(binary.parse(path.read_bytes())).all("Model")
    assert [model.vector("Lcl Rotation").tolist() for model in models] == [[10, 20, index] for index in range(4)]


def test_weights_are_blend_shapes_too_but_angles_are_not(path):
    ramp = np.linspace(0, 1, 240)
    curves = {Channel("smile.L", "value"): ramp, Channel("Knee", "value"): 90 * ramp}
    take = replace(marker_take(), curves=curves).with_keys({Channel("jaw", "value"): Keys.constant(0.25)})
    assert returned(take, path).scalars == take.scalars
    document = binary.parse(path.read_bytes(), lambda share: None)
    for model in document.root.child("Objects").all("Model"):
        model.child("Properties70").children = []
    path.write_bytes(b"".join(binary.serialized(document)))
    shapes = registry.read(path).takes[0]
    assert shapes.scalars == ("smile.L", "jaw")
    np.testing.assert_allclose(
        [shapes.curves[name, "value"] for name in shapes.scalars], [ramp, [0.25] * 240], atol=1e-6
    )
