from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.model.annotations import Event
from mocap_studio.model.building import unique_names
from mocap_studio.model.markers import joint_seen, marker_curves, marker_positions
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from tests.builders import CORPUS, do, marker_take, needs_corpus
from tests.formats.c3d_files import CORNERS, DEC, GAIT_LAB, INTEL, MIPS, c3d_bytes, gait_trial


@pytest.fixture
def path(tmp_path):
    return tmp_path / "trial.c3d"


@pytest.fixture
def read(path):
    def opened(raw, **options):
        path.write_bytes(raw)
        reading = registry.read(path, ReadOptions(**options))
        assert not reading.warnings
        return reading.takes[0]

    return opened


@pytest.fixture
def saved(path):
    def reopened(take):
        registry.write(take, path)
        return registry.read(path).takes[0]

    return reopened


@pytest.fixture
def peer(path):
    """What ezc3d finds in a take that was written. It only ever gets whole files."""
    ezc3d = pytest.importorskip("ezc3d")

    def opened(take):
        registry.write(take, path)
        return ezc3d.c3d(str(path))

    return opened


def value(found, key):
    group, name = key.split(":")
    return found["parameters"][group][name]["value"]


def assert_same_recordings(a, b):
    assert (a.timebase, a.events, list(a.curves)) == (b.timebase, b.events, list(b.curves))
    for channel, samples in a.curves.items():
        np.testing.assert_allclose(b.curves[channel], samples, rtol=1e-6, atol=1e-4)
    if a.analog:
        assert (a.analog.names, a.analog.units) == (b.analog.names, b.analog.units)
        np.testing.assert_allclose(b.analog.values, a.analog.values, rtol=1e-6)


@pytest.mark.parametrize("scale", [0.5, -0.5])
@pytest.mark.parametrize("processor", [INTEL, DEC, MIPS])
def test_every_processor_and_number_format_reads_alike(read, saved, processor, scale):
    raw, points, analog = gait_trial(processor=processor, scale=scale, events=[("RHS", 1.2)])
    take = read(raw)
    expected = np.where(points[..., 3:] < 0, np.nan, points[..., :3]).T
    assert (take.frames, take.fps, take.timebase.first_frame) == (50, 100, 100)
    assert (take.markers, take.scalars) == (("LASI", "Origin"), ("LKneeAngles_X", "LKneeAngles_Y", "LKneeAngles_Z"))
    np.testing.assert_array_equal(marker_positions(take), expected[:, :2])
    np.testing.assert_array_equal(take.curves[Channel("LKneeAngles_Y", "value")], expected[1, 2])
    np.testing.assert_array_equal(take.analog.values[0], (analog[..., 0] - 2048) * 0.5)
    assert [(e.label, round(e.frame, 3), e.context) for e in take.events] == [
        ("Foot Strike", 5, "Left"),
        ("Foot Off", 30.5, "Right"),
        ("RHS", 20, ""),
    ]
    assert_same_recordings(take, saved(take))


def test_another_reader_sees_the_gap_the_point_at_the_origin_and_the_numbering(read, peer):
    found = peer(read(gait_trial()[0]))
    points = found["data"]["points"][:3]
    assert np.flatnonzero(np.isnan(points[0, 0])).tolist() == [10, 11, 12]
    assert (points[:, 1] == 0).all()
    assert (found["header"]["points"]["first_frame"], found["header"]["points"]["last_frame"]) == (100, 149)


