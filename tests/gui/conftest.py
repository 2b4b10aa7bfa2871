import pytest

from mocap_studio.gui.editor import Editor
from mocap_studio.gui.session import Session
from mocap_studio.gui.theme import DARK, theme


@pytest.fixture(scope="session", autouse=True)
def themed(qapp):
    theme.use(DARK)


@pytest.fixture
def session(qtbot):
    """Empty. `session.document.add([Entry.holding(take)])` opens a take, and `session.lane.finish()` awaits edits."""
    made = Session()
    yield made
    made.lane.cancel_all()
    made.lane.finish()


@pytest.fixture
def editor(session):
    return Editor(session)
