from pathlib import Path

import pytest

from tests.releases.interface import interface


@pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
def test_nothing_that_a_release_offered_has_gone():
    present, releases = interface(), sorted(Path(__file__).parent.glob("*.txt"))
    assert releases
    for release in releases:
        assert set(release.read_text("utf-8").splitlines()) - present == set(), f"offered by {release.stem}"