def test_all_survives_a_trim_and_other_units_and_axes(read, peer, path):
    raw, points, _ = gait_trial(processor=DEC, scale=0.5)
    take = read(raw)
    found = peer(in_space(do(take, "trim start=20 end=39").take, Space("y", 100)))
    np.testing.assert_allclose(
        found["data"]["points"][:3, 0], (points[20:40, 0, [0, 2, 1]] * [1, 1, -1]).T / 1000, 1e-6
    )
    np.testing.assert_array_equal(found["data"]["points"][:3, 2], points[20:40, 2, :3].T)
    np.testing.assert_allclose(found["data"]["analogs"][0], take.analog.values[:, 20:40].reshape(6, -1), 1e-6)
    np.testing.assert_allclose(value(found, "FORCE_PLATFORM:CORNERS").T, CORNERS[..., [0, 2, 1]] * [1, 1, -1] / 1000)
    np.testing.assert_allclose(value(found, "FORCE_PLATFORM:ORIGIN").T, [[0.001, 0.002, -0.04]], 1e-6)
    np.testing.assert_allclose(value(found, "EVENT:TIMES").T, [[0, 1.305]], 1e-6)
    assert (value(found, "POINT:UNITS"), value(found, "EVENT:ICON_IDS")) == (["m"], [2])
    assert value(found, "CLINIC:TABLE").T.tolist() == GAIT_LAB["CLINIC:TABLE"]
    assert value(found, "CLINIC:Body mass") == 71.5
    for key in ("CLINIC:NOTES", "POINT:LABELS", "POINT:DESCRIPTIONS", "POINT:ANGLES"):
        assert value(found, key) == GAIT_LAB[key]
    written = path.read_bytes()
    rows = np.frombuffer(written, "<f4", 20 * 36, (written[16] - 1) * 512).reshape(20, 36)
    np.testing.assert_array_equal(rows[:, 3], points[20:40, 0, 3], "residuals and cameras")


def test_force_plates_follow_a_transform_but_not_a_corrected_guess(read, peer):
    corrected = read(c3d_bytes(np.ones((50, 3, 4)), GAIT_LAB, analog=gait_trial()[2]), up="y", cm_per_unit=1)
    np.testing.assert_array_equal(value(peer(corrected), "FORCE_PLATFORM:CORNERS").T, CORNERS)
    take = read(gait_trial()[0])
    found = peer(do(take, "transform x=50 turn=90 scale=2").take)
    # The marker at the origin lies on the plate's third corner.
    np.testing.assert_allclose(value(found, "FORCE_PLATFORM:CORNERS")[:, 2, 0], found["data"]["points"][:3, 1, 0])
    np.testing.assert_allclose(np.ptp(value(found, "FORCE_PLATFORM:CORNERS")[..., 0], axis=1), [800, 1200, 0], 1e-6)


def test_unsigned_analog_data(read, saved):
    parameters = {"ANALOG:FORMAT": "UNSIGNED", "ANALOG:OFFSET": [32768]}
    take = read(c3d_bytes(np.ones((2, 1, 4)), parameters, scale=1.0, analog=np.array([[[60000]], [[100]]])))
    assert take.analog.values.ravel().tolist() == saved(take).analog.values.ravel().tolist() == [27232, -32668]


@pytest.mark.parametrize(
    "stated",
    [{}, {"POINT:LONG_FRAMES": 70_001.0}, {"TRIAL:ACTUAL_START_FIELD": [1, 0], "TRIAL:ACTUAL_END_FIELD": [4465, 1]}],
)
def test_a_long_take_is_whole_and_its_padding_is_not_frames(read, saved, stated):
    take = read(c3d_bytes(np.arange(70_001 * 4.0).reshape(-1, 1, 4) % 999, stated))
    assert take.frames == 70_001
    assert_same_recordings(take, saved(take))


def test_stale_trial_fields_do_not_overrule_the_header(read):
    stale = {"TRIAL:ACTUAL_START_FIELD": [1, 0], "TRIAL:ACTUAL_END_FIELD": [900, 0]}
    take = read(c3d_bytes(np.ones((5, 1, 4)), stale, first=11))
    assert (take.frames, take.timebase.first_frame) == (5, 10)


def test_hundreds_of_markers_and_events(saved, peer):
    names = [f"Zoé:M{number}" for number in range(600)]
    curves = marker_curves(names, np.random.default_rng(0).normal(size=(3, 600, 3)))
    events = tuple(Event(f"E{number}", number % 3) for number in range(300))
    take = Take("crowd", 3, Timebase(Fraction(60)), Skeleton(), curves, events=events)
    assert_same_recordings(take, saved(take))
    np.testing.assert_allclose(peer(take)["data"]["points"][:3], marker_positions(take), 1e-6)


@pytest.mark.parametrize("first_frame", [0, 65_530, 3_000_000])
@pytest.mark.parametrize("up", "xyz")
def test_up_axis_timecode_and_scalar_channels_survive(saved, peer, up, first_frame):
    timebase = Timebase(Fraction(30000, 1001), first_frame, Fraction(36_001_001, 1000), drop_frame=True)
    take = replace(marker_take(24), space=Space(up, 2.54), timebase=timebase)
    again = saved(take)
    assert again.space == take.space
    assert_same_recordings(take, again)
    assert peer(take)["data"]["points"].shape == (4, 3, 24)


