"""An FBX file's takes."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.space.space_change import with_axes
from mocap_studio.errors import FileError
from mocap_studio.formats.base import Reading
from mocap_studio.formats.fbx import ascii, binary
from mocap_studio.formats.fbx.curves import Grid
from mocap_studio.formats.fbx.evaluation import StackEvaluator, Track
from mocap_studio.formats.fbx.joints import joint_of, with_inherited_scale
from mocap_studio.formats.fbx.node_roles import Cast, cast_of
from mocap_studio.formats.fbx.nodes import Damaged, FbxFile
from mocap_studio.formats.fbx.old_takes import old_stacks
from mocap_studio.formats.fbx.scalars import scalars_of
from mocap_studio.formats.fbx.scene import TRANSLATION, VISIBILITY, FbxScene, Stack
from mocap_studio.formats.fbx.settings import Settings, settings_of
from mocap_studio.formats.fbx.timing import timing
from mocap_studio.formats.game_notes import noted
from mocap_studio.formats.text.decoding import open_text
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model import limits
from mocap_studio.model.building import unique_names
from mocap_studio.model.channels import POSITIONS
from mocap_studio.model.game_clip import GameClip
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.media import Media
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Skeleton, as_vector
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, part, silent

_VERSIONS = range(6000, 8000)
_FREE_SAMPLES, _SAMPLES_PER_KEY = 60_000_000, 500
"""How many samples a file's keys may be spread over: a damaged time must not fill the memory."""


def document_of(path: Path, progress: Progress) -> FbxFile:
    with path.open("rb") as stream:
        is_binary = binary.MAGIC.startswith(stream.read(len(binary.MAGIC)))
    if is_binary:
        return binary.parse(path.read_bytes(), progress)
    with open_text(path) as source:
        return ascii.parse("".join(source.blocks()), progress)


def stated_rate(path: Path) -> Fraction | None:
    try:
        return settings_of(document_of(path, silent).root).rate
    except Damaged as error:
        raise FileError(path, str(error)) from None


def read(path: Path, progress: Progress) -> Reading:
    warnings: list[str] = []
    try:
        # Numbers that overflow are refused when the takes are checked.
        with np.errstate(all="ignore"):
            document = document_of(path, part(progress, 0, 0.3))
            takes = _takes(document, warnings.append, part(progress, 0.3, 1))
    except Damaged as error:
        raise FileError(path, str(error)) from None
    if any(node.text(len(node.values) - 1) == "Skin" for node in document.root.child("Objects").all("Deformer")):
        takes = [replace(take, media=Media(character=str(path.absolute()))) for take in takes]
    return Reading(tuple(takes), tuple(f"{path}: {warning}" for warning in dict.fromkeys(warnings)))


def _takes(document: FbxFile, warn: Callable[[str], None], progress: Progress) -> list[Take]:
    if document.version not in _VERSIONS:
        raise Damaged(f"is FBX version {document.version}; versions 6 and 7 can be read.")
    scene, settings, first_part = FbxScene(document), settings_of(document.root), part(progress, 0, 0.3)
    stacks = scene.stacks(first_part) if document.version >= 7000 else old_stacks(scene, first_part)
    if not (stacks := [stack for stack in stacks if stack.keyed_curves]):
        warn("has no animation; it opens as one frame.")
        stacks = [Stack("Pose", (0, 0), [])]
    if not np.array_equal(settings.turn, np.eye(3)):
        warn(f"has unusual axes; they were changed to right-handed, {settings.space.up.upper()} up.")
    cast, names = cast_of(scene, stacks), unique_names((stack.name for stack in stacks), "Take")
    warners = [_about(name, warn) for name in names]
    timings = [timing(stack, settings, warner) for stack, warner in zip(stacks, warners)]
    _check_size(cast, stacks, [grid for _, grid in timings])
    takes = []
    for index, (stack, (timebase, grid)) in enumerate(zip(stacks, timings)):
        blank = Take(names[index], grid.frames, timebase, Skeleton(), {}, settings.space)
        share = part(part(progress, 0.3, 1), index / len(stacks), (index + 1) / len(stacks))
        take = _take(blank, cast, StackEvaluator(stack, grid), settings, warners[index], share)
        takes.append(noted(take, _parsed(stack.note), warners[index]) if stack.note else take)
    if not (takes := [take for take in takes if take.curves]):
        raise Damaged("has no bones, markers or animated channels.")
    return takes


