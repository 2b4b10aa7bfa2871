"""Correcting a character's capsules in the real window."""

import json

import pytest
from PySide6.QtWidgets import QToolButton

from tests.stout import Stout


@pytest.fixture
def view(user, tmp_path):
    """Of a character with a `Mug` on a weapon's joint, and a `Bag` on its hips."""
    stout, path = Stout(tmp_path), tmp_path / "stout.gltf"
    file = json.loads(path.read_text())
    nodes, rigid = file["nodes"], {"attributes": {"POSITION": 0}}
    nodes.append({"name": "weapon_slot", "children": [len(nodes) + 1]})
    file["skins"][0]["joints"].append(len(nodes) - 1)
    for name in ("Mug", "Bag"):
        nodes.append({"name": name, "mesh": len(file["meshes"]), "scale": [0.1] * 3})
        file["meshes"].append({"name": name, "primitives": [rigid]})
    for part, child in (("right-hand", len(nodes) - 3), ("hips", len(nodes) - 1)):
        nodes[stout.rig.skeleton.index(stout.names[part])]["children"].append(child)
    (tmp_path / "laden.gltf").write_text(json.dumps(file))
    user.window.files.open_paths([tmp_path / "laden.gltf"])
    user.settle()
    return user.window.viewport.view


def scene_of(user, view):
    for _ in range(2):  # composing asks for what is measured in the background
        user.settle()
        scene = view.scene
    return scene


def test_adjusting_shows_the_capsules_at_once_and_marks_those_that_change(user, view):
    user.command("Adjust capsules")
    assert {one.tone for one in scene_of(user, view).capsules} == {"accent"}
    counts = []
    user.session.shown_changed.connect(lambda: counts.append(len(view.scene.capsules)))
    user.fill(user.window.operation.form.fields["width"].spin, "1.4")
    user.press("Tab")
    assert sum(one.tone == "selected" for one in scene_of(user, view).capsules) == 5
    assert counts and all(counts)
    user.press("Esc")
    assert not scene_of(user, view).capsules


def test_a_mesh_is_chosen_from_a_menu_and_the_preview_shows_only_flesh(user, view):
    def vertices():
        return sum(len(piece.mesh.positions) for piece in scene_of(user, view).meshes[0].skinned_mesh.pieces)

    each = vertices() // 3
    user.command("Leave out of the body")
    field, report = user.window.operation.form.fields["names"], user.window.operation.report
    assert vertices() == 2 * each and report.summary.text().startswith("Left out: Mug, weapon_slot.")
    user.click(field.line.findChild(QToolButton))
    bag = next(action for action in field.menu.actions() if action.text() == "Bag")
    user.click(field.menu, field.menu.actionGeometry(bag).center())
    assert vertices() == each and report.headline.text() == "The body is made of 1 of 3 meshes"
    user.click(user.window.operation.apply_button)
    assert user.take.shape.left_out == ("Bag",) and vertices() == 3 * each
