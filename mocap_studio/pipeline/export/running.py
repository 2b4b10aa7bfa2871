"""Carries out an export's plan. One take's failure does not stop the others."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from mocap_studio.errors import Cancelled, FileError, MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.atomic import make_folder
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.pipeline.export.output import OutputSettings, write_output
from mocap_studio.pipeline.export.plan import ADVICE, Plan, PlannedFile, format_of
from mocap_studio.pipeline.export.replacing import Protection
from mocap_studio.progress import Progress, part, silent
from mocap_studio.project.entry import Entry
from mocap_studio.project.source import stamp_of
from mocap_studio.user.error_log import record
from mocap_studio.wording import plural


@dataclass
class Export:
    """Its lists fill as it runs, so they also tell what a cancelled export did."""

    plan: Plan
    written: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _read: tuple[Entry, Take] | None = None

    def run(self, progress: Progress = silent) -> None:
        if self.plan.obstacle:
            raise MocapError(self.plan.obstacle)
        folder, outputs = self.plan.settings.folder, list(self.plan.files.values())
        make_folder(folder)
        for number, group in enumerate(outputs):
            output = group[0]
            progress(number / len(outputs))
            try:
                self._write(group, part(progress, number / len(outputs), (number + 1) / len(outputs)))
            except Cancelled:
                raise
            except MocapError as error:
                self.failures.append(f"{output.entry.name}: {error}")
            except Exception as error:  # a plugin's fault, or no memory for this one take
                record(error)
                self.failures.append(f"{output.entry.name}: something went wrong ({type(error).__name__}: {error}).")

    def summary(self) -> str:
        done, total, skipped = len(self.written), len(self.plan.files), len(self.plan.skipped)
        what = (
            f"{done} of {plural(total, 'file')}"
            if done != total
            else f"{done} files"
            if done > 1
            else self.written[0].name
        )
        left_out = f" {skipped} {'take was' if skipped == 1 else 'takes were'} left out." if skipped else ""
        return f"Exported {what} to {self.plan.settings.folder}.{left_out}"

    def _write(self, group: list[PlannedFile], progress: Progress) -> None:
        output, planned = group[0], self.plan.settings
        into = str(output.client or "")
        settings = OutputSettings.converting(planned.format, planned.conversion, into, planned.beside and bool(into))
        takes = [self._cut(one, part(progress, 0, 0.3)) for one in group]
        if not output.replaces and stamp_of(output.path) is not None:
            raise FileError(output.path, "has appeared since the export began, and was left as it is.")
        protection = Protection(confirmed={file for one in group for file in one.replaces_beside}, advice=ADVICE)
        takes, warnings = write_output(takes, output.path, settings, part(progress, 0.3, 1), protection=protection)
        format, for_engine = format_of(planned, output.client), planned.conversion.engine
        foretold = {f"{output.path}: {loss}" for take in takes for loss in registry.losses(take, format, for_engine)}
        self.warnings += [warning for warning in warnings if warning not in foretold]
        self.written.append(output.path)

    def _cut(self, output: PlannedFile, progress: Progress) -> Take:
        entry = output.entry
        if self._read is None or self._read[0] is not entry:
            self._read = entry, entry.peek(progress)
            self.warnings += [entry.source.remark] if entry.source and entry.source.warnings else []
        take = self._read[1]
        if output.span is not None:
            take = retime(take, np.arange(output.span[0], min(output.span[1] + 1, take.frames), dtype=float))
        if not output.clip:
            return take
        game = replace(take.game, name=take.game.name and f"{take.game.name}_{output.clip}")
        return replace(take, name=f"{take.name}_{output.clip}", game=game)
