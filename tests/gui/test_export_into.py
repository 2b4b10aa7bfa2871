from dataclasses import replace

import pytest
from PySide6.QtWidgets import QFileDialog, QWidget

import mocap_studio as ms
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.export.export_dialog import ExportDialog
from mocap_studio.model.media import Media
from mocap_studio.pipeline.export.running import Export
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from tests.clients import client_fbx, client_gltf, performed

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")


@pytest.fixture
def dialog(qtbot, tmp_path):
    client, session, window = client_fbx(tmp_path / "hero.fbx"), Session(), QWidget()
    qtbot.addWidget(window)
    entry = Entry.holding(replace(performed(ms.load(client)), media=Media(character=str(client))))
    session.set_document(Document([entry]))
    session.choose([entry])
    session.queue.finish()
    made = ExportDialog(window, session, {"folder": str(tmp_path)})
    yield made
    made.reject()


def planned(dialog):
    dialog.queue.finish()
    return dialog.plan


def test_a_take_goes_into_its_character_while_the_format_matches(dialog, tmp_path):
    Export(planned(dialog)).run()
    assert b"Mystery" in (tmp_path / "act0.fbx").read_bytes()
    assert dialog.files.topLevelItem(0).text(2) == "New, a copy of hero.fbx"
    for format, into in (("glTF", ""), ("BVH", ""), ("FBX", "character")):
        dialog.form.format.setCurrentText(format)
        assert (planned(dialog).settings.into, dialog.form.units.isEnabled()) == (into, not into)
    dialog.form.pattern.setText("hero")
    assert "is the file of a character" in planned(dialog).obstacle


def test_another_file_brings_its_format(dialog, tmp_path, monkeypatch):
    other = client_gltf(tmp_path / "other.glb")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(other), ""))
    dialog.form.character.setCurrentIndex(2)
    dialog.form.character.activated.emit(2)
    assert [(output.path.name, output.client) for output in planned(dialog).outputs] == [("act0.glb", other)]
