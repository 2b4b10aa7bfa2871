import pytest

from mocap_studio.demo.walk import clean_walk
from mocap_studio.formats import registry
from mocap_studio.web.application import application
from mocap_studio.web.server import library_of
from tests.builders import marker_take


@pytest.fixture(scope="session")
def walk():
    return clean_walk(seconds=2, fps=30)


@pytest.fixture
def share(tmp_path, walk):
    folder = tmp_path / "the share"
    folder.mkdir()
    registry.write(walk, folder / "walk.bvh")
    registry.write(marker_take(30, 30), folder / "dots.trc")
    return folder


@pytest.fixture
def visit(share):
    """Lists the share as it is by then, and gives a client of it. Nothing listens on any socket."""

    def visit(**settings):
        library = library_of([share])
        library.refresh(quick=True)
        return application(library, **settings).test_client()

    return visit
