#!/usr/bin/env python3
"""Builds the self-contained application for this system: a .tar.gz on Linux, a setup on Windows, a .dmg on macOS."""

from __future__ import annotations

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import file_types

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]


def run(*command: object) -> None:
    words = [str(word) for word in command]
    if subprocess.run(words, cwd=ROOT).returncode:
        raise SystemExit(f"The build stopped, since this failed: {' '.join(words)}")


def environment(folder: Path, extras: list[str]) -> Path:
    """Holds the wheel and its pinned libraries, so that nothing else on this machine gets bundled."""
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    wanted, stamp = f"{sys.version} {extras}\n{(ROOT / 'requirements.lock').read_text()}", folder / "made-for.txt"
    if not (stamp.exists() and stamp.read_text() == wanted):
        run(sys.executable, "-m", "venv", "--clear", folder)
    pip = ["-m", "pip", "--disable-pip-version-check", "install", "--quiet", "--no-compile"]
    run(python, *pip, "--constraint", "requirements.lock", f".[{','.join(['installer', *extras])}]")
    stamp.write_text(wanted)
    return python


def ownerless(item: tarfile.TarInfo) -> tarfile.TarInfo:
    item.uid, item.gid, item.uname, item.gname = 0, 0, "", ""
    return item


def linux_archive(work: Path, stem: Path) -> Path:
    application, target = work / "frozen" / "mocap-studio", Path(f"{stem}.tar.gz")
    share = application / "share"
    share.mkdir()
    entry = (HERE / "linux" / "mocap-studio.desktop").read_text()
    (share / "mocap-studio.desktop").write_text(entry + file_types.desktop_line())
    (share / "mocap-studio.xml").write_text(file_types.mime_package())
    shutil.copy(ROOT / "resources" / "icon.svg", share / "mocap-studio.svg")
    shutil.copy(work / "mocap-studio" / "icon.png", share / "mocap-studio.png")
    shutil.copy(HERE / "linux" / "install.sh", application)
    (application / "licenses").symlink_to("_internal/licenses")
    with tarfile.open(target, "w:gz", compresslevel=6) as archive:
        archive.add(application, "mocap-studio", filter=ownerless)
    return target


def windows_setup(work: Path, stem: Path) -> Path:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "Inno Setup 6")
    compiler = shutil.which("iscc") or shutil.which("iscc", path=usual)
    if not compiler:
        raise SystemExit(f"The application is in {work / 'frozen'}. Install Inno Setup 6 to make a setup of it.")
    (work / "file-types.iss").write_text(file_types.registry_lines())
    names = [f"/DVersion={VERSION}", f"/DWork={work}", f"/O{stem.parent}", f"/F{stem.name}-setup"]
    run(compiler, "/Q", *names, HERE / "windows" / "mocap-studio.iss")
    return Path(f"{stem}-setup.exe")


def macos_image(work: Path, stem: Path) -> Path:
    volume, target = work / "volume", Path(f"{stem}.dmg")
    shutil.rmtree(volume, ignore_errors=True)
    run("ditto", work / "frozen" / "Mocap Studio.app", volume / "Mocap Studio.app")
    (volume / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-ov", "-format", "UDZO", "-volname", "Mocap Studio", "-srcfolder", volume, target)
    return target


SYSTEMS = {"linux": ("linux", linux_archive), "win32": ("windows", windows_setup), "darwin": ("macos", macos_image)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    extra_help = "bundle it too. video brings encoders under the GPL: see docs/guide/install.md"
    parser.add_argument("--extra", action="append", default=[], choices=["video"], help=extra_help)
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="for the environment and the unpacked build")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="for the installer")
    arguments = parser.parse_args()
    work, output, extras = arguments.work.resolve(), arguments.output.resolve(), sorted(set(arguments.extra))
    system, package = SYSTEMS[sys.platform]
    python = environment(work / "env", extras)
    flags = ["--noconfirm", "--clean", "--log-level=WARN", "--workpath", work, "--distpath", work / "frozen"]
    run(python, "-P", "-m", "PyInstaller", *flags, HERE / "mocap-studio.spec")
    output.mkdir(parents=True, exist_ok=True)
    made = package(work, output / "-".join(["mocap-studio", VERSION, *extras, system, platform.machine().lower()]))
    print(f"Wrote {made}: {made.stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
