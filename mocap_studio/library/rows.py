"""Takes into the index's tables, and records out of them."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from hashlib import sha256
from pathlib import Path
from sqlite3 import Connection, Row
from typing import Any

from mocap_studio.library.fields import LISTS
from mocap_studio.library.query import Query
from mocap_studio.library.records import Record
from mocap_studio.library.sidecar import Sidecar
from mocap_studio.library.words import indexed, storable

_COLUMNS = [field.name for field in fields(Record)]
_WORDY = ("description", "tags", "performer", "character", "props")
_RANK = "bm25(words, 8, 1, 2, 6, 3, 3, 3, 1)"
"""A word counts most in the name, then in a tag."""


@dataclass(frozen=True)
class Facts:
    """What reading a take has shown."""

    take: str = ""
    fps: float = 0.0
    frames: int = 0
    seconds: float = 0.0
    status: str = "raw"
    words: str = ""
    motions: Sequence[bytes] = ()
    problem: str = ""


def id_of(path: Path, take: str) -> str:
    return sha256(os.fsencode(path) + b"\0" + take.encode()).hexdigest()[:20]


def sorting(name: str) -> str:
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(12), name.casefold())


def put_takes(db: Connection, path: Path, takes: Sequence[Facts]) -> None:
    """In place of those that the file had. They are found by words once `put_descriptions` has followed."""
    db.execute("DELETE FROM takes WHERE path = ?", [os.fsencode(path)])
    for facts in takes:
        name = storable(f"{path.stem} / {facts.take}" if facts.take else path.stem)
        values = {
            "id": id_of(path, facts.take),
            "path": os.fsencode(path),
            "name": name,
            "sorting": sorting(name),
            "format": path.suffix[1:].lower(),
            "own_status": facts.status,
            "own_words": indexed(facts.words),
            "problem": storable(facts.problem),
        } | {column: getattr(facts, column) for column in ("take", "fps", "frames", "seconds")}
        insert = f"INSERT INTO takes ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        row = db.execute(insert, list(values.values())).lastrowid
        db.executemany("INSERT INTO motions VALUES (?, ?)", [(row, motion) for motion in facts.motions])


def put_descriptions(db: Connection, path: Path, sidecar: Sidecar) -> None:
    key = os.fsencode(path)
    db.execute("UPDATE files SET about_problem = ? WHERE path = ?", [storable(sidecar.problem), key])
    for take in db.execute("SELECT * FROM takes JOIN files USING (path) WHERE path = ?", [key]).fetchall():
        said = sidecar.of(take["take"])
        stored = [json.dumps(said.get(name, [])) if name in LISTS else said.get(name, "") for name in _WORDY]
        status = (take["format"] != "mocap" and said.get("status")) or take["own_status"]
        db.execute(
            f"UPDATE takes SET ({', '.join(_WORDY)}, date, status) = (?, ?, ?, ?, ?, ?, ?) WHERE row = ?",
            [*stored, said.get("date") or take["day"], status, take["row"]],
        )
        texts = [" ".join(said.get(name, [])) if name in LISTS else said.get(name, "") for name in _WORDY]
        db.execute(
            "REPLACE INTO words (rowid, name, folder, description, tag, performer, character, props, other)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                take["row"],
                *map(indexed, [take["name"], take["place"], *texts]),
                f"{take['own_words']} {take['format']}",
            ],
        )


def selection(query: Query) -> tuple[str, list[Any]]:
    """The FROM and WHERE of a query, and their values."""
    where = " AND ".join(["1", *query.conditions])
    if not query.wanted:
        return f"FROM takes WHERE {where}", query.values
    found = f"(SELECT rowid AS found, {_RANK} AS score FROM words(?))"
    return f"FROM {found} CROSS JOIN takes ON row = found WHERE {where}", [" AND ".join(query.wanted), *query.values]


def found(db: Connection, query: Query, limit: int, offset: int) -> list[Record]:
    source, values = selection(query)
    order = ("score, " if query.wanted else "") + "sorting, path, row"
    page = db.execute(f"SELECT row {source} ORDER BY {order} LIMIT ? OFFSET ?", [*values, limit, offset]).fetchall()
    return [record for (row,) in page for record in records(db, "row", row)]


def records(db: Connection, column: str, value: object) -> list[Record]:
    return [_record(row) for row in db.execute(f"SELECT * FROM takes WHERE {column} = ? ORDER BY row", [value])]


def _record(row: Row) -> Record:
    values: dict[str, Any] = {name: row[name] for name in _COLUMNS}
    values |= {name: tuple(json.loads(row[name])) for name in LISTS}
    values["path"] = Path(os.fsdecode(row["path"]))
    return Record(**values)
