"""The user's poses, one file each, shared between projects."""

from __future__ import annotations

from pathlib import Path

from mocap_studio.algorithms.body.saved_pose import read_pose
from mocap_studio.errors import FileError, MocapError, did_you_mean
from mocap_studio.formats.atomic import atomic_write, make_folder
from mocap_studio.formats.naming import safe_name
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.user.folder import user_folder


def names() -> list[str]:
    return sorted((path.stem for path in (user_folder() / "poses").glob("*.json")), key=str.casefold)


def listing() -> tuple[dict[str, str], list[str]]:
    """Each pose's text by name, and a message for each file that was skipped."""
    poses, problems = {}, []
    for name in names():
        try:
            poses[name] = load(name)
        except MocapError as error:
            problems.append(str(error))
    return poses, problems


def load(name: str) -> str:
    path = _existing(name)
    try:
        text = decoded(path.read_bytes())
        read_pose(text)
    except OSError as error:
        raise FileError.failed(path, "read", error) from error
    except MocapError as error:
        raise FileError(path, str(error)) from error
    return text


def save(name: str, text: str) -> None:
    """Never over another pose."""
    path = _free(name)
    make_folder(path.parent)
    with atomic_write(path) as stream:
        stream.write(text.encode())


def rename(name: str, to: str) -> None:
    _move(_existing(name), _free(to, but=name))


def remove(name: str) -> Path:
    """Its file is only renamed, to the path returned."""
    path = _existing(name)
    return _move(path, path.with_name(f"{path.name}.removed"))


def _existing(name: str) -> Path:
    if name not in names():
        raise MocapError(f"The library has no pose named {name}.{did_you_mean(name, names())}")
    return user_folder() / "poses" / f"{name}.json"


def _free(name: str, but: str = "") -> Path:
    if safe_name(name) != name:
        raise MocapError(f'"{name}" cannot name a pose, since it cannot name a file on every system.')
    if name.casefold() in (other.casefold() for other in names() if other != but):
        raise MocapError(f"The library already has a pose named {name}.")
    return user_folder() / "poses" / f"{name}.json"


def _move(path: Path, to: Path) -> Path:
    try:
        return path.replace(to)
    except OSError as error:
        raise FileError.failed(path, "renamed", error) from error
