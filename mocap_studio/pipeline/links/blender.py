"""To Blender and back, through a folder. A ticket is renamed into place once the files that it names are whole.

out/ID.json tells the add-on of out/ID.fbx or .glb; out/ID.mocap is the take as it was sent.
back/ID-X.json tells of back/ID-X.npy, each joint's pose in the world on each frame.
"""

from __future__ import annotations

import json
import re
import time
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body.followers import keep_following
from mocap_studio.algorithms.measure.loop_seam import SEEN_CM, seam_gap
from mocap_studio.algorithms.retarget.world_fit import fitted, from_space, in_own_axes
from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.atomic import atomic_write, make_folder
from mocap_studio.formats.client_file import copies
from mocap_studio.maths import Array, vectors
from mocap_studio.model import restructure
from mocap_studio.model.game_clip import GameClip
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.limits import MAX_FRAMES
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take, new_id
from mocap_studio.model.time_map import retime, with_timebase
from mocap_studio.model.timebase import Timebase
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.pipeline.export.output import OutputSettings, write_output
from mocap_studio.progress import Progress, part, silent
from mocap_studio.project.storage import read_takes, write_project
from mocap_studio.wording import listed

VERSION = 1
KEPT_DAYS = 30
"""How long a take that was sent can still be returned."""
_BLENDER = Space("z", 100.0)
_ID = re.compile("[0-9a-f]{32}")
_ASTRAY_CM = 0.05


class Sent(NamedTuple):
    id: str
    warnings: tuple[str, ...]


class Returned(NamedTuple):
    take: Take
    warnings: tuple[str, ...]


def send(take: Take, folder: Path, progress: Progress = silent) -> Sent:
    if not len(take.skeleton):
        raise MocapError(f"{take.name} has no skeleton to send. Solve its markers first.")
    make_folder(folder / "out")
    _remove_old(folder / "out")
    base = folder / "out" / new_id()
    take = replace(flatten(take), history=(), origin=None, sequence=None, capture_frames=None, id=base.name)
    write_project([take], base.with_suffix(".mocap"), part(progress, 0, 0.3))
    whole_rate = max(round(take.fps), 1)  # at 29.97, Blender's importer puts the keys between its frames
    file, warnings = _write_for_blender(
        with_timebase(take, Timebase(Fraction(whole_rate))), base, part(progress, 0.3, 1)
    )
    events = [{"name": f"{event.label} {event.context}".strip(), "frame": event.frame} for event in take.events]
    ticket = {"version": VERSION, "id": base.name, "name": take.name, "file": file.name, "rate": take.fps}
    ticket |= {"file_rate": whole_rate, "frames": take.frames, "joints": take.skeleton.names, "events": events}
    with atomic_write(base.with_suffix(".json")) as stream:
        stream.write(json.dumps(ticket).encode())
    return Sent(base.name, warnings)


def waiting(folder: Path) -> list[Path]:
    """The tickets of what Blender has returned, the oldest first."""
    with suppress(OSError):  # another process has just taken one
        return sorted((folder / "back").glob("*.json"), key=lambda ticket: ticket.stat().st_mtime_ns)
    return []


def id_of(ticket: Path) -> str:
    return ticket.name.partition("-")[0]


