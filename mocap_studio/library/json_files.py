"""The library's small versioned files, which users may edit by hand."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mocap_studio.errors import FileError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.user.lock import Lock

VERSION = 1
_LARGEST_BYTES, _PATIENCE_SECONDS = 1 << 22, 10


def read(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        if not path.exists():
            return {}
        if not path.is_file() or path.stat().st_size > _LARGEST_BYTES:
            raise FileError(path, f"must be a file of at most {_LARGEST_BYTES >> 20} MiB.")
        text = decoded(path.read_bytes())
        data = json.loads(text, strict=False) if text.strip() else {}
    except OSError as error:
        raise FileError.failed(path, "read", error) from error
    except json.JSONDecodeError as error:
        raise FileError(path, f"is not valid JSON: {error.msg.lower()}. Mend or delete it.", error.lineno) from None
    except (ValueError, RecursionError):
        raise FileError(path, "is not valid JSON. Mend or delete it.") from None
    if not isinstance(data, dict):
        raise FileError(path, "must hold a JSON object, in curly brackets.")
    if data.get("version", VERSION) not in (VERSION, str(VERSION)):
        raise FileError(path, f"is of version {data['version']}, which needs a newer Mocap Studio.")
    return data


@contextmanager
def edited(path: Path) -> Iterator[dict[str, Any]]:
    """Its content, to change in place. Others who edit it wait; a file that cannot be read is never replaced."""
    lock = Lock(path.with_name(f".{path.name}.lock"))
    with suppress(OSError):  # where no lock can be made, writing says what is wrong
        if not lock.acquire(_PATIENCE_SECONDS):
            raise FileError(path, "is being changed by someone else. Try again.")
    try:
        data = read(path)
        before = json.dumps(data)
        yield data
        if json.dumps(data) != before:
            text = json.dumps({"version": VERSION} | data, indent=2, ensure_ascii=False) + "\n"
            with atomic_write(path) as stream:
                stream.write(text.encode(errors="backslashreplace"))
    finally:
        lock.release()
