import io
import json
import shutil
from dataclasses import MISSING, fields, is_dataclass, replace
from fractions import Fraction
from pathlib import Path
from types import MappingProxyType
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.annotations import Event, Place
from mocap_studio.model.body_shape import BodyShape, CapsuleEdit
from mocap_studio.model.game_clip import AdditiveReference, GameClip
from mocap_studio.model.layers import Layer
from mocap_studio.model.offsets import Chain
from mocap_studio.model.sequence import AuthoredKeys, Clip, Repair
from mocap_studio.model.skeleton import Joint, Skeleton
from mocap_studio.model.take import ClipMoment, Origin, SolveSettings, Step, Take
from mocap_studio.model.time_map import retime
from mocap_studio.model.timebase import Timebase
from mocap_studio.project.file import checks, codec
from mocap_studio.project.file.archive import ProjectFile
from mocap_studio.project.file.members import array_from
from mocap_studio.project.file.recovery import Recovery
from mocap_studio.project.storage import read_takes, write_project
from tests.builders import assert_same_motion, do, swaying_take
from tests.projects import assert_identical, first_format_shots, first_format_take, nudged

SAMPLES = sorted((Path(__file__).parents[1] / "samples").glob("format*"))


def full_sequence(sequence):
    chain, keys = Chain("Upper", "Lower", "End", (1.0, 0.0, 0.0)), Keys.constant(2.0)
    offsets = dict.fromkeys(chain.channels, keys)
    layer = Layer("IK", "offset", offsets, chains=(chain,))
    arm = Skeleton(tuple(Joint(name, index - 1, channels=()) for index, name in enumerate(chain.joints)))
    source = Take("arm", 4, Timebase(Fraction(30)), arm, {}, layers=(layer,), id="arm")
    clip = Clip(4, source, 0, 2, x=1.0, z=2.0, turn=3.0, split_from=3, clock_shift=0.25)
    repair = Repair("despike", {"start": 1}, "Despike", 1, np.ones((4, 5)), "It is gone.")
    authored = AuthoredKeys("IK", "offset", offsets, chain, "rig", np.ones((4, 5)), np.ones(5), "shown", True)
    return replace(sequence.with_clips(clip), repairs=(repair,), authored=(authored,))


def full_take():
    """Every field of the model differs from its default somewhere in here. Set new ones with `replace`."""
    take = first_format_take()
    top, below = take.skeleton.names[:2]
    return replace(
        take,
        skeleton=take.skeleton.with_joint(0, replace(take.skeleton[0], is_group=True)),
        events=(*take.events, Event("Footstep", 1.5, "Left", sync=True)),
        loop="closed",
        shape=BodyShape((CapsuleEdit("chest", 1.2, (0.0, 1.0, 0.0)),), ("Cape",), ("Hat",)),
        root_bone=top,
        follows={below: ""},
        game=GameClip("Walk", AdditiveReference("Idle", 2), (below,), take.scalars[:1]),
        stabilized={take.skeleton.names[0]: take.markers},
        solves={take.skeleton.names[0]: SolveSettings("rom", refit_markers=True, limits=False)},
        history=(
            *take.history,
            Step(
                "blend",
                {},
                "Blend",
                "",
                False,
                "It is gone.",
                (Place("Hüfte", 1, 2, "pop", False),),
                {"a": ("/a", "0")},
                methods=1,
                moved=2.5,
                uncut={"start": -4},
                moments=(ClipMoment(3.0, "walk", 1.0, 0.0, 0.1),),
            ),
        ),
        sequence=full_sequence(take.sequence),
        posed_off_markers=True,
        rate_overruled=True,
        timebase=take.timebase.with_timecode_rate(take.timebase.rate * 4 / 5),
        media=replace(take.media, video=replace(take.media.video, time_warp=((0.0, 0.5), (1.0, 0.25)))),
    )


def fields_in(value):
    """For each field of each dataclass inside: its name, and whether it differs from its default."""
    if is_dataclass(value):
        for field in filter(lambda field: field.compare, fields(value)):
            held = getattr(value, field.name)
            default = field.default if field.default_factory is MISSING else field.default_factory()
            yield f"{type(value).__name__}.{field.name}", isinstance(held, np.ndarray) or held != default
            yield from fields_in(held)
    elif isinstance(value, tuple | list | frozenset | dict | MappingProxyType):
        for item in value.values() if hasattr(value, "values") else value:
            yield from fields_in(item)


def through_codec(take, change=lambda data: None):
    arrays = []
    data = json.loads(json.dumps(codec.encode(take, lambda array: arrays.append(array) or str(len(arrays) - 1))))
    change(data)
    return codec.decode(data, lambda name: arrays[int(name)])


