import numpy as np
import pytest

from mocap_studio.formats import registry
from mocap_studio.model.skeleton import Channel
from tests.builders import CASES, needs_cases
from tests.formats.fbx.helpers import OLD_FILE, SECOND, Sketch, assert_read_as_by_ufbx, by_ufbx, needs_ufbx

HIPS_X = Channel("Hips", "tx")


def beyond(kind, laps=-1):
    return "".join(f"{side}-Extrapolation: {{\nType: {kind}\nRepetition: {laps}\n}}\n" for side in ("Pre", "Post"))


def first_take(sketch, folder):
    reading = registry.read(sketch.saved(folder / "take.fbx"))
    assert not reading.warnings
    return reading.takes[0]


@pytest.mark.parametrize(
    ("kind", "laps", "values"),
    [
        ("C", -1, [0, 0, 0, 0, 4, 4, 4, 4]),
        ("K", -1, [-9, -5, -1, 0, 4, 5, 9, 13]),
        ("R", -1, [3, 3, 3, 0, 4, 1, 1, 1]),
        ("R", 0, [0, 0, 0, 0, 4, 4, 4, 4]),
        ("A", -1, [-9, -5, -1, 0, 4, 5, 9, 13]),
        ("A", 2, [-8, -5, -1, 0, 4, 5, 9, 12]),
        ("M", -1, [1, 3, 1, 0, 4, 3, 1, 3]),
        ("M", 1, [4, 4, 1, 0, 4, 3, 0, 0]),
    ],
)
def test_a_ramp_goes_on_beyond_its_keys_as_the_file_says(kind, laps, values, tmp_path):
    sketch = Sketch()
    sketch.animate(sketch.model("Hips"), "Lcl Translation", *[[0, 4]] * 3, frames=(12, 16), more=beyond(kind, laps))
    assert first_take(sketch, tmp_path).curves[HIPS_X][[3, 7, 11, 12, 16, 17, 21, 25]] == pytest.approx(values)


@needs_ufbx
@pytest.mark.parametrize("kind", "KRAM")
@pytest.mark.parametrize("flags", [0x2, 0x408, 0x3000408])
def test_any_keys_go_on_as_in_ufbx(kind, flags, tmp_path):
    sketch, keys = Sketch(), {"frames": (11.3, 13.1, 15.65), "data": (40, -25, 0), "weights": (1000, 7000)}
    curves = [0, 9, 4], [3, 3, 3], [5, -5, 5]
    sketch.animate(sketch.model("Hips"), "Lcl Translation", *curves, flags=flags, more=beyond(kind, 2), **keys)
    assert_read_as_by_ufbx(sketch.saved(tmp_path / "take.fbx"), within=1e-3)


def test_version_6_cycles_too(tmp_path):
    text = OLD_FILE.replace(f"LocalTime: 0,{SECOND}", f"LocalTime: 0,{2 * SECOND}")
    (tmp_path / "old.fbx").write_text(text.replace(",1,L\n", ",1,L\n" + beyond("A")))
    samples = registry.read(tmp_path / "old.fbx").takes[0].curves[HIPS_X]
    assert np.ptp(samples[:24]) > 5
    assert samples[24:48] == pytest.approx(samples[:24] + 1)


def test_a_null_that_only_its_tangents_move_is_a_marker(tmp_path):
    sketch, level = Sketch(), [[0, 0]] * 3
    null = sketch.model("Ball", kind="Null")
    sketch.animate(null, "Lcl Translation", *level, frames=(0, 30), flags=0x408, data=(40, -40, 0))
    assert first_take(sketch, tmp_path).curves[Channel("Ball", "px")][15] == pytest.approx(10)


@pytest.mark.parametrize("base", ["empty", "muted"])
def test_an_additive_layer_over_an_idle_base_layer_adds_to_the_rest_pose(base, tmp_path):
    sketch = Sketch()
    hips = sketch.model("Hips", at=(100, 90, 0))
    if base == "muted":
        sketch.objects[sketch.layer - 1] = sketch.objects[sketch.layer - 1].replace(
            "Properties70: {\n", 'Properties70: {\nP: "Mute", "bool", "", "",1\n'
        )
        sketch.animate(hips, "Lcl Translation", *[[7, 8]] * 3, frames=(0, 30))
    sketch.add_layer(BlendMode=0, Weight=50.0)
    sketch.animate(hips, "Lcl Translation", *[[0, 10]] * 3, frames=(0, 30))
    assert first_take(sketch, tmp_path).curves[HIPS_X][[0, 30]] == pytest.approx([100, 105])


@needs_cases
@needs_ufbx
@pytest.mark.parametrize("name", ["tangent_bias", "tangent_bias_flat_keys", "tangent_velocity"])
def test_real_tangents_are_evaluated_as_by_ufbx(name):
    assert_read_as_by_ufbx(CASES / f"{name}.fbx", within=0.002)


@needs_cases
@needs_ufbx
@pytest.mark.parametrize("name", ["cycling_6100", "cycling_7700"])
def test_real_cycles_are_evaluated_as_by_ufbx(name):
    """Where one lap of 23 frames ends and the next begins, rounding decides which of the two ufbx gives."""
    (take,), (theirs,) = registry.read(CASES / f"{name}.fbx").takes, by_ufbx(CASES / f"{name}.fbx")["takes"].values()
    ours, within_laps = take.curves[Channel("pCube1", "tx")], np.arange(take.frames) % 23 > 0
    assert ours[within_laps] == pytest.approx(np.array(theirs["positions"]["pCube1"])[within_laps, 0], abs=1e-4)
    assert ours[::23] == pytest.approx([0, 10, 0, 0, 0, 0])
