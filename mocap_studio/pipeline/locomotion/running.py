"""Building a set, writing its files and proving them, for the command line and the window."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mocap_studio.algorithms.locomotion.root_track import in_place
from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.base import Format, ReadOptions
from mocap_studio.formats.client_file import copies
from mocap_studio.pipeline.export.output import OutputSettings, preset_of, write_output
from mocap_studio.pipeline.export.replacing import Protection
from mocap_studio.pipeline.locomotion.building import BuiltSet, build
from mocap_studio.pipeline.locomotion.proof import ClipFiles, Proof, prove
from mocap_studio.pipeline.locomotion.set_file import IN_PLACE, LocomotionSet
from mocap_studio.pipeline.locomotion.sources import OpenTakes
from mocap_studio.progress import Progress, counted, part, silent
from mocap_studio.project.storage import located

FORMATS = ("fbx", "glb", "gltf", "bvh")
"""Those in which a game takes a skeleton's clips."""


class Outcome(NamedTuple):
    built: BuiltSet
    proof: Proof
    warnings: tuple[str, ...]


def run_set(
    locomotion: LocomotionSet,
    folder: Path,
    progress: Progress = silent,
    *,
    open_takes: OpenTakes | None = None,
    options: ReadOptions = ReadOptions(),
    protection: Protection = Protection(),
) -> Outcome:
    """Nothing is written unless every clip can be built."""
    settings, extension = _settings(locomotion)
    built = build(locomotion, settings.conversion.fps, open_takes or {}, options, part(progress, 0, 0.75))
    protection = replace(protection, read=(*protection.read, *built.read))
    paths = [(folder / f"{c.name}{extension}", folder / f"{c.name}{IN_PLACE}{extension}") for c in built.clips]
    for path in (path for pair in paths for path in pair):
        protection.check_unread(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError.failed(folder, "written", error) from error
    files, warnings = [], [*built.warnings, *settings.notes]
    for clip, pair in counted(list(zip(built.clips, paths)), part(progress, 0.75, 0.95)):
        for take, path in zip((clip.take, in_place(clip.take)), pair):
            written = write_output([replace(take, name=path.stem)], path, settings, protection=protection)
            warnings += (warning.removeprefix(f"{path}: ") for warning in written.warnings)
        files.append(ClipFiles(clip, *pair, written.takes[0].space))
    return Outcome(built, prove(files, part(progress, 0.95, 1)), tuple(dict.fromkeys(warnings)))


def _settings(locomotion: LocomotionSet) -> tuple[OutputSettings, str]:
    """And the files' extension."""
    preset, into = locomotion.preset, locomotion.into
    if into == copies.CHARACTER and locomotion.character:
        into = str(located(locomotion.character, locomotion.folder)[0])
    into = copies.located(into, locomotion.folder)
    values = {"preset": str(locomotion.folder / preset) if preset.endswith(".toml") else preset}
    name = (locomotion.format or Path(into).suffix or preset_of(values).format or FORMATS[0]).lower().lstrip(".")
    if name not in FORMATS:
        raise MocapError(f"A set's format must be one of {', '.join(FORMATS)}, not {name}.")
    format: Format = registry.format_for(Path(f"clip.{name}"))
    return OutputSettings.of(format, values | {"fps": locomotion.fps, "into": into}), f".{name}"
