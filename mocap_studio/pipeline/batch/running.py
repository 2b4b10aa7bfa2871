"""Finds a batch's files, skips those that are finished, and moves what the workers made into place."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

import mocap_studio
from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.atomic import move_into_place
from mocap_studio.formats.base import ReadOptions
from mocap_studio.formats.client_file import copies
from mocap_studio.pipeline.batch import cluster
from mocap_studio.pipeline.batch.ledger import Ledger, Record
from mocap_studio.pipeline.batch.work import Input, Order, Product, source_checksum
from mocap_studio.pipeline.export.output import (
    CONVERSIONS,
    PROJECT,
    OutputSettings,
    check_beside,
    format_or_project,
    preset_of,
)
from mocap_studio.pipeline.recipes import recipe as recipes
from mocap_studio.pipeline.recipes.references import Warn
from mocap_studio.progress import silent
from mocap_studio.project.file.archive import is_project
from mocap_studio.project.opening import files_in
from mocap_studio.project.source import file_checksum, identity
from mocap_studio.project.storage import read_with
from mocap_studio.user.lock import Lock

_OWN_FOLDER = ".mocap-batch"


@dataclass(frozen=True)
class Row:
    input: str
    status: Literal["done", "skipped", "failed"]
    outputs: Sequence[str] = ()
    """Below the output folder."""
    moved: float | None = None
    warnings: Sequence[str] = ()
    error: str = ""
    number: int = 0
    """The input's place in the batch, from 1."""


def order_for(recipe: recipes.Recipe, options: ReadOptions, given: Mapping[str, Any]) -> Order:
    """given: output settings; those that are not None overrule the recipe's."""
    settings = recipe.overruled(given)
    preset, name = preset_of(settings), settings.get("name", "{take}")
    recipes.check_name(name)
    format = settings.get("format", "")
    if not format:
        with suppress(MocapError):
            format = PROJECT if is_project(Path(name)) else registry.format_for(Path(name)).name
    into = copies.located(settings.get("into", ""))
    check_beside(beside := bool(settings.get("beside")), into)
    for client in copies.named_files(into):
        format = format or copies.own_format(client).name
    format = format or ("" if into else preset.format)
    if into and format:
        OutputSettings.of(format_or_project(format), settings)  # so that it fails once, not for each file
    given = {key: settings[key] for key in CONVERSIONS if key in settings}
    if format:
        format = known.name if (known := format_or_project(format)) else PROJECT
    return Order(recipe, options, preset, format, name, into, given, beside)


