"""Writes takes to a spec, reads the files back, and judges those. One take's failure does not stop the others."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.pipeline.delivery.folder import REPORT, TITLE, DeliveryFolder
from mocap_studio.pipeline.delivery.journal import key_of
from mocap_studio.pipeline.delivery.proving import Job, Proof, failure, prove
from mocap_studio.pipeline.delivery.resolved_spec import ResolvedSpec
from mocap_studio.pipeline.processes import in_processes
from mocap_studio.progress import Progress, part, silent
from mocap_studio.project.entry import Entry
from mocap_studio.project.shot_list.shots import ShotList
from mocap_studio.review.conformance import some
from mocap_studio.review.report import tally, write_report
from mocap_studio.review.spec import Spec
from mocap_studio.review.validation import ValidationResult
from mocap_studio.shots.file_names import ShotNames

_UNFINISHED = "The delivery is not finished. If it is no longer running, run it again to go on."


class Delivery:
    """Holds the takes as they were when it was made, so that it can run on any thread."""

    def __init__(
        self,
        spec: Spec,
        entries: Sequence[Entry],
        folder: Path,
        sources: Sequence[Path] = (),
        shots: ShotList | None = None,
        overwrite: bool = False,
    ) -> None:
        """sources: files that must not be replaced, besides those of these takes. overwrite: as `DeliveryFolder`."""
        self.spec, self.folder, self.report = spec, folder, folder / REPORT
        self.verdicts: list[ValidationResult] = []
        self.problems: list[str] = []
        """What fails the delivery as a whole."""
        self.warnings: list[str] = []
        self.resumed = 0
        """How many takes a stopped run had finished."""
        self._shots, self._overwrite, self._done = ShotNames(shots or ShotList()), overwrite, 0
        self._entries = [replace(entry, sibling=None, _named=None) for entry in entries]
        self._sources = [*sources, *([Path(spec.skeleton)] if spec.skeleton else [])]

    @property
    def passed(self) -> bool:
        return not self.problems and all(verdict.passed for verdict in self.verdicts)

    def summary(self) -> str:
        resumed = [f"{self.resumed} had been finished before it was stopped."] if self.resumed else []
        return " ".join([tally(self.verdicts), *resumed, *self.problems, *self.warnings])

    def as_json(self) -> dict[str, Any]:
        takes = [verdict.as_json() | {"files": verdict.files} for verdict in self.verdicts]
        return {"passed": self.passed, "problems": self.problems, "spec": self.spec.name, "takes": takes}

    def run(self, progress: Progress = silent, all_cores: bool = False) -> None:
        """However it is stopped, the manifest is true, and says so. all_cores: only for takes that are on disk."""
        self._terms = ResolvedSpec.of(self.spec)
        if not self._terms.spec.format:
            raise MocapError("The spec needs a format or a preset.")
        if not self._entries:
            raise MocapError("There is nothing to deliver.")
        self._shots.check(self.spec.naming)
        own = {(entry.source.path, entry.source.options) for entry in self._entries if entry.source}
        sources = [*self._sources, *(file for source in own for file in registry.files_read(*source))]
        self._out = DeliveryFolder(self.folder, sources, self._overwrite)
        with self._out.journal.opened():
            self._out.begin(self._facts() | {"passed": False, "problems": [_UNFINISHED]})
            try:
                numbered_in_turn = self.spec.handles is not None and "{index" in self.spec.naming
                if all_cores and not numbered_in_turn:
                    self._run_on_all_cores(progress)
                else:
                    self._run_in_turn(progress)
            finally:
                self._conclude()

    def _run_in_turn(self, progress: Progress) -> None:
        for done, entry in enumerate(self._entries):
            if isinstance(job := self._job(entry, len(self.verdicts) + 1), Job):
                share = part(progress, done / len(self._entries), (done + 1) / len(self._entries))
                key = key_of(job)
                self._place(job, key, self._out.journal.earlier_proof(key) or prove(job, share))
            else:
                self.verdicts.append(job)
            self._done += 1

    def _run_on_all_cores(self, progress: Progress) -> None:
        jobs = [self._job(entry, number) for number, entry in enumerate(self._entries, 1)]
        keys = [key_of(job) if isinstance(job, Job) else "" for job in jobs]
        earlier = list(map(self._out.journal.earlier_proof, keys))
        left = [job for job, proof in zip(jobs, earlier) if isinstance(job, Job) and proof is None]
        with closing(in_processes(prove, left)) as proofs:
            for job, key, proof in zip(jobs, keys, earlier):
                progress(self._done / len(jobs))
                if isinstance(job, Job):
                    self._place(job, key, proof or next(proofs))
                else:
                    self.verdicts.append(job)
                self._done += 1

    def _job(self, entry: Entry, number: int) -> Job | ValidationResult:
        """Or the verdict on a take that can have no name."""
        try:
            pattern = self._shots.for_take(self.spec.naming, entry.name)
        except MocapError as error:
            return failure(entry, error)
        return Job(entry, self.spec, self._terms, pattern, number, self._out.journal.scratch)

    def _place(self, job: Job, key: str, proof: Proof) -> None:
        self._out.protect(proof.clients)
        if proof.drafts:
            self._out.journal.add(proof.files, key if all(verdict.files for verdict in proof.verdicts) else "", proof)
        elif proof.files:
            self.resumed += 1
        placed = set[str]()  # the clips of a take share its original
        for verdict in proof.verdicts:
            try:
                self._out.place([name for name in verdict.files if name not in placed], proof)
            except MocapError as error:
                self.verdicts.append(failure(job.entry, error))
            else:
                placed |= set(verdict.files)
                self.verdicts.append(verdict)

    def _conclude(self) -> None:
        """The manifest comes last: until then the folder says that it is unfinished."""
        total, left_over = len(self._entries), self._out.left_over()
        if self._done < total:
            self.problems.append(f"The delivery was stopped after {self._done} of {total} takes.")
        if left_over:
            self.warnings.append(f"The folder still holds files of an earlier delivery: {some(list(left_over))}.")
        with self._out.drafted(REPORT) as draft:
            remarks = self.problems, self.warnings
            write_report(draft, TITLE, self._terms.spec, self.verdicts, self._out.checksums, *remarks)
        self._out.write_manifest(self._facts(), left_over)
        if self._done == total:
            self._out.journal.finish()

    def _facts(self) -> dict[str, Any]:
        return {"made": datetime.now().astimezone().isoformat("T", "seconds"), **self.as_json()}
