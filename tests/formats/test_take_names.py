"""Listing a file tells its takes, and reads no motion where there is only one."""

from contextlib import suppress
from dataclasses import replace

import pytest

from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from tests.builders import swaying_take

pytestmark = pytest.mark.parametrize("extension", [".fbx", ".glb", ".gltf"])


def written(path, *names):
    registry.write([replace(swaying_take(10), name=name) for name in names], path)
    return path


def test_one_take_is_listed_unread_and_several_by_name(tmp_path, extension, monkeypatch):
    assert registry.take_names(written(tmp_path / f"two{extension}", "walk", "run")) == ["walk", "run"]
    one = written(tmp_path / f"one{extension}", "walk")
    monkeypatch.setattr(registry, "read", lambda *_: pytest.fail("it was read"))
    assert registry.take_names(one) == ["one"]


def test_a_cut_file_is_listed_or_refused_in_words(tmp_path, extension):
    path = written(tmp_path / f"cut{extension}", "walk")
    data = path.read_bytes()
    for size in (0, 5, 15, 24, 30, 200, len(data) // 2):
        path.write_bytes(data[:size])
        with suppress(MocapError):
            assert registry.take_names(path) == ["cut"]