def test_vicon_timecode(read):
    group = {"TIMECODE:USED": 1, "TIMECODE:RATE": 25, "TIMECODE:TIMECODES": [[10, 2, 3, 4]]}
    take = read(c3d_bytes(np.ones((2, 1, 4)), group, first=101))
    assert take.timebase.timecode(0) == "10:02:04:04.0"


@pytest.mark.parametrize("points", [0, 1])
def test_segment_rotations(read, peer, path, points):
    matrices = np.tile(np.eye(4), (30, 2, 1, 1))
    matrices[..., :3, :3] = Rotation.random(60, random_state=1).as_matrix().reshape(30, 2, 3, 3)
    matrices[..., :3, 3] = np.arange(180).reshape(30, 2, 3)
    samples = np.dstack([matrices.swapaxes(2, 3).reshape(30, 2, 16), np.ones((30, 2))])
    samples[4:7, 1, 16] = -1
    take = read(c3d_bytes(np.ones((30, points, 4)), {"ROTATION:LABELS": ["pelvis", "head"]}, rotations=samples))
    assert (take.skeleton.names, len(take.markers)) == (("pelvis", "head"), points)
    assert np.flatnonzero(~joint_seen(take, "head")).tolist() == [4, 5, 6]
    np.testing.assert_allclose(world_pose(take).positions[:, 0], matrices[:, 0, :3, 3].T)
    assert registry.write(take, path) == ()
    matrices[4:7, 1, :3] = np.nan
    np.testing.assert_allclose(peer(take)["data"]["rotations"], matrices.transpose(2, 3, 1, 0), atol=1e-5)


def test_odd_labels(read):
    assert read(c3d_bytes(np.ones((1, 4, 4)), {"POINT:LABELS": ["A", "A", " "]})).markers == (
        ("A", "A#2", "Marker3", "Marker4")
    )


def test_a_glance_agrees_with_a_reading(read, path):
    take, seen = read(gait_trial()[0]), registry.glance(path)
    assert (seen.summary.frames, seen.summary.rate, seen.sample.space) == (50, 100, take.space)
    np.testing.assert_array_equal(marker_positions(seen.sample), marker_positions(take, [24]))


def test_a_cut_off_file_gives_its_whole_frames_and_a_warning(path):
    raw = gait_trial()[0]
    path.write_bytes(raw[: (raw[16] - 1) * 512 + 7 * 144 + 100])
    reading = registry.read(path)
    assert reading.takes[0].frames == 7
    assert "says 50 frames" in reading.warnings[0]
    path.write_bytes(raw[:515] + b"\7" + raw[516:])
    with pytest.raises(FileError, match="byte 515 names processor type 7"):
        registry.read(path)


@needs_corpus
@pytest.mark.parametrize("real", sorted(CORPUS.glob("c3d/*")), ids=lambda path: path.name)
def test_real_files_come_back_as_another_reader_saw_them(real, saved, peer):
    take = registry.read(real).takes[0]
    assert_same_recordings(take, saved(take))
    ours = peer(take)
    if "mips" not in real.name:  # which ezc3d refuses
        theirs = pytest.importorskip("ezc3d").c3d(str(real))
        count = theirs["data"]["points"].shape[1]
        rows = [np.argsort(unique_names(value(found, "POINT:LABELS")[:count])) for found in (ours, theirs)]
        np.testing.assert_allclose(ours["data"]["points"][:, rows[0]], theirs["data"]["points"][:, rows[1]], 1e-6)
        for kind in ("analogs", "rotations"):
            np.testing.assert_allclose(ours["data"][kind].ravel(), theirs["data"][kind].ravel(), 1e-5, 1e-4)
        for group in theirs["parameters"].keys() - {"POINT", "ANALOG", "TRIAL", "EVENT", "ROTATION"}:
            for name in theirs["parameters"][group].keys() - {"__METADATA__"}:
                np.testing.assert_array_equal(value(ours, f"{group}:{name}"), value(theirs, f"{group}:{name}"))
