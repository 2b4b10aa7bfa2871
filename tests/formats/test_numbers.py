"""The bulk parser and writer, against Python's own."""

import numpy as np
import pytest

from mocap_studio.formats.text.digits import decimals_needed, table_text
from mocap_studio.formats.text.numbers import bulk_rows
from mocap_studio.progress import silent


@pytest.mark.parametrize("decimals", [6, 9, 12])
@pytest.mark.parametrize("largest", [-3, 2, 4, 8, 11])
def test_digits_agree_with_python(decimals, largest):
    random = np.random.default_rng(largest + 3)
    table = (random.normal(size=(300, 7)) * 10 ** random.uniform(-7, largest, (300, 7))).round(decimals) + 0.0
    table[0] = 0, -1000, 999.999999, 1000.5, -0.5, 1, -1 if largest < 8 else -1_000_001
    written = b"".join(table_text(list(table.T), decimals, silent)).decode()
    assert np.allclose(np.loadtxt(written.splitlines()), table, rtol=1e-15, atol=0)
    assert written.splitlines()[0] == " ".join(f"{value:.{decimals}f}" for value in table[0])


@pytest.mark.parametrize("longest", [4, 9, 18])
def test_parsing_is_exact(longest):
    random = np.random.default_rng(longest)
    words = [[f"{random.normal(0, 200):.{random.integers(1, longest)}f}" for _ in range(5)] for _ in range(200)]
    parsed = bulk_rows("".join(" ".join(row) + "\n" for row in words), 5)
    assert parsed.tolist() == [[float(word) for word in row] for row in words]


@pytest.mark.parametrize("text", ["1.2.3 4\n", ".-5 1.0\n", "1.0 2.0\n3.0\n", "1.0 .\n", "1.0 2-.0\n", "1.0 2.0 3.0\n"])
def test_what_is_not_plain_is_not_guessed(text):
    assert bulk_rows(text, 2) is None


def test_computed_values_do_not_lengthen_a_file():
    computed = np.random.default_rng(0).normal(0, 100, 5000)
    assert decimals_needed([computed, computed.round(4)]) == 6
    assert decimals_needed([computed, computed.round(8)]) == 9