def rezipped(path, change, **options):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with ZipFile(path, "w", **options) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_the_codec_carries_every_field_of_the_model():
    found = list(fields_in(full_take()))
    untried = {name for name, _ in found} - {name for name, differs in found if differs}
    assert not untried, "give these a value in full_take(), and carry them in project/file/codec.py"
    assert_identical(through_codec(full_take()), full_take())


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.update(frames=10**12),
        lambda data: data.update(frames=3),
        lambda data: data["joints"][0].update(parent=1),
        lambda data: data["joints"][1].update(order="XXX"),
        lambda data: data["joints"][1].update(offset=[0, 1]),
        lambda data: data["curves"].pop("Hüfte.ty"),
        lambda data: data["curves"].pop("LHEE.py"),
        lambda data: data["timebase"].update(rate=[0, 1]),
        lambda data: data["space"].update(cm_per_unit=-1),
    ],
)
def test_a_take_that_breaks_the_rules_is_refused(change):
    with pytest.raises(checks.MALFORMED):
        through_codec(full_take(), change)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_projects_and_recoveries_of_every_format_open(sample, tmp_path):
    folder = shutil.copytree(sample, tmp_path / "sample")
    for document in (ProjectFile(folder / "project.mocap").open(), Recovery(folder / "recovery").restore()[0]):
        edited, missing = document.entries
        assert_identical(edited.present.load(), nudged(first_format_take()))
        assert_identical(edited.original.load(), replace(first_format_take(), capture_frames=None))
        assert (edited.playhead, edited.range, missing.source.path.name) == (2, (1, 3), "absent.bvh")
        assert document.shots == first_format_shots()


def test_shared_curves_are_stored_once_and_shared_again(tmp_path):
    take, path = swaying_take(), tmp_path / "a.mocap"
    write_project([replace(nudged(take), origin=Origin(lambda: take))], path)
    with ZipFile(path) as archive:
        assert sum(name.endswith(".npy") for name in archive.namelist()) == len(take.curves) + 1
    [entry] = ProjectFile(path).open().entries
    present, original = entry.load(), entry.original.load()
    assert_identical(present, nudged(take))
    assert_identical(original, take)
    assert sum(present.curves[channel] is not samples for channel, samples in original.curves.items()) == 1


def test_a_take_cut_twice_still_lines_up_with_its_original(tmp_path):
    once = retime(swaying_take(), np.arange(50.0, 150))
    write_project([do(once, "trim start=10 end=19").take], tmp_path / "a.mocap")
    assert ProjectFile(tmp_path / "a.mocap").open().entries[0].load().capture_frames.tolist() == list(range(10, 20))


def test_storage_serves_projects_and_other_formats(tmp_path):
    takes = [swaying_take(seed=1), swaying_take(seed=2)]
    write_project(takes, tmp_path / "a.mocap")
    read = read_takes(tmp_path / "a.mocap").takes
    assert [take.name for take in read] == ["sway", "sway 2"]
    assert_same_motion(read[1], takes[1])
    assert read_takes(tmp_path / "a.mocap", ReadOptions(fps=30)).takes[0].fps == 30
    registry.write(takes[:1], tmp_path / "a.bvh")
    assert read_takes(tmp_path / "a.bvh").takes[0].frames == takes[0].frames
    with pytest.raises(FileError, match="holds one take"):
        registry.write(takes, tmp_path / "b.bvh")


def test_a_project_that_was_zipped_again_opens(tmp_path):
    write_project([swaying_take()], path := tmp_path / "a.mocap")
    rezipped(path, lambda members: None, compression=ZIP_DEFLATED)
    assert_same_motion(read_takes(path).takes[0], swaying_take())


@pytest.mark.parametrize(
    ("listing", "words"),
    [(b'{"format": "Mocap Studio", "version": 99}', "newer Mocap Studio.*format 99"), (b"[]", "not a Mocap Studio")],
)
def test_newer_and_foreign_files_are_refused_by_name(tmp_path, listing, words):
    write_project([swaying_take()], path := tmp_path / "a.mocap")
    rezipped(path, lambda members: members.update({"project.json": listing}))
    with pytest.raises(FileError, match=f"a.mocap.*{words}"):
        read_takes(path)


def test_damage_gives_the_right_motion_or_an_error_that_names_the_file(tmp_path):
    take, path, random = swaying_take(frames=8, joints=2), tmp_path / "a.mocap", np.random.default_rng(0)
    write_project([take], path)
    whole, refused = path.read_bytes(), 0
    for trial in range(400):
        content = bytearray(whole[: random.integers(len(whole))] if trial % 8 == 0 else whole)
        if content:
            content[random.integers(len(content))] = random.integers(256)
        path.write_bytes(content)
        try:
            assert_same_motion(read_takes(path).takes[0], take)
        except FileError as error:
            refused += error.path == path
    assert refused > 200


@pytest.mark.parametrize(("kind", "shape"), [("<f8", (10**13,)), ("|O", (1,))])
def test_an_array_header_is_not_believed(kind, shape):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"descr": kind, "fortran_order": False, "shape": shape})
    with pytest.raises(ValueError, match="an array"):
        array_from(stream.getvalue() + bytes(8))
