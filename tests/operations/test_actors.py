"""Merging takes by timecode, and extracting their parts."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.errors import MocapError
from mocap_studio.model.annotations import Event, NamedRange
from mocap_studio.model.contact import Contact
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.operations.skeleton.renaming import renamed
from tests.builders import assert_same_motion, do, keyed_and_layered, marker_take, swaying_take, with_recordings

NOON, SMILE = Fraction(43_200), Channel("Smile", "value")


def at(take, start):
    return replace(take, timebase=replace(take.timebase, start=Fraction(start)))


def face(start, frames=60):
    """Its one channel is the seconds since its start."""
    return at(Take("face", frames, Timebase(Fraction(60)), Skeleton(), {SMILE: np.arange(frames) / 60}), start)


def actor(name, seed):
    take = with_recordings(keyed_and_layered(swaying_take(seed=seed)))
    take = replace(at(take, NOON), contacts=(Contact("Joint3", 0, 9),), roles={"head": "Joint2"})
    return renamed(take, {channel.target: f"{name}:{channel.target.split(':')[-1]}" for channel in take.curves})


@pytest.mark.parametrize(("body_at", "face_at"), [(NOON, NOON + Fraction(1, 2)), (86_399.75, 0.25 + 86_400)])
def test_a_face_lands_on_its_timecode_at_the_bodys_rate(body_at, face_at):
    body = at(swaying_take(), body_at)
    result = do(body, "merge with=face", face=face(face_at))
    smile = result.take.curves[SMILE]
    assert np.flatnonzero(np.isfinite(smile))[[0, -1]].tolist() == [60, 178]
    np.testing.assert_allclose(smile[64:174], np.arange(4, 114) / 120, atol=1e-9)
    assert all(result.take.curves[channel] is samples for channel, samples in body.curves.items())
    assert "resampled from 60 fps" in result.summary and "frames 60–178 only" in result.warnings[0]


def test_midnight_may_fall_between_the_starts():
    merged = do(at(swaying_take(), 1.5), "merge with=face", face=face(86_399, 240)).take
    assert (merged.timebase.timecode(0), merged.frames) == ("23:59:59:00.0", 540)


@pytest.mark.parametrize(("keep", "frames", "start"), [("union", 300, -0.5), ("overlap", 59, 0), ("this", 240, 0)])
def test_the_time_that_is_kept(keep, frames, start):
    result = do(at(swaying_take(), NOON), f"merge with=face keep={keep}", face=face(NOON - Fraction(1, 2)))
    assert (result.take.frames, result.take.timebase.start - NOON) == (frames, start)
    assert result.take.curves[SMILE][int(-120 * start)] == pytest.approx(0.5)


def test_what_is_attached_to_time_moves_with_each_take():
    ann = replace(actor("Ann", 0), ranges=(NamedRange("jump", 0, 20),))
    merged = do(ann, "merge with=bob offset=-0.25", bob=actor("Bob", 1)).take
    assert merged.ranges == (NamedRange("jump", 30, 50),)
    assert merged.contacts == (Contact("Ann:Joint3", 30, 39), Contact("Bob:Joint3", 0, 9))
    assert [event.frame for event in merged.events] == [150, 120]
    assert merged.roles == {"head": "Ann:Joint2", "head@2": "Bob:Joint2"} and len(merged.keys) == 6
    np.testing.assert_array_equal(merged.analog.values[:2, 30:], ann.analog.values)
    np.testing.assert_allclose(world_pose(merged).positions[:, :7, 30:], world_pose(ann).positions, atol=1e-9)


def test_another_space_is_converted_and_taken_names_get_a_prefix():
    take = at(with_recordings(keyed_and_layered(swaying_take())), NOON)
    result = do(take, "merge with=twin,twin", twin=in_space(take, Space("z", 100.0)))
    merged = result.take
    assert merged.skeleton.names[::7] == ("Joint0", "twin:Joint0", "twin2:Joint0")
    np.testing.assert_allclose(world_pose(merged).positions[:, 7:14], world_pose(take).positions, atol=1e-9)
    np.testing.assert_allclose(marker_positions(merged)[:, 2:4], marker_positions(take), atol=1e-9)
    assert "converted from m, Z up" in result.summary and not result.warnings


def test_a_solo_layer_does_not_silence_the_other_actor():
    ann, bob = actor("Ann", 0), actor("Bob", 1)
    ann = ann.with_layer(replace(ann.layers[0], solo=True))
    expected = np.concatenate([world_pose(take).positions for take in (ann, bob)], axis=1)
    np.testing.assert_allclose(world_pose(do(ann, "merge with=bob", bob=bob).take).positions, expected, atol=1e-9)


def test_without_timecode_the_starts_meet_and_it_says_so():
    result = do(swaying_take(), "merge with=face", face=face(NOON))
    assert result.take.curves[SMILE][0] == 0 and "sway has no timecode" in result.warnings[0]


def test_takes_of_different_times_are_refused_unless_merged_by_start():
    body, late = at(swaying_take(), NOON), face(NOON + 600)
    with pytest.raises(MocapError, match=r"12:10:00:00 .* by=start"):
        do(body, "merge with=face", face=late)
    assert do(body, "merge with=face by=start offset=0.5", face=late).take.curves[SMILE][60] == 0


def test_extract_undoes_merge():
    ann, bob = actor("Ann", 0), actor("Bob", 1)
    bob = replace(bob, layers=tuple(replace(layer, name=f"Bob {layer.name}") for layer in bob.layers))
    merged = do(ann, "merge with=bob", bob=bob).take
    pieces = do(merged, "extract").pieces
    assert [piece.name for piece in pieces] == ["sway_Ann", "sway_Bob"]
    assert len({merged.id, *(piece.id for piece in pieces)}) == 3
    for piece, original in zip(pieces, (ann, bob)):
        assert_same_motion(piece, original)
        assert (piece.contacts, piece.events) == (original.contacts, original.events)
    for step in ("extract actor=Bob", "extract joints=Bob:Joint4"):
        (piece,) = do(merged, step).pieces
        assert_same_motion(piece, bob)


def test_a_marker_subject_leaves_the_events_of_others():
    take = renamed(marker_take(), {"LASI": "Ann:LASI"})
    take = replace(take, events=(Event("Ann:Strike", 3), Event("Actor:Strike", 4), Event("Clap", 5)))
    (piece,) = do(take, "extract actor=Ann").pieces
    assert (piece.markers, [event.frame for event in piece.events]) == (("Ann:LASI",), [3, 5])
    with pytest.raises(MocapError, match="Did you mean Ann"):
        do(take, "extract actor=Anne")


def test_markers_scalars_and_a_selection():
    take = with_recordings(swaying_take())
    markers, scalars = (do(take, f"extract what={what}").pieces[0] for what in ("markers", "scalars"))
    assert (len(markers.curves), markers.markers, markers.analog) == (6, take.markers, take.analog)
    assert (list(scalars.curves), scalars.analog) == ([("JawOpen", "value")], None)
    (piece,) = do(take, "extract what=selection joints=Joint2,Joint3 markers=LASI").pieces
    assert (piece.skeleton.names, piece.markers) == (("Joint2", "Joint3"), ("LASI",))
    np.testing.assert_allclose(world_pose(piece).positions, world_pose(take).positions[:, 2:4], atol=1e-9)
