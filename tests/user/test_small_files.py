"""The small files that users edit by hand, as editors save them."""

import pytest

from mocap_studio.errors import FileError
from mocap_studio.formats.atomic import make_folder
from mocap_studio.library import json_files
from mocap_studio.pipeline.recipes.pair_files import read_pairs
from mocap_studio.review.spec import load_spec

READERS = {
    '[names]\n"A" = "Épaule"\n': lambda path: read_pairs(path)["A"],
    '# a client\nname = "Épaule"\n': lambda path: load_spec(path).name,
    '{\n"notes": "Épaule"\n}\n': lambda path: json_files.read(path)["notes"],
}


@pytest.mark.parametrize("text", READERS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_accents_survive_any_encoding_and_line_end(tmp_path, text, encoding, line_end):
    (tmp_path / "file").write_bytes(text.replace("\n", line_end).encode(encoding))
    assert READERS[text](tmp_path / "file") == "Épaule"


def test_a_failure_of_the_system_names_the_path_and_its_cause(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(FileError, match=r"taken: cannot be made: \w"):
        make_folder(tmp_path / "taken")
    assert str(FileError.failed("a.bvh", "read", OSError("The share NAS1 is gone"))) == (
        "a.bvh: cannot be read: the share NAS1 is gone."
    )
