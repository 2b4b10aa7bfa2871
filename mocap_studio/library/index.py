"""The local SQLite index. It holds nothing that cannot be found again, so a damaged one is simply started anew."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from mocap_studio.errors import FileError

Result = TypeVar("Result")
_VERSION = 2
"""Raise it whenever the tables, the words or the motion features change."""
_TABLES = (
    "CREATE TABLE scanned (folder BLOB PRIMARY KEY, identity)",
    "CREATE TABLE files (path BLOB PRIMARY KEY, stamp, about_stamp, place, day, stage, about_problem)",
    """CREATE TABLE takes (row INTEGER PRIMARY KEY, id TEXT UNIQUE, path BLOB, name, take, description, tags, performer,
        character, props, date, format, fps, frames, seconds, status, errors, warnings, notes, problem,
        own_status, own_words, sorting)""",
    "CREATE INDEX by_path ON takes (path)",
    "CREATE INDEX by_name ON takes (sorting, path)",
    """CREATE VIRTUAL TABLE words USING fts5
        (name, folder, description, tag, performer, character, props, other, tokenize = ascii, prefix = '1 2')""",
    "CREATE TABLE motions (row INTEGER, features BLOB)",
    "CREATE INDEX by_row ON motions (row)",
    """CREATE TRIGGER file_gone AFTER DELETE ON files BEGIN DELETE FROM takes WHERE path = old.path; END""",
    """CREATE TRIGGER take_gone AFTER DELETE ON takes
        BEGIN DELETE FROM words WHERE rowid = old.row; DELETE FROM motions WHERE row = old.row; END""",
    f"PRAGMA user_version = {_VERSION}",
)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_READONLY_DBMOVED)
_PATIENCE_SECONDS = 30


class _Outdated(Exception):
    """Another version of the program made it."""


class Index:
    """Each piece of work has a connection and a transaction of its own, so any thread or process may bring one."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        return self._run(work, "BEGIN")

    def write(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        return self._run(work, "BEGIN IMMEDIATE")

    def _run(self, work: Callable[[sqlite3.Connection], Result], begin: str) -> Result:
        try:
            try:
                return self._attempt(work, begin)
            except (sqlite3.Error, _Outdated) as error:
                if not _is_damage(error):
                    raise
            for suffix in ("-journal", ""):
                with suppress(FileNotFoundError):
                    self.path.with_name(self.path.name + suffix).unlink()
            return self._attempt(work, begin)
        except (sqlite3.OperationalError, OSError, _Outdated) as error:
            raise FileError(self.path, f"the library's index cannot be used: {error}.") from error

    def _attempt(self, work: Callable[[sqlite3.Connection], Result], begin: str) -> Result:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, _PATIENCE_SECONDS, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA synchronous = OFF")
            if _version(db) != _VERSION:
                self._create(db)
            db.execute(begin)
            result = work(db)
            db.execute("COMMIT")
            return result

    def _create(self, db: sqlite3.Connection) -> None:
        db.execute("BEGIN IMMEDIATE")
        if _version(db) != _VERSION:  # unless another was quicker
            if db.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise _Outdated("another version of the program is using it")
            for statement in _TABLES:
                db.execute(statement)
        db.execute("COMMIT")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0)
    signs = ("no such table", "decode to UTF-8", "vtable constructor", "file format")
    broken = code in _DAMAGED or code & 0xFF in _DAMAGED or any(sign in str(error) for sign in signs)
    return broken or isinstance(error, _Outdated)
