from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.model.annotations import NamedRange
from mocap_studio.model.space import Space
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.pipeline.export.plan import ExportSettings, Planner
from mocap_studio.pipeline.export.running import Export
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.source import Source
from tests.builders import oracle_points, swaying_take
from tests.projects import opened, write_captures


def planned(document, folder, **settings):
    return Planner(document).plan(document.entries, ExportSettings(folder, registry.formats()[0], **settings))


def exported(plan):
    export = Export(plan)
    export.run()
    return export


def points(path):
    return oracle_points(registry.read(path).takes[0])


def test_named_ranges_become_clips(tmp_path):
    take = replace(swaying_take(), ranges=(NamedRange("in/{x}", 10, 19), NamedRange("out", 200, 239)))
    document = Document([Entry.holding(take), Entry.holding(replace(take, name="bare", ranges=()))])
    assert "named ranges" in planned(document, tmp_path).notes[0]
    plan = planned(document, tmp_path, portion="clips")
    assert ([name for name, _ in plan.skipped], plan.notes) == (["bare"], ())
    assert [path.name for path in exported(plan).written] == ["sway_in_{x}.bvh", "sway_out.bvh"]
    np.testing.assert_allclose(points(tmp_path / "sway_out.bvh"), oracle_points(take)[200:], atol=1e-3)
    plan = planned(document, tmp_path, portion="clips", pattern="{index:02} {clip}.bvh")
    assert [output.path.name for output in plan.outputs] == ["01 in_{x}.bvh", "02 out.bvh"]


def test_the_selected_range_is_cut_and_converted(tmp_path):
    entry = replace(Entry.holding(swaying_take()), range=(200, None))
    exported(planned(Document([entry]), tmp_path / "new", portion="range", conversion=Conversion(units="mm")))
    np.testing.assert_allclose(points(tmp_path / "new/sway.bvh"), 10 * oracle_points(entry.take)[200:], atol=1e-2)


def test_sources_and_collisions_stop_an_export(tmp_path):
    document = opened(*write_captures(tmp_path / "in", "a", "b"))
    (tmp_path / "link").symlink_to(tmp_path / "in")
    assert "more than once" in planned(document, tmp_path, pattern="same").obstacle
    document.remove(document.entries[:1])
    with pytest.raises(MocapError, match=r"a\.bvh is the source"):
        exported(planned(document, tmp_path / "link", pattern="a"))


@pytest.mark.parametrize("pattern", ["", "../{take}", "{tkae}", "a:b"])
def test_a_pattern_must_give_a_file_name(tmp_path, pattern):
    with pytest.raises(MocapError):
        planned(Document([Entry.holding(swaying_take())]), tmp_path, pattern=pattern)


def test_bad_takes_are_reported_and_only_announced_files_replaced(tmp_path):
    paths = write_captures(tmp_path / "in", "a", "b", "c", "d", "e")
    paths[0].write_text("rubbish")
    (tmp_path / "e.bvh").write_text("old")
    document = opened(*paths)
    plan = planned(document, tmp_path)
    assert [output.replaces for output in plan.outputs] == [False, False, False, True]
    paths[1].unlink()
    (tmp_path / "c.bvh").write_text("a colleague's")
    export = exported(plan)
    assert [path.name for path in export.written] == ["d.bvh", "e.bvh"]
    assert [failure[0] for failure in export.failures] == ["b", "c"]
    assert (tmp_path / "c.bvh").read_text() == "a colleague's"
    assert all(entry.take is None for entry in document.entries)


def amc_plan(document, folder, name):
    return Planner(document).plan(document.entries[:1], ExportSettings(folder, registry.format_named("amc"), name))


def test_the_skeleton_of_a_source_is_not_replaced(tmp_path):
    registry.write(swaying_take(), tmp_path / "02.amc")
    source = (tmp_path / "02.amc").rename(tmp_path / "02_01.amc")
    document = Document([Entry.referring(Source(source))])
    assert "02.asf, which is the source of a take" in amc_plan(document, tmp_path, "02").obstacle
    assert not amc_plan(document, tmp_path, "{take}_clean").obstacle


def test_a_file_beside_the_output_is_replaced_only_if_announced(tmp_path):
    document, skeleton = Document([Entry.holding(swaying_take())]), tmp_path / "out.asf"
    plan = amc_plan(document, tmp_path, "out")
    skeleton.write_text("another's")
    assert "would also replace out.asf" in exported(plan).failures[0]
    assert (list(tmp_path.iterdir()), skeleton.read_text()) == ([skeleton], "another's")
    plan = amc_plan(document, tmp_path, "out")
    assert plan.replaced == {skeleton}
    assert exported(plan).written == [tmp_path / "out.amc"]


@pytest.mark.parametrize("name", ["a.amc", "a.mot", "a.gltf"])
def test_a_plain_write_warns_of_what_it_replaces_beside_the_output(name, tmp_path):
    take, path = swaying_take(frames=5), tmp_path / name
    registry.write(take, path)
    beside = registry.format_for(path).writes_beside(take, path)
    assert {path, *beside} == set(tmp_path.iterdir())
    assert "replaced" not in "".join(registry.write(take, path))
    beside[-1].write_text("another's")
    assert f"{beside[-1].name} held something else" in "".join(registry.write(take, path))


def test_guessed_spaces_make_one_note_after_the_losses(tmp_path):
    takes = [replace(swaying_take(), name=up, space=Space(up, guessed=True)) for up in "xyz"]
    takes.append(replace(swaying_take(), ranges=(NamedRange("in", 10, 19),)))
    plan = planned(Document([Entry.holding(take) for take in takes]), tmp_path, conversion=Conversion(up="y"))
    assert plan.notes == (
        "BVH cannot hold named ranges (in).",
        "The conversion starts from guessed units and axes in 3 takes.",
    )
