"""Gathers the licence of everything that went into a build."""

from __future__ import annotations

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

_TEXTS = Path(__file__).parent / "licenses"
_LEGAL = re.compile(r"licen[cs]e|copying|notice|authors|\.spdx$|^METADATA$", re.IGNORECASE)
_VIDEO = """
This build holds PyAV with FFmpeg, x264 and x265. The last two are under the GPL, which then binds whoever passes
the build on. It is meant for use inside the studio that made it.
"""


def write_notices(folder: Path, sources: Iterable[str]) -> None:
    """sources: the files that were bundled."""
    used = {Path(source) for source in sources}
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(_TEXTS, folder)
    packages = sorted((package for package in distributions() if _is_bundled(package, used)), key=_sort_key)
    rows = [_python(folder), *(_package(package, folder) for package in packages), *_system_libraries(used, folder)]
    with (folder / "README.txt").open("a", encoding="utf-8") as listing:
        listing.write(_VIDEO * any(package.name == "av" for package in packages) + "\n" + "\n".join(rows) + "\n")


def _sort_key(package: Distribution) -> str:
    return package.name.lower()


def _is_bundled(package: Distribution, used: set[Path]) -> bool:
    return package.name != "mocap-studio" and any(Path(file.locate()) in used for file in package.files or ())


def _package(package: Distribution, folder: Path) -> str:
    for file in package.files or ():
        if _LEGAL.search(file.name) and file.suffix not in (".py", ".pyc") and ".." not in file.parts:
            _copy(Path(file.locate()), folder.joinpath(package.name, *file.parts[1:] or file.parts))
    data = package.metadata
    classes = [line.split(" :: ")[-1] for line in data.get_all("Classifier", []) if line.startswith("License")]
    stated = (data.get_all("License-Expression") or classes or data.get_all("License") or ["see its folder"])[0]
    return f"{package.name} {package.version}: {stated.splitlines()[0]}"


def _python(folder: Path) -> str:
    places = (Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt"))
    _copy(next(place for place in places if place.exists()), folder / "Python" / "LICENSE.txt")
    return f"Python {platform.python_version()}: PSF-2.0"


def _system_libraries(used: set[Path], folder: Path) -> list[str]:
    if sys.platform != "linux":
        return []
    owners = set()
    for path in used:
        if ".so" in path.suffixes and path.is_relative_to("/") and path.parts[1] in ("lib", "lib64", "usr"):
            owners |= _owners(path)
    for owner in owners:
        _copy(Path("/usr/share/doc", owner, "copyright"), folder / owner / "copyright")
    return [f"{owner}: see its folder" for owner in sorted(owners)]


def _owners(library: Path) -> set[str]:
    """By Debian's package database."""
    if not shutil.which("dpkg-query"):
        raise SystemExit("The licences of system libraries are looked up with dpkg. Build on Debian or Ubuntu.")
    pattern = f"*/{library.parent.name}/{library.name}"
    found = subprocess.run(["dpkg-query", "--search", pattern], capture_output=True, text=True).stdout
    return {line.split(":")[0] for line in found.splitlines() if not line.startswith("diversion")}


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