def receive(ticket: Path, progress: Progress = silent) -> Returned:
    """A new take. The ticket stays until `discard`, so that nothing is lost before the take is safe."""
    names, first_frame, arrival, poses = _read_result(ticket)
    kept = ticket.parent.parent / "out" / f"{id_of(ticket)}.mocap"
    if not _ID.fullmatch(id_of(ticket)) or not kept.is_file():
        raise FileError(ticket, f"is of a take that was not sent from here, or more than {KEPT_DAYS} days ago.")
    (sent,) = read_takes(kept, progress=part(progress, 0, 0.3)).takes
    if unknown := set(names) - set(sent.skeleton.names):
        raise FileError(ticket, f"names joints that {sent.name} does not have: {listed(sorted(unknown))}.")
    joints = list(map(sent.skeleton.index, names))
    arrival, poses = (from_space(pose, _BLENDER, sent.space) for pose in (arrival, poses))
    start = world_pose(sent, slice(1), joints)
    frames = first_frame + np.arange(poses.rotations.shape[2], dtype=float)
    same_frames = np.array_equal(frames, np.arange(sent.frames))
    timed = sent if same_frames else replace(retime(sent, frames.clip(0, sent.frames - 1)), loop="")
    edited = keep_following(timed, fitted(timed, joints, in_own_axes(poses, arrival, start)))
    take = replace(edited, name=f"{sent.name}_blender", id=new_id(), origin=None, capture_frames=None)
    if edited is not sent:
        take = replace(take, status="in work", posed_off_markers=bool(take.markers))
    warnings = []
    if missing := [name for name in sent.skeleton.names if name not in names]:
        warnings.append(f"Blender returned nothing for {listed(missing)}, which move as they were sent.")
    astray = vectors.length(arrival.positions - start.positions).max() * sent.space.cm_per_unit
    if astray > _ASTRAY_CM:
        warnings.append(f"Blender had joints up to {astray:.2f} cm from where they were sent.")
    if sent.loop and not same_frames:
        warnings.append("Its frame range has changed, so it is no longer a loop.")
    elif sent.loop and (gap := seam_gap(take)) > seam_gap(sent) + SEEN_CM[sent.loop]:
        warnings.append(f"The edit opens the loop by {gap:.1f} cm. Make a loop closes it again.")
    return Returned(take, tuple(warnings))


def discard(ticket: Path) -> None:
    with suppress(OSError):
        ticket.unlink()
        ticket.with_suffix(".npy").unlink()


def set_aside(ticket: Path) -> None:
    """One that cannot be received, so that it is reported once."""
    with suppress(OSError):
        ticket.replace(ticket.with_suffix(".failed"))


def _write_for_blender(take: Take, base: Path, progress: Progress) -> tuple[Path, tuple[str, ...]]:
    """With its character where that can be had. What Blender does not edit stays here."""
    bare = restructure.remove(take, markers=take.markers, scalars=set(take.game.curves) & set(take.scalars))
    bare = replace(bare, game=GameClip(), events=(), loop="")
    conversion, warnings = Conversion(bake_keys=True), tuple[str, ...]()
    if take.media.character:
        try:
            format = copies.own_format(Path(take.media.character))
            file = base.with_suffix(".fbx" if ".fbx" in format.extensions else ".glb")
            write_output([bare], file, OutputSettings.converting(format, conversion, copies.CHARACTER), progress)
            return file, ()
        except FileError as error:
            warnings = (f"It goes without its character. {error}",)
    file = base.with_suffix(".fbx")
    write_output([bare], file, OutputSettings.converting(registry.format_for(file), conversion), progress)
    return file, warnings


def _read_result(ticket: Path) -> tuple[list[str], int, Pose, Pose]:
    """The joints, the first frame, their pose as they arrived in Blender, and their poses now."""
    try:
        facts = json.loads(ticket.read_bytes())
        if facts["version"] > VERSION:
            raise FileError(ticket, "is from a newer add-on. It needs a newer Mocap Studio.")
        names, first_frame = list(map(str, facts["joints"])), int(facts["first_frame"])
        poses = np.load(ticket.with_suffix(".npy"), mmap_mode="r", allow_pickle=False)
        if abs(first_frame) > MAX_FRAMES or not 0 < len(poses) <= MAX_FRAMES:
            raise ValueError(first_frame)
        return names, first_frame, _pose(np.array([facts["arrival"]], float), names), _pose(poses, names)
    except OSError as error:
        raise FileError.failed(error.filename or ticket, "read", error) from error
    except (ValueError, TypeError, KeyError, OverflowError, EOFError, RecursionError) as error:
        raise FileError(ticket, "is damaged. Return the take from Blender again.") from error


def _pose(rows: Array, names: list[str]) -> Pose:
    """rows: (frames, joints, a position and a quaternion)."""
    if rows.shape[1:] != (len(names), 7) or not np.isfinite(columns := np.array(rows, float).T).all():
        raise ValueError(rows.shape)
    if not (lengths := np.linalg.norm(columns[3:], axis=0)).all():
        raise ValueError(lengths)
    return Pose(columns[:3], columns[3:] / lengths)


def _remove_old(out: Path) -> None:
    for file in out.iterdir():
        with suppress(OSError):
            if _ID.fullmatch(file.stem) and time.time() - file.stat().st_mtime > KEPT_DAYS * 86400:
                file.unlink()