class Batch:
    def __init__(self, order: Order, paths: Sequence[Path], folder: Path, overwrite: bool = False) -> None:
        """overwrite: also replace files that no batch wrote, or that were changed since. Inputs never are."""
        self.order, self.folder, self._overwrite = order, folder.absolute(), overwrite
        self._ledger = Ledger(self.folder / _OWN_FOLDER / "ledger.jsonl")
        self.problems: list[str] = []
        """Folders that could not be read."""
        self.inputs = self._listed(paths)
        others = [*order.recipe.other_files(), *filter(None, [order.options.skeleton]), *copies.named_files(order.into)]
        read = [
            order.recipe.path,
            *others,
            *(file for item in self.inputs for file in read_with(item.path, order.options)),
        ]
        self._protected = {identity(path).casefold() for path in read}
        steps = [(line.operation, line.values) for line in order.recipe.lines]
        conversion = order.preset.conversion.for_a_copy() if order.into else order.preset.conversion
        facts = (steps, order.options, conversion, order.format, order.name, list(map(file_checksum, others)))
        self._facts = repr((mocap_studio.__version__, facts)) + order.into + " beside" * order.beside
        self._facts += order.options.layout or ""
        self._claims: dict[str, tuple[Path, str]] = {}
        """For each output of this run, its input and checksum."""

    def run(self, scheduler: str | None, workers: int | None, tick: Callable[[], object], warn: Warn) -> Iterator[Row]:
        """A row for each input, as it finishes. tick: called often, and may raise to stop."""
        with self._scratch() as scratch:
            left = []
            for item in self.inputs:
                tick()
                if record := self._finished(item):
                    yield self._row(item, record, "skipped")
                else:
                    left.append(item)
            if not left:
                return
            with closing(cluster.products(scheduler, workers, self.order, left, scratch, tick, warn)) as products:
                for item, product in products:
                    try:
                        if isinstance(product, str):
                            raise MocapError(product)
                        self._protected |= {identity(path).casefold() for path in product.clients}
                        row = self._row(item, self._placed(item, product), "done")
                    except MocapError as error:
                        row = Row(str(item.place), "failed", error=str(error), number=item.number)
                    yield row

    def _listed(self, paths: Sequence[Path]) -> list[Input]:
        """With several folders, each keeps its own name. Earlier outputs of these inputs are no inputs."""
        found: dict[str, tuple[Path, Path]] = {}
        tops = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100  (keeps links)
        several = sum(map(os.path.isdir, tops)) > 1
        for top in tops:
            if not os.path.isdir(top):  # noqa: PTH112  (never raises)
                found.setdefault(identity(top), (top, Path(top.name)))
                continue
            for file in files_in(top, self.problems, silent):
                found.setdefault(identity(file), (file, file.relative_to(top.parent if several else top)))
        named = set(map(identity, tops))
        for name, makers in self._ledger.makers.items():
            key = identity(self.folder / name)
            if key in found and key not in named and makers.get(file_checksum(self.folder / name)) in found:
                del found[key]
        if not found:
            raise MocapError(" ".join([f"There are no takes in {', '.join(map(str, paths))}.", *self.problems]))
        numbered = enumerate(found.values(), 1)
        return [Input(path, place, number, self.folder / place.parent) for number, (path, place) in numbered]

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        own = self.folder / _OWN_FOLDER
        lock, scratch = Lock(own / "lock"), own / "work" / uuid4().hex[:8]
        try:
            own.mkdir(parents=True, exist_ok=True)
            if not lock.acquire():
                raise FileError(self.folder, "another batch is writing to it.")
            scratch.mkdir(parents=True)
        except OSError as error:
            lock.release()
            raise FileError.failed(self.folder, "written to", error) from error
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch.parent, ignore_errors=True)
            lock.release()

    def _order_checksum(self, item: Input) -> str:
        number = item.number if "{index" in self.order.name else 0
        return sha256(ascii((self._facts, item.place.as_posix(), number)).encode()).hexdigest()

    def _finished(self, item: Input) -> Record | None:
        record = self._ledger.latest.get(identity(item.path))
        if record is None or record.order != self._order_checksum(item):
            return None
        if record.source != source_checksum(item.path, self.order.options):
            return None
        return (
            record if all(file_checksum(self.folder / name) == known for name, known in record.files.items()) else None
        )

    def _row(self, item: Input, record: Record, status: Literal["done", "skipped"]) -> Row:
        self._claims |= {name.casefold(): (item.place, known) for name, known in record.files.items()}
        return Row(str(item.place), status, list(record.files), record.moved, record.warnings, number=item.number)

    def _placed(self, item: Input, product: Product) -> Record:
        files = {(item.place.parent / name).as_posix(): known for name, known in product.files.items()}
        for name, known in files.items():
            self._check_free(name, known, item)
        warnings = list(dict.fromkeys(product.warnings))
        record = Record(identity(item.path), product.source, self._order_checksum(item), files, product.moved, warnings)
        self._ledger.add(record)  # first, so that a file in place is always known to be a batch's
        for name in files:
            target = self.folder / name
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                move_into_place(product.folder / target.name, target)
            except OSError as error:
                raise FileError.failed(name, "written", error) from error
        return record

    def _check_free(self, name: str, new: str, item: Input) -> None:
        """Names that differ only in case collide too: they do on most disks."""
        target = self.folder / name
        if identity(target).casefold() in self._protected:
            raise MocapError(f"{name} is an input, and is never overwritten. Choose another folder or name.")
        other, theirs = self._claims.get(name.casefold(), (None, new))
        if theirs != new:
            raise MocapError(f"{name} is already the output of {other}. Put {{index}} in the name.")
        if not self._overwrite and (present := file_checksum(target)) not in ("", new):
            maker = self._ledger.makers.get(name, {}).get(present)
            if maker != identity(item.path):
                origin = f"was made from {maker}" if maker else "is not as a batch left it"
                raise MocapError(f"{name} is there already, and {origin}. Move it, or allow overwriting (--overwrite).")
