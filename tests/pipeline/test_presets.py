import warnings
from dataclasses import replace

import numpy as np
import pytest

import mocap_studio
from mocap_studio.cli import main
from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.markers import marker_positions
from mocap_studio.pipeline.export import presets
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.project import storage
from tests.builders import do, keyed_and_layered, marker_take, oracle_points, swaying_take

SAME, Z_UP = (lambda x, y, z: (x, y, z)), (lambda x, y, z: (x, -z, y))
EXPECTED = {
    "maya": (SAME, 1, "ZYX", 120),
    "MotionBuilder": (SAME, 1, "ZYX", 120),
    "3dsmax": (Z_UP, 2.54, "ZYX", 120),
    "blender": (Z_UP, 100, "ZYX", 120),
    "houdini": (SAME, 100, "ZYX", 120),
    "unity": (lambda x, y, z: (-x, y, z), 100, "YXZ", 30),
    "unreal": (lambda x, y, z: (x, z, y), 1, "ZYX", 30),
    "godot": (SAME, 100, "YXZ", 30),
    "lightwave": (lambda x, y, z: (x, y, -z), 100, "YXZ", 30),
    "softimage": (SAME, 1, "ZYX", 30),
    "power-animator": (Z_UP, 1, "ZYX", 30),
    "opensim": (SAME, 0.1, "XYZ", 120),  # these takes are of no body, so they are not turned
}


@pytest.fixture(autouse=True)
def quiet():
    with warnings.catch_warnings(action="ignore", category=mocap_studio.MocapWarning):
        yield


@pytest.mark.parametrize("name", EXPECTED)
def test_a_preset_gives_the_programs_own_numbers_in_continuous_curves(name, tmp_path):
    axes, unit, order, fps = EXPECTED[name]
    take = keyed_and_layered(swaying_take(frames=241, degrees=25))
    mocap_studio.save(take, tmp_path / "in.mocap")
    assert main(["convert", str(tmp_path / "in.mocap"), str(tmp_path / "out.bvh"), "--preset", name]) == 0
    out = mocap_studio.load(tmp_path / "out.bvh")
    truth = np.array(axes(*oracle_points(flatten(take))[:: 120 // fps].T)).T
    np.testing.assert_allclose(oracle_points(out) * unit, truth, atol=0.1)
    assert {joint.order for joint in out.skeleton.joints} == {order} and out.fps == fps
    assert max(np.abs(np.diff(samples)).max() for c, samples in out.curves.items() if c.kind[0] == "r") < 45


def test_a_format_that_states_its_axes_is_never_mirrored_and_keeps_keys_unless_the_program_drops_them(tmp_path):
    take = do(do(swaying_take(), "trim start=20").take, "reduce tolerance=0.5").take
    for name, keyed in (("unreal", True), ("blender", False)):
        mocap_studio.save(take, tmp_path / "out.fbx", preset=name, fps=120)
        out = mocap_studio.load(tmp_path / "out.fbx")
        np.testing.assert_allclose(out.space.to_stage(oracle_points(out).T), oracle_points(take).T, atol=0.01)
        assert (out.key_count < 2 * take.key_count) == keyed and out.timebase.start == 0


def test_a_saved_preset_comes_back_and_a_faulty_one_is_named(private_user_folder):
    own = presets.Preset('Zoé "A"', Conversion(59.94, "m", "z", "ZXY", True, "y", 90), ".bvh", "Mind the feet.")
    presets.save(own)
    (private_user_folder / "presets" / "maya.toml").write_text('\ufeffunit = "cm"\r\n', encoding="utf-8")
    known, problems = presets.presets()
    assert own in known and len(known) == 13 and "Did you mean units" in problems[0]
    for name, cause in (("maya", r"maya\.toml"), ("Unrael", "Did you mean Unreal")):
        with pytest.raises(MocapError, match=cause):
            presets.preset_named(name)


@pytest.mark.parametrize(("name", "file"), [("opensim", "out.trc"), ("opensim", "out.csv"), ("unreal", "out.csv")])
def test_markers_get_a_programs_axes_in_formats_that_state_none(name, file, tmp_path):
    axes, unit, _, fps = EXPECTED[name]
    take, source = marker_take(frames=241), tmp_path / "in.mocap"
    storage.write_project([take], source)
    assert main(["convert", str(source), str(tmp_path / file), "--preset", name]) == 0
    found, wanted = marker_positions(registry.read(tmp_path / file).takes[0]), marker_positions(take)
    np.testing.assert_allclose(found[:, 1], np.array(axes(*wanted[:, 1, :: 120 // fps])) / unit, atol=0.05 / unit)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_preset_converts_a_take_of_only_markers_or_scalars(name):
    markers = marker_take(frames=241)
    scalars = replace(markers, curves={c: row for c, row in markers.curves.items() if c.kind == "value"})
    for take in (markers, scalars):
        result = presets.preset_named(name).conversion.applied(take, format=registry.format_named("csv"))
        assert (set(result.curves), result.frames) == (set(take.curves), 2 * EXPECTED[name][3] + 1)


def test_numbers_and_switches_may_stand_in_quotes(tmp_path):
    (tmp_path / "own.toml").write_text('fps = "30"\nturn = "-90.0"\nbake_keys = "false"\nfrom_zero = "true"')
    assert presets.preset_named(str(tmp_path / "own.toml")).conversion == Conversion(30, turn=-90, from_zero=True)
