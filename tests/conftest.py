import os

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does


@pytest.fixture(autouse=True)
def private_user_folder(tmp_path_factory, monkeypatch):
    """No test sees or changes the settings and recovery files of whoever runs it."""
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("MOCAP_STUDIO_HOME", str(folder))
    return folder


@pytest.fixture
def browser(tmp_path, monkeypatch):
    from tests.chromium import chromium

    yield from chromium(tmp_path, monkeypatch)
