import pytest

from mocap_studio.formats.text.decoding import decoded, open_text

NUMBERS = "1.000 2.000 3.000\r\n" * 20_000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", ["ROOT Hüfte €\r\n" + NUMBERS, NUMBERS + "Épaule ’s\r\n" + NUMBERS], ids=["early", "late"]
)
def test_a_name_reads_the_same_wherever_it_stands(tmp_path, encoding, text):
    (path := tmp_path / "take.txt").write_bytes(text.encode(encoding))
    with open_text(path) as source:
        assert source.next_line() + "".join(source.blocks()) == decoded(path.read_bytes()) == text.replace("\r", "")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["Hüfte", "é", "LÉpaule", "Señal1", "Größe"])
def test_a_name_in_a_binary_file(encoding, name):
    assert decoded(name.encode(encoding)) == name
