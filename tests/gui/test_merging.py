"""Merge, extract and the CSV of positions in the window."""

from mocap_studio.formats import registry
from mocap_studio.project.entry import Entry
from tests.operations.test_actors import NOON, actor, face


def apply(user, command):
    user.command(command)
    user.settle()
    user.click(user.window.operation.apply_button)
    user.settle()


def test_a_face_is_merged_and_the_shot_leaves_as_positions(user, tmp_path):
    user.session.document.add([Entry.holding(take) for take in (actor("Ann", 0), face(NOON - 0.5))])
    user.settle()
    apply(user, "Merge takes")
    assert (user.take.frames, user.take.scalars) == (300, ("Ann:JawOpen", "Smile"))
    user.export_to(tmp_path / "out", lambda form: form.format.setCurrentText("CSV positions"))
    (written,) = (tmp_path / "out").iterdir()
    assert registry.read(written).takes[0].markers == user.take.skeleton.names + user.take.markers
    apply(user, "Extract")
    assert len(user.session.document.entries) == 3
