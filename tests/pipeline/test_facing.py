"""The OpenSim preset, which turns a body by its own heading."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.demo.walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.model.markers import marker_curves, marker_positions
from mocap_studio.model.timebase import Timebase
from mocap_studio.pipeline.delivery.resolved_spec import ResolvedSpec
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.pipeline.export.output import OutputSettings, write_output
from mocap_studio.review.spec import Spec
from tests.builders import do, marker_take
from tests.marked_walk import marked_walk

TRC = registry.format_named("trc")


def renamed(take, name_of):
    return replace(take, curves=marker_curves(map(name_of, take.markers), marker_positions(take)))


WALKS = {
    "skeleton": lambda: clean_walk(3),
    "markers": marked_walk,
    "unknown set": lambda: renamed(marked_walk(), lambda name: f"{name[0]}.own{name[1:]}9"),
}


def written(take, folder, **values):
    warnings = write_output([take], folder / "out.trc", OutputSettings.of(TRC, {"preset": "opensim"} | values)).warnings
    return registry.read(folder / "out.trc").takes[0], " ".join(warnings)


def travel(take):
    """The direction."""
    way = np.nanmean(np.diff(marker_positions(take, np.array([0, take.frames - 1])))[..., 0], axis=1)
    return way / np.linalg.norm(way)


@pytest.mark.parametrize("kind", WALKS)
@pytest.mark.parametrize(("turn", "told"), [(0, "by 90°"), (90, ""), (-90, "by 180°"), (135, "by -4")])
def test_a_walk_in_any_direction_arrives_along_x_with_y_up_at_time_0(kind, turn, told, tmp_path):
    take = do(WALKS[kind](), f"transform turn={turn}").take if turn else WALKS[kind]()
    take = do(take, "convert-space up=z units=in").take
    out, warnings = written(replace(take, timebase=Timebase(take.timebase.rate).from_frame(9000)), tmp_path)
    assert travel(out) == pytest.approx([1, 0, 0], abs=0.05)
    assert (out.space.up, out.space.unit_name, out.timebase.start) == ("y", "mm", 0)
    assert f"turned {told}" in warnings if told else "turned" not in warnings


def test_a_body_that_turns_round_goes_by_its_start(tmp_path):
    take = marked_walk()
    there = marker_positions(take)
    back = np.concatenate([there, there * [[[-1]], [[1]], [[-1]]], there * [[[-1]], [[1]], [[-1]]]], axis=2)
    both = replace(marker_take(), frames=3 * take.frames, curves=marker_curves(take.markers, back), analog=None)
    assert "turned by 90°" in written(both, tmp_path)[1]


def test_markers_that_tell_no_side_stay_as_they_are_and_that_is_said(tmp_path):
    take = renamed(marked_walk(), lambda name: f"Point{marked_walk().markers.index(name)}")
    out, warnings = written(take, tmp_path)
    assert travel(out) == pytest.approx(travel(take), abs=1e-6)
    assert "Nothing tells which way" in warnings


def test_inches_are_never_written(tmp_path):
    out, warnings = written(marked_walk(), tmp_path, units="in")
    assert out.space.unit_name == "mm" and "cannot read inches" in warnings


def test_a_presets_own_turn_is_the_same_for_every_heading():
    take = do(marked_walk(), "transform turn=90").take
    assert travel(Conversion(turn=90).applied(take, format=TRC)) == pytest.approx([0, 0, -1], abs=0.05)


@pytest.mark.parametrize("mirror", [None, "x", "y"])
def test_facing_is_in_the_axes_that_are_written(mirror):
    out = Conversion(up="z", facing="-y", mirror=mirror).applied(marked_walk(), format=TRC)
    assert travel(out) == pytest.approx([0, -1, 0], abs=0.05)


@pytest.mark.parametrize("facing", ["y", "north", 3])
def test_a_facing_off_the_floor_is_refused(facing):
    with pytest.raises(MocapError, match="facing must be"):
        Conversion(up="y", facing=facing)


def test_a_delivery_is_compared_with_its_source_without_the_turn():
    terms, take = ResolvedSpec.of(Spec(preset="opensim")), do(marked_walk(), "transform turn=135").take
    seen = terms.seen(terms.conversion.applied(take, format=TRC), TRC, take)
    np.testing.assert_allclose(seen.space.to_stage(marker_positions(seen)), marker_positions(take), atol=1e-6)


def test_a_ledger_tells_facings_apart_and_still_knows_a_conversion_without_one():
    before = "fps=None, units=None, up=None, order=None, bake_keys=False, mirror=None, turn=0.0, from_zero=False"
    assert repr(Conversion()) == f"Conversion({before})" != repr(Conversion(facing="x"))
