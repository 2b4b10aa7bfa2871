"""Where the self-contained application starts, and so does each of its worker processes."""

import multiprocessing
import os
import sys

from mocap_studio.cli import main
from mocap_studio.user.folder import user_folder


def restore_environment() -> None:
    """A browser or file manager that we start must load the system's libraries, not ours."""
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so our own children set the path again


def supply_streams() -> None:
    """A windowed program on Windows has none, and libraries write to them regardless."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115


if __name__ == "__main__":
    restore_environment()
    supply_streams()
    sys.path.append(str(user_folder() / "plugins"))
    multiprocessing.freeze_support()
    sys.exit(main())
