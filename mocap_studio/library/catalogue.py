"""The library itself: its folders, and the questions that it answers."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import numpy as np

from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats.atomic import make_folder
from mocap_studio.library import json_files, matching, refreshing, rows, sidecar
from mocap_studio.library.contents import contents
from mocap_studio.library.features import RATE, WIDTH, measured, motions_of
from mocap_studio.library.index import Index
from mocap_studio.library.query import parsed
from mocap_studio.library.records import Match, Record, Refreshed
from mocap_studio.library.scanning import is_within
from mocap_studio.library.words import storable
from mocap_studio.maths import Array
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, part, silent
from mocap_studio.user.folder import user_folder

_MATCHED_AT_ONCE, _MOST_ROWS = 128, 1 << 62


class Library:
    """It keeps no state in memory, so threads and processes may share one or each have their own."""

    def __init__(self, index: Path | None = None) -> None:
        """index: the SQLite file. The list of folders is kept beside it."""
        self.index = index or user_folder() / "library.sqlite"
        self._index, self._list = Index(self.index), self.index.with_suffix(".folders.json")

    def folders(self) -> list[Path]:
        return self._listed(json_files.read(self._list))

    def add(self, folder: Path | str) -> Path:
        """Returns it as it is listed. Its takes are found by the next `refresh`."""
        real = _real(folder)
        if not os.path.isdir(real):  # noqa: PTH112  (never raises)
            raise FileError(
                folder, "is a file. Add its folder." if os.path.lexists(real) else "there is no such folder."
            )
        make_folder(self._list.parent)
        with json_files.edited(self._list) as data:
            data["folders"] = [str(one) for one in dict.fromkeys([*self._listed(data), real])]
        return real

    def remove(self, folder: Path | str) -> None:
        """Only from the library: no take or description is deleted."""
        with json_files.edited(self._list) as data:
            listed = self._listed(data)
            data["folders"] = [str(one) for one in listed if one not in (Path(folder), _real(folder))]
            if len(data["folders"]) == len(listed):
                raise FileError(folder, "is not one of the library's folders.")
        self._prune()

    def is_listed(self) -> bool:
        """False until every folder has been looked through, as after the index was lost."""
        scanned = self._index.read(lambda db: {os.fsdecode(one) for (one,) in db.execute("SELECT folder FROM scanned")})
        return scanned >= set(map(str, self.folders()))

    def unread(self) -> int:
        """How many files are still to be read or checked."""
        query = "SELECT count(*) FROM files WHERE stage < ?"
        return int(self._index.read(lambda db: db.execute(query, [refreshing.CHECKED]).fetchone()[0]))

    def refresh(self, progress: Progress = silent, quick: bool = False) -> Refreshed:
        """Searches see its results as they come; if `progress` cancels it, the next one carries on.

        quick: only names and descriptions.
        """
        done = refreshing.list_files(self._index, self.folders(), progress if quick else part(progress, 0, 0.05))
        self._prune()
        if not quick:
            refreshing.read_files(self._index, part(progress, 0.05, 0.3))
            refreshing.check_files(self._index, part(progress, 0.3, 1))
        query = "SELECT problem FROM takes UNION SELECT about_problem FROM files"
        problems = self._index.read(lambda db: [problem for (problem,) in db.execute(query) if problem])
        return replace(done, takes=self.count(), problems=(*done.problems, *problems))

    def search(self, text: str = "", limit: int | None = 200, offset: int = 0) -> list[Record]:
        """The best first; without words, by name. Raises `QueryError` for a bad field."""
        most, skipped = (min(max(0, number), _MOST_ROWS) for number in (_MOST_ROWS if limit is None else limit, offset))
        return self._index.read(partial(rows.found, query=parsed(text), limit=most, offset=skipped))

    def count(self, text: str = "") -> int:
        source, values = rows.selection(parsed(text))
        return int(self._index.read(lambda db: db.execute(f"SELECT count(*) {source}", values).fetchone()[0]))

    def record(self, id: str) -> Record | None:
        return next(iter(self._index.read(lambda db: rows.records(db, "id", storable(id)))), None)

    def namesakes(self, name: str) -> set[Path]:
        """The files that hold a take of this name, whatever its case."""
        query = "SELECT path FROM takes WHERE sorting = ?"
        return self._index.read(lambda db: {Path(os.fsdecode(p)) for (p,) in db.execute(query, [rows.sorting(name)])})

    def count_in(self, folder: Path) -> int:
        start = os.fsencode(folder / "_")[:-1]
        query = "SELECT count(*) FROM takes WHERE substr(path, 1, ?) = ?"
        return int(self._index.read(lambda db: db.execute(query, [len(start), start]).fetchone()[0]))

    def read_now(self, file: Path) -> list[Record]:
        """The takes of one file as it is now, without waiting for a whole refresh."""
        real = _real(file)
        if not os.path.isfile(real):  # noqa: PTH113  (never raises)
            raise FileError(file, "there is no such file.")
        holding = [folder for folder in self.folders() if is_within(real, [folder])]
        if not holding:
            raise FileError(file, "is in none of the library's folders. Add its folder first.")
        refreshing.refresh_file(self._index, real, min(holding))
        if not (records := self._index.read(lambda db: rows.records(db, "path", os.fsencode(real)))):
            raise FileError(file, "is not a take or a project.")
        return records

    def load(self, record: Record, progress: Progress = silent) -> Take:
        """As its file has it now."""
        if not is_within(_real(record.path), [_real(folder) for folder in self.folders()]):
            raise FileError(record.path, "is no longer in the library.")
        takes = contents(record.path, progress)
        if not takes or (record.take and record.take not in takes):
            raise FileError(record.path, f"no longer holds the take {record.take or record.name}.")
        return takes.get(record.take, next(iter(takes.values())))()

    def describe(self, record: Record, **fields: Any) -> Record:
        """Sets any of description, tags, performer, character, props, date and status; an empty value clears one."""
        if not os.path.isfile(record.path):  # noqa: PTH113  (never raises)
            raise FileError(record.path, "cannot be reached, so its description was not changed.")
        if record.format == "mocap" and fields.pop("status", None) not in (None, "", record.status):
            raise FileError(record.path, "is a project, which keeps the status of its takes. Open it to set that.")
        sidecar.write(record.path, record.take, fields)
        about = sidecar.read(record.path)
        self._index.write(lambda db: rows.put_descriptions(db, record.path, about))
        return self.record(record.id) or record

    def like(
        self,
        take: Take,
        span: tuple[int, int] | None = None,
        limit: int = 50,
        text: str = "",
        progress: Progress = silent,
    ) -> list[Match]:
        """The takes that move most like these frames (the last included), among those that `text` finds."""
        example = _example(take, *(span or (0, take.frames - 1)))
        columns = slice(None) if measured(example).all() else measured(example)
        pieces = matching.pieces_of(example[:, columns])
        source, values = rows.selection(parsed(text))
        ids = self._index.read(lambda db: [one for (one,) in db.execute(f"SELECT id {source}", values)])
        fits: list[tuple[float, str, Array]] = []
        for start in counted(range(0, len(ids), _MATCHED_AT_ONCE), progress):
            if held := self._index.read(partial(_motions, ids=ids[start : start + _MATCHED_AT_ONCE])):
                gaps = matching.distances(pieces, [motion[:, columns] for _, motion in held])
                fitting = ((float(gap), *one) for gap, one in zip(gaps, held) if gap < float("inf"))
                ranked = sorted([*fits, *fitting], key=lambda f: f[:2])
                nearest = {fit[1]: fit for fit in reversed(ranked)}  # of a take's several actors
                fits = [fit for fit in ranked if nearest[fit[1]] is fit][: max(0, limit)]
        matches = []
        for distance, id, motion in fits:
            if record := self.record(id):
                ends = matching.best_span(pieces, motion[:, columns])
                first, last = (min(round(sample * record.fps / RATE), record.frames - 1) for sample in ends)
                matches.append(Match(record, first, last, distance))
        return matches

    def _listed(self, data: dict[str, Any]) -> list[Path]:
        folders = data.get("folders", [])
        if not isinstance(folders, list) or not all(
            isinstance(one, str) and Path(one).is_absolute() for one in folders
        ):
            raise FileError(self._list, '"folders" must be a list of full paths.')
        return [Path(folder) for folder in folders]

    def _prune(self) -> None:
        folders = self.folders()

        def prune(db: Connection) -> None:
            paths = db.execute("SELECT path FROM files").fetchall()
            outside = [(path,) for (path,) in paths if not is_within(os.fsdecode(path), folders)]
            db.executemany("DELETE FROM files WHERE path = ?", outside)
            kept = [os.fsencode(folder) for folder in folders]
            db.execute(f"DELETE FROM scanned WHERE folder NOT IN ({', '.join('?' * len(kept))})", kept)

        self._index.write(prune)


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111  (never raises)


def _example(take: Take, start: int, end: int) -> Array:
    if not 0 <= start <= end < take.frames:
        raise MocapError(f"{take.name} has the frames 0–{take.frames - 1}, so {start}–{end} is no range of it.")
    if (end - start) / take.fps < 2 / RATE:
        raise MocapError(f"An example must last at least {2 / RATE:g} s. Choose a longer range.")
    if not (motions := motions_of(take, start, end)):
        raise MocapError(f"{take.name} cannot be an example: no hips and legs were found among its joints or markers.")
    return max(motions, key=lambda motion: motion.std(axis=0).sum())  # of several actors, the one who moves most


def _motions(db: Connection, ids: list[str]) -> list[tuple[str, Array]]:
    query = f"SELECT id, features FROM takes JOIN motions USING (row) WHERE id IN ({', '.join('?' * len(ids))})"
    return [(id, np.frombuffer(blob, np.int8).reshape(-1, WIDTH)) for id, blob in db.execute(query, ids)]
