import pytest
from PySide6.QtWidgets import QFileDialog

from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.demo.markers import worn_markers
from mocap_studio.operations.skeleton.renaming import renamed
from mocap_studio.pipeline.recipes.pair_files import read_pairs
from mocap_studio.project.document import Entry


@pytest.fixture
def field(user):
    worn = renamed(worn_markers(clean_walk(seconds=2)), {"RTHI": "<b>odd"})
    user.session.document.add([Entry.holding(renamed(worn, {name: f"Anna:{name}" for name in worn.markers}))])
    user.settle()
    user.command("Map markers")
    return user.window.operation.form.fields["names"]


def first_row(field):
    return [field.table.item(0, column).text() for column in (0, 1)]


def test_an_unknown_marker_comes_first_is_shown_by_a_click_and_gets_its_role_by_keys(user, field, tmp_path):
    assert field.caption.text() == "Anna: CMU / Vicon (40 markers, 1 unknown)"
    assert first_row(field) == ["<b>odd", "right-thigh?"]
    user.click_row(field.table, 0)
    assert user.session.selection.joints == ("Anna:<b>odd",)
    user.press("Space", "Return")
    assert first_row(field) == ["<b>odd", "right-thigh"]
    field.save_to(tmp_path / "map.toml")
    assert read_pairs(tmp_path / "map.toml") == {"<b>odd": "right-thigh"}
    user.press("Return")
    assert user.take.marker_roles == {"Anna:<b>odd": "right-thigh"}
    user.press("Ctrl+Z")
    assert not user.take.marker_roles


def test_a_marker_picked_elsewhere_is_found_in_the_table(user, field):
    user.session.select_joints(["Anna:RMT5"])
    assert field.table.item(field.table.currentRow(), 0).text() == "RMT5"


def test_a_bad_map_changes_nothing(user, field, tmp_path, monkeypatch):
    file = tmp_path / "map.toml"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(file), ""))
    for text in ('[names]\n"<b>odd" = "right-shin"', '[names]\n"<b>odd" = "nowhere"', "[names"):
        file.write_text(text)
        user.click(field.load_button)
        assert first_row(field)[1] == "right-shin"
        assert field.value() == ("<b>odd=right-shin",)
