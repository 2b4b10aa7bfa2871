#!/usr/bin/env python3
"""Runs Mocap Studio from a checkout, in a virtual environment that it makes and keeps up to date.

python run.py                 the window, on a demo
python run.py ARGUMENTS       mocap-studio ARGUMENTS
python run.py test [...]      the tests; further arguments go to pytest
"""

from __future__ import annotations

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
OLDEST_PYTHON, NEWEST_PINNED_PYTHON = (3, 11), (3, 14)
UNFINISHED = "unfinished"

TEST_PROGRAMS = {"Xvfb": "xvfb", "xauth": "xauth"}
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")


class SetupError(Exception):
    """What went wrong, and what to do about it."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(command: list[str], quiet: bool = False) -> bool:
    """Output goes to stderr, since stdout belongs to the program's results."""
    sink = subprocess.DEVNULL if quiet else 2
    try:
        return subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink).returncode == 0
    except OSError:
        return False


def opens_window(arguments: list[str]) -> bool:
    """Anything but help and a command, which is a bare word that names no file."""
    if {"-h", "--help", "--version"} & set(arguments):
        return False
    return not arguments or not arguments[0][:1].isalpha() or "." in arguments[0] or Path(arguments[0]).exists()


def has_font() -> bool:
    listings = (names for folder in FONT_FOLDERS for _, _, names in os.walk(Path(folder).expanduser()))
    return any(name.lower().endswith((".ttf", ".otf", ".ttc")) for names in listings for name in names)


def missing_packages(window: bool, tests: bool) -> dict[str, str]:
    """What this Linux system lacks, and the Debian package of each."""
    from mocap_studio.system_libraries import missing_libraries  # late: a Python that is too old could not load it

    missing = {}
    if not is_current() and not importlib.util.find_spec("ensurepip"):
        missing["Python's venv module"] = f"python{sys.version_info[0]}.{sys.version_info[1]}-venv"
    if window or tests:
        missing.update(missing_libraries())
        if "libGL.so.1" in missing:
            missing["an OpenGL driver"] = "libgl1-mesa-dri"
        if not has_font():
            missing["a font"] = "fonts-dejavu-core"
    if tests:
        missing.update({name: package for name, package in TEST_PROGRAMS.items() if not shutil.which(name)})
    return missing


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def agrees(question: str) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    print(f"{question} [Y/n] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().lower() in ("\n", "y\n", "yes\n")


def install_packages(missing: dict[str, str]) -> None:
    if not shutil.which("apt-get"):
        say(f"This system seems to lack {', '.join(missing)}. If the start fails, install them with its own tools.")
        return
    names, sudo = " ".join(missing.values()), [] if is_root() else ["sudo"]
    by_hand = " ".join([*sudo, "apt-get update &&", *sudo, "apt-get install", names])
    advice = f"Some system packages are missing. Install them as root, then start again:\n  {by_hand}"
    if sudo and not (shutil.which("sudo") and agrees(f"Mocap Studio needs {names}. Install them with sudo?")):
        raise SetupError(advice)
    say(f"Installing {names}")
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
    succeeds([*apt, "update"])  # One dead source fails the update, yet the install may well work.
    if not succeeds([*apt, "install", "-y", "--no-install-recommends", *missing.values()]):
        raise SetupError(advice)


def program(name: str) -> str:
    return str(ROOT / ".venv" / (f"Scripts/{name}.exe" if sys.platform == "win32" else f"bin/{name}"))


def stamp() -> Path:
    return ROOT / ".venv" / "installed-from.txt"


def stamped() -> str:
    return stamp().read_text(errors="replace") if stamp().is_file() else ""


def fingerprint() -> str:
    """Changes with the pins, the project's declaration, and the checkout's place, which the environment records."""
    sources = [(ROOT / name).read_bytes() for name in ("requirements.lock", "pyproject.toml")]
    return hashlib.sha256(b"\0".join([*sources, os.fsencode(ROOT)])).hexdigest()


def is_current() -> bool:
    return stamped() == fingerprint() and all(Path(program(name)).exists() for name in ("python", "mocap-studio"))


def pip(*arguments: str) -> list[str]:
    return [program("python"), "-m", "pip", "--disable-pip-version-check", *arguments]


def installs(*requirements: str) -> bool:
    pins = ["--constraint", "requirements.lock"] if sys.version_info[:2] <= NEWEST_PINNED_PYTHON else []
    return succeeds(pip("install", "--quiet", "--prefer-binary", *pins, *requirements))


def make_environment() -> None:
    say(f"Setting up {ROOT / '.venv'}. The first time, this takes a minute or two.")
    sound = stamped() != UNFINISHED and succeeds(pip("--version"), quiet=True)
    if not sound and not succeeds([sys.executable, "-m", "venv", "--clear", str(ROOT / ".venv")]):
        raise SetupError(f"Could not make a virtual environment in {ROOT / '.venv'}. The cause is shown above.")
    stamp().write_text(UNFINISHED)
    if sys.version_info[:2] > NEWEST_PINNED_PYTHON:
        say("This Python is newer than the pinned libraries, so their latest versions are used.")
    if not installs("--editable", "."):
        raise SetupError(
            "Could not install the libraries; the cause is shown above. Check the network and start again.\n"
            "If the pinned versions do not exist for this system, `pip install .` accepts others."
        )
    stamp().write_text(fingerprint())


def install_test_libraries() -> None:
    """An oracle may have no build for this system. That is remembered, as a try can mean minutes of compiling."""
    import tomllib

    record = ROOT / ".venv" / "tests-installed-from.txt"
    made_from, *absent = record.read_text(errors="replace").split("\n") if record.is_file() else [""]
    if made_from != fingerprint():
        say("Installing the test libraries.")
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
        if not installs(*extras["test"]):
            raise SetupError("Could not install the test libraries; the cause is shown above.")
        absent = [oracle for oracle in extras["oracles"] if not installs(oracle)]
        record.write_text("\n".join([fingerprint(), *absent]))
    if absent:
        say(f"Could not install {', '.join(absent)}, so some tests will skip. To try again, delete {record}.")


def prepare(arguments: list[str]) -> list[str]:
    """Install what these arguments need, and return the command that they stand for."""
    if sys.version_info[:2] < OLDEST_PYTHON:
        raise SetupError(
            f"Mocap Studio needs Python {OLDEST_PYTHON[0]}.{OLDEST_PYTHON[1]} or newer, "
            f"and this is {sys.version_info[0]}.{sys.version_info[1]}. Get one from python.org."
        )
    tests = arguments[:1] == ["test"]
    missing = missing_packages(opens_window(arguments), tests) if sys.platform == "linux" else {}
    if missing:
        install_packages(missing)
    if not is_current():
        make_environment()
    if tests:
        install_test_libraries()
        return [program("python"), "-m", "pytest", "--numprocesses=auto", "--dist=worksteal", *arguments[1:]]
    return [program("mocap-studio"), *arguments]


def main(arguments: list[str]) -> int:
    try:
        command = prepare(arguments)
        if arguments[:1] == ["test"]:
            os.chdir(ROOT)
        os.environ["PATH"] = os.pathsep.join([str(Path(command[0]).parent), os.environ.get("PATH", os.defpath)])
        if sys.platform != "win32":
            os.execv(command[0], command)
        return subprocess.call(command)
    except (SetupError, OSError) as error:
        say(str(error))
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
