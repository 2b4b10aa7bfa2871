import gc

import pytest

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.shell.main_window import MainWindow
from mocap_studio.gui.widgets.theme import DARK, theme
from tests.gui.driver import Driver


@pytest.fixture(scope="session", autouse=True)
def themed(qapp):
    theme.use(DARK)


@pytest.fixture(autouse=True)
def no_collection_on_workers():
    """As in the application, where it could deadlock Qt."""
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def session(qtbot):
    """Empty. `session.document.add([Entry.holding(take)])` opens a take, and `session.queue.finish()` awaits edits."""
    made = Session()
    yield made
    made.queue.cancel_all()
    made.queue.finish()


@pytest.fixture
def editor(session):
    return Editor(session)


@pytest.fixture
def user(qtbot, monkeypatch):
    """A `Driver` of the whole window, empty."""
    window = MainWindow()
    with qtbot.waitExposed(window):
        window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    yield Driver(window, qtbot)
    monkeypatch.setattr(window.files, "may_close", lambda: True)
    window.close()
    window.deleteLater()
    qtbot.wait(1)
