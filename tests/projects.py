"""Documents on disk, for the tests of projects, recovery and the file commands."""

import errno
import gc
import os
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from fractions import Fraction
from types import MappingProxyType
from unittest import mock
from zipfile import ZipFile

import numpy as np

from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.maths.keys.hermite import Keys, Tangent
from mocap_studio.model.annotations import AcceptedFinding, Event, NamedRange, Note
from mocap_studio.model.channels import Analog
from mocap_studio.model.contact import Contact
from mocap_studio.model.layers import Layer
from mocap_studio.model.media import Media, Reference, SavedCamera
from mocap_studio.model.sequence import Clip, Sequence
from mocap_studio.model.skeleton import Channel, Joint, Skeleton
from mocap_studio.model.space import Space
from mocap_studio.model.take import Step, Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.operations.core.base import Result
from mocap_studio.project.document import Document
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.opening import list_takes
from mocap_studio.project.shot_list.shots import Shot, ShotList
from tests.builders import swaying_take

FIRST_SHOT_FIELDS = """name description reference characters performers props interactions length handles rate volume
stage_setup marker_setup priority blends_from blends_to minutes notes"""


def first_format_take():
    """All that format 1 holds. The committed samples are compared with it, so it never changes."""
    source = replace(_first_format_source(), contacts=(Contact("Arm.L", 0, 2, "toe"),))
    clip = Clip(3, source, 1, 2, 0.03, 1.5, 2, 2, "root", 0.1, "linear", 0.3)
    return replace(_first_format_source(), sequence=Sequence(source.fps, (clip,), lock_feet=False))


def first_format_shots():
    shot = Shot(**{field: f"its {field}" for field in FIRST_SHOT_FIELDS.split()}, others=(("Dept", "stunts"),))
    return ShotList((shot, Shot("idle")), "*{shot}-{take}", "{reference}_v1", "8x6x3 m", 25, 2.5, 9, 45, 15, 5)


def _first_format_source():
    turn = (0.5, 0.5, -0.5, 0.5)
    joints = (
        Joint("Hüfte", -1, channels=("ty", "rz")),
        Joint("Arm.L", 0, (1.5, -2.0, 0.1), ("rx",), "XYZ", ((0.0, 1.0, 2.0),), turn, turn, (1.0, 2.0, 3.0), "Arm"),
    )
    curves = {Channel("Arm.L", "rx"): np.array([-0.0, 1e-310, 1 / 3, 720.0])}
    curves |= {Channel("Hüfte", "ty"): np.arange(4) / 7, Channel("Hüfte", "rz"): np.zeros(4)}
    curves |= {Channel("LHEE", kind): np.array([n, np.nan, 2, 3]) for n, kind in enumerate(("px", "py", "pz"))}
    curves |= {Channel("JawOpen", "value"): np.arange(4) / 3, Channel("Arm.L", "seen"): np.array([1.0, 0, 1, 1])}
    curves |= {Channel("LHEE", "filled"): np.array([0.0, 0, 1, 0])}
    keys = Keys.of([0, 1.5, 3], [1, -2, 0.1], [Tangent.STEPPED, Tangent.BROKEN, Tangent.AUTO], 0.25, -0.5)
    bent = {Channel("Arm.L", kind): keys.scaled(n) for n, kind in enumerate(("rx", "ry", "rz"))}
    return Take(
        "Gang № 1",
        4,
        Timebase(Fraction(30000, 1001), 101, Fraction(3600001, 1001), drop_frame=True),
        Skeleton(joints),
        curves,
        Space("z", 2.54, guessed=True),
        (NamedRange("step", 1, 2),),
        (Step("smooth", {"cutoff": 6.5, "joints": ["Arm.L"]}, "Smooth", "Moved 1 cm."),),
        np.array([10.0, np.nan, 11.5, 12.0]),
        layers=(Layer("Geste", "override", bent, Keys.constant(0.5), ("Arm.L",), muted=True, solo=True),),
        marker_roles={"LHEE": "left-heel"},
        roles={"hips": "Hüfte"},
        contacts=(Contact("Arm.L", 1, 3, "joint"),),
        events=(Event("Foot Strike", 1.25, "Left"),),
        analog=Analog(("Fz",), ("N",), np.arange(8.0).reshape(1, 4, 2)),
        extras={"c3d": {"note": [1, "two"]}},
        notes=(Note(1, 2, "Größer"),),
        accepted=(AcceptedFinding("pop", "Arm.L", 2, 3, "a hit"),),
        status="needs retake",
        media=Media(
            Reference("/réf/a.0001.png", 3596.5, 25.0),
            Reference("/réf/a.wav", -0.25),
            SavedCamera((1.0, 2.0, 3.0), 30.0, -5.0, 400.0, 41.5, orthographic=True),
            "/réf/hero.fbx",
            ("/réf/stage.glb",),
        ),
        id="0" * 32,
    ).with_keys({Channel("Hüfte", "rz"): keys})


def assert_identical(a, b, where="take"):
    """Every field of the model, whatever it has come to hold, bit for bit."""
    assert type(a) is type(b), where
    if is_dataclass(a):
        for field in filter(lambda field: field.compare, fields(a)):
            assert_identical(getattr(a, field.name), getattr(b, field.name), f"{where}.{field.name}")
    elif isinstance(a, np.ndarray):
        assert (a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes()), where
    elif isinstance(a, dict | MappingProxyType):
        assert_identical(list(a.items()), list(b.items()), where)
    elif isinstance(a, tuple | list):
        assert len(a) == len(b), where
        for left, right in zip(a, b):
            assert_identical(left, right, where)
    else:
        assert a == b, where


def write_captures(folder, *names, frames=40):
    paths = [folder / f"{name}.bvh" for name in names]
    for seed, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        registry.write(swaying_take(frames, seed=seed), path)
    return paths


def opened(*paths):
    return Document(list_takes(paths, ReadOptions()).entries)


def nudged(take, amount=1.0):
    """One curve changed, and a step recorded."""
    channel = next(iter(take.curves))
    changed = take.with_curves({channel: take.curves[channel] + amount})
    return replace(changed, history=(*take.history, Step("nudge", {"amount": amount}, "Nudge")))


def nudge(document, entry, amount=1.0):
    document.commit(entry, Result(nudged(entry.load(), amount)))
    return entry.take


def save(document, project, **options):
    snapshot = Snapshot.of(document)
    warnings = project.save(snapshot, **options)
    document.mark_saved(project.path, snapshot.state)
    return warnings


def forget(document):
    """Every take that can leave memory does."""
    for entry in document.every_entry():
        for slot in entry.slots:
            slot.release()
        entry.drop_stale_copy()
    gc.collect()


@contextmanager
def disk_full_after(members):
    """Zips take this many more members."""
    write, room = ZipFile.writestr, iter(range(members))

    def limited(*arguments):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(*arguments)

    with mock.patch.object(ZipFile, "writestr", limited):
        yield
