"""Where the program keeps what belongs to the user rather than to a project."""

import os
from pathlib import Path

from platformdirs import user_data_path


def user_folder() -> Path:
    """MOCAP_STUDIO_HOME, or the system's folder for application data. It may not exist yet."""
    return Path(os.environ.get("MOCAP_STUDIO_HOME") or user_data_path("mocap-studio", appauthor=False))
