from dataclasses import replace
from fractions import Fraction

import pytest

from mocap_studio.errors import Cancelled, FileError, MocapError
from mocap_studio.formats import naming, registry
from mocap_studio.formats.base import ReadOptions, Summary
from mocap_studio.model.annotations import NamedRange
from mocap_studio.model.space import Space
from tests.builders import swaying_take


@pytest.fixture
def path(tmp_path):
    registry.write(swaying_take(), tmp_path / "sway.bvh")
    return tmp_path / "sway.bvh"


def test_content_counts_for_more_than_the_extension(path):
    assert registry.read(path.rename(path.with_suffix(".txt"))).takes[0].frames == 240


def test_the_user_overrules_the_file(path):
    take = registry.read(path, ReadOptions(2.54, "z", 29.97)).takes[0]
    assert (take.space, take.timebase.rate, take.frames) == (Space("z", 2.54), Fraction(30000, 1001), 240)


@pytest.mark.parametrize("change", [(b"", b""), (b"\n", b"\r"), (b"Frames: 240", b"Frames: 9000")])
def test_a_glance_agrees_with_a_full_read(path, change):
    path.write_bytes(path.read_bytes().replace(*change))
    glance, take = registry.glance(path), registry.read(path).takes[0]
    channel = take.skeleton.channels[0]
    assert glance.summary == Summary.of(take)
    assert glance.sample.curves[channel][0] in take.curves[channel][90:150]


def test_losses_are_named_but_a_trim_is_none(path):
    take = swaying_take()
    assert not registry.write(replace(take, timebase=take.timebase.from_frame(5000).at_rate(Fraction(25))), path)
    rich = replace(take, ranges=(NamedRange("kick", 1, 9),), timebase=replace(take.timebase, start=Fraction(3600)))
    ranges, timecode = registry.write(rich, path)
    assert "kick" in ranges and "01:00:00:00" in timecode


def test_a_write_that_stops_leaves_the_old_file(path):
    def cancel(share):
        if share >= 0.1:
            raise Cancelled

    before = path.read_bytes()
    with pytest.raises(Cancelled):
        registry.write(swaying_take(seed=1), path, cancel)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_bad_paths(path):
    with pytest.raises(FileError, match="folder"):
        registry.read(path.parent)
    with pytest.raises(FileError, match="extension"):
        registry.write(swaying_take(), path.with_suffix(".doc"))


@pytest.mark.parametrize(
    ("pattern", "name", "expected"),
    [
        ("out/{take}_{index:03}.bvh", "walk", "out/walk_007.bvh"),
        ("{take}.bvh", "../a:b?", "_a_b_.bvh"),
        ("{take}.bvh", "CON", "_CON.bvh"),
        ("{{x}}{take}{index}.bvh", "{index}", "{x}{index}7.bvh"),
    ],
)
def test_naming(pattern, name, expected):
    assert naming.expand(pattern, replace(swaying_take(2), name=name), 7) == expected


def test_an_unknown_field_is_refused():
    with pytest.raises(MocapError, match=r"\{name\}.*\{take\}"):
        naming.expand("{name}.bvh", swaying_take(2), 1)
