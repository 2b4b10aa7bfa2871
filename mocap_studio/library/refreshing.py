"""Brings the index up to date in three passes, the quickest first. Each file's state is stored as it is reached."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from mocap_studio.errors import Cancelled, MocapError
from mocap_studio.formats import registry
from mocap_studio.library import rows, sidecar
from mocap_studio.library.contents import contents
from mocap_studio.library.features import motions_of
from mocap_studio.library.index import Index
from mocap_studio.library.records import Refreshed
from mocap_studio.library.scanning import Seen, identity_of, is_within, scanned, seen_now
from mocap_studio.model.take import Take, is_accepted
from mocap_studio.progress import Progress, counted, part, silent
from mocap_studio.review.findings import SEVERITIES

LISTED, READ, CHECKED = 0, 1, 2
_BATCH = 200
_RETRY = """UPDATE files SET stage = 0 WHERE path IN
    (SELECT path FROM takes WHERE problem LIKE '%cannot be read%' OR problem != '' AND format IN ('mocap', 'amc'))"""
"""What failed for a cause outside the file: a right, the network, or another file that it needs."""
_SHARED_EXTENSIONS = (".csv", ".tsv", ".xml", ".mot")


def list_files(index: Index, folders: Sequence[Path], progress: Progress) -> Refreshed:
    """The first pass: names and descriptions. No take is opened."""
    stored = index.read(lambda db: db.execute("SELECT * FROM files").fetchall())
    known = {os.fsdecode(row["path"]): Seen(*row[1:5]) for row in stored}
    before = index.read(lambda db: {os.fsdecode(one): was for one, was in db.execute("SELECT * FROM scanned")})
    scan = scanned(folders, part(progress, 0, 0))
    unmounted = [one for one in scan.empty if before.get(one) not in (None, "", identity_of(one))]
    scan.problems += [f"{folder}: is empty, as if it were not mounted. Its takes stay listed." for folder in unmounted]
    away = scan.out_of_reach + unmounted
    gone = [path for path in known.keys() - scan.files.keys() if not is_within(path, away)]
    news = {path for path, seen in scan.files.items() if known.get(path) != seen}
    due = sorted(news | (scan.files.keys() & {os.fsdecode(row["path"]) for row in stored if row["about_problem"]}))
    for start in counted(range(0, len(due), _BATCH), progress):
        batch = [(Path(path), scan.files[path]) for path in due[start : start + _BATCH]]
        described = [(*one, sidecar.read(one[0]) if one[1].about_stamp else sidecar.Sidecar()) for one in batch]
        index.write(partial(_put_listed, files=described))
    now = [(os.fsencode(one), before.get(one, "") if one in away else identity_of(one)) for one in map(str, folders)]

    def finish(db: Connection) -> None:
        db.executemany("DELETE FROM files WHERE path = ?", [[os.fsencode(path)] for path in gone])
        if db.execute("SELECT count(*) FROM files").fetchone()[0] >= len(scan.files):  # or it was just started anew
            db.executemany("REPLACE INTO scanned VALUES (?, ?)", now)

    index.write(finish)
    added = len(news - known.keys())
    return Refreshed(added, len(news) - added, len(gone), problems=tuple(scan.problems))


def refresh_file(index: Index, path: Path, top: Path) -> None:
    """The first two passes, for one file below the library's folder `top`."""
    if seen := seen_now(path, top):
        index.write(partial(_put_listed, files=[(path, seen, sidecar.read(path))]))
        if _is_due(index, os.fsencode(path), LISTED):
            _read_file(index, path, seen.stamp)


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
    index.write(lambda db: db.execute(_RETRY).close())
    for path, stamp, _ in _due(index, LISTED, progress):
        _read_file(index, path, stamp)


def _read_file(index: Index, path: Path, stamp: str) -> None:
    takes: dict[str, Callable[[], Take]] = {}
    problem = _failure(path, lambda: takes.update(_contents(path)))
    facts = [_facts(path, name, read) for name, read in takes.items()]
    if not facts and not _is_other_document(path):
        facts = [rows.Facts(problem=problem or f"{path}: holds no takes.")]
    about = sidecar.read(path)

    def put(db: Connection) -> None:
        if _advance(db, path, stamp, READ):
            rows.put_takes(db, path, facts)
            rows.put_descriptions(db, path, about)

    if os.access(path, os.F_OK):  # or the share has just gone away
        index.write(put)


def _contents(path: Path) -> dict[str, Callable[[], Take]]:
    """Without progress: an indexer lists its folders again in that callback, and the file would stay open meanwhile."""
    return contents(path, silent)


def _is_other_document(path: Path) -> bool:
    """A share is full of spreadsheets and notes. They are no broken takes."""
    if path.suffix.lower() not in _SHARED_EXTENSIONS:
        return False
    try:
        with path.open("rb") as stream:
            start = stream.read(1 << 14)
    except OSError:
        return False
    return not any(known.sniff(start) for known in registry.formats() if known.read)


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

    _failure(path, lambda: takes.update(_contents(path)))
    for name in takes:
        _failure(path, partial(check, name))
    if os.access(path, os.F_OK):
        index.write(put)


def _due(index: Index, stage: int, progress: Progress) -> Iterator[tuple[Path, str, Progress]]:
    """With a progress that stays at the file's place, since a file's parts each count from nothing."""
    query = "SELECT path, stamp FROM files WHERE stage = ? ORDER BY day DESC, path"
    due = index.read(lambda db: db.execute(query, [stage]).fetchall())
    for number, (path, stamp) in enumerate(counted(due, progress)):
        if _is_due(index, path, stage) and os.access(path, os.F_OK):  # or its share is away
            yield Path(os.fsdecode(path)), stamp, part(progress, number / len(due), number / len(due))


def _is_due(index: Index, path: bytes, stage: int) -> bool:
    query = "SELECT 1 FROM files WHERE path = ? AND stage = ?"
    return bool(index.read(lambda db: db.execute(query, [path, stage]).fetchall()))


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
