"""Brings the index up to date in three passes, the quickest first. Each file's state is stored as it is reached."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from mocap_studio.errors import Cancelled, MocapError
from mocap_studio.model.take import Take
from mocap_studio.model.verdicts import is_accepted
from mocap_studio.progress import Progress, counted, part, silent
from mocap_studio.review.findings import SEVERITIES
from mocap_studio.workspace.library import rows, sidecar
from mocap_studio.workspace.library.contents import contents
from mocap_studio.workspace.library.features import motions_of
from mocap_studio.workspace.library.index import Index
from mocap_studio.workspace.library.records import Refreshed
from mocap_studio.workspace.library.scanning import Seen, is_within, scanned, seen_now

LISTED, READ, CHECKED = 0, 1, 2
_BATCH = 200


def list_files(index: Index, folders: Sequence[Path], progress: Progress) -> Refreshed:
    """The first pass: names and descriptions. No take is opened."""
    stored = index.read(lambda db: db.execute("SELECT path, stamp, about_stamp, place, day FROM files").fetchall())
    known = {os.fsdecode(path): Seen(*rest) for path, *rest in stored}
    scan = scanned(folders, part(progress, 0, 0))
    unmounted = [folder for folder in scan.empty if any(is_within(path, [folder]) for path in known)]
    scan.problems += [f"{folder}: is empty, as if it were not mounted. Its takes stay listed." for folder in unmounted]
    gone = [path for path in known.keys() - scan.files.keys() if not is_within(path, scan.out_of_reach + unmounted)]
    news = sorted(path for path, seen in scan.files.items() if known.get(path) != seen)
    for start in counted(range(0, len(news), _BATCH), progress):
        batch = [(Path(path), scan.files[path]) for path in news[start : start + _BATCH]]
        described = [(*one, sidecar.read(one[0]) if one[1].about_stamp else sidecar.Sidecar()) for one in batch]
        index.write(partial(_put_listed, files=described))

    def finish(db: Connection) -> None:
        db.executemany("DELETE FROM files WHERE path = ?", [[os.fsencode(path)] for path in gone])
        if db.execute("SELECT count(*) FROM files").fetchone()[0] >= len(scan.files):  # or it was just started anew
            db.executemany("INSERT OR IGNORE INTO scanned VALUES (?)", [[os.fsencode(one)] for one in folders])

    index.write(finish)
    added = sum(path not in known for path in news)
    return Refreshed(added, len(news) - added, len(gone), problems=tuple(scan.problems))


def refresh_file(index: Index, path: Path, top: Path) -> None:
    """The first two passes, for one file below the library's folder `top`."""
    if seen := seen_now(path, top):
        index.write(partial(_put_listed, files=[(path, seen, sidecar.read(path))]))
        query = "SELECT 1 FROM files WHERE path = ? AND stage = ?"
        if index.read(lambda db: db.execute(query, [os.fsencode(path), LISTED]).fetchone()):
            _read_file(index, path, seen.stamp, silent)


def _put_listed(db: Connection, files: Sequence[tuple[Path, Seen, sidecar.Sidecar]]) -> None:
    for path, seen, about in files:
        key = os.fsencode(path)
        before = db.execute("SELECT stamp, stage FROM files WHERE path = ?", [key]).fetchone()
        stage = before["stage"] if before and before["stamp"] == seen.stamp else LISTED
        values = [key, seen.stamp, seen.about_stamp, seen.place, seen.day, stage]
        db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, '')", values)  # which fires no trigger
        if not before:
            rows.put_takes(db, path, [rows.Facts()])
        elif stage == LISTED:
            db.execute("UPDATE takes SET errors = NULL, warnings = NULL, notes = NULL WHERE path = ?", [key])
        rows.put_descriptions(db, path, about)


def read_files(index: Index, progress: Progress) -> None:
    """The second pass: rate, length and motion."""
    for path, stamp, step in _due(index, LISTED, progress):
        _read_file(index, path, stamp, step)


def _read_file(index: Index, path: Path, stamp: str, progress: Progress) -> None:
    takes: dict[str, Callable[[], Take]] = {}
    problem = _failure(path, lambda: takes.update(contents(path, progress)))
    facts = [_facts(path, name, read) for name, read in takes.items()]
    facts = facts or [rows.Facts(problem=problem or f"{path}: holds no takes.")]
    about = sidecar.read(path)

    def put(db: Connection) -> None:
        if _advance(db, path, stamp, READ):
            rows.put_takes(db, path, facts)
            rows.put_descriptions(db, path, about)

    if os.access(path, os.F_OK):  # or the share has just gone away
        index.write(put)


def _facts(path: Path, name: str, read: Callable[[], Take]) -> rows.Facts:
    found: list[rows.Facts] = []

    def study() -> None:
        take = read()
        words = " ".join([*(named.name for named in take.ranges), *(note.text for note in take.notes)])
        motions = [motion.tobytes() for motion in motions_of(take)]
        found.append(rows.Facts(name, take.fps, take.frames, take.duration, take.status, words, motions))

    problem = _failure(path, study)
    return found[0] if found else rows.Facts(name, problem=problem)


def check_files(index: Index, progress: Progress) -> None:
    """The third pass: findings."""
    for path, stamp, step in _due(index, READ, progress):
        _check_file(index, path, stamp, step)


def _check_file(index: Index, path: Path, stamp: str, progress: Progress) -> None:
    from mocap_studio.review.checking import findings_of

    takes: dict[str, Callable[[], Take]] = {}
    counts = []

    def check(name: str) -> None:
        take = takes[name]()
        severities = [found.severity for found in findings_of(take, progress) if not is_accepted(take, found)]
        counts.append([*map(severities.count, SEVERITIES), rows.id_of(path, name)])

    def put(db: Connection) -> None:
        if _advance(db, path, stamp, CHECKED):
            db.executemany("UPDATE takes SET errors = ?, warnings = ?, notes = ? WHERE id = ?", counts)

    _failure(path, lambda: takes.update(contents(path, progress)))
    for name in takes:
        _failure(path, partial(check, name))
    if os.access(path, os.F_OK):
        index.write(put)


def _due(index: Index, stage: int, progress: Progress) -> list[tuple[Path, str, Progress]]:
    """With a progress that stays at the file's place, since a file's parts each count from nothing."""
    query = "SELECT path, stamp FROM files WHERE stage = ? ORDER BY day DESC, path"
    due = index.read(lambda db: db.execute(query, [stage]).fetchall())
    steps = (part(progress, number / len(due), number / len(due)) for number in range(len(due)))
    return [(Path(os.fsdecode(path)), stamp, step) for (path, stamp), step in zip(due, steps)]


def _advance(db: Connection, path: Path, stamp: str, stage: int) -> bool:
    """False if meanwhile the file has changed or left the library, or another has done the work."""
    change = "UPDATE files SET stage = ? WHERE path = ? AND stamp = ? AND stage = ?"
    return db.execute(change, [stage, os.fsencode(path), stamp, stage - 1]).rowcount > 0


def _failure(path: Path, work: Callable[[], object]) -> str:
    try:
        work()
    except Cancelled:
        raise
    except MocapError as error:
        return str(error)
    except Exception as error:  # a plugin's fault, or no memory for this one file
        return f"{path}: something went wrong ({type(error).__name__}: {error})."
    return ""
