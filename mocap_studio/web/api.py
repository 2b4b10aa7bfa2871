"""The requests that the page makes. All of them only read, and a take is named by its id alone."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from flask import Blueprint, Response, abort, request, send_file

from mocap_studio.errors import MocapError
from mocap_studio.library import Library, QueryError, Record
from mocap_studio.private_paths import without_paths
from mocap_studio.web import downloads, takes
from mocap_studio.web.limiter import ConcurrencyLimiter

CONVERSIONS, FIGURES = 2, 3
"""How many of each are worked on at once."""
_PAGE, _LARGEST_PAGE, _LONGEST_QUERY = 50, 200, 500
_WARNING_BYTES = 3000
"""They travel in a header, and proxies allow those 4 KiB."""


def api(library: Library) -> Blueprint:
    routes = Blueprint("api", __name__, url_prefix="/api")
    conversions, figures = ConcurrencyLimiter(CONVERSIONS, "conversions"), ConcurrencyLimiter(FIGURES, "takes")

    def record_of(id: str) -> Record:
        return library.record(id) or abort(404, "There is no such take. It may have been moved, renamed or deleted.")

    @routes.get("/takes")
    def search() -> dict[str, Any]:
        text = request.args.get("q", "")
        if len(text) > _LONGEST_QUERY:
            abort(400, f"A search may have {_LONGEST_QUERY} characters.")
        try:
            found = library.search(text, min(_count("limit", _PAGE), _LARGEST_PAGE), _count("offset", 0))
        except QueryError as error:
            abort(400, str(error))
        indexing = not library.is_listed() or library.unread() > 0
        return {"total": library.count(text), "takes": takes.described(library, found), "indexing": indexing}

    @routes.get("/takes/<id>")
    def describe(id: str) -> dict[str, Any]:
        record = record_of(id)
        return takes.described(library, [record])[0] | {"version": takes.version(record)}

    @routes.get("/takes/<id>/figure")
    def figure(id: str) -> dict[str, Any]:
        record = record_of(id)
        with figures.one(), _refusals(record):
            return takes.figure(takes.loaded(library, record))

    @routes.get("/formats")
    def formats() -> dict[str, Any]:
        return downloads.choices()

    @routes.get("/takes/<id>/download")
    def download(id: str) -> Response:
        record = record_of(id)
        try:
            order = downloads.order(*(request.args.get(name, "") for name in ("format", "extension", "preset")))
        except MocapError as error:
            abort(400, str(error))
        with conversions.one(), _refusals(record):
            made = downloads.converted(takes.loaded(library, record), order)
        response = send_file(made.content, "application/octet-stream", as_attachment=True, download_name=made.name)
        response.content_length = os.fstat(made.content.fileno()).st_size
        response.headers["Mocap-Export"] = json.dumps({"name": made.name, "warnings": _fitting(made.warnings)})
        return response

    return routes


def _count(name: str, default: int) -> int:
    text = request.args.get(name, str(default))
    if not (text.isdecimal() and len(text) < 19):
        abort(400, f"{name} must be a whole number, from 0.")
    return int(text)


@contextmanager
def _refusals(record: Record) -> Iterator[None]:
    try:
        yield
    except MocapError as error:
        abort(422, without_paths(str(error), [record.path]))
    except MemoryError:
        abort(422, f"The server has too little memory for {record.name}.")


def _fitting(warnings: Sequence[str]) -> list[str]:
    kept = list(warnings)
    while len(json.dumps(kept)) > _WARNING_BYTES:
        kept.pop()
    return kept if len(kept) == len(warnings) else [*kept, f"Further warnings: {len(warnings) - len(kept)}."]