def _about(name: str, warn: Callable[[str], None]) -> Callable[[str], None]:
    return lambda text: warn(f"the take {name} {text}")


def _parsed(note: str) -> object:
    try:
        return json.loads(note)
    except (ValueError, RecursionError):
        return None


def _check_size(cast: Cast, stacks: Sequence[Stack], grids: Sequence[Grid]) -> None:
    if max(len(cast.joints), len(cast.markers)) > limits.MAX_JOINTS:
        raise Damaged(f"has more than {limits.MAX_JOINTS:,} joints or markers, which is the limit.")
    keys = sum(len(curve.ticks) for stack in stacks for curve in stack.keyed_curves)
    samples = sum(g.frames * max(6 * len(cast.names), len(s.keyed_curves), 30) for s, g in zip(stacks, grids))
    longest = max(grid.frames for grid in grids)
    if longest > limits.MAX_FRAMES or samples > max(_FREE_SAMPLES, _SAMPLES_PER_KEY * keys):
        raise Damaged(f"spreads {keys:,} keys over {longest:,} frames, which is too long: a key's time may be damaged.")


def _take(
    blank: Take, cast: Cast, player: StackEvaluator, settings: Settings, warn: Callable[[str], None], progress: Progress
) -> Take:
    models = list(cast.names)
    rows, joints, found = {model: row for row, model in enumerate(models)}, [], dict[Channel, Track]()
    for model in counted(models, progress):
        joint, own = joint_of(model, cast.names[model], rows[model.parent] if model.parent else -1, player)
        tips = tuple(as_vector(end.vector(TRANSLATION)) for end in cast.tips.get(model, ()))
        joints.append(replace(joint, tips=tips, is_group=model in cast.groups))
        found |= own
    whole, sheared = with_inherited_scale(_with_tracks(replace(blank, skeleton=Skeleton(tuple(joints))), found), models)
    if sheared:
        warn(f"has uneven scales that shear the bones above {sheared[0]}; translations keep the joints in place.")
    scalars, curves = scalars_of(cast, player)
    loose = dict(_markers(whole, cast, player)) | scalars
    take = _with_tracks(_only_joints(whole, {cast.names[model] for model in cast.joints}), loose)
    take = take if cast.is_ours else replace(take, game=GameClip(curves=curves))
    if not any(len(keys) > 1 for keys in take.keys.values()):
        take = replace(take, keys={})
    return take if np.array_equal(settings.turn, np.eye(3)) else with_axes(take, settings.turn)


def _with_tracks(take: Take, found: Mapping[Channel, Track]) -> Take:
    keys = {channel: track for channel, track in found.items() if isinstance(track, Keys)}
    curves = {
        c: track.sampled(take.frames) if isinstance(track, Keys) else np.ascontiguousarray(track)
        for c, track in found.items()
    }
    return replace(take, curves={**take.curves, **curves}, keys={**take.keys, **keys})


def _only_joints(take: Take, names: set[str]) -> Take:
    kept = [index for index, name in enumerate(take.skeleton.names) if name in names]
    rows = {-1: -1} | {index: row for row, index in enumerate(kept)}
    skeleton = Skeleton(tuple(replace(take.skeleton[i], parent=rows[take.skeleton[i].parent]) for i in kept))
    return take.with_skeleton(skeleton, {channel: take.curves[channel] for channel in skeleton.channels})


def _markers(whole: Take, cast: Cast, player: StackEvaluator) -> Iterator[tuple[Channel, Track]]:
    """whole: with the markers among its joints. A marker is unseen while keys hide it."""
    names = [cast.names[model] for model in cast.markers]
    if not names:
        return
    positions = world_pose(whole, joints=[whole.skeleton.index(name) for name in names]).positions
    for row, model in enumerate(cast.markers):
        if player.is_keyed(model, VISIBILITY):
            positions[:, row, player.table(player.tracks(model, VISIBILITY, 1))[0] < 0.5] = np.nan
    for channel, samples in marker_curves(names, positions).items():
        local = Channel(channel.target, TRANSLATIONS[POSITIONS.index(channel.kind)])
        yield channel, whole.keys[local] if local in whole.keys and (whole.curves[local] == samples).all() else samples
