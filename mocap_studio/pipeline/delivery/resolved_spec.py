"""A spec with its preset and skeleton looked up: what files are written and judged by."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.base import Format
from mocap_studio.formats.client_file import copies
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take
from mocap_studio.pipeline.export.clip_lengths import length_faults
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.pipeline.export.presets import Preset, preset_named
from mocap_studio.project.source import Stamp, stamp_of
from mocap_studio.project.storage import read_takes
from mocap_studio.review.conformance import Check, conformance
from mocap_studio.review.engine_checks import engine_checks
from mocap_studio.review.spec import Spec


@dataclass(frozen=True)
class ResolvedSpec:
    spec: Spec
    """With the preset's format, rate, units and up axis where it had none."""
    conversion: Conversion
    skeleton: Skeleton | None

    @classmethod
    def of(cls, spec: Spec) -> ResolvedSpec:
        preset = preset_named(spec.preset) if spec.preset else Preset("", Conversion())
        if spec.into:
            own = "".join(copies.own_format(client).name for client in copies.named_files(spec.into))
            preset = replace(preset, conversion=preset.conversion.for_a_copy(), format=own or preset.format)
        given = {key: getattr(spec, key) or None for key in ("fps", "units", "up", "order")}
        # A keyed joint would keep its own order.
        conversion = preset.conversion.overruled(**given, bake_keys=bool(spec.order) or None)
        format = registry.format_named(name).name if (name := spec.format or preset.format) else ""
        if spec.into and format:
            copies.writing_into(registry.format_named(format), spec.into)  # so that it fails once, not for each take
        if "markers" in spec.stages and "markers" not in registry.format_named(spec.marker_format).holds:
            raise MocapError(f"marker_format must hold markers, as C3D and TRC do, and {spec.marker_format} does not.")
        skeleton = read_takes(Path(spec.skeleton)).takes[0].skeleton if spec.skeleton else None
        if skeleton is not None and not len(skeleton):
            raise FileError(spec.skeleton, "holds no skeleton.")
        filled = replace(spec, format=format, fps=conversion.fps, units=conversion.units or "", up=conversion.up or "")
        return cls(filled, conversion, skeleton)

    def seen(self, take: Take, format: Format, source: Take | None = None) -> Take:
        """A file's take as the client's program will show it: without the mirror and turn made for that program.

        source: the take that was written, without which a turn by its heading is not known.
        """
        suited = self.conversion.suited_to(format)
        unmirrored = Conversion(mirror=suited.mirror).applied(take, format=format)
        return Conversion(turn=-(suited.turn_of(source) if source else suited.turn)).applied(unmirrored, format=format)

    def checks(self, take: Take, path: Path, format: Format, meant: Take | None = None) -> Iterator[Check]:
        """meant: the take that was written."""
        yield from conformance(take, path, format, self.spec, self.skeleton)
        if self.conversion.whole_frames:
            yield from (Check("Length", False, fault.rstrip(".")) for fault in length_faults([take], path, format))
        if len(take.skeleton) or self.spec.events:
            yield from engine_checks(take, self.spec, self._rig(meant), self.conversion.engine, meant)

    def _rig(self, meant: Take | None) -> Skeleton | None:
        """The client's: the spec's skeleton, or else that of the file that is written into."""
        if self.skeleton is not None or not (self.conversion.engine or self.spec.joint_axes is not None):
            return self.skeleton
        clients = [copies.client_of(meant, self.spec.into)] if meant and self.spec.into else []
        return next(
            (_skeleton_of(client, stamp_of(client)) for client in clients or copies.named_files(self.spec.into)), None
        )


@lru_cache(maxsize=4)
def _skeleton_of(path: Path, stamp: Stamp | None) -> Skeleton:
    return registry.read(path).takes[0].skeleton
